//! Writes the caller's rows in a feature layout.

use std::ops::Range;

use super::{
    columns::Columns,
    feature_layout::FeatureLayout,
    packed::{PackedRows, Storage},
    precision::{F32_SAFE_RANGE, Precision},
    real::Real,
    statistics::DataStatistics,
};
use crate::{
    ErrorKind, Result,
    error::error,
    runtime::{Polled, memory, simd::with_best},
    svm::{
        kernel::KernelKind,
        rows::{Entry, Matrix, Row, Values, in_row, take_front},
    },
};

/// A query with a larger norm is so far from all support vectors that an RBF kernel gives 0, in each precision.
const FAR_NORM_IN_F32: f64 = F32_SAFE_RANGE * 1e12;
const FAR_NORM_IN_F64: f64 = 1e305;

/// The part of the packed arrays that one task writes.
struct TaskOutput<'a, T> {
    values: &'a mut [T],
    /// Empty for dense rows.
    indices: &'a mut [u32],
    norms: &'a mut [f64],
}

impl FeatureLayout {
    /// Packs all of the matrix that this layout was made for.
    pub fn pack_all(&self, matrix: Matrix, statistics: &DataStatistics, workers: Polled) -> Result<PackedRows> {
        let packed = self.pack(matrix, 0..matrix.rows(), workers)?;
        Ok(PackedRows { binary: statistics.binary, ..packed })
    }

    /// Packs `matrix`, which gave the `earlier` rows in another precision.
    pub fn repack(&self, matrix: Matrix, earlier: &PackedRows, workers: Polled) -> Result<PackedRows> {
        let packed = self.pack(matrix, 0..matrix.rows(), workers)?;
        Ok(PackedRows { binary: earlier.binary, ..packed })
    }

    /// Checks and packs `rows` of any matrix.
    pub fn pack(&self, matrix: Matrix, rows: Range<usize>, workers: Polled) -> Result<PackedRows> {
        match self.precision {
            Precision::F32 => self.pack_as::<f32>(matrix, rows, workers),
            Precision::F64 => self.pack_as::<f64>(matrix, rows, workers),
        }
    }

    fn pack_as<T: Real>(&self, matrix: Matrix, rows: Range<usize>, workers: Polled) -> Result<PackedRows> {
        let row_count = rows.len();
        let columns = self.columns.count();
        let offsets = if self.is_dense { Vec::new() } else { self.sparse_offsets(matrix, rows.clone(), workers)? };
        let value_count = if self.is_dense { memory::area(row_count, columns)? } else { offsets[row_count] as usize };
        let start_of = |position: usize| if self.is_dense { position * columns } else { offsets[position] as usize };

        let mut values = workers.zeroed::<T>(value_count)?;
        let mut norms = memory::zeroed(row_count)?;
        let mut indices = workers.zeroed(if self.is_dense { 0 } else { value_count })?;

        let task_rows = matrix.rows_per_task();
        let mut values_left = &mut values[..];
        let mut indices_left = &mut indices[..];
        let outputs = norms.chunks_mut(task_rows).enumerate().map(|(task, norms)| {
            let length = start_of(task * task_rows + norms.len()) - start_of(task * task_rows);
            let values = take_front(&mut values_left, length);
            let indices = take_front(&mut indices_left, length);
            TaskOutput { values, indices, norms }
        });
        workers.try_for_each_item(outputs, |task, mut output| {
            let mut entries = Vec::new();
            for (position, norm) in (task * task_rows..).zip(output.norms) {
                let row = rows.start + position;
                let length = start_of(position + 1) - start_of(position);
                let values = take_front(&mut output.values, length);
                let indices = take_front(&mut output.indices, length);
                if let Some(plain_norm) = self.write_plain_row(matrix.row(row), values, indices) {
                    *norm = plain_norm;
                    continue;
                }
                self.kind.read_row(matrix.row(row), &mut entries).map_err(in_row(row))?;
                *norm = self.write_row(&entries, values, indices).map_err(in_row(row))?;
            }
            Ok(())
        })?;

        let storage = if self.is_dense { Storage::Dense } else { Storage::Sparse { offsets, indices } };
        let mut packed = PackedRows { rows: row_count, columns, storage, norms, ..PackedRows::default() };
        *T::vec_of(&mut packed.values) = values;
        Ok(packed)
    }

    /// A first pass over sparse rows, which finds where each one will start, and where the last one will end.
    fn sparse_offsets(&self, matrix: Matrix, rows: Range<usize>, workers: Polled) -> Result<Vec<u64>> {
        let mut offsets = memory::zeroed::<u64>(rows.len() + 1)?;
        workers.try_for_each_chunk(&mut offsets[1..], matrix.rows_per_task(), |start, lengths| {
            let mut entries = Vec::new();
            for (row, length) in (rows.start + start..).zip(lengths) {
                if self.first_feature_if_plain(matrix.row(row)).is_some() {
                    *length = matrix.row(row).non_zeros() as u64;
                    continue;
                }
                *length = match matrix.row(row).read(&mut entries) {
                    Ok(()) => self.stored_entries(&entries).count() as u64,
                    Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                    // The second pass reports a bad row, unless it finds another fault in an earlier one.
                    Err(_) => 0,
                };
            }
            Ok(())
        })?;
        for position in 0..rows.len() {
            offsets[position + 1] += offsets[position];
        }
        Ok(offsets)
    }

    /// Replaces the contents of `packed` by one row, reusing its memory.
    pub fn pack_row(&self, entries: &[Entry], packed: &mut PackedRows) -> Result<()> {
        match self.precision {
            Precision::F32 => self.pack_row_as::<f32>(entries, packed),
            Precision::F64 => self.pack_row_as::<f64>(entries, packed),
        }
    }

    fn pack_row_as<T: Real>(&self, entries: &[Entry], packed: &mut PackedRows) -> Result<()> {
        packed.rows = 1;
        packed.columns = self.columns.count();
        let length = if self.is_dense { packed.columns } else { self.stored_entries(entries).count() };
        let values = T::vec_of(&mut packed.values);
        memory::resize(values, length)?;

        if self.is_dense {
            packed.storage = Storage::Dense;
        } else if matches!(packed.storage, Storage::Dense) {
            packed.storage = Storage::Sparse { offsets: vec![0; 2], indices: Vec::new() };
        }
        let indices: &mut [u32] = match &mut packed.storage {
            Storage::Dense => &mut [],
            Storage::Sparse { offsets, indices } => {
                offsets[1] = length as u64;
                memory::resize(indices, length)?;
                indices
            }
        };

        let norm = self.write_row(entries, values, indices)?;
        packed.norms.clear();
        packed.norms.push(norm);
        Ok(())
    }

    /// The first feature with a column, if the features of `row` ascend and each has the column that follows from that.
    #[inline(always)]
    fn first_feature_if_plain(&self, row: Row) -> Option<u32> {
        let Columns::Range { first, count } = self.columns else { return None };
        let features = row.ascending_features()?;
        (first <= *features.start() && features.end() - first < count).then_some(first)
    }

    /// The quick way for such a row, if its values are of ordinary size. It gives what [`write_row`](Self::write_row)
    /// would.
    fn write_plain_row<T: Real>(&self, row: Row, values: &mut [T], indices: &mut [u32]) -> Option<f64> {
        if self.kind.is_chi_square() || self.kind == KernelKind::Precomputed {
            return None;
        }
        with_best(
            #[inline(always)]
            |_| {
                let first = self.first_feature_if_plain(row)?;
                match row.values() {
                    _ if !self.is_dense => write_non_zeros(row, first, values, indices),
                    Values::F32(given) if given.len() == values.len() => self.write_centred(given, values),
                    Values::F64(given) if given.len() == values.len() => self.write_centred(given, values),
                    _ => return None,
                }
                Some(self.kind.norm_of(values)).filter(|&norm| norm <= FAR_NORM_IN_F32)
            },
        )
    }

    #[inline(always)]
    fn write_centred<Given: Real, T: Real>(&self, given: &[Given], values: &mut [T]) {
        let pairs = values.iter_mut().zip(given);
        if self.centre.is_empty() {
            pairs.for_each(|(value, given)| *value = T::from_f64(given.to_f64()));
        } else {
            pairs.zip(&self.centre).for_each(|((value, given), centre)| *value = T::from_f64(given.to_f64() - centre));
        }
    }

    /// Writes one row, and returns its norm.
    fn write_row<T: Real>(&self, entries: &[Entry], values: &mut [T], indices: &mut [u32]) -> Result<f64> {
        if self.kind == KernelKind::Precomputed {
            self.write_precomputed_row(entries, values)?;
            return Ok(0.0);
        }

        // The norm is that of the rounded values, so that a row's distance from itself is 0.
        let unstored_norm = self.write_features(entries, values, indices);
        let norm = unstored_norm + self.kind.norm_of(values);
        let far_norm = self.far_norm();
        if norm > far_norm {
            // All its kernel values are 0, and its dot products would overflow on the way there.
            values.fill(T::ZERO);
            return Ok(far_norm);
        }
        Ok(norm)
    }

    /// The norm beyond which all of a query's kernel values are 0.
    pub fn far_norm(&self) -> f64 {
        match self.precision {
            _ if !self.kind.decays() => f64::INFINITY,
            Precision::F32 => FAR_NORM_IN_F32,
            Precision::F64 => FAR_NORM_IN_F64,
        }
    }

    /// Writes the features that have a column, and returns what the others add to the norm.
    fn write_features<T: Real>(&self, entries: &[Entry], values: &mut [T], indices: &mut [u32]) -> f64 {
        if self.centre.is_empty() {
            values.fill(T::ZERO);
        } else {
            for (value, &centre) in values.iter_mut().zip(&self.centre) {
                *value = T::from_f64(-centre);
            }
        }

        let mut unstored_norm = 0.0;
        let mut stored = 0;
        for &Entry { index: feature, value } in entries {
            let Some(column) = self.columns.column(feature) else {
                unstored_norm += self.kind.norm_term(value);
                continue;
            };
            if self.is_dense {
                let centre = self.centre.get(column as usize).unwrap_or(&0.0);
                values[column as usize] = T::from_f64(value - centre);
            } else if value != 0.0 {
                indices[stored] = column;
                values[stored] = T::from_f64(value);
                stored += 1;
            }
        }
        unstored_norm
    }

    /// Writes the row's kernel value with the training row of each column.
    fn write_precomputed_row<T: Real>(&self, entries: &[Entry], values: &mut [T]) -> Result<()> {
        for (value, &serial) in values.iter_mut().zip(&self.serial_numbers) {
            let entry = find_feature(entries, serial).ok_or_else(|| {
                error!(InvalidArgument, "it lacks the precomputed kernel's value with training row {serial}")
            })?;
            *value = T::from_f64(entry.value);
        }
        Ok(())
    }
}

/// Writes the non-zeros of `row`, for which there is just room, with `first_feature` in column 0.
#[inline(always)]
fn write_non_zeros<T: Real>(row: Row, first_feature: u32, values: &mut [T], indices: &mut [u32]) {
    let mut stored = 0;
    // A zero is written too, and then overwritten. A branch on it would often be mispredicted.
    row.for_each(
        #[inline(always)]
        |feature, value| {
            if let (Some(index), Some(cell)) = (indices.get_mut(stored), values.get_mut(stored)) {
                *index = feature - first_feature;
                *cell = T::from_f64(value);
            }
            stored += usize::from(value != 0.0);
        },
    );
}

/// The entry of `feature` in a sorted row. The row usually has no gaps, which spares the search.
#[inline]
fn find_feature(entries: &[Entry], feature: u32) -> Option<&Entry> {
    let position_without_gaps = feature.wrapping_sub(entries.first()?.index) as usize;
    match entries.get(position_without_gaps) {
        Some(entry) if entry.index == feature => Some(entry),
        _ => entries.binary_search_by_key(&feature, |entry| entry.index).ok().map(|position| &entries[position]),
    }
}

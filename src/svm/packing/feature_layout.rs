//! Chooses how rows are packed: their columns, dense or sparse storage, a centre and the precision.

use std::ops::Range;

use super::{
    columns::Columns,
    precision::{Accuracy, Precision},
    statistics::{DataStatistics, fold_rows},
    view::RowsView,
};
use crate::{
    Result,
    error::ensure,
    runtime::{Polled, memory},
    svm::{
        kernel::{Kernel, KernelKind},
        rows::{Entry, Matrix},
    },
};

/// Rows are stored densely if that takes at most this many cells for each non-zero.
const MAX_DENSE_CELLS_PER_NON_ZERO: usize = 3;
/// Maximum number of rows whose mean is taken as the centre.
const CENTRE_SAMPLE_ROWS: usize = 1024;
/// From this norm on, sums of a few norms overflow even in `f64`.
const NORM_LIMIT: f64 = 1e300;

/// How the features of a row become packed values. Rows can be multiplied only if they were packed in the same layout.
#[derive(Debug)]
pub(in crate::svm) struct FeatureLayout {
    pub(super) kind: KernelKind,
    pub columns: Columns,
    pub(super) is_dense: bool,
    /// Is subtracted from every row: distances stay the same, and suffer less cancellation. Empty for the origin.
    pub(super) centre: Vec<f64>,
    pub precision: Precision,
    /// Those of the rows that it was made for, after centring. Their largest norm may be an upper bound.
    statistics: DataStatistics,
    /// For a precomputed kernel, the feature that each column reads.
    pub(super) serial_numbers: Vec<u32>,
}

impl FeatureLayout {
    /// Number of combinations of precision and storage.
    pub const FORMATS: usize = 4;

    /// The layout that suits `matrix`. For a precomputed kernel, these must be the training rows.
    pub fn new(
        matrix: Matrix,
        statistics: &DataStatistics,
        kernel: &Kernel,
        accuracy: Accuracy,
        workers: Polled,
    ) -> Result<Self> {
        if kernel.kind == KernelKind::Precomputed {
            return Ok(Self::precomputed(read_serial_numbers(matrix, statistics, workers)?));
        }
        let columns = Columns::of(matrix, statistics, workers)?;
        ensure!(
            statistics.largest_norm < NORM_LIMIT,
            InvalidArgument,
            "the values are so large that the kernel overflows; scale them"
        );
        let is_dense = is_dense_enough(matrix, columns.count(), statistics);
        let mut layout = Self { is_dense, statistics: *statistics, ..Self::sparse_f64(kernel.kind, columns) };

        // Only RBF goes by distances alone. Centring would fill sparse rows, and make binary ones inexact.
        if kernel.kind == KernelKind::Rbf && is_dense && !statistics.binary {
            layout.centre = layout.sample_mean(matrix, workers)?;
            // The triangle inequality mostly allows `f32`, which saves a pass.
            let centre_length = kernel.kind.norm_of(&layout.centre).sqrt();
            layout.statistics.largest_norm = (statistics.largest_norm.sqrt() + centre_length).powi(2);
            if layout.precision_for(kernel, accuracy) == Precision::F64 {
                layout.statistics.largest_norm = layout.largest_centred_norm(matrix, workers)?;
            }
        }
        layout.precision = layout.precision_for(kernel, accuracy);
        Ok(layout)
    }

    /// The precision that its rows need for another gamma or accuracy than it was made for.
    pub fn precision_for(&self, kernel: &Kernel, accuracy: Accuracy) -> Precision {
        match self.kind {
            KernelKind::Precomputed => Precision::F64,
            _ => accuracy.precision(&kernel.without_unused_fields(), &self.statistics),
        }
    }

    /// For dot products with rows like those of `matrix`, whose values it keeps exactly.
    pub fn exact(columns: Columns, is_dense: bool, matrix: Matrix) -> Self {
        Self { is_dense, precision: Precision::of(matrix.values()), ..Self::sparse_f64(KernelKind::Linear, columns) }
    }

    /// Sparse rows in `f64`, which suit any data.
    fn sparse_f64(kind: KernelKind, columns: Columns) -> Self {
        Self {
            kind,
            columns,
            is_dense: false,
            centre: Vec::new(),
            precision: Precision::F64,
            statistics: DataStatistics::default(),
            serial_numbers: Vec::new(),
        }
    }

    /// Dense rows of kernel values with the training rows that have these serial numbers.
    pub fn precomputed(serial_numbers: Vec<u32>) -> Self {
        let columns = Columns::Range { first: 0, count: serial_numbers.len() as u32 };
        Self { is_dense: true, serial_numbers, ..Self::sparse_f64(KernelKind::Precomputed, columns) }
    }

    /// The same layout in another precision.
    pub fn in_precision(&self, precision: Precision) -> Result<Self> {
        Ok(Self {
            kind: self.kind,
            columns: self.columns.try_clone()?,
            is_dense: self.is_dense,
            centre: memory::copied(&self.centre)?,
            precision,
            statistics: self.statistics,
            serial_numbers: memory::copied(&self.serial_numbers)?,
        })
    }

    /// These `rows` of `matrix` as they are, if packing would only copy them. Their values are not checked.
    pub fn in_place<'a>(&self, matrix: Matrix<'a>, rows: Range<usize>) -> Option<RowsView<'a>> {
        let Columns::Range { first: 1, count } = self.columns else { return None };
        let columns = count as usize;
        let is_alike = self.is_dense && self.centre.is_empty() && matrix.sparse_arrays().is_none();
        (is_alike && matrix.mean_row_length() == columns).then(|| {
            let values = matrix.values().slice(rows.start * columns..rows.end * columns);
            RowsView { rows: rows.len(), columns, values, sparse_arrays: None }
        })
    }

    /// A number below [`FORMATS`](Self::FORMATS) for its precision and storage.
    pub fn format_index(&self) -> usize {
        2 * self.precision as usize + usize::from(self.is_dense)
    }

    pub fn kind(&self) -> KernelKind {
        self.kind
    }

    /// What is subtracted from every row, or nothing for the origin.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// For a precomputed kernel, the serial number of each training row.
    pub fn serial_numbers(&self) -> &[u32] {
        &self.serial_numbers
    }

    /// About the memory that a packed row of `matrix` takes.
    pub fn row_bytes(&self, matrix: Matrix) -> usize {
        const NORM_AND_OFFSET_BYTES: usize = size_of::<f64>() + size_of::<u64>();

        let value_bytes = if self.precision == Precision::F64 { size_of::<f64>() } else { size_of::<f32>() };
        if self.is_dense {
            NORM_AND_OFFSET_BYTES + value_bytes * self.columns.count()
        } else {
            NORM_AND_OFFSET_BYTES + (value_bytes + size_of::<u32>()) * matrix.mean_row_length()
        }
    }

    /// The entries that a sparse row stores: those that are not zero and have a column, which becomes their index.
    pub(super) fn stored_entries(&self, entries: &[Entry]) -> impl Iterator<Item = Entry> {
        let non_zeros = entries.iter().filter(|entry| entry.value != 0.0);
        non_zeros.filter_map(|entry| Some(Entry { index: self.columns.column(entry.index)?, value: entry.value }))
    }

    /// The mean of evenly spaced rows.
    fn sample_mean(&self, matrix: Matrix, workers: Polled) -> Result<Vec<f64>> {
        let spacing = matrix.rows().div_ceil(CENTRE_SAMPLE_ROWS).max(1);
        let sample = (0..matrix.rows()).step_by(spacing);
        let sample_size = sample.len() as f64;

        let mut mean = memory::zeroed::<f64>(self.columns.count())?;
        let share = 1.0 / sample_size;
        for row in sample {
            workers.poll()?;
            matrix.row(row).for_each(|feature, value| {
                if let Some(column) = self.columns.column(feature) {
                    mean[column as usize] += value * share;
                }
            });
        }
        Ok(mean)
    }

    /// The largest squared distance of a row from the centre.
    fn largest_centred_norm(&self, matrix: Matrix, workers: Polled) -> Result<f64> {
        #[derive(Default)]
        struct TaskState {
            largest_norm: f64,
            difference: Vec<f64>,
        }

        let states = fold_rows(matrix, self.kind, workers, |state: &mut TaskState, entries| {
            let TaskState { largest_norm, difference } = state;
            memory::resize(difference, self.centre.len())?;
            difference.copy_from_slice(&self.centre);
            for Entry { index, value } in self.stored_entries(entries) {
                difference[index as usize] -= value;
            }
            *largest_norm = largest_norm.max(difference.iter().map(|value| value * value).sum());
            Ok(())
        })?;
        Ok(states.iter().map(|state| state.largest_norm).fold(0.0, f64::max))
    }
}

/// Whether the rows of `matrix` are best stored densely, in this many columns.
pub(in crate::svm) fn is_dense_enough(matrix: Matrix, columns: usize, statistics: &DataStatistics) -> bool {
    columns.saturating_mul(matrix.rows()) <= MAX_DENSE_CELLS_PER_NON_ZERO * statistics.non_zeros
}

/// The serial number of each training row of a precomputed kernel: its feature 0 or, without one, its position from 1.
fn read_serial_numbers(matrix: Matrix, statistics: &DataStatistics, workers: Polled) -> Result<Vec<u32>> {
    let of_tasks = fold_rows(matrix, KernelKind::Precomputed, workers, |given: &mut Vec<Option<f64>>, entries| {
        let feature_zero = entries.first().filter(|entry| entry.index == 0);
        memory::extend(given, [feature_zero.map(|entry| entry.value)])
    })?;

    let last = statistics.last_feature;
    memory::try_collect(of_tasks.into_iter().flatten().enumerate().map(|(row, given)| {
        let position = row + 1;
        let serial = given.unwrap_or(position as f64);
        ensure!(
            serial.fract() == 0.0 && (1.0..=f64::from(last)).contains(&serial),
            InvalidArgument,
            "row {position}: its serial number is {serial}, but the precomputed kernel has columns 1 to {last}"
        );
        Ok(serial as u32)
    }))
}

//! Checked rows that are multiplied with weight vectors, in `f64` whatever their own precision.

use std::ops::Range;

use super::{
    packed::{PackedRows, PackedValues, Storage},
    real::{Real, weighted_sum},
};
use crate::{
    runtime::memory::prefetch,
    svm::rows::{Matrix, Values},
};

/// Rows whose indices, in any order, are their columns.
#[derive(Clone, Copy)]
pub(in crate::svm) struct RowsView<'a> {
    pub rows: usize,
    pub columns: usize,
    pub values: Values<'a>,
    /// The offsets and the indices, unless the rows are dense.
    pub sparse_arrays: Option<(&'a [u64], &'a [u32])>,
}

impl PackedRows {
    pub fn view(&self) -> RowsView<'_> {
        let values = match &self.values {
            PackedValues::F32(values) => Values::F32(values),
            PackedValues::F64(values) => Values::F64(values),
        };
        let sparse_arrays = match &self.storage {
            Storage::Dense => None,
            Storage::Sparse { offsets, indices } => Some((&offsets[..], &indices[..])),
        };
        RowsView { rows: self.rows, columns: self.columns, values, sparse_arrays }
    }
}

impl<'a> RowsView<'a> {
    /// The caller's own rows, which must have been checked. Sparse ones have no feature above `last_feature`.
    pub fn of(matrix: Matrix<'a>, last_feature: u32) -> Self {
        let sparse_arrays = matrix.sparse_arrays();
        let columns = if sparse_arrays.is_some() { last_feature as usize + 1 } else { matrix.mean_row_length() };
        Self { rows: matrix.rows(), columns, values: matrix.values(), sparse_arrays }
    }

    pub fn is_dense(&self) -> bool {
        self.sparse_arrays.is_none()
    }

    /// The mean number of values that a row stores, rounded up.
    pub fn mean_row_length(&self) -> usize {
        match self.sparse_arrays {
            Some((offsets, _)) => ((offsets[self.rows] - offsets[0]) as usize).div_ceil(self.rows.max(1)),
            None => self.columns,
        }
    }

    /// Where a row's values lie.
    #[inline(always)]
    pub fn value_range(&self, row: u32) -> Range<usize> {
        let row = row as usize;
        match self.sparse_arrays {
            Some((offsets, _)) => offsets[row] as usize..offsets[row + 1] as usize,
            None => row * self.columns..(row + 1) * self.columns,
        }
    }

    /// A row's indices, unless it is dense, and its values.
    #[inline(always)]
    pub fn row(&self, row: u32) -> (Option<&'a [u32]>, Values<'a>) {
        let range = self.value_range(row);
        (self.sparse_arrays.map(|(_, indices)| &indices[range.clone()]), self.values.slice(range))
    }

    /// The dot product of a row with `weights`, which may go on past the last column.
    #[inline(always)]
    pub fn dot(&self, row: u32, weights: &[f64], fused: bool) -> f64 {
        match self.row(row) {
            (None, Values::F32(values)) => weighted_sum(values, &weights[..values.len()], fused),
            (None, Values::F64(values)) => weighted_sum(values, &weights[..values.len()], fused),
            (Some(indices), Values::F32(values)) => sparse_dot(indices, values, weights, fused),
            (Some(indices), Values::F64(values)) => sparse_dot(indices, values, weights, fused),
        }
    }

    /// Calls `visit` with each value of a row, and the element of `by_column` for its column.
    #[inline(always)]
    pub fn update<T>(&self, row: u32, by_column: &mut [T], visit: impl FnMut(&mut T, f64)) {
        match self.row(row) {
            (indices, Values::F32(values)) => update_columns(indices, values, by_column, visit),
            (indices, Values::F64(values)) => update_columns(indices, values, by_column, visit),
        }
    }

    /// Calls `visit` with the column and the value of each non-zero of a row.
    #[inline(always)]
    pub fn for_each_non_zero(&self, row: u32, mut visit: impl FnMut(usize, f64)) {
        let (indices, values) = self.row(row);
        for position in 0..values.len() {
            let value = match values {
                Values::F32(values) => values[position].into(),
                Values::F64(values) => values[position],
            };
            if value != 0.0 {
                visit(indices.map_or(position, |indices| indices[position] as usize), value);
            }
        }
    }

    /// Adds a row times `factor` to `sums`.
    #[inline(always)]
    pub fn add_to(&self, row: u32, factor: f64, sums: &mut [f64], fused: bool) {
        self.update(
            row,
            sums,
            #[inline(always)]
            |sum, value| *sum = value.multiply_add(factor, *sum, fused),
        );
    }

    /// Starts to bring what [`prefetch`](Self::prefetch) needs for a sparse row into the cache.
    #[inline(always)]
    pub fn prefetch_offset(&self, row: u32) {
        if let Some((offsets, _)) = self.sparse_arrays {
            prefetch(&offsets[row as usize]);
        }
    }

    /// Starts to bring the front of a row into the cache. The processor follows a long row by itself.
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        let (indices, values) = self.row(row);
        prefetch_front(indices.unwrap_or_default());
        match values {
            Values::F32(values) => prefetch_front(values),
            Values::F64(values) => prefetch_front(values),
        }
    }
}

#[inline(always)]
fn sparse_dot<T: Real>(indices: &[u32], values: &[T], weights: &[f64], fused: bool) -> f64 {
    /// So many sums hide the latency of an addition.
    const SUMS: usize = 4;

    let add = |sum: f64, index: u32, value: T| value.to_f64().multiply_add(weights[index as usize], sum, fused);
    let (index_blocks, last_indices) = indices.as_chunks::<SUMS>();
    let (value_blocks, last_values) = values.as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for (indices, values) in index_blocks.iter().zip(value_blocks) {
        for lane in 0..SUMS {
            sums[lane] = add(sums[lane], indices[lane], values[lane]);
        }
    }
    let mut total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (&index, &value) in last_indices.iter().zip(last_values) {
        total = add(total, index, value);
    }
    total
}

#[inline(always)]
fn update_columns<T, V: Real>(
    indices: Option<&[u32]>,
    values: &[V],
    by_column: &mut [T],
    mut visit: impl FnMut(&mut T, f64),
) {
    match indices {
        Some(indices) => {
            for (&index, value) in indices.iter().zip(values) {
                visit(&mut by_column[index as usize], value.to_f64());
            }
        }
        None => {
            for (element, value) in by_column.iter_mut().zip(values) {
                visit(element, value.to_f64());
            }
        }
    }
}

#[inline(always)]
fn prefetch_front<T>(values: &[T]) {
    const CACHE_LINE_BYTES: usize = 64;
    const MAX_LINES: usize = 12;

    values.iter().step_by(CACHE_LINE_BYTES / size_of::<T>()).take(MAX_LINES).for_each(prefetch);
}

//! Sums of kernel values times coefficients, for many rows at once: gradient updates and decision values.

use super::{
    column_store::{ColumnStore, TILE_ROWS},
    kernel_function::LANES,
};
use crate::{
    Result,
    runtime::{Polled, memory, simd::with_best},
    svm::{
        kernel::{Kernel, KernelKind},
        linear::LinearAlgebra,
        packing::{PackedRows, Real, weighted_sum},
    },
};

/// Maximum number of rows in a column store, which bounds its memory.
const MAX_STORE_ROWS: usize = 1024;
/// Maximum number of rows that stream past a panel while it is in the processor's cache.
const MAX_TASK_ROWS: usize = 256;

/// The rows of `data` that one task multiplies with a column store: whole tiles, and few enough to cancel promptly.
pub(super) fn rows_per_task(data: &PackedRows, store_rows: usize) -> usize {
    data.rows_per_poll(store_rows).next_multiple_of(TILE_ROWS).min(MAX_TASK_ROWS)
}

/// What it takes to compute kernel values: the rows, the kernel function and the threads.
#[derive(Clone, Copy)]
pub(super) struct KernelContext<'a> {
    pub data: &'a PackedRows,
    pub kernel: &'a Kernel,
    pub workers: Polled<'a>,
}

impl KernelContext<'_> {
    /// For each target, the sum of its kernel values with `rows` times their `coefficients`.
    pub fn kernel_sums<T: Real>(self, rows: &[u32], coefficients: &[f64], targets: &[u32]) -> Result<Vec<f64>> {
        if self.kernel.kind == KernelKind::Linear {
            return LinearAlgebra::new(self.data.view(), 0.0, self.workers).kernel_sums(rows, coefficients, targets);
        }
        let mut sums = memory::zeroed::<f64>(targets.len())?;
        for (rows, coefficients) in rows.chunks(MAX_STORE_ROWS).zip(coefficients.chunks(MAX_STORE_ROWS)) {
            let store = ColumnStore::<T>::new(self.data, self.kernel, rows, self.workers)?;
            let mut padded_coefficients = coefficients.to_vec();
            padded_coefficients.resize(store.groups() * LANES, 0.0);
            self.workers.try_for_each_chunk(&mut sums, rows_per_task(self.data, rows.len()), |start, sums| {
                add_kernel_sums(&store, &padded_coefficients, self.data, &targets[start..][..sums.len()], sums)
            })?;
        }
        Ok(sums)
    }
}

/// Adds to the sum of each of `rows` its kernel values with the store, times `coefficients`, which fill whole groups.
pub(super) fn add_kernel_sums<T: Real>(
    store: &ColumnStore<T>,
    coefficients: &[f64],
    data: &PackedRows,
    rows: &[u32],
    sums: &mut [f64],
) -> Result<()> {
    let (coefficients_by_group, _) = coefficients.as_chunks::<LANES>();
    with_best(
        #[inline(always)]
        |fused| {
            store.for_each_group(
                data,
                rows,
                fused,
                #[inline(always)]
                |position, group, values| sums[position] += weighted_sum(values, &coefficients_by_group[group], fused),
            )
        },
    )
}

//! Kernel values, for callers with a solver of their own.

use std::sync::{Arc, Mutex};

use super::{
    backend::{KernelRows, MAX_QUERIES, RowOrder},
    cpu, cuda,
    kernel::Kernel,
    packing::{Accuracy, DataStatistics, FeatureLayout, PackedRows},
    rows::Matrix,
};
use crate::{
    Placement, Result, Run,
    error::{ensure, error},
    runtime::{Workers, cuda::CallerArray, last_placement, lock, memory},
};

/// Keeps every value within 1e-5 of the exact one.
const ACCURACY: Accuracy =
    Accuracy { max_cancellation_error: 12.0, max_magnitude_error: 12.0, largest_coefficient: 1.0 };

/// A GPU needs as long to answer at all as a core needs for this many multiplications.
const MIN_ROW_COST_FOR_A_GPU: usize = 1 << 21;
/// Turning a dot product into a kernel value, and delivering it, takes as long as this many multiplications.
const COST_PER_KERNEL_VALUE: usize = 20;

/// One core copies a long row more slowly than a GPU sends it. Waking another costs as much as this many values.
const MIN_PRODUCTS_PER_THREAD: usize = 1 << 16;
const PRODUCTS_PER_COPY_TASK: usize = MIN_PRODUCTS_PER_THREAD / 4;
/// This many threads keep up with the bus.
const MAX_COPY_THREADS: usize = 8;

/// Rows that are packed on a device, to give their kernel values: KMLib's `IKernel`. Rows count from 0.
pub struct KernelMatrix {
    kernel: Kernel,
    data: Arc<PackedRows>,
    order: RowOrder,
    backend: Mutex<Box<dyn KernelRows>>,
    workers: Workers,
    /// Where the back end runs. Each call records it as the calling thread's last placement.
    placement: Option<Placement>,
}

impl KernelMatrix {
    /// Packs a copy of the rows. `labels` are KMLib's Y; with none, they count as all 1.
    pub fn new(matrix: Matrix, labels: &[f64], kernel: Kernel, run: &Run) -> Result<Self> {
        let rows = matrix.rows();
        let workers = run.polled()?;
        kernel.check_as_given()?;
        check_rows_and_labels(rows, labels)?;

        let statistics = DataStatistics::of(matrix, kernel.kind, workers)?;
        kernel.check_range(statistics.largest_norm)?;
        let layout = FeatureLayout::new(matrix, &statistics, &kernel, ACCURACY, workers)?;
        let data = Arc::new(layout.pack_all(matrix, &statistics, workers)?);
        let order = RowOrder {
            rows: memory::collect(0..rows as u32)?,
            labels: memory::collect((0..rows).map(|row| labels.get(row).map_or(1.0, |&label| label as f32)))?,
            diagonal: memory::collect((0..rows).map(|row| data.diagonal(&kernel, row) as f32))?,
        };

        let row_cost = statistics.non_zeros + COST_PER_KERNEL_VALUE * rows;
        let backend = run.execute(row_cost > MIN_ROW_COST_FOR_A_GPU, |gpu| match gpu {
            Some(gpu) => cuda::kernel_rows(gpu, data.clone(), kernel),
            None => cpu::kernel_rows(data.clone(), &kernel, workers),
        })?;
        Ok(Self {
            kernel,
            data,
            order,
            backend: Mutex::new(backend),
            workers: workers.workers,
            placement: last_placement(),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.data.rows
    }

    fn check_row(&self, row: usize) -> Result<()> {
        ensure!(row < self.rows(), InvalidArgument, "there is no row {row}: the rows are 0 to {}", self.rows() - 1);
        Ok(())
    }

    /// K(i, j), without labels.
    pub fn product(&self, i: usize, j: usize) -> Result<f32> {
        self.check_row(i.max(j))?;
        if i == j {
            return Ok(self.order.diagonal[i]);
        }
        let row_i = self.order.rows[i] as usize;
        let row_j = self.order.rows[j] as usize;
        Ok(self.data.kernel_value(&self.kernel, row_i, row_j) as f32)
    }

    /// K(i, i) for every row.
    pub fn diagonal(&self) -> &[f32] {
        &self.order.diagonal
    }

    /// Exchanges two rows, with their labels, as a solver does that shrinks. Later calls go by the new order.
    pub fn swap_index(&mut self, i: usize, j: usize) -> Result<()> {
        self.check_row(i.max(j))?;
        self.order.rows.swap(i, j);
        self.order.labels.swap(i, j);
        self.order.diagonal.swap(i, j);
        lock(&self.backend).swap(i, j);
        Ok(())
    }

    /// For each i in `rows`, one after another, gives `Y[i] * Y[k] * K(i, k)` for every row k.
    pub fn all_products(&self, rows: &[usize], out: &mut [f32]) -> Result<()> {
        let wanted = rows.len().saturating_mul(self.rows());
        let room = out.len();
        ensure!(room == wanted, InvalidArgument, "there is room for {room} products, but there are {wanted}");
        self.copy_products(rows, self.rows(), out)
    }

    /// Gives `Y[i] * Y[k] * K(i, k)` for as many of the first rows k as `out` has room for: the active set of a solver
    /// that shrinks.
    pub fn first_products(&self, i: usize, out: &mut [f32]) -> Result<()> {
        self.check_length(out.len())?;
        self.copy_products(&[i], out.len(), out)
    }

    /// Fails unless there are at least `length` rows.
    pub(crate) fn check_length(&self, length: usize) -> Result<()> {
        let rows = self.rows();
        ensure!(length <= rows, InvalidArgument, "{length} products are wanted, but there are {rows} rows");
        Ok(())
    }

    /// Like [`all_products`](Self::all_products), into a GPU's memory and in the order of the caller's stream.
    pub(crate) fn all_products_on_device(&self, rows: &[usize], out: CallerArray<f32>) -> Result<()> {
        self.begin_products(rows)?;
        let mut backend = lock(&self.backend);
        for (batch, positions) in rows.chunks(MAX_QUERIES).enumerate() {
            let start = batch * MAX_QUERIES * self.rows();
            backend.compute_into(&self.order, positions, out.slice(start..start + positions.len() * self.rows()))?;
        }
        Ok(())
    }

    fn begin_products(&self, rows: &[usize]) -> Result<()> {
        rows.iter().try_for_each(|&row| self.check_row(row))?;
        if let Some(placement) = &self.placement {
            placement.record();
        }
        Ok(())
    }

    /// Fills `out` with the first `length` products of each of `rows`.
    fn copy_products(&self, rows: &[usize], length: usize, out: &mut [f32]) -> Result<()> {
        self.deliver_products(rows, length, |offset, products| {
            let workers = self.workers.at_most((products.len() / MIN_PRODUCTS_PER_THREAD).min(MAX_COPY_THREADS));
            workers.for_each_chunk(&mut out[offset..][..products.len()], PRODUCTS_PER_COPY_TASK, |start, out| {
                out.copy_from_slice(&products[start..][..out.len()]);
            });
            Ok(())
        })
    }

    /// Gives the first `length` products of each of `rows` in pieces, each with its offset in the whole.
    pub(crate) fn deliver_products(
        &self,
        rows: &[usize],
        length: usize,
        mut deliver: impl FnMut(usize, &[f32]) -> Result<()>,
    ) -> Result<()> {
        self.begin_products(rows)?;
        if length == 0 {
            return Ok(());
        }

        let mut backend = lock(&self.backend);
        for (batch, positions) in rows.chunks(MAX_QUERIES).enumerate() {
            backend.compute(&self.order, positions, length, &mut |query, start, products| {
                deliver((batch * MAX_QUERIES + query) * length + start, products)
            })?;
        }
        Ok(())
    }
}

fn check_rows_and_labels(rows: usize, labels: &[f64]) -> Result<()> {
    ensure!(rows > 0, InvalidArgument, "there are no rows");
    ensure!(rows < 1 << 31, Limit, "there are {rows} rows, but a kernel takes fewer than 2^31");
    let count = labels.len();
    ensure!(count == 0 || count == rows, InvalidArgument, "there are {count} labels for {rows} rows");
    match labels.iter().position(|&label| !(label as f32).is_finite()) {
        Some(row) => Err(error!(InvalidArgument, "row {}: the label must be finite", row + 1)),
        None => Ok(()),
    }
}

//! Kernel values, for callers with a solver of their own.

use std::sync::{Arc, Mutex};

use super::{
    backend::Trainer,
    cpu, cuda,
    kernel::Kernel,
    packed::Packed,
    rows::Matrix,
    space::{Accuracy, Space},
    survey::Survey,
};
use crate::{
    Placement, Result, Run,
    error::ensure,
    runtime::{last_placement, lock, memory},
};

/// Keeps every value within 1e-5 of the exact one.
const ACCURACY: Accuracy = Accuracy { cancellation: 12.0, magnitude: 12.0, coefficient: 1.0 };
/// A GPU takes this long to answer at all, which is as much as a core needs for so many steps.
const STEPS_WORTH_A_GPU: usize = 1 << 21;

/// Rows that are packed on a device, to give their kernel values: KMLib's `IKernel`. Rows count from 0.
pub struct KernelMatrix {
    kernel: Kernel,
    data: Arc<Packed>,
    labels: Vec<f32>,
    diagonal: Vec<f32>,
    trainer: Mutex<Box<dyn Trainer>>,
    placement: Option<Placement>,
}

impl KernelMatrix {
    /// Packs a copy of the rows. `labels` are KMLib's Y; with none, they count as all 1.
    pub fn new(matrix: Matrix, labels: &[f64], kernel: Kernel, run: &Run) -> Result<Self> {
        let (rows, workers) = (matrix.rows(), run.polled()?);
        kernel.check_as_given()?;
        ensure!(rows > 0, InvalidArgument, "there are no rows");
        ensure!(rows < 1 << 31, Limit, "there are {rows} rows, but a kernel takes fewer than 2^31");
        ensure!(
            labels.is_empty() || labels.len() == rows,
            InvalidArgument,
            "there are {} labels for {rows} rows",
            labels.len()
        );
        let bad = labels.iter().position(|&label| !(label as f32).is_finite());
        ensure!(bad.is_none(), InvalidArgument, "row {}: the label must be finite", bad.map_or(0, |row| row + 1));
        let survey = Survey::of(matrix, kernel.kind, workers)?;
        kernel.check_range(survey.largest_norm)?;
        let data =
            Arc::new(Space::new(matrix, &survey, &kernel, ACCURACY, workers)?.pack_own(matrix, &survey, workers)?);
        let trainer = run.execute(survey.non_zeros + 20 * rows > STEPS_WORTH_A_GPU, |gpu| match gpu {
            Some(gpu) => cuda::trainer(gpu, &data, kernel.kind),
            None => Ok(cpu::trainer(data.clone(), workers.workers)),
        })?;
        Ok(Self {
            kernel,
            labels: memory::collect(labels.iter().map(|&label| label as f32))?,
            diagonal: memory::collect((0..rows).map(|row| data.diagonal(&kernel, row) as f32))?,
            data,
            trainer: Mutex::new(trainer),
            placement: last_placement(),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.data.rows
    }

    fn checked(&self, row: usize) -> Result<u32> {
        ensure!(row < self.rows(), InvalidArgument, "there is no row {row}: the rows are 0 to {}", self.rows() - 1);
        Ok(row as u32)
    }

    /// K(i, j), without labels.
    pub fn product(&self, i: usize, j: usize) -> Result<f32> {
        self.checked(i.max(j))?;
        Ok(if i == j { self.diagonal[i] } else { self.data.product(&self.kernel, i, j) as f32 })
    }

    /// K(i, i) for every row.
    pub fn diagonal(&self) -> &[f32] {
        &self.diagonal
    }

    /// For each i in `rows`, one after another, gives `Y[i] * Y[k] * K(i, k)` for every row k.
    pub fn all_products(&self, rows: &[usize], out: &mut [f32]) -> Result<()> {
        let rows = memory::try_collect(rows.iter().map(|&row| self.checked(row)))?;
        let wanted = rows.len().saturating_mul(self.rows());
        ensure!(
            out.len() == wanted,
            InvalidArgument,
            "there is room for {} products, but there are {wanted}",
            out.len()
        );
        self.placement.iter().for_each(Placement::record);
        lock(&self.trainer).kernel_rows(&self.kernel, &rows, out)?;
        for (line, &row) in out.chunks_mut(self.rows()).zip(&rows) {
            line[row as usize] = self.diagonal[row as usize];
            let own = self.labels.get(row as usize).copied().unwrap_or(1.0);
            line.iter_mut().zip(&self.labels).for_each(|(product, label)| *product *= own * label);
        }
        Ok(())
    }
}

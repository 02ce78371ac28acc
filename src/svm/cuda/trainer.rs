//! A training matrix on a GPU.

use super::{
    decision_values::{DecisionValues, DeviceFunctions, Workspace},
    format::Format,
    kernels::{Halves, KernelFunction, RowList},
    matrix::{DeviceMatrix, assert_rows_exist},
    products::Products,
    solver,
};
use crate::{
    Result,
    runtime::{Gpu, cuda::Scratch, memory},
    svm::{
        backend::{Answers, KernelExpansion, Problems, SolverSettings, Trainer},
        functions::VectorRange,
        kernel::{Kernel, KernelKind},
        packing::PackedRows,
        progress::Progress,
    },
};

pub(super) struct CudaTrainer {
    gpu: Gpu,
    matrix: DeviceMatrix,
    workspace: Workspace,
    /// The rows of a kernel expansion, followed by its targets.
    expansion_rows: Scratch<u32>,
}

impl CudaTrainer {
    pub fn new(gpu: &Gpu, data: &PackedRows, kind: KernelKind) -> Result<Self> {
        let halves = if data.binary { Halves::ONE } else { Halves::TWO };
        let format = Format::choose(gpu, data, kind, halves)?;
        Ok(Self {
            gpu: gpu.clone(),
            matrix: DeviceMatrix::new(gpu, data, format)?,
            workspace: Workspace::default(),
            expansion_rows: Scratch::default(),
        })
    }

    /// The value of `expansion` at each of its targets. `report` is told the number of targets that are done.
    fn evaluate_one(
        &mut self,
        kernel: &Kernel,
        expansion: &KernelExpansion,
        report: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let KernelExpansion { rows, coefficients, targets } = expansion;
        assert_eq!(rows.len(), coefficients.len());
        let rows_and_targets = memory::collect(rows.iter().chain(targets).copied())?;
        assert_rows_exist(&rows_and_targets, self.matrix.rows);

        let listed = self.expansion_rows.upload(&self.gpu, &rows_and_targets)?;
        let vectors = RowList::listed_in(listed, 0, rows.len());
        let queries = RowList::listed_in(listed, rows.len(), targets.len());

        let all_vectors = VectorRange { count: rows.len() as u32, ..VectorRange::default() };
        let functions =
            DeviceFunctions::new(&self.gpu, [[all_vectors, VectorRange::default()]].into_iter(), coefficients)?;
        let decision_values = DecisionValues {
            products: products_within(&self.gpu, kernel, &self.matrix),
            vectors,
            functions: &functions,
        };

        let mut sums = memory::zeroed(targets.len())?;
        // SAFETY: the rows were checked, and there is a coefficient for each.
        unsafe { decision_values.compute(&mut self.workspace, queries, Answers::Sums(&mut sums), report) }?;
        Ok(sums)
    }
}

impl Trainer for CudaTrainer {
    fn solve(
        &mut self,
        kernel: &Kernel,
        problems: &dyn Problems,
        settings: &SolverSettings,
        progress: Progress,
    ) -> Result<()> {
        if problems.shapes().is_empty() {
            return Ok(());
        }

        // The kernel cache has a better use for the memory.
        self.workspace.free_table();
        let products = products_within(&self.gpu, kernel, &self.matrix);
        solver::solve(products, &mut self.workspace.scatter_buffer, problems, settings, progress)
    }

    fn evaluate(
        &mut self,
        kernel: &Kernel,
        expansions: &[KernelExpansion],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let mut results = Vec::new();
        for (index, expansion) in expansions.iter().enumerate() {
            let report = |targets_done: usize| {
                let share_done = targets_done as f64 / expansion.targets.len() as f64;
                progress((index as f64 + share_done) / expansions.len() as f64)
            };
            let sums = self.evaluate_one(kernel, expansion, &report)?;
            memory::push(&mut results, sums)?;
        }
        Ok(results)
    }
}

/// The kernel values of the rows of `matrix` with each other.
fn products_within<'a>(gpu: &'a Gpu, kernel: &Kernel, matrix: &'a DeviceMatrix) -> Products<'a> {
    Products { gpu, kernel: KernelFunction::new(kernel), sources: matrix, targets: matrix }
}

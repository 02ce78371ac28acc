//! Fits functions with the linear solver.

use super::{
    dual::{Formulated, Formulation},
    function::DecisionFunction,
    solver::{FunctionSolver, FunctionSpecs, MAX_BATCH_FUNCTIONS_ON_CPU},
};
use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        backend::KernelExpansion,
        kernel::Kernel,
        linear::{LinearAlgebra, LinearProblem, LinearSolution, LinearTrainer},
        progress::{Progress, run_tasks},
    },
};

pub(super) struct LinearSolver<'a> {
    pub trainer: LinearTrainer<'a>,
    pub formulation: &'a Formulation<'a>,
    pub workers: Polled<'a>,
}

impl FunctionSolver for LinearSolver<'_> {
    fn fit(&mut self, _: &Kernel, specs: &dyn FunctionSpecs, progress: Progress) -> Result<()> {
        let Self { formulation, workers, .. } = *self;
        let count = specs.count();

        let mut for_host = memory::with_capacity(count)?;
        for index in 0..count {
            let Some(gpu) = self.trainer.gpu_for(specs.row_count(index), count) else {
                for_host.push(index);
                continue;
            };
            let done = (index - for_host.len()) as f64;
            let report = |fraction: f64| progress((done + fraction) / count as f64);
            fit_one(formulation, specs, index, |problem| self.trainer.solve_on_gpu(gpu, problem, workers, &report))?;
        }

        let host_share = for_host.len() as f64 / count as f64;
        let progress = |fraction: f64| progress(1.0 - host_share * (1.0 - fraction));
        let trainer = &self.trainer;
        run_tasks(workers.workers, for_host.len(), for_host.len(), &progress, |task, workers, report| {
            fit_one(formulation, specs, for_host[task], |problem| trainer.solve_on_host(problem, workers, report))?;
            report(1.0)
        })?;
        Ok(())
    }

    /// One pass over the rows is less than a solver's step, so it stays on the host.
    fn evaluate(
        &mut self,
        _: &Kernel,
        expansions: Vec<KernelExpansion>,
        _: &[f64],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let data = self.trainer.rows();
        run_tasks(self.workers.workers, expansions.len(), expansions.len(), progress, |index, workers, _| {
            let KernelExpansion { rows, coefficients, targets } = &expansions[index];
            LinearAlgebra::new(data, 0.0, workers).kernel_sums(rows, coefficients, targets)
        })
    }

    fn max_batch_functions(&self) -> usize {
        MAX_BATCH_FUNCTIONS_ON_CPU
    }
}

fn fit_one(
    formulation: &Formulation,
    specs: &dyn FunctionSpecs,
    index: usize,
    solve: impl FnOnce(&LinearProblem) -> Result<LinearSolution>,
) -> Result<()> {
    let function = match formulation.formulate_linear(&*specs.training_set(index)?, specs.c(index))? {
        Formulated::Constant(value) => DecisionFunction::constant(value),
        Formulated::Problem(problem) => DecisionFunction::from_linear_solution(&problem, &solve(&problem)?)?,
    };
    specs.receive(index, function);
    Ok(())
}

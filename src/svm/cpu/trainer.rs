//! Spreads dual problems and kernel expansions over the threads.

use std::{cmp::Reverse, marker::PhantomData, ops::Range, sync::Arc};

use super::{kernel_sums::KernelContext, solver::Solver};
use crate::{
    Result,
    runtime::{Workers, memory},
    svm::{
        backend::{KernelExpansion, Problems, SolverSettings, Trainer},
        kernel::Kernel,
        packing::{PackedRows, Real},
        progress::{Progress, run_tasks},
    },
};

pub(super) struct CpuTrainer<T> {
    data: Arc<PackedRows>,
    workers: Workers,
    precision: PhantomData<T>,
}

impl<T: Real> CpuTrainer<T> {
    pub fn new(data: Arc<PackedRows>, workers: Workers) -> Self {
        Self { data, workers, precision: PhantomData }
    }
}

/// Solves consecutive problems, each of which starts from the solution of the one before. `report` takes the number of
/// those that are done.
fn solve_chain<T: Real>(
    context: KernelContext,
    problems: &dyn Problems,
    chain: Range<usize>,
    settings: &SolverSettings,
    report: Progress,
) -> Result<()> {
    let duals = memory::try_collect(chain.clone().map(|index| problems.state(index)))?;
    let mut solver = Solver::<T>::new(context, &duals[0])?;
    for (done, dual) in duals.iter().enumerate() {
        if done > 0 {
            solver.warm_start(dual);
        }
        let solution = solver.solve(settings, &|fraction| report(done as f64 + fraction))?;
        problems.receive(chain.start + done, dual, solution)?;
    }
    report(chain.len() as f64)
}

impl<T: Real> Trainer for CpuTrainer<T> {
    fn solve(
        &mut self,
        kernel: &Kernel,
        problems: &dyn Problems,
        settings: &SolverSettings,
        progress: Progress,
    ) -> Result<()> {
        let shapes = problems.shapes();
        let mut end = 0;
        let mut chains = memory::collect(shapes.chunk_by(|_, next| next.follows_previous).map(|chain| {
            end += chain.len();
            end - chain.len()..end
        }))?;
        // Large problems go first, so that small ones fill the gaps at the end.
        chains.sort_unstable_by_key(|chain| (Reverse(shapes[chain.start].variables), chain.start));

        run_tasks(self.workers, chains.len(), shapes.len(), progress, |index, workers, report| {
            let context = KernelContext { data: &self.data, kernel, workers };
            solve_chain::<T>(context, problems, chains[index].clone(), settings, report)
        })?;
        Ok(())
    }

    fn evaluate(
        &mut self,
        kernel: &Kernel,
        expansions: &[KernelExpansion],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>> {
        run_tasks(self.workers, expansions.len(), expansions.len(), progress, |index, workers, report| {
            let KernelExpansion { rows, coefficients, targets } = &expansions[index];
            let context = KernelContext { data: &self.data, kernel, workers };
            let sums = context.kernel_sums::<T>(rows, coefficients, targets)?;
            report(1.0)?;
            Ok(sums)
        })
    }
}

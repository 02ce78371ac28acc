//! Prepares a job: checks the problem, packs its rows, and puts them on a device.

use std::collections::BTreeSet;

use super::{
    batch::JobProgress,
    by_kernel::{KernelSolver, TrainingRows},
    by_weights::LinearSolver,
    dual::Formulation,
    random::Random,
    solver::FunctionSolver,
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Polled, memory},
    svm::{
        kernel::Kernel,
        linear::{LinearRows, LinearTrainer},
        packing::{Accuracy, DataStatistics, FeatureLayout},
        params::Params,
        problem::Problem,
    },
};

/// Multipliers that start at a share of their bounds must stay below this, or their squares overflow.
const INITIAL_BOUND_LIMIT: f64 = 1e150;

/// Estimates the time that a core needs for one training. SMO computes about the whole kernel matrix a few times.
fn training_seconds(params: &Params, rows: usize, non_zeros: usize) -> f64 {
    const LINEAR_SECONDS_PER_NON_ZERO: f64 = 6e-8;
    const SECONDS_PER_MULTIPLICATION: f64 = 2e-10;
    /// In multiplications.
    const COST_PER_KERNEL_VALUE: f64 = 20.0;

    if params.uses_linear_solver() {
        return LINEAR_SECONDS_PER_NON_ZERO * non_zeros as f64;
    }
    SECONDS_PER_MULTIPLICATION * rows as f64 * (non_zeros as f64 + COST_PER_KERNEL_VALUE * rows as f64)
}

/// Whether `auto` is likely to train this much on a GPU.
pub fn training_wants_gpu(params: &Params, rows: usize, non_zeros: usize) -> bool {
    Run::new().repays_gpu(training_seconds(params, rows, non_zeros))
}

/// What a job is going to do, which decides its device and its precision.
pub(super) struct Workload<'a> {
    /// The values that take the place of those in the parameters, if any do.
    pub cs: &'a [f64],
    pub gammas: &'a [f64],
    /// About how many trainings on all rows it amounts to.
    pub trainings: usize,
}

impl Workload<'_> {
    /// A job that uses only the C and gamma of its parameters.
    pub fn of_trainings(trainings: usize) -> Self {
        Self { cs: &[], gammas: &[], trainings }
    }
}

/// A problem's rows on a device, on which any number of decision functions can be [fitted](Self::fit).
pub(super) struct TrainingContext<'a> {
    pub problem: Problem<'a>,
    pub params: &'a Params,
    /// A grid search changes its gamma.
    pub kernel: Kernel,
    /// For a precomputed kernel, that of each row.
    pub serial_numbers: &'a [u32],
    pub solver: &'a mut dyn FunctionSolver,
    pub workers: Polled<'a>,
    pub random: Random,
    pub progress: JobProgress<'a>,
    warnings: BTreeSet<String>,
}

/// Runs `job` on the device that the run calls for, and again on the CPU if `auto` meets a failing GPU.
pub(super) fn with_context<T>(
    problem: &Problem,
    params: &Params,
    workload: Workload,
    run: &Run,
    job: impl Fn(&mut TrainingContext) -> Result<T>,
) -> Result<T> {
    params.check()?;
    problem.check(params.task)?;
    let matrix = problem.matrix;
    let workers = run.polled()?;
    let statistics = DataStatistics::of(matrix, params.kernel, workers)?;
    let kernel = params.kernel_with(statistics.default_gamma()).without_unused_fields();

    // The GPU starts up while the rows are packed.
    let seconds = training_seconds(params, matrix.rows(), statistics.non_zeros) * workload.trainings as f64;
    let worth_gpu = run.repays_gpu(seconds);
    run.start_gpu_early(worth_gpu);

    let steepest_kernel = Kernel { gamma: largest(workload.gammas).unwrap_or(kernel.gamma), ..kernel };
    steepest_kernel.check_range(statistics.largest_norm)?;
    let formulation = Formulation::new(problem, params)?;
    let largest_bound = formulation.largest_bound(largest(workload.cs).unwrap_or(params.c));
    // Multipliers that start at 0 never reach a huge bound.
    ensure!(
        formulation.starts_at_zero() || largest_bound < INITIAL_BOUND_LIMIT,
        InvalidArgument,
        "C times the largest weight is {largest_bound:.1e}, which overflows"
    );

    let run_job = |solver: &mut dyn FunctionSolver, serial_numbers: &[u32]| {
        job(&mut TrainingContext {
            problem: *problem,
            params,
            kernel,
            serial_numbers,
            solver,
            workers,
            random: Random::new(params.seed, params.generator.clone()),
            progress: JobProgress::new(run),
            warnings: BTreeSet::new(),
        })
    };
    let formulation = &formulation;
    let outcome = if params.uses_linear_solver() {
        let rows = LinearRows::new(matrix, &statistics, workers)?;
        run.execute(worth_gpu, |gpu| {
            run_job(&mut LinearSolver { trainer: LinearTrainer::new(&rows, params, gpu), formulation, workers }, &[])
        })?
    } else {
        let layout =
            FeatureLayout::new(matrix, &statistics, &steepest_kernel, Accuracy::for_sums(largest_bound), workers)?;
        let rows = &TrainingRows::new(matrix, &statistics, layout);
        rows.packed(rows.layout.precision, workers)?;
        run.execute(worth_gpu, |gpu| {
            let mut solver = KernelSolver { rows, params, formulation, gpu, workers, current: None };
            run_job(&mut solver, rows.layout.serial_numbers())
        })?
    };
    run.report(1.0)?;
    Ok(outcome)
}

fn largest(values: &[f64]) -> Option<f64> {
    values.iter().copied().reduce(f64::max)
}

impl TrainingContext<'_> {
    pub fn all_rows(&self) -> Result<Vec<u32>> {
        memory::collect(0..self.problem.matrix.rows() as u32)
    }

    /// The rows whose weight is above 0.
    pub fn rows_with_weight(&self) -> Result<Vec<u32>> {
        let mut rows = self.all_rows()?;
        rows.retain(|&row| self.problem.weight(row) > 0.0);
        Ok(rows)
    }

    /// Keeps a warning for the caller, once however often it comes.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings).into_iter().collect()
    }
}

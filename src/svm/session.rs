//! A problem's rows on a device, on which any number of functions are fitted in batches.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    backend::{Dual, Expansion, Settings, Trainer},
    cpu, cuda,
    duals::{Formulation, Function},
    kernel::Kernel,
    params::{Params, Problem, Task},
    random::Random,
    space::{Accuracy, Space},
    survey::Survey,
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Workers, memory},
};

/// The most variables and held-out rows in a batch.
const BATCH_SIZE: usize = 1 << 24;
/// About the most host memory that stating or solving a dual takes.
const BYTES_PER_VARIABLE: usize = 96;

fn training_seconds(rows: usize, non_zeros: usize) -> f64 {
    2e-10 * rows as f64 * (non_zeros as f64 + 20.0 * rows as f64)
}

/// Whether `auto` is likely to train this much on a GPU.
pub fn training_wants_gpu(rows: usize, non_zeros: usize) -> bool {
    Run::new().repays_gpu(training_seconds(rows, non_zeros))
}

/// A function to fit.
pub(super) struct Spec<T> {
    pub tag: T,
    /// The positive and the negative rows. Tasks without classes have only the first.
    pub sides: [Vec<u32>; 2],
    /// The rows whose decision values are wanted.
    pub held_out: Vec<u32>,
}

/// A [`Spec`] fitted for one value of C.
pub(super) struct Fitted<T> {
    pub tag: T,
    pub c_index: usize,
    pub function: Function,
    pub decisions: Vec<f64>,
}

struct Pending<T> {
    fitted: Fitted<T>,
    held_out: Vec<u32>,
    has_dual: bool,
}

/// What a job will ask of a session.
pub(super) struct Demand<'a> {
    /// The values that replace those of the parameters, if any do.
    pub cs: &'a [f64],
    pub gammas: &'a [f64],
    /// About how many trainings on all rows it amounts to.
    pub trainings: usize,
}

pub(super) struct Session<'a> {
    pub problem: Problem<'a>,
    pub params: &'a Params,
    pub kernel: Kernel,
    pub formulation: &'a Formulation<'a>,
    pub space: &'a Space,
    pub random: Random,
    pub warnings: BTreeSet<String>,
    /// For the progress: the functions that the job will fit, as far as it knows.
    pub expected: usize,
    fitted: usize,
    share_done: f64,
    trainer: Box<dyn Trainer>,
    run: &'a Run<'a>,
}

/// Runs `job` on the device that the run calls for, and again on the CPU if `auto` meets a failing GPU.
pub(super) fn with_session<T>(
    problem: &Problem,
    params: &Params,
    demand: Demand,
    run: &Run,
    job: impl Fn(&mut Session) -> Result<T>,
) -> Result<T> {
    params.check()?;
    problem.check(params.task)?;
    let (matrix, workers) = (problem.matrix, run.workers()?);
    let survey = Survey::of(matrix, params.kernel, workers)?;
    let kernel = params.kernel_with(survey.default_gamma()).essential();
    let worth_gpu = run.repays_gpu(training_seconds(matrix.rows(), survey.non_zeros) * demand.trainings as f64);
    run.start_gpu_early(worth_gpu);

    let largest = |values: &[f64], otherwise| values.iter().copied().reduce(f64::max).unwrap_or(otherwise);
    let hardest = Kernel { gamma: largest(demand.gammas, kernel.gamma), ..kernel };
    hardest.check_range(survey.largest_norm)?;
    let formulation = Formulation::new(problem, params);
    let cost = formulation.largest_scale() * if params.task.uses_c() { largest(demand.cs, params.c) } else { 1.0 };
    ensure!(cost < 1e150, InvalidArgument, "C times the largest weight is {cost:.1e}, which overflows");
    let space = Space::new(matrix, &survey, &hardest, Accuracy::for_sums(cost), workers)?;
    let data = Arc::new(space.pack_own(matrix, &survey, workers)?);

    let outcome = run.execute(worth_gpu, |gpu| {
        let trainer = match gpu {
            Some(gpu) => cuda::trainer(gpu, &data, kernel.kind)?,
            None => cpu::trainer(data.clone(), workers),
        };
        let (formulation, space, random) = (&formulation, &space, Random::new(params.seed, params.c_library_rand));
        let (warnings, expected, fitted, share_done) = Default::default();
        job(&mut Session {
            problem: *problem,
            params,
            kernel,
            formulation,
            space,
            random,
            warnings,
            expected,
            fitted,
            share_done,
            trainer,
            run,
        })
    })?;
    run.report(1.0).map(|()| outcome)
}

impl Session<'_> {
    pub fn workers(&self) -> Result<Workers> {
        self.run.workers()
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.problem.matrix.rows() as u32).collect()
    }

    /// Those of `rows` whose weight is above 0.
    pub fn counted(&self, mut rows: Vec<u32>) -> Vec<u32> {
        rows.retain(|&row| self.problem.weight(row) > 0.0);
        rows
    }

    /// Fits each spec for each of `cs`, and hands the results to `sink` in the order of the specs.
    pub fn fit<T: Clone>(
        &mut self,
        specs: impl Iterator<Item = Result<Spec<T>>>,
        cs: &[f64],
        mut sink: impl FnMut(Fitted<T>) -> Result<()>,
    ) -> Result<()> {
        let mut ascending: Vec<_> = (0..cs.len()).collect();
        ascending.sort_by(|&left, &right| cs[left].total_cmp(&cs[right]));
        let (mut pending, mut duals, mut size) = (Vec::new(), Vec::new(), 0);
        for spec in specs {
            let Spec { tag, sides, held_out } = spec?;
            let mut last_c = None;
            for &c_index in &ascending {
                memory::expect(BYTES_PER_VARIABLE * (sides[0].len() + sides[1].len()))?;
                let mut function = Function::default();
                let dual =
                    self.formulation.dual(&sides, cs[c_index]).map_err(|value| function.fit.rho = 0.0 - value).ok();
                size += 64 + held_out.len() + dual.as_ref().map_or(0, |dual| dual.rows.len());
                let fitted = Fitted { tag: tag.clone(), c_index, function, decisions: Vec::new() };
                pending.push(Pending { fitted, held_out: held_out.clone(), has_dual: dual.is_some() });
                let growth = last_c.replace(cs[c_index]).map(|last| cs[c_index] / last);
                let growth = growth.filter(|_| matches!(self.params.task, Task::CSvc | Task::EpsilonSvr));
                duals.extend(dual.map(|dual| Dual { growth, ..dual }));
                if size >= BATCH_SIZE {
                    self.fit_batch(std::mem::take(&mut pending), std::mem::take(&mut duals), &mut sink)?;
                    (size, last_c) = (0, None);
                }
            }
        }
        self.fit_batch(pending, duals, &mut sink)
    }

    fn fit_batch<T>(
        &mut self,
        mut pending: Vec<Pending<T>>,
        duals: Vec<Dual>,
        sink: &mut impl FnMut(Fitted<T>) -> Result<()>,
    ) -> Result<()> {
        let Params { tolerance, max_iterations, cache_bytes, shrinking, .. } = *self.params;
        let largest = duals.iter().map(|dual| dual.rows.len() as u64).max().unwrap_or(0);
        let max_iterations = max_iterations.unwrap_or(200 * largest.max(100_000));
        let settings = Settings { tolerance, max_iterations, cache_bytes, shrinking };
        self.fitted += pending.len();
        let (run, start) = (self.run, self.share_done);
        let end = (self.fitted as f64 / self.expected.max(self.fitted).max(1) as f64 * 0.999).max(start);
        self.share_done = end;

        memory::expect(BYTES_PER_VARIABLE * duals.iter().map(|dual| dual.rows.len()).sum::<usize>())?;
        let solutions =
            self.trainer.solve(&self.kernel, &duals, &settings, &|share| run.report(start + share * (end - start)))?;
        let formulation = self.formulation;
        let functions = run.workers()?.map(duals.len(), |at| formulation.function(&duals[at], &solutions[at]));
        drop((duals, solutions));
        for (entry, function) in pending.iter_mut().filter(|entry| entry.has_dual).zip(functions) {
            entry.fitted.function = function?;
            self.note_warnings(&entry.fitted.function);
        }

        let mut wanting: Vec<_> = pending.iter_mut().filter(|entry| !entry.held_out.is_empty()).collect();
        let expansion = |Pending { fitted: Fitted { function, .. }, held_out, .. }: &mut Pending<T>| Expansion {
            rows: function.rows.clone(),
            weights: function.weights.clone(),
            targets: std::mem::take(held_out),
        };
        let expansions: Vec<_> = wanting.iter_mut().map(|entry| expansion(entry)).collect();
        for (entry, sums) in
            wanting.into_iter().zip(self.trainer.expand(&self.kernel, &expansions, &|_| run.report(end))?)
        {
            entry.fitted.decisions = sums.into_iter().map(|sum| sum - entry.fitted.function.fit.rho).collect();
        }
        pending.into_iter().try_for_each(|entry| sink(entry.fitted))
    }

    fn note_warnings(&mut self, function: &Function) {
        if function.fit.reached_limit {
            self.warn("the solver reached its iteration limit before the tolerance; scaling the data may help");
        }
        if function.degenerate {
            self.warn("nu is too small for these classes: no margin is left, so the model is unreliable");
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings).into_iter().collect()
    }
}

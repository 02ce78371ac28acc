//! Fits decision functions in batches, so that a back end can solve many small dual problems at once.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use super::{
    context::TrainingContext,
    dual::TrainingSet,
    function::DecisionFunction,
    solver::{FunctionSpecs, MAX_BATCH_SIZE, SIZE_PER_FUNCTION},
};
use crate::{
    Result, Run,
    runtime::memory,
    svm::{backend::KernelExpansion, params::Task, progress::Progress},
};

/// A decision function to fit.
pub(super) struct FitRequest<T> {
    /// Comes back with the results, to tell them apart.
    pub tag: T,
    pub training_set: TrainingSet,
    /// The rows whose decision values are wanted.
    pub held_out: Vec<u32>,
}

/// A [`FitRequest`] fitted for one value of C.
pub(super) struct FitResult<T> {
    pub tag: T,
    /// Which value of C it was.
    pub c_index: usize,
    pub function: DecisionFunction,
    /// One for each held-out row.
    pub decisions: Vec<f64>,
}

/// A function of a batch.
struct FunctionSpec {
    /// Functions that differ only in C share it.
    training_set: Arc<TrainingSet>,
    c: f64,
    fitted: OnceLock<DecisionFunction>,
}

impl FunctionSpecs for Vec<FunctionSpec> {
    fn count(&self) -> usize {
        self.len()
    }

    fn training_set(&self, index: usize) -> Result<Cow<'_, TrainingSet>> {
        Ok(Cow::Borrowed(&self[index].training_set))
    }

    fn row_count(&self, index: usize) -> usize {
        self[index].training_set.row_count()
    }

    fn c(&self, index: usize) -> f64 {
        self[index].c
    }

    fn follows_previous(&self, index: usize) -> bool {
        Arc::ptr_eq(&self[index - 1].training_set, &self[index].training_set)
    }

    fn receive(&self, index: usize, function: DecisionFunction) {
        self[index].fitted.get_or_init(|| function);
    }
}

/// What becomes of a function once it is fitted.
struct PendingFit<T> {
    tag: T,
    c_index: usize,
    held_out: Vec<u32>,
}

struct Batch<T> {
    specs: Vec<FunctionSpec>,
    /// One for each of those.
    pending: Vec<PendingFit<T>>,
    /// Counts towards [`MAX_BATCH_SIZE`].
    size: usize,
}

impl<T> Batch<T> {
    fn new() -> Self {
        Self { specs: Vec::new(), pending: Vec::new(), size: 0 }
    }

    fn add(&mut self, spec: FunctionSpec, pending: PendingFit<T>, variables_per_row: usize) -> Result<()> {
        self.size += SIZE_PER_FUNCTION + variables_per_row * spec.training_set.row_count() + pending.held_out.len();
        memory::push(&mut self.specs, spec)?;
        memory::extend(&mut self.pending, [pending])
    }
}

/// Tells a run how far its job is, by the number of functions that have been fitted.
pub(super) struct JobProgress<'a> {
    /// The number of functions that the job will fit, as far as it knows.
    pub expected_functions: usize,
    started_functions: usize,
    fraction_started: f64,
    run: &'a Run<'a>,
}

impl<'a> JobProgress<'a> {
    /// Only the end of the job reports 1.
    const MAX_BEFORE_THE_END: f64 = 0.999;

    pub fn new(run: &'a Run<'a>) -> Self {
        Self { expected_functions: 0, started_functions: 0, fraction_started: 0.0, run }
    }

    /// Counts a batch of this many functions, and returns the part of the job that they are.
    pub fn start_batch(&mut self, functions: usize) -> BatchProgress<'a> {
        self.started_functions += functions;
        let total = self.expected_functions.max(self.started_functions).max(1);
        let start = self.fraction_started;
        let end = (self.started_functions as f64 / total as f64 * Self::MAX_BEFORE_THE_END).max(start);
        self.fraction_started = end;
        BatchProgress { start, end, run: self.run }
    }
}

/// The fractions of a job between which a batch lies.
pub(super) struct BatchProgress<'a> {
    start: f64,
    end: f64,
    run: &'a Run<'a>,
}

impl BatchProgress<'_> {
    pub fn report(&self, fraction_of_batch: f64) -> Result<()> {
        self.run.report(self.start + fraction_of_batch * (self.end - self.start))
    }

    fn report_end(&self) -> Result<()> {
        self.run.report(self.end)
    }
}

impl TrainingContext<'_> {
    /// Fits each request for each of `cs`, and hands the results to `receive` in the order of the requests.
    pub fn fit<T: Clone>(
        &mut self,
        requests: impl Iterator<Item = Result<FitRequest<T>>>,
        cs: &[f64],
        mut receive: impl FnMut(FitResult<T>) -> Result<()>,
    ) -> Result<()> {
        // In ascending order, the solution for each C is a warm start for the next.
        let mut c_indices = memory::collect(0..cs.len())?;
        c_indices.sort_unstable_by(|&left, &right| cs[left].total_cmp(&cs[right]).then(left.cmp(&right)));

        let variables_per_row = if self.params.task.is_regression() { 2 } else { 1 };
        let mut batch = Batch::new();
        for request in requests {
            let FitRequest { tag, training_set, held_out } = request?;
            let training_set = Arc::new(training_set);
            for &c_index in &c_indices {
                self.workers.poll()?;
                let spec = FunctionSpec { training_set: training_set.clone(), c: cs[c_index], fitted: OnceLock::new() };
                let pending = PendingFit { tag: tag.clone(), c_index, held_out: memory::copied(&held_out)? };
                batch.add(spec, pending, variables_per_row)?;
                if batch.size >= MAX_BATCH_SIZE || batch.specs.len() >= self.solver.max_batch_functions() {
                    self.fit_batch(std::mem::replace(&mut batch, Batch::new()), &mut receive)?;
                }
            }
        }
        self.fit_batch(batch, &mut receive)
    }

    fn fit_batch<T>(&mut self, batch: Batch<T>, receive: &mut impl FnMut(FitResult<T>) -> Result<()>) -> Result<()> {
        let Batch { mut specs, mut pending, .. } = batch;
        let progress = self.progress.start_batch(specs.len());

        self.solver.fit(&self.kernel, &specs, &|fraction| progress.report(fraction))?;
        let functions = memory::collect(specs.iter_mut().map(|spec| spec.fitted.take().expect("a fitted function")))?;
        let decisions = self.decide_held_out(&specs, &functions, &mut pending, &|_| progress.report_end())?;
        for ((PendingFit { tag, c_index, .. }, function), decisions) in
            pending.into_iter().zip(functions).zip(decisions)
        {
            self.warn_about(function.fit.reached_limit, function.is_degenerate);
            receive(FitResult { tag, c_index, function, decisions })?;
        }
        Ok(())
    }

    /// The decision values of each function's held-out rows.
    fn decide_held_out<T>(
        &mut self,
        specs: &[FunctionSpec],
        functions: &[DecisionFunction],
        pending: &mut [PendingFit<T>],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let wanted = memory::collect((0..specs.len()).filter(|&index| !pending[index].held_out.is_empty()))?;
        let cs = memory::collect(wanted.iter().map(|&index| specs[index].c))?;
        let expansions = memory::try_collect(wanted.iter().map(|&index| {
            Ok(KernelExpansion {
                rows: memory::copied(&functions[index].rows)?,
                coefficients: memory::copied(&functions[index].coefficients)?,
                targets: std::mem::take(&mut pending[index].held_out),
            })
        }))?;

        let mut decisions = memory::filled(specs.len(), Vec::new())?;
        for (index, mut sums) in
            wanted.into_iter().zip(self.solver.evaluate(&self.kernel, expansions, &cs, progress)?)
        {
            for sum in &mut sums {
                *sum -= functions[index].fit.rho;
            }
            decisions[index] = sums;
        }
        Ok(decisions)
    }

    pub fn warn_about(&mut self, reached_limit: bool, is_degenerate: bool) {
        if reached_limit {
            self.warn("the solver reached its iteration limit before the tolerance; scaling the data may help");
        }
        if is_degenerate {
            self.warn(match self.params.task {
                Task::OneClass => {
                    "rho is so near the tolerance that the boundary is unreliable: lower the tolerance (-e)"
                }
                _ => "nu is too small for these classes: no margin is left, so the model is unreliable",
            });
        }
    }
}

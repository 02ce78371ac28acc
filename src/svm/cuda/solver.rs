//! Drives the decomposition solver: queues outer iterations, and checks now and then whether all problems have ended.
//!
//! `kernels/svm/solver.cu` lists the steps of an outer iteration.

use std::time::{Duration, Instant};

use super::{
    batch::{Batch, BatchMemory, IterationSettings, kernel_matrix_stride},
    host_variables::{HostVariables, variable_count},
    kernel_cache::KernelCache,
    kernels::{
        Jobs, MAX_STEPS_PER_SLOT, MAX_SUBPROBLEM_STEPS, MAX_WORKING_SET_SIZE, SHARED_BYTES_PER_SLOT,
        SelectWorkingSetArguments, SolveSubproblemArguments, TENSOR_TILE, THREAD_SLOTS, UpdateGradientArguments,
        solver::{SELECT_WORKING_SET, SOLVE_SUBPROBLEM, UPDATE_GRADIENT},
    },
    plan::{Plan, Resources, inner_tolerance_ratio},
    products::{Products, ScatterBuffer, TensorGrid},
};
use crate::{
    Result,
    error::ensure,
    runtime::cuda::{Cuts, Launch},
    svm::{
        backend::{Problems, SolverSettings},
        progress::{Progress, ProgressEstimate},
    },
};

/// The number of outer iterations that are queued between two checks, as long as they take less than
/// [`MAX_CHECK_INTERVAL`].
const ITERATIONS_PER_CHECK: usize = 4;
const MAX_CHECK_INTERVAL: Duration = Duration::from_millis(20);
const GRADIENT_THREADS: usize = 256;
/// A step of SMO takes as long as this many multiply-adds for each of its threads, if the card is full.
const STEP_WORK_PER_THREAD: usize = 32;

/// Solves `problems`, whose rows must be those of the one matrix in `products`.
pub(super) fn solve(
    products: Products,
    scatter_buffer: &mut ScatterBuffer,
    problems: &dyn Problems,
    settings: &SolverSettings,
    progress: Progress,
) -> Result<()> {
    let gpu = products.gpu;
    let matrix = products.targets;
    let shapes = problems.shapes();
    let fits = shapes.iter().all(|shape| shape.variables <= i32::MAX as usize);
    ensure!(fits, Limit, "a problem has more than {} variables, which is the limit on a GPU", i32::MAX);

    // The scatter buffer takes its memory before the plan shares out the rest.
    scatter_buffer.reserve(gpu, matrix, matrix.rows)?;
    let resources = Resources {
        matrix_rows: matrix.rows,
        tensor_chunks: matrix.format.is_tensor().then_some(matrix.pitch),
        available_bytes: gpu.available_bytes()?,
        max_cache_bytes: settings.cache_bytes,
    };
    let plan = Plan::new(shapes, &resources);
    let mut cache = plan.cache_rows.map(|capacity| KernelCache::new(gpu, matrix.rows, capacity)).transpose()?;
    let recomputed_chunks = if cache.is_some() { None } else { resources.tensor_chunks };

    let mut on_host = HostVariables::new(gpu, shapes, &plan.batches)?;
    let mut batch_memory = BatchMemory::default();
    for indices in plan.batches {
        let batch_shapes = &shapes[indices.clone()];
        let variables = variable_count(batch_shapes);
        let iteration = IterationSettings {
            working_set_size: plan.working_set_size,
            gradient_splits: products.splits_for(plan.working_set_size, variables),
            inner_tolerance_ratio: inner_tolerance_ratio(variables, recomputed_chunks),
        };
        on_host.state(gpu, problems, indices.clone(), matrix.rows)?;
        let batch = Batch::new(gpu, &mut batch_memory, batch_shapes, &on_host, iteration, settings)?;
        let mut solver = BatchSolver::new(products, batch);

        let report = |share_of_batch: f64| {
            let problems_done = indices.start as f64 + share_of_batch * indices.len() as f64;
            progress(problems_done / shapes.len() as f64)
        };
        match &mut cache {
            Some(cache) => solver.run_with_cache(cache, scatter_buffer, &report)?,
            None => solver.run_on_tensor_cores(&report)?,
        }
        solver.batch.download(gpu, &mut on_host)?;
        on_host.deliver(gpu, problems, indices, &solver.batch.states)?;
    }
    Ok(())
}

/// The outer iterations of one batch.
struct BatchSolver<'a> {
    products: Products<'a>,
    batch: Batch<'a>,
    /// The maximum number of variables, and of distinct rows, of a problem.
    max_variables: usize,
    max_rows: usize,
    estimate: ProgressEstimate,
}

impl<'a> BatchSolver<'a> {
    fn new(products: Products<'a>, batch: Batch<'a>) -> Self {
        let max_variables = batch.states.iter().map(|state| state.variable_count).max().unwrap_or(0) as usize;
        let max_rows = batch.states.iter().map(|state| state.row_count).max().unwrap_or(0) as usize;
        Self { products, batch, max_variables, max_rows, estimate: ProgressEstimate::default() }
    }

    /// Iterates with the tensor cores computing every kernel value where it is used. The host has no part in an
    /// iteration, so it queues several at a time.
    fn run_on_tensor_cores(&mut self, progress: Progress) -> Result<()> {
        let jobs = self.batch.problem_count();
        let working_set_size = self.batch.working_set_size();
        let kernel_matrix_jobs = Jobs::on_device(self.batch.view.kernel_matrix_jobs);
        let kernel_matrix_grid = TensorGrid {
            jobs,
            targets: working_set_size,
            splits: working_set_size.div_ceil(TENSOR_TILE as usize),
            sources: working_set_size,
        };
        let gradient_jobs = Jobs::on_device(self.batch.view.gradient_jobs);
        let gradient_grid = TensorGrid {
            jobs,
            targets: self.max_rows,
            splits: self.batch.gradient_splits(),
            sources: working_set_size,
        };

        let mut iterations = 1;
        self.update_gradient()?;
        self.select_working_set()?;
        while !self.batch.has_ended() {
            let start = Instant::now();
            for _ in 0..iterations {
                // SAFETY: the jobs list rows of the matrix, and the batch owns their outputs, sized for these grids.
                unsafe {
                    self.products.run_on_tensor_cores(kernel_matrix_jobs, kernel_matrix_grid)?;
                    self.solve_subproblem()?;
                    self.products.run_on_tensor_cores(gradient_jobs, gradient_grid)?;
                }
                self.update_gradient()?;
                self.select_working_set()?;
            }
            self.batch.read_states(self.products.gpu)?;
            progress(self.estimate_share_done())?;
            // Whole problems end after an iteration or two.
            iterations = if start.elapsed() < MAX_CHECK_INTERVAL && !self.holds_whole_problems() {
                ITERATIONS_PER_CHECK
            } else {
                1
            };
        }
        Ok(())
    }

    /// Iterates with kernel values from the cache. In each iteration the host fetches the working sets' missing rows.
    fn run_with_cache(
        &mut self,
        cache: &mut KernelCache,
        scatter_buffer: &mut ScatterBuffer,
        progress: Progress,
    ) -> Result<()> {
        let gpu = self.products.gpu;
        let view = self.batch.view;
        let job_count = self.batch.problem_count();
        loop {
            self.update_gradient()?;
            self.select_working_set()?;
            self.batch.read_states(gpu)?;
            let share_done = self.estimate_share_done();
            progress(share_done)?;
            if self.batch.has_ended() {
                return Ok(());
            }

            let rows = self.batch.working_set_rows(gpu)?;
            cache.fetch(&self.products, scatter_buffer, &rows, &|| progress(share_done))?;
            // SAFETY: the jobs' sources are in the working sets, whose rows were just fetched. The batch owns the
            // jobs' outputs, sized for these working sets and splits.
            unsafe {
                cache.store(gpu, view.kernel_matrix_jobs, job_count, self.batch.working_set_size())?;
                self.solve_subproblem()?;
                cache.sum(gpu, view.gradient_jobs, job_count, self.max_rows, self.batch.gradient_splits())?;
            }
        }
    }

    fn holds_whole_problems(&self) -> bool {
        self.max_variables <= self.batch.working_set_size()
    }

    fn update_gradient(&self) -> Result<()> {
        let variable_tiles = self.max_variables.div_ceil(GRADIENT_THREADS);
        let shape = Launch::tiled([variable_tiles, self.batch.problem_count()], GRADIENT_THREADS);
        // SAFETY: the batch owns all that its view points to.
        unsafe { UPDATE_GRADIENT.launch(self.products.gpu, shape, &UpdateGradientArguments { batch: self.batch.view }) }
    }

    fn select_working_set(&self) -> Result<()> {
        let shape = Launch::new(self.batch.problem_count(), MAX_WORKING_SET_SIZE as usize);
        let arguments = SelectWorkingSetArguments { batch: self.batch.view };
        // SAFETY: the batch owns all that its view points to.
        unsafe { SELECT_WORKING_SET.launch(self.products.gpu, shape, &arguments) }
    }

    fn solve_subproblem(&self) -> Result<()> {
        let gpu = self.products.gpu;
        let slots = kernel_matrix_stride(self.batch.working_set_size());
        let threads = slots / THREAD_SLOTS as usize;
        let max_steps = if self.holds_whole_problems() {
            MAX_STEPS_PER_SLOT as usize * slots
        } else {
            MAX_SUBPROBLEM_STEPS as usize
        };
        // Fewer blocks than the card holds at once would take no less time.
        let cuts = Cuts::new(max_steps * threads * STEP_WORK_PER_THREAD, 2 * gpu.info().multiprocessors as usize);
        gpu.launch_paced(self.batch.problem_count(), cuts.uneven(), |problems| {
            let arguments = SolveSubproblemArguments { batch: self.batch.view, first_problem: problems.start as u32 };
            // SAFETY: the batch owns all that its view points to, and the block size matches its kernel matrices.
            unsafe {
                SOLVE_SUBPROBLEM.launch(
                    gpu,
                    Launch::new(problems.len(), threads).shared(slots * SHARED_BYTES_PER_SLOT as usize),
                    &arguments,
                )
            }
        })
    }

    fn estimate_share_done(&mut self) -> f64 {
        let gap = self.batch.states.iter().map(|state| state.gap).fold(0.0, f64::max);
        self.estimate.update(gap, self.batch.view.tolerance)
    }
}

//! The state on the device of dual problems that are solved together. `kernels/svm/batch.cuh` explains its terms.

use bytemuck::Zeroable;

use super::{
    host_variables::{HostVariables, variable_count},
    kernels::{BatchView, CANDIDATES, Job, ProblemState, RowList, Stage, TENSOR_TILE, THREAD_SLOTS, WARP},
};
use crate::{
    Result,
    runtime::{Gpu, cuda::Scratch, memory},
    svm::backend::{ProblemShape, SolverSettings},
};

/// The stride of a working set's kernel matrix: the slots of whole warps of `solve_subproblem`.
pub(super) fn kernel_matrix_stride(working_set_size: usize) -> usize {
    working_set_size.next_multiple_of((WARP * THREAD_SLOTS) as usize)
}

/// An upper bound on the device memory that a problem of this shape takes in a batch.
pub(super) fn problem_bytes(shape: &ProblemShape, working_set_size: usize) -> usize {
    let stride = kernel_matrix_stride(working_set_size);
    let max_gradient_splits = stride / TENSOR_TILE as usize;
    // Its row; its bound, alpha and gradient; and the gradient's partial sums.
    let variable_bytes = size_of::<u32>() + (3 + max_gradient_splits) * size_of::<f64>();
    // Its variable, its row and a changed row; a change of alpha; and a row of the kernel matrix.
    let slot_bytes = 3 * size_of::<u32>() + size_of::<f64>() + stride * size_of::<f32>();
    let fixed_bytes = CANDIDATES as usize * size_of::<u64>() + size_of::<ProblemState>() + 2 * size_of::<Job>();
    shape.variables * variable_bytes + working_set_size * slot_bytes + fixed_bytes
}

/// How much work an outer iteration takes on; see the fields of the same names in `batch.cuh`.
#[derive(Clone, Copy)]
pub(super) struct IterationSettings {
    pub working_set_size: usize,
    pub gradient_splits: usize,
    pub inner_tolerance_ratio: f64,
}

/// The memory of a batch, which the next one reuses. Each array has the elements of one problem after another.
#[derive(Default)]
pub(super) struct BatchMemory {
    problems: Scratch<ProblemState>,
    jobs: Scratch<Job>,
    candidates: Scratch<u64>,
    // By variable.
    rows: Scratch<u32>,
    signed_bounds: Scratch<f64>,
    signed_gradients: Scratch<f64>,
    signed_alphas: Scratch<f64>,
    /// `gradient_splits` for each variable.
    partial_sums: Scratch<f64>,
    // By slot of a working set.
    working_set_rows: Scratch<u32>,
    working_sets: Scratch<u32>,
    changed_rows: Scratch<u32>,
    alpha_changes: Scratch<f64>,
    kernel_matrices: Scratch<f32>,
}

impl BatchMemory {
    fn upload_variables(&mut self, gpu: &Gpu, shapes: &[ProblemShape], on_host: &HostVariables) -> Result<()> {
        let count = variable_count(shapes);
        self.rows.upload(gpu, &on_host.rows[..count])?;
        self.signed_bounds.upload(gpu, &on_host.signed_bounds[..count])?;
        self.signed_gradients.upload(gpu, &on_host.signed_gradients[..count])?;
        if shapes.iter().all(|shape| shape.starts_at_zero) {
            self.signed_alphas.zeroed(gpu, count)?;
        } else {
            self.signed_alphas.upload(gpu, &on_host.signed_alphas[..count])?;
        }
        Ok(())
    }

    fn allocate_working_sets(&mut self, gpu: &Gpu, problem_count: usize, iteration: IterationSettings) -> Result<()> {
        let slot_count = problem_count * iteration.working_set_size;
        self.candidates.zeroed(gpu, problem_count * CANDIDATES as usize)?;
        self.partial_sums.resize(gpu, iteration.gradient_splits * self.rows.len())?;
        self.working_set_rows.zeroed(gpu, slot_count)?;
        self.working_sets.resize(gpu, slot_count)?;
        self.changed_rows.resize(gpu, slot_count)?;
        self.alpha_changes.resize(gpu, slot_count)?;
        self.kernel_matrices.zeroed(gpu, slot_count * kernel_matrix_stride(iteration.working_set_size))?;
        Ok(())
    }

    /// Stores the kernel matrix of a problem's working set. Its lists are empty until a kernel sets their length.
    fn kernel_matrix_job(&self, problem: usize, iteration: IterationSettings) -> Job {
        let first_slot = problem * iteration.working_set_size;
        let stride = kernel_matrix_stride(iteration.working_set_size);
        let working_set = RowList::at(self.working_set_rows.pointer().add(first_slot), 0);
        let kernel_matrix = self.kernel_matrices.pointer().add(first_slot * stride);
        Job { stride: stride as u64, ..Job::stored(working_set, working_set, kernel_matrix.cast()) }
    }

    /// Sums what the changes of alpha do to a problem's gradient. It has no sources until a kernel lists them.
    fn gradient_job(&self, problem: usize, state: &ProblemState, iteration: IterationSettings) -> Job {
        let first_slot = problem * iteration.working_set_size;
        let first_variable = state.first_variable as usize;
        Job::summed(
            RowList::at(self.changed_rows.pointer().add(first_slot), 0),
            RowList::at(self.rows.pointer().add(first_variable), state.row_count as usize),
            self.alpha_changes.pointer().add(first_slot),
            self.partial_sums.pointer().add(iteration.gradient_splits * first_variable),
        )
    }
}

pub(super) struct Batch<'a> {
    /// What the kernels take. It points into the memory.
    pub view: BatchView,
    /// The problems' states as of the last [`read_states`](Self::read_states).
    pub states: Vec<ProblemState>,
    memory: &'a mut BatchMemory,
}

impl<'a> Batch<'a> {
    pub fn new(
        gpu: &Gpu,
        memory: &'a mut BatchMemory,
        shapes: &[ProblemShape],
        on_host: &HostVariables,
        iteration: IterationSettings,
        settings: &SolverSettings,
    ) -> Result<Self> {
        // With another number of problems, some arrays would grow and others stay, past what the plan allows.
        if memory.problems.len() != shapes.len() {
            *memory = BatchMemory::default();
        }
        let states = initial_states(shapes);
        memory.problems.upload(gpu, &states)?;
        memory.upload_variables(gpu, shapes, on_host)?;
        memory.allocate_working_sets(gpu, shapes.len(), iteration)?;

        let kernel_matrix_jobs = (0..shapes.len()).map(|problem| memory.kernel_matrix_job(problem, iteration));
        let gradient_jobs =
            states.iter().enumerate().map(|(problem, state)| memory.gradient_job(problem, state, iteration));
        let jobs: Vec<Job> = kernel_matrix_jobs.chain(gradient_jobs).collect();
        let jobs = memory.jobs.upload(gpu, &jobs)?.pointer();

        let view = BatchView {
            problems: memory.problems.pointer(),
            kernel_matrix_jobs: jobs,
            gradient_jobs: jobs.add(shapes.len()),
            rows: memory.rows.pointer(),
            signed_bounds: memory.signed_bounds.pointer(),
            signed_alphas: memory.signed_alphas.pointer(),
            signed_gradients: memory.signed_gradients.pointer(),
            candidates: memory.candidates.pointer(),
            working_sets: memory.working_sets.pointer(),
            working_set_rows: memory.working_set_rows.pointer(),
            changed_rows: memory.changed_rows.pointer(),
            alpha_changes: memory.alpha_changes.pointer(),
            working_set_size: iteration.working_set_size as u32,
            gradient_splits: iteration.gradient_splits as u32,
            inner_tolerance_ratio: iteration.inner_tolerance_ratio,
            tolerance: settings.tolerance,
            max_iterations: settings.max_iterations,
        };
        Ok(Self { view, states, memory })
    }

    pub fn problem_count(&self) -> usize {
        self.states.len()
    }

    pub fn working_set_size(&self) -> usize {
        self.view.working_set_size as usize
    }

    pub fn gradient_splits(&self) -> usize {
        self.view.gradient_splits as usize
    }

    /// Waits for the queued outer iterations, and updates `states`.
    pub fn read_states(&mut self, gpu: &Gpu) -> Result<()> {
        self.memory.problems.read(gpu, &mut self.states)
    }

    pub fn has_ended(&self) -> bool {
        self.states.iter().all(|state| state.stage == Stage::SOLVED || state.stage == Stage::STOPPED)
    }

    /// The rows of all working sets. `states` must be up to date.
    pub fn working_set_rows(&self, gpu: &Gpu) -> Result<Vec<u32>> {
        let mut all_slots = memory::zeroed(self.memory.working_set_rows.len())?;
        self.memory.working_set_rows.read(gpu, &mut all_slots)?;
        let problems = all_slots.chunks(self.working_set_size()).zip(&self.states);
        let filled_slots = problems.flat_map(|(slots, state)| &slots[..state.selected_count as usize]);
        memory::collect(filled_slots.copied())
    }

    /// Downloads the alphas and the gradients.
    pub fn download(&self, gpu: &Gpu, on_host: &mut HostVariables) -> Result<()> {
        let count = self.memory.rows.len();
        self.memory.signed_alphas.read(gpu, &mut on_host.signed_alphas[..count])?;
        self.memory.signed_gradients.read(gpu, &mut on_host.signed_gradients[..count])
    }
}

fn initial_states(shapes: &[ProblemShape]) -> Vec<ProblemState> {
    let mut states = Vec::with_capacity(shapes.len());
    let mut first_variable = 0;
    for shape in shapes {
        states.push(ProblemState {
            first_variable,
            variable_count: shape.variables as u32,
            row_count: shape.rows as u32,
            is_nu: shape.is_nu.into(),
            stage: if shape.starts_at_zero { Stage::SOLVING } else { Stage::INITIALISING },
            ..ProblemState::zeroed()
        });
        first_variable += shape.variables as u64;
    }
    states
}

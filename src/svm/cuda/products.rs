//! Kernel values between the rows of two matrices of the same format and precision.

use std::ops::Range;

use super::{
    budget::affordable_bytes,
    format::Format,
    kernels::{
        DENSE_TILE, DenseProductsArguments, GROUP_SOURCES, Job, Jobs, KernelFunction, KernelType, PRODUCT_THREADS,
        Precision, PrecomputedProductsArguments, SPARSE_TILE, ScatterMode, ScatterSourcesArguments,
        SparseProductsArguments, TENSOR_SHARED_BYTES, TENSOR_THREADS, TENSOR_TILE, TensorProductsArguments, products32,
        products64, tensor,
    },
    matrix::DeviceMatrix,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Cuts, Launch, Scratch},
    },
};

/// The maximum number of sources in one launch, which keeps the grid's y axis within CUDA's limit.
const MAX_LAUNCH_SOURCES: usize = 1 << 15;

// The limits on the sparse sources that are scattered at a time.
const MAX_SCATTERED_SOURCES: usize = 1024;
const MAX_SCATTERED_BYTES: usize = 256 << 20;
const SCATTER_THREADS: usize = 64;

// Rough costs on a consumer card, in `f32` multiply-adds.
const TENSOR_CHUNK_WORK: usize = 32;
const F64_WORK: usize = 64;
const KERNEL_FUNCTION_WORK: usize = 64;
const CHI_SQUARE_WORK: usize = 8;
const SPARSE_ENTRY_WORK: usize = 32;

/// The number of blocks for each multiprocessor that keeps the card busy.
const BLOCKS_PER_MULTIPROCESSOR: usize = 16;

/// The type in which a job's kernel values are stored.
#[derive(Clone, Copy)]
pub(super) enum StoreAs {
    F32,
    MatrixPrecision,
}

/// The size of a launch on the tensor cores.
#[derive(Clone, Copy)]
pub(super) struct TensorGrid {
    pub jobs: usize,
    /// The maximum number of targets of a job.
    pub targets: usize,
    /// The number of blocks among which a job's sources are split.
    pub splits: usize,
    /// The maximum number of sources of a job.
    pub sources: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Products<'a> {
    pub gpu: &'a Gpu,
    pub kernel: KernelFunction,
    pub sources: &'a DeviceMatrix,
    pub targets: &'a DeviceMatrix,
}

impl Products<'_> {
    /// The same kernel values, with sources and targets exchanged.
    pub fn transposed(self) -> Self {
        Self { sources: self.targets, targets: self.sources, ..self }
    }

    /// Queues storing the kernel values of `job`. If they take long, it calls `poll` between their parts.
    ///
    /// # Safety
    /// The job's lists must name rows of the two matrices, and its output must have a row for each source.
    pub unsafe fn store(
        &self,
        job: Job,
        store_as: StoreAs,
        scatter_buffer: &mut ScatterBuffer,
        poll: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let (precision, value_bytes) = match store_as {
            StoreAs::F32 => (Precision::F32, size_of::<f32>()),
            StoreAs::MatrixPrecision => (self.sources.precision, self.sources.value_bytes),
        };
        let row_bytes = job.stride as usize * value_bytes;
        let max_sources = scatter_buffer.reserve(self.gpu, self.sources, job.sources.len())?;
        let tile = match self.sources.format {
            Format::Tensor(_) => TENSOR_TILE,
            Format::Dense => DENSE_TILE,
            Format::Sliced | Format::Precomputed => GROUP_SOURCES,
        };
        let cuts =
            Cuts::new(job.targets.len().saturating_mul(self.work_per_value()), tile as usize).at_most(max_sources);

        self.gpu.launch_paced(job.sources.len(), cuts, |sources| {
            poll()?;
            let out = job.out.cast::<u8>().add(sources.start * row_bytes).cast();
            let part = Job { sources: job.sources.part(sources), out, ..job };
            // SAFETY: the caller vouches for the job, and the scatter buffer has room for `max_sources`.
            unsafe {
                match self.sources.format {
                    Format::Tensor(_) => self.store_tensor(part),
                    Format::Dense => self.store_dense(part, precision),
                    Format::Sliced => self.store_sparse(part, precision, scatter_buffer),
                    Format::Precomputed => self.store_precomputed(part, precision),
                }
            }
        })
    }

    /// Estimates the cost of one kernel value.
    fn work_per_value(&self) -> usize {
        let is_chi_square = [KernelType::CHI2, KernelType::NCHI2, KernelType::EXP_CHI2].contains(&self.kernel.kind);
        let precision_work = if self.is_f64() { F64_WORK } else { 1 };
        let term_work = precision_work * if is_chi_square { CHI_SQUARE_WORK } else { 1 };
        let sum_work = match self.sources.format {
            Format::Tensor(_) => self.sources.pitch * TENSOR_CHUNK_WORK,
            Format::Dense => self.sources.pitch * term_work,
            Format::Sliced => self.targets.mean_row_length * term_work.max(SPARSE_ENTRY_WORK),
            Format::Precomputed => 0,
        };
        sum_work + KERNEL_FUNCTION_WORK * precision_work
    }

    /// # Safety
    /// As for [`store`](Self::store).
    unsafe fn store_tensor(&self, job: Job) -> Result<()> {
        let splits = job.sources.len().div_ceil(TENSOR_TILE as usize);
        let target_tiles = job.targets.len().div_ceil(TENSOR_TILE as usize);
        // SAFETY: the caller's promise.
        unsafe { self.launch_tensor_tiles(Jobs::single(job), 1, 0..target_tiles, splits) }
    }

    /// # Safety
    /// As for [`store`](Self::store).
    unsafe fn store_dense(&self, job: Job, output_precision: Precision) -> Result<()> {
        let dense_products = if self.is_f64() { &products64::DENSE_PRODUCTS } else { &products32::DENSE_PRODUCTS };
        let arguments = DenseProductsArguments {
            sources: self.sources.view(),
            targets: self.targets.view(),
            kernel: self.kernel,
            job,
            output_precision,
        };
        // SAFETY: the caller's promise.
        unsafe { dense_products.launch(self.gpu, tiles_of(&job, DENSE_TILE, DENSE_TILE), &arguments) }
    }

    /// # Safety
    /// As for [`store`](Self::store), and `scatter_buffer` must have room for the job's sources.
    unsafe fn store_sparse(&self, job: Job, output_precision: Precision, scatter_buffer: &ScatterBuffer) -> Result<()> {
        let scatter_sources = if self.is_f64() { &products64::SCATTER_SOURCES } else { &products32::SCATTER_SOURCES };
        let sparse_products = if self.is_f64() { &products64::SPARSE_PRODUCTS } else { &products32::SPARSE_PRODUCTS };
        let groups = scatter_buffer.groups.pointer().cast();

        let scatter_shape = Launch::new(job.sources.len(), SCATTER_THREADS);
        let scatter =
            |mode| ScatterSourcesArguments { matrix: self.sources.view(), sources: job.sources, groups, mode };
        let multiply = SparseProductsArguments {
            sources: self.sources.view(),
            targets: self.targets.view(),
            kernel: self.kernel,
            job,
            groups,
            output_precision,
        };
        // SAFETY: the caller's promise.
        unsafe {
            scatter_sources.launch(self.gpu, scatter_shape, &scatter(ScatterMode::WRITE))?;
            sparse_products.launch(self.gpu, tiles_of(&job, SPARSE_TILE, GROUP_SOURCES), &multiply)?;
            scatter_sources.launch(self.gpu, scatter_shape, &scatter(ScatterMode::ERASE))
        }
    }

    /// # Safety
    /// As for [`store`](Self::store).
    unsafe fn store_precomputed(&self, job: Job, output_precision: Precision) -> Result<()> {
        let precomputed_products =
            if self.is_f64() { &products64::PRECOMPUTED_PRODUCTS } else { &products32::PRECOMPUTED_PRODUCTS };
        let arguments = PrecomputedProductsArguments { sources: self.sources.view(), job, output_precision };
        // SAFETY: the caller's promise.
        unsafe { precomputed_products.launch(self.gpu, tiles_of(&job, PRODUCT_THREADS, 1), &arguments) }
    }

    /// Queues `jobs`, each of which is either stored as `f32` or summed. The matrices must be in [`Format::Tensor`].
    ///
    /// # Safety
    /// Each job's lists must name rows of the two matrices. Its output must have a row for each source if it is stored,
    /// and for each split if it is summed.
    pub unsafe fn run_on_tensor_cores(&self, jobs: Jobs, grid: TensorGrid) -> Result<()> {
        let target_tiles = grid.targets.div_ceil(TENSOR_TILE as usize);
        let tile_work = TENSOR_TILE as usize * grid.sources * self.work_per_value();
        self.gpu.launch_paced(grid.jobs, Cuts::new(tile_work.saturating_mul(target_tiles), 1).uneven(), |some_jobs| {
            let jobs = jobs.skip(some_jobs.start);
            // Only a job that is too long by itself is cut further.
            let cuts = Cuts::new(if some_jobs.len() == 1 { tile_work } else { 0 }, 1);
            self.gpu.launch_paced(target_tiles, cuts, |tiles| {
                // SAFETY: the caller's promise.
                unsafe { self.launch_tensor_tiles(jobs, some_jobs.len(), tiles, grid.splits) }
            })
        })
    }

    /// # Safety
    /// As for [`run_on_tensor_cores`](Self::run_on_tensor_cores).
    unsafe fn launch_tensor_tiles(
        &self,
        jobs: Jobs,
        job_count: usize,
        target_tiles: Range<usize>,
        splits: usize,
    ) -> Result<()> {
        let Format::Tensor(halves) = self.sources.format else {
            unreachable!("rows that are not for the tensor cores")
        };
        let shape = Launch::tiled([target_tiles.len(), splits], TENSOR_THREADS as usize)
            .layered(job_count)
            .shared(TENSOR_SHARED_BYTES as usize);
        let arguments = TensorProductsArguments {
            sources: self.sources.view(),
            targets: self.targets.view(),
            kernel: self.kernel,
            jobs,
            halves,
            first_tile: target_tiles.start as u32,
        };
        // SAFETY: the caller's promise.
        unsafe { tensor::TENSOR_PRODUCTS.launch(self.gpu, shape, &arguments) }
    }

    /// The number of splits of a sum over `sources` that keeps the card busy, if all its jobs have `targets` together.
    pub fn splits_for(&self, sources: usize, targets: usize) -> usize {
        let wanted_blocks = BLOCKS_PER_MULTIPROCESSOR * self.gpu.info().multiprocessors as usize;
        let target_tiles = targets.div_ceil(TENSOR_TILE as usize).max(1);
        let source_tiles = sources.div_ceil(TENSOR_TILE as usize);
        wanted_blocks.div_ceil(target_tiles).min(source_tiles).max(1)
    }

    fn is_f64(&self) -> bool {
        self.sources.precision == Precision::F64
    }
}

/// A grid over `job` in which each block owns so many targets and sources.
fn tiles_of(job: &Job, tile_targets: u32, tile_sources: u32) -> Launch {
    let target_tiles = job.targets.len().div_ceil(tile_targets as usize);
    let source_tiles = job.sources.len().div_ceil(tile_sources as usize);
    Launch::tiled([target_tiles, source_tiles], PRODUCT_THREADS as usize)
}

/// The dense vectors into which sparse sources are scattered, in groups. It is all zeros between uses.
#[derive(Default)]
pub(super) struct ScatterBuffer {
    groups: Scratch<u8>,
}

impl ScatterBuffer {
    /// Makes room for up to `wanted` sources of `matrix`, if it is sparse. Returns how many one launch can take.
    pub fn reserve(&mut self, gpu: &Gpu, matrix: &DeviceMatrix, wanted: usize) -> Result<usize> {
        if matrix.format != Format::Sliced {
            return Ok(MAX_LAUNCH_SOURCES);
        }
        let group_sources = GROUP_SOURCES as usize;
        let group_bytes = matrix.pitch.max(1) * group_sources * matrix.value_bytes;
        let wanted_groups = wanted.min(MAX_SCATTERED_SOURCES).div_ceil(group_sources);
        let wanted_bytes = wanted_groups.min(MAX_SCATTERED_BYTES / group_bytes).max(1) * group_bytes;

        if wanted_bytes > self.groups.capacity() {
            let affordable_groups = (affordable_bytes(gpu, wanted_bytes)? / group_bytes).max(1);
            if affordable_groups * group_bytes > self.groups.capacity() {
                self.groups.zeroed(gpu, affordable_groups * group_bytes)?;
            }
        }
        Ok(self.groups.capacity() / group_bytes * group_sources)
    }
}

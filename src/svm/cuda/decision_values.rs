//! Decision values: the sums of a query's kernel values with the support vectors, times their coefficients.

use super::{
    budget::affordable_bytes,
    format::Format,
    kernels::{
        self, AddPartialSumsArguments, DECISION_QUERIES, DECISION_THREADS, DecisionValuesArguments, FunctionsView, Job,
        Jobs, KernelTable, RANGES_PER_FUNCTION, RowList, SHORT_FUNCTIONS, TENSOR_TILE, WARP,
        decision_values::{ADD_PARTIAL_SUMS, DECISION_VALUES, SHORT_DECISION_VALUES},
    },
    products::{Products, ScatterBuffer, StoreAs, TensorGrid},
    votes::DeviceSums,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, Cuts, Launch, Scratch},
        memory,
    },
    svm::{backend::Answers, functions::VectorRange},
};

// The limits on the queries of one pass: the size of their kernel values and sums, and their number.
const MAX_PASS_BYTES: usize = 256 << 20;
const MAX_PASS_QUERIES: usize = 1 << 17;

/// So many functions, with at most so many terms on average, are summed by a thread each rather than by a block.
const MIN_SHORT_FUNCTIONS: usize = 32;
const MAX_SHORT_TERMS: usize = 1024;
/// A term takes as long as this many multiply-adds in `f32`, on a consumer card.
const TERM_WORK: usize = 32;

/// The coefficients of decision functions over a list of support vectors.
pub(super) struct DeviceFunctions {
    ranges: Buffer<kernels::VectorRange>,
    coefficients: Buffer<f64>,
}

impl DeviceFunctions {
    /// The ranges must lie within the coefficients and the list. A lone function must have one range, over all of both.
    pub fn new(
        gpu: &Gpu,
        ranges: impl Iterator<Item = [VectorRange; RANGES_PER_FUNCTION as usize]>,
        coefficients: &[f64],
    ) -> Result<Self> {
        let ranges = memory::collect(ranges.flatten().map(|range| kernels::VectorRange {
            first_coefficient: range.first_coefficient,
            first_vector: range.first_vector,
            count: range.count,
        }))?;
        Ok(Self { ranges: gpu.upload(&ranges)?, coefficients: gpu.upload(coefficients)? })
    }

    pub fn count(&self) -> usize {
        self.ranges.len() / RANGES_PER_FUNCTION as usize
    }

    fn are_short(&self) -> bool {
        self.count() >= MIN_SHORT_FUNCTIONS && self.coefficients.len() <= MAX_SHORT_TERMS * self.count()
    }

    fn view(&self) -> FunctionsView {
        FunctionsView {
            ranges: self.ranges.pointer(),
            coefficients: self.coefficients.pointer(),
            count: self.count() as u64,
        }
    }
}

/// Device memory that is kept from call to call.
#[derive(Default)]
pub(super) struct Workspace {
    pub scatter_buffer: ScatterBuffer,
    /// A pass's kernel values or, if they are summed as they are computed, its partial sums.
    table: Scratch<u8>,
    results: DeviceSums,
}

impl Workspace {
    pub fn new(results: DeviceSums) -> Self {
        Self { results, ..Self::default() }
    }

    pub fn free_table(&mut self) {
        self.table = Scratch::default();
    }

    fn allocated_bytes(&self) -> usize {
        self.table.capacity() + self.results.sums.capacity() * size_of::<f64>()
    }
}

#[derive(Clone, Copy)]
enum Method {
    /// The tensor cores sum the kernel values in registers, as they compute them.
    Fused,
    /// The kernel values are stored in a table, which a second kernel sums for each function.
    Table,
}

pub(super) struct DecisionValues<'a> {
    /// Its sources are the queries' matrix, and its targets the support vectors'.
    pub products: Products<'a>,
    pub vectors: RowList,
    pub functions: &'a DeviceFunctions,
}

impl DecisionValues<'_> {
    /// Fills `answers`. After each pass, `report` is told how many queries are done.
    ///
    /// # Safety
    /// The queries and the vectors must be rows of their matrices, and the functions must be over those vectors.
    pub unsafe fn compute(
        &self,
        workspace: &mut Workspace,
        queries: RowList,
        mut answers: Answers,
        report: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        let gpu = self.products.gpu;
        let function_count = self.functions.count();
        let method = self.choose_method(queries.len());
        let pass_size = self.queries_per_pass(workspace, queries.len(), method)?;

        for (start, pass) in queries.parts(pass_size) {
            // SAFETY: the caller's promise.
            unsafe {
                match method {
                    _ if self.vectors.count == 0 => {
                        workspace.results.sums.zeroed(gpu, pass.len() * function_count).map(drop)
                    }
                    Method::Fused => self.queue_fused(workspace, pass),
                    Method::Table => self.queue_with_table(workspace, pass),
                }
            }?;
            let end = start + pass.len();
            workspace.results.read(gpu, answers.part(start..end, function_count))?;
            report(end)?;
        }
        Ok(())
    }

    /// A fused sum needs no table, but it serves one function only, and wastes the part of a tile that has no queries.
    fn choose_method(&self, query_count: usize) -> Method {
        let fills_a_tile = query_count >= TENSOR_TILE as usize;
        if self.functions.count() == 1 && fills_a_tile && self.products.sources.format.is_tensor() {
            Method::Fused
        } else {
            Method::Table
        }
    }

    /// As many queries as the memory allows: all of them, or else whole tiles if possible.
    fn queries_per_pass(&self, workspace: &Workspace, query_count: usize, method: Method) -> Result<usize> {
        let table_row_bytes = match method {
            Method::Fused => 0,
            Method::Table => self.vectors.len() * self.products.sources.value_bytes,
        };
        // A query also has its decision values and a partial sum.
        let query_bytes = table_row_bytes + (self.functions.count() + 1) * size_of::<f64>();
        let wanted_bytes = MAX_PASS_BYTES.min(query_count.min(MAX_PASS_QUERIES) * query_bytes);
        let allocated_bytes = workspace.allocated_bytes();
        let granted_bytes = if wanted_bytes <= allocated_bytes {
            wanted_bytes
        } else {
            affordable_bytes(self.products.gpu, wanted_bytes)?.max(allocated_bytes)
        };

        let fitting = granted_bytes / query_bytes;
        let tile = TENSOR_TILE as usize;
        if fitting >= query_count || fitting < tile {
            return Ok(fitting.max(1));
        }
        Ok(fitting / tile * tile)
    }

    /// Queues filling the workspace's sums by [`Method::Fused`].
    ///
    /// # Safety
    /// As for [`compute`](Self::compute).
    unsafe fn queue_fused(&self, workspace: &mut Workspace, queries: RowList) -> Result<()> {
        let gpu = self.products.gpu;
        let split_bytes = queries.len() * size_of::<f64>();
        let wanted_splits = self.products.splits_for(self.vectors.len(), queries.len());
        let splits = (affordable_bytes(gpu, wanted_splits * split_bytes)? / split_bytes).max(1);
        let partial_sums = workspace.table.resize(gpu, splits * split_bytes)?.pointer().cast();
        let out = workspace.results.sums.resize(gpu, queries.len())?.pointer();

        // A job sums over its sources, so here those are the vectors.
        let job = Job::summed(self.vectors, queries, self.functions.coefficients.pointer(), partial_sums);
        let grid = TensorGrid { jobs: 1, targets: queries.len(), splits, sources: self.vectors.len() };
        let add_shape = Launch::covering(queries.len(), DECISION_THREADS as usize);
        // SAFETY: there is room for every split's partial sums and every query's sum. The caller vouches for the rest.
        unsafe {
            self.products.transposed().run_on_tensor_cores(Jobs::single(job), grid)?;
            ADD_PARTIAL_SUMS.launch(gpu, add_shape, &AddPartialSumsArguments { job, splits: splits as u32, out })
        }
    }

    /// Queues filling the workspace's sums by [`Method::Table`].
    ///
    /// # Safety
    /// As for [`compute`](Self::compute).
    unsafe fn queue_with_table(&self, workspace: &mut Workspace, queries: RowList) -> Result<()> {
        let gpu = self.products.gpu;
        let matrix = self.products.sources;
        let function_count = self.functions.count();
        let table_bytes = queries.len() * self.vectors.len() * matrix.value_bytes;
        let values = workspace.table.resize(gpu, table_bytes)?.pointer().cast();
        let out = workspace.results.sums.resize(gpu, queries.len() * function_count)?.pointer();

        // The table has a row for each source. The threads of a warp read it side by side.
        // Precomputed values are the queries' own, so those must stay the sources.
        let are_short = self.functions.are_short() && matrix.format != Format::Precomputed;
        let (products, job) = if are_short {
            (self.products.transposed(), Job::stored(self.vectors, queries, values))
        } else {
            (self.products, Job::stored(queries, self.vectors, values))
        };
        let (query_stride, vector_stride) = if are_short { (1, job.stride) } else { (job.stride, 1) };
        // SAFETY: the table was sized for these queries. The caller vouches for the rest.
        unsafe { products.store(job, StoreAs::MatrixPrecision, &mut workspace.scatter_buffer, &|| Ok(())) }?;

        let cuts = Cuts::new(TERM_WORK * self.functions.coefficients.len(), WARP as usize);
        gpu.launch_paced(queries.len(), cuts, |part| {
            let table = KernelTable {
                values: values.cast::<u8>().add(part.start * query_stride as usize * matrix.value_bytes).cast(),
                query_stride,
                vector_stride,
                query_count: part.len() as u32,
                precision: matrix.precision,
            };
            let (kernel, block_functions, block_queries, threads) = if are_short {
                (&SHORT_DECISION_VALUES, SHORT_FUNCTIONS, WARP, SHORT_FUNCTIONS * WARP)
            } else {
                (&DECISION_VALUES, 1, DECISION_QUERIES, DECISION_THREADS)
            };
            let blocks =
                [function_count.div_ceil(block_functions as usize), part.len().div_ceil(block_queries as usize)];
            let out = out.add(part.start * function_count);
            let arguments = DecisionValuesArguments { table, functions: self.functions.view(), out };
            // SAFETY: the table and the sums were sized for these queries. The caller vouches for the rest.
            unsafe { kernel.launch(gpu, Launch::tiled(blocks, threads as usize), &arguments) }
        })
    }
}

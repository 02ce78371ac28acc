//! Generated from `kernels/svm` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{CudaKernel, DevicePointer, Module, Untyped, kernel_arguments, module};

pub(crate) const WARP: u32 = 32;
pub(crate) const CHUNK_BYTES: u32 = 128;
pub(crate) const ROW_THREADS: u32 = 4;
pub(crate) const ROW_LOADS: u32 = 2;
pub(crate) const SLICE_ROWS: u32 = 8;
pub(crate) const DECISION_THREADS: u32 = 128;
pub(crate) const DECISION_QUERIES: u32 = 4;
pub(crate) const RANGES_PER_FUNCTION: u32 = 2;
pub(crate) const SHORT_FUNCTIONS: u32 = 8;
pub(crate) const MAX_VOTE_THREADS: u32 = 1024;
pub(crate) const CACHE_THREADS: u32 = 128;
pub(crate) const MAX_ROW_BLOCK_THREADS: u32 = 1024;
pub(crate) const VECTOR_BYTES: u32 = 16;
pub(crate) const POINT_THREADS: u32 = 256;
pub(crate) const LINEAR_THREADS: u32 = 256;
pub(crate) const TEAM_ROWS: u32 = 16;
pub(crate) const PRODUCT_THREADS: u32 = 256;
pub(crate) const DENSE_TILE: u32 = 64;
pub(crate) const GROUP_SOURCES: u32 = 8;
pub(crate) const SPARSE_TILE: u32 = 64;
pub(crate) const MAX_WORKING_SET_SIZE: u32 = 1024;
pub(crate) const CANDIDATES: u32 = 4096;
pub(crate) const THREAD_SLOTS: u32 = 4;
pub(crate) const SHARED_BYTES_PER_SLOT: u32 = 44;
pub(crate) const MAX_STEPS_PER_SLOT: u32 = 48;
pub(crate) const MAX_SUBPROBLEM_STEPS: u32 = 4096;
pub(crate) const TENSOR_THREADS: u32 = 256;
pub(crate) const TENSOR_TILE: u32 = 128;
pub(crate) const TENSOR_SHARED_BYTES: u32 = 65536;

/// See `matrix.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Precision(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Precision {
    pub const F32: Self = Self(0);
    pub const F64: Self = Self(1);
}

/// See `kernel_function.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct KernelType(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl KernelType {
    pub const LINEAR: Self = Self(0);
    pub const POLYNOMIAL: Self = Self(1);
    pub const RBF: Self = Self(2);
    pub const SIGMOID: Self = Self(3);
    pub const PRECOMPUTED: Self = Self(4);
    pub const CHI2: Self = Self(5);
    pub const NCHI2: Self = Self(6);
    pub const EXP_CHI2: Self = Self(7);
}

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Move(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Move {
    pub const STEP: Self = Self(0);
    pub const RECENTRE: Self = Self(1);
}

/// See `linear_rows.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Power(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Power {
    pub const VALUES: Self = Self(0);
    pub const SQUARES: Self = Self(1);
}

/// See `matrix.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Halves(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Halves {
    pub const TWO: Self = Self(0);
    pub const ONE: Self = Self(1);
}

/// See `products.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct ScatterMode(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl ScatterMode {
    pub const WRITE: Self = Self(0);
    pub const ERASE: Self = Self(1);
}

/// See `batch.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Stage(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Stage {
    pub const INITIALISING: Self = Self(0);
    pub const SOLVING: Self = Self(1);
    pub const SOLVED: Self = Self(2);
    pub const STOPPED: Self = Self(3);
}

/// See `job.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct RowList {
    pub rows: DevicePointer<u32>,
    pub first: u32,
    pub count: u32,
}

const _: () = assert!(size_of::<RowList>() == 16 && align_of::<RowList>() == 8);

/// See `job.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    pub sources: RowList,
    pub targets: RowList,
    pub coefficients: DevicePointer<f64>,
    pub cache_rows: DevicePointer<DevicePointer<f32>>,
    pub out: DevicePointer<Untyped>,
    pub stride: u64,
}

const _: () = assert!(size_of::<Job>() == 64 && align_of::<Job>() == 8);

/// See `decision_values.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct KernelTable {
    pub values: DevicePointer<Untyped>,
    pub query_stride: u64,
    pub vector_stride: u64,
    pub query_count: u32,
    pub precision: Precision,
}

const _: () = assert!(size_of::<KernelTable>() == 32 && align_of::<KernelTable>() == 8);

/// See `decision_values.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct VectorRange {
    pub first_coefficient: u64,
    pub first_vector: u32,
    pub count: u32,
}

const _: () = assert!(size_of::<VectorRange>() == 16 && align_of::<VectorRange>() == 8);

/// See `decision_values.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct FunctionsView {
    pub ranges: DevicePointer<VectorRange>,
    pub coefficients: DevicePointer<f64>,
    pub count: u64,
}

const _: () = assert!(size_of::<FunctionsView>() == 24 && align_of::<FunctionsView>() == 8);

/// See `kernel_function.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct KernelFunction {
    pub kind: KernelType,
    pub degree: u32,
    pub gamma: f64,
    pub coef0: f64,
}

const _: () = assert!(size_of::<KernelFunction>() == 24 && align_of::<KernelFunction>() == 8);

/// See `kernel_rows.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Query {
    pub start: u64,
    pub length: u32,
    pub position: u32,
    pub norm: f64,
    pub label: f32,
    pub diagonal: f32,
}

const _: () = assert!(size_of::<Query>() == 32 && align_of::<Query>() == 8);

/// See `kernel_rows.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct RowRequest {
    pub values: DevicePointer<Untyped>,
    pub indices: DevicePointer<u32>,
    pub offsets: DevicePointer<u64>,
    pub norms: DevicePointer<f64>,
    pub order: DevicePointer<u32>,
    pub labels: DevicePointer<f32>,
    pub out: DevicePointer<f32>,
    pub receipts: DevicePointer<u32>,
    pub out_stride: u32,
    pub vectors_per_row: u32,
    pub cached_tiles: u32,
    pub length: u32,
    pub team_size: u32,
    pub table_slots: u32,
    pub query_count: u64,
    pub kernel: KernelFunction,
    pub queries: [Query; 8],
}

const _: () = assert!(size_of::<RowRequest>() == 376 && align_of::<RowRequest>() == 8);

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct TrialPoint {
    pub trial_value: f64,
    pub lower: f64,
    pub upper: f64,
    pub diagonal: f64,
}

const _: () = assert!(size_of::<TrialPoint>() == 32 && align_of::<TrialPoint>() == 8);

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct PointsView {
    pub points: DevicePointer<TrialPoint>,
    pub rows: DevicePointer<u32>,
    pub products: DevicePointer<f64>,
    pub centres: DevicePointer<f64>,
    pub coefficients: DevicePointer<f64>,
    pub penalty: f64,
    pub epsilon: f64,
    pub count: u64,
}

const _: () = assert!(size_of::<PointsView>() == 64 && align_of::<PointsView>() == 8);

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct SlopeTotals {
    pub pull: f64,
    pub curvature: f64,
}

const _: () = assert!(size_of::<SlopeTotals>() == 16 && align_of::<SlopeTotals>() == 8);

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct TermList {
    pub rows: DevicePointer<u32>,
    pub factors: DevicePointer<f64>,
    pub length: DevicePointer<u32>,
}

const _: () = assert!(size_of::<TermList>() == 24 && align_of::<TermList>() == 8);

/// See `lagrangian.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct UpdateTotals {
    pub sum_of_squares: f64,
    pub largest: f64,
    pub changed_count: f64,
    pub changed_magnitude: f64,
    pub free_count: f64,
    pub rate_sum: f64,
}

const _: () = assert!(size_of::<UpdateTotals>() == 48 && align_of::<UpdateTotals>() == 8);

/// See `rows_view.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct RowsView {
    pub values: DevicePointer<Untyped>,
    pub indices: DevicePointer<u32>,
    pub offsets: DevicePointer<u64>,
    pub columns: u64,
    pub team_size: u32,
    pub precision: Precision,
}

const _: () = assert!(size_of::<RowsView>() == 40 && align_of::<RowsView>() == 8);

/// See `linear_rows.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct FixedPointSums {
    pub sums: DevicePointer<u64>,
    pub scale: f64,
    pub bias_feature: f64,
    pub copies: u32,
    pub power: Power,
}

const _: () = assert!(size_of::<FixedPointSums>() == 32 && align_of::<FixedPointSums>() == 8);

/// See `linear_rows.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Posting {
    pub vector: u32,
    pub own_class: u32,
    pub value: f64,
}

const _: () = assert!(size_of::<Posting>() == 16 && align_of::<Posting>() == 8);

/// See `linear_rows.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct FeatureWeightsView {
    pub row_of_column: DevicePointer<u32>,
    pub weights: DevicePointer<f64>,
    pub posting_starts: DevicePointer<u64>,
    pub postings: DevicePointer<Posting>,
    pub coefficients: DevicePointer<f64>,
    pub functions: u64,
    pub coefficients_per_vector: u32,
    pub voting_classes: u32,
}

const _: () = assert!(size_of::<FeatureWeightsView>() == 56 && align_of::<FeatureWeightsView>() == 8);

/// See `pack.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct UploadedRows {
    pub values: DevicePointer<Untyped>,
    pub columns: DevicePointer<u32>,
    pub offsets: DevicePointer<u64>,
    pub dense_width: u64,
    pub first_row: u32,
    pub count: u32,
}

const _: () = assert!(size_of::<UploadedRows>() == 40 && align_of::<UploadedRows>() == 8);

/// See `matrix.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct MatrixView {
    pub values: DevicePointer<Untyped>,
    pub columns: DevicePointer<u32>,
    pub slice_starts: DevicePointer<u64>,
    pub lengths: DevicePointer<u32>,
    pub scales: DevicePointer<f32>,
    pub norms: DevicePointer<f64>,
    pub pitch: u64,
}

const _: () = assert!(size_of::<MatrixView>() == 56 && align_of::<MatrixView>() == 8);

/// See `queries.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct GivenRows {
    pub values: DevicePointer<Untyped>,
    pub count: u32,
    pub width: u32,
    pub precision: Precision,
    pub is_chi_square: u32,
}

const _: () = assert!(size_of::<GivenRows>() == 24 && align_of::<GivenRows>() == 8);

/// See `queries.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct QueryLayout {
    pub features: DevicePointer<u32>,
    pub centre: DevicePointer<f64>,
    pub unstored: DevicePointer<u32>,
    pub unstored_count: u32,
    pub columns: u32,
    pub far_norm: f64,
}

const _: () = assert!(size_of::<QueryLayout>() == 40 && align_of::<QueryLayout>() == 8);

/// See `batch.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct ProblemState {
    pub first_variable: u64,
    pub variable_count: u32,
    pub row_count: u32,
    pub is_nu: u32,
    pub stage: Stage,
    pub selected_count: u32,
    pub initialised_count: u32,
    pub iterations: u64,
    pub gap: f64,
    pub centres: [f64; 2],
}

const _: () = assert!(size_of::<ProblemState>() == 64 && align_of::<ProblemState>() == 8);

/// See `batch.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct BatchView {
    pub problems: DevicePointer<ProblemState>,
    pub kernel_matrix_jobs: DevicePointer<Job>,
    pub gradient_jobs: DevicePointer<Job>,
    pub rows: DevicePointer<u32>,
    pub signed_bounds: DevicePointer<f64>,
    pub signed_alphas: DevicePointer<f64>,
    pub signed_gradients: DevicePointer<f64>,
    pub candidates: DevicePointer<u64>,
    pub working_sets: DevicePointer<u32>,
    pub working_set_rows: DevicePointer<u32>,
    pub changed_rows: DevicePointer<u32>,
    pub alpha_changes: DevicePointer<f64>,
    pub working_set_size: u32,
    pub gradient_splits: u32,
    pub inner_tolerance_ratio: f64,
    pub tolerance: f64,
    pub max_iterations: u64,
}

const _: () = assert!(size_of::<BatchView>() == 128 && align_of::<BatchView>() == 8);

/// See `job.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Jobs {
    pub single: Job,
    pub array: DevicePointer<Job>,
}

const _: () = assert!(size_of::<Jobs>() == 72 && align_of::<Jobs>() == 8);

kernel_arguments!(AddPartialSumsArguments {
    job: Job,
    splits: u32,
    out: DevicePointer<f64>,
});

kernel_arguments!(DecisionValuesArguments {
    table: KernelTable,
    functions: FunctionsView,
    out: DevicePointer<f64>,
});

pub(crate) type ShortDecisionValuesArguments = DecisionValuesArguments;

kernel_arguments!(CountVotesArguments {
    sums: DevicePointer<f64>,
    rho: DevicePointer<f64>,
    classes: u32,
    votes: DevicePointer<u32>,
    winners: DevicePointer<u32>,
});

kernel_arguments!(SetCacheRowsArguments {
    cache_rows: DevicePointer<DevicePointer<f32>>,
    rows: RowList,
    addresses: DevicePointer<DevicePointer<f32>>,
});

kernel_arguments!(GatherFromCacheArguments {
    cache_rows: DevicePointer<DevicePointer<f32>>,
    jobs: DevicePointer<Job>,
});

pub(crate) type SumFromCacheArguments = GatherFromCacheArguments;

kernel_arguments!(DenseRowArguments { request: RowRequest });

pub(crate) type DenseRowsArguments = DenseRowArguments;

pub(crate) type SparseRowsArguments = DenseRowArguments;

kernel_arguments!(FindSlopeArguments {
    view: PointsView,
    length: f64,
    out: DevicePointer<SlopeTotals>,
});

kernel_arguments!(UpdatePointsArguments {
    view: PointsView,
    kind: Move,
    amount: f64,
    changed: TermList,
    free: TermList,
    out: DevicePointer<UpdateTotals>,
});

kernel_arguments!(MultiplyRowsArguments {
    rows: RowsView,
    list: RowList,
    vector: DevicePointer<f64>,
    bias: f64,
    factors: DevicePointer<f64>,
    out: DevicePointer<f64>,
    out_stride: u64,
});

kernel_arguments!(AddSparseRowsArguments {
    rows: RowsView,
    list: RowList,
    factors: DevicePointer<f64>,
    out: FixedPointSums,
});

pub(crate) type AddDenseRowsArguments = AddSparseRowsArguments;

kernel_arguments!(CollectSumsArguments {
    sums: FixedPointSums,
    length: u64,
    out: DevicePointer<f64>,
});

kernel_arguments!(WeighByFeatureArguments {
    queries: RowsView,
    first_query: u32,
    table: FeatureWeightsView,
    out: DevicePointer<f64>,
});

kernel_arguments!(PackDenseArguments { input: UploadedRows, output: MatrixView, precision: Precision });

pub(crate) type PackSlicedArguments = PackDenseArguments;

kernel_arguments!(PackTensorArguments { input: UploadedRows, output: MatrixView, halves: Halves });

kernel_arguments!(DenseProductsArguments {
    sources: MatrixView,
    targets: MatrixView,
    kernel: KernelFunction,
    job: Job,
    output_precision: Precision,
});

kernel_arguments!(ScatterSourcesArguments {
    matrix: MatrixView,
    sources: RowList,
    groups: DevicePointer<Untyped>,
    mode: ScatterMode,
});

kernel_arguments!(SparseProductsArguments {
    sources: MatrixView,
    targets: MatrixView,
    kernel: KernelFunction,
    job: Job,
    groups: DevicePointer<Untyped>,
    output_precision: Precision,
});

kernel_arguments!(PrecomputedProductsArguments { sources: MatrixView, job: Job, output_precision: Precision });

kernel_arguments!(PackQueriesArguments {
    given: GivenRows,
    layout: QueryLayout,
    values: DevicePointer<Untyped>,
    precision: Precision,
    norms: DevicePointer<f64>,
    fault_complement: DevicePointer<u32>,
});

kernel_arguments!(UpdateGradientArguments { batch: BatchView });

pub(crate) type SelectWorkingSetArguments = UpdateGradientArguments;

kernel_arguments!(SolveSubproblemArguments { batch: BatchView, first_problem: u32 });

kernel_arguments!(TensorProductsArguments {
    sources: MatrixView,
    targets: MatrixView,
    kernel: KernelFunction,
    jobs: Jobs,
    halves: Halves,
    first_tile: u32,
});

/// The kernels of `decision_values.cu`.
pub(crate) mod decision_values {
    use super::*;

    static MODULE: Module = module!("svm_decision_values", "75");

    pub(crate) static ADD_PARTIAL_SUMS: CudaKernel<AddPartialSumsArguments> =
        CudaKernel::new(&MODULE, c"add_partial_sums");
    pub(crate) static DECISION_VALUES: CudaKernel<DecisionValuesArguments> =
        CudaKernel::new(&MODULE, c"decision_values");
    pub(crate) static SHORT_DECISION_VALUES: CudaKernel<ShortDecisionValuesArguments> =
        CudaKernel::new(&MODULE, c"short_decision_values");
    pub(crate) static COUNT_VOTES: CudaKernel<CountVotesArguments> = CudaKernel::new(&MODULE, c"count_votes");
}

/// The kernels of `kernel_cache.cu`.
pub(crate) mod kernel_cache {
    use super::*;

    static MODULE: Module = module!("svm_kernel_cache", "75");

    pub(crate) static SET_CACHE_ROWS: CudaKernel<SetCacheRowsArguments> = CudaKernel::new(&MODULE, c"set_cache_rows");
    pub(crate) static GATHER_FROM_CACHE: CudaKernel<GatherFromCacheArguments> =
        CudaKernel::new(&MODULE, c"gather_from_cache");
    pub(crate) static SUM_FROM_CACHE: CudaKernel<SumFromCacheArguments> = CudaKernel::new(&MODULE, c"sum_from_cache");
}

/// The kernels of `kernel_rows32.cu`.
pub(crate) mod kernel_rows32 {
    use super::*;

    static MODULE: Module = module!("svm_kernel_rows32", "75");

    pub(crate) static DENSE_ROW: CudaKernel<DenseRowArguments> = CudaKernel::new(&MODULE, c"dense_row");
    pub(crate) static DENSE_ROWS: CudaKernel<DenseRowsArguments> = CudaKernel::new(&MODULE, c"dense_rows");
    pub(crate) static SPARSE_ROWS: CudaKernel<SparseRowsArguments> = CudaKernel::new(&MODULE, c"sparse_rows");
}

/// The kernels of `kernel_rows64.cu`.
pub(crate) mod kernel_rows64 {
    use super::*;

    static MODULE: Module = module!("svm_kernel_rows64", "75");

    pub(crate) static DENSE_ROW: CudaKernel<DenseRowArguments> = CudaKernel::new(&MODULE, c"dense_row");
    pub(crate) static DENSE_ROWS: CudaKernel<DenseRowsArguments> = CudaKernel::new(&MODULE, c"dense_rows");
    pub(crate) static SPARSE_ROWS: CudaKernel<SparseRowsArguments> = CudaKernel::new(&MODULE, c"sparse_rows");
}

/// The kernels of `lagrangian.cu`.
pub(crate) mod lagrangian {
    use super::*;

    static MODULE: Module = module!("svm_lagrangian", "75");

    pub(crate) static FIND_SLOPE: CudaKernel<FindSlopeArguments> = CudaKernel::new(&MODULE, c"find_slope");
    pub(crate) static UPDATE_POINTS: CudaKernel<UpdatePointsArguments> = CudaKernel::new(&MODULE, c"update_points");
}

/// The kernels of `linear_rows.cu`.
pub(crate) mod linear_rows {
    use super::*;

    static MODULE: Module = module!("svm_linear_rows", "75");

    pub(crate) static MULTIPLY_ROWS: CudaKernel<MultiplyRowsArguments> = CudaKernel::new(&MODULE, c"multiply_rows");
    pub(crate) static ADD_SPARSE_ROWS: CudaKernel<AddSparseRowsArguments> =
        CudaKernel::new(&MODULE, c"add_sparse_rows");
    pub(crate) static ADD_DENSE_ROWS: CudaKernel<AddDenseRowsArguments> = CudaKernel::new(&MODULE, c"add_dense_rows");
    pub(crate) static COLLECT_SUMS: CudaKernel<CollectSumsArguments> = CudaKernel::new(&MODULE, c"collect_sums");
    pub(crate) static WEIGH_BY_FEATURE: CudaKernel<WeighByFeatureArguments> =
        CudaKernel::new(&MODULE, c"weigh_by_feature");
}

/// The kernels of `pack.cu`.
pub(crate) mod pack {
    use super::*;

    static MODULE: Module = module!("svm_pack", "75");

    pub(crate) static PACK_DENSE: CudaKernel<PackDenseArguments> = CudaKernel::new(&MODULE, c"pack_dense");
    pub(crate) static PACK_SLICED: CudaKernel<PackSlicedArguments> = CudaKernel::new(&MODULE, c"pack_sliced");
    pub(crate) static PACK_TENSOR: CudaKernel<PackTensorArguments> = CudaKernel::new(&MODULE, c"pack_tensor");
}

/// The kernels of `products32.cu`.
pub(crate) mod products32 {
    use super::*;

    static MODULE: Module = module!("svm_products32", "75");

    pub(crate) static DENSE_PRODUCTS: CudaKernel<DenseProductsArguments> = CudaKernel::new(&MODULE, c"dense_products");
    pub(crate) static SCATTER_SOURCES: CudaKernel<ScatterSourcesArguments> =
        CudaKernel::new(&MODULE, c"scatter_sources");
    pub(crate) static SPARSE_PRODUCTS: CudaKernel<SparseProductsArguments> =
        CudaKernel::new(&MODULE, c"sparse_products");
    pub(crate) static PRECOMPUTED_PRODUCTS: CudaKernel<PrecomputedProductsArguments> =
        CudaKernel::new(&MODULE, c"precomputed_products");
}

/// The kernels of `products64.cu`.
pub(crate) mod products64 {
    use super::*;

    static MODULE: Module = module!("svm_products64", "75");

    pub(crate) static DENSE_PRODUCTS: CudaKernel<DenseProductsArguments> = CudaKernel::new(&MODULE, c"dense_products");
    pub(crate) static SCATTER_SOURCES: CudaKernel<ScatterSourcesArguments> =
        CudaKernel::new(&MODULE, c"scatter_sources");
    pub(crate) static SPARSE_PRODUCTS: CudaKernel<SparseProductsArguments> =
        CudaKernel::new(&MODULE, c"sparse_products");
    pub(crate) static PRECOMPUTED_PRODUCTS: CudaKernel<PrecomputedProductsArguments> =
        CudaKernel::new(&MODULE, c"precomputed_products");
}

/// The kernels of `queries.cu`.
pub(crate) mod queries {
    use super::*;

    static MODULE: Module = module!("svm_queries", "75");

    pub(crate) static PACK_QUERIES: CudaKernel<PackQueriesArguments> = CudaKernel::new(&MODULE, c"pack_queries");
}

/// The kernels of `solver.cu`.
pub(crate) mod solver {
    use super::*;

    static MODULE: Module = module!("svm_solver", "75", "80");

    pub(crate) static UPDATE_GRADIENT: CudaKernel<UpdateGradientArguments> =
        CudaKernel::new(&MODULE, c"update_gradient");
    pub(crate) static SELECT_WORKING_SET: CudaKernel<SelectWorkingSetArguments> =
        CudaKernel::new(&MODULE, c"select_working_set");
    pub(crate) static SOLVE_SUBPROBLEM: CudaKernel<SolveSubproblemArguments> =
        CudaKernel::new(&MODULE, c"solve_subproblem");
}

/// The kernels of `tensor.cu`.
pub(crate) mod tensor {
    use super::*;

    static MODULE: Module = module!("svm_tensor", "80");

    pub(crate) static TENSOR_PRODUCTS: CudaKernel<TensorProductsArguments> =
        CudaKernel::new(&MODULE, c"tensor_products");
}

#[test]
fn every_kernel_has_the_parameters_of_its_ptx() {
    decision_values::ADD_PARTIAL_SUMS.assert_matches_ptx();
    decision_values::DECISION_VALUES.assert_matches_ptx();
    decision_values::SHORT_DECISION_VALUES.assert_matches_ptx();
    decision_values::COUNT_VOTES.assert_matches_ptx();
    kernel_cache::SET_CACHE_ROWS.assert_matches_ptx();
    kernel_cache::GATHER_FROM_CACHE.assert_matches_ptx();
    kernel_cache::SUM_FROM_CACHE.assert_matches_ptx();
    kernel_rows32::DENSE_ROW.assert_matches_ptx();
    kernel_rows32::DENSE_ROWS.assert_matches_ptx();
    kernel_rows32::SPARSE_ROWS.assert_matches_ptx();
    kernel_rows64::DENSE_ROW.assert_matches_ptx();
    kernel_rows64::DENSE_ROWS.assert_matches_ptx();
    kernel_rows64::SPARSE_ROWS.assert_matches_ptx();
    lagrangian::FIND_SLOPE.assert_matches_ptx();
    lagrangian::UPDATE_POINTS.assert_matches_ptx();
    linear_rows::MULTIPLY_ROWS.assert_matches_ptx();
    linear_rows::ADD_SPARSE_ROWS.assert_matches_ptx();
    linear_rows::ADD_DENSE_ROWS.assert_matches_ptx();
    linear_rows::COLLECT_SUMS.assert_matches_ptx();
    linear_rows::WEIGH_BY_FEATURE.assert_matches_ptx();
    pack::PACK_DENSE.assert_matches_ptx();
    pack::PACK_SLICED.assert_matches_ptx();
    pack::PACK_TENSOR.assert_matches_ptx();
    products32::DENSE_PRODUCTS.assert_matches_ptx();
    products32::SCATTER_SOURCES.assert_matches_ptx();
    products32::SPARSE_PRODUCTS.assert_matches_ptx();
    products32::PRECOMPUTED_PRODUCTS.assert_matches_ptx();
    products64::DENSE_PRODUCTS.assert_matches_ptx();
    products64::SCATTER_SOURCES.assert_matches_ptx();
    products64::SPARSE_PRODUCTS.assert_matches_ptx();
    products64::PRECOMPUTED_PRODUCTS.assert_matches_ptx();
    queries::PACK_QUERIES.assert_matches_ptx();
    solver::UPDATE_GRADIENT.assert_matches_ptx();
    solver::SELECT_WORKING_SET.assert_matches_ptx();
    solver::SOLVE_SUBPROBLEM.assert_matches_ptx();
    tensor::TENSOR_PRODUCTS.assert_matches_ptx();
}

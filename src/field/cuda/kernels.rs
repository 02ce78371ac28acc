//! Generated from `kernels/field` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{CudaKernel, DevicePointer, Module, kernel_arguments, module};

pub(crate) const WARP: u32 = 32;
pub(crate) const SET_FLAG: u32 = 2147483648;
pub(crate) const CHANGE_THREADS: u32 = 512;
pub(crate) const STRIP_WIDTH: i32 = 120;
pub(crate) const FUSED_STEPS: i32 = 4;
pub(crate) const STEP_THREADS: u32 = 128;
pub(crate) const REGIONS: i32 = 5;

/// See `grid.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Edges(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Edges {
    pub const TORUS: Self = Self(0);
    pub const CLAMP: Self = Self(1);
    pub const KEEP: Self = Self(2);
    pub const SINK: Self = Self(3);
}

/// See `directions.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Query(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Query {
    pub const MAXIMUM: Self = Self(0);
    pub const MINIMUM: Self = Self(1);
    pub const SOBEL: Self = Self(2);
    pub const VALUE: Self = Self(4294967295);
}

/// See `queries.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Mean(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl Mean {
    pub const ARITHMETIC: Self = Self(0);
    pub const CIRCULAR: Self = Self(1);
}

/// See `step.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct TileOrder(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl TileOrder {
    pub const FORWARDS: Self = Self(0);
    pub const BACKWARDS: Self = Self(1);
}

/// See `grid.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Grid {
    pub width: i32,
    pub height: i32,
    pub edges: Edges,
    pub wall: f32,
    pub share: f32,
    pub corner_weight: f32,
}

const _: () = assert!(size_of::<Grid>() == 24 && align_of::<Grid>() == 4);

/// See `changes.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub(crate) struct Change {
    pub cell: u32,
    pub value: f32,
}

const _: () = assert!(size_of::<Change>() == 8 && align_of::<Change>() == 8);

/// See `changes.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct CopyCounters {
    pub claimed: u32,
    pub copied: u32,
}

const _: () = assert!(size_of::<CopyCounters>() == 8 && align_of::<CopyCounters>() == 4);

/// See `queries.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct WindowSum {
    pub count: f64,
    pub values: f64,
    pub cosines: f64,
}

const _: () = assert!(size_of::<WindowSum>() == 24 && align_of::<WindowSum>() == 8);

/// See `queries.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct PartialStatistics {
    pub sum: f64,
    pub minimum: f32,
    pub maximum: f32,
}

const _: () = assert!(size_of::<PartialStatistics>() == 16 && align_of::<PartialStatistics>() == 8);

/// See `stencil.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Rates {
    pub diffusion: f32,
    pub evaporation: f32,
}

const _: () = assert!(size_of::<Rates>() == 8 && align_of::<Rates>() == 4);

/// See `step.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Region {
    pub first_strip: u32,
    pub strips: u32,
    pub first_row: u32,
    pub end_row: u32,
    pub tile_rows: u32,
    pub tiles: u32,
}

const _: () = assert!(size_of::<Region>() == 24 && align_of::<Region>() == 4);

/// See `step.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Tiling {
    pub regions: [Region; 5],
    pub tiles: u32,
    pub order: TileOrder,
}

const _: () = assert!(size_of::<Tiling>() == 128 && align_of::<Tiling>() == 4);

kernel_arguments!(ApplyChangesArguments {
    grid: Grid,
    host_changes: DevicePointer<Change>,
    count: u32,
    changes: DevicePointer<Change>,
    counters: DevicePointer<CopyCounters>,
    counters_at_launch: CopyCounters,
    cells: DevicePointer<f32>,
});

kernel_arguments!(LookUpArguments {
    grid: Grid,
    cells: DevicePointer<f32>,
    query: Query,
    indices: DevicePointer<u32>,
    count: u32,
    answers: DevicePointer<i32>,
    receipts: DevicePointer<u32>,
});

kernel_arguments!(SumWindowRowsArguments {
    grid: Grid,
    cells: DevicePointer<f32>,
    radius: i32,
    mean: Mean,
    row_sums: DevicePointer<WindowSum>,
});

kernel_arguments!(AverageWindowColumnsArguments {
    grid: Grid,
    row_sums: DevicePointer<WindowSum>,
    radius: i32,
    mean: Mean,
    means: DevicePointer<f32>,
});

kernel_arguments!(PartialStatisticsArguments {
    grid: Grid,
    cells: DevicePointer<f32>,
    count: u32,
    partials: DevicePointer<PartialStatistics>,
});

kernel_arguments!(SingleStepArguments {
    grid: Grid,
    rates: Rates,
    tiling: Tiling,
    input: DevicePointer<f32>,
    output: DevicePointer<f32>,
});

pub(crate) type FusedStepsArguments = SingleStepArguments;

pub(crate) type FusedStepsWithWallsArguments = SingleStepArguments;

/// The kernels of `queries.cu`.
pub(crate) mod queries {
    use super::*;

    static MODULE: Module = module!("field_queries", "75", "90");

    pub(crate) static APPLY_CHANGES: CudaKernel<ApplyChangesArguments> = CudaKernel::new(&MODULE, c"apply_changes");
    pub(crate) static LOOK_UP: CudaKernel<LookUpArguments> = CudaKernel::new(&MODULE, c"look_up");
    pub(crate) static SUM_WINDOW_ROWS: CudaKernel<SumWindowRowsArguments> =
        CudaKernel::new(&MODULE, c"sum_window_rows");
    pub(crate) static AVERAGE_WINDOW_COLUMNS: CudaKernel<AverageWindowColumnsArguments> =
        CudaKernel::new(&MODULE, c"average_window_columns");
    pub(crate) static PARTIAL_STATISTICS: CudaKernel<PartialStatisticsArguments> =
        CudaKernel::new(&MODULE, c"partial_statistics");
}

/// The kernels of `step.cu`.
pub(crate) mod step {
    use super::*;

    static MODULE: Module = module!("field_step", "75", "90");

    pub(crate) static SINGLE_STEP: CudaKernel<SingleStepArguments> = CudaKernel::new(&MODULE, c"single_step");
    pub(crate) static FUSED_STEPS: CudaKernel<FusedStepsArguments> = CudaKernel::new(&MODULE, c"fused_steps");
    pub(crate) static FUSED_STEPS_WITH_WALLS: CudaKernel<FusedStepsWithWallsArguments> =
        CudaKernel::new(&MODULE, c"fused_steps_with_walls");
}

#[test]
fn every_kernel_has_the_parameters_of_its_ptx() {
    queries::APPLY_CHANGES.assert_matches_ptx();
    queries::LOOK_UP.assert_matches_ptx();
    queries::SUM_WINDOW_ROWS.assert_matches_ptx();
    queries::AVERAGE_WINDOW_COLUMNS.assert_matches_ptx();
    queries::PARTIAL_STATISTICS.assert_matches_ptx();
    step::SINGLE_STEP.assert_matches_ptx();
    step::FUSED_STEPS.assert_matches_ptx();
    step::FUSED_STEPS_WITH_WALLS.assert_matches_ptx();
}

//! Generated from `kernels/cluster` by `make kernels`. The CUDA source explains each item.

use crate::runtime::cuda::{CudaKernel, DevicePointer, Module, kernel_arguments, module};

pub(crate) const WARP_SIZE: i32 = 32;
pub(crate) const TILE_THREADS: i32 = 256;
pub(crate) const TILE_POINTS: i32 = 128;
pub(crate) const TILE_CENTRES: i32 = 64;
pub(crate) const SCREEN_TILE: u32 = 128;
pub(crate) const LANES_PER_ROW: u32 = 4;
pub(crate) const CONVERT_THREADS: u32 = 256;
pub(crate) const LLOYD_THREADS: u32 = 128;
pub(crate) const NEAREST_THREADS: u32 = 128;
pub(crate) const MAX_NEAREST: u32 = 256;
pub(crate) const PACK_THREADS: u32 = 256;
pub(crate) const SCREEN_THREADS: u32 = 128;
pub(crate) const STAGES: u32 = 3;
pub(crate) const STAGES_ON_TURING: u32 = 2;
pub(crate) const STAGE_BYTES: u32 = 32768;
pub(crate) const COST_CHANGE_WARPS: i32 = 4;
pub(crate) const PANEL_WIDTH: u32 = 16;
pub(crate) const CELL_THREADS: i32 = 256;
pub(crate) const SEGMENT_THREADS: i32 = 128;

/// See `summary.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct CurrentCell(u32);

#[allow(dead_code, reason = "some values are for the kernels alone")]
impl CurrentCell {
    pub const COMPETES: Self = Self(0);
    pub const ABSENT: Self = Self(1);
}

/// See `convert.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct GivenRows {
    pub floats: DevicePointer<f32>,
    pub halves: DevicePointer<u16>,
    pub dim: u64,
}

const _: () = assert!(size_of::<GivenRows>() == 24 && align_of::<GivenRows>() == 8);

/// See `operands.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Selection {
    pub list: DevicePointer<u32>,
    pub first: u32,
    pub count: u32,
}

const _: () = assert!(size_of::<Selection>() == 16 && align_of::<Selection>() == 8);

/// See `convert.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Findings {
    pub magnitude_bits: u32,
    pub fault_complement: u32,
}

const _: () = assert!(size_of::<Findings>() == 8 && align_of::<Findings>() == 4);

/// See `lloyd.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct FixedPoint {
    pub weight_scale: f64,
    pub low_scale: f64,
    pub weight_column: f64,
    pub min_weight_sum: f64,
}

const _: () = assert!(size_of::<FixedPoint>() == 32 && align_of::<FixedPoint>() == 8);

/// See `lloyd.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Sums {
    pub words: DevicePointer<u64>,
    pub replicas: u32,
    pub centre_count: u32,
}

const _: () = assert!(size_of::<Sums>() == 16 && align_of::<Sums>() == 8);

/// See `lloyd.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Shift {
    pub weight: f64,
    pub squared_length: f64,
}

const _: () = assert!(size_of::<Shift>() == 16 && align_of::<Shift>() == 8);

/// See `operands.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Leaders {
    pub best: f32,
    pub second: f32,
    pub label: u32,
}

const _: () = assert!(size_of::<Leaders>() == 12 && align_of::<Leaders>() == 4);

/// See `operands.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub(crate) struct Scale {
    pub factor: f32,
    pub squared_norm: f32,
}

const _: () = assert!(size_of::<Scale>() == 8 && align_of::<Scale>() == 8);

/// See `nearest.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct ScoreBounds {
    pub relative_error: f32,
    pub absolute_error: f32,
}

const _: () = assert!(size_of::<ScoreBounds>() == 8 && align_of::<ScoreBounds>() == 4);

/// See `nearest.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Queue {
    pub length: DevicePointer<u32>,
    pub rows: DevicePointer<u32>,
    pub positions: DevicePointer<u32>,
}

const _: () = assert!(size_of::<Queue>() == 24 && align_of::<Queue>() == 8);

/// See `nearest.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Vectors {
    pub points: DevicePointer<f32>,
    pub centres: DevicePointer<f32>,
    pub centre_count: u32,
    pub dim: u32,
}

const _: () = assert!(size_of::<Vectors>() == 24 && align_of::<Vectors>() == 8);

/// See `nearest.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Results {
    pub labels: DevicePointer<u32>,
    pub distances: DevicePointer<f32>,
}

const _: () = assert!(size_of::<Results>() == 16 && align_of::<Results>() == 8);

/// See `operands.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Operands {
    pub halves: DevicePointer<u16>,
    pub scales: DevicePointer<Scale>,
}

const _: () = assert!(size_of::<Operands>() == 16 && align_of::<Operands>() == 8);

/// See `products.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Comparison {
    pub rows: Operands,
    pub selection: Selection,
    pub centres: Operands,
    pub centre_count: u32,
    pub stride: u32,
    pub slices: u32,
    pub norm_share: f32,
}

const _: () = assert!(size_of::<Comparison>() == 64 && align_of::<Comparison>() == 8);

/// See `search.cu`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct MeanUpdate {
    pub row: u32,
    pub share: f32,
}

const _: () = assert!(size_of::<MeanUpdate>() == 8 && align_of::<MeanUpdate>() == 4);

kernel_arguments!(ConvertRowsArguments {
    given: GivenRows,
    selection: Selection,
    max_magnitude: f32,
    is_spherical: u32,
    converted: DevicePointer<f32>,
    findings: DevicePointer<Findings>,
});

kernel_arguments!(UpdateSumsArguments {
    points: DevicePointer<f32>,
    dim: u32,
    selection: Selection,
    weights: DevicePointer<f64>,
    labels: DevicePointer<u32>,
    summed_labels: DevicePointer<u32>,
    fixed: FixedPoint,
    sums: Sums,
});

kernel_arguments!(MoveCentresArguments {
    sums: Sums,
    dim: u32,
    fixed: FixedPoint,
    is_spherical: u32,
    momentum: f32,
    centres: DevicePointer<f32>,
    means: DevicePointer<f32>,
    resting_places: DevicePointer<f32>,
    shifts: DevicePointer<Shift>,
});

kernel_arguments!(JudgeLeadersArguments {
    leaders: DevicePointer<Leaders>,
    slices: u32,
    selection: Selection,
    row_scales: DevicePointer<Scale>,
    centre_scales: DevicePointer<Scale>,
    bounds: ScoreBounds,
    wanted: u32,
    labels: DevicePointer<u32>,
    doubtful: Queue,
    thresholds: DevicePointer<f32>,
});

kernel_arguments!(RankCandidatesArguments {
    vectors: Vectors,
    rows: DevicePointer<u32>,
    positions: DevicePointer<u32>,
    count: u32,
    masks: DevicePointer<u32>,
    words_per_mask: u32,
    wanted: u32,
    results: Results,
    crowded_rows: DevicePointer<u32>,
    crowded: Queue,
});

kernel_arguments!(ScanCentresArguments { vectors: Vectors, selection: Selection, queue: Queue, results: Results });

kernel_arguments!(MeasureDistancesArguments { vectors: Vectors, selection: Selection, results: Results });

kernel_arguments!(FindOriginArguments {
    points: DevicePointer<f32>,
    rows: u32,
    dim: u32,
    origin: DevicePointer<f32>,
});

kernel_arguments!(PackOperandsArguments {
    vectors: DevicePointer<f32>,
    count: u32,
    padded_count: u32,
    dim: u32,
    stride: u32,
    origin: DevicePointer<f32>,
    packed: Operands,
});

kernel_arguments!(FindLeadersArguments {
    job: Comparison,
    keeps_lanes_apart: u32,
    leaders: DevicePointer<Leaders>,
});

kernel_arguments!(MarkCandidatesArguments {
    job: Comparison,
    thresholds: DevicePointer<f32>,
    masks: DevicePointer<u32>,
});

kernel_arguments!(AssignToFacilitiesArguments {
    points: DevicePointer<f32>,
    rows: u32,
    dim: u32,
    weights: DevicePointer<f32>,
    facilities: DevicePointer<f32>,
    facility_count: u32,
    labels: DevicePointer<u32>,
    costs: DevicePointer<f32>,
});

kernel_arguments!(FillCostTableArguments {
    points: DevicePointer<f32>,
    rows: u32,
    dim: u32,
    weights: DevicePointer<f32>,
    candidates: DevicePointer<f32>,
    candidate_count: u32,
    stride: u32,
    table: DevicePointer<f32>,
});

kernel_arguments!(SumCostChangesArguments {
    table: DevicePointer<f32>,
    stride: u32,
    labels: DevicePointer<u32>,
    costs: DevicePointer<f32>,
    rows: u32,
    segment_rows: u32,
    segment_count: u32,
    label_count: u32,
    partial_sums: DevicePointer<f64>,
});

kernel_arguments!(AddPartialSumsArguments {
    partial_sums: DevicePointer<f64>,
    segment_count: u32,
    length: u64,
    totals: DevicePointer<f64>,
});

kernel_arguments!(OpenFacilityArguments {
    table: DevicePointer<f32>,
    stride: u32,
    column: u32,
    new_label: u32,
    closing: DevicePointer<u8>,
    rows: u32,
    labels: DevicePointer<u32>,
    costs: DevicePointer<f32>,
});

kernel_arguments!(RunningMeansArguments {
    points: DevicePointer<f32>,
    dim: u32,
    updates: DevicePointer<MeanUpdate>,
    starts: DevicePointer<u32>,
    means: DevicePointer<f32>,
});

kernel_arguments!(AssignToCellsArguments {
    points: DevicePointer<f32>,
    rows: u32,
    dim: u32,
    groups: DevicePointer<u32>,
    panels: DevicePointer<f32>,
    group_starts: DevicePointer<u32>,
    variances: DevicePointer<f32>,
    cell_labels: DevicePointer<u32>,
    current_cell: CurrentCell,
    scores: DevicePointer<f32>,
    labels: DevicePointer<u32>,
    distances: DevicePointer<f32>,
});

kernel_arguments!(SumSegmentsArguments {
    points: DevicePointer<f32>,
    dim: u32,
    weights: DevicePointer<f64>,
    members: DevicePointer<u32>,
    starts: DevicePointer<u32>,
    segment_count: u32,
    sums: DevicePointer<f64>,
});

/// The kernels of `convert.cu`.
pub(crate) mod convert {
    use super::*;

    static MODULE: Module = module!("cluster_convert", "75");

    pub(crate) static CONVERT_ROWS: CudaKernel<ConvertRowsArguments> = CudaKernel::new(&MODULE, c"convert_rows");
}

/// The kernels of `lloyd.cu`.
pub(crate) mod lloyd {
    use super::*;

    static MODULE: Module = module!("cluster_lloyd", "75");

    pub(crate) static UPDATE_SUMS: CudaKernel<UpdateSumsArguments> = CudaKernel::new(&MODULE, c"update_sums");
    pub(crate) static MOVE_CENTRES: CudaKernel<MoveCentresArguments> = CudaKernel::new(&MODULE, c"move_centres");
}

/// The kernels of `nearest.cu`.
pub(crate) mod nearest {
    use super::*;

    static MODULE: Module = module!("cluster_nearest", "75");

    pub(crate) static JUDGE_LEADERS: CudaKernel<JudgeLeadersArguments> = CudaKernel::new(&MODULE, c"judge_leaders");
    pub(crate) static RANK_CANDIDATES: CudaKernel<RankCandidatesArguments> =
        CudaKernel::new(&MODULE, c"rank_candidates");
    pub(crate) static SCAN_CENTRES: CudaKernel<ScanCentresArguments> = CudaKernel::new(&MODULE, c"scan_centres");
    pub(crate) static MEASURE_DISTANCES: CudaKernel<MeasureDistancesArguments> =
        CudaKernel::new(&MODULE, c"measure_distances");
}

/// The kernels of `pack.cu`.
pub(crate) mod pack {
    use super::*;

    static MODULE: Module = module!("cluster_pack", "75");

    pub(crate) static FIND_ORIGIN: CudaKernel<FindOriginArguments> = CudaKernel::new(&MODULE, c"find_origin");
    pub(crate) static PACK_OPERANDS: CudaKernel<PackOperandsArguments> = CudaKernel::new(&MODULE, c"pack_operands");
}

/// The kernels of `screen.cu`.
pub(crate) mod screen {
    use super::*;

    static MODULE: Module = module!("cluster_screen", "75", "80", "90a");

    pub(crate) static FIND_LEADERS: CudaKernel<FindLeadersArguments> = CudaKernel::new(&MODULE, c"find_leaders");
    pub(crate) static MARK_CANDIDATES: CudaKernel<MarkCandidatesArguments> =
        CudaKernel::new(&MODULE, c"mark_candidates");
}

/// The kernels of `search.cu`.
pub(crate) mod search {
    use super::*;

    static MODULE: Module = module!("cluster_search", "75");

    pub(crate) static ASSIGN_TO_FACILITIES: CudaKernel<AssignToFacilitiesArguments> =
        CudaKernel::new(&MODULE, c"assign_to_facilities");
    pub(crate) static FILL_COST_TABLE: CudaKernel<FillCostTableArguments> =
        CudaKernel::new(&MODULE, c"fill_cost_table");
    pub(crate) static SUM_COST_CHANGES: CudaKernel<SumCostChangesArguments> =
        CudaKernel::new(&MODULE, c"sum_cost_changes");
    pub(crate) static ADD_PARTIAL_SUMS: CudaKernel<AddPartialSumsArguments> =
        CudaKernel::new(&MODULE, c"add_partial_sums");
    pub(crate) static OPEN_FACILITY: CudaKernel<OpenFacilityArguments> = CudaKernel::new(&MODULE, c"open_facility");
    pub(crate) static RUNNING_MEANS: CudaKernel<RunningMeansArguments> = CudaKernel::new(&MODULE, c"running_means");
}

/// The kernels of `summary.cu`.
pub(crate) mod summary {
    use super::*;

    static MODULE: Module = module!("cluster_summary", "75");

    pub(crate) static ASSIGN_TO_CELLS: CudaKernel<AssignToCellsArguments> =
        CudaKernel::new(&MODULE, c"assign_to_cells");
    pub(crate) static SUM_SEGMENTS: CudaKernel<SumSegmentsArguments> = CudaKernel::new(&MODULE, c"sum_segments");
}

#[test]
fn every_kernel_has_the_parameters_of_its_ptx() {
    convert::CONVERT_ROWS.assert_matches_ptx();
    lloyd::UPDATE_SUMS.assert_matches_ptx();
    lloyd::MOVE_CENTRES.assert_matches_ptx();
    nearest::JUDGE_LEADERS.assert_matches_ptx();
    nearest::RANK_CANDIDATES.assert_matches_ptx();
    nearest::SCAN_CENTRES.assert_matches_ptx();
    nearest::MEASURE_DISTANCES.assert_matches_ptx();
    pack::FIND_ORIGIN.assert_matches_ptx();
    pack::PACK_OPERANDS.assert_matches_ptx();
    screen::FIND_LEADERS.assert_matches_ptx();
    screen::MARK_CANDIDATES.assert_matches_ptx();
    search::ASSIGN_TO_FACILITIES.assert_matches_ptx();
    search::FILL_COST_TABLE.assert_matches_ptx();
    search::SUM_COST_CHANGES.assert_matches_ptx();
    search::ADD_PARTIAL_SUMS.assert_matches_ptx();
    search::OPEN_FACILITY.assert_matches_ptx();
    search::RUNNING_MEANS.assert_matches_ptx();
    summary::ASSIGN_TO_CELLS.assert_matches_ptx();
    summary::SUM_SEGMENTS.assert_matches_ptx();
}

//! The steps of streamcluster's local search on a GPU. The kernels are in `kernels/cluster/search.cu`.

use super::{
    Output, WARP_SIZE, exact_cuts,
    kernels::{
        AddPartialSumsArguments, AssignToFacilitiesArguments, COST_CHANGE_WARPS, FillCostTableArguments, MeanUpdate,
        OpenFacilityArguments, RunningMeansArguments, SumCostChangesArguments, TILE_CENTRES,
        search::{
            ADD_PARTIAL_SUMS, ASSIGN_TO_FACILITIES, FILL_COST_TABLE, OPEN_FACILITY, RUNNING_MEANS, SUM_COST_CHANGES,
        },
    },
    tiled_launch, upload_weights,
};
use crate::{
    Result,
    cluster::{
        backend::{SUMS_PER_LABEL, SearchBackend, WeightedPoints, segment_rows, table_stride},
        lists::Lists,
        points::Points,
    },
    runtime::{
        Gpu, Polled,
        cuda::{DevicePointer, Launch, Scratch},
        memory,
    },
};

const MAX_TABLE_BYTES: usize = 4 << 30;
/// There are few totals, and small blocks spread them over more multiprocessors.
const ADD_PARTIAL_SUMS_THREADS: usize = 64;
const OPEN_FACILITY_THREADS: usize = 256;

pub(crate) struct CudaSearch {
    gpu: Gpu,

    /// The number of loaded points.
    rows: usize,
    points: Scratch<f32>,
    weights: Scratch<f32>,
    /// Null if the loaded points have no weights.
    loaded_weights: DevicePointer<f32>,
    labels: Output<u32>,
    costs: Output<f32>,

    table: Scratch<f32>,
    /// The length of a row of `table`.
    stride: usize,
    partial_sums: Scratch<f64>,
    totals: Output<f64>,

    /// The current step's facilities, candidates or means.
    centres: Scratch<f32>,
    closing: Scratch<u8>,
    mean_updates: Scratch<MeanUpdate>,
    mean_update_starts: Scratch<u32>,
}

impl CudaSearch {
    /// The loaded weights from this row on, or null if there are none.
    fn weights_from(&self, row: usize) -> DevicePointer<f32> {
        if self.loaded_weights == DevicePointer::NULL { DevicePointer::NULL } else { self.loaded_weights.add(row) }
    }

    pub fn new(gpu: Gpu) -> Result<Self> {
        ASSIGN_TO_FACILITIES.load(&gpu)?;
        FILL_COST_TABLE.load(&gpu)?;
        SUM_COST_CHANGES.load(&gpu)?;
        ADD_PARTIAL_SUMS.load(&gpu)?;
        OPEN_FACILITY.load(&gpu)?;
        RUNNING_MEANS.load(&gpu)?;
        Ok(Self {
            gpu,
            rows: 0,
            points: Scratch::with_headroom(),
            weights: Scratch::with_headroom(),
            loaded_weights: DevicePointer::NULL,
            labels: Output::new(),
            costs: Output::new(),
            table: Scratch::with_headroom(),
            stride: 0,
            partial_sums: Scratch::with_headroom(),
            totals: Output::new(),
            centres: Scratch::with_headroom(),
            closing: Scratch::with_headroom(),
            mean_updates: Scratch::with_headroom(),
            mean_update_starts: Scratch::with_headroom(),
        })
    }
}

impl SearchBackend for CudaSearch {
    fn allocate(&mut self, rows: usize, dim: usize) -> Result<()> {
        self.labels.resize(&self.gpu, rows)?;
        self.costs.resize(&self.gpu, rows)?;
        self.points.resize(&self.gpu, memory::area(rows, dim)?)?;
        Ok(())
    }

    fn load(&mut self, data: WeightedPoints<'_>) -> Result<()> {
        self.allocate(data.points.len(), data.points.dim)?;
        self.points.upload(&self.gpu, data.points.values)?;
        self.loaded_weights = upload_weights(&self.gpu, &mut self.weights, data.weights)?;
        self.rows = data.points.len();
        Ok(())
    }

    fn assign(&mut self, _: WeightedPoints<'_>, facilities: Points<'_>, _: Polled) -> Result<()> {
        let device_facilities = self.centres.upload(&self.gpu, facilities.values)?.pointer();
        self.gpu.launch_paced(self.rows, exact_cuts(facilities.values.len()), |rows| {
            let arguments = AssignToFacilitiesArguments {
                points: self.points.pointer().add(rows.start * facilities.dim),
                rows: rows.len() as u32,
                dim: facilities.dim as u32,
                weights: self.weights_from(rows.start),
                facilities: device_facilities,
                facility_count: facilities.len() as u32,
                labels: self.labels.pointer().add(rows.start),
                costs: self.costs.pointer().add(rows.start),
            };
            // SAFETY: `load` sized the points, weights, labels and costs for all rows, and the facilities are as counted.
            unsafe { ASSIGN_TO_FACILITIES.launch(&self.gpu, tiled_launch(rows.len(), 1), &arguments) }
        })
    }

    fn costs(&mut self) -> Result<&[f32]> {
        self.costs.download(&self.gpu)
    }

    fn labels(&mut self) -> Result<&[u32]> {
        self.labels.download(&self.gpu)
    }

    fn max_table_bytes(&self) -> Result<usize> {
        let held_bytes = self.table.capacity() * size_of::<f32>();
        let usable_bytes = self.gpu.available_bytes()? + held_bytes;
        // Half, since the sums and a second chunk need room too.
        Ok(MAX_TABLE_BYTES.min(usable_bytes / 2))
    }

    fn fill_cost_table(&mut self, _: WeightedPoints<'_>, candidates: Points<'_>, _: Polled) -> Result<()> {
        self.stride = table_stride(candidates.len());
        let table = self.table.resize(&self.gpu, memory::area(self.rows, self.stride)?)?.pointer();

        let device_candidates = self.centres.upload(&self.gpu, candidates.values)?.pointer();
        self.gpu.launch_paced(self.rows, exact_cuts(candidates.values.len()), |rows| {
            let arguments = FillCostTableArguments {
                points: self.points.pointer().add(rows.start * candidates.dim),
                rows: rows.len() as u32,
                dim: candidates.dim as u32,
                weights: self.weights_from(rows.start),
                candidates: device_candidates,
                candidate_count: candidates.len() as u32,
                stride: self.stride as u32,
                table: table.add(rows.start * self.stride),
            };
            let shape = tiled_launch(rows.len(), self.stride.div_ceil(TILE_CENTRES as usize));
            // SAFETY: the table holds `rows` rows of `stride`, and the other arrays are as in `assign`.
            unsafe { FILL_COST_TABLE.launch(&self.gpu, shape, &arguments) }
        })
    }

    fn sum_cost_changes(&mut self, label_count: usize) -> Result<&[f64]> {
        let gpu = &self.gpu;
        let segment_rows = segment_rows(label_count).min(self.rows);
        let segment_count = self.rows.div_ceil(segment_rows);
        let sums_per_segment = label_count * SUMS_PER_LABEL * self.stride;
        let partial_sums = self.partial_sums.resize(gpu, memory::area(segment_count, sums_per_segment)?)?.pointer();
        let totals = self.totals.resize(gpu, sums_per_segment)?;

        let arguments = SumCostChangesArguments {
            table: self.table.pointer(),
            stride: self.stride as u32,
            labels: self.labels.pointer(),
            costs: self.costs.pointer(),
            rows: self.rows as u32,
            segment_rows: segment_rows as u32,
            segment_count: segment_count as u32,
            label_count: label_count as u32,
            partial_sums,
        };
        let warps_per_block = COST_CHANGE_WARPS as usize;
        let blocks = [(segment_count * label_count).div_ceil(warps_per_block), self.stride.div_ceil(WARP_SIZE)];
        let shape = Launch::tiled(blocks, warps_per_block * WARP_SIZE);
        // SAFETY: `fill_cost_table` filled the table, and there are partial sums for each segment, label and column.
        unsafe { SUM_COST_CHANGES.launch(gpu, shape, &arguments) }?;

        let arguments = AddPartialSumsArguments {
            partial_sums,
            segment_count: segment_count as u32,
            length: sums_per_segment as u64,
            totals,
        };
        let shape = Launch::covering(sums_per_segment, ADD_PARTIAL_SUMS_THREADS);
        // SAFETY: the totals, and each segment of the partial sums, are `length` long.
        unsafe { ADD_PARTIAL_SUMS.launch(gpu, shape, &arguments) }?;

        self.totals.download(gpu)
    }

    fn open_facility(&mut self, column: usize, new_label: u32, closing: &[bool]) -> Result<()> {
        let arguments = OpenFacilityArguments {
            table: self.table.pointer(),
            stride: self.stride as u32,
            column: column as u32,
            new_label,
            closing: self.closing.upload(&self.gpu, bytemuck::cast_slice(closing))?.pointer(),
            rows: self.rows as u32,
            labels: self.labels.pointer(),
            costs: self.costs.pointer(),
        };
        let shape = Launch::covering(self.rows, OPEN_FACILITY_THREADS);
        // SAFETY: the column is one of the table's, and `closing` covers every label in use.
        unsafe { OPEN_FACILITY.launch(&self.gpu, shape, &arguments) }
    }

    fn running_means(
        &mut self,
        data: WeightedPoints<'_>,
        updates: &Lists<MeanUpdate>,
        means: &mut [f32],
    ) -> Result<()> {
        let gpu = &self.gpu;
        let dim = data.points.dim;
        let arguments = RunningMeansArguments {
            points: self.points.pointer(),
            dim: dim as u32,
            updates: self.mean_updates.upload(gpu, &updates.items)?.pointer(),
            starts: self.mean_update_starts.upload(gpu, &updates.starts)?.pointer(),
            means: self.centres.upload(gpu, means)?.pointer(),
        };
        let shape = Launch::new(updates.len() * dim.div_ceil(WARP_SIZE), WARP_SIZE);
        // SAFETY: the updates name loaded rows, and there is a mean for each of their lists.
        unsafe { RUNNING_MEANS.launch(gpu, shape, &arguments) }?;

        self.centres.read(gpu, means)
    }
}

//! The steps of the streaming clusterer on a GPU. The kernels are in `kernels/cluster/summary.cu`.

use super::{
    CudaKmeans, Output, WARP_SIZE,
    kernels::{
        AssignToCellsArguments, CELL_THREADS, CurrentCell, PANEL_WIDTH, Results, SEGMENT_THREADS, Selection,
        SumSegmentsArguments,
        summary::{ASSIGN_TO_CELLS, SUM_SEGMENTS},
    },
    nearest::{Query, Search},
    rows::{DeviceRows, DeviceVectors},
    upload_weights,
};
use crate::{
    ErrorKind, Result,
    cluster::{
        backend::{Assignments, GroupedCells, KmeansBackend, SummaryBackend},
        lists::Lists,
        panels::{LANES, Lanes},
        points::Points,
        progress::Tracked,
        rows::Rows,
    },
    runtime::{
        Gpu, Polled,
        cuda::{DevicePointer, Launch, Scratch},
        memory,
    },
};

const _: () = assert!(PANEL_WIDTH as usize == LANES, "the kernels read the panels that the host packs");

/// Most of its arrays change size from one step to the next, so they have headroom.
pub(crate) struct CudaSummary {
    gpu: Gpu,
    kmeans: CudaKmeans,
    search: Search,

    // These have an entry or a row for each loaded point.
    rows: DeviceRows,
    weights: Scratch<f64>,
    groups: Scratch<u32>,
    scores: Scratch<f32>,
    labels: Output<u32>,
    distances: Output<f32>,

    centres: Scratch<f32>,
    cell_panels: Scratch<Lanes>,
    cell_variances: Scratch<f32>,
    cell_labels: Scratch<u32>,
    /// Where the current step's groups or segments start.
    starts: Scratch<u32>,
    segment_members: Scratch<u32>,
    sums: Output<f64>,
}

impl CudaSummary {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            kmeans: CudaKmeans::new(gpu.clone()),
            gpu,
            search: Search::default(),
            rows: DeviceRows::default(),
            weights: Scratch::with_headroom(),
            groups: Scratch::with_headroom(),
            scores: Scratch::with_headroom(),
            labels: Output::new(),
            distances: Output::new(),
            centres: Scratch::with_headroom(),
            cell_panels: Scratch::with_headroom(),
            cell_variances: Scratch::with_headroom(),
            cell_labels: Scratch::with_headroom(),
            starts: Scratch::with_headroom(),
            segment_members: Scratch::with_headroom(),
            sums: Output::new(),
        }
    }

    /// Finds each loaded point's nearest centre. The `results` have an entry for each.
    fn queue_centre_search(&mut self, centres: Points<'_>, results: Results, tracked: Tracked<'_>) -> Result<()> {
        let values = self.centres.upload(&self.gpu, centres.values)?.pointer();
        let query = Query {
            rows: &self.rows,
            selection: Selection::of(DevicePointer::NULL, self.rows.vectors().len),
            centres: DeviceVectors { values, len: centres.len(), dim: centres.dim },
            wanted: 1,
            results,
        };
        self.search.run(&self.gpu, query, tracked)
    }

    /// Searches the cells of each point's group.
    fn queue_cell_search(&mut self, points: Rows<'_>, cells: &GroupedCells, current_cell: CurrentCell) -> Result<()> {
        let gpu = &self.gpu;
        let arguments = AssignToCellsArguments {
            points: self.rows.vectors().values,
            rows: points.len() as u32,
            dim: points.dim() as u32,
            groups: self.groups.pointer(),
            panels: self.cell_panels.upload(gpu, &cells.panels.lanes)?.pointer().cast::<f32>(),
            group_starts: self.starts.upload(gpu, &cells.group_starts)?.pointer(),
            variances: self.cell_variances.upload(gpu, &cells.variances)?.pointer(),
            cell_labels: self.cell_labels.upload(gpu, &cells.labels)?.pointer(),
            current_cell,
            scores: self.scores.pointer(),
            labels: self.labels.pointer(),
            distances: self.distances.pointer(),
        };
        let shape = Launch::covering(points.len() * LANES, CELL_THREADS as usize);
        // SAFETY: every point's group is one of those in `cells`, whose arrays agree with each other.
        unsafe { ASSIGN_TO_CELLS.launch(gpu, shape, &arguments) }
    }
}

impl SummaryBackend for CudaSummary {
    fn takes(&self, rows: Rows<'_>) -> bool {
        rows.in_place().is_some() || rows.card().is_some()
    }

    fn load(&mut self, rows: Rows<'_>, workers: Polled) -> Result<()> {
        let gpu = &self.gpu;
        self.labels.resize(gpu, rows.len())?;
        self.distances.resize(gpu, rows.len())?;
        self.rows.upload(gpu, rows, workers)?;
        match self.rows.pack_for(gpu, 1) {
            // The search is then slower, with the same results.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(()),
            packed => packed,
        }
    }

    fn kmeans(&mut self) -> &mut dyn KmeansBackend {
        &mut self.kmeans
    }

    fn assign_to_centres(&mut self, _: Rows<'_>, centres: Points<'_>, tracked: Tracked<'_>) -> Result<()> {
        let results = Results { labels: self.labels.pointer(), distances: self.distances.pointer() };
        self.queue_centre_search(centres, results, tracked)
    }

    fn assign_to_cells(
        &mut self,
        points: Rows<'_>,
        group_centroids: Points<'_>,
        cells: &GroupedCells,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        self.scores.resize(&self.gpu, points.len())?;
        let labels = self.groups.resize(&self.gpu, points.len())?.pointer();
        self.queue_centre_search(group_centroids, Results { labels, distances: DevicePointer::NULL }, tracked)?;
        self.queue_cell_search(points, cells, CurrentCell::ABSENT)
    }

    fn reassign_to_cells(&mut self, points: Rows<'_>, cells: &GroupedCells, _: Polled) -> Result<()> {
        self.queue_cell_search(points, cells, CurrentCell::COMPETES)
    }

    fn assignments(&mut self) -> Result<Assignments<'_>> {
        let labels = self.labels.download(&self.gpu)?;
        let distances = self.distances.download(&self.gpu)?;
        Ok(Assignments { labels, distances })
    }

    fn sum_segments(&mut self, points: Rows<'_>, weights: Option<&[f64]>, segments: &Lists<u32>) -> Result<&[f64]> {
        let gpu = &self.gpu;
        let arguments = SumSegmentsArguments {
            points: self.rows.vectors().values,
            dim: points.dim() as u32,
            weights: upload_weights(gpu, &mut self.weights, weights)?,
            members: self.segment_members.upload(gpu, &segments.items)?.pointer(),
            starts: self.starts.upload(gpu, &segments.starts)?.pointer(),
            segment_count: segments.len() as u32,
            sums: self.sums.resize(gpu, memory::area(segments.len(), points.dim())?)?,
        };
        let threads_per_segment = points.dim().next_multiple_of(WARP_SIZE);
        let shape = Launch::covering(segments.len() * threads_per_segment, SEGMENT_THREADS as usize);
        // SAFETY: the segments name loaded rows, and there is a row of sums for each segment.
        unsafe { SUM_SEGMENTS.launch(gpu, shape, &arguments) }?;

        self.sums.download(gpu)
    }
}

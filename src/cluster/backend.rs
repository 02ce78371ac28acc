//! The steps that touch every point, as a trait for each algorithm. Every back end gives the same bits.

pub(crate) use super::cuda::{MAX_NEAREST, MeanUpdate, Shift};
use super::{
    cell::Cell,
    cpu::{CpuKmeans, CpuSearch, CpuSummary},
    cuda::{CudaKmeans, CudaSearch, CudaSummary, FixedPoint},
    lists::Lists,
    panels::{LANES, Panels},
    points::Points,
    progress::Tracked,
    rows::{Dataset, Rows},
};
use crate::{
    Result, Run,
    runtime::{Gpu, Placeable, Polled, memory},
};

/// The steps of Lloyd's iteration on rows that can be read again. It holds the centres, and the sums of their rows.
pub(crate) trait KmeansBackend: Send {
    /// Checks the rows, and keeps them if it can, with room for `max_centres`. Returns a bound on their magnitudes.
    fn load(&mut self, rows: Rows<'_>, max_centres: usize, workers: Polled) -> Result<f32>;

    /// Turns to `data`, which has the loaded rows or some that were picked from them.
    fn select(&mut self, data: Dataset<'_>, fixed_point: FixedPoint) -> Result<()>;

    fn set_centres(&mut self, centres: Points<'_>) -> Result<()>;

    /// The assignment step: puts each row of the selected `data` in the sums of the first of its nearest centres.
    fn assign(&mut self, data: Dataset<'_>, found: Option<Nearest<'_>>, tracked: Tracked<'_>) -> Result<()>;

    /// The update step: moves each centre to its rows' mean, and on by `momentum` times the way from its last mean.
    /// A centre without rows goes back to its last mean. After `set_centres`, `momentum` must be 0.
    fn move_centres(&mut self, momentum: f32, workers: Polled) -> Result<&[Shift]>;

    /// The means of the last update step.
    fn means(&mut self, workers: Polled) -> Result<Vec<f32>>;

    /// Checks any `rows`, and finds their nearest among any `centres`. The back end's own centres are lost.
    fn find_nearest(
        &mut self,
        rows: Rows<'_>,
        centres: Points<'_>,
        found: Nearest<'_>,
        tracked: Tracked<'_>,
    ) -> Result<()>;

    /// The same among the `means` of the last update step, which the back end may still have.
    fn find_neighbours(&mut self, means: Points<'_>, found: Nearest<'_>, tracked: Tracked<'_>) -> Result<()> {
        self.find_nearest(Rows::of(means), means, found, tracked)
    }
}

impl Placeable for dyn KmeansBackend {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>> {
        Ok(Box::new(CudaKmeans::new(gpu)))
    }

    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>> {
        Ok(Box::new(CpuKmeans::new(run.memory_cap())))
    }
}

/// Room for the `wanted` nearest centres of each row, nearest first, and for the squared distances to them.
pub(crate) struct Nearest<'a> {
    pub wanted: usize,
    pub labels: &'a mut [u32],
    pub distances: &'a mut [f32],
}

impl Nearest<'_> {
    /// That of `count` rows from `first` on.
    pub fn slice(&mut self, first: usize, count: usize) -> Nearest<'_> {
        let range = first * self.wanted..(first + count) * self.wanted;
        Nearest { wanted: self.wanted, labels: &mut self.labels[range.clone()], distances: &mut self.distances[range] }
    }
}

/// The steps of the streaming clusterer. It holds a group, a label and a distance for each point of one block.
pub(crate) trait SummaryBackend: Send {
    /// Whether it works on `rows` as they are. Others must be converted first.
    fn takes(&self, rows: Rows<'_>) -> bool;

    /// Checks and takes the points that the other calls are then given.
    fn load(&mut self, rows: Rows<'_>, workers: Polled) -> Result<()>;

    /// A back end on the same device, for clustering the cells.
    fn kmeans(&mut self) -> &mut dyn KmeansBackend;

    /// Labels each point with the first of its nearest `centres`.
    fn assign_to_centres(&mut self, points: Rows<'_>, centres: Points<'_>, tracked: Tracked<'_>) -> Result<()>;

    /// Puts each point in the group of its nearest centroid, and labels it with the best of that group's `cells`.
    fn assign_to_cells(
        &mut self,
        points: Rows<'_>,
        group_centroids: Points<'_>,
        cells: &GroupedCells,
        tracked: Tracked<'_>,
    ) -> Result<()>;

    /// After [`assign_to_cells`](Self::assign_to_cells), relabels the points whose group has a better one of `cells`.
    fn reassign_to_cells(&mut self, points: Rows<'_>, cells: &GroupedCells, workers: Polled) -> Result<()>;

    fn assignments(&mut self) -> Result<Assignments<'_>>;

    /// A row for each of `segments`: the weighted sum of the rows that it lists, added in order.
    fn sum_segments(&mut self, points: Rows<'_>, weights: Option<&[f64]>, segments: &Lists<u32>) -> Result<&[f64]>;
}

impl Placeable for dyn SummaryBackend {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>> {
        Ok(Box::new(CudaSummary::new(gpu)))
    }

    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>> {
        Ok(Box::new(CpuSummary::new(run.workers()?, run.memory_cap())))
    }
}

/// Each point's label, and its squared distance to the centre or cell with that label.
pub(crate) struct Assignments<'a> {
    pub labels: &'a [u32],
    pub distances: &'a [f32],
}

/// The cells that the points of each group choose from. A cell's score is its squared distance plus its variance,
/// and the least score wins.
///
/// With its variance added, a cell is as far as its average member. Without, in many dimensions a mean is nearer to
/// everything than a single row is, and no new cell could win members.
pub(crate) struct GroupedCells {
    /// The cells' means.
    pub panels: Panels,
    /// Group `g` has the panels from `group_starts[g]` to `group_starts[g + 1]`.
    pub group_starts: Vec<u32>,
    /// One for each lane of each panel. Infinite in unused lanes.
    pub variances: Vec<f32>,
    /// One for each lane of each panel.
    pub labels: Vec<u32>,
}

impl GroupedCells {
    /// Cell `i` of `cells` has the label `first_label + i`.
    pub fn new(cells: &[Cell], dim: usize, group_count: usize, first_label: u32, workers: Polled) -> Result<Self> {
        let groups = memory::collect(cells.iter().map(|cell| cell.group))?;
        let mut group_starts = vec![0];
        let mut lane_cells = Vec::new();
        for members in Lists::by_label(&groups, group_count)?.iter() {
            let padding = members.len().next_multiple_of(LANES) - members.len();
            memory::extend(
                &mut lane_cells,
                members.iter().copied().map(Some).chain(std::iter::repeat_n(None, padding)),
            )?;
            group_starts.push((lane_cells.len() / LANES) as u32);
        }

        let cell_at = |lane: usize| lane_cells[lane].map(|cell| &cells[cell as usize]);
        let mean_at = |lane| cell_at(lane).map(Cell::rounded_mean);
        let variance_at = |lane| cell_at(lane).map_or(f32::INFINITY, |cell| cell.variance() as f32);
        Ok(Self {
            panels: Panels::pack_in_parallel(lane_cells.len() / LANES, dim, workers, mean_at)?,
            group_starts,
            variances: memory::collect((0..lane_cells.len()).map(variance_at))?,
            labels: memory::collect(lane_cells.iter().map(|cell| cell.map_or(0, |cell| first_label + cell)))?,
        })
    }

    pub fn group_count(&self) -> usize {
        self.group_starts.len() - 1
    }
}

/// The steps of streamcluster's local search.
///
/// It holds each point's service cost and the label of its facility, and the *cost table*: what each point would cost
/// at each of some candidate facilities.
pub(crate) trait SearchBackend: Send {
    /// Takes the memory that `load` needs for points of this shape. Points that were loaded before are lost.
    fn allocate(&mut self, rows: usize, dim: usize) -> Result<()>;

    /// Takes the points that the other calls are then given.
    fn load(&mut self, data: WeightedPoints<'_>) -> Result<()>;

    /// Labels each point with the first of the `facilities` that serve it most cheaply.
    fn assign(&mut self, data: WeightedPoints<'_>, facilities: Points<'_>, workers: Polled) -> Result<()>;

    fn costs(&mut self) -> Result<&[f32]>;

    fn labels(&mut self) -> Result<&[u32]>;

    /// Maximum size of the cost table, in bytes.
    fn max_table_bytes(&self) -> Result<usize>;

    /// Fills the cost table, with a row for each point and a column for each candidate.
    fn fill_cost_table(&mut self, data: WeightedPoints<'_>, candidates: Points<'_>, workers: Polled) -> Result<()>;

    /// The changes in service cost if a facility's members moved to each candidate.
    ///
    /// Each label has [`SUMS_PER_LABEL`] rows of [`table_stride`] sums: over the members whose cost would fall, then
    /// over the others. The sums run in row order within each [`segment_rows`] rows, and then over those segments.
    fn sum_cost_changes(&mut self, label_count: usize) -> Result<&[f64]>;

    /// Opens the candidate in `column` as `label`. It takes the points that it serves more cheaply, and those whose
    /// label is marked in `closing`.
    fn open_facility(&mut self, column: usize, label: u32, closing: &[bool]) -> Result<()>;

    /// Applies each list of `updates` to its row of `means`, in order.
    fn running_means(&mut self, data: WeightedPoints<'_>, updates: &Lists<MeanUpdate>, means: &mut [f32])
    -> Result<()>;
}

impl Placeable for dyn SearchBackend {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>> {
        Ok(Box::new(CudaSearch::new(gpu)?))
    }

    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>> {
        Ok(Box::new(CpuSearch::new(run.workers()?, run.memory_cap())))
    }
}

/// The points of one local search, in the order in which they were read.
#[derive(Clone, Copy)]
pub(crate) struct WeightedPoints<'a> {
    pub points: Points<'a>,
    /// All 1 where absent.
    pub weights: Option<&'a [f32]>,
}

impl<'a> WeightedPoints<'a> {
    pub fn unweighted(points: Points<'a>) -> Self {
        Self { points, weights: None }
    }

    #[inline(always)]
    pub fn weight(self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The squared distance of two rows, summed as the original sums it.
    pub fn distance(self, row: usize, other: usize) -> f32 {
        let pairs = self.points.row(row).iter().zip(self.points.row(other));
        pairs.fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b))
    }

    /// What it costs to serve `row` from a facility at the row `facility`.
    pub fn cost(self, row: usize, facility: usize) -> f32 {
        self.distance(row, facility) * self.weight(row)
    }
}

/// The decreases and the increases of [`SearchBackend::sum_cost_changes`].
pub(crate) const SUMS_PER_LABEL: usize = 2;

/// The length of a row of the cost table.
pub(crate) fn table_stride(candidate_count: usize) -> usize {
    candidate_count.next_multiple_of(LANES)
}

/// The rows that share partial sums of cost changes. It grows with the labels, which keeps the partial sums far
/// smaller than the cost table.
pub(crate) fn segment_rows(label_count: usize) -> usize {
    const MIN_ROWS_PER_LABEL: usize = 64;
    const ROW_MULTIPLE: usize = 2048;
    (MIN_ROWS_PER_LABEL * label_count).next_multiple_of(ROW_MULTIPLE)
}

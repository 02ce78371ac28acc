//! A summary of a stream in bounded memory: some cells for each centre, in about k groups.
//!
//! A point joins the best cell of the group whose centroid is nearest. So it is compared with little more than k
//! centres, and the cells lose nothing about the clustering that the groups stand for.

use super::{
    Options,
    assignment::assign_block,
    block::Block,
    decay::{Decay, share_after},
    feed::Sink,
    moments::Moments,
    reduction::reduce,
    solving::{CellRows, start_from},
};
use crate::{
    Result,
    cluster::{
        backend::{KmeansBackend, Nearest, SummaryBackend},
        cell::{Cell, expect_memory, make_cells},
        distance::Distance,
        kmeans::{Plan, Random, Start},
        lists::Lists,
        points::Points,
        progress::{Tracked, search_work},
        validation::MIN_WEIGHT,
    },
    runtime::{Polled, memory},
};

/// The cells are grouped again when there are this many times as many as the options ask for,
const MAX_CELL_GROWTH: usize = 2;
/// or when the stream has become this many times as long as at the last grouping, or half of that is forgotten.
const MAX_STREAM_GROWTH: u64 = 4;

#[derive(Debug)]
pub(crate) struct Summary {
    pub options: Options,
    /// Each has a weight above zero, and their groups are numbered from 0 without gaps.
    pub cells: Vec<Cell>,
    pub rows: u64,
    /// The number of rows when the cells were last grouped.
    pub grouped_at: u64,
}

impl Summary {
    pub(super) fn new(options: Options) -> Self {
        Self { options, cells: Vec::new(), rows: 0, grouped_at: 0 }
    }

    /// Makes each row a cell of its own in the nearest group, which loses nothing.
    pub(super) fn add_rows_as_cells(
        &mut self,
        backend: &mut dyn KmeansBackend,
        block: Block<'_>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        let dim = self.options.dim;
        let mut groups = memory::zeroed(block.len())?;
        if !self.cells.is_empty() && block.len() > 0 {
            let centroids = self.group_centroids(tracked.workers)?;
            let found = Nearest { wanted: 1, labels: &mut groups, distances: &mut memory::zeroed(block.len())? };
            backend.find_nearest(block.rows, Points::new(&centroids, dim), found, tracked)?;
        }

        let decay = Decay::over(block, self.options.half_life)?;
        let block = decay.applied_to(block);
        let weighted = block.select(block.weighted_rows()?, tracked.workers)?;
        let cell_at = |index| Some(Cell { group: groups[weighted.row(index)], ..weighted.cell(index) });
        let cells = make_cells(weighted.len(), dim, cell_at, tracked.workers)?;
        self.extend(cells, block.len() as u64);
        Ok(())
    }

    /// Takes in the summary of rows that come after this one's.
    pub(super) fn append(&mut self, mut later: Self) -> Result<()> {
        expect_memory(self.cells.len() + later.cells.len(), self.options.dim)?;
        let group_count = self.group_count() as u32;
        for cell in &mut later.cells {
            cell.representative_row += self.rows;
            cell.group += group_count;
        }
        self.extend(later.cells, later.rows);
        Ok(())
    }

    /// Adds the cells of `rows` later rows.
    fn extend(&mut self, cells: Vec<Cell>, rows: u64) {
        let share = share_after(rows, self.options.half_life);
        self.cells.iter_mut().for_each(|cell| cell.fade(share));
        self.cells.extend(cells);
        self.rows += rows;
        self.drop_empty_cells();
    }

    /// Those are seeds and new cells that won no rows, and cells whose rows are forgotten.
    fn drop_empty_cells(&mut self) {
        self.cells.retain(|cell| cell.weight >= MIN_WEIGHT);
        self.renumber_groups();
    }

    /// The random numbers for a step at this point of the stream.
    pub(super) fn random(&self) -> Random {
        Random::at(self.options.seed, self.rows)
    }

    /// The group of each cell.
    pub(super) fn groups(&self) -> Vec<u32> {
        self.cells.iter().map(|cell| cell.group).collect()
    }

    pub(super) fn group_count(&self) -> usize {
        self.cells.iter().map(|cell| cell.group as usize + 1).max().unwrap_or(0)
    }

    /// A row for each group: the weighted mean of its cells.
    pub(super) fn group_centroids(&self, workers: Polled) -> Result<Vec<f32>> {
        const VALUES_PER_TASK: usize = 1 << 10;
        let dim = self.options.dim;
        let members = Lists::by_label(&self.groups(), self.group_count())?;
        let mut centroids = memory::zeroed(members.len() * dim)?;
        workers.for_each_chunk(&mut centroids, VALUES_PER_TASK.div_ceil(dim) * dim, |start, centroids| {
            let mut sums = vec![0.0; dim];
            for (centroid, group) in centroids.chunks_exact_mut(dim).zip(start / dim..) {
                sums.fill(0.0);
                let mut total_weight = 0.0;
                for cell in members.list(group).iter().map(|&cell| &self.cells[cell as usize]) {
                    // Seeds have no weight yet.
                    let weight = if cell.weight > 0.0 { cell.weight } else { 1.0 };
                    total_weight += weight;
                    sums.iter_mut().zip(&cell.mean).for_each(|(sum, mean)| *sum += weight * mean);
                }
                centroid.iter_mut().zip(&sums).for_each(|(value, sum)| *value = (sum / total_weight) as f32);
            }
        })?;
        Ok(centroids)
    }

    /// Numbers the groups from 0 without gaps, keeping their order.
    pub fn renumber_groups(&mut self) {
        let mut used = self.groups();
        used.sort_unstable();
        used.dedup();
        if used.last().is_some_and(|&last| last as usize >= used.len()) {
            for cell in &mut self.cells {
                cell.group = used.partition_point(|&group| group < cell.group) as u32;
            }
        }
    }

    /// About the work of [`regroup`](Self::regroup).
    pub(super) fn regrouping_work(&self) -> f64 {
        Plan::for_cells(self.options.cells(), self.options.dim, self.options.k_max, Start::Warm(&[])).rough().work()
    }

    /// Groups the cells by k-means, and merges cells until there are no more than the options ask for.
    /// If the back end fails, nothing has changed.
    pub(super) fn regroup(&mut self, backend: &mut dyn KmeansBackend, tracked: Tracked<'_>) -> Result<()> {
        let Options { dim, k_max, .. } = self.options;
        let workers = tracked.workers;
        // Seeds are all in one group.
        let centroids = if self.group_count() > 1 { self.group_centroids(workers)? } else { Vec::new() };
        let rows = CellRows::new(self.cells.len(), |cell| &self.cells[cell], Distance::Euclidean, workers)?;
        let plan = rows.plan(k_max, start_from(Points::new(&centroids, dim), k_max)).rough();
        let groups = rows.labels(backend, &plan, &mut self.random(), tracked)?;
        drop(rows);

        self.cells.iter_mut().zip(groups).for_each(|(cell, group)| cell.group = group);
        self.renumber_groups();
        self.grouped_at = self.rows;
        reduce(self, workers)
    }

    fn is_due_for_regrouping(&self) -> bool {
        let has_too_many_cells = self.cells.len() > MAX_CELL_GROWTH * self.options.cells();
        let has_grown = self.rows / MAX_STREAM_GROWTH >= self.grouped_at;
        let has_forgotten = (1..=self.rows.saturating_sub(self.grouped_at)).contains(&self.options.half_life);
        !self.cells.is_empty() && (has_too_many_cells || has_grown || has_forgotten)
    }

    /// This empty summary with its seeds: cells without weight, on rows from all over `block`, in groups.
    /// `None` if no row has a weight.
    fn seeded(&self, backend: &mut dyn KmeansBackend, block: Block<'_>, tracked: Tracked<'_>) -> Result<Option<Self>> {
        let weighted_rows = block.weighted_rows()?;
        if weighted_rows.is_empty() {
            return Ok(None);
        }

        // A stratified sample, since a fixed stride could keep step with a period in the data.
        let seed_count = weighted_rows.len().min(self.options.cells());
        let draws = Random::at(!self.options.seed, self.rows).row_draws();
        let row_in = |stratum: usize| {
            let quantile = (stratum as f64 + draws.of(stratum)) / seed_count as f64;
            let index = ((quantile * weighted_rows.len() as f64) as usize).min(weighted_rows.len() - 1);
            weighted_rows[index]
        };
        let seeds = block.select(memory::collect((0..seed_count).map(row_in))?, tracked.workers)?;
        let seed_at = |index| Some(seeds.cell(index));

        let mut seeded = Self { cells: make_cells(seed_count, self.options.dim, seed_at, tracked.workers)?, ..*self };
        seeded.regroup(backend, tracked)?;
        // The seeds' own rows are counted when the block is assigned, and the groups are then found again.
        seeded.cells.iter_mut().for_each(|cell| cell.weight = 0.0);
        seeded.grouped_at = 0;
        Ok(Some(seeded))
    }

    /// Adds each row to a cell. If the back end fails, nothing has changed.
    fn absorb(
        &mut self,
        backend: &mut dyn SummaryBackend,
        block: Block<'_>,
        earlier_share: f64,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        let new_cells = assign_block(self, earlier_share, backend, block, tracked)?;
        let moments = Moments::of(backend, block, self.cells.len() + new_cells.len(), tracked.workers)?;

        self.cells.extend(new_cells);
        let write_centre = |cell: &Cell, _, centre: &mut [f32]| cell.write_centre(Distance::Euclidean, centre);
        moments.add_to(&mut self.cells, earlier_share, write_centre, tracked.workers)?;
        self.drop_empty_cells();
        Ok(())
    }
}

impl Sink for Summary {
    fn rows(&self) -> u64 {
        self.rows
    }

    /// Blocks double, so that the cells settle early, when that is cheap.
    fn block_rows(&self, first_row: u64) -> usize {
        let min_rows = self.options.first_block_rows() as u64;
        let max_rows = self.options.largest_block_rows() as u64;
        first_row.clamp(min_rows, max_rows) as usize
    }

    fn work(&self, rows: usize) -> f64 {
        let earlier_rows = self.rows.max(self.options.first_block_rows() as u64);
        let growth = (self.rows + rows as u64) / earlier_rows;
        let regroupings = growth.max(1).ilog(MAX_STREAM_GROWTH) + if self.cells.is_empty() { 2 } else { 0 };
        search_work(rows, self.options.k_max, self.options.dim) + f64::from(regroupings) * self.regrouping_work()
    }

    fn peak_cells(&self) -> usize {
        self.cells.len() + self.options.cells()
    }

    fn duplicate(&self, workers: Polled) -> Result<Self> {
        let copy = |index: usize| Some(self.cells[index].clone());
        Ok(Self { cells: make_cells(self.cells.len(), self.options.dim, copy, workers)?, ..*self })
    }

    fn add_block(&mut self, backend: &mut dyn SummaryBackend, block: Block<'_>, tracked: Tracked<'_>) -> Result<()> {
        if self.is_due_for_regrouping() {
            self.regroup(backend.kmeans(), tracked)?;
        }

        let decay = Decay::over(block, self.options.half_life)?;
        let block = decay.applied_to(block);
        if !self.cells.is_empty() {
            self.absorb(backend, block, decay.earlier_share, tracked)?;
        } else if let Some(mut seeded) = self.seeded(backend.kmeans(), block, tracked)? {
            seeded.absorb(backend, block, decay.earlier_share, tracked)?;
            *self = seeded;
        }
        self.rows += block.len() as u64;
        Ok(())
    }
}

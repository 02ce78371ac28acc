//! Gives each point of a block a cell of the summary.
//!
//! Points that fit badly start new cells. They are drawn in proportion to their cost, in rounds, as in k-means||.

use super::{block::Block, summary::Summary};
use crate::{
    Result,
    cluster::{
        backend::{GroupedCells, SummaryBackend},
        cell::{Cell, make_cells},
        kmeans::Random,
        points::Points,
        progress::Tracked,
    },
    runtime::{Polled, memory},
};

/// A block gets another round of new cells whenever the last one halved the cost, up to this many.
const MAX_ROUNDS: usize = 16;

/// Has the back end label each row of `block` with a cell, and returns the new cells, which have no rows yet. Their
/// labels follow those of the summary's cells, whose weights count `earlier_share` times.
pub(super) fn assign_block(
    summary: &Summary,
    earlier_share: f64,
    backend: &mut dyn SummaryBackend,
    block: Block<'_>,
    tracked: Tracked<'_>,
) -> Result<Vec<Cell>> {
    let dim = summary.options.dim;
    let workers = tracked.workers;
    let centroids = summary.group_centroids(workers)?;
    let centroids = Points::new(&centroids, dim);
    let cells = GroupedCells::new(&summary.cells, dim, centroids.len(), 0, workers)?;
    backend.assign_to_cells(block.rows, centroids, &cells, tracked)?;
    drop(cells);

    let scatter = earlier_share * summary.cells.iter().map(|cell| cell.scatter).sum::<f64>();
    start_new_cells(summary, scatter, backend, block, workers)
}

/// Makes cells on costly rows, and moves to them the points that they suit better.
fn start_new_cells(
    summary: &Summary,
    summary_scatter: f64,
    backend: &mut dyn SummaryBackend,
    block: Block<'_>,
    workers: Polled,
) -> Result<Vec<Cell>> {
    let dim = summary.options.dim;
    let mut new_cells: Vec<Cell> = Vec::new();
    let mut random = summary.random();
    // The cost that another round needs: half of that before the last one.
    let mut max_cost = f64::INFINITY;

    for _ in 0..MAX_ROUNDS {
        // In a long stream the cells' scatter decides, with no look at the rows.
        if summary_scatter > max_cost {
            break;
        }
        workers.poll()?;
        let assigned = backend.assignments()?;
        let row_costs = RowCosts::new(block, assigned.distances, workers)?;
        let cost = summary_scatter + row_costs.total();
        if cost == 0.0 || cost > max_cost {
            break;
        }
        max_cost = cost / 2.0;

        // A block with all of the cost starts half as many cells as the summary should have.
        let cost_per_new_cell = 2.0 * cost / summary.options.cells() as f64;
        let rows = row_costs.sample(cost_per_new_cell, &mut random);
        if rows.is_empty() {
            break;
        }

        let drawn = block.select(rows, workers)?;
        let labelled =
            |label: usize| summary.cells.get(label).unwrap_or_else(|| &new_cells[label - summary.cells.len()]);
        let cell_at = |index: usize| {
            let group = labelled(assigned.labels[drawn.row(index)] as usize).group;
            Some(Cell { weight: 0.0, group, ..drawn.cell(index) })
        };
        let cells = make_cells(drawn.len(), dim, cell_at, workers)?;

        let first_label = (summary.cells.len() + new_cells.len()) as u32;
        let grouped = GroupedCells::new(&cells, dim, summary.group_count(), first_label, workers)?;
        backend.reassign_to_cells(block.rows, &grouped, workers)?;
        new_cells.extend(cells);
    }
    Ok(new_cells)
}

/// The cost of each row of a block, with sums over short chunks of rows to skip ahead by.
struct RowCosts<'a> {
    block: Block<'a>,
    distances: &'a [f32],
    chunk_costs: Vec<f64>,
}

impl<'a> RowCosts<'a> {
    const CHUNK_ROWS: usize = 16;

    fn new(block: Block<'a>, distances: &'a [f32], workers: Polled) -> Result<Self> {
        const CHUNKS_PER_TASK: usize = 2048;
        let costs = Self { block, distances, chunk_costs: Vec::new() };
        let mut chunk_costs = memory::zeroed(distances.len().div_ceil(Self::CHUNK_ROWS))?;
        workers.for_each_chunk(&mut chunk_costs, CHUNKS_PER_TASK, |first, chunk_costs| {
            for (cost, chunk) in chunk_costs.iter_mut().zip(first..) {
                *cost = costs.rows_of(chunk).map(|row| costs.of(row)).sum();
            }
        })?;
        Ok(Self { chunk_costs, ..costs })
    }

    #[inline(always)]
    fn rows_of(&self, chunk: usize) -> std::ops::Range<usize> {
        let first = chunk * Self::CHUNK_ROWS;
        first..self.distances.len().min(first + Self::CHUNK_ROWS)
    }

    #[inline(always)]
    fn of(&self, row: usize) -> f64 {
        self.block.weight(row) * f64::from(self.distances[row])
    }

    fn total(&self) -> f64 {
        self.chunk_costs.iter().sum()
    }

    /// Systematic sampling with jitter: a row for about every `interval` of cost. A row that costs more than one and a
    /// half intervals is always drawn.
    fn sample(&self, interval: f64, random: &mut Random) -> Vec<u32> {
        let mut sample = Vec::new();
        let mut cost_until_next = interval * random.fraction();
        for (chunk, &chunk_cost) in self.chunk_costs.iter().enumerate() {
            if chunk_cost <= cost_until_next {
                cost_until_next -= chunk_cost;
                continue;
            }
            for row in self.rows_of(chunk) {
                cost_until_next -= self.of(row);
                if cost_until_next < 0.0 {
                    sample.push(row as u32);
                    cost_until_next = interval * (0.5 + random.fraction());
                }
            }
        }
        sample
    }
}

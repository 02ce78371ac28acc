//! Ward's method: agglomerative clustering that always merges the two cells that add the least scatter.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::cell::Cell;
use crate::{Result, runtime::Polled};

const CELLS_PER_TASK: usize = 8;

/// A cell and its nearest neighbour, when that was last looked for. Pairs order by cost, then by index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    /// The bits of a cost that is not negative order as the cost does.
    cost_bits: u64,
    cell: u32,
    neighbour: u32,
}

/// One step of an agglomeration.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    /// The scatter that it adds.
    pub cost: f64,
    from: u32,
    into: u32,
}

/// The first `count` merges of `cells`, or all if there are fewer. The work grows with the square of the cells.
pub(super) fn cheapest_merges(cells: Vec<Cell>, count: usize, workers: Polled) -> Result<Vec<Merge>> {
    let mut agglomeration = Agglomeration::new(cells, workers)?;
    let mut merges = Vec::new();
    while merges.len() < count
        && let Some(Pair { cost_bits, cell, neighbour }) = agglomeration.pop_cheapest()
    {
        workers.poll()?;
        let merge = Merge { cost: f64::from_bits(cost_bits), from: cell, into: neighbour };
        merge.apply(&mut agglomeration.cells);
        agglomeration.remaining.retain(|&other| other != cell);
        merges.push(merge);
    }
    Ok(merges)
}

/// What is left of `cells` after the first of their [`cheapest_merges`].
pub(super) fn after_merges(cells: Vec<Cell>, merges: &[Merge]) -> Vec<Cell> {
    let mut cells: Vec<_> = cells.into_iter().map(Some).collect();
    merges.iter().for_each(|merge| merge.apply(&mut cells));
    cells.into_iter().flatten().collect()
}

impl Merge {
    fn apply(&self, cells: &mut [Option<Cell>]) {
        if let Some(from) = cells[self.from as usize].take()
            && let Some(into) = &mut cells[self.into as usize]
        {
            into.merge(&from);
        }
    }
}

struct Agglomeration {
    /// `None` for a cell that has been merged into another.
    cells: Vec<Option<Cell>>,
    remaining: Vec<u32>,
    queue: BinaryHeap<Reverse<Pair>>,
}

impl Agglomeration {
    fn new(cells: Vec<Cell>, workers: Polled) -> Result<Self> {
        let remaining = (0..cells.len() as u32).collect();
        let cells = cells.into_iter().map(Some).collect();
        let mut agglomeration = Self { cells, remaining, queue: BinaryHeap::new() };

        let mut pairs = vec![None; agglomeration.cells.len()];
        workers.for_each_chunk(&mut pairs, CELLS_PER_TASK, |first, pairs| {
            for (pair, cell) in pairs.iter_mut().zip(first as u32..) {
                *pair = agglomeration.nearest_neighbour(cell);
            }
        })?;
        agglomeration.queue = pairs.into_iter().flatten().map(Reverse).collect();
        Ok(agglomeration)
    }

    /// No merge makes another cheaper than it was. So the cost of a stale pair is a lower bound, and the pair need not
    /// be renewed until it comes to the front of the queue.
    fn pop_cheapest(&mut self) -> Option<Pair> {
        loop {
            let Reverse(queued) = self.queue.pop()?;
            if self.pair(queued.cell, queued.neighbour) == Some(queued) {
                return Some(queued);
            }

            let Some(renewed) = self.nearest_neighbour(queued.cell) else { continue };
            if self.queue.peek().is_none_or(|Reverse(next)| renewed.cost_bits <= next.cost_bits) {
                return Some(renewed);
            }
            self.queue.push(Reverse(renewed));
        }
    }

    /// The pair at its present cost, or `None` if either cell is gone.
    fn pair(&self, cell: u32, neighbour: u32) -> Option<Pair> {
        let first = self.cells[cell as usize].as_ref()?;
        let second = self.cells[neighbour as usize].as_ref()?;
        Some(Pair { cost_bits: first.merge_cost(second).to_bits(), cell, neighbour })
    }

    fn nearest_neighbour(&self, cell: u32) -> Option<Pair> {
        self.cells[cell as usize].as_ref()?;
        self.remaining.iter().filter(|&&other| other != cell).filter_map(|&other| self.pair(cell, other)).min()
    }
}

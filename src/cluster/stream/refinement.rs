//! One of Lloyd's iterations, over a stream that is read again.

use super::{Options, block::Block, clusters::Clusters, decay::Decay, feed::Sink, moments::Moments};
use crate::{
    Result,
    cluster::{
        backend::SummaryBackend,
        cell::{Cell, make_cells},
        points::Points,
        progress::{Tracked, search_work},
    },
    runtime::{Polled, memory},
};

pub(super) struct LloydPass {
    options: Options,
    /// The centres that the pass started with.
    centres: Vec<f32>,
    /// The points so far that are nearest to each centre. A cluster that gets none keeps its mean.
    pub clusters: Vec<Cell>,
    rows: u64,
}

impl LloydPass {
    pub fn new(options: Options, from: &Clusters, workers: Polled) -> Result<Self> {
        let emptied = |index: usize| Some(Cell { weight: 0.0, scatter: 0.0, ..from.cells[index].clone() });
        let clusters = make_cells(from.cells.len(), options.dim, emptied, workers)?;
        Ok(Self { options, centres: memory::copied(from.clustering.centres())?, clusters, rows: 0 })
    }
}

impl Sink for LloydPass {
    fn rows(&self) -> u64 {
        self.rows
    }

    fn block_rows(&self, _first_row: u64) -> usize {
        self.options.largest_block_rows()
    }

    fn work(&self, rows: usize) -> f64 {
        search_work(rows, self.clusters.len(), self.options.dim)
    }

    fn peak_cells(&self) -> usize {
        self.clusters.len()
    }

    fn duplicate(&self, workers: Polled) -> Result<Self> {
        let copy = |index: usize| Some(self.clusters[index].clone());
        let clusters = make_cells(self.clusters.len(), self.options.dim, copy, workers)?;
        Ok(Self { centres: memory::copied(&self.centres)?, clusters, ..*self })
    }

    fn add_block(&mut self, backend: &mut dyn SummaryBackend, block: Block<'_>, tracked: Tracked<'_>) -> Result<()> {
        let decay = Decay::over(block, self.options.half_life)?;
        let block = decay.applied_to(block);
        let centres = Points::new(&self.centres, block.rows.dim());
        backend.assign_to_centres(block.rows, centres, tracked)?;

        let moments = Moments::of(backend, block, centres.len(), tracked.workers)?;
        let write_centre = |_: &Cell, label, centre: &mut [f32]| centre.copy_from_slice(centres.row(label));
        moments.add_to(&mut self.clusters, decay.earlier_share, write_centre, tracked.workers)?;
        self.rows += block.len() as u64;
        Ok(())
    }
}

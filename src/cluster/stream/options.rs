//! What a clusterer is asked for, and the sizes that follow from it.

use crate::{
    Result,
    cluster::{
        distance::Distance,
        validation::{check_dim, check_k},
    },
    error::ensure,
};

const MAX_CENTRES: usize = 1 << 16;
/// A cell takes 12 bytes for each coordinate, and at its fullest a summary has several times its usual cells.
const MAX_SUMMARY_VALUES: usize = 1 << 27;
/// A cell of few dimensions still has its bookkeeping, so it counts as this many values.
const MIN_VALUES_PER_CELL: usize = 64;
const MIN_CELLS_PER_CENTRE: usize = 4;
const DEFAULT_CELLS_PER_CENTRE: usize = 16;
const MIN_DEFAULT_CELLS: usize = 512;
const MIN_FIRST_BLOCK_ROWS: usize = 8192;
const MAX_BLOCK_VALUES: usize = 1 << 26;
const MAX_BLOCK_ROWS: usize = 1 << 19;

/// What a [`Clusterer`](super::Clusterer) is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) dim: usize,
    pub(crate) k_min: usize,
    pub(crate) k_max: usize,
    pub(crate) seed: u64,
    pub(crate) summary_size: usize,
    pub(crate) distance: Distance,
    pub(crate) half_life: u64,
}

impl Options {
    /// Exactly `k` centres for points of `dim` coordinates, with the seed 0.
    pub fn new(dim: usize, k: usize) -> Self {
        Self { dim, k_min: k, k_max: k, seed: 0, summary_size: 0, distance: Distance::Euclidean, half_life: 0 }
    }

    /// Allows up to `k_max` centres. The number is then the one that separates the clusters best.
    pub fn up_to(self, k_max: usize) -> Self {
        Self { k_max, ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the cells that the summary shrinks to when it has filled, at least four for each centre. More give better
    /// clusters and take longer. 0 means sixteen for each centre, and at least 512.
    pub fn summary_size(self, cells: usize) -> Self {
        Self { summary_size: cells, ..self }
    }

    /// Sets the distance.
    pub fn distance(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    /// Makes the stream forget: a row's weight halves with each `rows` rows that come after it. 0 means never.
    pub fn half_life(self, rows: u64) -> Self {
        Self { half_life: rows, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { dim, k_min, k_max, .. } = *self;
        check_dim(dim)?;
        check_k(k_min, k_max, MAX_CENTRES)?;
        let cells = self.cells();
        let min_cells = MIN_CELLS_PER_CENTRE * k_max;
        let max_cells = MAX_SUMMARY_VALUES / dim.max(MIN_VALUES_PER_CELL);
        ensure!(
            cells >= min_cells,
            InvalidArgument,
            "the summary size is {cells}, but must be at least 4 k = {min_cells}"
        );
        ensure!(
            cells <= max_cells,
            Limit,
            "a summary of {cells} cells is too large for {dim} dimensions: lower k or the summary size to {max_cells} \
             cells"
        );
        Ok(())
    }

    /// The cells that a full summary shrinks to.
    pub(crate) fn cells(&self) -> usize {
        match self.summary_size {
            0 => (DEFAULT_CELLS_PER_CENTRE * self.k_max).max(MIN_DEFAULT_CELLS),
            cells => cells,
        }
    }

    /// A stream shorter than this is kept whole.
    pub(crate) fn first_block_rows(&self) -> usize {
        (2 * self.cells()).max(MIN_FIRST_BLOCK_ROWS).min(self.largest_block_rows())
    }

    pub(crate) fn largest_block_rows(&self) -> usize {
        (MAX_BLOCK_VALUES / self.dim).min(MAX_BLOCK_ROWS).max(2 * self.cells())
    }
}

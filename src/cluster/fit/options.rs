//! What a fit is asked for.

use crate::{
    Result,
    cluster::{distance::Distance, rows::Rows, validation::check_k},
    error::ensure,
};

const MAX_CENTRES: usize = 1 << 22;
const MAX_RESTARTS: usize = 1 << 16;

/// What [`fit`](super::fit) is to find. Small problems get more restarts and a tighter tolerance by default.
#[derive(Clone, Copy, Debug)]
pub struct FitOptions<'a> {
    pub(crate) k_min: usize,
    pub(crate) k_max: usize,
    pub(crate) seed: u64,
    pub(crate) distance: Distance,
    pub(crate) restarts: usize,
    pub(crate) max_iterations: usize,
    pub(crate) tolerance: Option<f64>,
    pub(crate) start: Option<Rows<'a>>,
}

impl<'a> FitOptions<'a> {
    /// Exactly `k` centres under the Euclidean distance, with the seed 0.
    pub fn new(k: usize) -> Self {
        let distance = Distance::Euclidean;
        Self { k_min: k, k_max: k, seed: 0, distance, restarts: 0, max_iterations: 0, tolerance: None, start: None }
    }

    /// Allows up to `k_max` centres. The number is then the one that separates the clusters best.
    pub fn up_to(self, k_max: usize) -> Self {
        Self { k_max, ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the distance.
    pub fn distance(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    /// Sets the number of runs from different seeds, of which the best is kept. 0 means from 1 to 8, by the size.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the maximum number of Lloyd's iterations over all rows in one descent. 0 means 100.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when moving the centres to their means would save no more than this share of the cost. With 0, only a
    /// fixed point or the maximum of iterations stops it. The default is 0.0004 or less.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Makes one run of plain Lloyd's iteration from these k centres, which keep their order.
    pub fn start(self, centres: Rows<'a>) -> Self {
        Self { start: Some(centres), ..self }
    }

    pub(crate) fn check(&self, dim: usize) -> Result<()> {
        check_k(self.k_min, self.k_max, MAX_CENTRES)?;
        let Self { k_min, k_max, restarts, .. } = *self;
        ensure!(restarts <= MAX_RESTARTS, Limit, "restarts is {restarts}, but may be at most {MAX_RESTARTS}");
        if let Some(tolerance) = self.tolerance {
            ensure!(
                (0.0..=1.0).contains(&tolerance),
                InvalidArgument,
                "the tolerance is {tolerance}, but must be from 0 to 1"
            );
        }

        let Some(start) = self.start else { return Ok(()) };
        ensure!(
            start.dim() == dim,
            InvalidArgument,
            "the starting centres have {} columns, but the rows have {dim}",
            start.dim()
        );
        ensure!(k_min == k_max, InvalidArgument, "starting centres need one k, not a range");
        ensure!(start.len() == k_min, InvalidArgument, "there are {} starting centres, but k is {k_min}", start.len());
        ensure!(restarts <= 1, InvalidArgument, "starting centres allow one run, not {restarts} restarts");
        Ok(())
    }
}

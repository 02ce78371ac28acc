//! Weighted k-means on cells.

use crate::{
    Result,
    cluster::{
        backend::KmeansBackend,
        cell::{Cell, centres_of},
        distance::Distance,
        kmeans::{self, Plan, Random, Start},
        points::Points,
        progress::Tracked,
        rows::{Dataset, Rows},
        validation::MIN_WEIGHT,
    },
    runtime::{Polled, memory},
};

/// A weighted row for each of one or more cells.
pub(super) struct CellRows {
    centres: Vec<f32>,
    weights: Vec<f64>,
    distance: Distance,
}

impl CellRows {
    pub fn new<'a>(
        count: usize,
        cell_at: impl Fn(usize) -> &'a Cell + Sync,
        distance: Distance,
        workers: Polled,
    ) -> Result<Self> {
        // Under cosine, a cell's rows pull on a centre as hard as their sum is long.
        let weight_of = |cell: &Cell| match distance {
            Distance::Euclidean => cell.weight,
            Distance::Cosine => (cell.weight * cell.mean_length()).max(MIN_WEIGHT),
        };
        let weights = memory::collect((0..count).map(|index| weight_of(cell_at(index))))?;
        Ok(Self { centres: centres_of(count, cell_at, distance, workers)?, weights, distance })
    }

    fn dim(&self) -> usize {
        self.centres.len() / self.weights.len()
    }

    pub fn plan<'a>(&self, k: usize, start: Start<'a>) -> Plan<'a> {
        Plan::for_cells(self.weights.len(), self.dim(), k, start)
    }

    /// The cluster of each cell.
    pub fn labels(
        &self,
        backend: &mut dyn KmeansBackend,
        plan: &Plan<'_>,
        random: &mut Random,
        tracked: Tracked<'_>,
    ) -> Result<Vec<u32>> {
        let rows = Rows::of(Points::new(&self.centres, self.dim())).under(self.distance);
        let data = Dataset { rows, weights: Some(&self.weights) };
        Ok(kmeans::solve(backend, data, plan, random, tracked)?.partition.labels)
    }
}

/// Starts from `centres` unless there are none, or more than `k`.
pub(super) fn start_from(centres: Points<'_>, k: usize) -> Start<'_> {
    if (1..=k).contains(&centres.len()) { Start::Warm(centres.values) } else { Start::Seeded }
}

//! The result of k-means.

use super::{
    cell::{Cell, centres_of},
    distance::Distance,
    kmeans::Totals,
};
use crate::{Result, runtime::Polled};

/// Centres, and what each stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    dim: usize,
    centres: Vec<f32>,
    weights: Vec<f64>,
    representatives: Vec<u64>,
    cost: f64,
    /// The score of each k that a range was tried at, ascending.
    pub(super) scores: Vec<(usize, f64)>,
}

impl Clustering {
    /// A centre for each cell.
    pub(super) fn of_cells(cells: &[Cell], dim: usize, distance: Distance, workers: Polled) -> Result<Self> {
        Ok(Self {
            dim,
            centres: centres_of(cells.len(), |index| &cells[index], distance, workers)?,
            weights: cells.iter().map(|cell| cell.weight).collect(),
            representatives: cells.iter().map(|cell| cell.representative_row).collect(),
            cost: cells.iter().fold(0.0, |cost, cell| cost + cell.cost(distance)),
            scores: Vec::new(),
        })
    }

    /// `clusters` are the totals of the rows that are nearest to each of `centres`.
    pub(super) fn of_totals(centres: Vec<f32>, clusters: &[Totals], distance: Distance) -> Self {
        let squared_cost: f64 = clusters.iter().map(|cluster| cluster.cost).sum();
        Self {
            dim: centres.len() / clusters.len(),
            centres,
            weights: clusters.iter().map(|cluster| cluster.weight).collect(),
            representatives: clusters.iter().map(|cluster| cluster.nearest_row as u64).collect(),
            cost: squared_cost * f64::from(distance.share_of_squared()),
            scores: Vec::new(),
        }
    }

    /// The number of centres. It is below the minimum that was asked for only if there are fewer distinct points.
    pub fn k(&self) -> usize {
        self.weights.len()
    }

    /// The number of coordinates in a centre.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// A row for each centre.
    pub fn centres(&self) -> &[f32] {
        &self.centres
    }

    /// The weight of each centre's points.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// For each centre, a row that lies near it, counted from 0.
    pub fn representatives(&self) -> &[u64] {
        &self.representatives
    }

    /// After a range of k, each one that was tried with its score. The highest was taken.
    #[doc(hidden)]
    pub fn scores_by_k(&self) -> &[(usize, f64)] {
        &self.scores
    }

    /// The weighted sum of the [distances](Distance) from the points to the centres that count them. In a stream some
    /// may have a nearer centre, so there this is an upper bound, and refining closes the gap.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

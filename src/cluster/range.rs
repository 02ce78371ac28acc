//! The choice of k from a range, by Calinski and Harabasz's ratio of the variance between clusters to that within them.
//!
//! That ratio suits many dimensions. In d of them, cutting one group of n rows into k parts lowers its scatter by
//! about `k^(-2/d) (1 - k/n)^(1 + 2/d)`, which on a line or for few rows outweighs the ratio's own penalty. So the
//! score is corrected for both.

use super::{
    cell::Cell,
    ward::{after_merges, cheapest_merges},
};
use crate::{
    Result,
    runtime::{Polled, memory},
};

/// The clusters whose neighbours are looked at.
const SAMPLED_CLUSTERS: usize = 32;
/// Clusters lie on a line if the directions to their neighbours have this mean squared cosine. In a plane it is 1/2.
const MIN_SQUARED_COSINE_OF_LINE: f64 = 0.85;

/// Each k with its score, ascending.
pub(super) type Scores = Vec<(usize, f64)>;

pub(super) struct BestK {
    pub clusters: Vec<Cell>,
    pub scores: Scores,
}

/// Merges `clusters` of `rows` rows by Ward's method, to the number from `k_min` up that has the greatest score.
pub(super) fn merge_to_best_k(clusters: Vec<Cell>, k_min: usize, rows: u64, workers: Polled) -> Result<BestK> {
    // The ratio is not defined for one cluster.
    let max_merges = clusters.len().saturating_sub(k_min.max(2));
    if max_merges == 0 {
        return Ok(BestK { clusters, scores: Vec::new() });
    }
    let merges = cheapest_merges(clusters.clone(), max_merges, workers)?;
    let total_scatter = Cell::union(clusters.iter()).map_or(0.0, |all| all.scatter);
    let mut scatter_within: f64 = clusters.iter().map(|cluster| cluster.scatter).sum();

    let steps = steps_to_neighbours(&clusters, workers)?;
    let is_line = is_line(&steps);
    let dimensions = if is_line { 1.0 } else { clusters[0].mean.len() as f64 };
    let hidden_scatter = if is_line { scatter_lost_to_rounding(&clusters, &steps) } else { 0.0 };

    let mut scores = memory::with_capacity(merges.len() + 1)?;
    let mut best_merge_count = 0;
    let mut best_score = 0.0;
    for merge_count in 0..=merges.len() {
        let k = clusters.len() - merge_count;
        let free_rows = rows as f64 - k as f64;
        let variance_between = (total_scatter - scatter_within) / (k - 1) as f64;
        let ratio = variance_between * free_rows / (scatter_within + hidden_scatter);
        let correction = (free_rows / rows as f64).powf(2.0 / dimensions) / if is_line { k as f64 } else { 1.0 };
        // With a cluster for each row it is NaN, which `max` makes 0.
        let score = (ratio * correction).max(0.0);
        if score > best_score {
            best_merge_count = merge_count;
            best_score = score;
        }
        scores.push((k, score));
        scatter_within += merges.get(merge_count).map_or(0.0, |merge| merge.cost);
    }
    scores.reverse();
    Ok(BestK { clusters: after_merges(clusters, &merges[..best_merge_count]), scores })
}

/// For some clusters, the vector to the nearest other one.
fn steps_to_neighbours(clusters: &[Cell], workers: Polled) -> Result<Vec<Vec<f64>>> {
    let spacing = clusters.len().div_ceil(SAMPLED_CLUSTERS);
    workers.map(clusters.len().div_ceil(spacing), |sample| {
        let own = &clusters[sample * spacing].mean;
        let step_to = |other: usize| clusters[other].mean.iter().zip(own).map(|(to, from)| to - from);
        let distances = (0..clusters.len())
            .filter(|&other| other != sample * spacing)
            .map(|other| (step_to(other).map(|step| step * step).sum::<f64>(), other));
        let (_, nearest) =
            distances.min_by(|left, right| left.0.total_cmp(&right.0)).expect("there are several clusters");
        memory::collect(step_to(nearest))
    })
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}

/// So it is with one column, and also with one that dwarfs the others.
fn is_line(steps: &[Vec<f64>]) -> bool {
    let pairs =
        || steps.iter().enumerate().flat_map(|(index, left)| steps[..index].iter().map(move |right| (left, right)));
    let squared_cosines = pairs().map(|(left, right)| dot(left, right).powi(2) / (dot(left, left) * dot(right, right)));
    steps[0].len() == 1 || squared_cosines.sum::<f64>() >= MIN_SQUARED_COSINE_OF_LINE * pairs().count() as f64
}

/// If most clusters are a single value, the values were rounded, as ages are. Each then stands for an interval.
fn scatter_lost_to_rounding(clusters: &[Cell], steps: &[Vec<f64>]) -> f64 {
    const VARIANCE_OF_UNIT_INTERVAL: f64 = 1.0 / 12.0;

    let single_values = clusters.iter().filter(|cluster| cluster.scatter == 0.0).count();
    if 2 * single_values <= clusters.len() {
        return 0.0;
    }
    let squared_spacing = steps.iter().map(|step| dot(step, step)).fold(f64::INFINITY, f64::min);
    clusters.iter().map(|cluster| cluster.weight).sum::<f64>() * squared_spacing * VARIANCE_OF_UNIT_INTERVAL
}

//! The choice of k from a range.

use super::{
    cell::Cell,
    ward::{after_merges, cheapest_merges},
};
use crate::{Result, runtime::Polled};

/// Merges `clusters` of `rows` rows by Ward's method, to the number from `k_min` up that has the greatest
/// Calinski-Harabasz index: the ratio of the variance between clusters to that within them.
pub(super) fn merge_to_best_k(clusters: Vec<Cell>, k_min: usize, rows: u64, workers: Polled) -> Result<Vec<Cell>> {
    // The index is not defined for one cluster.
    let max_merges = clusters.len().saturating_sub(k_min.max(2));
    if max_merges == 0 {
        return Ok(clusters);
    }
    let merges = cheapest_merges(clusters.clone(), max_merges, workers)?;
    let total_scatter = Cell::union(clusters.iter()).map_or(0.0, |all| all.scatter);
    let mut scatter_within: f64 = clusters.iter().map(|cluster| cluster.scatter).sum();

    let mut best_merge_count = 0;
    let mut best_index = 0.0;
    for merge_count in 0..=merges.len() {
        let k = (clusters.len() - merge_count) as f64;
        let variance_between = (total_scatter - scatter_within) / (k - 1.0);
        let index = variance_between * (rows as f64 - k) / scatter_within;
        if index > best_index {
            best_merge_count = merge_count;
            best_index = index;
        }
        scatter_within += merges.get(merge_count).map_or(0.0, |merge| merge.cost);
    }
    Ok(after_merges(clusters, &merges[..best_merge_count]))
}

//! From a summary to centres.

use super::{
    Options,
    solving::{CellRows, start_from},
    summary::Summary,
};
use crate::{
    Result,
    cluster::{
        backend::KmeansBackend,
        cell::{Cell, centres_of, make_cells},
        clustering::Clustering,
        kmeans::{Plan, Start},
        lists::Lists,
        points::Points,
        progress::Tracked,
        range::{BestK, merge_to_best_k},
    },
    runtime::Polled,
};

/// A clustering in full precision, and in the form that callers get.
#[derive(Clone)]
pub(super) struct Clusters {
    /// One for each cluster.
    pub cells: Vec<Cell>,
    pub clustering: Clustering,
}

impl Clusters {
    pub fn new(cells: Vec<Cell>, options: &Options, workers: Polled) -> Result<Self> {
        Ok(Self { clustering: Clustering::of_cells(&cells, options.dim, options.distance, workers)?, cells })
    }

    /// About the work of [`find`](Self::find).
    pub fn work(summary: &Summary) -> f64 {
        let Options { dim, k_max, .. } = summary.options;
        Plan::for_cells(summary.cells.len(), dim, k_max, Start::Warm(&[])).work()
    }

    /// The clusters of `summary`, in the order of their representatives.
    pub fn find(summary: &Summary, backend: &mut dyn KmeansBackend, tracked: Tracked<'_>) -> Result<Self> {
        let options = &summary.options;
        let workers = tracked.workers;
        if summary.cells.is_empty() {
            return Self::new(Vec::new(), options, workers);
        }

        let rows = CellRows::new(summary.cells.len(), |cell| &summary.cells[cell], options.distance, workers)?;
        let mut solve = |k: usize, warm_start: &[Cell]| {
            let centres = centres_of(warm_start.len(), |index| &warm_start[index], options.distance, workers)?;
            let plan = rows.plan(k, start_from(Points::new(&centres, options.dim), k));
            unions(summary, &rows.labels(backend, &plan, &mut summary.random(), tracked)?, k, workers)
        };

        let groups = unions(summary, &summary.groups(), summary.group_count(), workers)?;
        let mut clusters = solve(options.k_max, &groups)?;
        let found_k = clusters.len();
        let mut scores = Vec::new();
        if found_k > options.k_min {
            BestK { clusters, scores } = merge_to_best_k(clusters, options.k_min, summary.rows, workers)?;
            if clusters.len() < found_k {
                clusters = solve(clusters.len(), &clusters)?;
            }
        }

        clusters.sort_by_key(|cluster| cluster.representative_row);
        let mut found = Self::new(clusters, options, workers)?;
        found.clustering.scores = scores;
        Ok(found)
    }
}

/// A cell for each of `label_count` labels that any cells of `summary` have.
fn unions(summary: &Summary, labels: &[u32], label_count: usize, workers: Polled) -> Result<Vec<Cell>> {
    let members = Lists::by_label(labels, label_count)?;
    let union_at = |label: usize| Cell::union(members.list(label).iter().map(|&cell| &summary.cells[cell as usize]));
    make_cells(label_count, summary.options.dim, union_at, workers)
}

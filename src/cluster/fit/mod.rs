//! K-means in one call, for rows that can be read again.

mod options;

pub use options::FitOptions;

use super::{
    backend::KmeansBackend,
    cell::{Cell, centres_of, make_cells},
    clustering::Clustering,
    kmeans::{self, Partition, Plan, Random, Solution, Start},
    points::Points,
    progress::{Tracked, core_seconds, track},
    range::{BestK, Scores, merge_to_best_k},
    rows::{Dataset, Rows},
    validation::check_weights,
};
use crate::{Result, Run, error::ensure, runtime::Placed};

/// Back ends number rows in 32 bits.
const MAX_ROWS: usize = 1 << 31;

/// The result of [`fit`].
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    clustering: Clustering,
    labels: Vec<u32>,
    iterations: usize,
}

impl Fit {
    /// The centres and the cost. No cluster is empty.
    pub fn clustering(&self) -> &Clustering {
        &self.clustering
    }

    /// The index of each row's nearest centre.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of Lloyd's iterations over all rows in the best run's descent.
    pub fn iterations(&self) -> usize {
        self.iterations
    }
}

/// Finds k-means centres for `rows`. Without `weights` each counts once. The same rows and options give the same bits
/// on every device.
///
/// ```
/// use kernwerk::{Run, cluster::{FitOptions, Rows, fit}};
/// let found = fit(Rows::new(&[1.0, 3.0, 10.0], 1)?, None, &FitOptions::new(2), &Run::new())?;
/// assert_eq!(found.clustering().centres(), [2.0, 10.0]);
/// assert_eq!(found.labels(), [0, 0, 1]);
/// # Ok::<(), kernwerk::Error>(())
/// ```
pub fn fit(rows: Rows<'_>, weights: Option<&[f64]>, options: &FitOptions<'_>, run: &Run<'_>) -> Result<Fit> {
    options.check(rows.dim())?;
    ensure!(!rows.is_empty(), InvalidData, "there are no rows");
    ensure!(rows.len() <= MAX_ROWS, Limit, "there are {} rows, but one fit takes at most 2^31", rows.len());
    if let Some(weights) = weights {
        check_weights(weights, rows.len())?;
        ensure!(weights.iter().any(|&weight| weight > 0.0), InvalidData, "every row has the weight 0");
    }
    let data = Dataset { rows: rows.under(options.distance), weights };

    let read_start = |centres: Rows<'_>| centres.under(options.distance).to_vec(run.polled()?);
    let centres = options.start.map(read_start).transpose().map_err(|error| error.at("the starting centres"))?;
    let start = centres.as_deref().map_or(Start::Seeded, Start::Given);
    let plan = plan_for(data, options, options.k_max, start);
    let searches = if options.k_min < options.k_max { 2.0 } else { 1.0 };
    let work = searches * plan.work();

    let mut placed = Placed::<dyn KmeansBackend>::new(run, run.repays_gpu(core_seconds(work)))?;
    let (Solution { partition, iterations }, scores) = placed.perform(run, |backend, _| {
        track(run.workers()?, work, |done| run.report(done), |tracked| search(backend, data, options, &plan, tracked))
    })?;
    run.report(1.0)?;

    let mut clustering = Clustering::of_totals(partition.centres, &partition.clusters, options.distance);
    clustering.scores = scores;
    Ok(Fit { clustering, labels: partition.labels, iterations })
}

fn plan_for<'a>(data: Dataset<'_>, options: &FitOptions<'_>, k: usize, start: Start<'a>) -> Plan<'a> {
    let mut plan = Plan::new(data.len(), data.rows.dim(), k, start);
    plan.tolerance = options.tolerance.unwrap_or(plan.tolerance);
    if options.restarts > 0 {
        plan.runs = options.restarts;
    }
    if options.max_iterations > 0 {
        plan.max_iterations = options.max_iterations;
    }
    plan
}

/// Solves for the greatest k, and then again if a smaller one is allowed and better.
fn search(
    backend: &mut dyn KmeansBackend,
    data: Dataset<'_>,
    options: &FitOptions<'_>,
    plan: &Plan<'_>,
    tracked: Tracked<'_>,
) -> Result<(Solution, Scores)> {
    let mut random = Random::at(options.seed, 0);
    let solution = kmeans::solve(backend, data, plan, &mut random, tracked)?;
    let found_k = solution.partition.clusters.len();
    if found_k <= options.k_min {
        return Ok((solution, Vec::new()));
    }

    let dim = data.rows.dim();
    let clusters = make_cells(found_k, dim, |label| Some(cell_of(&solution.partition, label, dim)), tracked.workers)?;
    let BestK { clusters, scores } = merge_to_best_k(clusters, options.k_min, data.len() as u64, tracked.workers)?;
    if clusters.len() == found_k {
        return Ok((solution, scores));
    }
    drop(solution);
    let centres = centres_of(clusters.len(), |index| &clusters[index], options.distance, tracked.workers)?;
    let plan = plan_for(data, options, clusters.len(), Start::Warm(&centres));
    Ok((kmeans::solve(backend, data, &plan, &mut random, tracked)?, scores))
}

/// A cluster as a cell, with its centre for its mean.
fn cell_of(partition: &Partition, label: usize, dim: usize) -> Cell {
    let totals = partition.clusters[label];
    let centre = Points::new(&partition.centres, dim).row(label);
    Cell { scatter: totals.cost, ..Cell::of_row(totals.nearest_row as u64, centre, totals.weight) }
}

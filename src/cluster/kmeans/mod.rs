//! Weighted k-means on rows that can be read again: a caller's, or the cells of a summary.
//!
//! Lloyd's iteration alone needs many passes, and ends in a poor optimum. So most of the search is done on samples:
//!
//! 1. `plan.rs` lays out samples of growing size, which `sampling.rs` draws.
//! 2. On the first, `seeding.rs` draws centres in proportion to the rows' costs, in rounds, as in k-means||.
//! 3. On each, `breathing.rs` splits the costliest clusters, and after a few iterations merges the closest
//!    (`merging.rs`). That moves centres from where they are not needed, which Lloyd's iteration cannot do.
//! 4. `lloyd.rs` iterates on all rows, with Nesterov's momentum, which takes less than half the passes.
//! 5. `breathing.rs` tries centres on outliers that the samples missed, and polishes the result of a small problem.
//!
//! A back end makes the passes, with the sums of `sums.rs`. `partition.rs` has what the host learns from one.

mod breathing;
mod lloyd;
mod merging;
mod partition;
mod plan;
mod random;
mod sampling;
mod seeding;
mod sums;

use breathing::Breathing;
use lloyd::Solver;
pub(super) use partition::{Partition, Totals};
pub(super) use plan::{Plan, Start};
pub(super) use random::Random;
use sampling::Sample;
pub(super) use sums::word_count;

use super::{backend::KmeansBackend, cuda::FixedPoint, progress::Tracked, rows::Dataset};
use crate::{Result, runtime::memory};

/// A row is an outlier if its squared distance is this many times the mean, or the greatest in the last sample.
const OUTLIER_RATIO_TO_MEAN: f64 = 5.0;
const OUTLIER_RATIO_TO_SAMPLE: f32 = 2.0;

/// The best partition found, with no empty cluster. It has fewer than k only if there are fewer distinct rows.
pub(crate) struct Solution {
    pub partition: Partition,
    /// Lloyd's iterations on all rows in the last descent.
    pub iterations: usize,
}

/// Some row of `data` must have a weight.
pub(crate) fn solve(
    backend: &mut dyn KmeansBackend,
    data: Dataset<'_>,
    plan: &Plan<'_>,
    random: &mut Random,
    tracked: Tracked<'_>,
) -> Result<Solution> {
    let max_magnitude = backend.load(data.rows, plan.k + plan.depth, tracked.workers)?;
    let mut search = Search { backend, data, max_magnitude, plan, depth: plan.depth, random, tracked };

    let mut best = match plan.start {
        Start::Seeded => search.run(Vec::new())?,
        Start::Warm(centres) => search.run(memory::copied(centres)?)?,
        Start::Given(centres) => {
            let mut solver = search.solver(data)?;
            let partition = solver.fill(memory::copied(centres)?)?;
            return solver.converge(partition, 0);
        }
    };
    for run in 1..plan.runs {
        search.depth = plan.depth_of(run);
        let restarted = search.run(Vec::new())?;
        if restarted.partition.cost < best.partition.cost {
            best = restarted;
        }
    }

    if plan.sorts_centres {
        best.partition = search.solver(data)?.in_order_of_rows(&best.partition)?;
    }
    Ok(best)
}

struct Search<'a, 'b> {
    backend: &'a mut dyn KmeansBackend,
    data: Dataset<'a>,
    max_magnitude: f32,
    plan: &'a Plan<'a>,
    depth: usize,
    random: &'a mut Random,
    tracked: Tracked<'b>,
}

impl Search<'_, '_> {
    fn solver<'a>(&'a mut self, data: Dataset<'a>) -> Result<Solver<'a>> {
        self.backend.select(data, FixedPoint::new(data, self.max_magnitude))?;
        let Self { plan, depth, tracked, .. } = *self;
        Ok(Solver { backend: self.backend, data, plan, depth, random: self.random, tracked })
    }

    /// One run from `centres`, of which there may be none.
    fn run(&mut self, mut centres: Vec<f32>) -> Result<Solution> {
        let Self { data, plan, .. } = *self;
        let draws = self.random.row_draws();
        let mut last_sample = None;
        for &size in &plan.sample_sizes {
            let sample = Sample::draw(data, size, draws, self.tracked.workers)?;
            let mut solver = self.solver(sample.of(data))?;
            let partition = solver.fill(centres)?;
            let partition = solver.breathe(partition, Breathing::Exploring)?;
            last_sample = Some(SampleCosts::of(&partition));
            centres = partition.means;
        }

        let total_weight = data.total_weight();
        let mut solver = self.solver(data)?;
        let mut solution = match &last_sample {
            Some(sample) => solver.descend(centres, sample.mean_cost * total_weight)?,
            None => {
                let partition = solver.fill(centres)?;
                let partition = solver.breathe(partition, Breathing::Exploring)?;
                solver.converge(partition, 0)?
            }
        };

        let far_beyond_mean = (OUTLIER_RATIO_TO_MEAN * solution.partition.cost / total_weight) as f32;
        let far_beyond_sample =
            last_sample.map_or(f32::INFINITY, |sample| OUTLIER_RATIO_TO_SAMPLE * sample.max_distance);
        solution = solver.serve_outliers(solution, far_beyond_mean.min(far_beyond_sample))?;
        solution.partition = solver.breathe(solution.partition, Breathing::Polishing)?;
        Ok(solution)
    }
}

/// What a sample lets one expect of all rows.
struct SampleCosts {
    mean_cost: f64,
    max_distance: f32,
}

impl SampleCosts {
    fn of(partition: &Partition) -> Self {
        let weight: f64 = partition.clusters.iter().map(|cluster| cluster.weight).sum();
        let max_distance = partition.clusters.iter().map(|cluster| cluster.max_distance).fold(0.0, f32::max);
        Self { mean_cost: partition.cost / weight, max_distance }
    }
}

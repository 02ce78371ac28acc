//! Fritzke's breathing k-means: add centres where the cost is greatest, iterate, and take away as many again.

use super::{
    Partition, Solution, lloyd::Solver, merging::merge_down, partition::fold_by_label, plan::MAX_EXPLORING_CYCLES,
};
use crate::{
    Result,
    cluster::{
        distance::{Distance, normalise},
        points::Points,
    },
    runtime::memory,
};

/// A new centre starts this share of the way from the old one to a member. In many dimensions, a centre on the member
/// itself would be farther from all other rows than the old one is.
const SPLIT_OFFSET: f32 = 1.0 / 8.0;
const ITERATIONS_PER_CYCLE: usize = 4;
/// A cycle that saves less than this share of the cost is the last of its kind, or makes polishing shallower.
const MIN_EXPLORING_SAVING: f64 = 0.03;
const MIN_OUTLIER_SAVING: f64 = 0.005;
const MIN_POLISHING_SAVING: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Breathing {
    /// Deep cycles while they save much, for centres that have not converged.
    Exploring,
    /// Ever shallower cycles, each iterated to the end.
    Polishing,
}

impl Solver<'_> {
    /// Runs cycles from `best`, and returns the best partition that it met.
    pub fn breathe(&mut self, mut best: Partition, breathing: Breathing) -> Result<Partition> {
        let (max_cycles, min_saving) = match breathing {
            Breathing::Exploring => (self.plan.max_exploring_cycles, MIN_EXPLORING_SAVING),
            Breathing::Polishing => (self.plan.polishing_cycles, MIN_POLISHING_SAVING),
        };
        let mut depth = self.depth;
        for _ in 0..max_cycles {
            if depth == 0 || best.cost == 0.0 {
                break;
            }
            let added = self.split(&best, depth)?;
            let mut trial = self.cycle(&best, &added, ITERATIONS_PER_CYCLE)?;
            if breathing == Breathing::Polishing {
                trial = self.converge(trial, 0)?.partition;
            }

            let saves_enough = trial.cost_at_means() < best.cost_at_means() * (1.0 - min_saving);
            if trial.cost_at_means() < best.cost_at_means() {
                best = trial;
            }
            if !saves_enough {
                depth = if breathing == Breathing::Polishing { depth * 3 / 4 } else { 0 };
            }
        }
        Ok(best)
    }

    /// Runs cycles that put centres on the rows beyond `min_distance` from their own, while that saves enough.
    pub fn serve_outliers(&mut self, mut best: Solution, min_distance: f32) -> Result<Solution> {
        /// Outliers that cost less than this share of an average cluster are not worth a centre.
        const MIN_SHARE_OF_CLUSTER: f64 = 0.05;

        let data = self.data;
        for _ in 0..MAX_EXPLORING_CYCLES {
            let partition = &best.partition;
            if self.depth == 0 || partition.clusters.iter().all(|cluster| cluster.max_distance <= min_distance) {
                break;
            }
            let cost_of = |row: usize| match partition.distances[row] {
                distance if distance > min_distance => data.weight(row) * f64::from(distance),
                _ => 0.0,
            };
            let outlier_cost: f64 = (0..data.len()).map(cost_of).sum();
            if outlier_cost <= MIN_SHARE_OF_CLUSTER * partition.cost / self.plan.k as f64 {
                break;
            }

            let added = self.draw(self.depth, outlier_cost, cost_of)?;
            let trial = self.cycle(partition, &added, ITERATIONS_PER_CYCLE / 2)?;
            if trial.cost_at_means() >= partition.cost_at_means() * (1.0 - self.plan.tolerance) {
                break;
            }
            let is_last = trial.cost_at_means() >= partition.cost_at_means() * (1.0 - MIN_OUTLIER_SAVING);
            best = self.converge(trial, 0)?;
            if is_last {
                break;
            }
        }
        Ok(best)
    }

    /// Makes `iterations` from the partition's means and the `added` centres, and merges them down to k again.
    fn cycle(&mut self, partition: &Partition, added: &[f32], iterations: usize) -> Result<Partition> {
        let mut centres = memory::with_capacity(partition.means.len() + added.len())?;
        centres.extend_from_slice(&partition.means);
        centres.extend_from_slice(added);

        let iterated = self.iterate(&centres, iterations, 0.0)?;
        let mut merged = merge_down(self.backend, iterated.means, iterated.weights, self.plan.k, self.tracked)?;
        self.project(&mut merged);
        self.fill(merged)
    }

    /// A second centre for up to `count` of the costliest clusters.
    fn split(&mut self, partition: &Partition, count: usize) -> Result<Vec<f32>> {
        let cost_of = |label: usize| partition.clusters[label].cost;
        let mut costliest = memory::collect((0..partition.clusters.len()).filter(|&label| cost_of(label) > 0.0))?;
        costliest.sort_by(|&a, &b| cost_of(b).total_cmp(&cost_of(a)));
        costliest.truncate(count);

        let members = self.draw_members(partition)?;
        let members = memory::collect(costliest.iter().map(|&label| members[label].row))?;
        let mut added = self.data.rows.gather(&members, self.tracked.workers)?;
        let means = Points::new(&partition.means, self.dim());
        for (member, &label) in added.chunks_mut(means.dim).zip(&costliest) {
            member
                .iter_mut()
                .zip(means.row(label))
                .for_each(|(value, mean)| *value = mean + (*value - mean) * SPLIT_OFFSET);
        }
        self.project(&mut added);
        Ok(added)
    }

    /// A member of each cluster, drawn in proportion to its cost.
    fn draw_members(&mut self, partition: &Partition) -> Result<Vec<Drawn>> {
        let data = self.data;
        let draws = self.random.row_draws();
        let of_row = |row: usize| Drawn {
            priority: data.weight(row) * f64::from(partition.distances[row]) / draws.of(row),
            row: row as u32,
        };
        let keep_higher = |drawn: &mut Drawn, later: Drawn| {
            if later.priority > drawn.priority {
                *drawn = later;
            }
        };
        let none = Drawn { priority: 0.0, row: 0 };
        fold_by_label(&partition.labels, partition.clusters.len(), none, of_row, keep_higher, self.tracked.workers)
    }

    /// Under cosine, scales centres to length 1.
    fn project(&self, centres: &mut [f32]) {
        if self.data.rows.distance() == Distance::Cosine {
            for centre in centres.chunks_mut(self.dim()) {
                // Opposite centres have no mean direction, and any will do.
                if !normalise(centre) {
                    centre[0] = 1.0;
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Drawn {
    priority: f64,
    row: u32,
}

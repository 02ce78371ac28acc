//! Lloyd's iteration on the rows that a back end has selected.

use super::{Partition, Plan, Random, Solution, Start, Totals};
use crate::{
    Result,
    cluster::{
        backend::{KmeansBackend, Nearest, Shift},
        points::Points,
        progress::Tracked,
        rows::Dataset,
    },
    runtime::memory,
};

/// Borders between clusters move in small steps that keep their direction, so it pays to run ahead.
const MOMENTUM: f32 = 0.9;

/// A search on one set of rows. `seeding.rs` and `breathing.rs` add to its methods.
pub(super) struct Solver<'a> {
    pub backend: &'a mut dyn KmeansBackend,
    pub data: Dataset<'a>,
    pub plan: &'a Plan<'a>,
    /// The number of centres that a cycle of breathing adds in this run, at first.
    pub depth: usize,
    pub random: &'a mut Random,
    pub tracked: Tracked<'a>,
}

/// Where some iterations have led.
pub(super) struct Iterated {
    pub means: Vec<f32>,
    /// The weight of each mean's rows.
    pub weights: Vec<f64>,
    pub iterations: usize,
}

impl Solver<'_> {
    pub fn dim(&self) -> usize {
        self.data.rows.dim()
    }

    /// Assigns the rows to `centres`. The result lacks its means until [`with_means`](Self::with_means).
    pub fn measure(&mut self, centres: Vec<f32>) -> Result<Partition> {
        let points = Points::new(&centres, self.dim());
        let mut labels = self.tracked.workers.zeroed(self.data.len())?;
        let mut distances = self.tracked.workers.zeroed(self.data.len())?;
        self.backend.set_centres(points)?;
        let found = Nearest { wanted: 1, labels: &mut labels, distances: &mut distances };
        self.backend.assign(self.data, Some(found), self.tracked)?;

        let clusters = Totals::by_label(&labels, &distances, self.data.weights, points.len(), self.tracked.workers)?;
        let cost = clusters.iter().map(|cluster| cluster.cost).sum();
        Ok(Partition { centres, labels, distances, clusters, cost, means: Vec::new(), saving: 0.0 })
    }

    /// Completes the partition that was measured last.
    pub fn with_means(&mut self, partition: Partition) -> Result<Partition> {
        let saving = total_saving(self.backend.move_centres(0.0, self.tracked.workers)?);
        Ok(Partition { means: self.backend.means(self.tracked.workers)?, saving, ..partition })
    }

    /// The same partition, with its centres in the order of their nearest rows.
    pub fn in_order_of_rows(&mut self, partition: &Partition) -> Result<Partition> {
        let mut order: Vec<usize> = (0..partition.clusters.len()).collect();
        order.sort_by_key(|&label| partition.clusters[label].nearest_row);
        // Ties go to the first centre, so the rows are assigned again.
        self.fill(Points::new(&partition.centres, self.dim()).gather(order)?)
    }

    /// Makes from 1 to `max_iterations` iterations, until an update step saves no more than `min_saving`.
    pub fn iterate(&mut self, centres: &[f32], max_iterations: usize, min_saving: f64) -> Result<Iterated> {
        let usual_momentum = if matches!(self.plan.start, Start::Given(_)) { 0.0 } else { MOMENTUM };
        self.backend.set_centres(Points::new(centres, self.dim()))?;

        let mut momentum = 0.0;
        let mut last_saving = f64::INFINITY;
        let mut iterations = 0;
        loop {
            self.backend.assign(self.data, None, self.tracked)?;
            let shifts = self.backend.move_centres(momentum, self.tracked.workers)?;
            let saving = total_saving(shifts);
            iterations += 1;
            if iterations >= max_iterations || saving <= min_saving {
                let weights = memory::collect(shifts.iter().map(|shift| shift.weight))?;
                return Ok(Iterated { means: self.backend.means(self.tracked.workers)?, weights, iterations });
            }
            // Centres that end up farther from their means have run too far.
            momentum = if saving < last_saving { usual_momentum } else { 0.0 };
            last_saving = saving;
        }
    }

    /// Iterates from `centres`, which should cost about `expected_cost`, until the plan's tolerance is met.
    pub fn descend(&mut self, centres: Vec<f32>, expected_cost: f64) -> Result<Solution> {
        let iterated = self.iterate(&centres, self.plan.max_iterations, self.plan.tolerance * expected_cost)?;
        let partition = self.fill(iterated.means)?;
        self.converge(partition, iterated.iterations)
    }

    /// The same from a partition to which some `iterations` have led.
    pub fn converge(&mut self, mut partition: Partition, mut iterations: usize) -> Result<Solution> {
        let Plan { max_iterations, tolerance, .. } = *self.plan;
        while iterations < max_iterations && partition.saving > tolerance * partition.cost && partition.cost > 0.0 {
            let Partition { mut means, cost, saving, .. } = partition;
            iterations += 1;
            if iterations < max_iterations {
                let iterated =
                    self.iterate(&means, max_iterations - iterations, tolerance * (cost - saving).max(0.0))?;
                means = iterated.means;
                iterations += iterated.iterations;
            }
            partition = self.fill(means)?;
        }
        Ok(Solution { partition, iterations })
    }
}

fn total_saving(shifts: &[Shift]) -> f64 {
    shifts.iter().map(|shift| shift.weight * shift.squared_length).sum()
}

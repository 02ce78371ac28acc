//! Puts new centres on rows that are drawn in proportion to their cost: at the start, and for empty clusters.

use foldhash::{HashSet, HashSetExt};

use super::{Partition, lloyd::Solver, sampling::rows_above};
use crate::{Result, cluster::points::Points, runtime::memory};

impl Solver<'_> {
    /// The partition of `centres`, after adding and replacing some until there are k clusters with rows. There are
    /// fewer only if every row then lies on a centre. Centres that have rows keep their places.
    pub fn fill(&mut self, mut centres: Vec<f32>) -> Result<Partition> {
        let dim = self.dim();
        let data = self.data;
        if centres.is_empty() {
            centres = self.draw(1, data.total_weight(), |row| data.weight(row))?;
        }

        loop {
            let partition = self.measure(centres)?;
            let labels = 0..partition.clusters.len();
            let (used, empty): (Vec<_>, Vec<_>) = labels.partition(|&label| partition.clusters[label].weight > 0.0);
            if partition.cost == 0.0 && !empty.is_empty() {
                centres = Points::new(&partition.centres, dim).gather(used)?;
                continue;
            }
            if partition.cost == 0.0 || used.len() == self.plan.k {
                return self.with_means(partition);
            }

            let max_count = (self.plan.seeding_growth() - 1) * used.len();
            let count = (self.plan.k - used.len()).min(max_count.max(empty.len()));
            let cost_of = |row: usize| data.weight(row) * f64::from(partition.distances[row]);
            let drawn = self.draw(count, partition.cost, cost_of)?;

            centres = partition.centres;
            let (replacements, additions) = drawn.split_at(drawn.len().min(empty.len() * dim));
            for (&label, row) in empty.iter().zip(replacements.chunks(dim)) {
                centres[label * dim..][..dim].copy_from_slice(row);
            }
            memory::extend(&mut centres, additions.iter().copied())?;
        }
    }

    /// The coordinates of from 1 to `count` distinct rows, drawn in proportion to masses that add up to `total_mass`.
    pub fn draw(&mut self, count: usize, total_mass: f64, mass_of: impl Fn(usize) -> f64 + Sync) -> Result<Vec<f32>> {
        /// Rows beyond twice `count` that reach the cutoff on average. Fewer do where a few rows have most of the mass,
        /// and those then get centres before any others.
        const SPARE_ROWS: usize = 8;

        let workers = self.tracked.workers;
        let cutoff = total_mass / (2 * count + SPARE_ROWS) as f64;
        let mut rows = Vec::new();
        while rows.is_empty() {
            let draws = self.random.row_draws();
            rows = rows_above(cutoff, self.data.len(), &mass_of, draws, workers)?;
            let priority = |row: u32| mass_of(row as usize) / draws.of(row as usize);
            rows.sort_by_cached_key(|&row| std::cmp::Reverse(priority(row).to_bits()));
        }
        rows.truncate(count);

        let values = self.data.rows.gather(&rows, workers)?;
        let mut seen = HashSet::with_capacity(rows.len());
        let points = Points::new(&values, self.dim());
        points.gather((0..points.len()).filter(|&row| seen.insert(bytemuck::cast_slice::<f32, u8>(points.row(row)))))
    }
}

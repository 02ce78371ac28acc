//! Centres with each row's nearest, and what the rows of each add up to.

use crate::{
    Result,
    runtime::{Polled, memory},
};

pub(crate) struct Partition {
    pub centres: Vec<f32>,
    pub labels: Vec<u32>,
    /// Each row's squared distance to its centre.
    pub distances: Vec<f32>,
    pub clusters: Vec<Totals>,
    pub cost: f64,
    /// The means of the clusters: the centres of the next iteration.
    pub means: Vec<f32>,
    /// What moving the centres to the means would save.
    pub saving: f64,
}

impl Partition {
    /// The cost to compare partitions by, since it leaves out what the next update step saves anyway.
    pub fn cost_at_means(&self) -> f64 {
        self.cost - self.saving
    }
}

/// What the rows with one label add up to, measured from that label's centre. Rows without weight do not count.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub weight: f64,
    /// The weighted sum of squared distances.
    pub cost: f64,
    pub max_distance: f32,
    min_distance: f32,
    /// The first of the rows that are nearest to the centre.
    pub nearest_row: usize,
}

impl Totals {
    const EMPTY: Self = Self { weight: 0.0, cost: 0.0, max_distance: 0.0, min_distance: f32::INFINITY, nearest_row: 0 };

    /// The totals of each of `label_count` labels. Absent `weights` are all 1.
    pub fn by_label(
        labels: &[u32],
        distances: &[f32],
        weights: Option<&[f64]>,
        label_count: usize,
        workers: Polled,
    ) -> Result<Vec<Self>> {
        let of_row = |row: usize| {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            if weight == 0.0 {
                return Self::EMPTY;
            }
            let distance = distances[row];
            let cost = weight * f64::from(distance);
            Self { weight, cost, max_distance: distance, min_distance: distance, nearest_row: row }
        };
        fold_by_label(labels, label_count, Self::EMPTY, of_row, Self::add_later, workers)
    }

    #[inline(always)]
    fn add_later(&mut self, later: Self) {
        self.weight += later.weight;
        self.cost += later.cost;
        self.max_distance = self.max_distance.max(later.max_distance);
        if later.min_distance < self.min_distance {
            self.min_distance = later.min_distance;
            self.nearest_row = later.nearest_row;
        }
    }
}

/// For each label, combines what `of_row` gives for its rows. The order does not depend on the number of threads.
pub(super) fn fold_by_label<T: Copy + Send + Sync>(
    labels: &[u32],
    label_count: usize,
    empty: T,
    of_row: impl Fn(usize) -> T + Sync,
    add_later: impl Fn(&mut T, T) + Sync,
    workers: Polled,
) -> Result<Vec<T>> {
    const MIN_ROWS_PER_TASK: usize = 1 << 13;
    /// Each task has a value for each label, which must be little beside its rows.
    const MIN_ROWS_PER_LABEL: usize = 8;
    const MAX_TASKS: usize = 64;

    let task_rows = MIN_ROWS_PER_TASK.max(MIN_ROWS_PER_LABEL * label_count).max(labels.len().div_ceil(MAX_TASKS));
    let parts = workers.map(labels.len().div_ceil(task_rows), |task| {
        let mut values = memory::filled(label_count, empty)?;
        for (row, &label) in (task * task_rows..).zip(labels[task * task_rows..].iter().take(task_rows)) {
            add_later(&mut values[label as usize], of_row(row));
        }
        Ok(values)
    })?;

    let mut totals = memory::filled(label_count, empty)?;
    for part in parts {
        totals.iter_mut().zip(part).for_each(|(total, later)| add_later(total, later));
    }
    Ok(totals)
}

//! The update step of Lloyd's iteration, with the arithmetic of `kernels/cluster/lloyd.cu`.

use crate::{
    Result,
    cluster::{
        cuda::{FixedPoint, LLOYD_THREADS, Shift},
        distance::Distance,
        kmeans::word_count,
        points::Points,
    },
    runtime::{Polled, memory, simd::vectorized},
};

/// Stands for a row that is in no cluster's sums.
pub(super) const NO_LABEL: u32 = u32::MAX;
/// Each thread has a replica of sums that are smaller than this together.
const MAX_REPLICATED_WORDS: usize = 1 << 20;
const MIN_VALUES_PER_THREAD: usize = 1 << 16;

/// Rows, with the clusters that they are in and those that they belong in.
#[derive(Clone, Copy)]
pub(super) struct Changes<'a> {
    pub points: Points<'a>,
    pub weights: Option<&'a [f64]>,
    pub old_labels: &'a [u32],
    pub new_labels: &'a [u32],
}

/// Each cluster's weighted sum of rows.
pub(super) struct Sums {
    fixed: FixedPoint,
    centre_count: usize,
    dim: usize,
    /// Copies that add up to the sums. Each takes a share of the rows.
    replicas: Vec<Vec<i64>>,
}

impl Sums {
    /// Empty sums, for `rows` rows.
    pub fn new(fixed: FixedPoint, centres: Points<'_>, rows: usize, threads: usize) -> Result<Self> {
        let words = word_count(centres.len(), centres.dim);
        let useful_threads = threads.min(rows * centres.dim / MIN_VALUES_PER_THREAD);
        let replica_count = useful_threads.min(MAX_REPLICATED_WORDS / words).max(1);
        let replicas = memory::try_collect((0..replica_count).map(|_| memory::zeroed(words)))?;
        Ok(Self { fixed, centre_count: centres.len(), dim: centres.dim, replicas })
    }

    pub fn centre_count(&self) -> usize {
        self.centre_count
    }

    /// Moves each row from its old cluster to its new one. A task has some labels of one replica.
    pub fn apply(&mut self, changes: Changes<'_>, workers: Polled) -> Result<()> {
        let workers = workers.at_most(changes.points.values.len() / MIN_VALUES_PER_THREAD);
        let rows = changes.points.len();
        let replica_count = self.replicas.len();
        let labels_per_task = self.centre_count.div_ceil(workers.count().div_ceil(replica_count));
        let task_words = word_count(labels_per_task, self.dim);

        let tasks = self.replicas.iter_mut().enumerate().flat_map(|(replica, words)| {
            let rows = rows * replica / replica_count..rows * (replica + 1) / replica_count;
            words.chunks_mut(task_words).enumerate().map(move |(part, words)| (rows.clone(), part, words))
        });
        let fixed = self.fixed;
        workers.for_each_item(tasks, |_, (rows, part, words)| {
            apply_rows(changes, rows, fixed, (part * labels_per_task) as u32, words);
        })
    }

    /// As [`KmeansBackend::move_centres`](crate::cluster::backend::KmeansBackend::move_centres).
    pub fn move_centres(
        &self,
        centres: &mut [f32],
        means: &mut [f32],
        distance: Distance,
        momentum: f32,
        workers: Polled,
    ) -> Result<Vec<Shift>> {
        const VALUES_PER_TASK: usize = 1 << 14;
        let labels_per_task = VALUES_PER_TASK.div_ceil(self.dim + LLOYD_THREADS as usize);
        let task_len = labels_per_task * self.dim;

        let mut shifts = memory::zeroed(self.centre_count)?;
        let tasks =
            centres.chunks_mut(task_len).zip(means.chunks_mut(task_len)).zip(shifts.chunks_mut(labels_per_task));
        workers.for_each_item(tasks, |task, ((centres, means), shifts)| {
            let mut words = vec![0; word_count(1, self.dim)];
            let mut totals = vec![0.0; self.dim + 1];
            let vectors = centres.chunks_exact_mut(self.dim).zip(means.chunks_exact_mut(self.dim));
            for (((centre, mean), shift), label) in vectors.zip(shifts).zip(task * labels_per_task..) {
                self.add_replicas(label, &mut words, &mut totals);
                *shift = move_centre(&totals, self.fixed, distance, momentum, centre, mean);
            }
        })?;
        Ok(shifts)
    }

    /// Writes the sums of one cluster to `totals`. `words` is working memory.
    fn add_replicas(&self, label: usize, words: &mut [i64], totals: &mut [f64]) {
        words.fill(0);
        for replica in &self.replicas {
            let own = &replica[label * words.len()..];
            words.iter_mut().zip(own).for_each(|(word, own)| *word += own);
        }
        let (high, low) = words.split_at(totals.len());
        for ((total, &high), &low) in totals.iter_mut().zip(high).zip(low) {
            *total = self.fixed.value(high, low);
        }
    }
}

vectorized! {
    /// `words` are those of the labels from `first_label` on. Changes to other labels are left out.
    fn apply_rows(
        changes: Changes<'_>,
        rows: std::ops::Range<usize>,
        fixed: FixedPoint,
        first_label: u32,
        words: &mut [i64],
    ) {
        let dim = changes.points.dim;
        let label_words = word_count(1, dim);
        let label_count = words.len() / label_words;
        for row in rows.filter(|&row| changes.old_labels[row] != changes.new_labels[row]) {
            let weight = changes.weights.map_or(1.0, |weights| weights[row]) * fixed.weight_scale;
            // Rounding to even is symmetric, so a negative weight gives exactly the opposite words.
            for (label, weight) in [(changes.old_labels[row], -weight), (changes.new_labels[row], weight)] {
                let index = label.wrapping_sub(first_label) as usize;
                if index >= label_count {
                    continue;
                }
                let (high, low) = words[index * label_words..][..label_words].split_at_mut(dim + 1);
                for ((high, low), &value) in high.iter_mut().zip(low.iter_mut()).zip(changes.points.row(row)) {
                    let words = fixed.words(value.into(), weight);
                    *high += words[0];
                    *low += words[1];
                }
                let words = fixed.words(fixed.weight_column, weight);
                high[dim] += words[0];
                low[dim] += words[1];
            }
        }
    }
}

vectorized! {
    /// `totals` are a cluster's sums. `mean` holds its last mean, and takes the new one.
    fn move_centre(
        totals: &[f64],
        fixed: FixedPoint,
        distance: Distance,
        momentum: f32,
        centre: &mut [f32],
        mean: &mut [f32],
    ) -> Shift {
        let (totals, weight_sum) = (&totals[..centre.len()], totals[centre.len()]);
        let divisor = match distance {
            Distance::Euclidean => weight_sum / fixed.weight_column,
            Distance::Cosine => sum_of_squares(totals).sqrt(),
        };
        if weight_sum < fixed.min_weight_sum || divisor <= 0.0 {
            centre.copy_from_slice(mean);
            return Shift { weight: 0.0, squared_length: 0.0 };
        }

        let mut way = vec![0.0; centre.len()];
        for (((centre, last_mean), total), way) in centre.iter_mut().zip(mean).zip(totals).zip(&mut way) {
            let mean = (total / divisor) as f32;
            *way = f64::from(mean) - f64::from(*centre);
            *centre = if momentum > 0.0 { mean + momentum * (mean - *last_mean) } else { mean };
            *last_mean = mean;
        }
        Shift { weight: weight_sum / (fixed.weight_column * fixed.weight_scale), squared_length: sum_of_squares(&way) }
    }
}

/// In the order of a block of GPU threads.
#[inline(always)]
fn sum_of_squares(values: &[f64]) -> f64 {
    let mut partial = [0.0; LLOYD_THREADS as usize];
    for chunk in values.chunks(partial.len()) {
        partial.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value * value);
    }
    let mut half = partial.len() / 2;
    while half > 0 {
        let (lower, upper) = partial.split_at_mut(half);
        lower.iter_mut().zip(upper).for_each(|(sum, other)| *sum += *other);
        half /= 2;
    }
    partial[0]
}

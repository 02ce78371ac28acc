//! Bounds how far kernel values in `f32` can move a decision value, to tell which models need `f64`.
//!
//! A decision value is a sum of coefficients times kernel values. Large coefficients of both signs nearly cancel, but
//! the rounding errors of their kernel values do not.
//!
//! The sum of the errors' sizes always bounds their effect, but is a thousand times too high for an ordinary large
//! model. So the bound takes the errors of different vectors as independent, and grows with the root of their number
//! (Higham and Mary, 2019). It allows for the three ways in which they are not: equal vectors have equal errors, close
//! ones share the error of a GPU's exponential function, and all share the rounding of the query.

mod vector;

use vector::Vector;

use super::{
    kernel::{Kernel, KernelKind},
    packed::Packed,
};
use crate::{
    Result,
    runtime::{Polled, Workers, memory},
};

/// The most that rounding may move a decision value. It is LIBSVM's default tolerance.
const MAX_ERROR: f64 = 1e-3;
/// The largest error, in typical errors. A sum of few roundings comes closest to it.
const SAFETY_FACTOR: f64 = 4.0;
/// The part of a value's error that comes from the query.
const SHARED_PART: f64 = 0.5;
/// The part of its variance that close vectors share.
const SMOOTH_PART: f64 = 0.25;
const VALUES_PER_TASK: usize = 1 << 14;

const BUCKETS: usize = 1024;
/// A sketch with so many buckets is seldom further off than this share.
const SKETCH_NOISE: f64 = 0.15;

/// The vectors that stand for a function's, and every how many of them one also serves as a query.
const SAMPLES: usize = 256;
const SAMPLES_PER_PROBE: usize = 8;
/// With fewer terms, probing would take longer than `f64` does.
const LEAST_TERMS_TO_PROBE: usize = 2048;
/// Allows for a group of vectors that the probes have missed.
const LEAST_MEAN_SQUARE: f64 = 1.0 / 16.0;

/// A row and its coefficient.
type Term = (usize, f64);

/// Estimates the sum of the squares of groups' totals, without telling the groups apart.
struct CountSketch([f64; BUCKETS]);

impl CountSketch {
    /// The members of a group meet in a bucket with the same sign and add up. Others have random signs.
    fn add(&mut self, group: u32, value: f64) {
        self.0[group as usize % BUCKETS] += value * (1.0 - 2.0 * f64::from(group >> 31));
    }

    fn sum_of_squares(&self) -> f64 {
        self.0.iter().map(|sum| sum * sum).sum()
    }
}

pub(super) struct Rounding<'a> {
    data: &'a Packed,
    kernel: &'a Kernel,
    /// Empty if they are in `f64` already.
    vectors: Vec<Vector>,
    workers: Workers,
}

impl<'a> Rounding<'a> {
    pub fn of(data: &'a Packed, kernel: &'a Kernel, workers: Polled) -> Result<Self> {
        let largest_norm = data.norms.iter().copied().fold(0.0, f64::max);
        let mut vectors = memory::zeroed::<Vector>(if data.is_wide() { 0 } else { data.rows })?;
        let task_rows = VALUES_PER_TASK / (data.row_length() as usize + 8);
        workers.for_each_chunk(&mut vectors, task_rows, |first, vectors| {
            for (row, vector) in (first..).zip(vectors) {
                *vector = Vector::of(data, row, kernel, largest_norm);
            }
        })?;
        Ok(Self { data, kernel, vectors, workers: workers.workers })
    }

    fn error_of(&self, (row, weight): Term) -> f64 {
        weight * f64::from(self.vectors[row].error)
    }

    /// Whether `f32` is too coarse for the sum of these terms.
    pub fn needs_f64(&self, terms: impl Iterator<Item = Term> + Clone) -> bool {
        if self.vectors.is_empty() {
            return false;
        }
        let sum_of_errors: f64 = terms.clone().map(|term| self.error_of(term).abs()).sum();
        if SAFETY_FACTOR * sum_of_errors <= MAX_ERROR {
            return false;
        }

        let mut of_equal = CountSketch([0.0; BUCKETS]);
        let mut of_close = CountSketch([0.0; BUCKETS]);
        let (mut count, mut independent_variance, mut net_weight, mut total_weight) = (0, 0.0, 0.0, 0.0);
        terms.clone().for_each(|(row, weight)| {
            let error = self.error_of((row, weight));
            of_equal.add(self.vectors[row].hash, error);
            of_close.add(self.vectors[row].cell, error);
            count += usize::from(weight != 0.0);
            independent_variance += error * error;
            net_weight += weight;
            total_weight += weight.abs();
        });
        let (of_equal, of_close) = (of_equal.sum_of_squares(), of_close.sum_of_squares());
        let shared = SHARED_PART * sum_of_errors * f64::abs(net_weight / total_weight);
        let is_small = |variance: f64| SAFETY_FACTOR * variance.sqrt() + shared <= MAX_ERROR;
        if is_small(of_equal.max(SMOOTH_PART * of_close)) {
            return false;
        }

        // So far every vector has counted as close to the query. The errors of far ones shrink with their values.
        let decays = matches!(self.kernel.kind, KernelKind::Rbf | KernelKind::ExpChi2);
        let excess = |variance: f64| (variance - (1.0 + SKETCH_NOISE) * independent_variance).max(0.0);
        let of_groups = excess(of_equal).max(SMOOTH_PART * excess(of_close));
        let is_small_at = |mean_square: f64| is_small(mean_square * independent_variance + of_groups);
        let probing_may_help = decays && count >= LEAST_TERMS_TO_PROBE && is_small_at(LEAST_MEAN_SQUARE);
        !(probing_may_help && is_small_at(self.largest_mean_square(terms, independent_variance)))
    }

    /// The mean square of a query's kernel values, each counted by its term's share of `variance`. It is the largest
    /// among queries that are vectors themselves.
    fn largest_mean_square(&self, terms: impl Iterator<Item = Term>, variance: f64) -> f64 {
        let mut samples = Vec::with_capacity(SAMPLES);
        let mut share_passed = 0.0;
        for term in terms {
            share_passed += self.error_of(term).powi(2) / variance;
            samples.resize((share_passed * SAMPLES as f64).round() as usize, term.0);
        }
        let mean_squares = self.workers.map(samples.len() / SAMPLES_PER_PROBE, |probe| {
            let query = samples[probe * SAMPLES_PER_PROBE];
            let squares = samples.iter().map(|&row| self.data.product(self.kernel, query, row).powi(2));
            squares.sum::<f64>() / samples.len() as f64
        });
        mean_squares.into_iter().fold(LEAST_MEAN_SQUARE, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::svm::packed::{Layout, Numbers};

    /// For vectors that are spread evenly over a cube around 0, with coefficients of `size` and both signs.
    fn needs_f64(rows: usize, columns: usize, gamma: f64, size: f64) -> bool {
        let mut state = 1u32;
        let draw = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            state as f32 / u32::MAX as f32 - 0.5
        };
        let values: Vec<_> = (0..rows * columns).map(draw).collect();
        let norms = values.chunks(columns).map(|row| row.iter().map(|&value| f64::from(value).powi(2)).sum()).collect();
        let data =
            Packed { rows, columns, layout: Layout::Dense, values: Numbers::F32(values), norms, ..Packed::default() };
        let kernel = Kernel::new(KernelKind::Rbf, gamma, 0, 0.0);
        let rounding = Rounding::of(&data, &kernel, crate::Run::new().polled().unwrap()).unwrap();
        rounding.needs_f64((0..rows).map(|row| (row, if row % 2 == 0 { size } else { -size })))
    }

    #[test]
    fn large_models_stay_in_f32_while_their_coefficients_are_ordinary() {
        assert!(!needs_f64(100_000, 32, 0.25, 1.0));
        assert!(!needs_f64(100_000, 20, 0.6, 10.0));
        assert!(needs_f64(100_000, 20, 0.6, 100.0));
        assert!(needs_f64(100_000, 20, 0.001, 30.0));
    }
}

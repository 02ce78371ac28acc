//! Bounds how far kernel values in `f32` can move a decision value, to tell which models need `f64`.
//!
//! A decision value is a sum of coefficients times kernel values. Large coefficients of both signs nearly cancel, but
//! the rounding errors of their kernel values do not.
//!
//! The sum of the errors' sizes always bounds their effect, but is a thousand times too high for an ordinary large
//! model. So there is a second bound, which takes the errors of different vectors as independent, and grows with the
//! root of their number (Higham and Mary, 2019). It allows for the two ways in which they are not: equal vectors have
//! equal errors, and the rounding of the query is shared by all.

use std::hash::BuildHasher;

use bytemuck::Zeroable;
use foldhash::quality::FixedState;

use super::{
    kernel::{Kernel, KernelKind},
    packed::{Layout, Packed},
};
use crate::{
    Result,
    runtime::{Polled, memory},
};

/// The most that rounding may move a decision value. It is LIBSVM's default tolerance.
const MAX_ERROR: f64 = 1e-3;
const UNIT_ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;
/// A value's error bound is about three standard deviations, so this many root sums of squares are about eight.
const ROOT_SUMS_OF_SQUARES: f64 = 2.5;
/// The part of a value's error that comes from the query.
const SHARED_PART: f64 = 0.5;
/// The sums of a count sketch, which estimates a root sum of squares to about 2%.
const BUCKETS: usize = 1024;
const VALUES_PER_TASK: usize = 1 << 14;

#[derive(Clone, Copy, Zeroable)]
struct Vector {
    /// What rounding does to its kernel value with a query like the vectors.
    error: f32,
    /// Equal vectors have equal hashes.
    hash: u32,
}

pub(super) struct Rounding {
    /// `None` if they are in `f64` already.
    vectors: Option<Vec<Vector>>,
}

impl Rounding {
    pub fn of(data: &Packed, kernel: &Kernel, workers: Polled) -> Result<Self> {
        if data.is_wide() {
            return Ok(Self { vectors: None });
        }
        let largest_norm = data.norms.iter().copied().fold(0.0, f64::max);
        let mut vectors = memory::zeroed::<Vector>(data.rows)?;
        let task_rows = VALUES_PER_TASK / (data.row_length() as usize + 8);
        workers.for_each_chunk(&mut vectors, task_rows, |first, vectors| {
            for (row, vector) in (first..).zip(vectors) {
                let roundings = roundings_in_a_value(kernel, data.span(row).len(), data.norms[row], largest_norm);
                *vector = Vector { error: (UNIT_ROUNDOFF * roundings) as f32, hash: hash_of(data, row) };
            }
        })?;
        Ok(Self { vectors: Some(vectors) })
    }

    /// Whether `f32` is too coarse for the sum over these rows and their coefficients.
    pub fn needs_f64(&self, terms: impl Iterator<Item = (usize, f64)> + Clone) -> bool {
        let Some(vectors) = &self.vectors else { return false };
        let terms = terms.map(|(row, coefficient)| (vectors[row], coefficient));
        let worst_case: f64 = terms.clone().map(|(vector, weight)| weight.abs() * f64::from(vector.error)).sum();
        if worst_case <= MAX_ERROR {
            return false;
        }
        // Equal vectors meet in a bucket with the same sign and add up. Others have random signs.
        let mut sketch = [0.0; BUCKETS];
        let mut net_weight = 0.0;
        let mut total_weight = 0.0;
        terms.for_each(|(Vector { error, hash }, weight)| {
            let sign = 1.0 - 2.0 * f64::from(hash >> 31);
            sketch[hash as usize % BUCKETS] += sign * weight * f64::from(error);
            net_weight += weight;
            total_weight += weight.abs();
        });
        let independent = ROOT_SUMS_OF_SQUARES * sketch.iter().map(|sum| sum * sum).sum::<f64>().sqrt();
        let shared = SHARED_PART * worst_case * f64::abs(net_weight / total_weight);
        let bound = independent + shared;
        bound > MAX_ERROR || bound.is_nan()
    }
}

/// The error of a kernel value, in roundings of 1, for a vector with this `norm` and so many stored values.
fn roundings_in_a_value(kernel: &Kernel, length: usize, norm: f64, largest_norm: f64) -> f64 {
    // A sum is rounded once for each of its terms.
    let growth = 1.0 + (length as f64).sqrt() / 4.0;
    let largest_sum = (norm * largest_norm).sqrt();
    match kernel.kind {
        // The value is near 0 unless the query is near the vector, and so has about its norm.
        KernelKind::Rbf | KernelKind::ExpChi2 => 1.0 + kernel.gamma * norm * growth,
        KernelKind::Sigmoid => 1.0 + kernel.gamma * largest_sum * growth,
        KernelKind::Polynomial => f64::from(kernel.degree) * kernel.bound(largest_sum) * growth,
        KernelKind::Chi2 => 1.0 + (norm + largest_norm) * growth,
        KernelKind::Linear | KernelKind::NChi2 | KernelKind::Precomputed => largest_sum * growth,
    }
}

fn hash_of(data: &Packed, row: usize) -> u32 {
    let columns = match &data.layout {
        Layout::Dense => &[],
        Layout::Sparse { indices, .. } => &indices[data.span(row)],
    };
    FixedState::default().hash_one((columns, data.bytes_of(data.span(row)))) as u32
}

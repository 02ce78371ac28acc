//! The coordinates and weights that k-means accepts.

use crate::{
    Result,
    error::{ensure, error},
    runtime::simd::vectorized,
};

const MAX_DIMENSIONS: usize = 1 << 16;
/// Maximum magnitude of a coordinate. Squared distances then fit an `f32` in every allowed dimension.
pub(crate) const MAX_MAGNITUDE: f32 = 1e15;
/// Weights other than zero lie between these, so that no sum of them overflows or vanishes.
pub(crate) const MIN_WEIGHT: f64 = 1e-50;
const MAX_WEIGHT: f64 = 1e50;

/// Whether `value` is neither NaN nor too large.
pub(crate) fn is_valid(value: f32) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

vectorized! {
    /// The greatest magnitude among `values`, or NaN if there is one.
    pub(crate) fn max_magnitude(values: &[f32]) -> f32 {
        // Without its sign, a float's bits order as its magnitude does, with NaN above all.
        f32::from_bits(values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())))
    }
}

pub(crate) fn check_dim(dim: usize) -> Result<()> {
    ensure!(dim >= 1, InvalidArgument, "dim is 0, but must be at least 1");
    ensure!(dim <= MAX_DIMENSIONS, Limit, "dim is {dim}, but may be at most {MAX_DIMENSIONS}");
    Ok(())
}

/// Fails unless `k_min..=k_max` is a range of numbers of centres up to `limit`.
pub(crate) fn check_k(k_min: usize, k_max: usize, limit: usize) -> Result<()> {
    ensure!(k_min >= 1, InvalidArgument, "k is 0, but must be at least 1");
    ensure!(k_min <= k_max, InvalidArgument, "the least k ({k_min}) is greater than the greatest ({k_max})");
    ensure!(k_max <= limit, Limit, "k is {k_max}, but may be at most {limit}");
    Ok(())
}

/// Fails unless there is a valid weight for each of a batch's `rows`.
pub(crate) fn check_weights(weights: &[f64], rows: usize) -> Result<()> {
    ensure!(weights.len() == rows, InvalidArgument, "there are {} weights for {rows} rows", weights.len());

    let is_valid = |weight: f64| weight == 0.0 || (MIN_WEIGHT..=MAX_WEIGHT).contains(&weight);
    match weights.iter().position(|&weight| !is_valid(weight)) {
        Some(row) => Err(error!(
            InvalidData,
            "row {row} (counting from 0) has the weight {:e}, \
             but weights must be 0 or from {MIN_WEIGHT:e} to {MAX_WEIGHT:e}",
            weights[row]
        )),
        None => Ok(()),
    }
}

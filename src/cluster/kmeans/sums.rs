//! The fixed point in which the rows of a cluster are summed.
//!
//! Integer sums do not depend on their order. So threads, devices and parts of the data need no agreement to get the
//! same bits, and a row that changes its cluster can be taken out again exactly. After the first iteration only those
//! few rows are read for the update step.
//!
//! A weighted coordinate becomes a high and a low word, which have at least 60 bits together, and 84 for a million
//! rows. So one far outlier, which sets the scale, does not cost the other rows their precision.

use crate::cluster::{cuda::FixedPoint, rows::Dataset};

/// Adding this rounds a value to an integer, which is then in the last bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;
/// The integers that [`ROUNDER`] can make have at most this many bits.
const MAX_WORD_BITS: u32 = 50;

impl FixedPoint {
    /// For `data`, whose coordinates are no greater than `max_magnitude`.
    pub fn new(data: Dataset<'_>, max_magnitude: f32) -> Self {
        /// The weight of a cluster must be known to 24 bits.
        const MIN_WEIGHT_UNITS: f64 = (1 << 24) as f64;

        let row_bits = data.len().next_power_of_two().ilog2();
        let word_range = (1_u64 << MAX_WORD_BITS.min(i64::BITS - 2 - row_bits)) as f64;
        let max_weight = data.weights.map_or(1.0, |weights| weights.iter().copied().fold(0.0, f64::max));
        let weight_column = power_of_two_above(max_magnitude.into());
        Self {
            weight_scale: word_range / weight_column / power_of_two_above(max_weight),
            low_scale: word_range,
            weight_column,
            min_weight_sum: MIN_WEIGHT_UNITS / word_range,
        }
    }

    /// The high and the low word of a coordinate times a weight that has been multiplied by `weight_scale`.
    #[inline(always)]
    pub fn words(self, coordinate: f64, scaled_weight: f64) -> [i64; 2] {
        let integer_in = |rounded: f64| rounded.to_bits() as i64 - ROUNDER.to_bits() as i64;
        let value = coordinate * scaled_weight;
        let high = value + ROUNDER;
        let rest = value - (high - ROUNDER);
        [integer_in(high), integer_in(rest * self.low_scale + ROUNDER)]
    }

    /// A sum, in units of the high word.
    #[inline(always)]
    pub fn value(self, high: i64, low: i64) -> f64 {
        high as f64 + low as f64 * (1.0 / self.low_scale)
    }
}

/// The number of words in one copy of the sums: `[label][high or low][dim + 1]`. The last column has the weights.
pub(crate) fn word_count(centre_count: usize, dim: usize) -> usize {
    centre_count * 2 * (dim + 1)
}

/// The least power of two above `value`, or 1 for 0.
fn power_of_two_above(value: f64) -> f64 {
    const EXPONENT_BITS: u64 = f64::INFINITY.to_bits();
    if value == 0.0 { 1.0 } else { 2.0 * f64::from_bits(value.to_bits() & EXPONENT_BITS) }
}

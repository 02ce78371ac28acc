//! The error bound that lets a back end screen centres in low precision and still give exact results.
//!
//! The nearest centre is defined by one `f32` sum of squared differences, in coordinate order, with ties going to the
//! first centre. That is slow. So a back end takes a row `x` and each centre `c` relative to an origin among the data,
//! rounds them to 16 bits, and gets all their products from a fast matrix multiplication. A centre's *score* is
//!
//! ```text
//! (1 - e) |c|² - 2 x·c
//! ```
//!
//! where `e (|x|² + |c|²)` bounds all rounding errors, those of the defining sum too. So the distance less `|x|²` is
//! at least `score - e |x|²`, and at most `score + e |x|² + 2 e |c|²`. A centre whose least value is above another's
//! greatest cannot be the nearest. For most rows that leaves one candidate, and the others' are compared exactly.
//! Devices screen differently, but the candidates always include the right centre.

use super::cuda::ScoreBounds;

/// The relative rounding error of `f32`.
const UNIT_ROUNDOFF: f32 = f32::EPSILON / 2.0;
/// More than the squares that underflow in a sum of any allowed length.
pub(crate) const UNDERFLOW: f32 = 1e-36;

impl ScoreBounds {
    /// For operands whose rounding moves a vector by at most `operand_error` times its length.
    pub fn new(operand_error: f32, dim: usize) -> Self {
        // For each coordinate, the tensor cores may lose 4 units, the defining sum 2, and the norms less than 1.
        const UNITS_PER_COORDINATE: f32 = 8.0;
        // For subtracting the origin, for scaling, and for the label that a GPU keeps in a score's last 5 bits.
        const FIXED_UNITS: f32 = 256.0;

        let product_error = operand_error * (2.0 + operand_error);
        let sum_error = (UNITS_PER_COORDINATE * dim as f32 + FIXED_UNITS) * UNIT_ROUNDOFF;
        Self { relative_error: product_error + sum_error, absolute_error: UNDERFLOW }
    }

    /// What a centre's squared norm is multiplied by in its score.
    pub fn norm_share(self) -> f32 {
        1.0 - self.relative_error
    }

    /// The greatest score of a centre that may be as near as one with `score`. The norms are squared.
    #[inline(always)]
    pub fn threshold(self, score: f32, row_norm: f32, centre_norm: f32) -> f32 {
        score + 2.0 * self.relative_error * (row_norm + centre_norm) + self.absolute_error
    }

    /// The same for a centre whose norm is not known. The triangle inequality limits it by its score.
    #[inline(always)]
    pub fn threshold_of_any(self, score: f32, row_norm: f32) -> f32 {
        self.threshold(score, row_norm, 6.0 * row_norm + 3.0 * score)
    }
}

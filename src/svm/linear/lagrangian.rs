//! What a back end does for Newton's method: every step that visits the points.
//!
//! With the penalty s, a point has a *centre* c and a *trial value* `z = c + s (target - x.w)`. Its coefficient is
//! `soft_threshold(z, s epsilon) / (1 + s diagonal)`, clipped to its bounds. The coefficient of a free point falls with
//! `x.w` at the *rate* `s / (1 + s diagonal)`.
//!
//! Vectors end with an element for the bias feature.

use super::algebra::Term;
use crate::Result;

/// How far the coefficients are from their centres.
#[derive(Clone, Copy, Default)]
pub(in crate::svm) struct Movement {
    pub sum_of_squares: f64,
    pub largest: f64,
    pub free_count: usize,
}

impl Movement {
    pub fn merged(self, other: Self) -> Self {
        Self {
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
            largest: self.largest.max(other.largest),
            free_count: self.free_count + other.free_count,
        }
    }
}

/// Sums over the points after a step, with u the dot product of a point's row and the direction.
#[derive(Clone, Copy, Default)]
pub(in crate::svm) struct Slope {
    /// Of each coefficient times u.
    pub pull: f64,
    /// Of the rate of each free point times u squared.
    pub curvature: f64,
}

impl Slope {
    pub fn merged(self, other: Self) -> Self {
        Self { pull: self.pull + other.pull, curvature: self.curvature + other.curvature }
    }
}

/// The points of one problem. They start with weights, coefficients and a direction of 0.
pub(in crate::svm) trait Lagrangian {
    /// Multiplies the rows with the direction of the next step.
    fn set_direction(&mut self, direction: &[f64]) -> Result<()>;

    /// What a step of this length would give.
    fn slope_at(&mut self, length: f64) -> Result<Slope>;

    /// Takes a step, and adds each row times the change in its coefficient to `row_sum`.
    fn step(&mut self, length: f64, row_sum: &mut [f64]) -> Result<Movement>;

    /// Makes the coefficients the centres, and multiplies the penalty by `growth`. It updates `row_sum` like a step.
    fn recentre(&mut self, growth: f64, row_sum: &mut [f64]) -> Result<Movement>;

    /// The row and the rate of each free point, in a repeatable order.
    fn free_terms(&mut self) -> Result<&[Term]>;

    /// Adds `rate x (x.vector)` for each free point to `sums`.
    fn add_hessian_product(&mut self, vector: &[f64], sums: &mut [f64]) -> Result<()>;

    /// Adds the rate times each value squared, for each free point, to `sums`.
    fn add_hessian_diagonal(&mut self, sums: &mut [f64]) -> Result<()>;

    /// Estimates the time of a product with the Hessian of this many points, in units of a core's seconds.
    fn product_seconds(&self, points: usize) -> f64;

    fn coefficients(&mut self) -> Result<Vec<f64>>;
}

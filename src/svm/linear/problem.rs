//! The dual problem of a linear SVM. Row i has a coefficient `b_i`, and the weights are `w = sum of b_i x_i`:
//!
//! ```text
//! minimise    |w|^2 / 2 + sum of (diagonal_i b_i^2 / 2 + epsilon |b_i| - target_i b_i)
//! subject to  lower_i <= b_i <= upper_i,  and with a free bias the sum of all b_i is 0
//! ```
//!
//! A regularised bias is the weight of one more feature, which is the same in every row.

use crate::svm::{
    packing::Real,
    params::{Bias, Params},
};

/// A row's part in a problem.
#[derive(Clone, Copy)]
pub(in crate::svm) struct Point {
    pub row: u32,
    /// 1 or -1 for a class, or the number to approximate.
    pub target: f64,
    /// One of the bounds is 0 for a class. With the squared hinge, any other is infinite.
    pub lower: f64,
    pub upper: f64,
    /// 1 / 2C for the squared hinge, and otherwise 0.
    pub diagonal: f64,
}

impl Point {
    /// The row's C.
    pub fn cost(&self) -> f64 {
        if self.diagonal > 0.0 { 0.5 / self.diagonal } else { self.upper.max(-self.lower) }
    }

    #[inline(always)]
    pub fn clip(&self, coefficient: f64) -> f64 {
        coefficient.at_least(self.lower).at_most(self.upper)
    }

    /// Whether the objective is smooth on both sides of this coefficient.
    #[inline(always)]
    pub fn is_free(&self, coefficient: f64) -> bool {
        (coefficient != 0.0) & (self.lower < coefficient) & (coefficient < self.upper)
    }

    /// The signed gradients of a rise and of a fall of `coefficient`, if the row misses its target by `residual`.
    #[inline(always)]
    pub fn gradients(&self, coefficient: f64, residual: f64, epsilon: f64) -> Gradients {
        let smooth = residual - self.diagonal * coefficient;
        let up = if coefficient >= 0.0 { smooth - epsilon } else { smooth + epsilon };
        let down = if coefficient > 0.0 { smooth - epsilon } else { smooth + epsilon };
        Gradients {
            up: if coefficient < self.upper { up } else { f64::NEG_INFINITY },
            down: if coefficient > self.lower { down } else { f64::INFINITY },
        }
    }
}

/// A coefficient is optimal if `up <= 0 <= down`. A move that a bound forbids has an infinite gradient.
#[derive(Clone, Copy)]
pub(in crate::svm) struct Gradients {
    pub up: f64,
    pub down: f64,
}

impl Gradients {
    /// Those of no coefficients.
    pub const NONE: Self = Self { up: f64::NEG_INFINITY, down: f64::INFINITY };
    pub const ZERO: Self = Self { up: 0.0, down: 0.0 };

    /// The more violating of each.
    #[inline(always)]
    pub fn worst(self, other: Self) -> Self {
        Self { up: self.up.at_least(other.up), down: self.down.at_most(other.down) }
    }

    /// What LIBSVM and LIBLINEAR compare with the tolerance.
    pub fn gap(self) -> f64 {
        self.up - self.down
    }
}

/// `value` moved towards 0 by `threshold`, but not past it.
#[inline(always)]
pub(in crate::svm) fn soft_threshold(value: f64, threshold: f64) -> f64 {
    value - value.at_least(-threshold).at_most(threshold)
}

/// The mean of the rows' `norms`, unless a few huge ones make it up. It is 1 if the rows are all about 0.
pub(super) fn typical_norm(norms: &[f64]) -> f64 {
    const SAMPLES: usize = 255;
    const MAX_MEAN_PER_MEDIAN: f64 = 100.0;
    const MIN_NORM: f64 = 1e-200;

    let spaced = norms.iter().step_by(norms.len().div_ceil(SAMPLES).max(1));
    let mut sample: Vec<f64> = spaced.copied().filter(|&norm| norm > 0.0).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let median = sample.get(sample.len() / 2).copied().unwrap_or(f64::INFINITY);

    let mean = norms.iter().sum::<f64>() / norms.len() as f64;
    let typical = mean.min(MAX_MEAN_PER_MEDIAN * median);
    if typical > MIN_NORM { typical } else { 1.0 }
}

pub(in crate::svm) struct LinearProblem {
    /// Each has a row of its own.
    pub points: Vec<Point>,
    /// 0 for classes.
    pub epsilon: f64,
}

/// What all problems of a job share.
#[derive(Clone, Copy)]
pub(super) struct LinearSettings {
    pub bias: Bias,
    /// The constant feature of a regularised bias, and otherwise 0.
    pub bias_feature: f64,
    pub tolerance: f64,
    pub max_iterations: u64,
    pub shrinking: bool,
}

impl LinearSettings {
    pub fn of(params: &Params) -> Self {
        Self {
            bias: params.bias,
            bias_feature: if params.bias == Bias::Regularised { params.bias_scale } else { 0.0 },
            tolerance: params.tolerance,
            max_iterations: params.max_iterations.unwrap_or(u64::MAX),
            shrinking: params.shrinking,
        }
    }
}

/// Where the solver of a [`LinearProblem`] ended.
pub(in crate::svm) struct LinearSolution {
    /// One for each point.
    pub coefficients: Vec<f64>,
    pub rho: f64,
    pub objective: f64,
    /// Passes of coordinate descent, and Newton steps.
    pub iterations: u64,
    /// Whether it stopped before it met the tolerance.
    pub reached_limit: bool,
}

impl LinearSolution {
    /// Whether rounding stopped the method, so that another may yet do better.
    pub(super) fn is_stuck(&self, settings: &LinearSettings) -> bool {
        self.reached_limit && self.iterations < settings.max_iterations
    }
}

//! The semismooth Newton augmented Lagrangian method (Niu and others, 2019), which is the proximal point method on the
//! dual problem. `lagrangian.rs` explains its terms.
//!
//! For fixed centres, the weights minimise a convex, piecewise quadratic function: the primal objective with a rounded
//! hinge. Its gradient is the weights less the sum of the rows times their coefficients, and only the free points add
//! to its Hessian. Once Newton's steps have become small, the coefficients become the centres and the penalty grows,
//! which sharpens the hinge. A coefficient's move, divided by the penalty, is its violation of the optimality conditions.

use super::{
    algebra::{LinearAlgebra, add_multiple, dot},
    assessment::Solving,
    descent::WarmStart,
    lagrangian::{Lagrangian, Movement},
    newton_system::NewtonSystem,
    problem::{LinearProblem, LinearSolution},
};
use crate::{
    Result,
    runtime::memory,
    svm::{
        backend::ensure_no_overflow,
        params::Bias,
        progress::{Progress, ProgressEstimate},
    },
};

/// Faster growth takes fewer centres, but more steps and harder linear systems for each.
const PENALTY_GROWTH: f64 = 2.0;
/// The penalty times the typical norm starts at no more than the first, and `f64` cannot bear more than the second.
const MAX_FIRST_STIFFNESS: f64 = 10.0;
const MAX_STIFFNESS: f64 = 1e15;
/// The centres move once a step gains less than this share of what their move would.
const RECENTRING_SHARE: f64 = 0.1;
/// The first assessment comes when the gradient may move a decision value by this many tolerances. It seldom does.
const FIRST_ASSESSED_ERROR: f64 = 10.0;
/// Rounding has won if the gradient sets no new low for this many steps with the same centres.
const MAX_IDLE_STEPS: usize = 30;
/// A problem with a solution needs few centres at the largest penalty. A hard margin for mixed classes has none.
const MAX_STIFFEST_CENTRES: usize = 20;
/// Ten times what hard problems take.
const MAX_STEPS: u64 = 3000;

/// A step is long enough where the slope has fallen to this share.
const LINE_SEARCH_SHARE: f64 = 0.1;
const MAX_LINE_SEARCH_TRIALS: usize = 60;

/// The numbers that suit a problem's scale.
#[derive(Clone, Copy)]
pub(in crate::svm) struct Scales {
    pub first_penalty: f64,
    /// A free bias gets a feature as long as a row, so that its gradient compares with that of the weights.
    pub bias_feature: f64,
    typical_norm: f64,
}

impl Scales {
    pub(super) fn new(solving: Solving, typical_norm: f64) -> Self {
        let LinearProblem { points, .. } = solving.problem;
        let count = points.len() as f64;
        let mean_cost = points.iter().map(|point| point.cost() / count).sum::<f64>();
        let typical_target = points.iter().map(|point| point.target.abs() / count).sum::<f64>();
        // At this penalty the first coefficients are about at their bounds.
        let by_cost = mean_cost / typical_target;
        let has_free_bias = solving.settings.bias == Bias::Free;
        Self {
            first_penalty: by_cost.min(MAX_FIRST_STIFFNESS / typical_norm).max(f64::MIN_POSITIVE),
            bias_feature: if has_free_bias { typical_norm.sqrt() } else { solving.settings.bias_feature },
            typical_norm,
        }
    }
}

pub(super) struct Newton<'a> {
    solving: Solving<'a>,
    lagrangian: &'a mut dyn Lagrangian,
    scales: Scales,
    system: NewtonSystem<'a>,
    penalty: f64,
    weights: Vec<f64>,
    /// The sum of the rows times their coefficients.
    row_sum: Vec<f64>,
    gradient: Vec<f64>,
    movement: Movement,
    iterations: u64,
    /// How often the centres have moved since the penalty stopped growing.
    stiffest_centres: usize,
}

impl<'a> Newton<'a> {
    /// `lagrangian` has the first penalty of `scales`, and the coefficients of `start` as its centres.
    pub fn new(
        solving: Solving<'a>,
        lagrangian: &'a mut dyn Lagrangian,
        scales: Scales,
        start: Option<WarmStart>,
    ) -> Result<Self> {
        let algebra = LinearAlgebra::new(solving.rows, scales.bias_feature, solving.workers);
        let mut weights = algebra.zeros()?;
        let mut iterations = 0;
        if let Some(start) = start {
            weights = start.weights;
            iterations = start.iterations;
            if scales.bias_feature > 0.0 {
                weights[solving.rows.columns] /= scales.bias_feature;
            }
            lagrangian.set_direction(&weights)?;
        }
        let mut row_sum = algebra.zeros()?;
        let movement = lagrangian.step(1.0, &mut row_sum)?;
        Ok(Self {
            solving,
            lagrangian,
            scales,
            system: NewtonSystem::new(algebra),
            penalty: scales.first_penalty,
            gradient: memory::zeroed(weights.len())?,
            weights,
            row_sum,
            movement,
            iterations,
            stiffest_centres: 0,
        })
    }

    pub fn solve(mut self, progress: Progress) -> Result<LinearSolution> {
        let tolerance = self.solving.settings.tolerance;
        let max_iterations = self.solving.settings.max_iterations.min(self.iterations + MAX_STEPS);
        let mut estimate = ProgressEstimate::default();
        // Violations have either sign, so their gap is up to twice the largest.
        let mut wanted_violation = tolerance / 2.0;
        let mut wanted_error = FIRST_ASSESSED_ERROR * tolerance;
        let mut lowest_error = f64::INFINITY;
        let mut idle_steps = 0;

        loop {
            let error = self.update_gradient()?;
            progress(estimate.update(self.violation(), tolerance))?;
            idle_steps = if error < lowest_error { 0 } else { idle_steps + 1 };
            lowest_error = lowest_error.min(error);

            let is_close = self.violation() <= wanted_violation;
            let is_stalled = idle_steps >= MAX_IDLE_STEPS;
            let is_at_limit = self.iterations >= max_iterations || self.stiffest_centres > MAX_STIFFEST_CENTRES;
            let must_stop = is_at_limit || (is_close && is_stalled);
            if must_stop || (is_close && error <= wanted_error) {
                let assessment = self.solving.assess(self.lagrangian.coefficients()?)?;
                if must_stop || assessment.is_optimal() {
                    return self.solving.conclude(assessment, self.iterations);
                }
                // Either may be to blame.
                wanted_violation *= 0.7;
                wanted_error = (error / 3.0).max(wanted_violation / 4.0);
            }

            let gain = self.step()?;
            let gain_of_recentring = self.movement.sum_of_squares / self.penalty;
            if self.violation() > wanted_violation && (gain <= RECENTRING_SHARE * gain_of_recentring || is_stalled) {
                self.recentre()?;
                lowest_error = f64::INFINITY;
            }
        }
    }

    /// The largest violation that the coefficients would have if the gradient were 0.
    fn violation(&self) -> f64 {
        self.movement.largest / self.penalty
    }

    /// The objective's second derivative in the bias, apart from the points.
    fn bias_curvature(&self) -> f64 {
        if self.solving.settings.bias == Bias::Free { 0.0 } else { 1.0 }
    }

    /// `left.right`, with the product of their biases only if that is regularised.
    fn regularised_dot(&self, left: &[f64], right: &[f64]) -> f64 {
        let columns = self.solving.rows.columns;
        dot(&left[..columns], &right[..columns]) + self.bias_curvature() * left[columns] * right[columns]
    }

    /// Returns about how far the gradient could move a decision value.
    fn update_gradient(&mut self) -> Result<f64> {
        let columns = self.solving.rows.columns;
        self.gradient.copy_from_slice(&self.weights);
        self.gradient[columns] *= self.bias_curvature();
        add_multiple(&self.row_sum, -1.0, &mut self.gradient);

        let error = (dot(&self.gradient, &self.gradient) * self.scales.typical_norm).sqrt();
        ensure_no_overflow(error)?;
        Ok(error)
    }

    /// Takes one step of Newton's method, and returns the slope at its start: about twice what it gains.
    fn step(&mut self) -> Result<f64> {
        self.iterations += 1;
        // With no free point a free bias has no curvature. The line search makes up for a guess.
        let bias_curvature = match self.movement.free_count {
            0 => self.bias_curvature() + self.penalty * self.scales.bias_feature.powi(2),
            _ => self.bias_curvature(),
        };
        let direction = self.system.solve(self.lagrangian, self.movement.free_count, bias_curvature, &self.gradient)?;
        let gain = -dot(&self.gradient, &direction);
        if gain > 0.0 {
            self.lagrangian.set_direction(&direction)?;
            let length = self.search_line(&direction, gain)?;
            add_multiple(&direction, length, &mut self.weights);
            self.movement = self.lagrangian.step(length, &mut self.row_sum)?;
        }
        Ok(gain)
    }

    /// Finds where the slope, which starts at `-gain` and rises piecewise linearly, is near 0.
    fn search_line(&mut self, direction: &[f64], gain: f64) -> Result<f64> {
        let slope_of_norm = self.regularised_dot(&self.weights, direction);
        let curvature_of_norm = self.regularised_dot(direction, direction);
        let mut too_short = 0.0;
        let mut too_long = f64::INFINITY;
        let mut length = 1.0;
        for _ in 0..MAX_LINE_SEARCH_TRIALS {
            let of_points = self.lagrangian.slope_at(length)?;
            let slope = slope_of_norm + length * curvature_of_norm - of_points.pull;
            // Near the optimum the slope is a difference of far larger numbers.
            let rounding = f64::EPSILON * 1024.0 * of_points.pull.abs();
            if slope.abs() <= LINE_SEARCH_SHARE * gain + rounding {
                return Ok(length);
            }
            if slope < 0.0 {
                too_short = length;
            } else {
                too_long = length;
            }

            let by_newton = length - slope / (curvature_of_norm + of_points.curvature);
            length = if too_short < by_newton && by_newton < too_long {
                by_newton
            } else if too_long.is_finite() {
                too_short + (too_long - too_short) / if too_short == 0.0 { 4.0 } else { 2.0 }
            } else {
                4.0 * length
            };
        }
        Ok(too_short)
    }

    fn recentre(&mut self) -> Result<()> {
        let can_grow = self.penalty * self.scales.typical_norm < MAX_STIFFNESS;
        let growth = if can_grow { PENALTY_GROWTH } else { 1.0 };
        self.penalty *= growth;
        self.stiffest_centres += usize::from(!can_grow);
        self.movement = self.lagrangian.recentre(growth, &mut self.row_sum)?;
        Ok(())
    }
}

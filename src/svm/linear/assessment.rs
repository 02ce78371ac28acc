//! Checks coefficients against the rows themselves, so that no method's running sums are taken on trust.

use super::{
    algebra::{LinearAlgebra, dot},
    problem::{Gradients, LinearProblem, LinearSettings, LinearSolution, Point, soft_threshold},
};
use crate::{
    Result,
    runtime::Polled,
    svm::{packing::RowsView, params::Bias},
};

/// The duality gap must fall below this share of the tolerance, times the objective.
const DUALITY_GAP_PER_TOLERANCE: f64 = 0.1;
/// In that gap, C counts as at most this many times the largest coefficient. A larger one has the same optimum, and
/// may be infinite.
const MAX_C_PER_COEFFICIENT: f64 = 1000.0;
/// A sum of coefficients, or the distance of one from a bound, is mere rounding below this share of their size.
const ROUNDING_SHARE: f64 = 1e-12;
/// How often the free coefficients take a share of the imbalance, since some may reach a bound.
const BALANCING_ROUNDS: usize = 3;

/// A problem, and all that its methods need.
#[derive(Clone, Copy)]
pub(super) struct Solving<'a> {
    pub problem: &'a LinearProblem,
    pub rows: RowsView<'a>,
    pub settings: &'a LinearSettings,
    pub workers: Polled<'a>,
}

/// Feasible coefficients, and how good they are.
pub(super) struct Assessment {
    coefficients: Vec<f64>,
    rho: f64,
    objective: f64,
    /// Half of `alpha' Q alpha`: the part of the objective that is not linear.
    quadratic_part: f64,
    /// The largest violation of the optimality conditions, in tolerances.
    violation: f64,
    /// The duality gap as a multiple of the one that is allowed.
    duality_gap: f64,
}

impl Assessment {
    pub fn is_optimal(&self) -> bool {
        self.violation < 1.0 && self.duality_gap <= 1.0
    }

    /// The factor by which the violation should fall for the coefficients to be optimal.
    pub fn shortfall(&self) -> f64 {
        self.violation.max(self.duality_gap)
    }

    pub fn into_coefficients(self) -> Vec<f64> {
        self.coefficients
    }

    fn into_solution(self, iterations: u64) -> LinearSolution {
        let Self { coefficients, rho, objective, violation, .. } = self;
        let has_converged = violation < 1.0;
        LinearSolution { coefficients, rho, objective, iterations, reached_limit: !has_converged }
    }
}

impl Solving<'_> {
    pub fn assess(&self, mut coefficients: Vec<f64>) -> Result<Assessment> {
        let LinearProblem { points, epsilon } = self.problem;
        let has_free_bias = self.settings.bias == Bias::Free;
        if has_free_bias {
            balance(points, &mut coefficients);
        }

        let algebra = LinearAlgebra::new(self.rows, self.settings.bias_feature, self.workers);
        let rows = points.iter().map(|point| point.row);
        let weights = algebra.weights(rows.clone(), &coefficients)?;
        let products = algebra.products(rows, &weights)?;

        let mut quadratic_part = dot(&weights, &weights) / 2.0;
        let mut linear_part = 0.0;
        let mut worst = if has_free_bias { Gradients::NONE } else { Gradients::ZERO };
        let mut free_gradients = 0.0;
        let mut free_count = 0usize;
        for ((point, &coefficient), product) in points.iter().zip(&coefficients).zip(&products) {
            quadratic_part += point.diagonal * coefficient * coefficient / 2.0;
            linear_part += epsilon * coefficient.abs() - point.target * coefficient;
            let gradients = point.gradients(coefficient, point.target - product, *epsilon);
            worst = worst.worst(gradients);
            if point.is_free(coefficient) {
                free_gradients += gradients.up;
                free_count += 1;
            }
        }

        // As in LIBSVM: what the free coefficients agree on, or else the middle of what the others allow.
        let free_bias = match free_count {
            _ if !has_free_bias => 0.0,
            0 => (worst.up + worst.down) / 2.0,
            _ => free_gradients / free_count as f64,
        };
        let objective = quadratic_part + linear_part;
        let allowed_gap = DUALITY_GAP_PER_TOLERANCE * self.settings.tolerance * objective.abs();
        Ok(Assessment {
            rho: 0.0 - (free_bias + self.settings.bias_feature * weights[self.rows.columns]),
            objective,
            quadratic_part,
            violation: worst.gap() / self.settings.tolerance,
            duality_gap: self.duality_gap(&coefficients, &products, free_bias) / allowed_gap.max(f64::MIN_POSITIVE),
            coefficients,
        })
    }

    /// How far the primal objective lies above the dual one. Both are at least that close to the optimum.
    fn duality_gap(&self, coefficients: &[f64], products: &[f64], free_bias: f64) -> f64 {
        let epsilon = self.problem.epsilon;
        let max_c = MAX_C_PER_COEFFICIENT * largest_magnitude(coefficients);
        let mut gap = 0.0;
        for ((point, &coefficient), product) in self.problem.points.iter().zip(coefficients).zip(products) {
            let residual = point.target - product - free_bias;
            let gain = |value: f64| value * (residual - point.diagonal * value / 2.0) - epsilon * value.abs();
            // The row's loss is the largest gain of any coefficient.
            let excess = soft_threshold(residual, epsilon);
            let best = if excess == 0.0 { 0.0 } else { point.clip(excess / point.diagonal).min(max_c).max(-max_c) };
            gap += gain(best) - gain(coefficient);
        }
        gap
    }

    /// The solution for the `last` assessment of a method.
    pub fn conclude(&self, last: Assessment, iterations: u64) -> Result<LinearSolution> {
        // Coefficients that are far from the optimum may be worse than none. Their best multiple never is.
        let best_factor = (last.quadratic_part - last.objective) / (2.0 * last.quadratic_part);
        if last.violation >= 1.0 && best_factor < 0.5 {
            let mut coefficients = last.coefficients;
            for coefficient in &mut coefficients {
                *coefficient *= best_factor.max(0.0);
            }
            return Ok(self.assess(coefficients)?.into_solution(iterations));
        }
        Ok(last.into_solution(iterations))
    }
}

fn largest_magnitude(coefficients: &[f64]) -> f64 {
    coefficients.iter().map(|coefficient| coefficient.abs()).fold(0.0, f64::max)
}

/// Makes the coefficients add up to 0. Near the optimum only the free ones move, as a shift of the bias would have it.
pub(super) fn balance(points: &[Point], coefficients: &mut [f64]) {
    let rounding = ROUNDING_SHARE * largest_magnitude(coefficients);
    let negligible = ROUNDING_SHARE * coefficients.iter().map(|coefficient| coefficient.abs()).sum::<f64>();

    for _ in 0..BALANCING_ROUNDS {
        let imbalance: f64 = coefficients.iter().sum();
        let free_count = points.iter().zip(&*coefficients).filter(|(point, value)| point.is_free(**value)).count();
        let shift = imbalance / free_count as f64;
        for (point, coefficient) in points.iter().zip(&mut *coefficients) {
            if point.is_free(*coefficient) {
                // One that is left free by rounding alone would decide rho.
                let shifted = point.clip(*coefficient - shift);
                let ends = [0.0, point.lower, point.upper];
                let near_end = ends.into_iter().find(|end| (shifted - end).abs() <= rounding.min(point.cost() / 2.0));
                *coefficient = near_end.unwrap_or(shifted);
            }
        }
        if coefficients.iter().sum::<f64>().abs() <= negligible {
            return;
        }
    }

    // Far from the optimum, all coefficients of the heavier sign give way.
    let imbalance: f64 = coefficients.iter().sum();
    let is_heavier = |coefficient: f64| (coefficient > 0.0) == (imbalance > 0.0);
    let heavier_sum: f64 = coefficients.iter().copied().filter(|&coefficient| is_heavier(coefficient)).sum();
    for coefficient in coefficients.iter_mut().filter(|coefficient| is_heavier(**coefficient)) {
        *coefficient *= (1.0 - imbalance / heavier_sum).max(0.0);
    }
}

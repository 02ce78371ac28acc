//! Reads a decision function off the solution of its dual problem: coefficients, rho and the objective.

use crate::{
    Result,
    runtime::memory,
    svm::{
        backend::{DualProblem, Solution, ensure_no_overflow},
        linear::{LinearProblem, LinearSolution, Point},
        params::Task,
    },
};

/// A one-class rho of fewer tolerances than this leaves its boundary unclear.
const MIN_TOLERANCES_IN_RHO: f64 = 10.0;
/// Stands in for a margin of 0, which nu-SVC would divide by.
const MIN_MARGIN: f64 = 1e-12;

/// How the training of one decision function ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The number of SMO iterations, each of which optimises a pair of multipliers, or of the linear solver's passes.
    pub iterations: u64,
    /// Whether the solver stopped before it met the tolerance.
    pub reached_limit: bool,
    /// What gives the same function in the sister task: nu for C-SVC and epsilon-SVR, C for nu-SVC, epsilon for nu-SVR.
    pub equivalent: Option<f64>,
    /// The value of the dual objective.
    pub objective: f64,
    /// What the function subtracts from its sum.
    pub rho: f64,
    /// The number of rows whose coefficient is not 0.
    pub support_vectors: usize,
    /// The number of those whose coefficient is at its bound.
    pub bounded_support_vectors: usize,
}

impl Fit {
    fn check_finite(&self, coefficient_magnitude: f64) -> Result<()> {
        ensure_no_overflow(self.objective + self.rho + coefficient_magnitude)
    }
}

/// The sum of each coefficient times the kernel value with its row, less `fit.rho`.
#[derive(Default)]
pub(super) struct DecisionFunction {
    /// The training rows that are support vectors.
    pub rows: Vec<u32>,
    pub coefficients: Vec<f64>,
    pub fit: Fit,
    /// The margin of nu-SVC, or the rho of one-class, is lost in the tolerance, so the function is mostly noise.
    pub is_degenerate: bool,
}

impl DecisionFunction {
    /// The function that always has this value.
    pub fn constant(value: f64) -> Self {
        // Negating 0 would give -0, which would show in a model file.
        Self { fit: Fit { rho: 0.0 - value, ..Fit::default() }, ..Self::default() }
    }

    /// The function of a `dual` that was solved to this `tolerance`.
    pub fn from_solution(task: Task, dual: &DualProblem, solution: &Solution, tolerance: f64) -> Result<Self> {
        // A nu problem has a threshold for each sign. Half their difference is its margin: r in LIBSVM's paper.
        let positive_threshold = threshold(dual, solution, 1);
        let negative_threshold = if dual.is_nu { threshold(dual, solution, -1) } else { positive_threshold };
        let rho = (positive_threshold + negative_threshold) / 2.0;
        let margin = (positive_threshold - negative_threshold) / 2.0;

        let scale = if task == Task::NuSvc { scale_to_unit_margin(margin, tolerance) } else { 1.0 };
        let vectors = SupportVectors::of(dual, &solution.alpha, scale)?;
        let fit = Fit {
            iterations: solution.iterations,
            reached_limit: solution.reached_limit,
            equivalent: match task {
                Task::CSvc | Task::EpsilonSvr => {
                    equivalent_nu(dual.upper_bounds[..dual.distinct_rows().len()].iter().copied(), vectors.alpha_sum)
                }
                Task::NuSvc => Some(scale),
                Task::NuSvr => Some(-margin),
                Task::OneClass => None,
            },
            objective: objective(dual, solution) * scale * scale,
            rho: rho * scale,
            support_vectors: vectors.rows.len(),
            bounded_support_vectors: vectors.bounded_count,
        };
        fit.check_finite(vectors.alpha_sum * scale)?;

        let is_degenerate = match task {
            Task::NuSvc => margin < tolerance,
            Task::OneClass => rho.abs() < MIN_TOLERANCES_IN_RHO * tolerance,
            Task::CSvc | Task::EpsilonSvr | Task::NuSvr => false,
        };
        Ok(Self { rows: vectors.rows, coefficients: vectors.coefficients, fit, is_degenerate })
    }

    /// The function that the linear solver has found for `problem`.
    pub fn from_linear_solution(problem: &LinearProblem, solution: &LinearSolution) -> Result<Self> {
        let bound_of = |point: &Point| point.upper.max(-point.lower);
        let mut vectors = SupportVectors::with_room_for(&solution.coefficients)?;
        for (point, &coefficient) in problem.points.iter().zip(&solution.coefficients) {
            vectors.add(point.row, coefficient, bound_of(point), 1.0);
        }

        let has_hinge = problem.points.iter().all(|point| point.diagonal == 0.0);
        let nu = equivalent_nu(problem.points.iter().map(bound_of), vectors.alpha_sum);
        let fit = Fit {
            iterations: solution.iterations,
            reached_limit: solution.reached_limit,
            equivalent: nu.filter(|_| has_hinge),
            objective: solution.objective,
            rho: solution.rho,
            support_vectors: vectors.rows.len(),
            bounded_support_vectors: vectors.bounded_count,
        };
        fit.check_finite(vectors.alpha_sum)?;
        Ok(Self { rows: vectors.rows, coefficients: vectors.coefficients, fit, is_degenerate: false })
    }
}

/// The rows of a solution whose coefficient is not 0.
struct SupportVectors {
    rows: Vec<u32>,
    coefficients: Vec<f64>,
    bounded_count: usize,
    /// The sum of the coefficients' absolute values, before scaling.
    alpha_sum: f64,
}

impl SupportVectors {
    /// None yet, with room for as many as `multipliers` has that are not 0.
    fn with_room_for(multipliers: &[f64]) -> Result<Self> {
        let max_count = multipliers.iter().filter(|&&multiplier| multiplier != 0.0).count();
        Ok(Self {
            rows: memory::with_capacity(max_count)?,
            coefficients: memory::with_capacity(max_count)?,
            bounded_count: 0,
            alpha_sum: 0.0,
        })
    }

    /// Their coefficients are the signed `alpha` times `scale`.
    fn of(dual: &DualProblem, alpha: &[f64], scale: f64) -> Result<Self> {
        let mut vectors = Self::with_room_for(alpha)?;
        let rows = dual.distinct_rows();
        for (variable, &row) in rows.iter().enumerate() {
            // In regression, the row has a second variable, of sign -1.
            let second_alpha = alpha.get(variable + rows.len()).unwrap_or(&0.0);
            let coefficient = f64::from(dual.signs[variable]) * alpha[variable] - second_alpha;
            vectors.add(row, coefficient, dual.upper_bounds[variable], scale);
        }
        Ok(vectors)
    }

    /// Adds a row, unless its coefficient is 0.
    fn add(&mut self, row: u32, coefficient: f64, bound: f64, scale: f64) {
        if coefficient != 0.0 {
            self.rows.push(row);
            self.coefficients.push(coefficient * scale);
            self.bounded_count += usize::from(coefficient.abs() >= bound);
            self.alpha_sum += coefficient.abs();
        }
    }
}

/// `alpha' Q alpha / 2 + p' alpha`, by way of the gradient `Q alpha + p`.
fn objective(dual: &DualProblem, solution: &Solution) -> f64 {
    let terms = solution.alpha.iter().zip(&solution.gradient).zip(&dual.linear_term);
    terms.map(|((alpha, gradient), linear)| alpha * (gradient + linear)).sum::<f64>() / 2.0
}

/// The factor that gives a nu-SVC function the margin of 1 that a C-SVC function has.
fn scale_to_unit_margin(margin: f64, tolerance: f64) -> f64 {
    // An indefinite kernel can give a negative margin, which turns the function round. Mere rounding must not.
    if margin < -tolerance { 1.0 / margin } else { 1.0 / margin.abs().max(MIN_MARGIN) }
}

/// The nu that gives the same function as this C, which is defined only if all rows have the same bound.
fn equivalent_nu(mut bounds: impl ExactSizeIterator<Item = f64>, alpha_sum: f64) -> Option<f64> {
    let row_count = bounds.len();
    let c = bounds.next()?;
    bounds.all(|bound| bound == c).then(|| alpha_sum / c / row_count as f64)
}

/// The value of `y_i G_i` that the free variables share. In a nu problem, only those of `wanted_sign` count.
///
/// If none is free, it is the middle of the range that the variables at their bounds leave.
fn threshold(dual: &DualProblem, solution: &Solution, wanted_sign: i8) -> f64 {
    let mut free_sum = 0.0;
    let mut free_count = 0usize;
    let mut lower_limit = f64::NEG_INFINITY;
    let mut upper_limit = f64::INFINITY;
    for (variable, &sign) in dual.signs.iter().enumerate() {
        if dual.is_nu && sign != wanted_sign {
            continue;
        }
        let alpha = solution.alpha[variable];
        let value = f64::from(sign) * solution.gradient[variable];
        let is_in_low_set = (alpha > 0.0) == (sign > 0);
        if alpha > 0.0 && alpha < dual.upper_bounds[variable] {
            free_sum += value;
            free_count += 1;
        } else if is_in_low_set {
            lower_limit = lower_limit.max(value);
        } else {
            upper_limit = upper_limit.min(value);
        }
    }

    if free_count > 0 {
        free_sum / free_count as f64
    } else if !lower_limit.is_finite() {
        upper_limit
    } else if !upper_limit.is_finite() {
        lower_limit
    } else {
        (lower_limit + upper_limit) / 2.0
    }
}

//! Cross-validates every pair of C and gamma.

use super::{
    context::{TrainingContext, Workload, with_context},
    cross_validation::{make_folds, predict_folds},
    folds::Folds,
    score::Score,
};
use crate::{
    Result, Run,
    report::Metric,
    runtime::memory,
    svm::{Params, Problem},
};

/// A cross-validated pair of C and gamma.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GridPoint {
    /// Its C.
    pub c: f64,
    /// Its gamma.
    pub gamma: f64,
    /// How well its predictions match the labels.
    pub score: Score,
    /// What the search judged it by: its [metric](GridResult::metric), or else its accuracy or mean squared error.
    pub value: f64,
    /// Whether the solver stopped at the iteration limit in some fold.
    pub reached_limit: bool,
}

impl GridPoint {
    /// A value that is not defined is the worst.
    pub(in crate::svm) fn is_better_than(&self, other: &Self, less_is_better: bool) -> bool {
        let loss = |value: f64| {
            if value.is_nan() {
                f64::INFINITY
            } else if less_is_better {
                value
            } else {
                -value
            }
        };
        (loss(self.value), self.c, self.gamma) < (loss(other.value), other.c, other.gamma)
    }
}

/// The outcome of a grid search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GridResult {
    /// For each gamma, the points of every C.
    pub points: Vec<GridPoint>,
    /// What the points were judged by, if the search was a pipeline's.
    pub metric: Option<Metric>,
    /// The point with the best value. Of equals, the least C wins, then gamma.
    pub best: usize,
    /// What the caller should know.
    pub warnings: Vec<String>,
}

/// Cross-validates every pair of C and gamma on the same folds. An empty axis has the one value of `params`.
pub fn grid_search(
    problem: &Problem,
    params: &Params,
    cs: &[f64],
    gammas: &[f64],
    folds: usize,
    run: &Run,
) -> Result<GridResult> {
    check_axes(params, cs, gammas)?;
    let point_count = memory::area(cs.len().max(1), gammas.len().max(1))?;
    let workload = Workload { cs, gammas, trainings: point_count.saturating_mul(folds.min(problem.matrix.rows())) };
    with_context(problem, params, workload, run, |context| {
        let only_c = [params.c];
        let only_gamma = [params.gamma.unwrap_or(context.kernel.gamma)];
        let cs = if cs.is_empty() { &only_c } else { cs };
        let gammas = if gammas.is_empty() { &only_gamma } else { gammas };

        let folds = make_folds(context, folds, point_count)?;
        let points = validate_grid(context, &folds, cs, gammas)?;
        let mut best = 0;
        for (index, point) in points.iter().enumerate() {
            if point.is_better_than(&points[best], params.task.is_regression()) {
                best = index;
            }
        }
        Ok(GridResult { points, metric: None, best, warnings: context.take_warnings() })
    })
}

pub(in crate::svm) fn check_axes(params: &Params, cs: &[f64], gammas: &[f64]) -> Result<()> {
    cs.iter().try_for_each(|&c| Params { c, ..params.clone() }.check())?;
    gammas.iter().try_for_each(|&gamma| Params { gamma: Some(gamma), ..params.clone() }.check())
}

/// The points of the grid. An axis that the task or the kernel ignores is validated once, and its results repeated.
fn validate_grid(context: &mut TrainingContext, folds: &Folds, cs: &[f64], gammas: &[f64]) -> Result<Vec<GridPoint>> {
    let params = context.params;
    let distinct_cs = if params.task.uses_c() { cs } else { &cs[..1] };
    // Every gamma gets the same folds for its probability estimates too.
    let random = context.random.clone();

    let mut points: Vec<GridPoint> = memory::with_capacity(cs.len() * gammas.len())?;
    for &gamma in gammas {
        if !points.is_empty() && !params.kernel.uses_gamma() {
            for c_index in 0..cs.len() {
                points.push(GridPoint { gamma, ..points[c_index] });
            }
            continue;
        }

        context.kernel.gamma = gamma;
        context.random = random.clone();
        let outcomes = predict_folds(context, folds, distinct_cs)?;
        for (&c, outcome) in cs.iter().zip(outcomes.iter().cycle()) {
            let score = Score::for_problem(&outcome.predictions, &context.problem)?;
            let value = if params.task.is_regression() { score.mean_squared_error } else { score.accuracy() };
            points.push(GridPoint { c, gamma, score, value, reached_limit: outcome.reached_limit });
        }
    }
    Ok(points)
}

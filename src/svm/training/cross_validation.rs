//! Cross-validation. It builds no models: the decision values of held-out rows come straight from the back end.

use super::{
    batch::{FitRequest, FitResult},
    calibration::{fit_sigmoids, fits_per_binary_problem},
    classes::Classes,
    context::{TrainingContext, Workload, with_context},
    folds::Folds,
    score::Score,
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::memory,
    svm::{
        multiclass::{BinaryProblem, best_class},
        params::{Params, Task},
        probability::class_probabilities,
        problem::Problem,
    },
};

/// The outcome of a cross-validation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// Each row's prediction by the model that was trained without its fold.
    pub predictions: Vec<f64>,
    /// How well they match the labels. One-class rows without labels count as +1.
    pub score: Score,
    /// Whether the solver stopped at the iteration limit in some fold.
    pub reached_limit: bool,
    /// What the caller should know.
    pub warnings: Vec<String>,
}

/// Predicts each row by a model that was trained without the row's fold. Classes are spread evenly over the folds.
pub fn cross_validate(problem: &Problem, params: &Params, folds: usize, run: &Run) -> Result<Validation> {
    let workload = Workload::of_trainings(folds.min(problem.matrix.rows()));
    with_context(problem, params, workload, run, |context| {
        let folds = make_folds(context, folds, 1)?;
        let Outcome { predictions, reached_limit } = predict_folds(context, &folds, &[params.c])?.remove(0);
        let score = Score::for_problem(&predictions, problem)?;
        Ok(Validation { predictions, score, reached_limit, warnings: context.take_warnings() })
    })
}

/// Makes `wanted` folds, and tells the context's progress that `grid_points` validations will use them.
pub(super) fn make_folds(context: &mut TrainingContext, wanted: usize, grid_points: usize) -> Result<Folds> {
    let params = context.params;
    let rows = context.all_rows()?;
    ensure!(wanted >= 2, InvalidArgument, "cross-validation takes at least 2 folds, not {wanted}");
    ensure!(rows.len() >= 2, InvalidArgument, "cross-validation takes at least 2 rows");
    if wanted > rows.len() {
        context.warn(format!("there are {wanted} folds for {} rows, so each row is a fold", rows.len()));
    }
    let count = wanted.min(rows.len());

    let functions_per_model = if params.task.is_classification() {
        params.multiclass.function_count(Classes::checked(context)?.count()) * fits_per_binary_problem(params)
    } else {
        1
    };
    context.progress.expected_functions = count.saturating_mul(grid_points).saturating_mul(functions_per_model);

    Folds::for_validation(rows, context.problem.labels, params.task, count, &mut context.random)
}

/// What cross-validation gives for one value of C.
pub(super) struct Outcome {
    /// By row.
    pub predictions: Vec<f64>,
    pub reached_limit: bool,
}

/// Predicts every fold, for each of `cs`.
pub(super) fn predict_folds(context: &mut TrainingContext, folds: &Folds, cs: &[f64]) -> Result<Vec<Outcome>> {
    let rows = context.problem.matrix.rows();
    let blank_outcome = |_| Ok(Outcome { predictions: memory::zeroed(rows)?, reached_limit: false });
    let mut outcomes = memory::try_collect(cs.iter().map(blank_outcome))?;

    if !context.params.task.is_classification() {
        predict_by_decision_value(context, folds, cs, &mut outcomes)?;
    } else if !context.params.probability {
        predict_by_vote(context, folds, cs, &mut outcomes)?;
    } else {
        // Every C gets the same folds for its probability estimates.
        let random = context.random.clone();
        for (&c, outcome) in cs.iter().zip(&mut outcomes) {
            context.random = random.clone();
            for fold in 0..folds.count() {
                predict_by_probability(context, folds, fold, c, outcome)?;
            }
        }
    }
    Ok(outcomes)
}

/// For one-class and regression.
fn predict_by_decision_value(
    context: &mut TrainingContext,
    folds: &Folds,
    cs: &[f64],
    outcomes: &mut [Outcome],
) -> Result<()> {
    let task = context.params.task;
    let requests = (0..folds.count()).map(|fold| folds.request_without_classes(fold, fold));
    context.fit(requests, cs, |FitResult { tag: fold, c_index, function, decisions }| {
        let outcome = &mut outcomes[c_index];
        outcome.reached_limit |= function.fit.reached_limit;
        for (&row, decision) in folds.held_out(fold).iter().zip(decisions) {
            outcome.predictions[row as usize] = match task {
                Task::OneClass if decision > 0.0 => 1.0,
                Task::OneClass => -1.0,
                _ => decision,
            };
        }
        Ok(())
    })
}

/// The classes that a model knows if it is trained without `fold`.
pub(super) fn classes_without_fold(problem: &Problem, folds: &Folds, fold: usize) -> Result<Classes> {
    let mut rows = folds.training_rows(fold)?;
    rows.retain(|&row| problem.weight(row) > 0.0);
    ensure!(
        !rows.is_empty() || folds.held_out(fold).is_empty(),
        InvalidArgument,
        "one fold has all the rows that count; use fewer folds"
    );
    Classes::of(&rows, problem.labels)
}

/// One binary problem of one fold's model.
#[derive(Clone, Copy)]
struct FoldProblem {
    fold: usize,
    binary_problem: BinaryProblem,
}

/// For classes without probability estimates. The functions of all folds and all values of C share their batches.
fn predict_by_vote(context: &mut TrainingContext, folds: &Folds, cs: &[f64], outcomes: &mut [Outcome]) -> Result<()> {
    let problem = context.problem;
    let method = context.params.multiclass;
    let workers = context.workers;

    // Only the labels are kept, since the rows of every fold's classes may be too many to hold at once.
    let labels_by_fold = memory::try_collect((0..folds.count()).map(|fold| {
        workers.poll()?;
        memory::copied(&classes_without_fold(&problem, folds, fold)?.labels)
    }))?;
    let folds_with_rows = (0..folds.count()).filter(|&fold| !folds.held_out(fold).is_empty());
    let requests = folds_with_rows.flat_map(|fold| {
        let classes = classes_without_fold(&problem, folds, fold);
        method.binary_problems(labels_by_fold[fold].len()).map(move |binary_problem| {
            let classes = classes.as_ref().map_err(Clone::clone)?;
            Ok(FitRequest {
                tag: FoldProblem { fold, binary_problem },
                training_set: classes.training_set(binary_problem)?,
                held_out: memory::copied(folds.held_out(fold))?,
            })
        })
    });

    // A score for each C, row and class.
    let scores_per_row = labels_by_fold.iter().map(Vec::len).max().unwrap_or(0);
    let scores_per_c = memory::area(problem.matrix.rows(), scores_per_row)?;
    let mut scores = memory::zeroed::<f64>(memory::area(cs.len(), scores_per_c)?)?;
    let first_score = |c_index: usize, row: u32| c_index * scores_per_c + row as usize * scores_per_row;

    context.fit(requests, cs, |result: FitResult<FoldProblem>| {
        let FoldProblem { fold, binary_problem } = result.tag;
        outcomes[result.c_index].reached_limit |= result.function.fit.reached_limit;
        for (&row, decision) in folds.held_out(fold).iter().zip(result.decisions) {
            binary_problem.vote(decision, &mut scores[first_score(result.c_index, row)..]);
        }
        Ok(())
    })?;

    for (c_index, outcome) in outcomes.iter_mut().enumerate() {
        for (fold, labels) in labels_by_fold.iter().enumerate() {
            for &row in folds.held_out(fold) {
                let class = best_class(&scores[first_score(c_index, row)..][..labels.len()]);
                outcome.predictions[row as usize] = labels[class].into();
            }
        }
    }
    Ok(())
}

/// Predicts one fold by the most probable class, with sigmoids that are fitted without that fold.
fn predict_by_probability(
    context: &mut TrainingContext,
    folds: &Folds,
    fold: usize,
    c: f64,
    outcome: &mut Outcome,
) -> Result<()> {
    let method = context.params.multiclass;
    let rows = folds.held_out(fold);
    let classes = classes_without_fold(&context.problem, folds, fold)?;
    let sigmoids = fit_sigmoids(context, &classes, c)?;

    // For each binary problem, the probability of each row.
    let mut binary_probabilities = memory::with_capacity(memory::area(sigmoids.len(), rows.len())?)?;
    let requests = method.binary_problems(classes.count()).zip(sigmoids).map(|(binary_problem, sigmoid)| {
        let training_set = classes.training_set(binary_problem)?;
        Ok(FitRequest { tag: sigmoid, training_set, held_out: memory::copied(rows)? })
    });
    context.fit(requests, &[c], |FitResult { tag: sigmoid, function, decisions, .. }| {
        outcome.reached_limit |= function.fit.reached_limit;
        binary_probabilities.extend(decisions.iter().map(|&decision| sigmoid.probability(decision)));
        Ok(())
    })?;

    let mut probabilities = vec![0.0; classes.count()];
    let mut scratch = Vec::new();
    for (position, &row) in rows.iter().enumerate() {
        context.workers.poll()?;
        let of_problems = binary_probabilities.iter().skip(position).step_by(rows.len()).copied();
        class_probabilities(method, of_problems, &mut probabilities, &mut scratch)?;
        outcome.predictions[row as usize] = classes.labels[best_class(&probabilities)].into();
    }
    Ok(())
}

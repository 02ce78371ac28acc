//! Trains a model: fits its decision functions and their probability estimates.

use super::{
    batch::{FitRequest, FitResult},
    calibration::{PROBABILITY_FOLDS, fit_sigmoids, fits_per_binary_problem},
    classes::Classes,
    context::{TrainingContext, Workload, with_context},
    dual::TrainingSet,
    folds::Folds,
    function::{DecisionFunction, Fit},
    layout::{CoefficientTable, copy_support_vectors},
    pairs::fit_binary_problems,
};
use crate::{
    Result, Run,
    runtime::memory,
    svm::{
        model::{Model, ModelParts},
        params::{Params, Task},
        probability::{density_marks, laplace_scale},
        problem::Problem,
    },
};

/// A model, and how its training went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// What the caller should know about it.
    pub warnings: Vec<String>,
    /// One for each decision function.
    pub fits: Vec<Fit>,
}

impl Trained {
    /// The sum of the dual objectives.
    pub fn objective(&self) -> f64 {
        // `sum` would give -0 for a model without functions.
        self.fits.iter().fold(0.0, |sum, fit| sum + fit.objective)
    }

    /// The number of iterations, over all functions.
    pub fn iterations(&self) -> u64 {
        self.fits.iter().map(|fit| fit.iterations).sum()
    }

    /// Whether the solver stopped at the iteration limit for some function.
    pub fn reached_limit(&self) -> bool {
        self.fits.iter().any(|fit| fit.reached_limit)
    }
}

/// Trains a model on `problem`.
pub fn train(problem: &Problem, params: &Params, run: &Run) -> Result<Trained> {
    let workload = Workload::of_trainings(if params.probability { PROBABILITY_FOLDS } else { 1 });
    with_context(problem, params, workload, run, |context| {
        let mut parts = ModelParts::new(params.task, context.kernel);
        let fits = if params.task.is_classification() {
            train_classifier(context, &mut parts)?
        } else {
            vec![train_single_function(context, &mut parts)?]
        };
        parts.rho = memory::collect(fits.iter().map(|fit| fit.rho))?;
        parts.vectors = copy_support_vectors(context, &parts.training_rows)?;
        Ok(Trained { model: Model::unchecked(parts), warnings: context.take_warnings(), fits })
    })
}

/// Fits a function for each binary problem. Fills in all of `parts` but rho and the vectors.
fn train_classifier(context: &mut TrainingContext, parts: &mut ModelParts) -> Result<Vec<Fit>> {
    let params = context.params;
    let classes = Classes::checked(context)?;
    let function_count = params.multiclass.function_count(classes.count());
    context.progress.expected_functions = function_count * fits_per_binary_problem(params);

    if params.probability {
        let sigmoids = fit_sigmoids(context, &classes, params.c)?;
        parts.prob_a = memory::collect(sigmoids.iter().map(|sigmoid| sigmoid.slope))?;
        parts.prob_b = memory::collect(sigmoids.iter().map(|sigmoid| sigmoid.offset))?;
    }

    let table = CoefficientTable::new(&classes, params.multiclass, context.problem.matrix.rows(), context.workers)?;
    let fits = fit_binary_problems(context, &classes, &table)?;

    parts.multiclass = params.multiclass;
    table.lay_out(&classes, parts)?;
    parts.labels = classes.labels;
    Ok(fits)
}

/// Fits the function of one-class or regression. Fills in all of `parts` but rho and the vectors.
fn train_single_function(context: &mut TrainingContext, parts: &mut ModelParts) -> Result<Fit> {
    let params = context.params;
    let rows = context.rows_with_weight()?;
    let function = if params.probability && params.task == Task::OneClass {
        fit_with_density_marks(context, rows, parts)?
    } else {
        fit_with_error_scale(context, rows, parts)?
    };
    parts.training_rows = memory::collect(function.rows.iter().map(|&row| row as usize))?;
    parts.coefficients = function.coefficients;
    Ok(function.fit)
}

/// Fits a one-class function, whose probability estimates come from the decision values of its own training rows.
fn fit_with_density_marks(
    context: &mut TrainingContext,
    rows: Vec<u32>,
    parts: &mut ModelParts,
) -> Result<DecisionFunction> {
    let held_out = memory::copied(&rows)?;
    let request = FitRequest { tag: (), training_set: TrainingSet::without_classes(rows), held_out };
    let mut function = DecisionFunction::default();
    let mut decisions = Vec::new();
    context.fit([Ok(request)].into_iter(), &[context.params.c], |result| {
        function = result.function;
        decisions = result.decisions;
        Ok(())
    })?;

    match density_marks(decisions) {
        Some(marks) => parts.density_marks = marks,
        None => context.warn("there are fewer than 5 inliers or outliers, so the model has no probability estimates"),
    }
    Ok(function)
}

/// What a function of [`fit_with_error_scale`] is trained on.
#[derive(Clone, Copy)]
enum TrainedOn {
    AllRows,
    AllButFold(usize),
}

/// Fits a function. If probability estimates are wanted, the same batch cross-validates it for the scale of its errors.
fn fit_with_error_scale(
    context: &mut TrainingContext,
    rows: Vec<u32>,
    parts: &mut ModelParts,
) -> Result<DecisionFunction> {
    let params = context.params;
    let labels = context.problem.labels;
    let rows_to_fold = if params.probability { memory::copied(&rows)? } else { Vec::new() };
    let fold_count = PROBABILITY_FOLDS.min(rows_to_fold.len());
    let folds = Folds::random(rows_to_fold, fold_count, &mut context.random)?;

    let fold_requests = (0..fold_count).map(|fold| folds.request_without_classes(fold, TrainedOn::AllButFold(fold)));
    let training_set = TrainingSet::without_classes(rows);
    let last_request = FitRequest { tag: TrainedOn::AllRows, training_set, held_out: Vec::new() };

    let mut function = DecisionFunction::default();
    let mut errors = Vec::new();
    context.fit(fold_requests.chain([Ok(last_request)]), &[params.c], |result: FitResult<TrainedOn>| {
        match result.tag {
            TrainedOn::AllRows => function = result.function,
            TrainedOn::AllButFold(fold) => {
                let predictions = folds.held_out(fold).iter().zip(result.decisions);
                memory::extend(&mut errors, predictions.map(|(&row, prediction)| labels[row as usize] - prediction))?;
            }
        }
        Ok(())
    })?;

    if params.probability {
        parts.prob_a = vec![laplace_scale(&errors)];
    }
    Ok(function)
}

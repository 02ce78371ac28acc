//! Predicts one fold for several values of C, with the score of each class that a report needs.

use super::{
    batch::{FitRequest, FitResult},
    classes::Classes,
    context::{TrainingContext, Workload, with_context},
    cross_validation::classes_without_fold,
    folds::Folds,
};
use crate::{
    Result, Run,
    runtime::memory,
    svm::{Params, Problem, multiclass::Support},
};

/// What the models that were trained without a fold give for its rows.
pub(in crate::svm) struct HeldOut {
    /// The classes that the models know. A regression has none.
    pub labels: Vec<i32>,
    /// For each C, row and class. A regression has one for each row, whose votes are its prediction.
    supports: Vec<Support>,
    rows: usize,
    /// For each C.
    pub reached_limit: Vec<bool>,
    pub gamma: f64,
    pub warnings: Vec<String>,
}

impl HeldOut {
    fn new(context: &TrainingContext, labels: Vec<i32>, rows: usize, cs: &[f64]) -> Result<Self> {
        Ok(Self {
            supports: memory::zeroed(memory::area(cs.len(), memory::area(rows, labels.len().max(1))?)?)?,
            labels,
            rows,
            reached_limit: memory::filled(cs.len(), false)?,
            gamma: context.kernel.gamma,
            warnings: Vec::new(),
        })
    }

    /// Those of each row, for one C.
    pub fn supports(&mut self, c_index: usize) -> impl Iterator<Item = &mut [Support]> {
        self.supports.chunks_mut(self.labels.len().max(1)).skip(c_index * self.rows).take(self.rows)
    }
}

/// `trainings` is the size of the whole job that this is part of, by which its device is chosen.
pub(in crate::svm) fn predict_held_out(
    problem: &Problem,
    params: &Params,
    (folds, fold): (&Folds, usize),
    cs: &[f64],
    trainings: usize,
    run: &Run,
) -> Result<HeldOut> {
    with_context(problem, params, Workload { cs, gammas: &[], trainings }, run, |context| {
        let predict = if params.task.is_classification() { predict_classes } else { predict_numbers };
        let held_out = predict(context, folds, fold, cs)?;
        Ok(HeldOut { warnings: context.take_warnings(), ..held_out })
    })
}

fn predict_classes(context: &mut TrainingContext, folds: &Folds, fold: usize, cs: &[f64]) -> Result<HeldOut> {
    Classes::checked(context)?;
    let classes = classes_without_fold(&context.problem, folds, fold)?;
    let method = context.params.multiclass;
    let rows = folds.held_out(fold);
    let mut held_out = HeldOut::new(context, memory::copied(&classes.labels)?, rows.len(), cs)?;

    context.progress.expected_functions = cs.len() * method.function_count(classes.count());
    let requests = method.binary_problems(classes.count()).map(|problem| {
        Ok(FitRequest { tag: problem, training_set: classes.training_set(problem)?, held_out: memory::copied(rows)? })
    });
    context.fit(requests, cs, |FitResult { tag: problem, c_index, function, decisions }| {
        held_out.reached_limit[c_index] |= function.fit.reached_limit;
        held_out
            .supports(c_index)
            .zip(decisions)
            .for_each(|(supports, decision)| Support::add(supports, problem, decision));
        Ok(())
    })?;
    Ok(held_out)
}

fn predict_numbers(context: &mut TrainingContext, folds: &Folds, fold: usize, cs: &[f64]) -> Result<HeldOut> {
    let mut held_out = HeldOut::new(context, Vec::new(), folds.held_out(fold).len(), cs)?;
    context.progress.expected_functions = cs.len();
    context.fit(
        [folds.request_without_classes(fold, ())].into_iter(),
        cs,
        |FitResult { c_index, function, decisions, .. }| {
            held_out.reached_limit[c_index] |= function.fit.reached_limit;
            held_out.supports(c_index).zip(decisions).for_each(|(supports, decision)| supports[0].votes = decision);
            Ok(())
        },
    )?;
    Ok(held_out)
}

//! Fits a classifier's own functions. There may be millions, so each goes from its thread straight into the model.

use std::{
    borrow::Cow,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::{
    classes::Classes,
    context::TrainingContext,
    dual::TrainingSet,
    function::{DecisionFunction, Fit},
    layout::CoefficientTable,
    solver::{FunctionSpecs, MAX_BATCH_SIZE, SIZE_PER_FUNCTION},
};
use crate::{Result, runtime::memory, svm::multiclass::BinaryProblem};

struct BinarySpecs<'a> {
    classes: &'a Classes,
    c: f64,
    problems: Vec<BinaryProblem>,
    table: &'a CoefficientTable,
    fits: Vec<OnceLock<Fit>>,
    has_degenerate: AtomicBool,
}

impl FunctionSpecs for BinarySpecs<'_> {
    fn count(&self) -> usize {
        self.problems.len()
    }

    fn training_set(&self, index: usize) -> Result<Cow<'_, TrainingSet>> {
        self.classes.training_set(self.problems[index]).map(Cow::Owned)
    }

    fn row_count(&self, index: usize) -> usize {
        self.classes.row_count(self.problems[index])
    }

    fn c(&self, _: usize) -> f64 {
        self.c
    }

    fn follows_previous(&self, _: usize) -> bool {
        false
    }

    fn receive(&self, index: usize, function: DecisionFunction) {
        self.table.enter(self.problems[index], &function);
        self.fits[index].get_or_init(|| function.fit);
        if function.is_degenerate {
            self.has_degenerate.store(true, Relaxed);
        }
    }
}

/// Enters the function of each binary problem in `table`, and returns how each fit ended.
pub(super) fn fit_binary_problems(
    context: &mut TrainingContext,
    classes: &Classes,
    table: &CoefficientTable,
) -> Result<Vec<Fit>> {
    let method = context.params.multiclass;
    let count = method.function_count(classes.count());
    let mut fits = memory::with_capacity(count)?;
    while fits.len() < count {
        let mut size = 0;
        let has_room = |&problem: &BinaryProblem| {
            let size_before = size;
            size += SIZE_PER_FUNCTION + classes.row_count(problem);
            size_before < MAX_BATCH_SIZE
        };
        let problems_left = method.binary_problems_from(fits.len(), classes.count());
        let problems = memory::collect(problems_left.take(context.solver.max_batch_functions()).take_while(has_room))?;
        let mut specs = BinarySpecs {
            classes,
            c: context.params.c,
            table,
            fits: memory::collect(problems.iter().map(|_| OnceLock::new()))?,
            problems,
            has_degenerate: AtomicBool::new(false),
        };

        let progress = context.progress.start_batch(specs.count());
        context.solver.fit(&context.kernel, &specs, &|fraction| progress.report(fraction))?;
        let first = fits.len();
        fits.extend(specs.fits.iter_mut().map(|fit| fit.take().expect("a fitted function")));
        context.warn_about(fits[first..].iter().any(|fit| fit.reached_limit), specs.has_degenerate.into_inner());
    }
    Ok(fits)
}

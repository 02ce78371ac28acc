//! Models that are trained on a table, and applied to one.

use std::ffi::c_char;

use super::{
    model::kw_svm_model,
    params::{kw_svm_params, read_params},
    rows::kw_svm_data,
    training::{kw_svm_grid, set_warnings},
};
use crate::{
    Result, Run,
    ffi::{
        arguments::{self, Growable},
        memory::give_texts,
        report::kw_report,
        run::{kw_run, with_run},
        status::{guard, kw_status},
        table::kw_table,
    },
    report::Split,
    svm::{Params, Pipeline},
};

/// Scale: KW_SVM_SCALE_STANDARD, or KW_SVM_SCALE_RANGE for a chi-square kernel.
pub const KW_SVM_SCALE_DEFAULT: i32 = 0;
/// Scale: to the mean 0 and the standard deviation 1.
pub const KW_SVM_SCALE_STANDARD: i32 = 1;
/// Scale: to run from 0 to 1.
pub const KW_SVM_SCALE_RANGE: i32 = 2;
/// Scale: not at all.
pub const KW_SVM_SCALE_NONE: i32 = 3;

/// The steps between a table and a model. Categories get a feature each, and a missing number gets its column's mean.
/// Zero is the default of every field but `size`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_steps {
    /// sizeof(kw_svm_steps).
    pub size: usize,
    /// How numbers are scaled: KW_SVM_SCALE_DEFAULT or another.
    pub scale: i32,
    /// 1 weights each class by the inverse of its size.
    pub balanced: i32,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_svm_steps {
    const FIRST_SIZE: usize = arguments::end_of!(balanced);
}

/// Calls `job`, and makes the pipeline's notes and the job's own warnings the thread's.
unsafe fn with_pipeline<T>(
    table: *const kw_table,
    steps: *const kw_svm_steps,
    params: *const kw_svm_params,
    run: *const kw_run,
    job: impl FnOnce(&Pipeline<'_>, &Params, &Run<'_>) -> Result<(T, Vec<String>)>,
) -> Result<T> {
    set_warnings(&[]);
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        let table = &arguments::reference(table, "table")?.0;
        let steps = arguments::options(steps, "steps")?;
        let params = read_params(params)?;
        with_run(run, |run| {
            let pipeline = Pipeline::from_codes(table, params.task, steps.scale, steps.balanced != 0, run)?;
            let (outcome, warnings) = job(&pipeline, &params, run)?;
            set_warnings(&[pipeline.notes(), &warnings].concat());
            Ok(outcome)
        })
    }
}

/// Trains a model that learns the label column of `table` from its other columns, and keeps the steps. `steps` may be
/// NULL. Classes get the labels from 0, in the order of their names. The default gamma is 1 / (the features times the
/// variance of their values).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_train_table(
    table: *const kw_table,
    steps: *const kw_svm_steps,
    params: *const kw_svm_params,
    run: *const kw_run,
    model: *mut *mut kw_svm_model,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(model, "model", || {
            with_pipeline(table, steps, params, run, |pipeline, params, run| {
                let mut trained = pipeline.train(params, run)?;
                let warnings = std::mem::take(&mut trained.warnings);
                Ok((trained.try_into()?, warnings))
            })
        })
    })
}

/// Judges each point of `grid` by a KW_METRIC, on rows that neither the steps nor the model were fitted to: the grid's
/// folds if `holdout` is 0, and otherwise that share of the rows. With two empty axes it is a plain validation.
///
/// `best_c` and `best_gamma` are NULL or take the best point, with 0 for the default gamma. `report` takes its report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_tune_table(
    table: *const kw_table,
    steps: *const kw_svm_steps,
    params: *const kw_svm_params,
    grid: *const kw_svm_grid,
    holdout: f64,
    metric: i32,
    run: *const kw_run,
    best_c: *mut f64,
    best_gamma: *mut f64,
    report: *mut *mut kw_report,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(report, "report", || {
            let grid = arguments::required(grid, "grid")?;
            let cs = arguments::slice(grid.cs, grid.c_count, "cs")?;
            let gammas = arguments::slice(grid.gammas, grid.gamma_count, "gammas")?;
            let (split, metric) = (Split::from_codes(grid.folds, holdout), Some(metric.try_into()?));

            with_pipeline(table, steps, params, run, |pipeline, params, run| {
                let tuning = pipeline.tune(params, split, cs, gammas, metric, run)?;
                let best = tuning.best_params(params, gammas);
                arguments::write_out(best.c, best_c, "best_c")?;
                arguments::write_out(best.gamma.unwrap_or(0.0), best_gamma, "best_gamma")?;
                Ok((kw_report::new(tuning.report)?, tuning.grid.warnings))
            })
        })
    })
}

/// Finds the columns of a model from kw_svm_train_table in `table`, and prepares them as in training, for an evaluator.
/// The rows have labels if the table has their column, and NaN for one that is missing. kw_svm_last_warnings then counts
/// the categories that training did not see.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_encode(
    model: *const kw_svm_model,
    table: *const kw_table,
    run: *const kw_run,
    data: *mut *mut kw_svm_data,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(data, "data", || {
            let (model, table) =
                (&arguments::reference(model, "model")?.model, &arguments::reference(table, "table")?.0);
            let encoded = with_run(run, |run| model.encode(table, run))?;
            set_warnings(&[encoded.notes, encoded.warnings].concat());
            Ok(kw_svm_data(encoded.data))
        })
    })
}

/// Judges the predictions of a model from kw_svm_train_table for the rows of `table` that have a label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_report(
    model: *const kw_svm_model,
    table: *const kw_table,
    run: *const kw_run,
    report: *mut *mut kw_report,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(report, "report", || {
            let (model, table) =
                (&arguments::reference(model, "model")?.model, &arguments::reference(table, "table")?.0);
            kw_report::new(with_run(run, |run| model.report(table, run))?)
        })
    })
}

/// Gives the name of each label from 0, as a list like that of kw_table_names. Only a classifier for tables has any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_class_names(
    model: *const kw_svm_model,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { give_texts(text, length, || Ok(arguments::reference(model, "model")?.model.class_names())) })
}

/// Gives the name of each feature from 1, such as "age" or "city=Bern", likewise. Only a model for tables has any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_feature_names(
    model: *const kw_svm_model,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { give_texts(text, length, || arguments::reference(model, "model")?.model.feature_names()) })
}

//! Training, cross-validation and the grid search.

use std::ffi::c_char;

use super::{
    given_rows::Rows,
    model::kw_svm_model,
    params::{kw_svm_params, read_params},
    rows::kw_svm_rows,
};
use crate::{
    Result, Run,
    ffi::{
        arguments::{self, Growable},
        memory::copy_for_caller,
        run::{kw_run, with_run},
        status::{guard, kw_status},
        thread_text::{TextSlot, set_text, text_of},
    },
    runtime::memory,
    svm::{
        self, Params, Problem,
        io::{expect_heat_map, heat_map},
    },
};

/// How well predictions match the labels.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_score {
    /// sizeof(kw_svm_score), set by the caller.
    pub size: usize,
    /// The share of rows that got their label exactly, from 0 to 1.
    pub accuracy: f64,
    /// The mean of the squared differences.
    pub mean_squared_error: f64,
    /// The square of the correlation between predictions and labels.
    pub squared_correlation: f64,
    /// 1 if the solver stopped at the iteration limit in some fold; else 0.
    pub reached_limit: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growable for kw_svm_score {
    const FIRST_SIZE: usize = arguments::end_of!(reached_limit);
}

/// The points of a grid search. An axis with no values has the one value in kw_svm_params, and counts as 1 long.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_grid {
    /// sizeof(kw_svm_grid).
    pub size: usize,
    /// The length of `cs`.
    pub c_count: usize,
    /// The values of C.
    pub cs: *const f64,
    /// The length of `gammas`.
    pub gamma_count: usize,
    /// The values of gamma.
    pub gammas: *const f64,
    /// The number of folds, at least 2.
    pub folds: usize,
    /// The heading of the heat map, or NULL.
    pub title: *const c_char,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_svm_grid {
    const FIRST_SIZE: usize = arguments::end_of!(title);
}

thread_local! {
    static WARNINGS: TextSlot = const { TextSlot::new(None) };
}

pub(super) fn set_warnings(warnings: &[String]) {
    set_text(&WARNINGS, Some(&warnings.join("\n")));
}

/// Clears the thread's warnings, and calls `job` with the arguments that all kinds of training share.
unsafe fn with_training_input<T>(
    rows: &Rows<'_>,
    params: *const kw_svm_params,
    run: *const kw_run,
    job: impl FnOnce(&Problem<'_>, &Params, &Run<'_>) -> Result<T>,
) -> Result<T> {
    set_warnings(&[]);
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_run(run, |run| {
            let params = read_params(params)?;
            job(&rows.problem()?, &params, &rows.location.place(run)?)
        })
    }
}

/// Gives scikit-learn's gamma "scale": 1 / (`features` times the variance of the rows' values), or 1 if those are all
/// equal. Sparse rows count as having that many features, with zeros for those that they leave out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaled_gamma(
    rows: *const kw_svm_rows,
    features: usize,
    run: *const kw_run,
    gamma: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let gamma = arguments::output(gamma, "gamma")?;
        let rows = Rows::read(rows, "rows")?;
        gamma.write(with_run(run, |run| svm::scaled_gamma(rows.matrix()?, features, run))?);
        Ok(())
    })
}

/// Trains a model on `rows` and their labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_train(
    rows: *const kw_svm_rows,
    params: *const kw_svm_params,
    run: *const kw_run,
    model: *mut *mut kw_svm_model,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(model, "model", || {
            let rows = Rows::read(rows, "rows")?;
            let trained = with_training_input(&rows, params, run, svm::train)?;
            set_warnings(&trained.warnings);
            trained.try_into()
        })
    })
}

/// Predicts each row by a model that was trained without the row's fold. The folds of a classification are stratified.
/// `predictions` is NULL or takes a value for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_cross_validate(
    rows: *const kw_svm_rows,
    params: *const kw_svm_params,
    folds: usize,
    run: *const kw_run,
    predictions: *mut f64,
    score: *mut kw_svm_score,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let rows = Rows::read(rows, "rows")?;
        let mut predictions = rows.location.output(predictions, rows.count, "predictions", &[])?;
        let score = arguments::growable_output(score, "score")?;

        let validation = with_training_input(&rows, params, run, |problem, params, run| {
            svm::cross_validate(problem, params, folds, run)
        })?;

        set_warnings(&validation.warnings);
        if let Some(predictions) = predictions.buffer() {
            predictions.copy_from_slice(&validation.predictions);
        }
        predictions.finish()?;
        score.write(kw_svm_score {
            size: 0,
            accuracy: validation.score.accuracy(),
            mean_squared_error: validation.score.mean_squared_error,
            squared_correlation: validation.score.squared_correlation,
            reached_limit: validation.reached_limit.into(),
        });
        Ok(())
    })
}

/// Cross-validates every pair of C and gamma, on the same folds and sharing their work.
///
/// The point of cs[c] and gammas[g] has the number g * c_count + c. `scores` takes each point's accuracy from 0 to 1,
/// or its mean squared error for regression. `best` takes the number of the best point. `heat_map_svg` is NULL, or
/// takes an SVG picture of the scores, for kw_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_grid_search(
    rows: *const kw_svm_rows,
    params: *const kw_svm_params,
    grid: *const kw_svm_grid,
    run: *const kw_run,
    scores: *mut f64,
    best: *mut usize,
    heat_map_svg: *mut *mut c_char,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let heat_map_svg =
            if heat_map_svg.is_null() { None } else { Some(arguments::owned_output(heat_map_svg, "heat_map_svg")?) };

        let grid = arguments::required(grid, "grid")?;
        let cs = arguments::slice(grid.cs, grid.c_count, "cs")?;
        let gammas = arguments::slice(grid.gammas, grid.gamma_count, "gammas")?;
        let title = arguments::optional_text(grid.title, "title")?.unwrap_or("Grid search");

        let point_count = memory::area(cs.len().max(1), gammas.len().max(1))?;
        let scores = arguments::slice_mut(scores, point_count, "scores")?;
        let best = arguments::output(best, "best")?;
        let rows = Rows::read(rows, "rows")?;

        with_training_input(&rows, params, run, |problem, params, run| {
            let search = svm::grid_search(problem, params, cs, gammas, grid.folds, run)?;

            set_warnings(&search.warnings);
            for (score, point) in scores.iter_mut().zip(&search.points) {
                *score = point.value;
            }
            best.write(search.best);
            if let Some(heat_map_svg) = heat_map_svg {
                expect_heat_map(&search, title)?;
                *heat_map_svg = copy_for_caller(heat_map(&search, params.task, title).as_bytes())?;
            }
            Ok(())
        })
    })
}

/// The warnings of this thread's last successful training, cross-validation, search or encoding, one on each line, or
/// "". Those for a table start with notes on how its columns were used. Valid until the thread starts another.
#[unsafe(no_mangle)]
pub extern "C" fn kw_svm_last_warnings() -> *const c_char {
    text_of(&WARNINGS)
}

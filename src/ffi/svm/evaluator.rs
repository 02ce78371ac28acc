//! Prediction.

use super::{
    model::kw_svm_model,
    rows::{Rows, kw_svm_row, kw_svm_rows, read_row},
};
use crate::{
    ffi::{
        arguments,
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    runtime::memory::area,
    svm::{Evaluator, Outputs},
};

/// A model that is packed for prediction.
pub struct kw_svm_evaluator(Evaluator);

/// Packs a model for prediction. With the device "cuda" its vectors go to the GPU now; with "auto", at the first batch
/// that repays it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_init(
    model: *const kw_svm_model,
    run: *const kw_run,
    evaluator: *mut *mut kw_svm_evaluator,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(evaluator, "evaluator", || {
            with_run(run, |run| Evaluator::new(&arguments::reference(model, "model")?.model, run)).map(kw_svm_evaluator)
        })
    })
}

/// Predicts a batch. Each output may be NULL. For each row, `labels` takes one value, and `decisions` and
/// `probabilities` take as many as kw_svm_model_info states. If probabilities are asked for, the label is the most
/// probable class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_predict(
    evaluator: *const kw_svm_evaluator,
    rows: *const kw_svm_rows,
    run: *const kw_run,
    labels: *mut f64,
    decisions: *mut f64,
    probabilities: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let evaluator = &arguments::reference(evaluator, "evaluator")?.0;
        let (model, rows) = (evaluator.model(), Rows::read(rows, "rows")?.matrix);
        let outputs = Outputs {
            labels: arguments::optional_output(labels, rows.rows(), "labels")?,
            decisions: arguments::optional_output(decisions, area(rows.rows(), model.decision_count())?, "decisions")?,
            probabilities: arguments::optional_output(
                probabilities,
                area(rows.rows(), model.probability_count())?,
                "probabilities",
            )?,
        };
        with_run(run, |run| evaluator.predict_into(rows, outputs, run))
    })
}

/// Predicts one row, on the calling thread unless the evaluator was made for "cuda". `decisions` and `probabilities`
/// may be NULL. After a thread's first calls it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_predict_row(
    evaluator: *const kw_svm_evaluator,
    row: *const kw_svm_row,
    label: *mut f64,
    decisions: *mut f64,
    probabilities: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (evaluator, label) = (&arguments::reference(evaluator, "evaluator")?.0, arguments::output(label, "label")?);
        let decisions = arguments::optional_output(decisions, evaluator.model().decision_count(), "decisions")?;
        let probabilities =
            arguments::optional_output(probabilities, evaluator.model().probability_count(), "probabilities")?;
        label.write(evaluator.predict_row(read_row(row, "row")?, decisions, probabilities)?);
        Ok(())
    })
}

/// Releases an evaluator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_free(evaluator: *mut kw_svm_evaluator) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(evaluator) }
}

//! Prediction.

use std::slice;

use super::{
    given_rows::{Rows, dense_on_device},
    model::kw_svm_model,
    rows::{kw_svm_row, kw_svm_rows, read_row},
};
use crate::{
    Result,
    ffi::{
        arguments,
        device_memory::Location,
        overlap::{Extent, Output, extent},
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    runtime::memory::area,
    svm::{Evaluator, Model, Outputs, Values},
};

/// A model that is packed for prediction.
pub struct kw_svm_evaluator(Evaluator);

fn extent_of(values: Values) -> Extent {
    match values {
        Values::F32(values) => extent(values),
        Values::F64(values) => extent(values),
    }
}

/// Where the caller wants the results of a batch.
struct ResultArrays {
    labels: *mut f64,
    decisions: *mut f64,
    probabilities: *mut f64,
}

impl ResultArrays {
    /// Lets `predict` write those of `rows` rows. Each array may overlap the rows' `values` and the arrays before it.
    ///
    /// # Safety
    /// The header's rules for pointers and for device memory hold.
    unsafe fn fill(
        self,
        model: &Model,
        rows: usize,
        location: Location,
        values: Extent,
        predict: impl FnOnce(Outputs) -> Result<()>,
    ) -> Result<()> {
        let output = |array, per_row, name, in_use: &[Extent]| {
            // SAFETY: the requirements are the same.
            unsafe { location.output(array, area(rows, per_row)?, name, in_use) }
        };
        let mut labels = output(self.labels, 1, "labels", slice::from_ref(&values))?;
        let in_use = [values.clone(), labels.extent()];
        let mut decisions = output(self.decisions, model.decision_count(), "decisions", &in_use)?;
        let in_use = [values, labels.extent(), decisions.extent()];
        let mut probabilities = output(self.probabilities, model.probability_count(), "probabilities", &in_use)?;

        predict(Outputs {
            labels: labels.buffer(),
            decisions: decisions.buffer(),
            probabilities: probabilities.buffer(),
        })?;
        labels.finish()?;
        decisions.finish()?;
        probabilities.finish()
    }
}

/// Packs a model for prediction. With the device "cuda" its vectors go to the GPU now; with "auto", at the first batch
/// that is large enough to run faster there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_init(
    model: *const kw_svm_model,
    run: *const kw_run,
    evaluator: *mut *mut kw_svm_evaluator,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(evaluator, "evaluator", || {
            with_run(run, |run| {
                let model = &arguments::reference(model, "model")?.model;
                Ok(kw_svm_evaluator(Evaluator::new(model, run)?))
            })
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
        let arrays = ResultArrays { labels, decisions, probabilities };
        if let Some((rows, location)) = dense_on_device(rows, "rows")? {
            return arrays.fill(evaluator.model(), rows.rows, location, 0..0, |outputs| {
                with_run(run, |run| evaluator.predict_from_device(rows, outputs, &location.place(run)?))
            });
        }

        let rows = Rows::read(rows, "rows")?;
        let matrix = rows.matrix()?;
        arrays.fill(evaluator.model(), rows.count, rows.location, extent_of(matrix.values()), |outputs| {
            with_run(run, |run| evaluator.predict_into(matrix, outputs, &rows.location.place(run)?))
        })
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
        let evaluator = &arguments::reference(evaluator, "evaluator")?.0;
        let model = evaluator.model();
        // It stays a pointer, since it may point into the row.
        arguments::check_array(label, 1, "label")?;
        let row = read_row(row, "row")?;

        let values = extent_of(row.values());
        let mut decisions = Output::new(decisions, model.decision_count(), "decisions", slice::from_ref(&values))?;
        let in_use = [values, decisions.extent()];
        let mut probabilities = Output::new(probabilities, model.probability_count(), "probabilities", &in_use)?;

        let prediction = evaluator.predict_row(row, decisions.buffer(), probabilities.buffer())?;

        decisions.finish();
        probabilities.finish();
        label.write(prediction);
        Ok(())
    })
}

/// Releases an evaluator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_evaluator_free(evaluator: *mut kw_svm_evaluator) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(evaluator) }
}

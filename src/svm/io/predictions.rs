//! The predictions for a data file or a table, and how good they are. `prediction_files.rs` writes them.

use std::ops::Range;

use super::{data::Data, number::General};
use crate::{
    Result, Run,
    error::{ensure, error},
    report::{Outcomes, Report},
    runtime::memory,
    svm::{Evaluator, IndexBase, Matrix, Model, Outputs, Score, SparseRows, Task},
};

/// The decision values that are held at a time for the sake of a report.
const MAX_PASSING_DECISIONS: usize = 1 << 24;

/// What to compute besides the labels.
#[derive(Clone, Copy, Default)]
pub struct WantedOutputs {
    pub decision_values: bool,
    pub probabilities: bool,
    pub report: bool,
}

/// The same number of values for each row. An output that is not wanted has a width of 0.
pub(super) struct Columns {
    pub values: Vec<f64>,
    pub width: usize,
}

impl Columns {
    fn zeroed(rows: usize, width: usize) -> Result<Self> {
        match rows.checked_mul(width).map(bytemuck::try_zeroed_vec) {
            Some(Ok(values)) => Ok(Self { values, width }),
            _ => Err(error!(OutOfMemory, "{rows} x {width} results do not fit in memory")),
        }
    }

    fn as_output(&mut self, rows: Range<usize>) -> Option<&mut [f64]> {
        (self.width > 0).then(|| &mut self.values[rows.start * self.width..rows.end * self.width])
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }
}

/// A model's outputs for each row of a data file.
pub struct Predictions<'a> {
    pub(super) model: &'a Model,
    data: &'a Data,
    pub(super) labels: Columns,
    pub(super) decision_values: Columns,
    pub(super) probabilities: Columns,
    /// For a report without probabilities: how strongly the decision values favour each class.
    class_scores: Columns,
}

impl<'a> Predictions<'a> {
    /// Applies `model` to `data`. An error in a row names its line.
    pub fn compute(model: &'a Model, data: &'a Data, wanted: WantedOutputs, run: &Run<'_>) -> Result<Self> {
        ensure!(
            !wanted.report || model.parts().task != Task::OneClass,
            InvalidArgument,
            "a one-class model has no report"
        );
        let rows = data.rows.rows();
        let columns = |is_wanted: bool, width: usize| Columns::zeroed(rows, if is_wanted { width } else { 0 });
        let probabilities = columns(wanted.probabilities, model.probability_count())?;
        let mut predictions = Self {
            model,
            data,
            labels: columns(true, 1)?,
            decision_values: columns(wanted.decision_values, model.decision_count())?,
            class_scores: columns(wanted.report && probabilities.width == 0, model.parts().labels.len())?,
            probabilities,
        };

        let evaluator = Evaluator::new(model, run)?;
        let passes_decisions = predictions.class_scores.width > 0 && !wanted.decision_values;
        let batch = if passes_decisions { MAX_PASSING_DECISIONS / model.decision_count().max(1) } else { rows }.max(1);
        for first in (0..rows.max(1)).step_by(batch) {
            let part = first..rows.min(first + batch);
            predictions
                .predict(&evaluator, part, passes_decisions, run)
                .map_err(|error| data.locate_from(first, error))?;
        }
        Ok(predictions)
    }

    fn predict(
        &mut self,
        evaluator: &Evaluator,
        rows: Range<usize>,
        passes_decisions: bool,
        run: &Run<'_>,
    ) -> Result<()> {
        let SparseRows { offsets, indices, values } = &self.data.rows;
        let matrix = Matrix::sparse(&offsets[rows.start..=rows.end], indices, &values[..], IndexBase::One)?;
        let mut passing = Columns::zeroed(rows.len(), if passes_decisions { self.model.decision_count() } else { 0 })?;
        let outputs = Outputs {
            labels: self.labels.as_output(rows.clone()),
            decisions: self.decision_values.as_output(rows.clone()).or(passing.as_output(0..rows.len())),
            probabilities: self.probabilities.as_output(rows.clone()),
        };
        evaluator.predict_into(matrix, outputs, run)?;

        let Some(scores) = self.class_scores.as_output(rows.clone()) else { return Ok(()) };
        let decisions = self.decision_values.as_output(rows.clone()).or(passing.as_output(0..rows.len()));
        self.model.class_scores(decisions.unwrap_or_default(), scores, run)
    }

    /// How well they agree with the labels of the data file.
    pub fn score(&self) -> Score {
        Score::of(&self.labels.values, &self.data.labels)
    }

    /// The positions of the model's classes, in the order of their labels.
    pub(super) fn classes_in_order(&self) -> Result<Vec<usize>> {
        let labels = &self.model.parts().labels;
        let mut classes = memory::collect(0..labels.len())?;
        classes.sort_unstable_by_key(|&class| labels[class]);
        Ok(classes)
    }

    /// Judges the rows that have a label, if a report was wanted. `class_names` has the name of each label, or none.
    pub fn report(&self, class_names: &[String]) -> Result<Report> {
        let labelled = self.data.labels.iter().copied().enumerate().filter(|(_, truth)| !truth.is_nan());
        if self.model.parts().task.is_regression() {
            return Ok(Report::of_numbers(labelled.map(|(row, truth)| (truth, self.labels.values[row]))));
        }

        let classes = self.classes_in_order()?;
        let known = memory::collect(classes.iter().map(|&class| f64::from(self.model.parts().labels[class])))?;
        let position =
            |labels: &[f64], label: f64| labels.binary_search_by(|other| other.total_cmp(&(label + 0.0))).ok();
        let mut unknown = memory::collect(
            labelled.clone().map(|(_, truth)| truth).filter(|&truth| position(&known, truth).is_none()),
        )?;
        unknown.sort_unstable_by(f64::total_cmp);
        unknown.dedup();
        let class_of = |label: f64| {
            position(&known, label).unwrap_or_else(|| known.len() + position(&unknown, label).unwrap_or(0))
        };

        let name_of =
            |&label: &f64| class_names.get(label as usize).cloned().unwrap_or_else(|| General::full(label).to_string());
        let mut outcomes = Outcomes::new(&memory::collect(known.iter().chain(&unknown).map(name_of))?, known.len())?;
        let scores = if self.probabilities.width > 0 { &self.probabilities } else { &self.class_scores };
        for (row, truth) in labelled {
            let scores = classes.iter().map(|&class| scores.row(row)[class]);
            outcomes.push(class_of(truth) as u32, class_of(self.labels.values[row]) as u32, scores)?;
        }
        outcomes.report()
    }
}

//! Reports on a classifier's predictions: for test rows, or for training rows that are held out.

use super::{Classifier, Labelled, Params, Predictions, Rows, binning::Examples, labelled::ClassNumbers};
use crate::{
    Result, Run,
    error::ensure,
    report::{Outcomes, Report, Split},
    runtime::memory,
    table::{Table, listed},
};

/// With fewer predictions, one class for all may well be right.
const MIN_ROWS_TO_WARN: usize = 5;
/// The other classes are neglected if they get less than this part of their share of the training rows.
const NEGLECTED_SHARE: f64 = 0.25;

impl Classifier {
    fn class_numbers(&self) -> Result<ClassNumbers> {
        ClassNumbers::of(self.class_names())
    }

    /// Judges the `predictions` for those of `tests` that have a class.
    pub fn report(&self, tests: &Labelled, predictions: &Predictions) -> Result<Report> {
        let mut numbers = self.class_numbers()?;
        let truth = memory::try_collect(
            tests.classes.iter().map(|name| name.as_ref().map(|name| numbers.number(name)).transpose()),
        )?;
        let mut outcomes = Outcomes::new(&numbers.names, self.class_count())?;
        let probabilities = predictions.probabilities.chunks(self.class_count().max(1));
        for ((truth, &predicted), probabilities) in truth.into_iter().zip(&predictions.classes).zip(probabilities) {
            if let Some(truth) = truth {
                outcomes.push(truth, predicted, probabilities.iter().copied())?;
            }
        }
        outcomes.report()
    }

    /// Classifies the rows of `table`, and judges those that have a class.
    pub(crate) fn report_on_table(&self, table: &Table, params: &Params, run: &Run) -> Result<Report> {
        let tests = self.bin(table, run)?;
        let report = self.report(&tests, &self.predict(&tests.rows, params, run)?)?;
        ensure!(report.rows() > 0, InvalidData, "{}: no row has a class to judge by", table.layout.source);
        Ok(report)
    }

    /// Says so if `tests` have classes that no training row has.
    #[doc(hidden)]
    pub fn warning_about_classes(&self, tests: &Labelled) -> Result<Option<String>> {
        let mut numbers = self.class_numbers()?;
        let truth = memory::try_collect(tests.classes.iter().flatten().map(|name| numbers.number(name)))?;
        let (known, unknown) = numbers.names.split_at(self.class_count());
        let quoted = |names: &[String]| listed(names.iter().map(|name| format!("{name:?}")));
        Ok(match truth.iter().filter(|&&class| class as usize >= known.len()).count() {
            0 => None,
            all if all == truth.len() => Some(format!(
                "no class of the test rows occurs in training: they have {}, and it has {}",
                quoted(unknown),
                quoted(known)
            )),
            some => Some(format!("{some} test rows have a class that does not occur in training: {}", quoted(unknown))),
        })
    }

    /// The commonest class and the number of rows that got it, if the others are all but never predicted.
    #[doc(hidden)]
    pub fn crowding_class(&self, predicted: impl Fn(u32) -> usize, rows: usize) -> Option<(u32, usize)> {
        let commonest = (0..self.class_count()).max_by_key(|&class| self.class_sizes[class])?;
        let share_of_others = 1.0 - f64::from(self.class_sizes[commonest]) / self.rows.len() as f64;
        let count = predicted(commonest as u32);
        let is_crowding = ((rows - count) as f64) < NEGLECTED_SHARE * share_of_others * rows as f64;
        (is_crowding && rows >= MIN_ROWS_TO_WARN).then_some((commonest as u32, count))
    }

    /// Judges `params` on the training rows that `split` holds out. If the classifier was made from a `table`, its bins
    /// are learnt anew without those rows.
    #[doc(hidden)]
    pub fn validate(&self, table: Option<&Table>, split: Split, params: &Params, run: &Run) -> Result<Report> {
        let order = self.shuffled_within_classes()?;
        split.check(order.len())?;
        let folds = if let Split::Folds(folds) = split { folds.min(order.len()) } else { 1 };

        let mut outcomes = Outcomes::new(&self.class_numbers()?.names, self.class_count())?;
        for fold in 0..folds {
            let is_held_out = |position: usize| match split {
                Split::Folds(_) => position % folds == fold,
                Split::Holdout(share) => Split::holds_out(share, position, order.len()),
            };
            let part = |side: bool| {
                memory::collect((0..order.len()).filter(|&at| is_held_out(at) == side).map(|at| order[at]))
            };
            let held_out = part(true)?;
            let (classifier, tests) = self.divided(table, &part(false)?, &held_out, run)?;

            let predictions = classifier.predict(&tests, params, run)?;
            let probabilities = predictions.probabilities.chunks(classifier.class_count());
            for ((&row, &predicted), probabilities) in held_out.iter().zip(&predictions.classes).zip(probabilities) {
                // The rows that were kept may lack the last classes.
                let scores = probabilities.iter().copied().chain(std::iter::repeat(0.0)).take(self.class_count());
                outcomes.push(self.row_classes[row], predicted, scores)?;
            }
        }
        outcomes.report()
    }

    /// A classifier with the `kept` training rows, and the `held_out` ones as its items.
    fn divided(&self, table: Option<&Table>, kept: &[usize], held_out: &[usize], run: &Run) -> Result<(Self, Rows)> {
        let Some((table, binning)) = table.zip(self.binning.as_ref()) else {
            return Ok((self.with_only(kept.iter().copied())?, self.rows.select(held_out.iter().copied())?));
        };
        let workers = run.polled()?;
        let all_rows = table.filled_rows()?;
        let in_table = |rows: &[usize]| memory::collect(rows.iter().map(|&row| all_rows[row]));
        let classes = memory::collect(kept.iter().map(|&row| self.row_classes[row]))?;
        let class_column = binning.schema.label.unwrap_or_default();
        let examples = Examples { table, class_column, rows: &in_table(kept)?, classes: &classes };

        let (classifier, _) = Self::from_examples(examples, binning.skips_missing, workers)?;
        let binning = classifier.binning.as_ref().unwrap_or(binning);
        let tests = binning.items(table, &in_table(held_out)?, &binning.schema.features, workers)?;
        Ok((classifier, tests))
    }
}

//! How well predictions match the truth: the report that the SVM and the lazy classifier share.
//!
//! `classes.rs` and `regression.rs` compute the figures, with scikit-learn's definitions, and `text.rs` writes them.

mod classes;
mod regression;
mod text;

pub use classes::ClassScores;
pub(crate) use classes::Outcomes;

use crate::{Error, Result, error::ensure, error::error};

/// One figure of a [`Report`]. With several classes, precision, recall, F1 and AUC are plain means over them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows that got their class.
    Accuracy,
    /// The mean recall of the classes that occur.
    BalancedAccuracy,
    /// Of the rows that got a class, the share that have it.
    Precision,
    /// Of the rows that have a class, the share that got it.
    Recall,
    /// The harmonic mean of precision and recall.
    F1,
    /// The area under the ROC curve of a class against the rest.
    Auc,
    /// The root of the mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// The share of the variance that the predictions explain.
    R2,
}

impl Metric {
    /// All, in the order in which the C interface numbers them.
    pub const ALL: &[Self] = {
        use Metric::*;
        &[Accuracy, BalancedAccuracy, Precision, Recall, F1, Auc, Rmse, Mae, R2]
    };

    /// Its name in text. In JSON and in flags, an underscore or a hyphen takes the place of a blank, in lower case.
    pub fn name(self) -> &'static str {
        ["accuracy", "balanced accuracy", "precision", "recall", "F1", "AUC", "RMSE", "MAE", "R2"][self as usize]
    }

    /// Whether it judges numbers, and not classes.
    pub fn is_for_regression(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae | Self::R2)
    }

    /// Whether less is better.
    pub fn is_error(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae)
    }
}

impl TryFrom<i32> for Metric {
    type Error = Error;

    fn try_from(number: i32) -> Result<Self> {
        let last = Self::ALL.len() - 1;
        let metric = Self::ALL.get(number as usize).copied();
        metric.ok_or_else(|| error!(InvalidArgument, "the metric is {number}, but must be 0 to {last}"))
    }
}

/// Which rows are predicted by a model that has not seen them. Each class is spread evenly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Split {
    /// Cross-validation: each of this many folds in turn.
    Folds(usize),
    /// This share of the rows, between 0 and 1.
    Holdout(f64),
}

impl Split {
    /// As the bindings give it: a `holdout` of 0 stands for the `folds`.
    pub(crate) fn from_codes(folds: usize, holdout: f64) -> Self {
        if holdout == 0.0 { Self::Folds(folds) } else { Self::Holdout(holdout) }
    }

    /// For so many `rows`.
    pub(crate) fn check(self, rows: usize) -> Result<()> {
        match self {
            Self::Folds(folds) => {
                ensure!(folds >= 2, InvalidArgument, "cross-validation takes at least 2 folds, not {folds}")
            }
            Self::Holdout(share) => {
                ensure!(
                    share > 0.0 && share < 1.0,
                    InvalidArgument,
                    "the held-out share is {share}, but must be between 0 and 1"
                );
            }
        }
        ensure!(rows >= 2, InvalidArgument, "holding rows out takes at least 2 rows");
        Ok(())
    }

    /// Whether a holdout takes the row at this `position`, of so many `rows` in a shuffled order by class.
    pub(crate) fn holds_out(share: f64, position: usize, rows: usize) -> bool {
        let count = ((share * rows as f64).round() as u64).clamp(1, rows as u64 - 1);
        let taken_before = |position: usize| position as u64 * count / rows as u64;
        taken_before(position + 1) > taken_before(position)
    }
}

/// The figures for some predictions. It displays as text.
#[derive(Clone, Debug)]
pub struct Report {
    rows: usize,
    /// Those that apply.
    values: Vec<(Metric, f64)>,
    classes: Vec<ClassScores>,
    confusion: Vec<u64>,
}

impl Report {
    /// The number of rows that were judged.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A figure, or NaN if it does not apply or is not defined for these rows.
    pub fn value(&self, metric: Metric) -> f64 {
        self.values.iter().find(|(known, _)| *known == metric).map_or(f64::NAN, |&(_, value)| value)
    }

    /// The classes that some row has or got. A regression has none.
    pub fn classes(&self) -> &[ClassScores] {
        &self.classes
    }

    /// For each of those, how many of its rows got each class.
    pub fn confusion(&self) -> &[u64] {
        &self.confusion
    }
}

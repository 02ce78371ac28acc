//! The figures of a classification.

use serde::Serialize;

use super::{Metric, Report};
use crate::{Result, runtime::memory};

/// The figures of one class. A precision or recall that would divide by 0 is 0.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// Its name.
    pub name: String,
    /// The number of rows that have it.
    pub rows: u64,
    /// See [`Metric::Precision`].
    pub precision: f64,
    /// See [`Metric::Recall`].
    pub recall: f64,
    /// See [`Metric::F1`].
    pub f1: f64,
    /// See [`Metric::Auc`]. It is NaN if no row or every row has the class, or if the model does not know it.
    pub auc: f64,
}

/// What a classifier gave for some rows whose class is known.
pub(crate) struct Outcomes {
    /// The model's classes, and then any that only these rows have.
    names: Vec<String>,
    known_classes: usize,
    truth: Vec<u32>,
    predicted: Vec<u32>,
    /// For each row, how strongly the model favours each of its classes.
    scores: Vec<f64>,
}

impl Outcomes {
    /// The model has the first `known_classes` of `names`.
    pub fn new(names: &[String], known_classes: usize) -> Result<Self> {
        memory::expect(names.iter().map(|name| name.len() + size_of::<String>()).sum())?;
        Ok(Self { names: names.to_vec(), known_classes, truth: Vec::new(), predicted: Vec::new(), scores: Vec::new() })
    }

    pub fn push(&mut self, truth: u32, predicted: u32, scores: impl IntoIterator<Item = f64>) -> Result<()> {
        memory::push(&mut self.truth, truth)?;
        memory::push(&mut self.predicted, predicted)?;
        memory::extend(&mut self.scores, scores)
    }

    pub fn report(&self) -> Result<Report> {
        let mut occurs = memory::filled(self.names.len(), false)?;
        self.truth.iter().chain(&self.predicted).for_each(|&class| occurs[class as usize] = true);
        let present = memory::collect((0..self.names.len()).filter(|&class| occurs[class]))?;
        let count = present.len();
        let position = |class: u32| present.partition_point(|&other| other < class as usize);

        let mut confusion = memory::zeroed::<u64>(memory::area(count, count)?)?;
        for (&truth, &predicted) in self.truth.iter().zip(&self.predicted) {
            confusion[position(truth) * count + position(predicted)] += 1;
        }
        let classes = memory::try_collect(present.iter().enumerate().map(|(position, &class)| {
            let correct = confusion[position * count + position];
            let rows: u64 = confusion[position * count..][..count].iter().sum();
            let predictions: u64 = confusion[position..].iter().step_by(count).sum();
            let share_of = |all: u64| correct as f64 / all.max(1) as f64;
            memory::count_small(self.names[class].len())?;
            Ok(ClassScores {
                name: self.names[class].clone(),
                rows,
                precision: share_of(predictions),
                recall: share_of(rows),
                f1: 2.0 * share_of(rows + predictions),
                auc: self.auc(class)?,
            })
        }))?;

        let rows = self.truth.len();
        let correct: u64 = confusion.iter().step_by(count + 1).sum();
        let values = vec![
            (Metric::Accuracy, correct as f64 / rows as f64),
            (Metric::BalancedAccuracy, mean(classes.iter().filter(|class| class.rows > 0).map(|class| class.recall))),
            (Metric::Precision, mean(classes.iter().map(|class| class.precision))),
            (Metric::Recall, mean(classes.iter().map(|class| class.recall))),
            (Metric::F1, mean(classes.iter().map(|class| class.f1))),
            (Metric::Auc, mean(classes.iter().map(|class| class.auc).filter(|auc| !auc.is_nan()))),
        ];
        Ok(Report { rows, values, classes, confusion })
    }

    /// The chance that a row of the class scores above another row. A tie counts as half.
    fn auc(&self, class: usize) -> Result<f64> {
        if class >= self.known_classes {
            return Ok(f64::NAN);
        }
        let scores = self.scores[class..].iter().step_by(self.known_classes);
        let mut rows =
            memory::collect(scores.zip(&self.truth).map(|(&score, &truth)| (score, truth as usize == class)))?;
        rows.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));

        let mut members = 0.0;
        let mut others = 0.0;
        let mut wins = 0.0;
        for tied in rows.chunk_by(|left, right| left.0 == right.0) {
            let tied_members = tied.iter().filter(|(_, is_member)| *is_member).count() as f64;
            let tied_others = tied.len() as f64 - tied_members;
            wins += tied_members * (others + tied_others / 2.0);
            members += tied_members;
            others += tied_others;
        }
        Ok(wins / (members * others))
    }
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_follow_their_definitions() {
        let mut outcomes = Outcomes::new(&["a", "b", "unused", "new"].map(String::from), 3).unwrap();
        for (truth, predicted, score) in [(0, 0, 0.9), (0, 0, 0.5), (0, 1, 0.2), (1, 1, 0.1), (3, 0, 0.5)] {
            outcomes.push(truth, predicted, [score, -score, 0.0]).unwrap();
        }
        let report = outcomes.report().unwrap();
        assert_eq!(report.confusion(), [2, 1, 0, 0, 1, 0, 1, 0, 0]);
        let [a, b, new] = report.classes() else { panic!("there are three classes") };
        assert_eq!((a.precision, a.recall, a.auc), (2.0 / 3.0, 2.0 / 3.0, 4.5 / 6.0));
        assert_eq!((b.precision, b.recall, b.f1, b.auc), (0.5, 1.0, 2.0 / 3.0, 1.0));
        assert!(new.f1 == 0.0 && new.auc.is_nan());
        assert_eq!(report.value(Metric::Accuracy), 0.6);
        assert_eq!(report.value(Metric::BalancedAccuracy), (2.0 / 3.0 + 1.0) / 3.0);
        assert_eq!(report.value(Metric::Auc), (0.75 + 1.0) / 2.0);
    }
}

//! The figures of a regression.

use super::{Metric, Report};

impl Report {
    /// `pairs` has the true and the predicted number of each row.
    pub(crate) fn of_numbers(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let rows = pairs.clone().count();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            pairs.clone().map(|(truth, predicted)| term(truth, predicted)).sum::<f64>() / rows as f64
        };
        let mean_truth = mean(&|truth, _| truth);
        let variance = mean(&|truth, _| (truth - mean_truth).powi(2));
        let squared_error = mean(&|truth, predicted| (truth - predicted).powi(2));
        let values = vec![
            (Metric::Rmse, squared_error.sqrt()),
            (Metric::Mae, mean(&|truth, predicted| (truth - predicted).abs())),
            (Metric::R2, if variance > 0.0 { 1.0 - squared_error / variance } else { f64::NAN }),
        ];
        Self { rows, values, classes: Vec::new(), confusion: Vec::new() }
    }
}

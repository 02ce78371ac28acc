//! The figures that LIBSVM's tools print, which scripts around them read.

use super::number::General;
use crate::{
    report::Metric,
    svm::{Fit, GridPoint, Model, Score, Task, Trained},
};

/// The text of `svm-train`: a paragraph for each dual problem that was solved.
pub fn training_report(trained: &Trained) -> String {
    let parts = trained.model.parts();
    let mut text: String = trained.fits.iter().map(|fit| fit_report(fit, parts.task)).collect();
    if parts.task.is_classification() {
        text += &format!("Total nSV = {}\n", parts.vectors.rows());
    } else if let Some(&scale) = parts.prob_a.first() {
        text += &laplace_report(scale);
    }
    text
}

fn fit_report(fit: &Fit, task: Task) -> String {
    let mut text = format!("*\noptimization finished, #iter = {}\n", fit.iterations);
    if let Some(value) = fit.equivalent {
        // The parameter with which the other formulation of the task has the same solution.
        let name = match task {
            Task::NuSvc => "C",
            Task::NuSvr => "epsilon",
            _ => "nu",
        };
        text += &format!("{name} = {value:.6}\n");
    }
    text += &format!("obj = {:.6}, rho = {:.6}\n", fit.objective, fit.rho);
    text += &format!("nSV = {}, nBSV = {}\n", fit.support_vectors, fit.bounded_support_vectors);
    text
}

/// The two lines that describe the error of a regression model with probability estimates.
fn laplace_report(scale: f64) -> String {
    format!(
        "Prob. model for test data: target value = predicted value + z,\n\
         z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={}\n",
        General::short(scale)
    )
}

fn accuracy_in_percent(score: &Score) -> General {
    General::short(100.0 * score.accuracy())
}

/// The text of `svm-train -v`.
pub fn validation_report(task: Task, score: &Score) -> String {
    if !task.is_regression() {
        return format!("Cross Validation Accuracy = {}%\n", accuracy_in_percent(score));
    }
    format!(
        "Cross Validation Mean squared error = {}\nCross Validation Squared correlation coefficient = {}\n",
        General::short(score.mean_squared_error),
        General::short(score.squared_correlation)
    )
}

/// The text of `svm-predict`.
pub fn prediction_report(model: &Model, score: &Score, with_probability: bool) -> String {
    let parts = model.parts();
    if !parts.task.is_regression() {
        let accuracy = accuracy_in_percent(score);
        return format!("Accuracy = {accuracy}% ({}/{}) (classification)\n", score.correct, score.total);
    }

    let mut text = String::new();
    if with_probability && let Some(&scale) = parts.prob_a.first() {
        text += &laplace_report(scale);
    }
    text += &format!("Mean squared error = {} (regression)\n", General::short(score.mean_squared_error));
    text += &format!("Squared correlation coefficient = {} (regression)\n", General::short(score.squared_correlation));
    text
}

/// The line for one point of a grid search.
pub fn grid_point_report(point: &GridPoint, task: Task, metric: Option<Metric>) -> String {
    let score = if let Some(metric) = metric {
        format!("{} = {}", metric.name(), metric.format(point.value))
    } else if task.is_regression() {
        format!("mean squared error = {}", General::short(point.score.mean_squared_error))
    } else {
        format!("accuracy = {}%", accuracy_in_percent(&point.score))
    };
    let limit = if point.reached_limit { " (iteration limit reached)" } else { "" };
    format!("C = {}, gamma = {}, {score}{limit}\n", General::full(point.c), General::full(point.gamma))
}

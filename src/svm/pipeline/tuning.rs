//! Judges a pipeline on rows that it has not seen, at each point of a grid.

use std::{collections::BTreeSet, ops::ControlFlow};

use super::Pipeline;
use crate::{
    Progress, Result, Run,
    error::ensure,
    report::{Metric, Outcomes, Report, Split},
    runtime::memory,
    svm::{
        GridPoint, GridResult, Params, Score, Task,
        multiclass::best_class,
        training::{Folds, HeldOut, check_axes, predict_held_out},
    },
};

/// The outcome of [`Pipeline::tune`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// All points, and the best.
    pub grid: GridResult,
    /// That of the best point.
    pub report: Report,
}

impl Tuning {
    /// `params` at the best point of a search over these `gammas`. Without any, the default gamma stays the default.
    pub fn best_params(&self, params: &Params, gammas: &[f64]) -> Params {
        let best = &self.grid.points[self.grid.best];
        let has_searched_gamma = !gammas.is_empty() && params.kernel.uses_gamma();
        Params { c: best.c, gamma: if has_searched_gamma { Some(best.gamma) } else { params.gamma }, ..params.clone() }
    }
}

/// What all points share.
struct Search<'a> {
    pipeline: &'a Pipeline<'a>,
    folds: Folds,
    /// The folds that are predicted.
    judged: Vec<usize>,
    /// All labels, ascending, and their names. A regression has none.
    labels: Vec<i32>,
    names: Vec<String>,
    trainings: usize,
}

/// The predictions so far for one value of C.
struct Tally {
    truth: Vec<f64>,
    predictions: Vec<f64>,
    outcomes: Outcomes,
    reached_limit: bool,
}

impl Pipeline<'_> {
    /// Judges every pair of C and gamma on the rows that `split` holds out, by `metric` or else by accuracy or RMSE.
    ///
    /// An empty axis has the one value of `params`, so with two this is a plain validation. The steps and the class
    /// weights are fitted anew without each fold. Classes are predicted by their votes, never by probabilities.
    pub fn tune(
        &self,
        params: &Params,
        split: Split,
        cs: &[f64],
        gammas: &[f64],
        metric: Option<Metric>,
        run: &Run,
    ) -> Result<Tuning> {
        self.check(params)?;
        check_axes(params, cs, gammas)?;
        ensure!(params.task != Task::OneClass, InvalidArgument, "a one-class model has no labels to be judged by");
        let is_regression = params.task.is_regression();
        let metric = metric.unwrap_or(if is_regression { Metric::Rmse } else { Metric::Accuracy });
        let kind = if is_regression { "a regression" } else { "classes" };
        ensure!(
            metric.is_for_regression() == is_regression,
            InvalidArgument,
            "the {} does not judge {kind}",
            metric.name()
        );

        let cs = if cs.is_empty() || !params.task.uses_c() { &[params.c] } else { cs };
        let gammas = match gammas.is_empty() || !params.kernel.uses_gamma() {
            true => vec![params.gamma],
            false => memory::collect(gammas.iter().copied().map(Some))?,
        };
        let search = Search::new(self, params, split, memory::area(cs.len(), gammas.len())?)?;

        let mut points: Vec<GridPoint> = memory::with_capacity(cs.len() * gammas.len())?;
        let mut best = None;
        let mut warnings = BTreeSet::new();
        for (done, &gamma) in gammas.iter().enumerate() {
            let params = Params { gamma, probability: false, ..params.clone() };
            let progress = |fraction: f64| run.report((done as f64 + fraction) / gammas.len() as f64);
            let (tallies, gamma) = search.predict_folds(&params, cs, &mut warnings, &progress, run)?;
            for (&c, tally) in cs.iter().zip(tallies) {
                run.polled()?.poll()?;
                let report = tally.report(is_regression)?;
                let score = Score::of(&tally.predictions, &tally.truth);
                let point =
                    GridPoint { c, gamma, score, value: report.value(metric), reached_limit: tally.reached_limit };
                if best.as_ref().is_none_or(|&(index, _)| point.is_better_than(&points[index], metric.is_error())) {
                    best = Some((points.len(), report));
                }
                points.push(point);
            }
        }

        run.report(1.0)?;
        let (best, report) = best.expect("each axis has a value");
        Ok(Tuning {
            grid: GridResult { points, metric: Some(metric), best, warnings: warnings.into_iter().collect() },
            report,
        })
    }
}

impl<'a> Search<'a> {
    fn new(pipeline: &'a Pipeline<'a>, params: &Params, split: Split, points: usize) -> Result<Self> {
        let folds = Folds::of_split(split, &pipeline.labels, params)?;
        let count = if matches!(split, Split::Holdout(_)) { 1 } else { folds.count() };
        let judged = memory::collect((0..count).filter(|&fold| !folds.held_out(fold).is_empty()))?;

        let classes = if params.task.is_classification() { &pipeline.labels[..] } else { &[] };
        let mut labels = memory::collect(classes.iter().map(|&label| label as i32))?;
        labels.sort_unstable();
        labels.dedup();
        let name_of =
            |&label: &i32| pipeline.class_names().get(label as usize).cloned().unwrap_or_else(|| label.to_string());
        let names = memory::collect(labels.iter().map(name_of))?;
        Ok(Self { pipeline, trainings: points.saturating_mul(judged.len()), folds, judged, labels, names })
    }

    /// A tally for each of `cs`. Also returns the gamma that was used.
    fn predict_folds(
        &self,
        params: &Params,
        cs: &[f64],
        warnings: &mut BTreeSet<String>,
        progress: &dyn Fn(f64) -> Result<()>,
        run: &Run,
    ) -> Result<(Vec<Tally>, f64)> {
        /// Only the end of the whole job reports 1.
        const MAX_PROGRESS: f64 = 0.999;

        let mut tallies = memory::try_collect(cs.iter().map(|_| Tally::new(&self.names)))?;
        let mut gamma = 0.0;
        for (done, &fold) in self.judged.iter().enumerate() {
            let report = |of_fold: Progress| match progress(
                (done as f64 + MAX_PROGRESS * of_fold.fraction) / self.judged.len() as f64,
            ) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            let run = run.without_progress().progress(&report);
            let training = self.folds.training_rows(fold)?;
            ensure!(!training.is_empty(), InvalidArgument, "one fold has all the rows; use fewer folds");
            let prepared = self.pipeline.prepare(&training, params, run.polled()?)?;
            let problem = self.pipeline.problem(&prepared)?;
            let mut held_out =
                predict_held_out(&problem, &prepared.params, (&self.folds, fold), cs, self.trainings, &run)?;

            for (c_index, tally) in tallies.iter_mut().enumerate() {
                self.count(&mut held_out, c_index, self.folds.held_out(fold), tally)?;
            }
            warnings.extend(held_out.warnings);
            gamma = held_out.gamma;
        }
        Ok((tallies, params.gamma.unwrap_or(gamma)))
    }

    fn count(&self, held_out: &mut HeldOut, c_index: usize, rows: &[u32], tally: &mut Tally) -> Result<()> {
        let class_of = |label: i32| self.labels.partition_point(|&other| other < label);
        let classes = memory::collect(held_out.labels.iter().map(|&label| class_of(label)))?;
        // A class that the fold's model lacks keeps the lowest score.
        let mut scores = memory::filled(self.labels.len(), f64::MIN)?;
        let mut votes = memory::zeroed(classes.len())?;

        tally.reached_limit |= held_out.reached_limit[c_index];
        for (supports, &row) in held_out.supports(c_index).zip(rows) {
            let truth = self.pipeline.labels[row as usize];
            memory::push(&mut tally.truth, truth)?;
            if classes.is_empty() {
                memory::push(&mut tally.predictions, supports[0].votes)?;
                continue;
            }
            for ((support, &class), votes) in supports.iter().zip(&classes).zip(&mut votes) {
                scores[class] = support.score();
                *votes = support.votes;
            }
            let predicted = classes[best_class(&votes)];
            memory::push(&mut tally.predictions, self.labels[predicted].into())?;
            tally.outcomes.push(class_of(truth as i32) as u32, predicted as u32, scores.iter().copied())?;
        }
        Ok(())
    }
}

impl Tally {
    fn new(names: &[String]) -> Result<Self> {
        Ok(Self {
            truth: Vec::new(),
            predictions: Vec::new(),
            outcomes: Outcomes::new(names, names.len())?,
            reached_limit: false,
        })
    }

    fn report(&self, is_regression: bool) -> Result<Report> {
        if is_regression {
            Ok(Report::of_numbers(self.truth.iter().copied().zip(self.predictions.iter().copied())))
        } else {
            self.outcomes.report()
        }
    }
}

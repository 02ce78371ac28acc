//! The work of `svm-train`: a validation or a search, and then the training.

use kernwerk::{
    Error, Result,
    io::AtomicFile,
    report::{Report, Split},
    svm::{
        self, Data, GridResult, Params, Pipeline, Problem,
        io::{grid_point_report, model_summary, training_report, validation_report, write_model},
    },
};

use super::search::{Search, write_heat_map};
use crate::{
    invocation::{Failure, Invocation},
    report::write_json,
};

/// The files that were asked for. They are opened first, so that a bad path fails before the work.
pub(super) struct Outputs {
    pub model: Option<AtomicFile>,
    pub heat_map: Option<AtomicFile>,
    pub json: Option<AtomicFile>,
}

pub(super) struct Rows<'a> {
    pub pipeline: Pipeline<'a>,
    /// The data file, unless the rows are a table's.
    pub data: Option<&'a Data>,
    /// The same rows, if they are validated as by LIBSVM: with all folds together, and perhaps by probabilities.
    pub plain: Option<Problem<'a>>,
}

pub(super) struct Job<'a> {
    pub invocation: &'a Invocation<'a>,
    pub rows: Rows<'a>,
    pub params: Params,
    pub split: Option<Split>,
    pub search: &'a Search,
    /// The heading of the heat map.
    pub title: &'a str,
    pub quiet: bool,
    pub prints_report: bool,
}

impl Job<'_> {
    pub fn run(mut self, outputs: Outputs) -> Result<(), Failure> {
        let Outputs { model, heat_map, json } = outputs;
        if let Some(split) = self.split {
            match self.validate(split, heat_map, json) {
                // The model is still wanted when the reader of the list has gone.
                Ok(()) | Err(Failure::OutputClosed) => {}
                failure => return failure,
            }
        }
        model.map_or(Ok(()), |file| self.train(file))
    }

    /// Turns the row in an error into a line of the file.
    fn locate(&self, error: Error) -> Error {
        match self.rows.data {
            Some(data) => data.locate(error),
            None => error,
        }
    }

    /// Judges the parameters, or each point of a search. It leaves the best point in the parameters.
    fn validate(
        &mut self,
        split: Split,
        heat_map: Option<AtomicFile>,
        json: Option<AtomicFile>,
    ) -> Result<(), Failure> {
        let Invocation { run, stats, .. } = self.invocation;
        let (cs, gammas) = self.search.axes(&self.params, self.rows.pipeline.label_scale());
        let judged = match (self.rows.plain, split) {
            (Some(problem), Split::Folds(folds)) if !self.search.is_wanted() => {
                return self.cross_validate(&problem, folds);
            }
            (Some(problem), Split::Folds(folds)) => {
                svm::grid_search(&problem, &self.params, &cs, &gammas, folds, run).map(|grid| (grid, None))
            }
            _ => {
                let tuning = self.rows.pipeline.tune(&self.params, split, &cs, &gammas, self.search.metric, run);
                tuning.map(|tuning| (tuning.grid, Some(tuning.report)))
            }
        };
        let (grid, report) = judged.map_err(|error| self.locate(error))?;
        self.invocation.warn(&grid.warnings);

        if let Some(file) = heat_map {
            stats.write(|| write_heat_map(file, &grid, self.params.task, self.title))?;
        }
        if let Some(report) = &report {
            write_json(json, report)?;
        }
        let best = &grid.points[grid.best];
        self.params.c = best.c;
        if !gammas.is_empty() && self.params.kernel.uses_gamma() {
            self.params.gamma = Some(best.gamma);
        }
        self.print_validation(&grid, report.as_ref(), split)
    }

    fn cross_validate(&self, problem: &Problem, folds: usize) -> Result<(), Failure> {
        let validation = svm::cross_validate(problem, &self.params, folds, &self.invocation.run)
            .map_err(|error| self.locate(error))?;
        self.invocation.warn(&validation.warnings);
        self.invocation.report_text(&validation_report(self.params.task, &validation.score))
    }

    fn print_validation(&self, grid: &GridResult, report: Option<&Report>, split: Split) -> Result<(), Failure> {
        let task = self.params.task;
        let is_data_file = self.rows.data.is_some();
        let best = &grid.points[grid.best];
        self.invocation.report(|out| {
            if self.search.is_wanted() {
                for point in grid.points.iter().filter(|_| is_data_file && !self.quiet) {
                    write!(out, "{}", grid_point_report(point, task, grid.metric))?;
                }
                write!(out, "Best: {}", grid_point_report(best, task, grid.metric))?;
            } else if is_data_file && matches!(split, Split::Folds(_)) {
                write!(out, "{}", validation_report(task, &best.score))?;
            }
            match (report.filter(|_| self.prints_report), split) {
                (Some(report), Split::Folds(folds)) => writeln!(out, "Cross-validation on {folds} folds:\n{report}"),
                (Some(report), _) => writeln!(out, "On the rows that were held out:\n{report}"),
                (None, _) => Ok(()),
            }
        })
    }

    fn train(&self, model_file: AtomicFile) -> Result<(), Failure> {
        let Invocation { run, stats, .. } = self.invocation;
        let trained = self.rows.pipeline.train(&self.params, run).map_err(|error| self.locate(error))?;
        self.invocation.warn(&trained.warnings);
        stats.write(|| write_model(&trained.model, model_file, run))?;
        match self.rows.data {
            _ if self.quiet => Ok(()),
            Some(_) => self.invocation.report_text(&training_report(&trained)),
            None => self.invocation.report_text(&model_summary(&trained.model)),
        }
    }
}

//! `kernwerk svm-train`

use std::path::PathBuf;

use clap::{ArgAction, Args};
use kernwerk::{
    io::AtomicFile,
    svm::{
        self, Data, Params, Problem,
        io::{estimate_size, read_weights, training_report, validation_report, write_model},
    },
};

use super::{options::Options, search::Search, values::whole_from};
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
};

/// The folds of a grid search without `-v`.
const DEFAULT_FOLDS: u32 = 5;

#[derive(Args)]
#[command(disable_help_flag = true, allow_negative_numbers = true, args_override_self = true)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// A weight for each row, one on each line, that multiplies its C
    #[arg(short = 'W', long, value_name = "FILE")]
    row_weights: Option<PathBuf>,
    /// Cross-validate on this many folds, and write no model
    #[arg(short = 'v', value_name = "FOLDS", value_parser = whole_from::<2>)]
    folds: Option<u32>,
    #[command(flatten)]
    search: Search,
    /// Print no report on the training
    #[arg(short)]
    quiet: bool,
    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    /// Rows in LIBSVM's format
    train: PathBuf,
    /// Where the model goes [default: TRAIN's file name with .model, in the current folder]
    model: Option<PathBuf>,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default()
            .input("training rows", &self.train)
            .input("weights", &self.row_weights)
            .output("model", &self.model_path())
            .output("heat map", &self.search.heat_map)
    }

    /// `None` for a cross-validation, which writes no model.
    fn model_path(&self) -> Option<PathBuf> {
        if self.folds.is_some() && !self.search.is_wanted() {
            return None;
        }
        if let Some(path) = &self.model {
            return Some(path.clone());
        }
        let mut name = self.train.file_name().unwrap_or_default().to_owned();
        name.push(".model");
        Some(name.into())
    }
}

/// What the search, the training and the cross-validation share.
pub(super) struct Job<'a> {
    pub invocation: &'a Invocation<'a>,
    /// Turns the row in an error into a line of the file.
    pub data: &'a Data,
    pub problem: Problem<'a>,
    pub params: Params,
    pub folds: usize,
    pub quiet: bool,
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    let params = arguments.options.params()?;
    let size = estimate_size(&arguments.train);
    run.start_gpu_early(size.is_some_and(|size| svm::training_wants_gpu(&params, size.rows, size.non_zeros)));
    let model_file = arguments.model_path().as_deref().map(files::create).transpose()?;

    let data = stats.read(|| Data::read(&arguments.train, run))?;
    let weights = match &arguments.row_weights {
        Some(path) => Some(stats.read(|| read_weights(path, data.labels.len(), run))?),
        None => None,
    };
    let mut problem = data.problem()?;
    if let Some(weights) = &weights {
        problem = problem.weights(weights);
    }

    let folds = arguments.folds.unwrap_or(DEFAULT_FOLDS) as usize;
    let mut job = Job { invocation, data: &data, problem, params, folds, quiet: arguments.quiet };
    if arguments.search.is_wanted() {
        arguments.search.choose_parameters(&mut job, &arguments.train.to_string_lossy())?;
    }
    match model_file {
        Some(file) => job.train(file),
        None => job.cross_validate(),
    }
}

impl Job<'_> {
    pub fn warn(&self, warnings: &[String]) {
        for warning in warnings {
            self.invocation.note(format_args!("WARNING: {warning}"));
        }
    }

    fn train(&self, model_file: AtomicFile) -> Result<(), Failure> {
        let Invocation { run, stats, .. } = self.invocation;
        let trained = svm::train(&self.problem, &self.params, run).map_err(|error| self.data.locate(error))?;
        self.warn(&trained.warnings);
        stats.write(|| write_model(&trained.model, model_file, run))?;
        if self.quiet {
            return Ok(());
        }
        self.invocation.report_text(&training_report(&trained))
    }

    fn cross_validate(&self) -> Result<(), Failure> {
        let validation = svm::cross_validate(&self.problem, &self.params, self.folds, &self.invocation.run)
            .map_err(|error| self.data.locate(error))?;
        self.warn(&validation.warnings);
        self.invocation.report_text(&validation_report(self.params.task, &validation.score))
    }
}

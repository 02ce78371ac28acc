//! `kernwerk svm-train`: its flags and its input. `job.rs` does the work.

use std::path::PathBuf;

use clap::{ArgAction, Args};
use kernwerk::{
    report::Split,
    svm::{
        self, Params, Pipeline, Scale, Task,
        io::{estimate_size, read_weights},
    },
    table::TableOptions,
};

use super::{
    input::Input,
    job::{Job, Outputs, Rows},
    options::Options,
    search::Search,
    values::whole_from,
};
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
    report::{ReportFlags, parse_share},
    table::{self, ColumnFlags, LayoutFlags},
};

/// The folds of a grid search or a report without `-v`.
const DEFAULT_FOLDS: u32 = 5;

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScaleName {
    Standard,
    Range,
    None,
}

#[derive(Args)]
#[command(disable_help_flag = true, allow_negative_numbers = true, args_override_self = true)]
pub struct Arguments {
    /// Train on a table, and learn this column: its name, or its number from 1
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true)]
    label: Option<String>,
    /// Scale a table's numbers to mean 0 and deviation 1, to 0..1, or not [default: standard, or range for Chi2]
    #[arg(long)]
    scale: Option<ScaleName>,
    #[command(flatten)]
    options: Options,
    /// Weight each class by the inverse of its size
    #[arg(long)]
    balanced: bool,
    /// A weight for each row, one on each line, that multiplies its C
    #[arg(short = 'W', long, value_name = "FILE")]
    row_weights: Option<PathBuf>,
    /// Cross-validate on this many folds. It writes no model, unless one is named for a table
    #[arg(short = 'v', value_name = "FOLDS", value_parser = whole_from::<2>)]
    folds: Option<u32>,
    /// Report on this share of the rows, by a model without them; then train on all
    #[arg(long, value_name = "SHARE", value_parser = parse_share, conflicts_with = "folds")]
    holdout: Option<f64>,
    #[command(flatten)]
    search: Search,
    /// Print no report on the training
    #[arg(short)]
    quiet: bool,
    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    /// A table with --label, or rows in LIBSVM's format
    train: PathBuf,
    /// Where the model goes [default: TRAIN's file name with .model, in the current folder]
    model: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default()
            .input("training rows", &self.train)
            .input("weights", &self.row_weights)
            .output("model", &self.model_path())
            .output("heat map", &self.search.heat_map)
            .output("report", &self.report.json)
    }

    /// `None` for a cross-validation that writes no model.
    fn model_path(&self) -> Option<PathBuf> {
        let is_named_for_a_table = self.label.is_some() && self.model.is_some();
        if self.folds.is_some() && !self.search.is_wanted() && !is_named_for_a_table {
            return None;
        }
        if let Some(path) = &self.model {
            return Some(path.clone());
        }
        let mut name = self.train.file_name().unwrap_or_default().to_owned();
        name.push(".model");
        Some(name.into())
    }

    /// How rows are held out, if any are.
    fn split(&self) -> Option<Split> {
        let by_default = (self.search.is_wanted() || self.report.is_wanted()).then_some(DEFAULT_FOLDS);
        self.holdout.map(Split::Holdout).or(self.folds.or(by_default).map(|folds| Split::Folds(folds as usize)))
    }

    /// Whether it asks for no more than LIBSVM's own tools give.
    fn is_plain(&self) -> bool {
        !self.balanced && self.holdout.is_none() && self.search.metric.is_none() && !self.report.is_wanted()
    }

    fn run(
        &self,
        rows: Rows<'_>,
        params: Params,
        outputs: Outputs,
        invocation: &Invocation<'_>,
    ) -> Result<(), Failure> {
        let title = self.train.to_string_lossy();
        let Self { search, quiet, .. } = self;
        let prints_report = self.report.report || self.holdout.is_some() || self.label.is_some();
        Job { invocation, rows, params, split: self.split(), search, title: &title, quiet: *quiet, prints_report }
            .run(outputs)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let params = arguments.options.params()?;
    let outputs = Outputs {
        model: arguments.model_path().as_deref().map(files::create).transpose()?,
        heat_map: arguments.search.heat_map.as_deref().map(files::create).transpose()?,
        json: arguments.report.create_json()?,
    };
    let mut options = arguments.columns.options(&arguments.layout);
    options.label = arguments.label.clone();

    let input = Input::open(&arguments.train, &options)?;
    if options.label.is_some() || (input.is_table && params.task == Task::OneClass) {
        train_on_table(arguments, input, &options, params, outputs, invocation)
    } else {
        train_on_data(arguments, input, &options, params, outputs, invocation)
    }
}

fn train_on_table(
    arguments: &Arguments,
    input: Input,
    options: &TableOptions,
    mut params: Params,
    outputs: Outputs,
    invocation: &Invocation<'_>,
) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    run.start_gpu_early(false);
    let table = table::read(input.source, options, invocation)?;
    invocation.notes(table.notes());
    let weights =
        arguments.row_weights.as_ref().map(|path| stats.read(|| read_weights(path, table.len(), run))).transpose()?;

    let mut pipeline = stats.read(|| Pipeline::for_table(&table, params.task, run))?;
    drop(table);
    invocation.notes(pipeline.notes());
    params.class_weights = arguments.options.class_weights_by_name(&pipeline)?;
    if let Some(weights) = &weights {
        pipeline = pipeline.weights(weights)?;
    }
    if let Some(name) = arguments.scale {
        pipeline = pipeline.scale(match name {
            ScaleName::Standard => Scale::Standard,
            ScaleName::Range => Scale::Range,
            ScaleName::None => Scale::None,
        });
    }
    if arguments.balanced {
        pipeline = pipeline.balanced();
    }
    arguments.run(Rows { pipeline, data: None, plain: None }, params, outputs, invocation)
}

fn train_on_data(
    arguments: &Arguments,
    input: Input,
    options: &TableOptions,
    mut params: Params,
    outputs: Outputs,
    invocation: &Invocation<'_>,
) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    if arguments.scale.is_some() {
        return Err(Failure::Usage("--scale is for a table with --label; svm-scale scales a data file".to_owned()));
    }
    params.class_weights = arguments.options.class_weights_by_label()?;
    params.check()?;
    let size = estimate_size(&arguments.train);
    run.start_gpu_early(size.is_some_and(|size| svm::training_wants_gpu(&params, size.rows, size.non_zeros)));

    let data = input.read_data(options, "name the column to learn with --label", invocation)?;
    let weights = arguments
        .row_weights
        .as_ref()
        .map(|path| stats.read(|| read_weights(path, data.labels.len(), run)))
        .transpose()?;
    let mut problem = data.problem()?;
    if let Some(weights) = &weights {
        problem = problem.weights(weights);
    }
    let mut pipeline = Pipeline::for_rows(problem, params.task);
    if arguments.balanced {
        pipeline = pipeline.balanced();
    }
    arguments.run(
        Rows { pipeline, data: Some(&data), plain: arguments.is_plain().then_some(problem) },
        params,
        outputs,
        invocation,
    )
}

//! `kernwerk svm-predict`

use std::path::PathBuf;

use clap::{ArgAction, Args};
use kernwerk::{
    Error, ErrorKind, Result,
    svm::{
        self, Data, Model, Task,
        io::{Predictions, WantedOutputs, estimate_size, prediction_report},
    },
};

use super::{input::Input, load_model, values::switch};
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
    report::{ReportFlags, write_json},
    table::{self, LayoutFlags},
};

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// Write each class's probability beside the most probable class
    #[arg(short = 'b', value_name = "0|1", default_value = "0", value_parser = switch, action = ArgAction::Set)]
    probability: bool,
    /// Print no accuracy or error
    #[arg(short)]
    quiet: bool,
    /// Also write each row's decision values
    #[arg(long, value_name = "FILE")]
    decision_values: Option<PathBuf>,
    /// Start both files with the names of their columns
    #[arg(long)]
    output_header: bool,
    /// A table if the model was trained on one, and otherwise rows in LIBSVM's format
    test: PathBuf,
    /// A model from svm-train, ours or LIBSVM's
    model: PathBuf,
    /// Where the predictions go, one on each line
    output: PathBuf,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default()
            .input("test rows", &self.test)
            .input("model", &self.model)
            .output("predictions", &self.output)
            .output("decision values", &self.decision_values)
            .output("report", &self.report.json)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    // A GPU that the user named can start at once. Whether one pays is known only with the model.
    run.start_gpu_early(false);
    let label_file = files::create(&arguments.output)?;
    let decision_file = arguments.decision_values.as_deref().map(files::create).transpose()?;
    let json_file = arguments.report.create_json()?;

    let model = load_model(&arguments.model, invocation)?;
    check_probability(arguments, &model, invocation)?;
    let size = estimate_size(&arguments.test);
    run.start_gpu_early(size.is_some_and(|size| svm::prediction_wants_gpu(&model, size.rows)));
    let (data, class_names) = read_rows(arguments, &model, invocation)?;

    let has_labels = data.labels.iter().any(|label| !label.is_nan());
    if arguments.report.is_wanted() && !has_labels {
        let message = "no row has a label, so there is nothing to report";
        return Err(Error::new(ErrorKind::InvalidData, message).at(arguments.test.display()).into());
    }
    let reports_unasked =
        model.is_for_tables() && has_labels && !arguments.quiet && model.parts().task != Task::OneClass;
    let wanted = WantedOutputs {
        decision_values: decision_file.is_some(),
        probabilities: arguments.probability,
        report: arguments.report.is_wanted() || reports_unasked,
    };
    let predictions = Predictions::compute(&model, &data, wanted, run)?;
    stats.write(|| predictions.write_labels(label_file, arguments.output_header, run))?;
    if let Some(file) = decision_file {
        stats.write(|| predictions.write_decision_values(file, arguments.output_header, run))?;
    }

    let mut text = String::new();
    if has_labels && !arguments.quiet && !model.is_for_tables() {
        text += &prediction_report(&model, &predictions.score(), arguments.probability);
    }
    if wanted.report {
        let report = predictions.report(&class_names)?;
        write_json(json_file, &report)?;
        if arguments.report.report || reports_unasked {
            text += &report.to_string();
        }
    }
    invocation.report_text(&text)
}

/// The rows, and the name of each label if they come from a table.
fn read_rows(
    arguments: &Arguments,
    model: &Model,
    invocation: &Invocation<'_>,
) -> Result<(Data, Vec<String>), Failure> {
    let options = arguments.layout.options();
    let input = Input::open(&arguments.test, &options)?;
    if !model.is_for_tables() {
        return Ok((input.read_data(&options, "train the model on one, with --label", invocation)?, Vec::new()));
    }
    let table = table::read(input.source, &model.table_options(&options)?, invocation)?;
    let encoded = invocation.stats.read(|| model.encode(&table, &invocation.run))?;
    invocation.notes(&encoded.notes);
    invocation.warn(&encoded.warnings);
    Ok((encoded.data, encoded.class_names))
}

fn check_probability(arguments: &Arguments, model: &Model, invocation: &Invocation<'_>) -> Result<()> {
    let has_estimates = model.probability_count() > 0 || !model.parts().prob_a.is_empty();
    if arguments.probability && !has_estimates {
        let message = "the model has no probability estimates: train it with -b 1";
        return Err(Error::new(ErrorKind::InvalidArgument, message).at(arguments.model.display()));
    }
    if has_estimates && !arguments.probability && !arguments.quiet {
        invocation.note("Model supports probability estimates, but disabled in prediction.");
    }
    Ok(())
}

//! `kernwerk lac`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use kernwerk::{
    Result,
    lac::{
        Classifier, Params, Score,
        io::lines::{self, Labels},
    },
    report::Split,
    table::{Table, TableOptions},
};

use super::classify::{OutputFlags, Outputs, read_tests, warn_of_crowding};
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
    report::{parse_share, write_json},
    table::{self, ColumnFlags, LayoutFlags},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rows with classes: a table, or lines of an identifier, CLASS=c and items
    train: PathBuf,
    /// Rows to classify, in the same format; with classes, the accuracy is reported
    #[arg(required_unless_present_any = ["save", "folds", "holdout"], conflicts_with_all = ["folds", "holdout"])]
    test: Option<PathBuf>,
    // [[[cog command.flags(LAC) ]]]
    /// Maximum number of items per rule. It must be 1 to 6.
    #[arg(long, value_name = "K", default_value = "3")]
    max_items: usize,
    /// Minimum number of training rows that have a rule's items and class. It must be at least 1.
    #[arg(long, value_name = "N", default_value = "1")]
    min_count: u32,
    /// How a class's rules make its score.
    #[arg(long, default_value = "average")]
    #[arg(value_parser = score_by_name())]
    score: Score,
    /// Raises the minimum count to this share, rounded down, of the training rows that share an item with the
    /// test row. It must be from 0 to 1.
    #[arg(long, value_name = "X", default_value = "0")]
    min_support: f64,
    /// Minimum confidence of a rule. It must be from 0 to 1.
    #[arg(long, value_name = "X", default_value = "0")]
    min_conf: f64,
    // [[[end]]]
    /// Choose K, the confidence and the score by cross-validation on the training rows
    #[arg(long, conflicts_with_all = ["max_items", "min_conf", "score"])]
    tune: bool,
    /// The table's class column: its name, or its number from 1 [default: the last]
    #[arg(long, value_name = "COLUMN", alias = "label", allow_hyphen_values = true)]
    class: Option<String>,
    /// Leave missing values out, where they would be items of their own
    #[arg(long)]
    skip_missing: bool,
    /// Write the training rows with their bins and these settings, for lac-predict
    #[arg(long, value_name = "CLASSIFIER")]
    save: Option<PathBuf>,
    /// Report on a cross-validation with this many folds, in place of test rows
    #[arg(short = 'v', long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    #[arg(conflicts_with_all = ["details", "rules"])]
    folds: Option<u32>,
    /// Report on this share of the training rows, in place of test rows
    #[arg(long, value_name = "SHARE", value_parser = parse_share, conflicts_with_all = ["folds", "details", "rules"])]
    holdout: Option<f64>,
    #[command(flatten)]
    outputs: OutputFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

fn score_by_name() -> impl TypedValueParser<Value = Score> {
    PossibleValuesParser::new(["average", "sum"]).map(|name| if name == "sum" { Score::Sum } else { Score::Average })
}

impl Arguments {
    pub fn files(&self) -> Files {
        let files = Files::default().input("training rows", &self.train).input("test rows", &self.test);
        self.outputs.add_to(files.output("classifier", &self.save))
    }

    fn params(&self) -> Result<Params, Failure> {
        let mut params = Params::default();
        // [[[cog command.to_params(LAC) ]]]
        params.max_items = self.max_items;
        params.min_count = self.min_count;
        params.score = self.score;
        params.min_support = self.min_support;
        params.min_conf = self.min_conf;
        // [[[end]]]
        params.check().map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(params)
    }

    fn split(&self) -> Option<Split> {
        self.holdout.map(Split::Holdout).or(self.folds.map(|folds| Split::Folds(folds as usize)))
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    let mut params = arguments.params()?;
    if arguments.test.is_none() && arguments.split().is_none() && arguments.outputs.is_any_wanted() {
        return Err(Failure::Usage("without test rows, --folds or --holdout there is nothing to report".to_owned()));
    }
    let outputs = Outputs::create(&arguments.outputs)?;
    let saved_file = arguments.save.as_deref().map(files::create).transpose()?;

    let mut options = arguments.columns.options(&arguments.layout);
    options.label = arguments.class.clone();
    let (classifier, table) = read_training(arguments, &options, invocation)?;
    let table = table.filter(|_| arguments.split().is_some());
    // The test table may lack the header that the training table is said to have.
    options.header = options.header.filter(|&has_header| !has_header);
    let tests = arguments.test.as_ref().map(|path| read_tests(path, &classifier, &options, invocation)).transpose()?;

    if arguments.tune {
        params = tune(&classifier, &params, invocation)?;
    }
    if let Some(mut file) = saved_file {
        stats.write(|| file.put(&classifier.save(&params)?).and_then(|()| file.commit()))?;
    }
    if let Some(tests) = tests {
        return outputs.classify(&classifier, &tests, &params, invocation);
    }
    let Some(split) = arguments.split() else { return Ok(()) };

    let report = classifier.validate(table.as_ref(), split, &params, run)?;
    write_json(outputs.json, &report)?;
    invocation.report_text(&report.to_string())?;
    let predictions_of = |class: u32| {
        let position = report.classes().iter().position(|scores| scores.name == classifier.class_name(class));
        position.map_or(0, |position| {
            report.confusion()[position..].iter().step_by(report.classes().len()).sum::<u64>() as usize
        })
    };
    warn_of_crowding(&classifier, predictions_of, report.rows(), &params, invocation);
    Ok(())
}

/// Also returns the table, if the rows come from one.
fn read_training(
    arguments: &Arguments,
    options: &TableOptions,
    invocation: &Invocation<'_>,
) -> Result<(Classifier, Option<Table>)> {
    let Invocation { run, stats, .. } = invocation;
    let mut source = table::open(&arguments.train)?;
    if options.format.is_none() && lines::is_format_of(&mut source)? {
        return Ok((stats.read(|| Classifier::from_labelled(lines::read(source, Labels::Required)?))?, None));
    }
    let table = table::read(source, options, invocation)?;
    let (classifier, notes) = stats.read(|| Classifier::from_table(&table, arguments.skip_missing, run))?;
    invocation.notes(table.notes().into_iter().chain(notes));
    Ok((classifier, Some(table)))
}

/// Tunes the parameters, and tells the user the flags that stand for them.
fn tune(classifier: &Classifier, start: &Params, invocation: &Invocation<'_>) -> Result<Params, Failure> {
    let (tuned, accuracy) = classifier.tune(start, &invocation.run)?;
    let Params { max_items, min_conf, .. } = tuned;
    let score = if tuned.score == Score::Sum { "sum" } else { "average" };
    invocation.note(format_args!(
        "tuned: --max-items {max_items} --min-conf {min_conf} --score {score}, {:.2}% in cross-validation",
        100.0 * accuracy
    ));
    Ok(tuned)
}

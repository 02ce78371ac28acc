//! What both commands do with test rows: read them, classify them, and write what was asked for.

use std::path::{Path, PathBuf};

use kernwerk::{
    Error, ErrorKind, Result,
    io::AtomicFile,
    lac::{
        Classifier, Labelled, Params, Predictions, WantedRules,
        io::{
            lines::{self, Labels},
            output::{RuleWriter, write_details},
        },
    },
    report::Metric,
    table::TableOptions,
};

use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
    report::{ReportFlags, write_json},
    table,
};

#[derive(clap::Args)]
pub struct OutputFlags {
    /// Write each row's probability, points and number of rules for each class
    #[arg(long, value_name = "OUT.csv")]
    details: Option<PathBuf>,
    /// Write the strongest rules behind each prediction
    #[arg(long, value_name = "OUT.csv")]
    rules: Option<PathBuf>,
    /// The rules to write for each row
    #[arg(long, value_name = "N", default_value_t = 3, requires = "rules")]
    top: usize,
    /// Leave out each rule that holds a shorter one of at least its confidence
    #[arg(long, requires = "rules")]
    minimal_rules: bool,
    #[command(flatten)]
    report: ReportFlags,
}

impl OutputFlags {
    pub fn add_to(&self, files: Files) -> Files {
        files.output("details", &self.details).output("rules", &self.rules).output("report", &self.report.json)
    }

    pub fn is_any_wanted(&self) -> bool {
        self.details.is_some() || self.rules.is_some() || self.report.is_wanted()
    }
}

/// The files that were asked for. They are opened first, so that a bad path fails before the work.
pub struct Outputs<'a> {
    flags: &'a OutputFlags,
    details: Option<AtomicFile>,
    rules: Option<AtomicFile>,
    pub json: Option<AtomicFile>,
}

impl<'a> Outputs<'a> {
    pub fn create(flags: &'a OutputFlags) -> Result<Self> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(files::create).transpose();
        Ok(Self {
            flags,
            details: create(&flags.details)?,
            rules: create(&flags.rules)?,
            json: flags.report.create_json()?,
        })
    }

    pub fn classify(
        self,
        classifier: &Classifier,
        tests: &Labelled,
        params: &Params,
        invocation: &Invocation<'_>,
    ) -> Result<(), Failure> {
        let Invocation { run, stats, .. } = invocation;
        let has_classes = tests.classes.iter().any(Option::is_some);
        if self.flags.report.is_wanted() && !has_classes {
            return Err(
                Error::new(ErrorKind::InvalidData, "no test row has a class, so there is nothing to report").into()
            );
        }
        let predictions = classifier.predict(&tests.rows, params, run)?;
        let names: Vec<_> = classifier.class_names().collect();

        if let Some(file) = self.rules {
            let wanted = WantedRules { most: self.flags.top, minimal: self.flags.minimal_rules };
            let mut writer = RuleWriter::new(file);
            let mut classes = predictions.classes.iter().map(|&class| &names[class as usize]);
            let add = |rules| writer.add(classes.next().expect("a class for each row"), rules);
            classifier.explain_all(&tests.rows, &predictions.classes, wanted, params, run, add)?;
            writer.commit()?;
        }
        if let Some(file) = self.details {
            stats.write(|| write_details(file, &predictions, &names))?;
        }
        let judgement = has_classes
            .then(|| judge(classifier, tests, &predictions, self.flags.report.report, self.json))
            .transpose()?;

        invocation.print(|out| {
            predictions
                .classes
                .iter()
                .try_for_each(|&class| writeln!(out, "{}", names[class as usize].replace('\n', " ")))
        })?;
        invocation.notes(judgement);
        invocation.warn(classifier.warning_about_classes(tests)?);
        let predictions_of = |class| predictions.classes.iter().filter(|&&other| other == class).count();
        warn_of_crowding(classifier, predictions_of, predictions.classes.len(), params, invocation);
        Ok(())
    }
}

/// Writes the JSON, and returns the accuracy, or the `whole` report, as text.
fn judge(
    classifier: &Classifier,
    tests: &Labelled,
    predictions: &Predictions,
    whole: bool,
    json: Option<AtomicFile>,
) -> Result<String> {
    let report = classifier.report(tests, predictions)?;
    write_json(json, &report)?;
    let (accuracy, rows) = (report.value(Metric::Accuracy), report.rows());
    let line = format!("accuracy: {:.2}% ({:.0}/{rows})", 100.0 * accuracy, accuracy * rows as f64);
    Ok(if whole { format!("{line}\n{}", report.to_string().trim_end()) } else { line })
}

/// Says so if nearly all of so many `rows` got the commonest class, as they often do with no minimum confidence.
pub fn warn_of_crowding(
    classifier: &Classifier,
    predictions_of: impl Fn(u32) -> usize,
    rows: usize,
    params: &Params,
    invocation: &Invocation<'_>,
) {
    if let Some((class, count)) = classifier.crowding_class(predictions_of, rows).filter(|_| params.min_conf == 0.0) {
        let name = classifier.class_name(class);
        invocation.warn([format!(
            "{count} of {rows} rows got the commonest class, {name:?}, which these settings favour: try --tune"
        )]);
    }
}

/// Reads rows in the format that the training rows of `classifier` had.
pub fn read_tests(
    path: &Path,
    classifier: &Classifier,
    options: &TableOptions,
    invocation: &Invocation<'_>,
) -> Result<Labelled> {
    let Invocation { run, stats, .. } = invocation;
    let source = table::open(path)?;
    let Some(options) = classifier.table_options(options) else {
        return stats.read(|| lines::read(source, Labels::Optional));
    };
    let table = table::read(source, &options, invocation)?;
    let tests = stats.read(|| classifier.bin(&table, run))?;
    invocation.notes(&tests.notes);
    Ok(tests)
}

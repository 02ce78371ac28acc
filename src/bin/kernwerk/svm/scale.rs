//! `kernwerk svm-scale`

use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use kernwerk::{
    io::Source,
    svm::io::{Data, Interval, Scaling},
};

use super::values::number;
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
};

/// Maximum number of unknown features that are named.
/// Text data can have thousands of features that the training rows lacked.
const MAX_WARNINGS: usize = 10;

#[derive(Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
pub struct Arguments {
    /// What each feature's least value becomes
    #[arg(short, default_value_t = -1.0, allow_hyphen_values = true, value_parser = number)]
    lower: f64,
    /// What each feature's greatest value becomes
    #[arg(short, default_value_t = 1.0, allow_hyphen_values = true, value_parser = number)]
    upper: f64,
    /// Scale the labels too, to these limits
    #[arg(short = 'y', num_args = 2, value_names = ["LOWER", "UPPER"], action = ArgAction::Set, allow_hyphen_values = true, value_parser = number)]
    label_limits: Vec<f64>,
    /// Save the limits and each feature's range
    #[arg(short, value_name = "RANGES")]
    save: Option<PathBuf>,
    /// Scale by saved limits and ranges, as test rows must be
    #[arg(short, value_name = "RANGES", conflicts_with = "save")]
    restore: Option<PathBuf>,
    /// Rows in LIBSVM's format
    file: PathBuf,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default().input("rows", &self.file).input("ranges", &self.restore).output("ranges", &self.save)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    let target = limits(arguments.lower, arguments.upper)?;
    let label_target = match arguments.label_limits[..] {
        [low, high, ..] => Some(limits(low, high)?),
        _ => None,
    };

    let data = stats.read(|| Data::from_source(Source::open(&arguments.file)?, run))?;
    let mut scaling = match &arguments.restore {
        Some(path) => restore(path, &data, invocation)?,
        None => Scaling::fit(&data, target)?,
    };
    if let Some(target) = label_target {
        scaling.fit_labels(&data, target);
    }
    let scaled = scaling.apply(&data)?;

    if let Some(path) = &arguments.save {
        stats.write(|| files::create(path)?.write_and_commit(|out| scaling.write(out)))?;
    }
    let workers = run.workers()?;
    invocation.print(|out| scaled.write(out, workers))?;

    let before = data.rows.values.len();
    let after = scaled.non_zeros();
    if after > before {
        invocation.note(format_args!(
            "WARNING: scaling raised #nonzeros from {before} to {after}; -l 0 keeps sparse, non-negative data sparse"
        ));
    }
    Ok(())
}

fn limits(low: f64, high: f64) -> Result<Interval, Failure> {
    Interval::limits(low, high).map_err(|error| Failure::Usage(error.to_string()))
}

/// Reads a range file, and warns of the features that it lacks.
fn restore(path: &Path, data: &Data, invocation: &Invocation<'_>) -> Result<Scaling, Failure> {
    let scaling = invocation.stats.read(|| Scaling::read(path))?;
    let unknown = scaling.unknown_features(data)?;
    for index in unknown.iter().take(MAX_WARNINGS) {
        invocation
            .note(format_args!("WARNING: feature index {index} is not in {}, and is scaled to 0", path.display()));
    }
    if unknown.len() > MAX_WARNINGS {
        invocation.note(format_args!("WARNING: so are {} more features", unknown.len() - MAX_WARNINGS));
    }
    Ok(scaling)
}

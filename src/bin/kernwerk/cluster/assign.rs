//! `kernwerk cluster-assign`

use std::path::PathBuf;

use kernwerk::{
    cluster::{
        Rows,
        io::{centres::Centres, jobs, output::write_rows, points::Scaling},
    },
    io::AtomicFile,
};

use super::{MissingName, PointFlags, open};
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Points as CSV, ARFF, .npy, a LIBSVM file or raw 32-bit floats, or - for stdin
    file: PathBuf,
    /// Centres as CSV or .npy, such as `cluster --centres` writes
    centres: PathBuf,
    /// Give each point's N nearest centres, nearest first and separated by commas
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    nearest: u32,
    /// Write each point's centres, from 0, on a line
    #[arg(long, value_name = "OUT", default_value = "-")]
    labels: PathBuf,
    /// Write each point's distances to them on a line
    #[arg(long, value_name = "OUT")]
    distances: Option<PathBuf>,
    /// Standardise by the means and deviations of the file that the centres were found for
    #[arg(long, value_name = "FILE", alias = "standardize-as")]
    standardise_as: Option<PathBuf>,
    #[command(flatten)]
    points: PointFlags,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default()
            .input("points", &self.file)
            .input("centres", &self.centres)
            .input("points", &self.standardise_as)
            .output("labels", &self.labels)
            .output("distances", &self.distances)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    if arguments.points.missing == MissingName::Skip {
        return Err(Failure::Usage(
            "each row gets its centres, so none can be skipped: give --missing mean".to_owned(),
        ));
    }
    let mut labels = files::create(&arguments.labels)?;
    let mut distances = arguments.distances.as_deref().map(files::create).transpose()?;

    let centres = stats.read(|| Centres::read(&arguments.centres, run))?;
    let distance = arguments.points.distance().unwrap_or_default();
    let count_as_read = |time| stats.add_read(time);
    let mut options = arguments.points.options(distance, Some(&centres));
    if let Some(path) = &arguments.standardise_as {
        options.scaling = Scaling::Standardised;
        options.scaling = Scaling::As(open(path, &options, &count_as_read, invocation)?.reader.units().clone());
    }
    let mut input = open(&arguments.file, &options, &count_as_read, invocation)?;

    let coordinates = centres.coordinates(input.reader.units(), distance, run)?;
    let count = arguments.nearest as usize;
    jobs::assign_input(&mut input, Rows::new(&coordinates, centres.dim)?, distance, count, run, |found| {
        stats.write(|| {
            write_rows(&mut labels, found.labels(), count)?;
            distances.as_mut().map_or(Ok(()), |file| write_rows(file, found.distances(), count))
        })
    })?;
    invocation.notes(input.reader.take_notes());
    Ok(stats.write(|| [Some(labels), distances].into_iter().flatten().try_for_each(AtomicFile::commit))?)
}

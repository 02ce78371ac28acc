//! `kernwerk cluster-assign`

use std::path::PathBuf;

use kernwerk::{
    cluster::io::{jobs, output::write_rows},
    io::AtomicFile,
};

use super::PointFlags;
use crate::{
    files::{self, Files},
    invocation::{Failure, Invocation},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Points as CSV, .npy or raw 32-bit floats, or - for stdin
    file: PathBuf,
    /// Centres as CSV or .npy, such as `cluster --centres` writes
    centres: PathBuf,
    #[command(flatten)]
    points: PointFlags,
    /// Give each point's N nearest centres, nearest first and separated by commas
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    nearest: u32,
    /// Write each point's centres, from 0, on a line
    #[arg(long, value_name = "OUT", default_value = "-")]
    labels: PathBuf,
    /// Write each point's distances to them on a line
    #[arg(long, value_name = "OUT")]
    distances: Option<PathBuf>,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default()
            .input("points", &self.file)
            .input("centres", &self.centres)
            .output("labels", &self.labels)
            .output("distances", &self.distances)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    let mut labels = files::create(&arguments.labels)?;
    let mut distances = arguments.distances.as_deref().map(files::create).transpose()?;

    let centres = arguments.points.read_centres(&arguments.centres, invocation)?;
    let count_as_read = |time| stats.add_read(time);
    let mut input = arguments.points.open(&arguments.file, &count_as_read, invocation)?;
    let distance = arguments.points.distance().unwrap_or_default();
    let count = arguments.nearest as usize;
    jobs::assign_input(&mut input, centres.rows()?, distance, count, run, |found| {
        stats.write(|| {
            write_rows(&mut labels, found.labels(), count)?;
            distances.as_mut().map_or(Ok(()), |file| write_rows(file, found.distances(), count))
        })
    })?;
    Ok(stats.write(|| [Some(labels), distances].into_iter().flatten().try_for_each(AtomicFile::commit))?)
}

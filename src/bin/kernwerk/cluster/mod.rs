//! `kernwerk cluster` and `kernwerk cluster-assign`

pub mod assign;
pub mod fit;
mod outputs;

use std::path::Path;

use kernwerk::{
    Result,
    cluster::{
        Distance,
        io::{
            input::{KeptPoints, PointInput, ReadObserver},
            jobs,
        },
    },
    io::points::FirstRow,
};

use crate::invocation::Invocation;

#[derive(Clone, Copy, clap::ValueEnum)]
enum DistanceName {
    Euclidean,
    Cosine,
}

/// How both commands read and compare points.
#[derive(clap::Args)]
struct PointFlags {
    /// The coordinates in a point; needed for raw floats
    #[arg(long, value_name = "D", value_parser = clap::value_parser!(u32).range(1..))]
    dim: Option<u32>,
    /// The table's first line is a header, even if it looks like numbers
    #[arg(long)]
    header: bool,
    /// The squared Euclidean distance, or 1 less the cosine of the angle [default: euclidean]
    #[arg(long, value_name = "NAME")]
    distance: Option<DistanceName>,
}

impl PointFlags {
    fn distance(&self) -> Option<Distance> {
        self.distance.map(|name| match name {
            DistanceName::Euclidean => Distance::Euclidean,
            DistanceName::Cosine => Distance::Cosine,
        })
    }

    fn open<'a>(&self, path: &Path, observer: ReadObserver<'a>, invocation: &Invocation<'_>) -> Result<PointInput<'a>> {
        let first_row = if self.header { FirstRow::Header } else { FirstRow::Guess };
        open(path, self.dim.map(|dim| dim as usize), first_row, observer, invocation)
    }

    /// Reads a file of centres, to which `--dim` and `--header` do not apply.
    fn read_centres(&self, path: &Path, invocation: &Invocation<'_>) -> Result<KeptPoints> {
        let count_as_read = |time| invocation.stats.add_read(time);
        let mut input = open(path, None, FirstRow::HeaderIfNamed, &count_as_read, invocation)?;
        jobs::read_centres(&mut input, self.distance().unwrap_or_default(), &invocation.run)
    }
}

/// Opens a file of points, and says what was guessed about it.
fn open<'a>(
    path: &Path,
    dim: Option<usize>,
    first_row: FirstRow,
    observer: ReadObserver<'a>,
    invocation: &Invocation<'_>,
) -> Result<PointInput<'a>> {
    let input = PointInput::open(path, dim, first_row, observer)?;
    for note in input.notes() {
        invocation.note(format_args!("{}: {note}", input.name()));
    }
    Ok(input)
}

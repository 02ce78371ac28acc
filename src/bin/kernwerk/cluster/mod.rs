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
            centres::Centres,
            input::{PointInput, ReadObserver},
            points::{Missing, PointOptions, Scaling},
        },
    },
};

use crate::{
    invocation::Invocation,
    table::{ColumnFlags, LayoutFlags},
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum DistanceName {
    Euclidean,
    Cosine,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MissingName {
    Error,
    Skip,
    Mean,
}

/// How both commands read and compare points.
#[derive(clap::Args)]
struct PointFlags {
    /// The coordinates in a point; needed for raw floats
    #[arg(long, value_name = "D", value_parser = clap::value_parser!(u32).range(1..))]
    dim: Option<u32>,
    /// The squared Euclidean distance, or 1 less the cosine of the angle [default: euclidean]
    #[arg(long, value_name = "NAME")]
    distance: Option<DistanceName>,
    /// Give each column the mean 0 and the standard deviation 1, so that all count alike
    #[arg(long, alias = "standardize")]
    standardise: bool,
    /// For a missing value: stop, leave its row out, or take the column's mean
    #[arg(long, value_name = "WHAT", default_value = "error")]
    missing: MissingName,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl PointFlags {
    fn distance(&self) -> Option<Distance> {
        self.distance.map(|name| match name {
            DistanceName::Euclidean => Distance::Euclidean,
            DistanceName::Cosine => Distance::Cosine,
        })
    }

    /// For points that are compared by `distance`, and perhaps with given `centres`.
    fn options(&self, distance: Distance, centres: Option<&Centres>) -> PointOptions {
        PointOptions {
            table: self.columns.options(&self.layout),
            dim: self.dim.map(|dim| dim as usize),
            missing: match self.missing {
                MissingName::Error => Missing::Refuse,
                MissingName::Skip => Missing::Skip,
                MissingName::Mean => Missing::Mean,
            },
            scaling: match distance {
                _ if self.standardise => Scaling::Standardised,
                Distance::Cosine => Scaling::None,
                _ => Scaling::Centred,
            },
            wanted_names: centres.map(|centres| centres.names.clone()).unwrap_or_default(),
            min_features: centres.map_or(0, |centres| centres.dim),
        }
    }
}

/// Opens a file of points, and says what was guessed about it.
fn open<'a>(
    path: &Path,
    options: &PointOptions,
    observer: ReadObserver<'a>,
    invocation: &Invocation<'_>,
) -> Result<PointInput<'a>> {
    let mut input = PointInput::open(path, options, observer)?;
    invocation.notes(input.reader.take_notes());
    Ok(input)
}

//! The summaries that the command resumes, merges and saves. Their files are in the units of their tables.

use std::{fs, ops::RangeInclusive, path::Path};

use super::{points::Units, summary};
use crate::{
    Error, Result, Run,
    cluster::{Clusterer, Distance, Options, stream::summary::Summary},
    error::ensure,
    runtime::memory,
};

pub struct SavedSummary {
    name: String,
    bytes: Vec<u8>,
    options: Options,
}

impl SavedSummary {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let options = summary::decode(&bytes).map_err(|error| error.at(&name))?.options;
        Ok(Self { name, bytes, options })
    }

    pub fn distance(&self) -> Distance {
        self.options.distance
    }

    /// Those that suit its cells, for a command that reads no points.
    pub fn units(&self) -> Result<Units> {
        if self.distance() == Distance::Cosine {
            return Ok(Units::plain(self.options.dim));
        }
        let Summary { cells, .. } = summary::decode(&self.bytes)?;
        Ok(Units::around(&memory::collect(cells.iter().flat_map(|cell| cell.mean.iter().copied()))?, self.options.dim))
    }

    pub fn merge_into(&self, clusterer: &mut Clusterer, units: &Units, run: &Run<'_>) -> Result<()> {
        clusterer.merge(&moved(&self.bytes, units, -1.0)?, run).map_err(|error| error.at(&self.name))
    }
}

/// The file for a `clusterer` whose points are in these `units`.
pub fn save(clusterer: &mut Clusterer, units: &Units, run: &Run<'_>) -> Result<Vec<u8>> {
    moved(&clusterer.save(run)?, units, 1.0)
}

/// A saved summary with its cells moved by the origins of `units`, times `sign`.
fn moved(bytes: &[u8], units: &Units, sign: f64) -> Result<Vec<u8>> {
    if units.origins.iter().all(|&origin| origin == 0.0) {
        return memory::copied(bytes);
    }
    let mut summary = summary::decode(bytes)?;
    for cell in &mut summary.cells {
        for ((mean, member), origin) in cell.mean.iter_mut().zip(&mut cell.representative).zip(&units.origins) {
            *mean += sign * origin;
            *member = (f64::from(*member) + sign * origin) as f32;
        }
    }
    summary::encode(&summary)
}

/// The flags that say what a stream is to find. A saved summary has its own.
pub struct StreamFlags {
    pub k: Option<RangeInclusive<usize>>,
    pub seed: Option<u64>,
    pub distance: Option<Distance>,
    pub half_life: Option<u64>,
}

impl StreamFlags {
    /// `defaults` with the flags that were given.
    pub fn applied_to(&self, defaults: Options) -> Options {
        let k = self.k.clone().unwrap_or(defaults.k_min..=defaults.k_max);
        Options {
            k_min: *k.start(),
            k_max: *k.end(),
            seed: self.seed.unwrap_or(defaults.seed),
            distance: self.distance.unwrap_or(defaults.distance),
            half_life: self.half_life.unwrap_or(defaults.half_life),
            ..defaults
        }
    }

    /// The clusterer of a `summary`, with which the flags must agree.
    pub fn resume(&self, summary: &SavedSummary, units: &Units, run: &Run<'_>) -> Result<Clusterer> {
        let clusterer =
            Clusterer::load(&moved(&summary.bytes, units, -1.0)?, run).map_err(|error| error.at(&summary.name))?;
        let saved @ Options { k_min, k_max, seed, distance, half_life, .. } = *clusterer.options();
        ensure!(
            self.applied_to(saved) == saved,
            InvalidArgument,
            "{} has k {k_min}..{k_max}, seed {seed}, the {distance} distance and the half-life {half_life}: \
             leave out the flags that differ, or use --merge for other options",
            summary.name
        );
        Ok(clusterer)
    }

    /// An empty clusterer with the options of a `summary`, as far as the flags do not change them.
    pub fn start_like(&self, summary: &SavedSummary, run: &Run<'_>) -> Result<Clusterer> {
        let saved = summary.options;
        let options = self.applied_to(saved);
        // Its size was chosen for its own k.
        Clusterer::new(&if options.k_max == saved.k_max { options } else { options.summary_size(0) }, run)
    }
}

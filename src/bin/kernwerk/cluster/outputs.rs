//! What `kernwerk cluster` writes.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use kernwerk::{
    Result,
    cluster::{
        Clustering, Rows,
        io::{jobs::Found, output::write_rows, scatter::ScatterPlot},
    },
    io::AtomicFile,
};

use crate::{
    files::{self, Files},
    invocation::Invocation,
};

#[derive(clap::Args)]
pub struct OutputPaths {
    /// Write a row of coordinates for each centre
    #[arg(long, value_name = "OUT.csv", alias = "centers")]
    centres: Option<PathBuf>,
    /// Write each point's centre, from 0, on a line
    #[arg(long, value_name = "OUT", requires = "file")]
    labels: Option<PathBuf>,
    /// Draw the points and centres in two dimensions
    #[arg(long, value_name = "OUT.svg", requires = "file")]
    plot: Option<PathBuf>,
    /// Write the summary of the stream, for --resume or --merge
    #[arg(long, value_name = "SUMMARY", help_heading = "One pass", conflicts_with_all = super::fit::FIT_FLAGS)]
    pub save: Option<PathBuf>,
}

impl OutputPaths {
    pub fn add_to(&self, files: Files) -> Files {
        files
            .output("centres", &self.centres)
            .output("labels", &self.labels)
            .output("plot", &self.plot)
            .output("summary", &self.save)
    }
}

/// The files that were asked for. They are opened first, so that a bad path fails before the work.
pub struct Outputs {
    centres: Option<AtomicFile>,
    labels: Option<AtomicFile>,
    plot: Option<AtomicFile>,
    pub summary: Option<AtomicFile>,
}

impl Outputs {
    pub fn create(paths: &OutputPaths) -> Result<Self> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(files::create).transpose();
        Ok(Self {
            centres: create(&paths.centres)?,
            labels: create(&paths.labels)?,
            plot: create(&paths.plot)?,
            summary: create(&paths.save)?,
        })
    }

    pub fn need_labels(&self) -> bool {
        self.labels.is_some() || self.plot.is_some()
    }

    /// Writes the labels and the plot of `rows`, which come from the input called `title`.
    pub fn write_points(
        &mut self,
        found: &Found,
        rows: Rows<'_>,
        title: &str,
        invocation: &Invocation<'_>,
    ) -> Result<()> {
        let Invocation { run, stats, .. } = invocation;
        let mut plot = ScatterPlot::new(rows.dim(), rows.len() as u64, found.distance());
        found.label(rows, run, |rows, labels| {
            if self.plot.is_some() {
                plot.add(rows, labels)?;
            }
            self.labels.as_mut().map_or(Ok(()), |file| stats.write(|| write_rows(file, labels, 1)))
        })?;
        let Some(file) = &mut self.plot else { return Ok(()) };
        stats.write(|| file.put(plot.to_svg(title, found.clustering().centres()).as_bytes()))
    }

    /// Writes the centres, and commits all files.
    pub fn finish(mut self, clustering: &Clustering) -> Result<()> {
        if let Some(file) = &mut self.centres {
            write_rows(file, clustering.centres(), clustering.dim())?;
        }
        [self.centres, self.labels, self.plot, self.summary].into_iter().flatten().try_for_each(AtomicFile::commit)
    }
}

pub fn describe(out: &mut dyn Write, clustering: &Clustering, rows: u64) -> io::Result<()> {
    writeln!(out, "k {}, rows {rows}, cost {}", clustering.k(), clustering.cost())?;
    for (centre, (weight, row)) in clustering.weights().iter().zip(clustering.representatives()).enumerate() {
        writeln!(out, "centre {centre}: {weight} rows, such as row {row}")?;
    }
    Ok(())
}

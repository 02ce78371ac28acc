//! What `kernwerk cluster` writes.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use kernwerk::{
    Result,
    cluster::{
        Clustering, Rows,
        io::{
            centres::write_centres,
            input::PointInput,
            jobs::Found,
            output::{LabelWriter, row_in_input},
            plot::ScatterPlot,
            points::Units,
        },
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
    /// Start that file with the names of the columns
    #[arg(long, alias = "centers-header", requires_all = ["centres", "file"])]
    centres_header: bool,
    /// Write each point's centre, from 0, on a line; a row that was skipped gets NA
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
    centres_have_header: bool,
    labels: Option<AtomicFile>,
    plot: Option<AtomicFile>,
    pub summary: Option<AtomicFile>,
}

impl Outputs {
    pub fn create(paths: &OutputPaths) -> Result<Self> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(files::create).transpose();
        Ok(Self {
            centres: create(&paths.centres)?,
            centres_have_header: paths.centres_header,
            labels: create(&paths.labels)?,
            plot: create(&paths.plot)?,
            summary: create(&paths.save)?,
        })
    }

    pub fn need_labels(&self) -> bool {
        self.labels.is_some() || self.plot.is_some()
    }

    /// Writes the labels and the plot of `rows`, which come from `input`.
    pub fn write_points(
        &mut self,
        found: &Found,
        rows: Rows<'_>,
        input: &PointInput<'_>,
        invocation: &Invocation<'_>,
    ) -> Result<()> {
        let Invocation { run, stats, .. } = invocation;
        let mut plot = ScatterPlot::new(rows.dim(), rows.len() as u64, found.distance());
        let mut writer = LabelWriter { skipped_rows: input.reader.skipped_rows(), rows_written: 0 };
        found.label(rows, run, |rows, labels| {
            if self.plot.is_some() {
                plot.add(rows, labels)?;
            }
            self.labels.as_mut().map_or(Ok(()), |file| stats.write(|| writer.write(file, labels)))
        })?;
        let Some(file) = &mut self.plot else { return Ok(()) };
        stats.write(|| file.put(plot.to_svg(input.name(), found.clustering(), &input.reader).as_bytes()))
    }

    /// Writes the centres, and commits all files.
    pub fn finish(mut self, clustering: &Clustering, units: &Units, input: Option<&PointInput<'_>>) -> Result<()> {
        if let Some(file) = &mut self.centres {
            write_centres(file, clustering, units, input.filter(|_| self.centres_have_header))?;
        }
        [self.centres, self.labels, self.plot, self.summary].into_iter().flatten().try_for_each(AtomicFile::commit)
    }
}

pub fn describe(out: &mut dyn Write, clustering: &Clustering, rows: u64, skipped_rows: &[u64]) -> io::Result<()> {
    writeln!(out, "k {}, rows {rows}, cost {}", clustering.k(), clustering.cost())?;
    for (centre, (weight, &row)) in clustering.weights().iter().zip(clustering.representatives()).enumerate() {
        writeln!(out, "centre {centre}: {weight} rows, such as row {}", row_in_input(row, skipped_rows))?;
    }
    Ok(())
}

//! The clusterer: k-means for a stream, in bounded memory.

mod assignment;
mod block;
mod clusters;
mod decay;
mod feed;
mod moments;
mod options;
mod pending;
mod pipeline;
mod reduction;
mod refinement;
mod solving;
pub(super) mod summary;

use clusters::Clusters;
use feed::{Feed, Sink};
pub use options::Options;
use pipeline::Pipeline;
use refinement::LloydPass;
use summary::Summary;

use super::{
    backend::Nearest,
    cell::expect_memory,
    clustering::Clustering,
    io::summary as saved,
    points::Points,
    progress::search_work,
    rows::{Dataset, Rows},
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Polled, memory},
};

/// Refinement stops after a pass that saves less than this share of the cost.
const REFINEMENT_TOLERANCE: f64 = 1e-4;

/// Clusters a stream of points under the k-means objective.
///
/// The same rows and seed give the same bits, however the rows are cut into batches, whenever centres are asked for,
/// and on every device. A call that fails or is cancelled changes nothing.
///
/// The device, threads and memory cap are those of the run that made it. Of later runs it uses the progress callback.
///
/// ```
/// use kernwerk::{Run, cluster::{Clusterer, Options}};
/// let run = Run::new();
/// let mut clusterer = Clusterer::new(&Options::new(1, 2), &run)?;
/// clusterer.push(&[1.0, 3.0, 10.0], None, &run)?;
/// assert_eq!(clusterer.clustering(&run)?.centres(), [2.0, 10.0]);
/// # Ok::<(), kernwerk::Error>(())
/// ```
pub struct Clusterer {
    pipeline: Pipeline,
    stream: Feed<Summary>,
    /// The clusters of the rows so far, once they have been asked for.
    clusters: Option<Clusters>,
    /// The second reading of the stream, while one is under way.
    pass: Option<Feed<LloydPass>>,
}

impl Clusterer {
    /// A clusterer that has seen no rows.
    pub fn new(options: &Options, run: &Run<'_>) -> Result<Self> {
        options.check()?;
        Self::from_summary(Summary::new(*options), run)
    }

    /// The clusterer that [`save`](Self::save) gave these bytes for.
    pub fn load(bytes: &[u8], run: &Run<'_>) -> Result<Self> {
        Self::from_summary(saved::decode(bytes)?, run)
    }

    fn from_summary(summary: Summary, run: &Run<'_>) -> Result<Self> {
        let dim = summary.options.dim;
        Ok(Self { pipeline: Pipeline::new(run)?, stream: Feed::new(summary, dim), clusters: None, pass: None })
    }

    /// The number of coordinates in a point.
    pub fn dim(&self) -> usize {
        self.options().dim
    }

    /// The maximum number of centres.
    pub fn k_max(&self) -> usize {
        self.options().k_max
    }

    /// The number of rows so far, those of merged summaries included.
    pub fn rows(&self) -> u64 {
        self.stream.rows()
    }

    /// Adds rows of [`dim`](Self::dim) values. Without `weights` each counts once.
    pub fn push(&mut self, points: &[f32], weights: Option<&[f64]>, run: &Run<'_>) -> Result<()> {
        self.push_rows(Rows::new(points, self.dim())?, weights, run)
    }

    /// As [`push`](Self::push), for rows in any precision.
    pub fn push_rows(&mut self, rows: Rows<'_>, weights: Option<&[f64]>, run: &Run<'_>) -> Result<()> {
        let batch = self.batch(rows, weights);
        self.stream.push(&mut self.pipeline, batch, run)?;
        if !rows.is_empty() {
            self.forget_clusters();
        }
        Ok(())
    }

    /// The centres of the rows so far. An empty stream has none.
    pub fn clustering(&mut self, run: &Run<'_>) -> Result<&Clustering> {
        Ok(&self.clusters(run)?.clustering)
    }

    /// Writes the index of each point's nearest centre, and if asked the [distance](super::Distance) to it.
    pub fn assign(
        &mut self,
        points: &[f32],
        labels: &mut [u32],
        distances: Option<&mut [f32]>,
        run: &Run<'_>,
    ) -> Result<()> {
        let distance = self.options().distance;
        let points = Rows::new(points, self.dim())?.under(distance);
        let rows = points.len();
        ensure!(labels.len() == rows, InvalidArgument, "there are {} labels for {rows} rows", labels.len());
        if let Some(distances) = &distances {
            ensure!(
                distances.len() == rows,
                InvalidArgument,
                "there are {} distances for {rows} rows",
                distances.len()
            );
        }

        let centres = memory::copied(self.nonempty_clusters(run)?.clustering.centres())?;
        let centres = Points::new(&centres, points.dim());
        if rows == 0 {
            return Ok(());
        }
        let mut unwanted = Vec::new();
        if distances.is_none() {
            unwanted = memory::zeroed(rows)?;
        }
        let distances = distances.unwrap_or(&mut unwanted);
        self.pipeline.solve(search_work(rows, centres.len(), centres.dim), run, |backend, tracked| {
            backend.find_nearest(points, centres, Nearest { wanted: 1, labels, distances }, tracked)
        })?;
        distance.convert(distances);
        Ok(())
    }

    /// Takes the next rows of a second reading of the stream, for [`finish_pass`](Self::finish_pass).
    pub fn push_again(&mut self, points: &[f32], weights: Option<&[f64]>, run: &Run<'_>) -> Result<()> {
        self.push_rows_again(Rows::new(points, self.dim())?, weights, run)
    }

    /// Moves each centre to the mean of the rows pushed again that are nearest to it: one of Lloyd's steps. Returns
    /// the share of the cost that this saved. It fails unless the pass had as many rows as the stream, and either way
    /// the next [`push_again`](Self::push_again) starts a new pass.
    pub fn finish_pass(&mut self, run: &Run<'_>) -> Result<f64> {
        let pass = self.take_or_start_pass(run)?;
        let pass_rows = pass.rows();
        let rows = self.rows();
        ensure!(pass_rows == rows, InvalidArgument, "the pass had {pass_rows} rows, but the stream has {rows}");

        let old_cost = self.clustering(run)?.cost();
        let cells = pass.flushed(&mut self.pipeline, run)?.clusters;
        let refined = Clusters::new(cells, self.options(), Polled::new(self.pipeline.workers, run))?;
        let new_cost = refined.clustering.cost();
        self.clusters = Some(refined);
        Ok(if new_cost < old_cost { 1.0 - new_cost / old_cost } else { 0.0 })
    }

    /// Makes up to `max_passes` of Lloyd's steps over `points`, which are all the rows of the stream, and stops when
    /// one saves less than 0.01% of the cost. Returns the number made.
    pub fn refine(
        &mut self,
        points: &[f32],
        weights: Option<&[f64]>,
        max_passes: usize,
        run: &Run<'_>,
    ) -> Result<usize> {
        self.refine_rows(Rows::new(points, self.dim())?, weights, max_passes, run)
    }

    /// The options and the summary as bytes. Refined centres are not part of them.
    pub fn save(&mut self, run: &Run<'_>) -> Result<Vec<u8>> {
        saved::encode(&self.complete_summary(run)?)
    }

    /// Adds the rows of a [saved](Self::save) clusterer, numbered as if they had been pushed now.
    pub fn merge(&mut self, saved: &[u8], run: &Run<'_>) -> Result<()> {
        let other = saved::decode(saved)?;
        let Options { dim, distance, half_life, .. } = *self.options();
        let Options { dim: other_dim, distance: other_distance, half_life: other_half_life, .. } = other.options;
        ensure!(other_dim == dim, InvalidArgument, "the other summary has {other_dim} dimensions, and this one {dim}");
        ensure!(
            other_distance == distance,
            InvalidArgument,
            "the other summary is for the {other_distance} distance, and this one for the {distance}"
        );
        ensure!(
            other_half_life == half_life,
            InvalidArgument,
            "the other summary has the half-life {other_half_life}, and this one {half_life}"
        );
        ensure!(other.rows + self.rows() <= saved::MAX_ROWS, Limit, "the summaries have more than 2^62 rows together");

        let mut merged = self.complete_summary(run)?;
        merged.append(other)?;
        if merged.cells.len() > merged.options.first_block_rows() {
            self.pipeline.solve(merged.regrouping_work(), run, |backend, tracked| merged.regroup(backend, tracked))?;
        }
        self.stream = Feed::new(merged, dim);
        self.forget_clusters();
        Ok(())
    }

    pub(crate) fn options(&self) -> &Options {
        &self.stream.sink.options
    }

    /// As [`refine`](Self::refine).
    pub(crate) fn refine_rows(
        &mut self,
        rows: Rows<'_>,
        weights: Option<&[f64]>,
        max_passes: usize,
        run: &Run<'_>,
    ) -> Result<usize> {
        let clusters = self.nonempty_clusters(run)?;
        expect_memory(clusters.cells.len(), rows.dim())?;
        let previous_clusters = clusters.clone();
        let previous_pass = self.pass.take();

        let outcome = self.repeat_passes(rows, weights, max_passes, run);
        if outcome.is_err() {
            self.clusters = Some(previous_clusters);
            self.pass = previous_pass;
        }
        outcome
    }

    /// Makes passes until one saves too little, and returns how many.
    fn repeat_passes(
        &mut self,
        rows: Rows<'_>,
        weights: Option<&[f64]>,
        max_passes: usize,
        run: &Run<'_>,
    ) -> Result<usize> {
        for pass in 1..=max_passes {
            self.push_rows_again(rows, weights, run)?;
            if self.finish_pass(run)? < REFINEMENT_TOLERANCE {
                return Ok(pass);
            }
        }
        Ok(max_passes)
    }

    fn push_rows_again(&mut self, rows: Rows<'_>, weights: Option<&[f64]>, run: &Run<'_>) -> Result<()> {
        let batch = self.batch(rows, weights);
        let pass = self.take_or_start_pass(run)?;
        self.pass.insert(pass).push(&mut self.pipeline, batch, run)
    }

    fn take_or_start_pass(&mut self, run: &Run<'_>) -> Result<Feed<LloydPass>> {
        if let Some(pass) = self.pass.take() {
            return Ok(pass);
        }
        let options = *self.options();
        let workers = Polled::new(self.pipeline.workers, run);
        Ok(Feed::new(LloydPass::new(options, self.nonempty_clusters(run)?, workers)?, options.dim))
    }

    fn batch<'a>(&self, rows: Rows<'a>, weights: Option<&'a [f64]>) -> Dataset<'a> {
        Dataset { rows: rows.under(self.options().distance), weights }
    }

    fn forget_clusters(&mut self) {
        self.clusters = None;
        self.pass = None;
    }

    /// A copy of the summary that has also taken in the pending rows.
    fn complete_summary(&mut self, run: &Run<'_>) -> Result<Summary> {
        self.pipeline.record_placement();
        let pending = self.stream.pending();
        if pending.len() >= self.options().first_block_rows() {
            return self.stream.flushed(&mut self.pipeline, run);
        }

        let mut summary = self.stream.sink.duplicate(Polled::new(self.pipeline.workers, run))?;
        let work = search_work(pending.len(), summary.group_count(), summary.options.dim);
        self.pipeline.solve(work, run, |backend, tracked| summary.add_rows_as_cells(backend, pending, tracked))?;
        Ok(summary)
    }

    /// The clusters, which are found on the first call after the stream has changed.
    fn clusters(&mut self, run: &Run<'_>) -> Result<&Clusters> {
        self.pipeline.record_placement();
        let clusters = match self.clusters.take() {
            Some(known) => known,
            None => {
                let summary = self.complete_summary(run)?;
                let work = Clusters::work(&summary);
                self.pipeline.solve(work, run, |backend, tracked| Clusters::find(&summary, backend, tracked))?
            }
        };
        Ok(self.clusters.insert(clusters))
    }

    fn nonempty_clusters(&mut self, run: &Run<'_>) -> Result<&Clusters> {
        let clusters = self.clusters(run)?;
        ensure!(
            !clusters.cells.is_empty(),
            InvalidArgument,
            "there are no centres, since no row with a weight has been pushed"
        );
        Ok(clusters)
    }
}

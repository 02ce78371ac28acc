//! The steps of Lloyd's iteration on the CPU. It keeps no copy of the data, only of one part that needs converting.

use super::{
    nearest::Searcher,
    sums::{Changes, NO_LABEL, Sums},
};
use crate::{
    Result,
    cluster::{
        backend::{KmeansBackend, Nearest, Shift},
        cuda::FixedPoint,
        distance::Distance,
        points::Points,
        progress::Tracked,
        reuse::resize_for_overwrite,
        rows::{Dataset, Rows},
    },
    error::error,
    runtime::{Polled, memory},
};

/// The rows that are converted at a time take at most this much.
const MAX_PART_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct CpuKmeans {
    part_bytes: usize,
    converted: Vec<f32>,
    /// Whether `converted` has all the selected rows.
    holds_selection: bool,
    part_labels: Vec<u32>,

    distance: Distance,
    dim: usize,
    fixed_point: Option<FixedPoint>,
    centres: Vec<f32>,
    means: Vec<f32>,
    shifts: Vec<Shift>,
    /// Made by the first assignment step for a selection and a number of centres.
    sums: Option<Sums>,
    /// The cluster whose sums each selected row is in.
    summed_labels: Vec<u32>,
}

impl CpuKmeans {
    pub fn new(memory_cap: Option<usize>) -> Self {
        Self { part_bytes: memory_cap.map_or(MAX_PART_BYTES, |cap| MAX_PART_BYTES.min(cap / 2)), ..Self::default() }
    }

    fn rows_per_part(&self, dim: usize) -> usize {
        const MIN_ROWS: usize = 256;
        (self.part_bytes / size_of::<f32>() / dim).max(MIN_ROWS)
    }

    fn take_or_start_sums(&mut self, rows: usize, threads: usize) -> Result<Sums> {
        let centres = Points::new(&self.centres, self.dim);
        if let Some(sums) = self.sums.take().filter(|sums| sums.centre_count() == centres.len()) {
            return Ok(sums);
        }
        resize_for_overwrite(&mut self.summed_labels, rows)?;
        self.summed_labels.fill(NO_LABEL);
        let fixed_point = self.fixed_point.ok_or_else(|| error!(Internal, "no rows are selected"))?;
        Sums::new(fixed_point, centres, rows, threads)
    }
}

impl KmeansBackend for CpuKmeans {
    fn load(&mut self, rows: Rows<'_>, _: usize, workers: Polled) -> Result<f32> {
        self.distance = rows.distance();
        self.dim = rows.dim();
        rows.check(workers)
    }

    fn select(&mut self, _: Dataset<'_>, fixed_point: FixedPoint) -> Result<()> {
        self.fixed_point = Some(fixed_point);
        self.holds_selection = false;
        self.sums = None;
        Ok(())
    }

    fn set_centres(&mut self, centres: Points<'_>) -> Result<()> {
        resize_for_overwrite(&mut self.centres, centres.values.len())?;
        self.centres.copy_from_slice(centres.values);
        resize_for_overwrite(&mut self.means, centres.values.len())?;
        self.means.copy_from_slice(centres.values);
        Ok(())
    }

    fn assign(&mut self, data: Dataset<'_>, mut found: Option<Nearest<'_>>, tracked: Tracked<'_>) -> Result<()> {
        let workers = tracked.workers;
        let mut sums = self.take_or_start_sums(data.len(), workers.count())?;
        let searcher = Searcher::new(Points::new(&self.centres, self.dim), 1, workers)?;

        let part_rows = self.rows_per_part(self.dim);
        for first in (0..data.len()).step_by(part_rows) {
            let part = data.slice(first, part_rows);
            let points = if self.holds_selection {
                Points::new(&self.converted, self.dim)
            } else {
                part.rows.view(&mut self.converted, workers)?
            };

            resize_for_overwrite(&mut self.part_labels, part.len())?;
            let distances = found.as_mut().map(|found| &mut found.distances[first..][..part.len()]);
            searcher.find(points, &mut self.part_labels, distances, tracked)?;

            let old_labels = &mut self.summed_labels[first..][..part.len()];
            sums.apply(Changes { points, weights: part.weights, old_labels, new_labels: &self.part_labels }, workers)?;
            old_labels.copy_from_slice(&self.part_labels);
        }

        if let Some(found) = found {
            found.labels.copy_from_slice(&self.summed_labels);
        }
        self.holds_selection = data.len() <= part_rows && data.rows.in_place().is_none();
        self.sums = Some(sums);
        Ok(())
    }

    fn move_centres(&mut self, momentum: f32, workers: Polled) -> Result<&[Shift]> {
        let sums = self.sums.as_ref().ok_or_else(|| error!(Internal, "no rows are assigned"))?;
        self.shifts = sums.move_centres(&mut self.centres, &mut self.means, self.distance, momentum, workers)?;
        Ok(&self.shifts)
    }

    fn means(&mut self, _: Polled) -> Result<Vec<f32>> {
        memory::copied(&self.means)
    }

    fn find_nearest(
        &mut self,
        rows: Rows<'_>,
        centres: Points<'_>,
        mut found: Nearest<'_>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        let searcher = Searcher::new(centres, found.wanted, tracked.workers)?;
        let mut converted = Vec::new();
        let part_rows = self.rows_per_part(rows.dim());
        for first in (0..rows.len()).step_by(part_rows) {
            let part = rows.slice(first, part_rows);
            // Converting checks the others.
            if part.in_place().is_some() {
                part.check(tracked.workers)?;
            }
            let found = found.slice(first, part.len());
            searcher.find(part.view(&mut converted, tracked.workers)?, found.labels, Some(found.distances), tracked)?;
        }
        Ok(())
    }
}

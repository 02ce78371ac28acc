//! The steps of the streaming clusterer on the CPU.

use super::{
    CpuKmeans,
    distances::{BATCH, Rounding, batch_distances, padded_batch},
    nearest::Searcher,
};
use crate::{
    Result,
    cluster::{
        backend::{Assignments, GroupedCells, KmeansBackend, SummaryBackend},
        lists::Lists,
        panels::LANES,
        points::Points,
        progress::Tracked,
        reuse::resize_for_overwrite,
        rows::Rows,
    },
    runtime::{Polled, Workers, memory, simd::vectorized},
};

pub(crate) struct CpuSummary {
    workers: Workers,
    kmeans: CpuKmeans,
    groups: Vec<u32>,
    /// The score of each point's cell: see [`GroupedCells`].
    scores: Vec<f32>,
    labels: Vec<u32>,
    distances: Vec<f32>,
    sums: Vec<f64>,
}

impl CpuSummary {
    pub fn new(workers: Workers, memory_cap: Option<usize>) -> Self {
        Self {
            workers,
            kmeans: CpuKmeans::new(memory_cap),
            groups: Vec::new(),
            scores: Vec::new(),
            labels: Vec::new(),
            distances: Vec::new(),
            sums: Vec::new(),
        }
    }
}

impl SummaryBackend for CpuSummary {
    fn takes(&self, rows: Rows<'_>) -> bool {
        rows.in_place().is_some()
    }

    fn load(&mut self, rows: Rows<'_>, workers: Polled) -> Result<()> {
        resize_for_overwrite(&mut self.labels, rows.len())?;
        resize_for_overwrite(&mut self.distances, rows.len())?;
        rows.check(workers).map(drop)
    }

    fn kmeans(&mut self) -> &mut dyn KmeansBackend {
        &mut self.kmeans
    }

    fn assign_to_centres(&mut self, points: Rows<'_>, centres: Points<'_>, tracked: Tracked<'_>) -> Result<()> {
        Searcher::new(centres, 1, tracked.workers)?.find(
            taken(points),
            &mut self.labels,
            Some(&mut self.distances),
            tracked,
        )
    }

    fn assign_to_cells(
        &mut self,
        points: Rows<'_>,
        group_centroids: Points<'_>,
        cells: &GroupedCells,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        resize_for_overwrite(&mut self.groups, points.len())?;
        Searcher::new(group_centroids, 1, tracked.workers)?.find(taken(points), &mut self.groups, None, tracked)?;

        resize_for_overwrite(&mut self.scores, points.len())?;
        self.scores.fill(f32::INFINITY);
        self.reassign_to_cells(points, cells, tracked.workers)
    }

    fn reassign_to_cells(&mut self, points: Rows<'_>, cells: &GroupedCells, workers: Polled) -> Result<()> {
        // Large enough that several of a task's points share each group's panels while those are in the cache.
        const VALUES_PER_TASK: usize = 1 << 18;
        const MIN_ROWS_PER_TASK: usize = 64;
        const MAX_ROWS_PER_TASK: usize = 2048;

        let points = taken(points);
        let task_rows = (VALUES_PER_TASK / points.dim).clamp(MIN_ROWS_PER_TASK, MAX_ROWS_PER_TASK);
        let groups = self.groups.chunks(task_rows);
        let scores = self.scores.chunks_mut(task_rows);
        let labels = self.labels.chunks_mut(task_rows);
        let distances = self.distances.chunks_mut(task_rows);
        let tasks = groups.zip(scores).zip(labels).zip(distances);
        workers.try_for_each_item(tasks, |task, (((groups, scores), labels), distances)| {
            reassign_rows(points.slice(task * task_rows, task_rows), groups, cells, scores, labels, distances)
        })
    }

    fn assignments(&mut self) -> Result<Assignments<'_>> {
        Ok(Assignments { labels: &self.labels, distances: &self.distances })
    }

    fn sum_segments(&mut self, points: Rows<'_>, weights: Option<&[f64]>, segments: &Lists<u32>) -> Result<&[f64]> {
        const SEGMENTS_PER_TASK: usize = 4;

        let points = taken(points);
        resize_for_overwrite(&mut self.sums, memory::area(segments.len(), points.dim)?)?;
        self.workers.for_each_chunk(&mut self.sums, SEGMENTS_PER_TASK * points.dim, |start, sums| {
            for (sum, segment) in sums.chunks_exact_mut(points.dim).zip(start / points.dim..) {
                sum_rows(points, weights, segments.list(segment), sum);
            }
        });
        Ok(&self.sums)
    }
}

fn taken(rows: Rows<'_>) -> Points<'_> {
    rows.in_place().expect("rows that the back end takes")
}

/// A point, and one of the panels of its group.
#[derive(Clone, Copy)]
struct Comparison {
    row: u32,
    panel: u32,
}

/// All the comparisons that points in these `groups` need, panel by panel.
#[inline(always)]
fn list_comparisons(groups: &[u32], cells: &GroupedCells) -> Result<Vec<Comparison>> {
    let members = Lists::by_label(groups, cells.group_count())?;
    let mut comparisons = Vec::new();
    for (group, bounds) in cells.group_starts.windows(2).enumerate() {
        for panel in bounds[0]..bounds[1] {
            memory::extend(&mut comparisons, members.list(group).iter().map(|&row| Comparison { row, panel }))?;
        }
    }
    Ok(comparisons)
}

/// The first lane that holds `wanted`. It looks at every lane, so that it vectorises.
#[inline(always)]
fn first_lane_with(lanes: &[u32; LANES], wanted: u32) -> usize {
    let lane_or_none = |lane: u32| if lanes[lane as usize] == wanted { lane } else { u32::MAX };
    (0..LANES as u32).fold(u32::MAX, |first, lane| first.min(lane_or_none(lane))) as usize
}

vectorized! {
    /// One task's part of [`SummaryBackend::reassign_to_cells`].
    fn reassign_rows(
        points: Points<'_>,
        groups: &[u32],
        cells: &GroupedCells,
        scores: &mut [f32],
        labels: &mut [u32],
        distances: &mut [f32],
    ) -> Result<()> {
        for batch in list_comparisons(groups, cells)?.chunks(BATCH) {
            let rows = padded_batch(0, batch.len(), |index| points.row(batch[index].row as usize));
            let panels = padded_batch(0, batch.len(), |index| cells.panels.panel(batch[index].panel as usize));

            for (comparison, lane_distances) in batch.iter().zip(&batch_distances(Rounding::Fused, rows, panels)) {
                let row = comparison.row as usize;
                let panel = comparison.panel as usize;
                let variances = &cells.variances.as_chunks::<LANES>().0[panel];

                // The bits of floats that are not negative order as the floats do.
                let mut score_bits = [0; LANES];
                for lane in 0..LANES {
                    score_bits[lane] = (lane_distances[lane] + variances[lane]).to_bits();
                }
                let least = score_bits.iter().fold(u32::MAX, |least, &bits| least.min(bits));

                if least < scores[row].to_bits() {
                    let lane = first_lane_with(&score_bits, least);
                    scores[row] = f32::from_bits(least);
                    distances[row] = lane_distances[lane];
                    labels[row] = cells.labels[panel * LANES + lane];
                }
            }
        }
        Ok(())
    }
}

vectorized! {
    fn sum_rows(points: Points<'_>, weights: Option<&[f64]>, rows: &[u32], shared_sums: &mut [f64]) {
        // A private copy avoids false sharing with the threads that write the neighbouring sums.
        let mut sums = vec![0.0; points.dim];
        for &row in rows {
            let weight = weights.map_or(1.0, |weights| weights[row as usize]);
            for (sum, &value) in sums.iter_mut().zip(points.row(row as usize)) {
                *sum = weight.mul_add(f64::from(value), *sum);
            }
        }
        shared_sums.copy_from_slice(&sums);
    }
}

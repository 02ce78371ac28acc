//! Squared distances from points to panels of centres.
//!
//! Each vector lane sums one distance in coordinate order, so it gets the bits that the GPU gets.

use crate::{
    Result,
    cluster::{
        panels::{LANES, Lanes, Panels},
        points::Points,
    },
    runtime::{Polled, simd::vectorized},
};

/// Pairs of a point and a panel whose sums run side by side, to hide the latency of each.
pub(crate) const BATCH: usize = 4;
/// Vector operations that make a parallel task.
const STEPS_PER_TASK: usize = 1 << 15;
/// What a point costs beside its distances, in vector operations.
const OVERHEAD_STEPS_PER_ROW: usize = 16;
/// Vector operations that a task should not exceed by much, so that a cancel does not wait long.
const MAX_STEPS_PER_TASK: usize = 1 << 25;
/// Rows that repay a task's own list of matches.
const MIN_ROWS_PER_BUFFERED_TASK: usize = 256;
const NO_LABEL: u32 = u32::MAX;

/// How a square is added to a distance.
#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    /// Rounded once.
    Fused,
    /// Rounded twice, as in the original streamcluster.
    Unfused,
}

/// A centre and the squared distance to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Match {
    pub label: u32,
    pub distance: f32,
}

/// The distances from each of `rows` to the centres of the panel at the same index.
#[inline(always)]
pub(crate) fn batch_distances(
    rounding: Rounding,
    rows: [&[f32]; BATCH],
    panels: [&[Lanes]; BATCH],
) -> [[f32; LANES]; BATCH] {
    match rounding {
        Rounding::Fused => sum_squares(rows, panels, |sum, difference| difference.mul_add(difference, sum)),
        Rounding::Unfused => sum_squares(rows, panels, |sum, difference| sum + difference * difference),
    }
}

#[inline(always)]
fn sum_squares(
    rows: [&[f32]; BATCH],
    panels: [&[Lanes]; BATCH],
    add_square: impl Fn(f32, f32) -> f32,
) -> [[f32; LANES]; BATCH] {
    let dim = rows[0].len();
    // Equal lengths let the compiler drop the bounds checks.
    let rows = [&rows[0][..dim], &rows[1][..dim], &rows[2][..dim], &rows[3][..dim]];
    let panels = [&panels[0][..dim], &panels[1][..dim], &panels[2][..dim], &panels[3][..dim]];

    let mut sums = [[0.0; LANES]; BATCH];
    for column in 0..dim {
        for (index, sums) in sums.iter_mut().enumerate() {
            let value = rows[index][column];
            let centres = panels[index][column].0;
            for lane in 0..LANES {
                sums[lane] = add_square(sums[lane], value - centres[lane]);
            }
        }
    }
    sums
}

/// `item(first)` and the next three. A batch that would pass `end` repeats its last item.
#[inline(always)]
pub(crate) fn padded_batch<T>(first: usize, end: usize, item: impl Fn(usize) -> T) -> [T; BATCH] {
    let at = |offset: usize| item((first + offset).min(end - 1));
    [at(0), at(1), at(2), at(3)]
}

/// A brute-force comparison of points with centres.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    rounding: Rounding,
    points: Points<'a>,
    centres: &'a Panels,
    weights: Option<&'a [f32]>,
    rows: Option<&'a [u32]>,
}

impl<'a> Scan<'a> {
    pub fn new(rounding: Rounding, points: Points<'a>, centres: &'a Panels) -> Self {
        Self { rounding, points, centres, weights: None, rows: None }
    }

    /// Multiplies each point's distances by its weight, if there are any.
    pub fn weighted(self, weights: Option<&'a [f32]>) -> Self {
        Self { weights, ..self }
    }

    /// Compares these points alone, and gives their results in this order.
    pub fn only_rows(self, rows: &'a [u32]) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Fills `table` with a row of distances for each point, and a column for each lane of each panel.
    pub fn fill_table(&self, workers: Polled, table: &mut [f32]) -> Result<()> {
        let stride = self.centres.len() * LANES;
        let task_len = self.rows_per_task() * stride;
        workers.for_each_chunk(table, task_len, |start, table| fill_table_from(self, start / stride, table))
    }

    /// The first of each point's nearest centres.
    pub fn nearest_on_this_thread(&self) -> Vec<Match> {
        let mut matches = vec![Match::default(); self.rows.map_or(self.points.len(), <[u32]>::len)];
        nearest_from(self, 0, &mut matches);
        matches
    }

    /// The same on all threads, into two arrays.
    pub fn nearest_into(&self, workers: Polled, labels: &mut [u32], distances: &mut [f32]) -> Result<()> {
        let max_task_rows = whole_batches(MAX_STEPS_PER_TASK / self.centres.lanes.len().max(1));
        let task_rows = self.rows_per_task().max(MIN_ROWS_PER_BUFFERED_TASK).min(max_task_rows);
        let tasks = labels.chunks_mut(task_rows).zip(distances.chunks_mut(task_rows));
        workers.for_each_item(tasks, |task, (labels, distances)| {
            let mut matches = vec![Match::default(); labels.len()];
            nearest_from(self, task * task_rows, &mut matches);
            for ((label, distance), nearest) in labels.iter_mut().zip(distances).zip(matches) {
                *label = nearest.label;
                *distance = nearest.distance;
            }
        })
    }

    fn rows_per_task(&self) -> usize {
        let steps_per_row = self.centres.lanes.len() + OVERHEAD_STEPS_PER_ROW;
        whole_batches(STEPS_PER_TASK / steps_per_row)
    }

    /// The points of the batch that starts at result `first`.
    #[inline(always)]
    fn batch_rows(&self, first: usize, end: usize) -> [usize; BATCH] {
        padded_batch(first, end, |index| self.rows.map_or(index, |rows| rows[index] as usize))
    }

    /// The weighted distances from a batch of points to one panel.
    #[inline(always)]
    fn distances_to_panel(&self, rows: [usize; BATCH], panel: usize) -> [[f32; LANES]; BATCH] {
        let coordinates = padded_batch(0, BATCH, |index| self.points.row(rows[index]));
        let mut distances = batch_distances(self.rounding, coordinates, [self.centres.panel(panel); BATCH]);
        if let Some(weights) = self.weights {
            for (lanes, row) in distances.iter_mut().zip(rows) {
                lanes.iter_mut().for_each(|distance| *distance *= weights[row]);
            }
        }
        distances
    }
}

/// `rows` rounded up to one or more whole batches.
fn whole_batches(rows: usize) -> usize {
    rows.max(1).next_multiple_of(BATCH)
}

vectorized! {
    fn fill_table_from(scan: &Scan<'_>, first: usize, table: &mut [f32]) {
        let stride = scan.centres.len() * LANES;
        let end = first + table.len() / stride;
        for (table, first) in table.chunks_mut(BATCH * stride).zip((first..).step_by(BATCH)) {
            for panel in 0..scan.centres.len() {
                let distances = scan.distances_to_panel(scan.batch_rows(first, end), panel);
                for (row, lanes) in table.chunks_exact_mut(stride).zip(&distances) {
                    row[panel * LANES..][..LANES].copy_from_slice(lanes);
                }
            }
        }
    }
}

vectorized! {
    fn nearest_from(scan: &Scan<'_>, first: usize, matches: &mut [Match]) {
        let end = first + matches.len();
        for (matches, first) in matches.chunks_mut(BATCH).zip((first..).step_by(BATCH)) {
            let rows = scan.batch_rows(first, end);
            let mut minima = [LaneMinima::EMPTY; BATCH];
            for panel in 0..scan.centres.len() {
                let distances = scan.distances_to_panel(rows, panel);
                for index in 0..BATCH {
                    minima[index].update(&distances[index], (panel * LANES) as u32);
                }
            }

            for (nearest, minima) in matches.iter_mut().zip(&minima) {
                *nearest = minima.reduce();
            }
        }
    }
}

/// The least distance that each lane has seen, and its label. It has no branches, so that it vectorises.
#[derive(Clone, Copy)]
struct LaneMinima {
    distances: [f32; LANES],
    labels: [u32; LANES],
}

impl LaneMinima {
    const EMPTY: Self = Self { distances: [f32::INFINITY; LANES], labels: [0; LANES] };

    #[inline(always)]
    fn update(&mut self, distances: &[f32; LANES], first_label: u32) {
        for (lane, &distance) in distances.iter().enumerate() {
            let label = first_label + lane as u32;
            let is_nearer = distance < self.distances[lane];
            self.distances[lane] = if is_nearer { distance } else { self.distances[lane] };
            self.labels[lane] = if is_nearer { label } else { self.labels[lane] };
        }
    }

    /// The least distance of all lanes, with the lowest label that has it.
    #[inline(always)]
    fn reduce(&self) -> Match {
        // The bits of floats that are not negative order as the floats do.
        let least = self.distances.iter().fold(u32::MAX, |least, distance| least.min(distance.to_bits()));
        let lanes = self.distances.iter().zip(&self.labels);
        let label = lanes.fold(NO_LABEL, |lowest, (distance, &label)| {
            lowest.min(if distance.to_bits() == least { label } else { NO_LABEL })
        });
        Match { label, distance: f32::from_bits(least) }
    }
}

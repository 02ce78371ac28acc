//! The search for each row's nearest centres, by the screen that `cluster/screen.rs` explains.

use once_cell::sync::OnceCell;

use super::{
    distances::{Match, Rounding, Scan},
    products::{self, GROUP_ROWS, Operands, PANEL_CENTRES, Pair, Products, STRIP_CENTRES},
    quantised::{QuantisedCentres, quantise},
    shortlist::{LANES, Rules, Shortlist},
};
use crate::{
    Result,
    cluster::{
        panels::Panels,
        points::Points,
        progress::{Tracked, search_work},
    },
    runtime::{
        Polled, memory,
        simd::{self, vectorized},
    },
};

/// With one panel of centres, or with no more coordinates than this, exact distances take less time than the screen.
const MAX_UNSCREENED_VALUES: usize = 256;
/// The rows that meet a strip of centres while it is in the cache.
const BATCH_ROWS: usize = 8 * GROUP_ROWS;
/// The coordinates of a strip, which take a quarter of a megabyte.
const STRIP_VALUES: usize = 1 << 17;
/// A task repays its buffers, and is short enough for a cancel to wait for.
const MIN_TASK_WORK: f64 = (1 << 22) as f64;
const MAX_TASK_WORK: f64 = (1 << 30) as f64;
const BATCHES_PER_TASK: usize = 16;
/// More at once would only wait for each other.
const MAX_PREFETCHES_PER_ROW: usize = 16;

/// Centres, prepared for finding the `wanted` nearest.
pub(super) struct Searcher<'a> {
    centres: Points<'a>,
    wanted: usize,
    quantised: Option<QuantisedCentres>,
    /// For the rows that are compared with every centre exactly.
    panels: OnceCell<Panels>,
}

impl<'a> Searcher<'a> {
    pub fn new(centres: Points<'a>, wanted: usize, workers: Polled) -> Result<Self> {
        let is_screened = wanted > 1 || (centres.len() > LANES && centres.values.len() > MAX_UNSCREENED_VALUES);
        let quantised = is_screened.then(|| QuantisedCentres::new(centres, workers)).transpose()?;
        Ok(Self { centres, wanted, quantised, panels: OnceCell::new() })
    }

    /// Writes the nearest centres of each of `points`, nearest first, and if asked the squared distances to them.
    pub fn find(
        &self,
        points: Points<'_>,
        labels: &mut [u32],
        distances: Option<&mut [f32]>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        let task_rows = self.rows_per_task(points.len(), tracked.workers.count());
        let task_len = task_rows * self.wanted;
        let mut distances = distances.map(|distances| distances.chunks_mut(task_len));
        let tasks = labels.chunks_mut(task_len).map(|labels| (labels, distances.as_mut().and_then(Iterator::next)));

        let meter = tracked.meter;
        tracked.workers.try_for_each_item(tasks, |task, (labels, distances)| {
            let points = points.slice(task * task_rows, task_rows);
            let matches = match &self.quantised {
                Some(quantised) => self.screen(quantised, points, distances.is_some())?,
                None => self.scan(points)?.nearest_on_this_thread(),
            };
            labels.iter_mut().zip(&matches).for_each(|(label, nearest)| *label = nearest.label);
            if let Some(distances) = distances {
                distances.iter_mut().zip(&matches).for_each(|(distance, nearest)| *distance = nearest.distance);
            }
            meter.add(points.len(), self.centres.len(), points.dim);
            Ok(())
        })
    }

    fn rows_per_task(&self, rows: usize, threads: usize) -> usize {
        const TASKS_PER_THREAD: usize = 4;
        let rows_in = |work: f64| (work / search_work(1, self.centres.len(), self.centres.dim)) as usize;
        let usual = (BATCHES_PER_TASK * BATCH_ROWS).min(rows / (TASKS_PER_THREAD * threads));
        usual.clamp(rows_in(MIN_TASK_WORK), rows_in(MAX_TASK_WORK)).max(1).next_multiple_of(GROUP_ROWS)
    }

    fn scan<'b>(&'b self, points: Points<'b>) -> Result<Scan<'b>> {
        Ok(Scan::new(Rounding::Fused, points, self.panels.get_or_try_init(|| Panels::pack(self.centres))?))
    }

    /// The wanted matches of each point. Without `needs_distances`, only their labels count.
    fn screen(&self, quantised: &QuantisedCentres, points: Points<'_>, needs_distances: bool) -> Result<Vec<Match>> {
        const CENTRES_PER_CANDIDATE: usize = 12;
        const MIN_CANDIDATES: usize = 4;
        let max_candidates = MIN_CANDIDATES + self.centres.len() / CENTRES_PER_CANDIDATE;
        let rules = Rules { bounds: quantised.bounds, wanted: self.wanted, max_candidates };

        let mut batch = Batch::new(points.len().min(BATCH_ROWS), quantised.pairs)?;
        let mut matches = memory::with_capacity(points.len() * self.wanted)?;
        let mut crowded_rows = Vec::new();
        for first in (0..points.len()).step_by(BATCH_ROWS) {
            let rows = points.slice(first, BATCH_ROWS);
            let upcoming = points.slice(first + rows.len(), BATCH_ROWS).values;
            simd::with_best(
                #[inline(always)]
                |has_fma| batch.screen(rows, upcoming, quantised, rules, has_fma),
            );

            let shortlists = &mut batch.shortlists[..rows.len()];
            let min_candidates = if needs_distances { 1 } else { 2 };
            measure_candidates(shortlists, min_candidates, rows, self.centres);
            for (shortlist, row) in shortlists.iter_mut().zip(first as u32..) {
                if shortlist.is_crowded {
                    crowded_rows.push(row);
                    matches.push(Match::default());
                } else {
                    shortlist.candidates.sort_unstable_by_key(|found| (found.distance.to_bits(), found.label));
                    matches.extend_from_slice(&shortlist.candidates[..self.wanted]);
                }
            }
        }

        if !crowded_rows.is_empty() {
            let nearest = self.scan(points)?.only_rows(&crowded_rows).nearest_on_this_thread();
            crowded_rows.iter().zip(nearest).for_each(|(&row, nearest)| matches[row as usize] = nearest);
        }
        Ok(matches)
    }
}

/// The working memory for up to [`BATCH_ROWS`] rows.
struct Batch {
    pairs: Vec<Pair>,
    row_stride: usize,
    /// What each row's products are multiplied by in a score, beside the centre's factor.
    factors: Vec<f32>,
    shortlists: Vec<Shortlist>,
    products: Box<Products>,
}

impl Batch {
    fn new(rows: usize, pairs: usize) -> Result<Self> {
        // An odd number of cache lines keeps a group's rows from evicting each other.
        const PAIRS_PER_CACHE_LINE: usize = 16;
        let row_stride = (pairs.div_ceil(PAIRS_PER_CACHE_LINE) | 1) * PAIRS_PER_CACHE_LINE;
        Ok(Self {
            pairs: memory::zeroed(rows.next_multiple_of(GROUP_ROWS) * row_stride)?,
            row_stride,
            factors: vec![0.0; rows],
            shortlists: (0..rows).map(|_| Shortlist::default()).collect(),
            products: bytemuck::zeroed_box(),
        })
    }

    /// Makes the shortlists of `rows`, and meanwhile brings the `upcoming` values into the cache.
    #[inline(always)]
    fn screen(&mut self, rows: Points<'_>, upcoming: &[f32], centres: &QuantisedCentres, rules: Rules, has_fma: bool) {
        const VALUES_PER_CACHE_LINE: usize = 16;
        let row_stride = self.row_stride;
        for (index, row) in rows.rows().enumerate() {
            let scale = quantise(row, &centres.origin, &mut self.pairs[index * row_stride..]);
            self.factors[index] = -2.0 * scale.factor;
            self.shortlists[index].reset(scale.squared_norm);
        }

        let strip_centres = (STRIP_VALUES / rows.dim).clamp(1, STRIP_CENTRES).next_multiple_of(PANEL_CENTRES);
        let mut scores = [[0.0; LANES]; STRIP_CENTRES / LANES];
        let mut upcoming = upcoming.iter().step_by(VALUES_PER_CACHE_LINE);
        let lines_per_row = (rows.dim / VALUES_PER_CACHE_LINE + 1).min(MAX_PREFETCHES_PER_ROW);
        for first_centre in (0..centres.len).step_by(strip_centres) {
            let strip_len = strip_centres.min(centres.len - first_centre);
            let panels = &centres.panels[first_centre / PANEL_CENTRES * centres.pairs..];
            let scores = &mut scores[..strip_len.div_ceil(LANES)];

            for first_row in (0..rows.len()).step_by(GROUP_ROWS) {
                let group = &self.pairs[first_row * row_stride..];
                let operands = Operands { rows: group, row_stride, panels, centres: strip_len, pairs: centres.pairs };
                products::multiply(operands, &mut self.products);

                for (row, products) in (first_row..rows.len()).zip(self.products.iter()) {
                    upcoming.by_ref().take(lines_per_row).for_each(memory::prefetch);
                    let lane_minima = centres.score(products, self.factors[row], first_centre, scores, has_fma);
                    self.shortlists[row].offer(scores, lane_minima, first_centre, rules);
                }
            }
        }

        for shortlist in &mut self.shortlists[..rows.len()] {
            shortlist.finish(&centres.squared_norms, rules);
        }
    }
}

vectorized! {
    /// Replaces the scores by exact distances in each shortlist of at least `min_candidates`.
    fn measure_candidates(shortlists: &mut [Shortlist], min_candidates: usize, rows: Points<'_>, centres: Points<'_>) {
        /// Sums that run side by side, to hide the latency of each.
        const WIDTH: usize = 6;

        let mut pairs = Vec::new();
        for (shortlist, row) in shortlists.iter_mut().zip(rows.rows()) {
            if shortlist.candidates.len() >= min_candidates {
                pairs.extend(shortlist.candidates.iter_mut().map(|candidate| (row, candidate)));
            }
        }

        for pairs in pairs.chunks_mut(WIDTH) {
            // A last, short batch repeats its first pair.
            let mut from = [&pairs[0].0[..rows.dim]; WIDTH];
            let mut to = [&centres.row(pairs[0].1.label as usize)[..rows.dim]; WIDTH];
            for index in 0..WIDTH {
                let (row, candidate) = pairs.get(index).unwrap_or(&pairs[0]);
                from[index] = &row[..rows.dim];
                to[index] = &centres.row(candidate.label as usize)[..rows.dim];
            }

            let mut sums = [0.0_f32; WIDTH];
            for column in 0..rows.dim {
                for index in 0..WIDTH {
                    let difference = from[index][column] - to[index][column];
                    sums[index] = difference.mul_add(difference, sums[index]);
                }
            }
            pairs.iter_mut().zip(sums).for_each(|((_, candidate), sum)| candidate.distance = sum);
        }
    }
}

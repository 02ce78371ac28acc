//! How much work a search gets, by the size of its problem. It never depends on the device or on the time taken.

use crate::cluster::progress::search_work;

/// Restarts, polishing and a tight tolerance may take about this much work, which is some 40 ms of one core.
const SPARE_WORK: f64 = (1_u64 << 31) as f64;
const DEFAULT_TOLERANCE: f64 = 4e-4;
const DEFAULT_MAX_ITERATIONS: usize = 100;
const MAX_DEFAULT_RUNS: usize = 8;
pub(super) const MAX_EXPLORING_CYCLES: usize = 16;
const MAX_POLISHING_CYCLES: usize = 12;

/// The passes that usually go into breathing on one set of rows, into converging, and into a polishing cycle.
const PASSES_PER_BREATH: f64 = 8.0;
const PASSES_PER_DESCENT: f64 = 6.0;
const PASSES_PER_POLISH: f64 = PASSES_PER_BREATH + PASSES_PER_DESCENT;

/// Where the first run starts.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Seeded,
    /// Up to k good centres, which breathing may move.
    Warm(&'a [f32]),
    /// A caller's centres. They keep their order, and get plain Lloyd's iteration.
    Given(&'a [f32]),
}

pub(crate) struct Plan<'a> {
    pub k: usize,
    pub start: Start<'a>,
    pub runs: usize,
    pub max_iterations: usize,
    /// Iteration stops when moving the centres to their means saves no more than this share of the cost.
    pub tolerance: f64,
    /// Maximum number of centres that a cycle of breathing adds.
    pub(super) depth: usize,
    pub(super) max_exploring_cycles: usize,
    pub polishing_cycles: usize,
    /// Whether the centres end in the order of their nearest rows, which takes another pass.
    pub sorts_centres: bool,
    /// Smallest first. With none, the search is on all rows.
    pub(super) sample_sizes: Vec<usize>,
    rows: usize,
    dim: usize,
}

impl<'a> Plan<'a> {
    /// The defaults for `k` centres among `rows` rows.
    pub fn new(rows: usize, dim: usize, k: usize, start: Start<'a>) -> Self {
        Self::with_spare_work(SPARE_WORK, rows, dim, k, start)
    }

    fn with_spare_work(spare_work: f64, rows: usize, dim: usize, k: usize, start: Start<'a>) -> Self {
        let k = if matches!(start, Start::Given(_)) { k } else { k.min(rows) };
        let spare_passes = spare_work / search_work(rows, k, dim);
        let affordable = |passes: f64| (spare_passes / passes) as usize;
        let sample_sizes = if matches!(start, Start::Seeded) { sample_sizes(rows, k) } else { Vec::new() };
        // With too few rows for each centre to sample them, a cycle takes as long as all the rest.
        let explores_once = sample_sizes.is_empty() && spare_passes < 1.0;
        Self {
            k,
            max_exploring_cycles: if explores_once { 1 } else { MAX_EXPLORING_CYCLES },
            start,
            runs: affordable(4.0 * PASSES_PER_POLISH).clamp(1, MAX_DEFAULT_RUNS),
            max_iterations: DEFAULT_MAX_ITERATIONS,
            tolerance: DEFAULT_TOLERANCE / (spare_passes / PASSES_PER_DESCENT).max(1.0),
            depth: if k == 1 || matches!(start, Start::Given(_)) { 0 } else { k.div_ceil(2) },
            polishing_cycles: affordable(PASSES_PER_POLISH).min(MAX_POLISHING_CYCLES),
            sorts_centres: spare_passes >= PASSES_PER_DESCENT,
            sample_sizes,
            rows,
            dim,
        }
    }

    /// The defaults for the cells of a summary. A pass over those costs little beside one over the stream, so it
    /// breathes deeper and for as long as that saves much.
    pub fn for_cells(cells: usize, dim: usize, k: usize, start: Start<'a>) -> Self {
        let plan = Self::with_spare_work(SPARE_WORK / 2.0, cells, dim, k, start);
        Self {
            depth: plan.k.saturating_sub(1),
            max_exploring_cycles: MAX_EXPLORING_CYCLES,
            sorts_centres: false,
            ..plan
        }
    }

    /// The same with few extras, for clusters that only guide other work.
    pub fn rough(self) -> Self {
        const MAX_ITERATIONS_IF_LARGE: usize = 3;
        const MAX_ITERATIONS_IF_SMALL: usize = 20;
        let is_small = self.polishing_cycles == MAX_POLISHING_CYCLES;
        let max_iterations = if is_small { MAX_ITERATIONS_IF_SMALL } else { MAX_ITERATIONS_IF_LARGE };
        Self { runs: 1, max_iterations, polishing_cycles: usize::from(is_small), ..self }
    }

    /// The factor by which a round of seeding may multiply the centres. Its rows cannot see each other, so some fall
    /// close together. Breathing on each of the samples mends that.
    pub(super) fn seeding_growth(&self) -> usize {
        if self.sample_sizes.is_empty() { 2 } else { 4 }
    }

    /// The depth of breathing in each run. Runs of one depth tend to end in the same optimum.
    pub(super) fn depth_of(&self, run: usize) -> usize {
        const DEPTHS: usize = 4;
        self.depth.div_ceil(1 + run % DEPTHS)
    }

    /// About the work that it leads to.
    pub fn work(&self) -> f64 {
        let pass = |rows| search_work(rows, self.k, self.dim);
        let descent = pass(self.rows) * PASSES_PER_DESCENT.min(self.max_iterations as f64 + 1.0);
        if matches!(self.start, Start::Given(_)) {
            return descent;
        }
        let first_rows = self.sample_sizes.first().copied().unwrap_or(self.rows);
        let breathing = PASSES_PER_BREATH * (pass(self.sample_sizes.iter().sum()) + 2.0 * pass(first_rows));
        let polishing = PASSES_PER_POLISH * pass(self.rows) * self.polishing_cycles as f64;
        (breathing + descent + polishing) * self.runs as f64
    }
}

/// Each sample is a fraction of the next, down to one with just enough rows to tell the clusters apart.
fn sample_sizes(rows: usize, k: usize) -> Vec<usize> {
    const MIN_ROWS: usize = 1024;
    const MIN_ROWS_PER_CENTRE: usize = 20;
    /// Beyond this, a sample tells little more than a smaller one.
    const AMPLE_ROWS_PER_CENTRE: usize = 512;

    let smaller = |&size: &usize| Some(size / if size > AMPLE_ROWS_PER_CENTRE * k { 8 } else { 3 });
    let sizes = std::iter::successors(Some(rows), smaller).skip(1);
    let mut sizes: Vec<usize> = sizes.take_while(|&size| size >= MIN_ROWS.max(MIN_ROWS_PER_CENTRE * k)).collect();
    sizes.reverse();
    sizes
}

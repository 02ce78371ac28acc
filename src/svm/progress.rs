//! The progress of a solver, and of many that run side by side.

use std::{
    cell::Cell,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::{
    Result,
    runtime::{Polled, Watch, Workers},
};

/// Takes the fraction of the work that is done. An error cancels the rest.
pub(super) type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// Estimates progress from the gap, which falls about exponentially.
#[derive(Default)]
pub(super) struct ProgressEstimate {
    largest_gap: f64,
    fraction_done: f64,
}

impl ProgressEstimate {
    const MAX_BEFORE_THE_END: f64 = 0.99;

    /// Returns the fraction of the work that is done, which never falls.
    pub fn update(&mut self, gap: f64, tolerance: f64) -> f64 {
        self.largest_gap = gap.max(self.largest_gap);
        let fraction = (self.largest_gap / gap).ln() / (self.largest_gap / tolerance).ln();
        self.fraction_done = fraction.max(self.fraction_done).min(Self::MAX_BEFORE_THE_END);
        self.fraction_done
    }
}

/// Runs `tasks` side by side, which solve so many `problems` together, and returns their results in order.
///
/// A task gets its index, threads for loops of its own, and a callback for how many of its problems are done.
pub(super) fn run_tasks<T: Send>(
    workers: Workers,
    tasks: usize,
    problems: usize,
    progress: Progress,
    task: impl Fn(usize, Polled, Progress) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    /// Progress is counted in whole ticks, so that threads can add to one atomic counter.
    const TICKS_PER_PROBLEM: f64 = 1e6;

    let watch = Watch::new(progress);
    let ticks = AtomicU64::new(0);
    let fraction_done = || ticks.load(Relaxed) as f64 / TICKS_PER_PROBLEM / problems as f64;
    let poll = || watch.report(fraction_done());

    let run_one = |index: usize| {
        let reported_ticks = Cell::new(0);
        let report = |problems_done: f64| {
            let own_ticks = reported_ticks.get().max((problems_done * TICKS_PER_PROBLEM) as u64);
            ticks.fetch_add(own_ticks - reported_ticks.replace(own_ticks), Relaxed);
            poll()
        };
        task(index, Polled::new(workers, &poll), &report)
    };
    watch.map(workers, tasks, run_one, fraction_done)
}

//! Progress by the work that is done, against an estimate of all the work.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{
    Result,
    runtime::{Polled, Workers},
};

/// The time in which one core does a unit of [`search_work`].
const SECONDS_PER_WORK: f64 = 2e-11;

/// The work of finding the nearest of `centres` for `rows`: its multiply-adds, with something for each row's overhead.
pub(crate) fn search_work(rows: usize, centres: usize, dim: usize) -> f64 {
    const OVERHEAD: f64 = 16.0;
    rows as f64 * (centres as f64 + OVERHEAD) * (dim as f64 + OVERHEAD)
}

/// About how long one core takes for `work`.
pub(crate) fn core_seconds(work: f64) -> f64 {
    work * SECONDS_PER_WORK
}

/// Counts finished work. Any thread may add to it.
#[derive(Default)]
pub(crate) struct Meter(AtomicU64);

impl Meter {
    /// Counts a search.
    pub fn add(&self, rows: usize, centres: usize, dim: usize) {
        self.0.fetch_add(search_work(rows, centres, dim) as u64, Relaxed);
    }

    /// The share of a job that is done. A job that outlasts its plan comes ever closer to 1.
    fn fraction_of(&self, planned_work: f64) -> f64 {
        const LINEAR_PART: f64 = 0.8;
        let share = LINEAR_PART * self.0.load(Relaxed) as f64 / planned_work.max(1.0);
        let rest = 1.0 - LINEAR_PART;
        if share <= LINEAR_PART { share } else { 1.0 - rest * rest / (share - LINEAR_PART + rest) }
    }
}

/// Threads whose polls report what the meter has counted.
#[derive(Clone, Copy)]
pub(crate) struct Tracked<'a> {
    pub workers: Polled<'a>,
    pub meter: &'a Meter,
}

/// Runs `job`, which should do about `planned_work`. Each poll gives `report` the share that is done.
pub(crate) fn track<T>(
    workers: Workers,
    planned_work: f64,
    report: impl Fn(f64) -> Result<()>,
    job: impl FnOnce(Tracked<'_>) -> Result<T>,
) -> Result<T> {
    let meter = Meter::default();
    let poll = || report(meter.fraction_of(planned_work));
    poll()?;
    job(Tracked { workers: Polled::new(workers, &poll), meter: &meter })
}

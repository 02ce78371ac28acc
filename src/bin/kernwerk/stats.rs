//! The phase times that `--stats` writes.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use kernwerk::{Device, internal::setup_time, last_placement};

/// Splits the main thread's time into phases. Whatever no other phase claims is `compute`.
pub struct Stats {
    start: Instant,
    read: Cell<Duration>,
    write: Cell<Duration>,
}

impl Stats {
    pub fn start() -> Self {
        Self { start: Instant::now(), read: Cell::default(), write: Cell::default() }
    }

    /// Times parsing or generating the input, while nothing else runs.
    pub fn read<T>(&self, step: impl FnOnce() -> T) -> T {
        self.timed(&self.read, step)
    }

    /// Counts as `read` a time that the library measured.
    pub fn add_read(&self, time: Duration) {
        self.read.set(self.read.get() + time);
    }

    /// Times formatting and writing the output, while nothing else runs.
    pub fn write<T>(&self, step: impl FnOnce() -> T) -> T {
        self.timed(&self.write, step)
    }

    fn claimed(&self) -> Duration {
        setup_time() + self.read.get() + self.write.get()
    }

    fn timed<T>(&self, phase: &Cell<Duration>, step: impl FnOnce() -> T) -> T {
        let (start, claimed_before) = (Instant::now(), self.claimed());
        let result = step();
        phase.set(phase.get() + start.elapsed().saturating_sub(self.claimed() - claimed_before));
        result
    }

    pub fn to_json(&self) -> String {
        let device = last_placement().map_or(Device::Cpu, |placement| placement.device());
        let total = self.start.elapsed();
        let phases = [setup_time(), self.read.get(), total.saturating_sub(self.claimed()), self.write.get(), total];
        let [setup, read, compute, write, total] = phases.map(|phase| format!("{:.9}", phase.as_secs_f64()));
        format!(
            "{{\"device\": \"{device}\", \"seconds\": {{\"setup\": {setup}, \"read\": {read}, \"compute\": {compute}, \
             \"write\": {write}, \"total\": {total}}}}}\n"
        )
    }
}

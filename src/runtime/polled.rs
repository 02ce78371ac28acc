//! Parallel loops that the caller can cancel.

use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bytemuck::Pod;

use super::{Workers, lock, memory};
use crate::{Error, Result};

/// A chance to cancel.
pub(crate) trait Poll {
    fn poll(&self) -> Result<()>;
}

impl<F: Fn() -> Result<()>> Poll for F {
    fn poll(&self) -> Result<()> {
        self()
    }
}

/// Threads, and a poll that the calling thread makes between tasks. Its error ends the loop.
///
/// A task should take well under a second, since a cancel waits for those that have started.
#[derive(Clone, Copy)]
pub(crate) struct Polled<'a> {
    pub workers: Workers,
    poll: &'a dyn Poll,
}

impl<'a> Polled<'a> {
    pub fn new(workers: Workers, poll: &'a dyn Poll) -> Self {
        Self { workers, poll }
    }

    /// For work that nobody can cancel.
    pub fn never(workers: Workers) -> Self {
        Self::new(workers, &|| Ok(()))
    }

    /// As [`Workers::count`].
    pub fn count(self) -> usize {
        self.workers.count()
    }

    /// For a long loop on the calling thread.
    pub fn poll(self) -> Result<()> {
        self.poll.poll()
    }

    /// As [`Workers::at_most`].
    pub fn at_most(self, count: usize) -> Self {
        Self { workers: self.workers.at_most(count), ..self }
    }

    /// As [`Workers::for_each_item`].
    pub fn for_each_item<T: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(usize, T) + Sync,
    ) -> Result<()> {
        self.workers.for_each_item_polled(items, task, || self.poll())
    }

    /// Like [`for_each_item`](Self::for_each_item) for tasks that can fail. The error of the earliest item wins.
    pub fn try_for_each_item<T: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(usize, T) -> Result<()> + Sync,
    ) -> Result<()> {
        let failure = FirstFailure::default();
        self.for_each_item(items, |position, item| failure.attempt(position, || task(position, item)))?;
        failure.into_result()
    }

    /// As [`Workers::for_each_chunk`].
    pub fn for_each_chunk<T: Send>(
        self,
        data: &mut [T],
        chunk_len: usize,
        task: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        self.workers.for_each_chunk_polled(data, chunk_len, task, || self.poll())
    }

    /// Like [`for_each_chunk`](Self::for_each_chunk) for tasks that can fail. The error of the earliest chunk wins.
    pub fn try_for_each_chunk<T: Send>(
        self,
        data: &mut [T],
        chunk_len: usize,
        task: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let failure = FirstFailure::default();
        self.for_each_chunk(data, chunk_len, |start, chunk| failure.attempt(start, || task(start, chunk)))?;
        failure.into_result()
    }

    /// As [`memory::zeroed`], with its pages mapped by all threads. Tasks that write small parts in order would all wait
    /// for the same huge page.
    pub fn zeroed<T: Pod + Send>(self, len: usize) -> Result<Vec<T>> {
        const HUGE_PAGE_BYTES: usize = 2 << 20;
        const PAGE_BYTES: usize = 4096;
        /// That of an array which is too small for huge pages.
        const SMALL_TASK_BYTES: usize = 32 * PAGE_BYTES;

        let mut values = memory::zeroed::<T>(len)?;
        let bytes = size_of_val(&values[..]);
        let task_bytes = if bytes > 2 * HUGE_PAGE_BYTES { HUGE_PAGE_BYTES } else { SMALL_TASK_BYTES };
        if bytes > 4 * SMALL_TASK_BYTES && self.count() > 1 {
            self.for_each_chunk(bytemuck::cast_slice_mut::<T, u8>(&mut values), task_bytes, |_, bytes| {
                bytes.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = std::hint::black_box(0));
            })?;
        }
        Ok(values)
    }

    /// The results of `task` for each index below `count`, in order, or the error of the lowest index.
    pub fn map<T: Send>(self, count: usize, task: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let mut slots = memory::collect((0..count).map(|_| None))?;
        self.try_for_each_chunk(&mut slots, 1, |index, slot| {
            slot[0] = Some(task(index)?);
            memory::count_small(0)
        })?;
        let mut results = memory::with_capacity(count)?;
        results.extend(slots.into_iter().flatten());
        Ok(results)
    }
}

/// Of the errors that tasks meet on any thread, that of the lowest position.
#[derive(Default)]
struct FirstFailure {
    /// Spares tasks the lock while all goes well.
    has_failed: AtomicBool,
    first: Mutex<Option<(usize, Error)>>,
}

impl FirstFailure {
    /// Runs `task`, unless one at a lower position has failed already.
    fn attempt(&self, position: usize, task: impl FnOnce() -> Result<()>) {
        let is_first = |failure: &Option<(usize, Error)>| failure.as_ref().is_none_or(|known| position < known.0);
        if self.has_failed.load(Relaxed) && !is_first(&lock(&self.first)) {
            return;
        }
        if let Err(error) = task() {
            self.has_failed.store(true, Relaxed);
            let mut failure = lock(&self.first);
            if is_first(&failure) {
                *failure = Some((position, error));
            }
        }
    }

    fn into_result(self) -> Result<()> {
        match lock(&self.first).take() {
            Some((_position, error)) => Err(error),
            None => Ok(()),
        }
    }
}

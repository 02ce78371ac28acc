//! Parallel loops over the thread pool.

use std::num::NonZeroUsize;

use super::{pool, setting, threads};
use crate::{Result, error::error};

/// A number of CPU threads to spread tasks over. Tasks start in order, on whichever thread is free.
///
/// A task may run alone on the calling thread, so tasks must never wait for each other. To get the same bits at any
/// thread count, cut the work by its size and not by [`count`](Self::count).
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    count: usize,
}

impl Workers {
    /// The calling thread alone.
    pub(crate) const ONE: Self = Self { count: 1 };

    /// `requested` threads, or one for each core if that is 0, within the cap of `KERNWERK_THREADS`.
    pub(super) fn new(requested: usize) -> Result<Self> {
        let cap = match setting("KERNWERK_THREADS") {
            Some(text) => text.parse::<NonZeroUsize>().map_err(|_| {
                error!(InvalidArgument, "KERNWERK_THREADS is {text:?}, but must be a whole number from 1 up")
            })?,
            None => NonZeroUsize::MAX,
        };
        let wanted = if requested == 0 { threads::cores() } else { requested };
        Ok(Self { count: wanted.min(cap.get()).min(pool::MAX_THREADS) })
    }

    /// The number of threads.
    pub fn count(self) -> usize {
        self.count
    }

    /// No more than `count` threads, and at least one: for a job too small to feed them all.
    pub fn at_most(self, count: usize) -> Self {
        Self { count: count.clamp(1, self.count) }
    }

    /// Calls `task` for each index below `count`.
    pub fn for_each(self, count: usize, task: impl Fn(usize) + Sync) {
        // Only the poll can fail.
        let _ = pool::run(self.count, count, &task, &mut || Ok(()));
    }

    /// Like [`for_each`](Self::for_each), with `poll` called on this thread between tasks and while it waits for the
    /// last ones. Its first error is returned, and the tasks that had not started are dropped.
    pub fn for_each_polled(
        self,
        count: usize,
        task: impl Fn(usize) + Sync,
        mut poll: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        pool::run(self.count, count, &task, &mut poll)
    }

    /// Calls `task` with each of `items` and its position. The items may be disjoint mutable borrows.
    pub fn for_each_item<T: Send>(self, items: impl IntoIterator<Item = T>, task: impl Fn(usize, T) + Sync) {
        // Only the poll can fail.
        let _ = self.for_each_item_polled(items, task, || Ok(()));
    }

    pub(super) fn for_each_item_polled<T: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(usize, T) + Sync,
        mut poll: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        // So that the memory does not grow with the items.
        const ITEMS_AT_ONCE: usize = 2048;
        let mut items = items.into_iter().enumerate().peekable();
        while items.peek().is_some() {
            let mut slots: Vec<_> = items.by_ref().take(ITEMS_AT_ONCE).map(Some).collect();
            let run = |_, slot: &mut [Option<(usize, T)>]| {
                if let Some((position, item)) = slot[0].take() {
                    task(position, item);
                }
            };
            self.for_each_chunk_polled(&mut slots, 1, run, &mut poll)?;
        }
        Ok(())
    }

    /// Calls `task` with each chunk of `data` and the offset at which it starts. It allocates nothing.
    pub fn for_each_chunk<T: Send>(self, data: &mut [T], chunk_len: usize, task: impl Fn(usize, &mut [T]) + Sync) {
        // Only the poll can fail.
        let _ = self.for_each_chunk_polled(data, chunk_len, task, || Ok(()));
    }

    pub(super) fn for_each_chunk_polled<T: Send>(
        self,
        data: &mut [T],
        chunk_len: usize,
        task: impl Fn(usize, &mut [T]) + Sync,
        poll: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        struct Base<T>(*mut T);
        // SAFETY: threads use the pointer only to reach disjoint chunks, whose elements are `Send`.
        unsafe impl<T: Send> Sync for Base<T> {}

        let base = &Base(data.as_mut_ptr());
        let len = data.len();
        let chunk_len = chunk_len.max(1);
        let run = move |index: usize| {
            let start = index * chunk_len;
            // SAFETY: each index comes once, so the chunks are disjoint, and they lie within the borrowed slice.
            task(start, unsafe { std::slice::from_raw_parts_mut(base.0.add(start), chunk_len.min(len - start)) });
        };
        self.for_each_polled(len.div_ceil(chunk_len), run, poll)
    }

    /// Runs `here` on this thread, and `beside` meanwhile on another, or afterwards if none is free.
    pub(crate) fn join<A: Send, B: Send>(self, here: impl Fn() -> A + Sync, beside: impl Fn() -> B + Sync) -> (A, B) {
        // The calling thread always takes the first task.
        let mut results = self.map(2, |task| if task == 0 { (Some(here()), None) } else { (None, Some(beside())) });
        results[0].0.take().zip(results[1].1.take()).expect("both tasks have run")
    }

    /// The results of `task` for each index below `count`, in order. For few tasks, since it cannot fail.
    pub fn map<T: Send>(self, count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut results: Vec<_> = (0..count).map(|_| None).collect();
        self.for_each_chunk(&mut results, 1, |index, slot| slot[0] = Some(task(index)));
        results.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::{Error, ErrorKind, runtime::guard::catch};

    const FOUR: Workers = Workers { count: 4 };

    #[test]
    fn nested_loops_from_many_threads_visit_each_index_once() {
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let sums = FOUR.map(50, |outer| FOUR.map(outer, |inner| inner).iter().sum::<usize>());
                    assert!(sums.into_iter().eq((0..50).map(|outer| (0..outer).sum::<usize>())));
                });
            }
        });
    }

    #[test]
    fn chunks_cover_the_slice_and_know_their_offset() {
        let mut data = vec![0; 1001];
        FOUR.for_each_chunk(&mut data, 64, |start, chunk| (start..).zip(chunk).for_each(|(at, cell)| *cell += at));
        assert!(data.into_iter().eq(0..1001));
    }

    #[test]
    fn a_failed_poll_drops_the_remaining_tasks() {
        let started = AtomicUsize::new(0);
        let outcome =
            FOUR.for_each_polled(usize::MAX / 2, |_| _ = started.fetch_add(1, Relaxed), || Err(Error::cancelled()));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    }

    #[test]
    fn a_panic_in_a_task_reaches_the_caller_and_the_pool_lives_on() {
        let outcome = catch::<_, Error>(|| Ok(FOUR.map(1000, |index| assert!(index != 700, "task 700"))));
        assert!(outcome.unwrap_err().to_string().contains("task 700"));
        assert_eq!(FOUR.map(3, |index| index), [0, 1, 2]);
    }
}

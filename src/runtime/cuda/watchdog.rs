//! Keeps launches short. The driver of a card that shows a desktop resets it after 2 s in one launch.
//!
//! Work is cut only where its items are independent, so no result depends on the cuts, or on the clock.

use std::{
    num::NonZeroUsize,
    ops::Range,
    time::{Duration, Instant},
};

use once_cell::race::OnceBox;

use super::Gpu;
use crate::{Result, runtime::setting};

/// Long work goes in launches of about this time.
const LAUNCH_TIME: Duration = Duration::from_millis(200);
/// The multiply-adds that are launched unmeasured. A card with a twentieth of an H100's rate takes about 0.1 s for them.
const UNMEASURED_WORK: usize = 1 << 37;
/// A part may have been quick by chance, so the next is at most this many times as large.
const MAX_GROWTH: f64 = 8.0;

/// How the items of a launch may be cut into parts.
#[derive(Clone, Copy)]
pub(crate) struct Cuts {
    item_work: usize,
    tile: usize,
    max_items: usize,
}

impl Cuts {
    /// An item is estimated to cost as much as `item_work` multiply-adds in `f32`. A part has whole `tile`s of items.
    pub(crate) fn new(item_work: usize, tile: usize) -> Self {
        Self { item_work, tile, max_items: usize::MAX }
    }

    /// However quick the card, a part has at most this many items.
    pub(crate) fn at_most(self, max_items: usize) -> Self {
        Self { max_items, ..self }
    }

    /// Some items may take no time, so a quick part shows little about the next.
    pub(crate) fn uneven(self) -> Self {
        self.at_most(self.items_within(MAX_GROWTH as usize * UNMEASURED_WORK))
    }

    fn whole_tiles(self, items: usize) -> usize {
        (items / self.tile).max(1) * self.tile
    }

    fn items_within(self, work: usize) -> usize {
        self.whole_tiles(work / self.item_work.max(1))
    }

    /// The size of the part after one of so many `items` that took this `time`.
    fn next_size(self, items: usize, time: Duration) -> usize {
        self.whole_tiles(next_launch_size(items as f64, time) as usize)
    }
}

/// How much work to launch after `size` of it has taken this `time`.
pub(crate) fn next_launch_size(size: f64, time: Duration) -> f64 {
    size * LAUNCH_TIME.div_duration_f64(time).min(MAX_GROWTH)
}

/// `KERNWERK_LAUNCH_WORK` fixes the work of every part, to test the cutting with small jobs.
fn fixed_work() -> Option<usize> {
    static WORK: OnceBox<Option<NonZeroUsize>> = OnceBox::new();
    let read = || Box::new(setting("KERNWERK_LAUNCH_WORK").and_then(|text| text.parse().ok()));
    WORK.get_or_init(read).map(NonZeroUsize::get)
}

impl Gpu {
    /// Has `launch` queue the items `0..count`. If they may take long, it sizes each part by the time of the one before.
    pub(crate) fn launch_paced(
        &self,
        count: usize,
        cuts: Cuts,
        mut launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut size = cuts.items_within(fixed_work().unwrap_or(UNMEASURED_WORK));
        if count <= size {
            return self.launch_in_parts(count, cuts.max_items, launch);
        }

        self.synchronize()?;
        let mut start = 0;
        loop {
            let clock = Instant::now();
            let length = size.min(count - start);
            self.launch_in_parts(length, cuts.max_items, |part| launch(start + part.start..start + part.end))?;
            start += length;
            if start == count {
                return Ok(());
            }
            self.synchronize()?;
            if fixed_work().is_none() {
                size = cuts.next_size(size, clock.elapsed());
            }
        }
    }

    /// Has `launch` queue the items `0..count` in parts of up to `part_size`.
    pub(crate) fn launch_in_parts(
        &self,
        count: usize,
        part_size: usize,
        mut launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        for start in (0..count).step_by(part_size) {
            // The 2 s are for a whole batch of launches, so each part goes to the card by itself.
            if start > 0 {
                self.flush()?;
            }
            launch(start..start + part_size.min(count - start))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_takes_whole_tiles_and_at_least_one() {
        assert_eq!(Cuts::new(3, 128).items_within(1000), 256);
        assert_eq!(Cuts::new(0, 128).items_within(1000), 896);
        assert_eq!(Cuts::new(5000, 128).items_within(1000), 128);
    }

    #[test]
    fn the_next_part_is_sized_by_the_time_of_the_last() {
        let after = |milliseconds| Cuts::new(1, 10).next_size(1000, Duration::from_millis(milliseconds));
        assert_eq!([0, 1, 100, 800, 1_000_000].map(after), [8000, 8000, 2000, 250, 10]);
    }
}

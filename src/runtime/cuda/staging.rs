//! Large uploads through page-locked memory that all cores fill, where the driver would use one.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytemuck::Pod;

use super::{Buffer, Event, Gpu, Pinned};
use crate::Result;

const SLOTS: usize = 3;
const SLOT_BYTES: usize = 4 << 20;
const TASK_BYTES: usize = 128 << 10;
/// Locking the slots takes as long as staging saves on about this much.
const BYTES_WORTH_LOCKING: usize = 72 << 20;

struct Slots {
    memory: Pinned<u8>,
    /// When each slot may be filled again.
    emptied: Vec<Event>,
}

/// A context's slots, which are made once they would have paid, and then kept.
#[derive(Default)]
pub(super) struct Staging {
    slots: Mutex<Option<Slots>>,
    bytes_seen: AtomicUsize,
}

impl Gpu {
    /// Like [`write`](Self::write), unless that is the quicker way; then it returns false.
    pub(super) fn write_staged<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, values: &[T]) -> Result<bool> {
        let (staging, bytes, each) = (&self.context().staging, size_of_val(values), SLOT_BYTES / size_of::<T>().max(1));
        let is_large = bytes >= 2 * SLOT_BYTES && each > 0 && self.workers().count() > 1;
        let pays =
            is_large && staging.bytes_seen.fetch_add(bytes, Relaxed).saturating_add(bytes) >= BYTES_WORTH_LOCKING;
        let Some(mut slots) = pays.then(|| staging.slots.try_lock().ok()).flatten() else { return Ok(false) };
        if slots.is_none() {
            let emptied = (0..SLOTS).map(|_| self.event()).collect::<Result<_>>()?;
            *slots = self.side_stream()?.pinned(SLOTS * SLOT_BYTES).ok().map(|memory| Slots { memory, emptied });
        }
        let Some(Slots { memory, emptied }) = &mut *slots else { return Ok(false) };
        // Half the threads fill the bus, and the others stay free for work that overlaps the upload.
        let copiers = self.workers().at_most((self.workers().count() / 2).max(4));
        for (turn, part) in values.chunks(each).enumerate() {
            let (source, emptied) = (bytemuck::cast_slice::<T, u8>(part), &emptied[turn % SLOTS]);
            emptied.wait()?;
            let slot = &mut memory.on_host()?[turn % SLOTS * SLOT_BYTES..][..source.len()];
            copiers.for_each_chunk(slot, TASK_BYTES, |start, target| {
                target.copy_from_slice(&source[start..][..target.len()])
            });
            // SAFETY: the slots live as long as the context, and this one is not touched before its event has passed.
            unsafe { self.queue_write(buffer, offset + turn * each, bytemuck::cast_slice(slot)) }?;
            self.record(emptied)?;
        }
        self.synchronize().map(|()| true)
    }
}

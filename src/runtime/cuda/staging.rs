//! Large uploads through page-locked memory that all cores fill, where the driver would use one.

use std::sync::{
    Mutex, MutexGuard,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytemuck::Pod;

use super::{Buffer, Event, Gpu, Pinned};
use crate::{
    Result,
    runtime::{Polled, memory},
};

const SLOTS: usize = 3;
const SLOT_BYTES: usize = 4 << 20;
/// The bytes that a thread copies into a slot at a time.
const TASK_BYTES: usize = 128 << 10;
/// Locking the slots takes as long as staging saves on about this much.
const BYTES_WORTH_LOCKING: usize = 72 << 20;
const MIN_COPYING_THREADS: usize = 4;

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

/// Writes the values from some index on to a slice.
type Fill<'a, T> = &'a (dyn Fn(usize, &mut [T]) -> Result<()> + Sync);

/// Values that are made as they are uploaded, in whole `unit`s.
struct Generated<'a, T> {
    len: usize,
    unit: usize,
    fill: Fill<'a, T>,
}

impl<T: Pod + Send> Generated<'_, T> {
    /// The values in the whole units that `bytes` hold, and in at least one.
    fn values_in(&self, bytes: usize) -> usize {
        (bytes / size_of::<T>() / self.unit).max(1) * self.unit
    }

    fn fill_in_parallel(&self, first: usize, target: &mut [T], workers: Polled) -> Result<()> {
        workers.try_for_each_chunk(target, self.values_in(TASK_BYTES), |start, part| (self.fill)(first + start, part))
    }
}

impl Gpu {
    /// Threads that fill the bus, and leave the others free for work that overlaps an upload.
    pub(crate) fn copying_workers(&self) -> Polled<'static> {
        Polled::never(self.workers()).at_most((self.workers().count() / 2).max(MIN_COPYING_THREADS))
    }

    /// Like [`write`](Self::write), unless that is the quicker way; then it returns false.
    pub(super) fn write_staged<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, values: &[T]) -> Result<bool> {
        let source = bytemuck::cast_slice::<T, u8>(values);
        let Some(mut guard) = self.slots_for(source.len(), size_of::<T>())? else { return Ok(false) };
        let Some(slots) = &mut *guard else { return Ok(false) };

        let copy = |start: usize, target: &mut [u8]| {
            target.copy_from_slice(&source[start..][..target.len()]);
            Ok(())
        };
        let bytes = Generated { len: source.len(), unit: size_of::<T>(), fill: &copy };
        self.write_through(slots, buffer, offset, &bytes, self.copying_workers())?;
        Ok(true)
    }

    /// Writes the first `len` values of `buffer` as `fill` makes them, so that converting them costs no copy. It is
    /// asked for whole `unit`s. Of its errors, the one for the earliest values is returned.
    pub(crate) fn write_generated<T: Pod + Send + Sync>(
        &self,
        buffer: &Buffer<T>,
        len: usize,
        unit: usize,
        fill: Fill<'_, T>,
        workers: Polled,
    ) -> Result<()> {
        let values = Generated { len, unit, fill };
        if let Some(slots) = self.slots_for(len * size_of::<T>(), unit * size_of::<T>())?.as_deref_mut()
            && let Some(slots) = slots
        {
            return self.write_through(slots, buffer, 0, &values, workers);
        }

        let part_len = values.values_in(SLOT_BYTES);
        let mut part = memory::zeroed(len.min(part_len))?;
        for first in (0..len).step_by(part_len) {
            let part = &mut part[..part_len.min(len - first)];
            values.fill_in_parallel(first, part, workers)?;
            self.write(buffer, first, part)?;
        }
        Ok(())
    }

    /// The slots, if they pay for an upload of `bytes`. They are `None` if the system refuses to lock them.
    fn slots_for(&self, bytes: usize, unit_bytes: usize) -> Result<Option<MutexGuard<'static, Option<Slots>>>> {
        let staging = &self.context().staging;
        if bytes < 2 * SLOT_BYTES || unit_bytes > SLOT_BYTES || self.workers().count() == 1 {
            return Ok(None);
        }
        let bytes_seen = staging.bytes_seen.fetch_add(bytes, Relaxed).saturating_add(bytes);
        if bytes_seen < BYTES_WORTH_LOCKING {
            return Ok(None);
        }

        // Another upload may be using them.
        let Ok(mut slots) = staging.slots.try_lock() else { return Ok(None) };
        if slots.is_none() {
            let emptied = (0..SLOTS).map(|_| self.event()).collect::<Result<_>>()?;
            *slots = self.side_stream()?.pinned(SLOTS * SLOT_BYTES).ok().map(|memory| Slots { memory, emptied });
        }
        Ok(Some(slots))
    }

    /// Fills one slot while the GPU reads the others. A unit of `values` is a whole number of the buffer's elements.
    fn write_through<T: Pod, V: Pod + Send>(
        &self,
        slots: &mut Slots,
        buffer: &Buffer<T>,
        offset: usize,
        values: &Generated<'_, V>,
        workers: Polled,
    ) -> Result<()> {
        let values_per_slot = values.values_in(SLOT_BYTES);
        for (index, first) in (0..values.len).step_by(values_per_slot).enumerate() {
            let emptied = &slots.emptied[index % SLOTS];
            emptied.wait()?;

            let bytes = values_per_slot.min(values.len - first) * size_of::<V>();
            let slot = &mut slots.memory.on_host()?[index % SLOTS * SLOT_BYTES..][..bytes];
            values.fill_in_parallel(first, bytemuck::cast_slice_mut(slot), workers)?;

            let first_element = offset + first * size_of::<V>() / size_of::<T>();
            // SAFETY: the slots live as long as the context, and this one is not touched before its event has passed.
            unsafe { self.queue_write(buffer, first_element, bytemuck::cast_slice(slot)) }?;
            self.record(emptied)?;
        }
        self.synchronize()
    }
}

//! Page-locked kernel rows that a running kernel fills tile by tile, while the host copies out the finished tiles.
//!
//! Copying a kernel row into ordinary memory takes about as long as computing it, so the two must overlap.

use std::{ops::Range, slice};

use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{DevicePointer, Pinned, Receipts},
        memory,
    },
    svm::backend::{Deliver, MAX_QUERIES},
};

/// Rows start at multiples of this, so that the bus carries whole cache lines.
const ROW_ALIGNMENT_BYTES: usize = 128;

// The card writes slowly to memory that a core still has in its cache. So successive calls use different rows of a
// ring buffer, which has these limits.
const MAX_RING_BYTES: usize = 4 << 20;
const MAX_RING_ROWS: usize = 32;

/// Where a kernel is to write.
pub(super) struct Destination {
    pub rows: DevicePointer<f32>,
    pub stride: usize,
    /// A block sets its receipt once its tile is written in every row. It is null if the host does not watch.
    pub receipts: DevicePointer<u32>,
}

pub(super) struct PinnedRows {
    gpu: Gpu,
    ring: Pinned<f32>,
    ring_rows: usize,
    /// The rows of the latest call.
    reserved_rows: Range<usize>,
    stride: usize,
    receipts: Receipts,
    /// The number of values in each row that one block writes.
    tile_size: usize,
}

impl PinnedRows {
    /// For kernel rows of up to `max_length` values.
    pub fn new(gpu: &Gpu, max_length: usize, tile_size: usize) -> Result<Self> {
        let stride = max_length.next_multiple_of(ROW_ALIGNMENT_BYTES / size_of::<f32>());
        let ring_rows = (MAX_RING_BYTES / (stride * size_of::<f32>())).clamp(1, MAX_RING_ROWS);
        Ok(Self {
            gpu: gpu.clone(),
            ring: gpu.pinned(ring_rows * stride)?,
            ring_rows,
            reserved_rows: 0..0,
            stride,
            receipts: gpu.receipts(max_length.div_ceil(tile_size))?,
            tile_size,
        })
    }

    /// Reserves the next `count` consecutive rows for a kernel. They may be up to [`MAX_QUERIES`].
    pub fn reserve(&mut self, count: usize) -> Result<Destination> {
        if count > self.ring_rows {
            self.ring = self.gpu.pinned(memory::area(MAX_QUERIES, self.stride)?)?;
            self.ring_rows = MAX_QUERIES;
        }

        let next = self.reserved_rows.end;
        let first = if next + count <= self.ring_rows { next } else { 0 };
        self.reserved_rows = first..first + count;
        Ok(Destination {
            rows: self.ring.device_pointer().add(first * self.stride),
            stride: self.stride,
            receipts: self.receipts.device_pointer(),
        })
    }

    /// Delivers the first `length` values of each reserved row, as the kernel that was just launched writes them.
    pub fn deliver(&mut self, length: usize, deliver: Deliver) -> Result<()> {
        let ring = self.ring.on_host()?.as_ptr();
        self.receipts.watch(length.div_ceil(self.tile_size), |tiles| {
            let start = tiles.start * self.tile_size;
            let end = length.min(tiles.end * self.tile_size);
            for (query, row) in self.reserved_rows.clone().enumerate() {
                // SAFETY: the range lies within the row, and the kernel has finished with it.
                let values = unsafe { slice::from_raw_parts(ring.add(row * self.stride + start), end - start) };
                deliver(query, start, values)?;
            }
            Ok(())
        })
    }
}

//! Typed arrays in device memory.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::{Gpu, driver::call};
use crate::{Result, runtime::memory};

/// A device address, as a kernel takes it: alone, or as a field of a `Pod` struct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct DevicePtr(pub(super) u64);

impl DevicePtr {
    pub(crate) const NULL: Self = Self(0);

    pub(crate) fn add_bytes(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }
}

/// An array on a GPU. Dropping it waits for the stream that made it.
pub(crate) struct Buffer<T> {
    gpu: Gpu,
    pub(super) start: DevicePtr,
    len: usize,
    element: PhantomData<T>,
}

impl Gpu {
    /// Room for `len` elements, holding whatever was there before.
    pub(crate) fn allocate<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = memory::area(len, size_of::<T>())?;
        self.charge(bytes)?;
        let mut buffer = Buffer { gpu: self.clone(), start: DevicePtr::NULL, len, element: PhantomData };
        if bytes > 0 {
            // SAFETY: the pointer is to a live integer.
            self.enter(|_| unsafe { call!(cuMemAlloc_v2(&mut buffer.start.0, bytes)) })
                .map_err(|error| error.at(format_args!("cannot allocate {bytes} bytes")))?;
        }
        Ok(buffer)
    }

    /// `len` zeros.
    pub(crate) fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.allocate(len)?;
        self.fill_bytes(&buffer, 0, len, 0)?;
        Ok(buffer)
    }

    /// Queues setting every byte of `len` elements from `offset` on.
    pub(crate) fn fill_bytes<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, len: usize, byte: u8) -> Result<()> {
        let Some((start, bytes)) = buffer.span(offset, len) else { return Ok(()) };
        // SAFETY: the span lies within the buffer.
        self.enter(|stream| unsafe { call!(cuMemsetD8Async(start, byte, bytes, stream)) })
    }
}

impl<T> Buffer<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The address of element `offset`, which may be one past the end.
    pub(crate) fn at(&self, offset: usize) -> DevicePtr {
        assert!(offset <= self.len, "offset {offset} is outside a device buffer of {}", self.len);
        DevicePtr(self.start.0 + (offset * size_of::<T>()) as u64)
    }

    /// The address and byte count of `len` elements from `offset` on, unless that is no bytes at all.
    pub(super) fn span(&self, offset: usize, len: usize) -> Option<(u64, usize)> {
        let bytes = self.at(offset.saturating_add(len)).0 - self.at(offset).0;
        (bytes > 0).then(|| (self.at(offset).0, bytes as usize))
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.start != DevicePtr::NULL {
            let _ = self.gpu.synchronize();
            // SAFETY: the allocation is ours, and the work queued on it has ended.
            let _ = self.gpu.enter(|_| unsafe { call!(cuMemFree_v2(self.start.0)) });
        }
        self.gpu.refund(self.len * size_of::<T>());
    }
}

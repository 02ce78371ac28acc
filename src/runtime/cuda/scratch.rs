//! Device arrays that are kept between calls, and grow to the largest size asked of them.

use bytemuck::Pod;

use super::{Buffer, DevicePointer, Gpu};
use crate::Result;

/// An array with headroom has none from this size on.
const MAX_BYTES_WITH_HEADROOM: usize = 4 << 20;
const MIN_CAPACITY_WITH_HEADROOM: usize = 1024;

/// A growing device array. By default it allocates exactly what is asked for, which suits a planned memory budget.
pub(crate) struct Scratch<T> {
    buffer: Option<Buffer<T>>,
    len: usize,
    growth: Growth,
}

#[derive(Clone, Copy)]
enum Growth {
    Exact,
    ToPowerOfTwo,
}

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self { buffer: None, len: 0, growth: Growth::Exact }
    }
}

impl<T: Pod> Scratch<T> {
    /// For an array whose size changes often: while it is small, an allocation costs as much as a kernel.
    pub(crate) fn with_headroom() -> Self {
        Self { buffer: None, len: 0, growth: Growth::ToPowerOfTwo }
    }

    /// Makes it `len` long, and returns a buffer that may be longer. The contents are lost if it has to grow.
    pub(crate) fn resize(&mut self, gpu: &Gpu, len: usize) -> Result<&Buffer<T>> {
        self.len = 0;
        // A buffer that is too short is freed first, so that both need not fit.
        let long_enough = self.buffer.take().filter(|buffer| buffer.len() >= len);
        let buffer = match long_enough {
            Some(buffer) => buffer,
            None => self.allocate(gpu, len)?,
        };
        self.len = len;
        Ok(self.buffer.insert(buffer))
    }

    fn allocate(&self, gpu: &Gpu, len: usize) -> Result<Buffer<T>> {
        match self.growth {
            Growth::ToPowerOfTwo if len < MAX_BYTES_WITH_HEADROOM / size_of::<T>() => {
                let capacity = len.max(MIN_CAPACITY_WITH_HEADROOM).next_power_of_two();
                gpu.allocate(capacity).or_else(|_| gpu.allocate(len))
            }
            _ => gpu.allocate(len),
        }
    }

    /// Makes it `len` zeros.
    pub(crate) fn zeroed(&mut self, gpu: &Gpu, len: usize) -> Result<&Buffer<T>> {
        let buffer = self.resize(gpu, len)?;
        gpu.fill_bytes(buffer, 0, len, 0)?;
        Ok(buffer)
    }

    /// Makes it a copy of `values`.
    pub(crate) fn upload(&mut self, gpu: &Gpu, values: &[T]) -> Result<&Buffer<T>> {
        let buffer = self.resize(gpu, values.len())?;
        gpu.write(buffer, 0, values)?;
        Ok(buffer)
    }

    /// Queues making it a copy of `len` elements on the same GPU.
    ///
    /// # Safety
    /// They stay valid until the stream has passed the copy.
    pub(crate) unsafe fn copy_from(&mut self, gpu: &Gpu, start: DevicePointer<T>, len: usize) -> Result<()> {
        let target = self.resize(gpu, len)?.pointer();
        // SAFETY: the target has just been sized, and the caller vouches for the source.
        unsafe { gpu.queue_copy(start, target, len) }
    }

    /// Fills `values` from its start, once the queued work has ended.
    pub(crate) fn read(&self, gpu: &Gpu, values: &mut [T]) -> Result<()> {
        match &self.buffer {
            Some(buffer) => gpu.read(buffer, 0, values),
            None => Ok(()),
        }
    }

    /// The length that was last asked for.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The length up to which it need not grow.
    pub(crate) fn capacity(&self) -> usize {
        self.buffer.as_ref().map_or(0, Buffer::len)
    }

    /// Its first element, or null before it has been given a size.
    pub(crate) fn pointer(&self) -> DevicePointer<T> {
        self.buffer.as_ref().map_or(DevicePointer::NULL, Buffer::pointer)
    }
}

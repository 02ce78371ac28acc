//! Copies between ordinary host memory and a GPU, and within a GPU.

use bytemuck::Pod;

use super::{Buffer, DevicePointer, Gpu, driver::call};
use crate::{Result, runtime::memory};

impl Gpu {
    /// A copy of `values` on the GPU.
    pub(crate) fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.allocate(values.len())?;
        self.write(&buffer, 0, values)?;
        Ok(buffer)
    }

    /// A copy of all of `buffer`, once the queued work has ended.
    pub(crate) fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = memory::zeroed(buffer.len())?;
        self.read(buffer, 0, &mut values)?;
        Ok(values)
    }

    /// Copies `values` into `buffer` from `offset` on, after the queued work. They may be reused once this returns.
    pub(crate) fn write<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, values: &[T]) -> Result<()> {
        let Some((start, bytes)) = buffer.span(offset, values.len()) else { return Ok(()) };
        if self.write_staged(buffer, offset, values)? {
            return Ok(());
        }
        // SAFETY: both ranges hold `bytes`. The wait matters if the caller's memory is pinned: the driver then
        // returns before it has read it.
        self.enter(|stream| unsafe {
            call!(cuMemcpyHtoDAsync_v2(start, values.as_ptr().cast(), bytes, stream))?;
            call!(cuStreamSynchronize(stream))
        })
    }

    /// Queues a copy of `len` elements.
    ///
    /// # Safety
    /// Both arrays hold as many, and stay valid until the stream has passed the copy.
    pub(crate) unsafe fn queue_copy<T>(&self, from: DevicePointer<T>, to: DevicePointer<T>, len: usize) -> Result<()> {
        let bytes = len * size_of::<T>();
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        self.enter(|stream| unsafe { call!(cuMemcpyDtoDAsync_v2(to.address, from.address, bytes, stream)) })
    }

    /// Fills `values` from `buffer` at `offset`, once the queued work has ended.
    pub(crate) fn read<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, values: &mut [T]) -> Result<()> {
        let Some((start, bytes)) = buffer.span(offset, values.len()) else { return self.synchronize() };
        // SAFETY: both ranges hold `bytes`, any bits are a valid `T`, and the copy ends before the borrow does.
        self.enter(|stream| unsafe {
            call!(cuMemcpyDtoHAsync_v2(values.as_mut_ptr().cast(), start, bytes, stream))?;
            call!(cuStreamSynchronize(stream))
        })
    }
}

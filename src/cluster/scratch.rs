//! Device arrays that grow to the largest size asked of them.

use bytemuck::Pod;

use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePtr},
        memory,
    },
};

/// The points that a block of the distance kernels takes, and its threads.
pub(crate) const TILE_POINTS: usize = 128;
pub(crate) const TILE_THREADS: usize = 256;

pub(crate) struct Scratch<T> {
    buffer: Option<Buffer<T>>,
    len: usize,
}

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self { buffer: None, len: 0 }
    }
}

impl<T: Pod> Scratch<T> {
    /// Makes it `len` long. Its contents are lost if it has to grow.
    pub fn resize(&mut self, gpu: &Gpu, len: usize) -> Result<DevicePtr> {
        if self.buffer.as_ref().is_none_or(|buffer| buffer.len() < len) {
            (self.buffer, self.len) = (None, 0);
            // Small arrays change size often, and an allocation costs as much as a kernel.
            let room = if len < (4 << 20) / size_of::<T>() { len.max(1024).next_power_of_two() } else { len };
            self.buffer = Some(gpu.allocate(room).or_else(|_| gpu.allocate(len))?);
        }
        self.len = len;
        Ok(self.address())
    }

    pub fn upload(&mut self, gpu: &Gpu, values: &[T]) -> Result<DevicePtr> {
        self.resize(gpu, values.len())?;
        self.buffer.iter().try_for_each(|buffer| gpu.write(buffer, 0, values))?;
        Ok(self.address())
    }

    /// As [`upload`](Self::upload), giving a null address for no values.
    pub fn upload_if_any(&mut self, gpu: &Gpu, values: Option<&[T]>) -> Result<DevicePtr> {
        values.map_or(Ok(DevicePtr::NULL), |values| self.upload(gpu, values))
    }

    /// Fills `values` from the start of the array.
    pub fn read(&self, gpu: &Gpu, values: &mut [T]) -> Result<()> {
        self.buffer.iter().try_for_each(|buffer| gpu.read(buffer, 0, values))
    }

    /// Makes `values` a copy of the array.
    pub fn download<'v>(&self, gpu: &Gpu, values: &'v mut Vec<T>) -> Result<&'v [T]> {
        resize_host(values, self.len)?;
        self.read(gpu, values)?;
        Ok(values)
    }

    pub fn address(&self) -> DevicePtr {
        self.buffer.as_ref().map_or(DevicePtr::NULL, |buffer| buffer.at(0))
    }

    pub fn bytes(&self) -> usize {
        self.buffer.as_ref().map_or(0, |buffer| buffer.len() * size_of::<T>())
    }
}

/// The same for host memory: makes `values` `len` long, with any contents.
pub(crate) fn resize_host<T: Pod>(values: &mut Vec<T>, len: usize) -> Result<()> {
    if values.capacity() < len {
        *values = Vec::new();
        *values = memory::zeroed(len)?;
    }
    values.resize(len, T::zeroed());
    Ok(())
}

//! Device buffers that are kept between calls.

use bytemuck::Pod;

use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePtr},
    },
};

/// A buffer that only grows.
#[derive(Default)]
pub(super) struct Scratch<T>(Option<Buffer<T>>);

impl<T: Pod> Scratch<T> {
    /// At least `len` elements. Growing loses the contents.
    pub fn room(&mut self, gpu: &Gpu, len: usize) -> Result<&Buffer<T>> {
        let buffer = match self.0.take().filter(|buffer| buffer.len() >= len) {
            Some(buffer) => buffer,
            None => gpu.allocate(len)?,
        };
        Ok(self.0.insert(buffer))
    }

    pub fn zeros(&mut self, gpu: &Gpu, len: usize) -> Result<&Buffer<T>> {
        let buffer = self.room(gpu, len)?;
        gpu.fill_bytes(buffer, 0, len, 0)?;
        Ok(buffer)
    }

    pub fn copy_of(&mut self, gpu: &Gpu, values: &[T]) -> Result<&Buffer<T>> {
        let buffer = self.room(gpu, values.len())?;
        gpu.write(buffer, 0, values)?;
        Ok(buffer)
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, Buffer::len)
    }

    pub fn address(&self) -> DevicePtr {
        self.0.as_ref().map_or(DevicePtr::NULL, |buffer| buffer.at(0))
    }
}

/// The size for a working buffer that would like `wanted` bytes but must leave most of the memory to others.
pub(super) fn affordable(gpu: &Gpu, wanted: usize) -> Result<usize> {
    // Asking the driver costs more than a small job does.
    const NEGLIGIBLE: usize = 256 << 10;
    if wanted <= NEGLIGIBLE { Ok(wanted) } else { Ok(wanted.min(gpu.available_bytes()? / 8)) }
}

//! Rows of native `f32` or `f16` in a file, which any thread can read at any place.

use std::fs::File;

use bytemuck::Pod;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use crate::{
    Result,
    io::{positioned::read_at, unreadable},
    runtime::{Polled, memory},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Precision {
    F32,
    F16,
}

#[derive(Debug)]
pub struct MatrixFile {
    pub(crate) file: File,
    /// Where the values start.
    pub(crate) start: u64,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) precision: Precision,
}

impl MatrixFile {
    /// The size of its values.
    pub(crate) fn bytes(&self) -> usize {
        let value_bytes = if self.precision == Precision::F32 { size_of::<f32>() } else { size_of::<u16>() };
        self.rows * self.columns * value_bytes
    }

    /// Fills `target` with the values from index `first` on.
    pub(crate) fn read_as_f32(&self, first: usize, target: &mut [f32]) -> Result<()> {
        if self.precision == Precision::F32 {
            return self.read(first, target);
        }
        let mut bits = memory::zeroed::<u16>(target.len())?;
        self.read(first, &mut bits)?;
        bits.reinterpret_cast::<half::f16>().convert_to_f32_slice(target);
        Ok(())
    }

    /// All values as they are stored. `T` has their size.
    pub(crate) fn read_all<T: Pod + Send>(&self, workers: Polled) -> Result<Vec<T>> {
        const BYTES_PER_TASK: usize = 4 << 20;
        let mut values = memory::zeroed(self.rows * self.columns)?;
        workers
            .try_for_each_chunk(&mut values, BYTES_PER_TASK / size_of::<T>(), |first, part| self.read(first, part))?;
        Ok(values)
    }

    fn read<T: Pod>(&self, first: usize, target: &mut [T]) -> Result<()> {
        let offset = self.start + (first * size_of::<T>()) as u64;
        read_at(&self.file, bytemuck::cast_slice_mut(target), offset).map_err(|cause| unreadable(&cause))
    }
}

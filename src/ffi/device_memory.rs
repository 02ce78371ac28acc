//! The arguments of calls that take device memory. The header's opening comment has the rules.

use std::{borrow::Cow, ffi::c_void};

use bytemuck::Pod;

use super::{
    arguments,
    overlap::{Extent, Output},
};
use crate::{
    Result, Run,
    runtime::{
        cuda::{CallerArray, CallerStream},
        memory,
    },
};

/// An array that must be in device memory.
///
/// # Safety
/// The header's rules for device memory hold.
pub(super) unsafe fn device_array<T: Pod>(
    pointer: *const T,
    len: usize,
    stream: *mut c_void,
    name: &'static str,
) -> Result<CallerArray<T>> {
    arguments::check_array(pointer, len, name)?;
    // SAFETY: the requirements are the same.
    unsafe { CallerArray::new(pointer, len, CallerStream::new(stream), name) }
}

/// Where a call's rows are. With rows on a GPU, each of its other arrays may be on that GPU or in ordinary memory.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Host,
    Device { card: u32, stream: CallerStream },
}

impl Location {
    /// That of `rows`, once the work on their stream has ended.
    pub fn after_waiting_for<T: Pod>(rows: CallerArray<T>) -> Result<Self> {
        rows.wait()?;
        Ok(Self::Device { card: rows.card(), stream: rows.stream() })
    }

    /// `run` for a job on these rows.
    pub fn place<'a>(self, run: &Run<'a>) -> Result<Run<'a>> {
        match self {
            Self::Host => Ok(run.clone()),
            Self::Device { card, .. } => run.with_rows_on(card),
        }
    }

    /// The array, if it is in device memory.
    unsafe fn on_device<T: Pod>(
        self,
        pointer: *const T,
        len: usize,
        name: &'static str,
    ) -> Result<Option<CallerArray<T>>> {
        let Self::Device { card, stream } = self else { return Ok(None) };
        if pointer.is_null() || len == 0 {
            return Ok(None);
        }
        arguments::check_array(pointer, len, name)?;
        // SAFETY: the header's rules for device memory hold.
        let array = unsafe { CallerArray::if_on_device(pointer, len, stream, name) }?;
        array.map(|array| array.ensure_on(card).map(|()| array)).transpose()
    }

    /// An input array.
    ///
    /// # Safety
    /// As for [`arguments::slice`], or the header's rules for device memory hold.
    pub unsafe fn input<'a, T: Pod>(self, pointer: *const T, len: usize, name: &'static str) -> Result<Cow<'a, [T]>> {
        // SAFETY: the requirements are the same.
        unsafe {
            match self.on_device(pointer, len, name)? {
                Some(array) => array.download().map(Cow::Owned),
                None => arguments::slice(pointer, len, name).map(Cow::Borrowed),
            }
        }
    }

    /// An input array that the caller may leave out.
    ///
    /// # Safety
    /// As for [`input`](Self::input).
    pub unsafe fn optional_input<'a, T: Pod>(
        self,
        pointer: *const T,
        len: usize,
        name: &'static str,
    ) -> Result<Option<Cow<'a, [T]>>> {
        // SAFETY: the requirements are the same.
        (!pointer.is_null()).then(|| unsafe { self.input(pointer, len, name) }).transpose()
    }

    /// Copies `values` to an output array that the caller may leave out.
    ///
    /// # Safety
    /// As for [`arguments::copy_out`], or the header's rules for device memory hold.
    pub unsafe fn copy_out<T: Pod>(self, values: &[T], pointer: *mut T, name: &'static str) -> Result<()> {
        // SAFETY: the requirements are the same.
        unsafe {
            match self.on_device(pointer, values.len(), name)? {
                Some(array) => array.upload(values),
                None => arguments::copy_out(values, pointer, name),
            }
        }
    }

    /// An output array for a job to fill, which the caller may leave out.
    ///
    /// # Safety
    /// As for [`Output::new`], or the header's rules for device memory hold.
    pub unsafe fn output<T: Pod>(
        self,
        pointer: *mut T,
        len: usize,
        name: &'static str,
        others: &[Extent],
    ) -> Result<Results<T>> {
        // SAFETY: the requirements are the same.
        unsafe {
            Ok(match self.on_device(pointer, len, name)? {
                Some(array) => Results::Device(array, memory::zeroed(len)?),
                None => Results::Host(Output::new(pointer, len, name, others)?),
            })
        }
    }
}

/// An [`Output`] in either memory.
pub(super) enum Results<T> {
    Host(Output<T>),
    /// The array, and what the job fills in its place.
    Device(CallerArray<T>, Vec<T>),
}

impl<T: Pod> Results<T> {
    pub fn extent(&self) -> Extent {
        match self {
            Self::Host(output) => output.extent(),
            Self::Device(..) => 0..0,
        }
    }

    pub fn buffer(&mut self) -> Option<&mut [T]> {
        match self {
            Self::Host(output) => output.buffer(),
            Self::Device(_, values) => Some(values),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Host(output) => output.finish(),
            Self::Device(array, values) => array.upload(&values)?,
        }
        Ok(())
    }
}

//! Outputs that share memory with other arguments, as when results are to replace the values that they come from.
//!
//! Rust may not write to memory that it is also reading, so a job fills a copy of such an output.

use std::{ops::Range, ptr};

use super::arguments;
use crate::{Result, runtime::memory};

/// The addresses that an array takes.
pub(super) type Extent = Range<usize>;

pub(super) fn extent<T>(array: *const [T]) -> Extent {
    array.addr()..array.addr().saturating_add(array.len().saturating_mul(size_of::<T>()))
}

pub(super) fn overlap(first: &Extent, second: &Extent) -> bool {
    first.start < second.end && second.start < first.end
}

/// An output array, which the caller may leave out.
pub(super) struct Output<T> {
    array: *mut [T],
    copy: Option<Vec<T>>,
}

impl<T: Copy> Output<T> {
    /// # Safety
    /// `pointer` is null or points to `len` elements. Until [`finish`](Self::finish) they are used only within `others`,
    /// and from then on not at all.
    pub unsafe fn new(pointer: *mut T, len: usize, name: &str, others: &[Extent]) -> Result<Self> {
        let len = if pointer.is_null() { 0 } else { len };
        // SAFETY: the caller's promise.
        let before = unsafe { arguments::slice(pointer, len, name) }?;
        let is_shared = others.iter().any(|other| overlap(other, &extent(before)));
        // A job may leave some of the values as they were.
        let copy = is_shared.then(|| memory::copied(before)).transpose()?;
        Ok(Self { array: ptr::slice_from_raw_parts_mut(pointer, len), copy })
    }

    pub fn extent(&self) -> Extent {
        extent(self.array)
    }

    /// What the job fills, unless it has been left out.
    pub fn room(&mut self) -> Option<&mut [T]> {
        match &mut self.copy {
            Some(copy) => Some(copy),
            None if self.array.is_null() => None,
            None if self.array.is_empty() => Some(&mut []),
            // SAFETY: `new` has checked the array, and nothing else uses it.
            None => Some(unsafe { &mut *self.array }),
        }
    }

    /// Puts the results in place.
    pub fn finish(self) {
        if let Some(copy) = self.copy {
            // SAFETY: `new` has checked the array, and the other arguments are no longer in use.
            unsafe { ptr::copy_nonoverlapping(copy.as_ptr(), self.array.cast(), copy.len()) };
        }
    }
}

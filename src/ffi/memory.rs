//! Bytes that the caller comes to own.

use std::{ffi::c_void, ptr};

use super::arguments;
use crate::{Result, error::ensure};

/// Checks an out-parameter and sets it to null, which is what it holds if the call fails.
///
/// # Safety
/// As for [`arguments::output`].
pub(super) unsafe fn owned_output<'a, T>(bytes: *mut *mut T, name: &str) -> Result<&'a mut *mut T> {
    // SAFETY: the caller's promise is the one that `output` needs.
    Ok(unsafe { arguments::output(bytes, name) }?.write(ptr::null_mut()))
}

/// A copy for `kw_free`, with a NUL after it.
pub(super) fn hand_over<T>(bytes: Vec<u8>) -> Result<*mut T> {
    // SAFETY: the copy has room for the bytes and the NUL.
    unsafe {
        let copy = libc::calloc(bytes.len() + 1, 1).cast::<u8>();
        ensure!(!copy.is_null(), OutOfMemory, "cannot allocate {} bytes of host memory", bytes.len());
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        Ok(copy.cast())
    }
}

/// Releases text or bytes that a function has handed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_free(bytes: *mut c_void) {
    // SAFETY: they are null or came from `hand_over`.
    unsafe { libc::free(bytes) }
}

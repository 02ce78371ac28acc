//! Bytes that the caller comes to own, and releases with `kw_free`.

use std::ffi::{c_char, c_void};

use super::arguments;
use crate::{Result, error::ensure, io::text::nul_terminated};

/// Copies `bytes` to the C heap, with a NUL after them.
pub(super) fn copy_for_caller<T>(bytes: &[u8]) -> Result<*mut T> {
    // SAFETY: `calloc` takes any size.
    let copy = unsafe { libc::calloc(bytes.len() + 1, 1) }.cast::<u8>();
    ensure!(!copy.is_null(), OutOfMemory, "cannot allocate {} bytes of host memory", bytes.len());

    // SAFETY: the new allocation is longer than `bytes`.
    unsafe { copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    Ok(copy.cast())
}

/// Gives the caller a list of texts, each ended by a NUL, and the length of them all.
pub(super) unsafe fn give_texts<T: IntoIterator<Item: AsRef<str>>>(
    text: *mut *mut c_char,
    length: *mut usize,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    // SAFETY: the header's rules for pointers hold.
    let (text, length) = unsafe { (arguments::owned_output(text, "text")?, arguments::output(length, "length")?) };
    let bytes = nul_terminated(make()?)?;
    *text = copy_for_caller(&bytes)?;
    length.write(bytes.len());
    Ok(())
}

/// Releases text or bytes that a function has returned for the caller to own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_free(bytes: *mut c_void) {
    // SAFETY: they are null or came from `copy_for_caller`.
    unsafe { libc::free(bytes) }
}

//! Text that the caller comes to own.

use std::{
    ffi::{CString, c_char},
    ptr,
};

use crate::{Result, error::error, ffi::arguments, runtime::memory};

/// Checks an out-parameter and sets it to null, which is what it holds if the call fails.
///
/// # Safety
/// As for [`arguments::output`].
pub(super) unsafe fn text_output<'a>(text: *mut *mut c_char, name: &str) -> Result<&'a mut *mut c_char> {
    // SAFETY: the caller's promise is the one that `output` needs.
    Ok(unsafe { arguments::output(text, name) }?.write(ptr::null_mut()))
}

pub(super) fn hand_over(mut text: Vec<u8>) -> Result<*mut c_char> {
    memory::reserve(&mut text, 1)?;
    CString::new(text).map(CString::into_raw).map_err(|_| error!(Internal, "a text holds a NUL"))
}

/// Releases text from kw_svm_model_to_memory or kw_svm_grid_search, which must not have been changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_text_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `hand_over`, and has its old length by the caller's word.
        drop(unsafe { CString::from_raw(text) });
    }
}

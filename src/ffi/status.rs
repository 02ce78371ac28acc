//! Status codes, each thread's last error, and the library's version.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    thread::LocalKey,
};

use crate::{Error, ErrorKind, Result, guard::catch};

/// Changes only if a program built against an earlier header would stop working.
pub const KW_ABI_VERSION: u32 = 1;

/// The outcome of a call. Later releases may add kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum kw_status {
    /// Success.
    KW_OK = 0,
    /// An argument is NULL or out of range, or the call is not allowed now.
    KW_INVALID_ARGUMENT = 1,
    /// A file or a stored object is malformed.
    KW_INVALID_DATA = 2,
    /// Reading or writing failed.
    KW_IO = 3,
    /// The job does not fit in host memory, device memory or the caller's cap.
    KW_OUT_OF_MEMORY = 4,
    /// A GPU was asked for and none can be used.
    KW_NO_DEVICE = 5,
    /// The GPU or its driver failed.
    KW_DEVICE = 6,
    /// A callback asked to stop.
    KW_CANCELLED = 7,
    /// The job passes a documented limit.
    KW_LIMIT = 8,
    /// A fault in Kernwerk itself.
    KW_INTERNAL = 9,
}

impl From<ErrorKind> for kw_status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::InvalidArgument => Self::KW_INVALID_ARGUMENT,
            ErrorKind::InvalidData => Self::KW_INVALID_DATA,
            ErrorKind::Io => Self::KW_IO,
            ErrorKind::OutOfMemory => Self::KW_OUT_OF_MEMORY,
            ErrorKind::NoDevice => Self::KW_NO_DEVICE,
            ErrorKind::Device => Self::KW_DEVICE,
            ErrorKind::Cancelled => Self::KW_CANCELLED,
            ErrorKind::Limit => Self::KW_LIMIT,
            ErrorKind::Internal => Self::KW_INTERNAL,
        }
    }
}

/// A C string that a thread's caller may keep reading until the slot is next set.
pub(super) type TextSlot = LocalKey<RefCell<Option<CString>>>;

thread_local! {
    static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

pub(super) fn set_text(slot: &'static TextSlot, text: Option<&str>) {
    let text = text.and_then(|text| CString::new(text.replace('\0', "\\0")).ok());
    // A thread that is being torn down has nobody left to ask.
    let _ = slot.try_with(|slot| slot.replace(text));
}

pub(super) fn text_of(slot: &'static TextSlot) -> *const c_char {
    slot.try_with(|slot| slot.borrow().as_ref().map(|text| text.as_ptr())).ok().flatten().unwrap_or(c"".as_ptr())
}

/// Runs an export's body behind the guard, and leaves its outcome in the thread's last error.
pub(super) fn recorded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    set_text(&LAST_ERROR, None);
    let outcome = catch(body);
    set_text(&LAST_ERROR, outcome.as_ref().err().map(Error::to_string).as_deref());
    outcome
}

/// The body of every export that returns a status.
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> kw_status {
    recorded(body).map_or_else(|error| error.kind().into(), |()| kw_status::KW_OK)
}

/// The KW_ABI_VERSION that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn kw_abi_version() -> u32 {
    KW_ABI_VERSION
}

/// The release of the library, such as "1.2.3". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn kw_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last call failed, or "" if it succeeded. Valid until the thread's next call that returns a status.
#[unsafe(no_mangle)]
pub extern "C" fn kw_last_error() -> *const c_char {
    text_of(&LAST_ERROR)
}

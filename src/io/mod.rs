//! Readers and writers of files that belong to no engine: text, `.npy`, pictures and atomic output.
//!
//! Input comes from a [`Source`]. [`text`] decodes it, or [`npy`] and [`raw`] read it as binary numbers. Output
//! goes through an [`AtomicFile`].

mod atomic;
pub mod csv;
mod draft;
mod identity;
pub(crate) mod json;
pub(crate) mod matrix_file;
pub mod npy;
#[cfg(feature = "cli")]
pub mod picture;
pub(crate) mod positioned;
pub mod raw;
mod source;
pub(crate) mod svg;
pub mod text;
#[cfg(windows)]
pub(crate) mod windows;

#[cfg(unix)]
pub(crate) use std::fs::rename as replace;
use std::path::Path;

pub use atomic::AtomicFile;
pub use draft::{discard_drafts_for_good, track_drafts};
pub use identity::FileIdentity;
pub use source::Source;
pub(crate) use source::refuse_compressed;
#[cfg(windows)]
pub(crate) use windows::replace;

use crate::Error;

/// Whether `path` is `-`, which stands for stdin or stdout on a command line.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The error for a failed read from a source whose name the caller adds.
pub(crate) fn unreadable(cause: &std::io::Error) -> Error {
    Error::io("read", Path::new("the data"), cause)
}

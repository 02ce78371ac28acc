//! Readers and writers of files.

mod atomic;
pub mod csv;
mod draft;
pub mod lac;
pub mod libsvm;
pub mod npy;
#[cfg(feature = "cli")]
pub mod picture;
pub mod points;
pub(crate) mod positioned;
pub mod raw;
pub mod scatter;
mod source;
mod svg;
pub mod text;

pub use atomic::AtomicFile;
pub use draft::{discard_drafts_for_good, track_drafts};
pub use source::Source;

/// The error for a failed read from a source whose name the caller adds.
fn unreadable(cause: &std::io::Error) -> crate::Error {
    crate::Error::io("read", "the data".as_ref(), cause)
}

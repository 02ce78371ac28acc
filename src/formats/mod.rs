//! Readers and writers of files.

mod atomic;
pub mod text;

pub use atomic::AtomicFile;

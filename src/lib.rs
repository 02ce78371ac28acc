//! Compute engines that use an NVIDIA GPU where there is one, and all CPU cores where there is not.
//!
//! Every engine takes a [`Run`], which says where and how a job runs. [`last_placement`] tells where it did run.

#![warn(missing_docs)]

pub mod blocks;
pub mod cluster;
mod error;
mod ffi;
pub mod field;
mod jni;
pub mod lac;
pub mod nqueens;
pub mod report;
mod runtime;
pub mod svm;
pub mod table;

// Serves the command line and the companion libraries. It is outside the compatibility promise.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod io;

pub use error::{Error, ErrorKind, Result};
pub use runtime::{Device, GpuInfo, Placement, Progress, Run, gpus, last_placement};

/// Serves the command line and the companion libraries. It is outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::runtime::guard::catch;
    pub use crate::runtime::memory::{collect, copied, reserve};
    pub use crate::runtime::{Workers, lock, setup_time, simd::Simd};
}

/// The release of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

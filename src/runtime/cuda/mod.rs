//! A thin, checked layer over the CUDA driver. Nothing here needs a CUDA toolkit.

mod api;
mod arguments;
mod buffer;
mod caller_array;
mod context;
mod driver;
mod event;
mod kernel;
mod launch;
mod loader;
mod module;
mod pinned;
mod pointer;
#[cfg(test)]
mod ptx_check;
mod receipts;
mod scratch;
mod staging;
mod stream;
mod transfer;
mod watchdog;

pub(crate) use arguments::{Arguments, Parameter, kernel_arguments};
pub(crate) use buffer::Buffer;
pub(crate) use caller_array::{CallerArray, CallerStream};
pub use context::setup_time;
pub(super) use context::start_in_background;
pub use driver::gpus;
pub(crate) use event::Event;
pub(crate) use kernel::CudaKernel;
pub(crate) use launch::Launch;
pub(crate) use module::{Fatbin, Module, Variant, module};
pub(crate) use pinned::{LockedPages, Pinned};
pub(crate) use pointer::{DevicePointer, Untyped};
pub(crate) use receipts::Receipts;
pub(crate) use scratch::Scratch;
pub(crate) use stream::Gpu;
pub(crate) use watchdog::{Cuts, next_launch_size};

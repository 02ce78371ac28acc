//! What every engine stands on: devices, threads, memory, progress and cancelling.

pub(crate) mod cuda;
mod device;
mod exclusive;
mod fallback;
mod fork;
pub(crate) mod guard;
pub(crate) mod memory;
mod placement;
mod polled;
mod pool;
mod run;
pub(crate) mod simd;
pub(crate) mod threads;
mod watch;
#[cfg(windows)]
mod windows;
mod workers;

pub(crate) use cuda::Gpu;
pub use cuda::{gpus, setup_time};
pub(crate) use device::usable_memory_bytes;
pub use device::{Device, GpuInfo};
pub(crate) use exclusive::Exclusive;
pub(crate) use fallback::{BackendState, Placeable, Placed};
pub use placement::{Placement, last_placement};
pub(crate) use polled::Polled;

pub use run::{Progress, Run};
pub(crate) use watch::Watch;
pub use workers::Workers;

/// Locks `mutex` even after a panic. For data that is valid between any two statements.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// As [`lock`], for one of many readers.
pub(crate) fn read_lock<T>(shared: &std::sync::RwLock<T>) -> std::sync::RwLockReadGuard<'_, T> {
    shared.read().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// As [`lock`], for the one writer.
pub(crate) fn write_lock<T>(shared: &std::sync::RwLock<T>) -> std::sync::RwLockWriteGuard<'_, T> {
    shared.write().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The value of an environment variable, unless it is unset or blank.
fn setting(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

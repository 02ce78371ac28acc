//! The options that every job takes.

use std::{
    ffi::{c_char, c_void},
    ops::ControlFlow,
    ptr,
};

use super::arguments::{self, Growable};
use crate::{Progress, Result, Run};

/// Hears how far a job has come, and returns false to cancel it. `fraction` runs from 0 to 1. `seconds_left` is an
/// estimate, and negative until there is one.
pub type kw_progress_fn = Option<unsafe extern "C" fn(user: *mut c_void, fraction: f64, seconds_left: f64) -> bool>;

/// Where and how a job runs. Zero is the default of every field but `size`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_run {
    /// sizeof(kw_run).
    pub size: usize,
    /// "auto", "cpu", "cuda" or "cuda:N". NULL follows KERNWERK_DEVICE, and means "auto" if that is unset.
    pub device: *const c_char,
    /// The number of CPU threads, or 0 for one for each core. KERNWERK_THREADS caps it.
    pub threads: usize,
    /// The most bytes that the job may take on its GPU, or for its caches and tables on the CPU. 0 means no cap.
    pub memory_limit: u64,
    /// Called now and then while the job runs.
    pub progress: kw_progress_fn,
    /// Passed to `progress`.
    pub user: *mut c_void,
}

impl Default for kw_run {
    fn default() -> Self {
        let size = size_of::<Self>();
        Self { size, device: ptr::null(), threads: 0, memory_limit: 0, progress: None, user: ptr::null_mut() }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_run {
    const FIRST_SIZE: usize = arguments::end_of!(user);
}

/// Calls `job` with the [`Run`] that `run` describes.
///
/// # Safety
/// `run` is null or a `kw_run` whose pointers are valid for the call.
pub(super) unsafe fn with_run<T>(run: *const kw_run, job: impl FnOnce(&Run<'_>) -> Result<T>) -> Result<T> {
    // SAFETY: the caller's promise is the one that `options` needs.
    let options = unsafe { arguments::options(run, "run") }?;
    let forward = options.progress.map(|callback| {
        move |progress: Progress| {
            let seconds_left = progress.time_left.map_or(-1.0, |time| time.as_secs_f64());
            // SAFETY: the callback and its `user` are valid for the call.
            let go_on = unsafe { callback(options.user, progress.fraction, seconds_left) };
            if go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    });
    let mut run = Run::new().threads(options.threads).memory_limit(options.memory_limit);
    if !options.device.is_null() {
        // SAFETY: it is a C string by the caller's word.
        run = run.device(unsafe { arguments::text(options.device, "run->device") }?.parse()?);
    }
    if let Some(forward) = &forward {
        run = run.progress(forward);
    }
    job(&run)
}

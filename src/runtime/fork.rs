//! Notices that the process has forked: the child has neither the pool's threads nor a usable CUDA driver.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// A number that is greater in a forked child than it was in the parent.
pub(super) fn generation() -> u32 {
    // No `Once`: a child forked while another thread held it would wait for ever.
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.load(Relaxed) && !WATCHING.swap(true, Relaxed) {
        watch();
    }
    FORKS.load(Relaxed)
}

#[cfg(unix)]
fn watch() {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only touches an atomic, which is allowed after a fork, and the library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

#[cfg(not(unix))]
fn watch() {}

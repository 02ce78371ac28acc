//! Turns Ctrl-C and a request to terminate into a cancellation, for commands that have something to save.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static REQUESTED: AtomicBool = AtomicBool::new(false);

extern "C" fn note(signal: libc::c_int) {
    REQUESTED.store(true, Relaxed);
    // SAFETY: `signal` may be called in a handler. A second signal then ends the process at once.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

pub fn listen() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler only does what handlers may.
        unsafe { libc::signal(signal, note as extern "C" fn(_) as libc::sighandler_t) };
    }
}

pub fn was_requested() -> bool {
    REQUESTED.load(Relaxed)
}

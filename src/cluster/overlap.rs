//! Reading or uploading the next piece of input while the last one is worked on.

use std::{sync::Mutex, thread};

use crate::{
    Result,
    error::error,
    guard::catch,
    runtime::{lock, threads},
};

/// Runs `ahead` on a thread of its own while this one runs `work`. If the system refuses the
/// thread, `ahead` runs afterwards.
pub(crate) fn overlap<A: Send, W>(
    ahead: impl FnOnce() -> Result<A> + Send,
    work: impl FnOnce() -> W,
) -> (Result<A>, W) {
    let ahead = Mutex::new(Some(ahead));
    let run_ahead = || {
        let task = lock(&ahead).take();
        catch(task.ok_or_else(|| error!(Internal, "a task ran twice"))?)
    };
    thread::scope(|scope| {
        let helper = threads::spawn_scoped(scope, "kernwerk-input", run_ahead);
        let done = work();
        let prepared = match helper {
            Ok(helper) => helper.join().unwrap_or_else(|_| Err(error!(Internal, "a helper thread failed"))),
            Err(_) => run_ahead(),
        };
        (prepared, done)
    })
}

//! The lock around a handle that foreign callers may share between threads.

use std::sync::{
    Mutex, TryLockError,
    atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed},
};

use super::fork;
use crate::{
    Result,
    error::{ensure, error},
};

/// Lets one call at a time use a value. Where a plain mutex would hang, the call fails instead.
pub(crate) struct Exclusive<T> {
    value: Mutex<T>,
    holder: AtomicUsize,
    holders_generation: AtomicU32,
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

struct Holding<'a>(&'a AtomicUsize);

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

impl<T> Exclusive<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: AtomicUsize::new(0), holders_generation: AtomicU32::new(0) }
    }

    pub(crate) fn with<R, E: From<crate::Error>>(&self, body: impl FnOnce(&mut T) -> Result<R, E>) -> Result<R, E> {
        let generation = fork::generation();
        let locked = match self.value.try_lock() {
            Ok(value) => Some(value),
            Err(TryLockError::Poisoned(_)) => None,
            Err(TryLockError::WouldBlock) => {
                let holder = self.holder.load(Relaxed);
                ensure!(holder != this_thread(), InvalidArgument, "a callback may not use the object that called it");
                ensure!(
                    holder == 0 || self.holders_generation.load(Relaxed) == generation,
                    InvalidArgument,
                    "another thread was using this object when the process forked"
                );
                self.value.lock().ok()
            }
        };
        let mut value = locked.ok_or_else(|| error!(Internal, "this object is unusable after an internal error"))?;
        self.holders_generation.store(generation, Relaxed);
        self.holder.store(this_thread(), Relaxed);
        let _holding = Holding(&self.holder);
        body(&mut value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn re_entry_is_an_error_and_leaves_the_value_usable() {
        let shared = Exclusive::new(1);
        let error = shared.with(|_| shared.with(|_| Ok::<_, Error>(()))).unwrap_err();
        assert!(error.to_string().contains("callback"));
        assert_eq!(shared.with(|value| Ok::<_, Error>(*value)), Ok(1));
    }
}

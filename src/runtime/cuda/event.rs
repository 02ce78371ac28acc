//! Marks in a stream, for the host or another stream to wait on.

use std::ptr;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream};

use super::{Gpu, context::Context, driver::call};
use crate::Result;

/// A point in a stream. One that was never recorded counts as passed.
pub(crate) struct Event {
    context: &'static Context,
    handle: CUevent,
}

// SAFETY: the driver's events may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: as for `Send`.
unsafe impl Sync for Event {}

impl Gpu {
    pub(crate) fn event(&self) -> Result<Event> {
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        self.enter(|_| unsafe { call!(cuEventCreate(&mut handle, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)) })?;
        Ok(Event { context: self.context(), handle })
    }

    /// Moves `event` to the end of what is queued now.
    pub(crate) fn record(&self, event: &Event) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        self.enter(|stream| unsafe { call!(cuEventRecord(event.handle, stream)) })
    }
}

impl Event {
    /// Blocks this thread until the event has passed.
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        self.context.enter(|| unsafe { call!(cuEventSynchronize(self.handle)) })
    }

    /// Makes what `later` gets from now on wait for what `earlier` has now. The host does not wait.
    ///
    /// # Safety
    /// Both are streams, and the event's context is current.
    pub(super) unsafe fn order(&self, earlier: CUstream, later: CUstream) -> Result<()> {
        // SAFETY: the event is alive, and the caller vouches for the streams.
        unsafe {
            call!(cuEventRecord(self.handle, earlier))?;
            call!(cuStreamWaitEvent(later, self.handle, 0))
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and the driver keeps a pending one until it has passed.
        let _ = self.context.enter(|| unsafe { call!(cuEventDestroy_v2(self.handle)) });
    }
}

//! Recorded sequences of launches, which replay for a fraction of their launch cost.

use std::ptr;

use cudarc::driver::sys::{CUgraphExec, CUstreamCaptureMode};

use super::{Gpu, driver::call};
use crate::Result;

pub(crate) struct Graph {
    gpu: Gpu,
    handle: CUgraphExec,
}

// SAFETY: a graph may move between threads. It is not `Sync`, since the driver does not lock it.
unsafe impl Send for Graph {}

impl Gpu {
    /// Records what `queue` puts on this stream, without running it. `queue` must not wait, allocate or free.
    pub(crate) fn capture(&self, queue: impl FnOnce() -> Result<()>) -> Result<Graph> {
        let (mut graph, mut handle) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the pointers are to live handles, the capture is always ended, and the graph is destroyed once.
        self.enter(|stream| unsafe {
            call!(cuStreamBeginCapture_v2(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))?;
            let queued = queue();
            let ended = call!(cuStreamEndCapture(stream, &mut graph));
            let built = queued.and(ended).and_then(|()| call!(cuGraphInstantiateWithFlags(&mut handle, graph, 0)));
            if !graph.is_null() {
                let _ = call!(cuGraphDestroy(graph));
            }
            built
        })?;
        Ok(Graph { gpu: self.clone(), handle })
    }
}

impl Graph {
    /// Queues the recorded work.
    ///
    /// # Safety
    /// What made each recorded launch sound must still hold.
    pub(crate) unsafe fn replay(&self) -> Result<()> {
        // SAFETY: the graph and the stream are alive, and the caller vouches for the launches.
        self.gpu.enter(|stream| unsafe { call!(cuGraphLaunch(self.handle, stream)) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is ours, and the driver keeps a running one until it ends.
        let _ = self.gpu.enter(|_| unsafe { call!(cuGraphExecDestroy(self.handle)) });
    }
}

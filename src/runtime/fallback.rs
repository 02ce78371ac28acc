//! The fall-back to the CPU: under `auto`, a job that its GPU fails or cannot hold starts again there.

use super::{Device, Gpu, Placement, Run};
use crate::{Error, ErrorKind, Result};

/// The device that has been chosen for a job.
struct Target {
    /// `None` stands for the CPU.
    gpu: Option<Gpu>,
    placement: Placement,
}

impl Target {
    fn choose(run: &Run<'_>, worth_gpu: bool) -> Result<Self> {
        let (gpu, placement) = run.locate(worth_gpu)?;
        Ok(Self { gpu, placement })
    }

    /// Runs `job` on this device. If the CPU may mend a failure, this becomes the CPU and `job` runs again.
    fn attempt<T>(&mut self, run: &Run<'_>, mut job: impl FnMut(Option<&Gpu>) -> Result<T>) -> Result<T> {
        match job(self.gpu.as_ref()) {
            Err(error) if self.gpu.is_some() && cpu_may_take_over(run, &error) => {
                *self = Self { gpu: None, placement: Placement::cpu(&error.to_string()) };
                self.placement.record();
                job(None)
            }
            outcome => outcome,
        }
    }
}

fn cpu_may_take_over(run: &Run<'_>, error: &Error) -> bool {
    let gpu_is_at_fault = matches!(error.kind(), ErrorKind::Device | ErrorKind::NoDevice | ErrorKind::OutOfMemory);
    gpu_is_at_fault && run.requested_device() == Ok(Device::Auto)
}

impl Run<'_> {
    /// Chooses a device and runs `job` on it, falling back to the CPU. `None` stands for the CPU.
    pub(crate) fn execute<T>(&self, worth_gpu: bool, job: impl FnMut(Option<&Gpu>) -> Result<T>) -> Result<T> {
        Target::choose(self, worth_gpu)?.attempt(self, job)
    }
}

/// An engine's trait object, which has an implementation for each device.
pub(crate) trait Placeable {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>>;
    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>>;
}

/// What a back end holds when a step starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BackendState {
    /// What the previous step left in it.
    Kept,
    /// Nothing: it replaces one whose GPU failed or was reset.
    Fresh,
}

/// A back end for a job of many steps, which the CPU can take over at any of them.
///
/// So the back ends must give the same bits, and all that lasts between steps must also be on the host.
pub(crate) struct Placed<B: ?Sized> {
    pub backend: Box<B>,
    target: Target,
}

impl<B: Placeable + ?Sized> Placed<B> {
    pub(crate) fn new(run: &Run<'_>, worth_gpu: bool) -> Result<Self> {
        Self::on(run, Target::choose(run, worth_gpu)?)
    }

    /// A second back end on the same device, whose uploads can overlap this one's work.
    pub(crate) fn on_side_stream(&self, run: &Run<'_>) -> Result<Self> {
        let gpu = self.target.gpu.as_ref().map(Gpu::side_stream).transpose()?;
        Self::on(run, Target { gpu, placement: self.target.placement.clone() })
    }

    fn on(run: &Run<'_>, mut target: Target) -> Result<Self> {
        let backend = target.attempt(run, |gpu| match gpu {
            Some(gpu) => B::on_gpu(gpu.clone()),
            None => B::on_cpu(run),
        })?;
        Ok(Self { backend, target })
    }

    pub(crate) fn device(&self) -> Device {
        self.target.placement.device()
    }

    pub(crate) fn is_gpu(&self) -> bool {
        self.target.gpu.is_some()
    }

    /// Waits for the work that a failed step may have left queued on a GPU.
    pub(crate) fn settle(&self) {
        if let Some(gpu) = &self.target.gpu {
            // The step's own error is the one to report.
            let _ = gpu.synchronize();
        }
    }

    /// Makes this the thread's last placement.
    pub(crate) fn record(&self) {
        self.target.placement.record();
    }

    /// Runs `step`, falling back to the CPU.
    pub(crate) fn perform<T>(
        &mut self,
        run: &Run<'_>,
        mut step: impl FnMut(&mut B, BackendState) -> Result<T>,
    ) -> Result<T> {
        let mut state = BackendState::Kept;
        if self.target.gpu.as_ref().is_some_and(Gpu::was_reset) {
            *self = Self::new(run, true)?;
            state = BackendState::Fresh;
        }
        self.record();

        let started_on_gpu = self.is_gpu();
        self.target.attempt(run, |gpu| {
            if started_on_gpu && gpu.is_none() {
                self.backend = B::on_cpu(run)?;
                state = BackendState::Fresh;
            }
            step(&mut self.backend, state)
        })
    }
}

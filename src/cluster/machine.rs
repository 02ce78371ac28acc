//! The back end of a job. All back ends give the same bits, so under `auto` the CPU can take over at any step.

use crate::{Placement, Result, Run, runtime::Gpu};

/// A kind of back end: a trait object with an implementation for each device.
pub(crate) trait Placed {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>>;
    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>>;
}

/// A run's device, threads and memory cap, for a handle to keep.
pub(crate) struct Settings(Run<'static>);

// SAFETY: only a callback ties a run to its thread, and `without_progress` leaves none.
unsafe impl Send for Settings {}

impl Settings {
    pub fn of(run: &Run<'_>) -> Self {
        Self(run.without_progress())
    }

    pub fn run(&self) -> &Run<'static> {
        &self.0
    }
}

pub(crate) struct Machine<B: ?Sized> {
    pub backend: Box<B>,
    placement: Placement,
    gpu: Option<Gpu>,
}

impl<B: Placed + ?Sized> Machine<B> {
    pub fn place(run: &Run<'_>, worth_gpu: bool) -> Result<Self> {
        let (gpu, placement) = run.locate(worth_gpu)?;
        Self::on(run, gpu, placement)
    }

    /// A second machine on the same device, whose uploads can overlap this one's work.
    pub fn twin(&self, run: &Run<'_>) -> Result<Self> {
        Self::on(run, self.gpu.as_ref().map(Gpu::side_stream).transpose()?, self.placement.clone())
    }

    fn on(run: &Run<'_>, gpu: Option<Gpu>, placement: Placement) -> Result<Self> {
        match gpu.clone().map_or_else(|| B::on_cpu(run), B::on_gpu) {
            Err(error) if gpu.is_some() && run.falls_back_after(&error) => {
                Self::on(run, None, Placement::cpu(&error.to_string()))
            }
            backend => Ok(Self { backend: backend?, placement, gpu }),
        }
    }

    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Makes this the thread's last placement.
    pub fn record(&self) {
        self.placement.record();
    }

    /// Runs `job`, and again on the CPU where that may mend a failure. Its second argument says that the back end is
    /// new, and has loaded nothing.
    pub fn perform<T>(&mut self, run: &Run<'_>, mut job: impl FnMut(&mut B, bool) -> Result<T>) -> Result<T> {
        // All that lasts between jobs is on the host, so a reset of the device loses nothing.
        let was_reset = self.gpu.as_ref().is_some_and(Gpu::was_reset);
        if was_reset {
            *self = Self::place(run, true)?;
        }
        self.record();
        match job(&mut self.backend, was_reset) {
            Err(error) if self.is_gpu() && run.falls_back_after(&error) => {
                *self = Self::on(run, None, Placement::cpu(&error.to_string()))?;
                self.record();
                job(&mut self.backend, true)
            }
            outcome => outcome,
        }
    }
}

//! How a job runs: its device, threads, memory cap and progress callback.

use std::{
    cell::Cell,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use super::{Device, Gpu, Placement, Polled, Workers, cuda, polled::Poll, setting};
use crate::{Error, Result, error::error};

/// Starting the driver and a context takes about this long.
const CUDA_START_SECONDS: f64 = 0.3;
/// A callback may be slow, so it is called no more often than this.
const REPORT_INTERVAL: Duration = Duration::from_millis(20);
/// A phase that has no progress to report gives the callback a chance to cancel after a silence of this length.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The estimated share of the work that is done, from 0 to 1.
    pub fraction: f64,
    /// The estimated time left, once there is a rate to go by.
    pub time_left: Option<Duration>,
}

/// Where and how a job runs. The default follows `KERNWERK_DEVICE` and `KERNWERK_THREADS`.
///
/// Its callback need not be thread-safe, so a run stays on the thread that made it.
///
/// ```
/// use kernwerk::{Device, Run};
/// let run = Run::new().device(Device::Cpu).threads(4);
/// ```
#[derive(Clone, Default)]
pub struct Run<'a> {
    device: Option<Device>,
    threads: usize,
    memory_limit: u64,
    gpu_at_any_size: bool,
    progress: Option<&'a dyn Fn(Progress) -> ControlFlow<()>>,
    pace: Cell<Option<Pace>>,
    /// The time of the latest report or, before any, of the first poll.
    silent_since: Cell<Option<Instant>>,
    latest_fraction: Cell<f64>,
}

/// The first report of a job, from which its rate is measured, and the time of the latest.
#[derive(Clone, Copy)]
struct Pace {
    first: Instant,
    first_fraction: f64,
    latest: Instant,
}

impl<'a> Run<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the device, whatever `KERNWERK_DEVICE` says.
    pub fn device(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    /// Sets the number of CPU threads; 0 means one for each core. `KERNWERK_THREADS` caps it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Caps the bytes that the job takes on its GPU, or for its caches and tables on the CPU; 0 means no cap.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// Calls `callback` on the calling thread while the job runs. `Break` cancels the job.
    pub fn progress(self, callback: &'a dyn Fn(Progress) -> ControlFlow<()>) -> Self {
        Self { progress: Some(callback), ..self }
    }

    /// The run of the original GPU entry points, for which `auto` takes a GPU however small the job is.
    #[doc(hidden)]
    pub fn gpu_at_any_size(self) -> Self {
        Self { gpu_at_any_size: true, ..self }
    }

    /// The CPU threads of this run.
    #[doc(hidden)]
    pub fn workers(&self) -> Result<Workers> {
        Workers::new(self.threads)
    }

    /// Its threads, for loops that its callback can cancel.
    pub(crate) fn polled(&self) -> Result<Polled<'_>> {
        Ok(Polled::new(self.workers()?, self))
    }

    /// Starts CUDA in the background if [`place`](Self::place) would use it, so that a file can be read meanwhile.
    #[doc(hidden)]
    pub fn start_gpu_early(&self, worth_gpu: bool) {
        match self.requested_device() {
            Ok(Device::Cuda(index)) => cuda::start_in_background(Some(index)),
            Ok(Device::Auto) if worth_gpu || self.gpu_at_any_size => cuda::start_in_background(None),
            _ => {}
        }
    }

    /// The same device, threads and cap, with no callback: for a step that must not report a progress of its own.
    pub(crate) fn without_progress(&self) -> Run<'static> {
        let Self { device, threads, memory_limit, gpu_at_any_size, .. } = *self;
        Run { device, threads, memory_limit, gpu_at_any_size, ..Run::default() }
    }

    /// The run of a job whose rows are on GPU `card`. `auto` stays with them.
    pub(crate) fn with_rows_on(&self, card: u32) -> Result<Self> {
        match self.requested_device()? {
            Device::Auto => Ok(self.clone().device(Device::Cuda(card))),
            Device::Cuda(other) if other != card => {
                Err(error!(InvalidArgument, "the rows are on cuda:{card}, but the job is to run on cuda:{other}"))
            }
            _ => Ok(self.clone()),
        }
    }

    pub(crate) fn memory_cap(&self) -> Option<usize> {
        (self.memory_limit != 0).then(|| usize::try_from(self.memory_limit).unwrap_or(usize::MAX))
    }

    pub(crate) fn requested_device(&self) -> Result<Device> {
        match (self.device, setting("KERNWERK_DEVICE")) {
            (Some(device), _) => Ok(device),
            (None, Some(name)) => name.parse().map_err(|error: Error| error.at("KERNWERK_DEVICE")),
            (None, None) => Ok(Device::Auto),
        }
    }

    /// Whether a job that keeps one core busy for `core_seconds` is worth starting CUDA for.
    pub(crate) fn repays_gpu(&self, core_seconds: f64) -> bool {
        core_seconds > CUDA_START_SECONDS * self.workers().map_or(1, Workers::count) as f64
    }

    /// Chooses the job's device, `None` for the CPU, and records it as the thread's last placement.
    pub(crate) fn place(&self, worth_gpu: bool) -> Result<Option<Gpu>> {
        self.locate(worth_gpu).map(|(gpu, _)| gpu)
    }

    /// Like [`place`](Self::place), for a handle that keeps the placement to record it again in later calls.
    pub(crate) fn locate(&self, worth_gpu: bool) -> Result<(Option<Gpu>, Placement)> {
        self.pace.set(None);
        let workers = self.workers()?;
        let open = |index| Gpu::open(index, self.memory_cap(), workers);
        let on_gpu = |gpu: Gpu| {
            let placement = Placement::gpu(gpu.info().index);
            (Some(gpu), placement)
        };
        let on_cpu = |why: &str| (None, Placement::cpu(why));

        let (gpu, placement) = match self.requested_device()? {
            Device::Cuda(index) => on_gpu(open(Some(index))?),
            Device::Auto if worth_gpu || self.gpu_at_any_size => match open(None) {
                Ok(gpu) => on_gpu(gpu),
                Err(error) => on_cpu(&error.to_string()),
            },
            Device::Auto => on_cpu("the job is too small to repay starting a GPU"),
            Device::Cpu => on_cpu("the CPU was asked for"),
        };
        placement.record();
        Ok((gpu, placement))
    }

    /// Tells the callback that `fraction` of the job is done, and fails if it cancels. Cheap enough to call often.
    pub(crate) fn report(&self, fraction: f64) -> Result<()> {
        let Some(callback) = self.progress else { return Ok(()) };
        let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
        let now = Instant::now();
        let pace = match self.pace.get() {
            Some(pace) if now - pace.latest < REPORT_INTERVAL && fraction < 1.0 => return Ok(()),
            Some(pace) if fraction >= pace.first_fraction => Pace { latest: now, ..pace },
            _ => Pace { first: now, first_fraction: fraction, latest: now },
        };
        self.pace.set(Some(pace));
        self.silent_since.set(Some(now));
        // Whatever polls after the end belongs to the run's next job.
        self.latest_fraction.set(if fraction < 1.0 { fraction } else { 0.0 });
        let seconds_left = (now - pace.first).as_secs_f64() * (1.0 - fraction) / (fraction - pace.first_fraction);
        match callback(Progress { fraction, time_left: Duration::try_from_secs_f64(seconds_left).ok() }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::cancelled()),
        }
    }
}

impl Poll for Run<'_> {
    fn poll(&self) -> Result<()> {
        if self.progress.is_none() {
            return Ok(());
        }
        match self.silent_since.get() {
            Some(since) if since.elapsed() >= POLL_INTERVAL => return self.report(self.latest_fraction.get()),
            Some(_) => {}
            None => self.silent_since.set(Some(Instant::now())),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::{ErrorKind, last_placement};

    #[test]
    fn small_jobs_stay_on_the_cpu_and_say_why() {
        assert!(Run::new().device(Device::Auto).place(false).unwrap().is_none());
        let placement = last_placement().unwrap();
        assert_eq!(placement.device(), Device::Cpu);
        assert!(placement.why_no_gpu().unwrap().contains("too small"));
    }

    #[test]
    fn a_missing_gpu_is_an_error_when_it_was_asked_for() {
        let error = Run::new().device(Device::Cuda(4096)).place(true).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::NoDevice);
    }

    #[test]
    fn the_first_and_last_reports_always_arrive_and_can_cancel() {
        let seen = RefCell::new(Vec::new());
        let callback = |progress: Progress| {
            seen.borrow_mut().push(progress);
            if progress.fraction < 1.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let run = Run::new().progress(&callback);
        run.report(0.25).unwrap();
        assert_eq!(run.report(1.0).unwrap_err().kind(), ErrorKind::Cancelled);
        let expected = [(0.25, None), (1.0, Some(Duration::ZERO))];
        assert_eq!(*seen.borrow(), expected.map(|(fraction, time_left)| Progress { fraction, time_left }));
    }
}

//! Takes blocks of points through a back end, uploading each while the one before is worked on.

use super::block::Block;
use crate::{
    Device, Result, Run,
    cluster::{
        backend::{KmeansBackend, SummaryBackend},
        overlap::overlap,
        points::Points,
        progress::{Tracked, core_seconds, track},
        reuse::RunSettings,
        rows::{Dataset, Rows},
    },
    error::error,
    runtime::{BackendState, Placed, Polled, Workers},
};

type Backend = dyn SummaryBackend;

pub(super) struct Pipeline {
    settings: RunSettings,
    pub workers: Workers,
    current: Slot,
    /// On a GPU, a second back end that uploads the next block. The two then change places.
    spare: Option<Slot>,
    device_choice: DeviceChoice,
}

/// A back end, and the host's copy of its block if that had to be converted.
struct Slot {
    placed: Placed<Backend>,
    converted: Vec<f32>,
}

enum DeviceChoice {
    /// It runs on the CPU until the work so far would have repaid starting a GPU.
    Deferred {
        work: f64,
    },
    Made,
}

/// Whether the current back end already has the block that is next.
#[derive(Clone, Copy, PartialEq)]
enum Upload {
    Pending,
    Done,
}

impl Slot {
    fn new(placed: Placed<Backend>) -> Self {
        Self { placed, converted: Vec::new() }
    }

    /// Calls `work` with `rows`, converted if need be, once the back end has them.
    fn perform(
        &mut self,
        run: &Run<'_>,
        rows: Rows<'_>,
        upload: Upload,
        workers: Polled,
        mut work: impl FnMut(&mut Backend, Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        self.placed.perform(run, |backend, state| {
            if upload == Upload::Pending || state == BackendState::Fresh {
                load(backend, rows, &mut self.converted, workers)?;
            }
            workers.poll()?;
            let rows = if backend.takes(rows) { rows } else { Rows::of(Points::new(&self.converted, rows.dim())) };
            work(backend, rows)
        })
    }
}

fn load(backend: &mut Backend, rows: Rows<'_>, converted: &mut Vec<f32>, workers: Polled) -> Result<()> {
    // Rows in place keep their numbers, for the message if the back end finds a fault in them.
    let rows = if backend.takes(rows) { rows } else { Rows::of(rows.view(converted, workers)?) };
    backend.load(rows, workers)
}

impl Pipeline {
    /// Under `auto` it starts on the CPU, since nothing tells how long the stream will be.
    pub fn new(run: &Run<'_>) -> Result<Self> {
        let placed = Placed::new(run, false)?;
        let device_choice = if placed.is_gpu() { DeviceChoice::Made } else { DeviceChoice::Deferred { work: 0.0 } };
        let current = Slot::new(placed);
        Ok(Self { settings: RunSettings::of(run), workers: run.workers()?, current, spare: None, device_choice })
    }

    /// Makes this pipeline's device the thread's last placement.
    pub fn record_placement(&self) {
        self.current.placed.record();
    }

    /// Runs `job`, which is about `planned_work`, and reports the progress to `caller`. It runs again on the CPU if the
    /// GPU fails.
    pub fn solve<T>(
        &mut self,
        planned_work: f64,
        caller: &Run<'_>,
        mut job: impl FnMut(&mut dyn KmeansBackend, Tracked<'_>) -> Result<T>,
    ) -> Result<T> {
        self.move_to_gpu_if_it_pays(planned_work)?;
        let solve = |tracked: Tracked<'_>| {
            self.current.placed.perform(self.settings.run(), |backend, _| job(backend.kmeans(), tracked))
        };
        track(self.workers, planned_work, |done| caller.report(done), solve)
    }

    /// Calls `work` for each block once it is loaded and checked, and reports the progress to `caller`. The blocks
    /// start at `first_row` of the stream, and are about `planned_work` together.
    ///
    /// `work` is called again on the CPU if the GPU fails, so it must be able to start again until its last use of the
    /// back end.
    pub fn for_each_block(
        &mut self,
        blocks: &[Dataset<'_>],
        mut first_row: u64,
        planned_work: f64,
        caller: &Run<'_>,
        mut work: impl FnMut(&mut Backend, Block<'_>, Tracked<'_>) -> Result<()>,
    ) -> Result<()> {
        self.move_to_gpu_if_it_pays(planned_work)?;
        let report = |done| caller.report(done);
        let outcome = track(self.workers, planned_work, report, |tracked| {
            let mut upload = Upload::Pending;
            for (index, block) in blocks.iter().enumerate() {
                let step = |backend: &mut Backend, rows: Rows<'_>| {
                    work(backend, Block { rows, weights: block.weights, first_row }, tracked)
                };
                let next = blocks.get(index + 1).map(|next| next.rows);
                upload = self.perform(block.rows, upload, next, tracked.workers, step)?;
                first_row += block.len() as u64;
            }
            Ok(())
        });

        // The caller may free its rows once this returns.
        if outcome.is_err() && blocks.iter().any(|block| block.rows.card().is_some()) {
            self.spare.iter().chain([&self.current]).for_each(|slot| slot.placed.settle());
        }
        outcome
    }

    /// Runs `step` on the current back end. On a GPU the spare one uploads `next` meanwhile, and if all goes well they
    /// change places.
    fn perform(
        &mut self,
        rows: Rows<'_>,
        upload: Upload,
        next: Option<Rows<'_>>,
        workers: Polled,
        step: impl FnMut(&mut Backend, Rows<'_>) -> Result<()>,
    ) -> Result<Upload> {
        let run = self.settings.run();
        let next = next.filter(|_| self.current.placed.is_gpu());
        if next.is_some() && self.spare.is_none() {
            self.spare = self.current.placed.on_side_stream(run).ok().map(Slot::new);
        }
        let (Some(next), Some(spare)) = (next, &mut self.spare) else {
            return self.current.perform(run, rows, upload, workers, step).map(|()| Upload::Pending);
        };

        // The first block goes alone, since two uploads would share the bus.
        if upload == Upload::Pending {
            self.current.perform(run, rows, upload, workers, |_, _| Ok(()))?;
        }
        let copiers = self.workers.at_most(self.workers.count().div_ceil(2));
        let prefetch = || load(&mut *spare.placed.backend, next, &mut spare.converted, Polled::never(copiers));
        let (uploaded, performed) = overlap(prefetch, || self.current.perform(run, rows, Upload::Done, workers, step));
        performed?;
        if uploaded.is_ok() && self.current.placed.is_gpu() {
            std::mem::swap(&mut self.current, spare);
            return Ok(Upload::Done);
        }
        // There is room for one block only, or the CPU has taken over, or the rows have a fault that will show again.
        self.spare = None;
        Ok(Upload::Pending)
    }

    /// Prepares for rows on GPU `card`. That has been started already, so a choice that is still open falls on it.
    pub fn expect_rows_on(&mut self, card: u32) -> Result<()> {
        if matches!(self.device_choice, DeviceChoice::Deferred { .. }) {
            self.current = Slot::new(Placed::new(&self.settings.run().with_rows_on(card)?, true)?);
            self.device_choice = DeviceChoice::Made;
        }
        match self.current.placed.device() {
            Device::Cuda(own) if own != card => {
                Err(error!(InvalidArgument, "the rows are on cuda:{card}, but the job is on cuda:{own}"))
            }
            _ => Ok(()),
        }
    }

    fn move_to_gpu_if_it_pays(&mut self, more_work: f64) -> Result<()> {
        let DeviceChoice::Deferred { work } = &mut self.device_choice else { return Ok(()) };
        *work += more_work;

        let run = self.settings.run();
        if run.repays_gpu(core_seconds(*work)) {
            self.current = Slot::new(Placed::new(run, true)?);
            self.device_choice = DeviceChoice::Made;
        }
        Ok(())
    }
}

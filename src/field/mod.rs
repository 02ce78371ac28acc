//! Pheromone fields for agent simulations: grids of `f32` that diffuse and evaporate.
//!
//! ```
//! use kernwerk::{Run, field::{Field, Options}};
//!
//! let mut field = Field::new(&Options::new(5, 4), &Run::new())?;
//! field.set_rates(0.5, 0.25)?;
//! field.deposit(&[1], &[1], &[64.0])?;
//! field.step(1, &Run::new())?;
//! let mut smell = [0.0; 2];
//! field.sample(&[1, 2], &[1, 1], &mut smell)?;
//! assert_eq!(smell, [24.0, 3.0]);
//! # Ok::<(), kernwerk::Error>(())
//! ```
//!
//! # Algorithm
//!
//! In each tick of a simulation, agents deposit on cells, the field steps, and the agents sample it. A step is a 3 x 3
//! stencil: each cell gives a fraction of its value to its neighbours in equal shares, and then loses a fraction of
//! what it has. Both back ends add in the same order and flush subnormal numbers, so they give the same bits.
//!
//! 1. `options.rs` checks a field's shape and rules, and turns them into the grid of `grid.rs`.
//! 2. `coordinates.rs` and `checks.rs` validate a batch of deposits or samples.
//! 3. `backend.rs` has the trait of what holds the cells. `cpu/` changes, steps and reads them in place. `cuda/` queues
//!    the same work on a GPU, and waits only to read.
//! 4. `query.rs` has the kinds of results: directions, window means and statistics.
//!
//! `attachment.rs` lets the cells lie in a caller's memory, and `simulation.rs` steps a whole array in one call.

mod attachment;
mod backend;
mod checks;
mod coordinates;
mod cpu;
mod cuda;
mod grid;
mod options;
mod query;
mod simulation;

use std::ptr::NonNull;

use attachment::{Attachment, Mirror};
use backend::{Backend, ChangeKind, Sharing};
use checks::{check_finite, check_length};
use coordinates::Coordinates;
use cpu::CpuField;
use cuda::CudaField;
use grid::{Grid, Rates};
pub use options::{Edges, Options};
use query::Mean;
pub use query::{Direction, Statistics};
#[doc(hidden)]
pub use simulation::Simulation;

use crate::{
    Placement, Result, Run,
    error::ensure,
    last_placement,
    runtime::{Exclusive, Gpu, Workers, cuda::CallerArray},
};

/// From this size on, `auto` takes a GPU: a field lives for many steps.
const MIN_CELLS_FOR_GPU: usize = 1 << 20;
const MAX_WINDOW_RADIUS: usize = 1024;

/// A grid whose cell (x, y) is value `y * width + x`. The CPU and the GPU give the same bits.
///
/// It keeps the device of the run that made it. On a GPU, changes and steps are queued, and what reads the field waits
/// for them.
pub struct Field {
    grid: Grid,
    rates: Rates,
    steps: u64,
    backend: Box<dyn Backend>,
    attachment: Attachment,
    workers: Workers,
    placement: Option<Placement>,
}

impl Field {
    /// A field of zeros, with both rates at 0.5.
    pub fn new(options: &Options, run: &Run) -> Result<Self> {
        let grid = options.grid()?;
        run.execute(grid.cells() >= MIN_CELLS_FOR_GPU, |gpu| Self::on_device(gpu, grid, run))
    }

    fn on_device(gpu: Option<&Gpu>, grid: Grid, run: &Run) -> Result<Self> {
        let workers = run.workers()?;
        let backend: Box<dyn Backend> = match gpu {
            Some(gpu) => Box::new(CudaField::new(gpu, grid)?),
            None => Box::new(CpuField::new(grid, workers)?),
        };
        Ok(Self {
            grid,
            rates: Rates { diffusion: 0.5, evaporation: 0.5 },
            steps: 0,
            backend,
            attachment: Attachment::Detached,
            workers,
            placement: last_placement(),
        })
    }

    /// Its width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.grid.width, self.grid.height)
    }

    /// The steps that it has made.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Sets the shares, from 0 to 1, that a cell gives to its neighbours and then loses in each later step. With one of
    /// them 0, a step does the other alone.
    pub fn set_rates(&mut self, diffusion: f32, evaporation: f32) -> Result<()> {
        for (name, rate) in [("diffusion", diffusion), ("evaporation", evaporation)] {
            ensure!((0.0..=1.0).contains(&rate), InvalidArgument, "{name} is {rate}, but must be from 0 to 1");
        }
        self.rates = Rates { diffusion, evaporation };
        Ok(())
    }

    /// Replaces all cells.
    pub fn write(&mut self, values: &[f32]) -> Result<()> {
        check_length(values.len(), self.grid.cells())?;
        check_finite(values, "cell")?;
        self.cell_owner().write(values)
    }

    /// Copies out all cells.
    pub fn read(&mut self, values: &mut [f32]) -> Result<()> {
        check_length(values.len(), self.grid.cells())?;
        self.cell_owner().read(values)
    }

    /// Like [`write`](Self::write) from a GPU's memory.
    pub(crate) fn write_from_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        check_length(values.len(), self.grid.cells())?;
        self.cell_owner().write_from_device(values)
    }

    /// Like [`read`](Self::read) into a GPU's memory, in the order of the caller's stream.
    pub(crate) fn read_to_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        check_length(values.len(), self.grid.cells())?;
        self.cell_owner().read_to_device(values)
    }

    /// Adds each amount to its cell, one after another. Walls take nothing.
    pub fn deposit(&mut self, xs: &[i32], ys: &[i32], amounts: &[f32]) -> Result<()> {
        let coordinates = Coordinates::new(&self.grid, xs, ys, amounts.len())?;
        self.cell_owner().change(ChangeKind::Deposit, coordinates, amounts)
    }

    /// Gives each cell its value. Of several for one cell, the last stays.
    pub fn set(&mut self, xs: &[i32], ys: &[i32], values: &[f32]) -> Result<()> {
        let coordinates = Coordinates::new(&self.grid, xs, ys, values.len())?;
        self.cell_owner().change(ChangeKind::Set, coordinates, values)
    }

    /// Gives the value of each cell.
    pub fn sample(&mut self, xs: &[i32], ys: &[i32], values: &mut [f32]) -> Result<()> {
        let coordinates = Coordinates::new(&self.grid, xs, ys, values.len())?;
        self.cell_owner().sample(coordinates, values)
    }

    /// Like [`sample`](Self::sample), for a caller that must copy the values anyway. The result is either `buffer` or
    /// the memory that a GPU wrote them to.
    pub(crate) fn lend_samples<'a>(&'a mut self, xs: &[i32], ys: &[i32], buffer: &'a mut [f32]) -> Result<&'a [f32]> {
        let coordinates = Coordinates::new(&self.grid, xs, ys, buffer.len())?;
        self.cell_owner().lend_samples(coordinates, buffer)
    }

    /// Gives the direction at each of these cells.
    pub fn directions_at(&mut self, kind: Direction, xs: &[i32], ys: &[i32], degrees: &mut [i32]) -> Result<()> {
        let coordinates = Coordinates::new(&self.grid, xs, ys, degrees.len())?;
        self.cell_owner().directions_at(kind, coordinates, degrees)
    }

    /// Gives the direction at every cell.
    pub fn directions(&mut self, kind: Direction, degrees: &mut [i32]) -> Result<()> {
        check_length(degrees.len(), self.grid.cells())?;
        self.prepare_backend()?;
        self.backend.directions(kind, degrees)
    }

    /// The same into a GPU's memory, in the order of the caller's stream.
    pub(crate) fn directions_to_device(&mut self, kind: Direction, degrees: CallerArray<i32>) -> Result<()> {
        check_length(degrees.len(), self.grid.cells())?;
        self.prepare_backend()?;
        self.backend.directions_to_device(kind, degrees)
    }

    /// Gives for every cell the mean of the square that reaches `radius` cells from it. The square wraps on a torus and
    /// is cut off otherwise. Cells that hold -1 are passed over, and where all do, the output stays as it was.
    pub fn window_mean(&mut self, radius: usize, means: &mut [f32]) -> Result<()> {
        self.average_windows(Mean::Arithmetic, radius, means)
    }

    /// Like [`window_mean`](Self::window_mean) for angles in radians. An empty square gives -1.
    pub fn circular_mean(&mut self, radius: usize, means: &mut [f32]) -> Result<()> {
        self.average_windows(Mean::Circular, radius, means)
    }

    fn average_windows(&mut self, mean: Mean, radius: usize, means: &mut [f32]) -> Result<()> {
        check_length(means.len(), self.grid.cells())?;
        ensure!(radius <= MAX_WINDOW_RADIUS, Limit, "the radius is {radius}, but may be at most {MAX_WINDOW_RADIUS}");
        self.prepare_backend()?;
        self.backend.window_means(mean, radius, means)
    }

    /// The minimum, maximum and sum.
    pub fn statistics(&mut self) -> Result<Statistics> {
        self.prepare_backend()?;
        self.backend.statistics()
    }

    /// Diffuses and then evaporates, `count` times. After a cancellation, [`steps`](Self::steps) tells how far it got.
    pub fn step(&mut self, count: u64, run: &Run) -> Result<()> {
        let outcome = self.begin_steps(count, run);
        self.settle()?;
        outcome
    }

    /// Steps all `fields` side by side, and waits for them.
    pub fn step_all(fields: &mut [&mut Self], count: u64, run: &Run) -> Result<()> {
        let mut outcome = fields.iter_mut().try_for_each(|field| field.begin_steps(count, run));
        // Every field is waited for, even after a failure. The first error is the one returned.
        for field in fields {
            outcome = outcome.and(field.wait());
        }
        outcome
    }

    /// Like [`step_all`](Self::step_all) for fields that threads share. Only one is locked at a time.
    pub(crate) fn step_shared(fields: &[&Exclusive<Self>], count: u64, run: &Run) -> Result<()> {
        let begin = |field: &mut Self| {
            field.settle()?;
            field.begin_steps(count, run)
        };
        let mut outcome = fields.iter().try_for_each(|field| field.with(begin));
        for field in fields {
            outcome = outcome.and(field.with(Self::wait));
        }
        outcome
    }

    /// Waits until the queued steps are done.
    pub fn wait(&mut self) -> Result<()> {
        match &mut self.attachment {
            Attachment::Mirrored(mirror) => mirror.wait(&mut *self.backend),
            Attachment::Detached | Attachment::InPlace(_) => self.backend.wait(),
        }
    }

    /// Waits only if a GPU may still be writing to attached cells. Whoever locks a shared field calls this first, since
    /// another thread may have begun steps.
    pub(crate) fn settle(&mut self) -> Result<()> {
        match &self.attachment {
            Attachment::Mirrored(mirror) if mirror.is_downloading() => self.wait(),
            _ => Ok(()),
        }
    }

    /// Makes `count` steps, or on a GPU queues the last of them. Whatever the outcome, [`settle`](Self::settle) or
    /// [`wait`](Self::wait) must follow before attached cells are touched.
    pub(crate) fn begin_steps(&mut self, count: u64, run: &Run) -> Result<()> {
        self.prepare_backend()?;

        let steps_per_report = self.backend.steps_per_report();
        let mut done = 0;
        let mut outcome = Ok(());
        while done < count && outcome.is_ok() {
            let steps = steps_per_report.min(count - done);
            self.backend.step(self.rates, steps)?;
            self.steps += steps;
            done += steps;
            if done < count {
                outcome = self.wait().and_then(|()| run.report(done as f64 / count as f64));
            }
        }

        // Attached cells also get the steps that were made before a cancellation.
        if let Attachment::Mirrored(mirror) = &mut self.attachment {
            // SAFETY: the caller settles before the cells are touched, and the back end waits when it is dropped.
            unsafe { mirror.queue_download(&mut *self.backend) }?;
        }
        outcome
    }

    /// Makes `cells` the field's own: they take its values now, each use of the field starts from what they hold, and
    /// each step ends in them.
    ///
    /// # Safety
    /// They have room for the grid, outlive the field, and are not touched during its calls.
    pub(crate) unsafe fn attach(&mut self, cells: NonNull<f32>) -> Result<()> {
        ensure!(self.attached_cells().is_none(), InvalidArgument, "the field has attached cells already");
        let mut cells = NonNull::slice_from_raw_parts(cells, self.grid.cells());

        // SAFETY: the caller's promise covers each of the three uses of the cells.
        unsafe {
            self.read(cells.as_mut())?;
            self.attachment = match self.backend.attach(cells) {
                Sharing::InPlace => Attachment::InPlace(cells),
                Sharing::ByCopying => Attachment::Mirrored(Mirror::new(self.grid, cells, self.workers)),
            };
        }
        Ok(())
    }

    /// Where the attached cells lie, if there are any.
    pub(crate) fn attached_cells(&self) -> Option<*const [f32]> {
        match &self.attachment {
            Attachment::Detached => None,
            Attachment::InPlace(cells) => Some(cells.as_ptr()),
            Attachment::Mirrored(mirror) => Some(mirror.cells()),
        }
    }

    /// What holds the current values between calls. Agents change and read them there.
    fn cell_owner(&mut self) -> &mut dyn Backend {
        match &mut self.attachment {
            Attachment::Detached | Attachment::InPlace(_) => &mut *self.backend,
            Attachment::Mirrored(mirror) => mirror.host(),
        }
    }

    /// Gives the back end the current values, before it computes on the whole grid.
    fn prepare_backend(&mut self) -> Result<()> {
        if let Some(placement) = &self.placement {
            placement.record();
        }
        if let Attachment::Mirrored(mirror) = &self.attachment {
            mirror.upload(&mut *self.backend)?;
        }
        self.backend.flush_changes()
    }
}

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

mod cells;
mod cpu;
mod cuda;
mod rules;

use std::borrow::BorrowMut;

use cells::Cells;
use cuda::CudaField;
use rules::{Change, Grid, Lane, Rates};
pub use rules::{Direction, Edges, Options, Statistics};

use crate::{
    Placement, Result, Run,
    error::ensure,
    last_placement,
    runtime::{Exclusive, Gpu, Turns, Workers, memory},
};

/// From this size on, `auto` takes a GPU: a field lives for many steps.
const CELLS_WORTH_A_GPU: usize = 1 << 20;
/// Changes that may wait for the next use of the device.
const MOST_WAITING: usize = 1 << 18;
const LARGEST_RADIUS: usize = 1024;

/// A grid whose cell (x, y) is value `y * width + x`. The CPU and the GPU give the same bits.
///
/// It keeps the device of the run that made it. On a GPU, changes and steps are queued, and what reads the field waits
/// for them.
pub struct Field {
    grid: Grid,
    rates: Rates,
    steps: u64,
    // Dropped first, since it may be copying to attached cells.
    device: Option<CudaField>,
    /// The cells, unless they are on the device alone.
    host: Option<Cells>,
    waiting: Vec<Change>,
    places: Vec<u32>,
    workers: Workers,
    placement: Option<Placement>,
}

fn check_finite(values: &[f32], noun: &str) -> Result<()> {
    // No early exit, so that the loop is vectorised.
    let all_finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    let first = || values.iter().position(|value| !value.is_finite()).unwrap_or(0);
    ensure!(all_finite, InvalidArgument, "{noun} {} (from 0) is {}, but must be finite", first(), values[first()]);
    Ok(())
}

fn check_length(found: usize, wanted: usize) -> Result<()> {
    ensure!(found == wanted, InvalidArgument, "an array has {found} values, but must have {wanted}");
    Ok(())
}

impl Field {
    /// A field of zeros, with both rates at 0.5.
    pub fn new(options: &Options, run: &Run) -> Result<Self> {
        let grid = options.grid()?;
        run.execute(grid.cells() >= CELLS_WORTH_A_GPU, |gpu| Self::on(gpu, grid, run))
    }

    /// Gives `job` a field for a known number of steps. Under `auto` it is called again if the GPU fails.
    #[doc(hidden)]
    pub fn for_steps<T>(options: &Options, steps: u64, run: &Run, mut job: impl FnMut(Self) -> Result<T>) -> Result<T> {
        let grid = options.grid()?;
        run.execute(run.repays_gpu(1e-9 * grid.cells() as f64 * steps as f64), |gpu| job(Self::on(gpu, grid, run)?))
    }

    fn on(gpu: Option<&Gpu>, grid: Grid, run: &Run) -> Result<Self> {
        let device = gpu.map(|gpu| CudaField::new(gpu, grid)).transpose()?;
        let host = device.is_none().then(|| memory::zeroed(grid.cells()).map(Cells::Own)).transpose()?;
        let (rates, waiting, places) = (Rates { diffusion: 0.5, evaporation: 0.5 }, Vec::new(), Vec::new());
        Ok(Self {
            grid,
            rates,
            steps: 0,
            device,
            host,
            waiting,
            places,
            workers: run.workers()?,
            placement: last_placement(),
        })
    }

    /// Its width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.grid.width as usize, self.grid.height as usize)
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
        self.waiting.clear();
        match (&mut self.host, &mut self.device) {
            (None, Some(device)) => device.write(values),
            (host, _) => {
                host.iter_mut().for_each(|cells| cells.copy_from_slice(values));
                Ok(())
            }
        }
    }

    /// Copies out all cells.
    pub fn read(&mut self, values: &mut [f32]) -> Result<()> {
        check_length(values.len(), self.grid.cells())?;
        if let Some(cells) = &self.host {
            values.copy_from_slice(cells);
            return Ok(());
        }
        self.ready()?;
        self.device.iter_mut().try_for_each(|device| device.read(values))
    }

    /// Adds each amount to its cell, one after another. Walls take nothing.
    pub fn deposit(&mut self, xs: &[i32], ys: &[i32], amounts: &[f32]) -> Result<()> {
        self.change(xs, ys, amounts, 0)
    }

    /// Gives each cell its value. Of several for one cell, the last stays.
    pub fn set(&mut self, xs: &[i32], ys: &[i32], values: &[f32]) -> Result<()> {
        self.change(xs, ys, values, Change::SETS)
    }

    fn change(&mut self, xs: &[i32], ys: &[i32], values: &[f32], kind: u32) -> Result<()> {
        self.locate(xs, ys, values.len())?;
        check_finite(values, "value")?;
        memory::reserve(&mut self.waiting, values.len())?;
        self.waiting.extend(self.places.iter().zip(values).map(|(&cell, &value)| Change { cell: cell | kind, value }));
        if let Some(cells) = &mut self.host {
            cpu::apply(&self.grid, cells, &self.waiting);
            self.waiting.clear();
        }
        if self.waiting.len() > MOST_WAITING { self.ready() } else { Ok(()) }
    }

    /// Gives the value of each cell.
    pub fn sample(&mut self, xs: &[i32], ys: &[i32], values: &mut [f32]) -> Result<()> {
        self.locate(xs, ys, values.len())?;
        if let Some(cells) = &self.host {
            values.iter_mut().zip(&self.places).for_each(|(value, &place)| *value = cells[place as usize]);
            return Ok(());
        }
        self.ready()?;
        self.device
            .iter_mut()
            .try_for_each(|device| device.look_up(None, &self.places, bytemuck::cast_slice_mut(values)))
    }

    /// Gives the direction at each of these cells.
    pub fn directions_at(&mut self, kind: Direction, xs: &[i32], ys: &[i32], degrees: &mut [i32]) -> Result<()> {
        self.locate(xs, ys, degrees.len())?;
        if let Some(cells) = &self.host {
            return cpu::directions(&self.grid, cells, kind, Some(&self.places), degrees, self.workers);
        }
        self.ready()?;
        self.device.iter_mut().try_for_each(|device| device.look_up(Some(kind), &self.places, degrees))
    }

    /// Gives the direction at every cell.
    pub fn directions(&mut self, kind: Direction, degrees: &mut [i32]) -> Result<()> {
        check_length(degrees.len(), self.grid.cells())?;
        let workers = self.workers;
        self.query(
            degrees,
            |grid, cells, out| cpu::directions(grid, cells, kind, None, out, workers),
            |device, out| device.directions(kind, out),
        )
    }

    /// Gives for every cell the mean of the square that reaches `radius` cells from it. The square wraps on a torus and
    /// is cut off otherwise. Cells that hold -1 are passed over, and where all do, the output stays as it was.
    pub fn window_mean(&mut self, radius: usize, means: &mut [f32]) -> Result<()> {
        self.window(radius, false, means)
    }

    /// Like [`window_mean`](Self::window_mean) for angles in radians. An empty square gives -1.
    pub fn circular_mean(&mut self, radius: usize, means: &mut [f32]) -> Result<()> {
        self.window(radius, true, means)
    }

    fn window(&mut self, radius: usize, circular: bool, means: &mut [f32]) -> Result<()> {
        check_length(means.len(), self.grid.cells())?;
        ensure!(radius <= LARGEST_RADIUS, Limit, "the radius is {radius}, but may be at most {LARGEST_RADIUS}");
        let workers = self.workers;
        self.query(
            means,
            |grid, cells, out| cpu::window(grid, cells, radius, circular, out, workers),
            |device, out| device.window(radius, circular, out),
        )
    }

    /// The minimum, maximum and sum.
    pub fn statistics(&mut self) -> Result<Statistics> {
        let (mut lanes, workers) = (vec![Lane::NONE; Lane::COUNT.min(self.grid.cells())], self.workers);
        self.query(
            &mut lanes,
            |grid, cells, lanes| cpu::statistics(grid, cells, lanes, workers),
            CudaField::statistics,
        )?;
        let Lane { sum, minimum, maximum } = lanes.into_iter().fold(Lane::NONE, Lane::with);
        Ok(Statistics { sum, minimum, maximum })
    }

    /// Diffuses and then evaporates, `count` times. After a cancellation, [`steps`](Self::steps) tells how far it got.
    pub fn step(&mut self, count: u64, run: &Run) -> Result<()> {
        let outcome = self.begin_steps(count, run);
        if self.host.is_some() { self.wait().and(outcome) } else { outcome }
    }

    /// Steps all `fields` side by side, and waits for them.
    pub fn step_all(fields: &mut [&mut Self], count: u64, run: &Run) -> Result<()> {
        let outcome = fields.iter_mut().try_for_each(|field| field.begin_steps(count, run));
        fields.iter_mut().map(|field| field.wait()).fold(outcome, Result::and)
    }

    /// Like [`step_all`](Self::step_all) for fields that threads share. `begin` starts the steps of the field at a position.
    ///
    /// All stay locked until the last has been waited for, since until then a GPU may be writing to attached cells.
    pub(crate) fn step_shared<T: BorrowMut<Self>>(
        fields: &[&Exclusive<T>],
        mut begin: impl FnMut(usize, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut turns = Turns::take(fields)?;
        let outcome = fields.iter().enumerate().try_for_each(|(at, field)| begin(at, turns.of(field).borrow_mut()));
        fields.iter().map(|field| turns.of(field).borrow_mut().wait()).fold(outcome, Result::and)
    }

    /// Waits until the queued steps are done.
    pub fn wait(&mut self) -> Result<()> {
        self.device.iter_mut().try_for_each(CudaField::wait)
    }

    /// Must be followed by [`wait`](Self::wait), whatever its outcome, before attached cells are touched.
    pub(crate) fn begin_steps(&mut self, count: u64, run: &Run) -> Result<()> {
        self.ready()?;
        // About 20 ms of work goes between two reports.
        let steps_within = |cell_updates: u64| (cell_updates / self.grid.cells() as u64).clamp(1, 4096);
        let turn = match self.device {
            Some(_) => steps_within(1 << 34).next_multiple_of(cuda::FUSED_STEPS),
            None => steps_within(1 << 25),
        };
        let (mut done, mut outcome) = (0, Ok(()));
        while done < count && outcome.is_ok() {
            let steps = turn.min(count - done);
            match (&mut self.device, &mut self.host) {
                (Some(device), _) => device.step(self.rates, steps)?,
                (None, host) => host
                    .iter_mut()
                    .try_for_each(|cells| cpu::step(&self.grid, self.rates, cells, steps, self.workers))?,
            }
            (done, self.steps) = (done + steps, self.steps + steps);
            if done < count {
                outcome = self.wait().and_then(|()| run.report(done as f64 / count as f64));
            }
        }
        if let (Some(device), Some(cells)) = (&mut self.device, &mut self.host) {
            // SAFETY: the caller waits before the cells are touched, and the device waits before it is dropped.
            unsafe { device.queue_read(cells) }?;
        }
        outcome
    }

    /// Makes `cells` the field's own: they take its values now, each use of the field starts from what they hold, and
    /// each step ends in them.
    ///
    /// # Safety
    /// They have room for the grid, outlive the field, and are not touched during its calls.
    pub(crate) unsafe fn attach(&mut self, cells: std::ptr::NonNull<f32>) -> Result<()> {
        ensure!(self.attached_cells().is_none(), InvalidArgument, "the field has attached cells already");
        let mut cells = Cells::Attached(std::ptr::NonNull::slice_from_raw_parts(cells, self.grid.cells()));
        self.read(&mut cells)?;
        // SAFETY: the caller's promise.
        self.device.iter_mut().for_each(|device| unsafe { device.lock_pages(&cells) });
        self.host = Some(cells);
        Ok(())
    }

    /// Where the attached cells lie, if there are any.
    pub(crate) fn attached_cells(&self) -> Option<*const [f32]> {
        match self.host {
            Some(Cells::Attached(cells)) => Some(cells.as_ptr()),
            _ => None,
        }
    }

    /// Fills `places` with the cells' numbers.
    fn locate(&mut self, xs: &[i32], ys: &[i32], count: usize) -> Result<()> {
        check_length(xs.len(), count).and(check_length(ys.len(), count))?;
        memory::resize(&mut self.places, count)?;
        let Grid { width, height, .. } = self.grid;
        if !cpu::number_cells(width, height, xs, ys, &mut self.places) {
            let at = (0..count).position(|at| xs[at] as u32 >= width || ys[at] as u32 >= height).unwrap_or(0);
            ensure!(
                false,
                InvalidArgument,
                "cell {at} (from 0) is at {}, {}, outside the field of {width} x {height}",
                xs[at],
                ys[at]
            );
        }
        Ok(())
    }

    /// Brings the device up to date.
    fn ready(&mut self) -> Result<()> {
        self.placement.iter().for_each(Placement::record);
        let Some(device) = &mut self.device else { return Ok(()) };
        self.host.iter().try_for_each(|cells| device.write(cells))?;
        device.apply(&self.waiting)?;
        self.waiting.clear();
        Ok(())
    }

    fn query<T>(
        &mut self,
        out: &mut [T],
        on_cpu: impl FnOnce(&Grid, &[f32], &mut [T]) -> Result<()>,
        on_gpu: impl FnOnce(&mut CudaField, &mut [T]) -> Result<()>,
    ) -> Result<()> {
        self.ready()?;
        match &mut self.device {
            Some(device) => on_gpu(device, out),
            None => on_cpu(&self.grid, self.host.as_deref().unwrap_or_default(), out),
        }
    }
}

//! A field on a GPU. The kernels are in `kernels/field`.

use bytemuck::Pod;

use super::rules::{Change, Direction, Grid, Lane, Rates};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Argument, Buffer, DevicePtr, Kernel, Launch, LockedPages, Module, Pinned, module},
    },
};

static STEP: Module = module!("field_step", 75);
static QUERIES: Module = module!("field_queries", 75);

/// The cells of a row that a warp writes.
const STRIP: usize = 120;
/// The steps that `several_steps` makes while the cells are on the chip.
pub(super) const FUSED_STEPS: u64 = 4;
/// Changes or look-ups in one launch.
const BATCH: usize = 1 << 16;
const THREADS: usize = 128;
/// A block of `apply_changes`.
const CHANGE_THREADS: usize = 512;

pub(super) struct CudaField {
    gpu: Gpu,
    grid: Grid,
    /// The cells, and room for the next step's or for a query's results.
    cells: [Buffer<f32>; 2],
    one_step: Kernel,
    several_steps: Kernel,
    fetch_changes: Kernel,
    apply_changes: Kernel,
    look_up: Kernel,
    changes: Buffer<Change>,
    changes_on_host: Pinned<Change>,
    /// The changes on the host may still be being read.
    changes_in_flight: bool,
    /// Takes cells' numbers there and the answers back, which the kernel reaches over the bus.
    questions: Pinned<u32>,
    locked: Option<LockedPages>,
}

impl CudaField {
    pub fn new(gpu: &Gpu, grid: Grid) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            grid,
            cells: [gpu.zeroed(grid.cells())?, gpu.allocate(grid.cells())?],
            one_step: gpu.kernel(&STEP, "one_step")?,
            several_steps: gpu.kernel(&STEP, "several_steps")?,
            fetch_changes: gpu.kernel(&QUERIES, "fetch_changes")?,
            apply_changes: gpu.kernel(&QUERIES, "apply_changes")?,
            look_up: gpu.kernel(&QUERIES, "look_up")?,
            changes: gpu.allocate(BATCH)?,
            changes_on_host: gpu.pinned(BATCH)?,
            changes_in_flight: false,
            questions: gpu.pinned(BATCH)?,
            locked: None,
        })
    }

    pub fn wait(&mut self) -> Result<()> {
        self.gpu.synchronize().map(|()| self.changes_in_flight = false)
    }

    pub fn write(&mut self, values: &[f32]) -> Result<()> {
        if self.locked.is_none() {
            return self.gpu.write(&self.cells[0], 0, values);
        }
        // SAFETY: the copy has ended when this returns.
        unsafe { self.gpu.queue_write(&self.cells[0], 0, values) }.and(self.wait())
    }

    pub fn read(&mut self, values: &mut [f32]) -> Result<()> {
        self.gpu.read(&self.cells[0], 0, values)
    }

    /// # Safety
    /// As for [`Gpu::queue_read`].
    pub unsafe fn queue_read(&mut self, values: &mut [f32]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.gpu.queue_read(&self.cells[0], 0, values) }
    }

    /// Speeds up copies to and from `cells`, if the system allows.
    ///
    /// # Safety
    /// They must outlive this.
    pub unsafe fn lock_pages(&mut self, cells: &[f32]) {
        // SAFETY: the caller's promise.
        self.locked = unsafe { self.gpu.lock_pages(cells) }.ok();
    }

    pub fn step(&mut self, rates: Rates, mut count: u64) -> Result<()> {
        let (strips, height) = ((self.grid.width as usize).div_ceil(STRIP), self.grid.height as usize);
        let filling = strips * height / (16 * self.gpu.info().multiprocessors as usize);
        while count > 0 {
            // Taller tiles waste less on their rims, but there must be enough to fill the card.
            let (kernel, steps, rows) = match count >= FUSED_STEPS {
                true => (self.several_steps, FUSED_STEPS, filling.clamp(4, 64)),
                false => (self.one_step, 1, filling.clamp(4, 8)),
            };
            let (launch, [from, to]) = (Launch::covering(32 * strips * height.div_ceil(rows), THREADS), &self.cells);
            // SAFETY: both buffers hold the grid.
            unsafe { self.gpu.launch(kernel, launch, &[&self.grid, &rates, &(rows as u32), from, to]) }?;
            self.cells.swap(0, 1);
            count -= steps;
        }
        Ok(())
    }

    pub fn apply(&mut self, changes: &[Change]) -> Result<()> {
        for batch in changes.chunks(BATCH) {
            if self.changes_in_flight {
                self.wait()?;
            }
            self.changes_on_host.on_host()?[..batch.len()].copy_from_slice(batch);
            self.changes_in_flight = true;
            let (gpu, count) = (&self.gpu, batch.len() as u32);
            let fetching = Launch::covering(batch.len(), THREADS);
            let applying = Launch::new(batch.len().div_ceil(256).min(64), CHANGE_THREADS);
            // SAFETY: the host's copy stays as it is until a wait, and the changes name cells of the grid.
            unsafe {
                gpu.launch(self.fetch_changes, fetching, &[&self.changes_on_host.on_device(), &count, &self.changes])?;
                gpu.launch(self.apply_changes, applying, &[&self.grid, &self.changes, &count, &self.cells[0]])?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// `places` is null for all cells or names `count` of them, and `out` has room for as many answers.
    unsafe fn ask(&self, kind: Option<Direction>, places: DevicePtr, count: usize, out: DevicePtr) -> Result<()> {
        let (kind, launch) = (kind.map_or(u32::MAX, |kind| kind as u32), Launch::covering(count, THREADS));
        // SAFETY: the caller's promise.
        unsafe {
            self.gpu.launch(self.look_up, launch, &[&self.grid, &self.cells[0], &kind, &places, &(count as u32), &out])
        }
    }

    /// Gives the cells' directions or, with no `kind`, the bits of their values.
    pub fn look_up(&mut self, kind: Option<Direction>, places: &[u32], out: &mut [i32]) -> Result<()> {
        for (places, out) in places.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            self.questions.on_host()?[..places.len()].copy_from_slice(places);
            let questions = self.questions.on_device();
            // SAFETY: the places were checked, and each answer takes its question's room.
            unsafe { self.ask(kind, questions, places.len(), questions) }?;
            self.wait()?;
            out.copy_from_slice(bytemuck::cast_slice(&self.questions.on_host()?[..out.len()]));
        }
        Ok(())
    }

    fn results<T: Pod>(&self, out: &mut [T]) -> Result<()> {
        self.gpu.read(&self.cells[1], 0, bytemuck::cast_slice_mut(out))
    }

    pub fn directions(&mut self, kind: Direction, out: &mut [i32]) -> Result<()> {
        // SAFETY: the spare buffer has room for an answer for each cell.
        unsafe { self.ask(Some(kind), DevicePtr::NULL, out.len(), self.cells[1].at(0)) }?;
        self.results(out)
    }

    pub fn window(&mut self, radius: usize, circular: bool, out: &mut [f32]) -> Result<()> {
        let (gpu, [cells, means]) = (&self.gpu, &self.cells);
        let (sums, launch) = (gpu.allocate::<[f64; 3]>(out.len())?, Launch::covering(out.len(), THREADS));
        let (radius, circular) = (radius as u32, u32::from(circular));
        gpu.write(means, 0, out)?;
        // SAFETY: each buffer has an element for each cell.
        unsafe {
            gpu.launch(gpu.kernel(&QUERIES, "sum_rows")?, launch, &[&self.grid, cells, &radius, &circular, &sums])?;
            gpu.launch(
                gpu.kernel(&QUERIES, "average_columns")?,
                launch,
                &[&self.grid, &sums, &radius, &circular, means],
            )?;
        }
        self.results(out)
    }

    pub fn statistics(&mut self, lanes: &mut [Lane]) -> Result<()> {
        let (gpu, found) = (&self.gpu, self.gpu.allocate(lanes.len())?);
        let arguments: [&dyn Argument; 4] = [&self.grid, &self.cells[0], &(lanes.len() as u32), &found];
        // SAFETY: there is room for each lane's figures.
        unsafe { gpu.launch(gpu.kernel(&QUERIES, "statistics")?, Launch::covering(lanes.len(), THREADS), &arguments) }?;
        gpu.read(&found, 0, lanes)
    }
}

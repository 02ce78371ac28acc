//! The GPU back end. The kernels are in `kernels/field`.
//!
//! In a tick, `changes.rs` sends the deposits, `step.rs` launches passes over the tiles of `tiling.rs`, and
//! `look_up.rs` brings the samples back. The kernels overlap where the card allows, and only the look-up waits.
//! `queries.rs` has the queries of the whole grid.

mod changes;
mod kernels;
mod look_up;
mod queries;
mod step;
mod tiling;

use std::ptr::NonNull;

use changes::ChangeQueue;
use kernels::Query;
use look_up::LookUp;
use step::{FUSED_STEPS, Stepper};

use super::{
    backend::{Backend, ChangeKind, Sharing, steps_for_updates},
    checks::{check_changes, check_finite},
    coordinates::Coordinates,
    grid::{Grid, Rates},
    options::Edges,
    query::{Direction, Mean, Statistics},
};
use crate::{
    Placement, Result,
    runtime::{
        Gpu,
        cuda::{Buffer, CallerArray, LockedPages},
    },
};

/// Maximum number of changes or look-ups in one launch.
const MAX_BATCH: usize = 1 << 16;
const CELL_UPDATES_PER_REPORT: u64 = 1 << 34;

/// A field's values on the device.
struct DeviceCells {
    grid: kernels::Grid,
    current: Buffer<f32>,
    /// Gets the next step's values, or a query's result for each cell.
    spare: Buffer<f32>,
}

/// The kind of host memory that whole grids are written from.
enum HostMemory {
    Pageable,
    /// The attached cells, which the GPU can copy directly.
    PageLocked {
        _pages: LockedPages,
    },
}

pub(super) struct CudaField {
    gpu: Gpu,
    grid: Grid,
    cells: DeviceCells,
    stepper: Stepper,
    changes: ChangeQueue,
    look_up: LookUp,
    host_memory: HostMemory,
}

impl CudaField {
    /// A field of zeros.
    pub fn new(gpu: &Gpu, grid: Grid) -> Result<Self> {
        let cells =
            DeviceCells { grid: grid.into(), current: gpu.zeroed(grid.cells())?, spare: gpu.allocate(grid.cells())? };
        Ok(Self {
            gpu: gpu.clone(),
            grid,
            cells,
            stepper: Stepper::new(gpu, &grid)?,
            changes: ChangeQueue::new(gpu)?,
            look_up: LookUp::new(gpu)?,
            host_memory: HostMemory::Pageable,
        })
    }

    /// Reading cells makes the GPU apply the pending changes, so it counts as a job that ran there.
    fn prepare_to_read(&mut self) -> Result<()> {
        Placement::gpu(self.gpu.info().index).record();
        self.flush_changes()
    }

    /// Answers `query` for any number of cells.
    fn look_up_all(&mut self, query: Query, coordinates: Coordinates<'_>, answers: &mut [i32]) -> Result<()> {
        self.prepare_to_read()?;
        // One batch is checked as it is sent. Of several, none may be answered if a later one is invalid.
        if coordinates.len() > MAX_BATCH {
            coordinates.check()?;
        }
        for (coordinates, answers) in coordinates.chunks(MAX_BATCH).zip(answers.chunks_mut(MAX_BATCH)) {
            answers.copy_from_slice(self.look_up_batch(query, coordinates)?);
        }
        Ok(())
    }

    /// Answers `query` for 1 to [`MAX_BATCH`] cells, in the memory that the GPU writes to.
    fn look_up_batch(&mut self, query: Query, coordinates: Coordinates<'_>) -> Result<&[i32]> {
        self.look_up.launch(&self.gpu, &self.cells, query, coordinates)?;
        self.changes.prefetch()?;
        let answers = self.look_up.wait(coordinates.len())?;
        self.changes.reclaim();
        Ok(answers)
    }
}

impl Backend for CudaField {
    fn write(&mut self, values: &[f32]) -> Result<()> {
        self.changes.discard_pending();
        match self.host_memory {
            HostMemory::Pageable => self.gpu.write(&self.cells.current, 0, values),
            HostMemory::PageLocked { .. } => {
                // SAFETY: the wait ends the copy before this returns, whether or not it was queued.
                let queued = unsafe { self.gpu.queue_write(&self.cells.current, 0, values) };
                let waited = self.wait();
                queued.and(waited)
            }
        }
    }

    fn read(&mut self, values: &mut [f32]) -> Result<()> {
        self.prepare_to_read()?;
        self.gpu.read(&self.cells.current, 0, values)
    }

    fn write_from_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        let partial_count = Statistics::partial_count(&self.grid);
        values.in_stream_order(&self.gpu, |start| {
            // SAFETY: the array has a value for each cell, and the caller's stream waits for this one.
            unsafe {
                // The sum is in `f64`, so it is finite if the values are. If not, the host names the first.
                if !queries::statistics(&self.gpu, self.cells.grid, start, partial_count)?.sum.is_finite() {
                    check_finite(&values.download()?, "cell")?;
                }
                self.changes.discard_pending();
                self.gpu.queue_copy(start, self.cells.current.pointer(), values.len())
            }
        })
    }

    fn read_to_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        self.prepare_to_read()?;
        // SAFETY: the array has room for each cell, and the caller's stream waits for this one.
        values.in_stream_order(&self.gpu, |start| unsafe {
            self.gpu.queue_copy(self.cells.current.pointer(), start, values.len())
        })
    }

    fn change(&mut self, kind: ChangeKind, coordinates: Coordinates<'_>, values: &[f32]) -> Result<()> {
        // One batch is checked as it is queued. Of several, none may be queued if a later one is invalid.
        if coordinates.len() > MAX_BATCH {
            check_changes(coordinates, values)?;
        }
        for (coordinates, values) in coordinates.chunks(MAX_BATCH).zip(values.chunks(MAX_BATCH)) {
            if self.changes.free_capacity() < values.len() {
                self.flush_changes()?;
                self.wait()?;
            }
            self.changes.push(kind, coordinates, values)?;
        }
        Ok(())
    }

    fn sample(&mut self, coordinates: Coordinates<'_>, values: &mut [f32]) -> Result<()> {
        self.look_up_all(Query::VALUE, coordinates, bytemuck::cast_slice_mut(values))
    }

    fn lend_samples<'a>(&'a mut self, coordinates: Coordinates<'_>, buffer: &'a mut [f32]) -> Result<&'a [f32]> {
        let is_one_batch = (1..=MAX_BATCH).contains(&coordinates.len());
        if !is_one_batch {
            self.sample(coordinates, buffer)?;
            return Ok(buffer);
        }
        self.prepare_to_read()?;
        let bits = self.look_up_batch(Query::VALUE, coordinates)?;
        Ok(bytemuck::cast_slice(bits))
    }

    fn directions_at(&mut self, kind: Direction, coordinates: Coordinates<'_>, degrees: &mut [i32]) -> Result<()> {
        self.look_up_all(kind.into(), coordinates, degrees)
    }

    fn flush_changes(&mut self) -> Result<()> {
        self.changes.launch(&self.gpu, &self.cells)
    }

    fn step(&mut self, rates: Rates, count: u64) -> Result<()> {
        self.stepper.launch(&self.gpu, &mut self.cells, rates, count)
    }

    fn steps_per_report(&self) -> u64 {
        steps_for_updates(&self.grid, CELL_UPDATES_PER_REPORT).next_multiple_of(FUSED_STEPS)
    }

    fn directions(&mut self, kind: Direction, degrees: &mut [i32]) -> Result<()> {
        // SAFETY: the spare buffer has room for each cell.
        unsafe { queries::queue_directions(&self.gpu, &self.cells, kind, self.cells.spare.pointer().cast()) }?;
        self.gpu.read(&self.cells.spare, 0, bytemuck::cast_slice_mut(degrees))
    }

    fn directions_to_device(&mut self, kind: Direction, degrees: CallerArray<i32>) -> Result<()> {
        // SAFETY: the array has room for each cell, and the caller's stream waits for this one.
        degrees.in_stream_order(&self.gpu, |start| unsafe {
            queries::queue_directions(&self.gpu, &self.cells, kind, start)
        })
    }

    fn window_means(&mut self, mean: Mean, radius: usize, means: &mut [f32]) -> Result<()> {
        queries::window_means(&self.gpu, &self.cells, mean, radius, means)
    }

    fn statistics(&mut self) -> Result<Statistics> {
        let partial_count = Statistics::partial_count(&self.grid);
        // SAFETY: they are the grid's own cells.
        unsafe { queries::statistics(&self.gpu, self.cells.grid, self.cells.current.pointer(), partial_count) }
    }

    fn wait(&mut self) -> Result<()> {
        self.gpu.synchronize()?;
        self.changes.reclaim();
        Ok(())
    }

    unsafe fn attach(&mut self, cells: NonNull<[f32]>) -> Sharing {
        // If the system refuses to lock the pages, the copies are only slower.
        // SAFETY: the cells are valid, and outlive this back end, which holds the lock.
        if let Ok(pages) = unsafe { self.gpu.lock_pages(cells.as_ref()) } {
            self.host_memory = HostMemory::PageLocked { _pages: pages };
        }
        Sharing::ByCopying
    }

    unsafe fn queue_read(&mut self, values: &mut [f32]) -> Result<()> {
        // SAFETY: the caller keeps `values` until a wait, and dropping the buffers also waits.
        unsafe { self.gpu.queue_read(&self.cells.current, 0, values) }
    }
}

impl From<Grid> for kernels::Grid {
    fn from(grid: Grid) -> Self {
        let edges = match grid.edges {
            Edges::Torus => kernels::Edges::TORUS,
            Edges::Clamp => kernels::Edges::CLAMP,
            Edges::Keep => kernels::Edges::KEEP,
            Edges::Sink => kernels::Edges::SINK,
        };
        Self {
            width: grid.width as i32,
            height: grid.height as i32,
            edges,
            wall: grid.wall,
            share: grid.share,
            corner_weight: grid.corner_weight,
        }
    }
}

impl From<Direction> for Query {
    fn from(kind: Direction) -> Self {
        match kind {
            Direction::Maximum => Self::MAXIMUM,
            Direction::Minimum => Self::MINIMUM,
            Direction::Sobel => Self::SOBEL,
        }
    }
}

//! What a device must do for a field.

use std::{
    panic::{RefUnwindSafe, UnwindSafe},
    ptr::NonNull,
};

use super::{
    checks::check_finite,
    coordinates::Coordinates,
    grid::{Grid, Rates},
    query::{Direction, Mean, Statistics},
};
use crate::{
    Result,
    runtime::{cuda::CallerArray, memory},
};

/// What a batch of values does to its cells.
#[derive(Clone, Copy)]
pub(super) enum ChangeKind {
    /// Each is added to its cell, unless that is a wall.
    Deposit,
    /// Each replaces its cell's value.
    Set,
}

/// How a back end uses attached cells.
pub(super) enum Sharing {
    /// It works in them, and has no others.
    InPlace,
    /// It keeps its own, which the field must copy to and from them.
    ByCopying,
}

/// The cells of a field on one device, and the operations on them.
///
/// The field has checked the length of every array. Coordinates and the values of changes are the back end's to check,
/// so that it can do so in the same pass that copies them. An invalid batch must change nothing.
///
/// A back end may queue changes and steps. The provided methods suit one that does everything at once.
pub(super) trait Backend: Send + UnwindSafe + RefUnwindSafe {
    /// Replaces all cells, and drops any changes that have not been flushed.
    fn write(&mut self, values: &[f32]) -> Result<()>;

    /// Copies out all cells.
    fn read(&mut self, values: &mut [f32]) -> Result<()>;

    /// Like [`write`](Self::write) from a GPU's memory. The values are the back end's to check.
    fn write_from_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        let values = values.download()?;
        check_finite(&values, "cell")?;
        self.write(&values)
    }

    /// Like [`read`](Self::read) into a GPU's memory, in the order of the caller's stream.
    fn read_to_device(&mut self, values: CallerArray<f32>) -> Result<()> {
        let mut on_host = memory::zeroed(values.len())?;
        self.read(&mut on_host)?;
        values.upload(&on_host)
    }

    /// Changes each cell by its value, in order.
    fn change(&mut self, kind: ChangeKind, coordinates: Coordinates<'_>, values: &[f32]) -> Result<()>;

    /// Gives the value of each cell.
    fn sample(&mut self, coordinates: Coordinates<'_>, values: &mut [f32]) -> Result<()>;

    /// Like [`sample`](Self::sample), but it may return the values in memory of its own and leave `buffer` unused.
    fn lend_samples<'a>(&'a mut self, coordinates: Coordinates<'_>, buffer: &'a mut [f32]) -> Result<&'a [f32]> {
        self.sample(coordinates, buffer)?;
        Ok(buffer)
    }

    /// Gives the direction at each cell.
    fn directions_at(&mut self, kind: Direction, coordinates: Coordinates<'_>, degrees: &mut [i32]) -> Result<()>;

    /// Makes the changes so far take effect. It must come before a step or a query of the whole grid.
    fn flush_changes(&mut self) -> Result<()> {
        Ok(())
    }

    /// Diffuses and then evaporates, `count` times.
    fn step(&mut self, rates: Rates, count: u64) -> Result<()>;

    /// The steps to make between two reports of progress: about 20 ms of work.
    fn steps_per_report(&self) -> u64;

    /// Gives the direction at every cell.
    fn directions(&mut self, kind: Direction, degrees: &mut [i32]) -> Result<()>;

    /// The same into a GPU's memory, in the order of the caller's stream.
    fn directions_to_device(&mut self, kind: Direction, degrees: CallerArray<i32>) -> Result<()> {
        let mut on_host = memory::zeroed(degrees.len())?;
        self.directions(kind, &mut on_host)?;
        degrees.upload(&on_host)
    }

    /// Gives the mean of the window around every cell.
    fn window_means(&mut self, mean: Mean, radius: usize, means: &mut [f32]) -> Result<()>;

    fn statistics(&mut self) -> Result<Statistics>;

    /// Waits for all that is queued.
    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    /// Starts to use the caller's `cells`, which hold its current values.
    ///
    /// # Safety
    /// They outlive the back end, and nothing else touches them during its calls.
    unsafe fn attach(&mut self, cells: NonNull<[f32]>) -> Sharing;

    /// Like [`read`](Self::read) after a step, but it may return before the values are there.
    ///
    /// # Safety
    /// `values` must stay alive and untouched until the back end has been waited for or dropped.
    unsafe fn queue_read(&mut self, values: &mut [f32]) -> Result<()> {
        self.read(values)
    }
}

/// The number of steps that update about this many cells.
pub(super) fn steps_for_updates(grid: &Grid, cell_updates: u64) -> u64 {
    /// On a small grid, the fixed cost of a step outweighs its cells.
    const MAX_STEPS: u64 = 4096;
    (cell_updates / grid.cells() as u64).clamp(1, MAX_STEPS)
}

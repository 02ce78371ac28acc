//! The queries of the whole grid: directions, window means and statistics.

use bytemuck::Zeroable;

use super::{
    DeviceCells,
    kernels::{
        self, AverageWindowColumnsArguments, LookUpArguments, PartialStatistics, PartialStatisticsArguments,
        SumWindowRowsArguments, WindowSum,
        queries::{AVERAGE_WINDOW_COLUMNS, LOOK_UP, PARTIAL_STATISTICS, SUM_WINDOW_ROWS},
    },
};
use crate::{
    Result,
    field::query::{Direction, Mean, Statistics},
    runtime::{
        Gpu,
        cuda::{DevicePointer, Launch},
    },
};

const THREADS: usize = 128;

/// # Safety
/// `degrees` has an element for each cell, until the kernel has ended.
pub(super) unsafe fn queue_directions(
    gpu: &Gpu,
    cells: &DeviceCells,
    kind: Direction,
    degrees: DevicePointer<i32>,
) -> Result<()> {
    let count = cells.current.len();
    let arguments = LookUpArguments {
        grid: cells.grid,
        cells: cells.current.pointer(),
        query: kind.into(),
        indices: DevicePointer::NULL,
        count: count as u32,
        answers: degrees,
        receipts: DevicePointer::NULL,
    };
    // SAFETY: the caller's promise.
    unsafe { LOOK_UP.launch(gpu, Launch::covering(count, THREADS), &arguments) }
}

/// `means` has an element for each cell.
pub(super) fn window_means(gpu: &Gpu, cells: &DeviceCells, mean: Mean, radius: usize, means: &mut [f32]) -> Result<()> {
    let row_sums = gpu.allocate::<WindowSum>(means.len())?;
    // An empty window leaves its mean as it was.
    gpu.write(&cells.spare, 0, means)?;

    let grid = cells.grid;
    let radius = radius as i32;
    let mean = match mean {
        Mean::Arithmetic => kernels::Mean::ARITHMETIC,
        Mean::Circular => kernels::Mean::CIRCULAR,
    };
    let rows =
        SumWindowRowsArguments { grid, cells: cells.current.pointer(), radius, mean, row_sums: row_sums.pointer() };
    let columns = AverageWindowColumnsArguments {
        grid,
        row_sums: row_sums.pointer(),
        radius,
        mean,
        means: cells.spare.pointer(),
    };
    let shape = Launch::covering(means.len(), THREADS);
    // SAFETY: each buffer has an element for each cell.
    unsafe {
        SUM_WINDOW_ROWS.launch(gpu, shape, &rows)?;
        AVERAGE_WINDOW_COLUMNS.launch(gpu, shape, &columns)?;
    }
    gpu.read(&cells.spare, 0, means)
}

/// # Safety
/// `cells` has a value for each cell of the grid.
pub(super) unsafe fn statistics(
    gpu: &Gpu,
    grid: kernels::Grid,
    cells: DevicePointer<f32>,
    partial_count: usize,
) -> Result<Statistics> {
    let on_device = gpu.allocate(partial_count)?;
    let arguments =
        PartialStatisticsArguments { grid, cells, count: partial_count as u32, partials: on_device.pointer() };
    // SAFETY: there is room for each partial, and the caller vouches for the cells.
    unsafe { PARTIAL_STATISTICS.launch(gpu, Launch::covering(partial_count, THREADS), &arguments) }?;
    let mut partials = vec![PartialStatistics::zeroed(); partial_count];
    gpu.read(&on_device, 0, &mut partials)?;

    let mut total = Statistics::EMPTY;
    for PartialStatistics { sum, minimum, maximum } in partials {
        total = total.merge(Statistics { sum, minimum, maximum });
    }
    Ok(total)
}

//! Pheromone fields.

use std::{
    borrow::Cow,
    ffi::c_void,
    ptr::{self, NonNull},
};

use super::{
    arguments::{self, Growable},
    device_memory::device_array,
    overlap::{Extent, Output, extent, overlap},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    field::{Field, Options},
    runtime::{Exclusive, memory},
};

/// Edge rule: a neighbour outside the grid is the cell on the opposite side.
pub const KW_FIELD_TORUS: i32 = 0;
/// Edge rule: it is the nearest cell.
pub const KW_FIELD_CLAMP: i32 = 1;
/// Edge rule: it is the cell itself.
pub const KW_FIELD_KEEP: i32 = 2;
/// Edge rule: it is zero.
pub const KW_FIELD_SINK: i32 = 3;

/// Direction: to the largest of the eight neighbours, from 0 to 315 degrees. A tie goes to the lowest angle. Walls,
/// and cells outside a grid that does not wrap, are ignored.
pub const KW_FIELD_MAXIMUM: i32 = 0;
/// Direction: likewise to the smallest.
pub const KW_FIELD_MINIMUM: i32 = 1;
/// Direction: up the Sobel gradient, from -180 to 180 degrees, truncated.
pub const KW_FIELD_SOBEL: i32 = 2;

/// A field's shape and rules. Zero is the default of the last three.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_field_options {
    /// sizeof(kw_field_options).
    pub size: usize,
    /// The number of cells per row.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// KW_FIELD_TORUS or another edge rule.
    pub edges: i32,
    /// The neighbours that diffusion reaches: 8 (or 0), or 4.
    pub neighbours: u32,
    /// Not 0 to make cells that hold -1 walls, which neither give, receive nor evaporate.
    pub walls: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_field_options {
    const FIRST_SIZE: usize = arguments::end_of!(walls);
}

/// A grid of floats in which cell (x, y) is number y * width + x. The CPU and the GPU give the same bits. On a GPU,
/// changes and steps are queued, and what reads the field waits for them.
pub struct kw_field(Exclusive<Field>);

/// The cells that a call names, as two arrays in the caller's memory.
#[derive(Clone, Copy)]
struct Coordinates {
    xs: *const i32,
    ys: *const i32,
    count: usize,
}

impl Coordinates {
    const NONE: Self = Self { xs: ptr::null(), ys: ptr::null(), count: 0 };
}

unsafe fn with_field(handle: *mut kw_field, job: impl FnOnce(&mut Field) -> Result<()>) -> kw_status {
    guard(|| {
        // SAFETY: the header's rules for pointers hold.
        let handle = unsafe { arguments::reference(handle, "field") }?;
        handle.0.with(|field| {
            field.settle()?;
            job(field)
        })
    })
}

unsafe fn read_options(options: *const kw_field_options) -> Result<Options> {
    // SAFETY: the header's rules for pointers hold.
    let given = unsafe { arguments::options(options, "options") }?;
    let mut options = Options::new(given.width, given.height).edges(given.edges.try_into()?).walls(given.walls != 0);
    if given.neighbours != 0 {
        options = options.neighbours(given.neighbours);
    }
    Ok(options)
}

fn cell_count(field: &Field) -> usize {
    let (width, height) = field.size();
    width * height
}

fn attached_extent(field: &Field) -> Extent {
    field.attached_cells().map_or(0..0, extent)
}

/// An input array. One that overlaps the attached cells is copied, since the call may change those.
unsafe fn input<'a, T: Clone>(field: &Field, values: *const T, count: usize, name: &str) -> Result<Cow<'a, [T]>> {
    // SAFETY: the header's rules for pointers hold.
    let values = unsafe { arguments::slice(values, count, name) }?;
    if overlap(&attached_extent(field), &extent(values)) {
        Ok(Cow::Owned(memory::copied(values)?))
    } else {
        Ok(Cow::Borrowed(values))
    }
}

/// Lets `job` fill an array, which may overlap the attached cells or the coordinates that `job` reads.
unsafe fn with_output<T: Copy>(
    field: &mut Field,
    array: *mut T,
    count: usize,
    name: &str,
    cells: Coordinates,
    job: impl FnOnce(&mut Field, &mut [T]) -> Result<()>,
) -> Result<()> {
    // `Output` would take null for an output that is not wanted.
    if count > 0 {
        arguments::check_array(array, count, name)?;
    }
    let inputs = [
        attached_extent(field),
        extent(ptr::slice_from_raw_parts(cells.xs, cells.count)),
        extent(ptr::slice_from_raw_parts(cells.ys, cells.count)),
    ];
    // SAFETY: the header's rules for pointers hold, and `job` uses no other memory of the caller's.
    let mut output = unsafe { Output::new(array, count, name, &inputs) }?;

    job(field, output.buffer().unwrap_or_default())?;
    output.finish();
    Ok(())
}

/// The body of a query that gives a value for every cell.
unsafe fn query_all<T: Copy>(
    field: *mut kw_field,
    results: *mut T,
    job: impl FnOnce(&mut Field, &mut [T]) -> Result<()>,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_field(field, |field| {
            let count = cell_count(field);
            with_output(field, results, count, "the array of all cells", Coordinates::NONE, job)
        })
    }
}

/// The body of a query that gives a value for each of some cells.
unsafe fn query_at<T: Copy>(
    field: *mut kw_field,
    cells: Coordinates,
    results: *mut T,
    name: &str,
    job: impl FnOnce(&mut Field, &[i32], &[i32], &mut [T]) -> Result<()>,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_field(field, |field| {
            with_output(field, results, cells.count, name, cells, |field, results| {
                let xs = input(field, cells.xs, cells.count, "xs")?;
                let ys = input(field, cells.ys, cells.count, "ys")?;
                job(field, &xs, &ys, results)
            })
        })
    }
}

/// The body of a change to some cells.
unsafe fn change_at(
    field: *mut kw_field,
    cells: Coordinates,
    values: *const f32,
    name: &str,
    job: impl FnOnce(&mut Field, &[i32], &[i32], &[f32]) -> Result<()>,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_field(field, |field| {
            let xs = input(field, cells.xs, cells.count, "xs")?;
            let ys = input(field, cells.ys, cells.count, "ys")?;
            let values = input(field, values, cells.count, name)?;
            job(field, &xs, &ys, &values)
        })
    }
}

/// Makes a field of zeros on the run's device, with both rates at 0.5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_create(
    options: *const kw_field_options,
    run: *const kw_run,
    field: *mut *mut kw_field,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(field, "field", || {
            let options = read_options(options)?;
            let field = with_run(run, |run| Field::new(&options, run))?;
            Ok(kw_field(Exclusive::new(field)))
        })
    })
}

/// Sets the shares, from 0 to 1, that a cell gives to its neighbours and then loses in each later step. With one of
/// them 0, a step does the other alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_set_rates(field: *mut kw_field, diffusion: f32, evaporation: f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { with_field(field, |field| field.set_rates(diffusion, evaporation)) }
}

/// Diffuses and then evaporates, `steps` times. Of `run`, only the progress callback is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_step(field: *mut kw_field, steps: u64, run: *const kw_run) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { with_field(field, |field| with_run(run, |run| field.step(steps, run))) }
}

/// Steps `count` fields side by side, and waits for all their work. With 0 steps it only waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_step_all(
    fields: *const *mut kw_field,
    count: usize,
    steps: u64,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let handles = arguments::slice(fields, count, "fields")?;
        let fields = memory::try_collect(handles.iter().map(|&handle| {
            let handle = arguments::reference(handle, "a field")?;
            Ok(&handle.0)
        }))?;
        with_run(run, |run| Field::step_shared(&fields, steps, run))
    })
}

/// Waits until the field's queued steps are done, and reports a failure among them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_wait(field: *mut kw_field) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { with_field(field, Field::wait) }
}

/// Replaces all cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_write(field: *mut kw_field, values: *const f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_field(field, |field| {
            let values = input(field, values, cell_count(field), "values")?;
            field.write(&values)
        })
    }
}

/// Copies out all cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_read(field: *mut kw_field, values: *mut f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { query_all(field, values, Field::read) }
}

/// Like kw_field_write, from device memory. It waits for `stream`, since it checks the values first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_write_device(
    field: *mut kw_field,
    values: *const f32,
    stream: *mut c_void,
) -> kw_status {
    // SAFETY: the header's rules for pointers and for device memory hold.
    unsafe {
        with_field(field, |field| field.write_from_device(device_array(values, cell_count(field), stream, "values")?))
    }
}

/// Like kw_field_read, into device memory. It is queued on `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_read_device(
    field: *mut kw_field,
    values: *mut f32,
    stream: *mut c_void,
) -> kw_status {
    // SAFETY: the header's rules for pointers and for device memory hold.
    unsafe {
        with_field(field, |field| field.read_to_device(device_array(values, cell_count(field), stream, "values")?))
    }
}

/// Makes `cells` the field's own until it is freed, for code that reads and writes them between calls. They take its
/// values now, each later call starts from what they hold, and a step has ended in them when it returns. On a GPU that
/// moves the grid there and back. They may be passed to this field's calls too, whose results then come from
/// the values that they held before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_attach(field: *mut kw_field, cells: *mut f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold, and the caller keeps `cells` until it frees the field.
    unsafe {
        with_field(field, |field| {
            arguments::check_array(cells, cell_count(field), "the array of all cells")?;
            field.attach(NonNull::new_unchecked(cells))
        })
    }
}

/// Adds each amount to its cell, one after another. Walls take nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_deposit(
    field: *mut kw_field,
    xs: *const i32,
    ys: *const i32,
    amounts: *const f32,
    count: usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { change_at(field, Coordinates { xs, ys, count }, amounts, "amounts", Field::deposit) }
}

/// Gives each cell its value. Of several for one cell, the last stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_set(
    field: *mut kw_field,
    xs: *const i32,
    ys: *const i32,
    values: *const f32,
    count: usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { change_at(field, Coordinates { xs, ys, count }, values, "values", Field::set) }
}

/// Gives the value of each cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_sample(
    field: *mut kw_field,
    xs: *const i32,
    ys: *const i32,
    values: *mut f32,
    count: usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { query_at(field, Coordinates { xs, ys, count }, values, "values", Field::sample) }
}

/// Gives the direction of this `kind` at each cell, in degrees from the x axis towards the y axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_directions_at(
    field: *mut kw_field,
    kind: i32,
    xs: *const i32,
    ys: *const i32,
    degrees: *mut i32,
    count: usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        query_at(field, Coordinates { xs, ys, count }, degrees, "degrees", |field, xs, ys, degrees| {
            field.directions_at(kind.try_into()?, xs, ys, degrees)
        })
    }
}

/// Gives the direction at every cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_directions(field: *mut kw_field, kind: i32, degrees: *mut i32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { query_all(field, degrees, |field, degrees| field.directions(kind.try_into()?, degrees)) }
}

/// Like kw_field_directions, into device memory. It is queued on `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_directions_device(
    field: *mut kw_field,
    kind: i32,
    degrees: *mut i32,
    stream: *mut c_void,
) -> kw_status {
    // SAFETY: the header's rules for pointers and for device memory hold.
    unsafe {
        with_field(field, |field| {
            field.directions_to_device(kind.try_into()?, device_array(degrees, cell_count(field), stream, "degrees")?)
        })
    }
}

/// Gives for every cell the mean of the square that reaches `radius` cells from it. The square wraps on a torus and is
/// cut off otherwise. Cells that hold -1 are ignored, and where all do, the output stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_window_mean(field: *mut kw_field, radius: usize, means: *mut f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { query_all(field, means, |field, means| field.window_mean(radius, means)) }
}

/// Like kw_field_window_mean for angles in radians. An empty square gives -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_circular_mean(field: *mut kw_field, radius: usize, means: *mut f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe { query_all(field, means, |field, means| field.circular_mean(radius, means)) }
}

/// Gives statistics of all cells but the walls, and the steps made so far. Each output may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_statistics(
    field: *mut kw_field,
    minimum: *mut f32,
    maximum: *mut f32,
    sum: *mut f64,
    steps: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_field(field, |field| {
            let statistics = field.statistics()?;
            arguments::write_out(statistics.minimum, minimum, "minimum")?;
            arguments::write_out(statistics.maximum, maximum, "maximum")?;
            arguments::write_out(statistics.sum, sum, "sum")?;
            arguments::write_out(field.steps(), steps, "steps")
        })
    }
}

/// Releases a field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_field_free(field: *mut kw_field) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(field) }
}

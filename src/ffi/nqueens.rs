//! N-Queens.

use std::{
    ffi::{c_char, c_void},
    ops::ControlFlow,
    ptr,
};

use super::{
    arguments::{self, Growable},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    error::error,
    nqueens::{self, Count},
    runtime::memory,
};

/// A square of a board. Rows and columns count from 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_square {
    /// Its row.
    pub row: u32,
    /// Its column.
    pub column: u32,
}

/// What to count. Zero is the default of every field but `size`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_nqueens_options {
    /// sizeof(kw_nqueens_options).
    pub size: usize,
    /// Not 0 to count solutions that are rotations or reflections of each other as one. It takes no given queens.
    pub distinct: u64,
    /// The length of `given`.
    pub given_count: usize,
    /// Queens that every solution must have. If they attack each other, there is none.
    pub given: *const kw_square,
    /// The part to count, from 0.
    pub shard: u64,
    /// The number of parts of about equal work, or 0 for one. A part is the same on every device.
    pub shards: u64,
    /// NULL, or a file to go on from if it exists. It is saved every two seconds, at a cancellation and at the end.
    pub checkpoint: *const c_char,
    /// NULL, or devices that share the work in place of the run's, such as "cuda:0,cuda:1,cpu".
    pub devices: *const c_char,
}

impl Default for kw_nqueens_options {
    fn default() -> Self {
        let (size, given, checkpoint, devices) = (size_of::<Self>(), ptr::null(), ptr::null(), ptr::null());
        Self { size, distinct: 0, given_count: 0, given, shard: 0, shards: 0, checkpoint, devices }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_nqueens_options {
    const FIRST_SIZE: usize = arguments::end_of!(devices);
}

/// Is given a solution, as the column in each of `n` rows, and returns false to stop.
pub type kw_solution_fn = Option<unsafe extern "C" fn(user: *mut c_void, columns: *const u32, n: u32) -> bool>;

unsafe fn queens(given: *const kw_square, count: usize) -> Result<Vec<(u32, u32)>> {
    // SAFETY: the header's rules for pointers hold.
    memory::collect(
        unsafe { arguments::slice(given, count, "given") }?.iter().map(|square| (square.row, square.column)),
    )
}

/// Counts the ways to place `n` queens, from 1 to 28, so that none attacks another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_nqueens_count(
    n: u32,
    options: *const kw_nqueens_options,
    run: *const kw_run,
    count: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (options, total) = (arguments::options(options, "options")?, arguments::output(count, "count")?);
        let (given, mut devices) = (queens(options.given, options.given_count)?, Vec::new());
        if !options.devices.is_null() {
            devices = arguments::text(options.devices, "options->devices")?
                .split(',')
                .map(str::parse)
                .collect::<Result<_>>()?;
        }
        let mut count = Count::new(n).given(&given).shard(options.shard, options.shards.max(1)).devices(&devices);
        if options.distinct != 0 {
            count = count.distinct();
        }
        if !options.checkpoint.is_null() {
            count = count.checkpoint(arguments::path(options.checkpoint, "options->checkpoint")?);
        }
        total.write(with_run(run, |run| count.run(run))?);
        Ok(())
    })
}

/// Gives `visit` each solution that has the `given` queens, in lexicographic order, until it returns false. `visited`
/// is NULL or takes the number of calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_nqueens_list(
    n: u32,
    given: *const kw_square,
    given_count: usize,
    run: *const kw_run,
    visit: kw_solution_fn,
    user: *mut c_void,
    visited: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (given, visit) =
            (queens(given, given_count)?, visit.ok_or_else(|| error!(InvalidArgument, "visit is NULL"))?);
        let forward = |columns: &[u32]| {
            if visit(user, columns.as_ptr(), n) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let calls = with_run(run, |run| nqueens::list(n, &given, run, forward))?;
        if !visited.is_null() {
            arguments::output(visited, "visited")?.write(calls);
        }
        Ok(())
    })
}

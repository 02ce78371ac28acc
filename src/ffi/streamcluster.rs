//! PARSEC's and Rodinia's streamcluster with a seed, handles and a status. `compat` has the original names.

use std::{
    ffi::{c_char, c_int, c_void},
    ptr,
};

use super::{
    arguments::{self, Growable},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    cluster::original::{self, Centres, Client, Gain, Generator, Input, Options, Proposal, Stream, Timings},
    error::{ensure, error},
    runtime::Exclusive,
};

/// A source of points: the original's PStream as callbacks.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_point_stream {
    /// Writes up to `num` rows of `dim` values to `dest`, and returns how many. Only the last read may fall short.
    pub read: Option<unsafe extern "C" fn(user: *mut c_void, dest: *mut f32, dim: c_int, num: c_int) -> usize>,
    /// The original's ferror: not 0 if the last read failed. May be NULL.
    pub failed: Option<unsafe extern "C" fn(user: *mut c_void) -> c_int>,
    /// The original's feof: not 0 if the last read reached the end.
    pub at_end: Option<unsafe extern "C" fn(user: *mut c_void) -> c_int>,
    /// Passed to the callbacks.
    pub user: *mut c_void,
}

/// The original's Point.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_point {
    /// The factor on its distances.
    pub weight: f32,
    /// Its coordinates, which the library only reads.
    pub coord: *mut f32,
    /// The index of its centre.
    pub assign: i64,
    /// Its weight times its squared distance to that centre.
    pub cost: f32,
}

/// The original's Points.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_points {
    /// The number of points.
    pub num: i64,
    /// The coordinates in each.
    pub dim: c_int,
    /// The points.
    pub p: *mut kw_point,
}

/// The arguments of the original's streamCluster. They have no defaults, so this may not be NULL.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_streamcluster_options {
    /// sizeof(kw_streamcluster_options).
    pub size: usize,
    /// The fewest centres wanted. As in the original, the search can end outside the range.
    pub kmin: usize,
    /// The most centres wanted.
    pub kmax: usize,
    /// The coordinates in a point.
    pub dim: usize,
    /// The points in each search.
    pub chunksize: usize,
    /// The most intermediate centres that may be kept from all chunks together.
    pub centersize: usize,
    /// As for srand48, which uses the low 32 bits. The original program's is 1.
    pub seed: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_streamcluster_options {
    const FIRST_SIZE: usize = arguments::end_of!(seed);
}

/// The centres that streamcluster found.
pub struct kw_streamcluster_result(Centres);

/// What a kw_streamcluster_result holds. The arrays are valid until that is freed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_streamcluster_centres {
    /// sizeof(kw_streamcluster_centres), set by the caller.
    pub size: usize,
    /// The number of centres.
    pub count: usize,
    /// The coordinates in each.
    pub dim: usize,
    /// The original's IDs. They are positions after a shuffle, and name no input row.
    pub ids: *const u64,
    /// The number of points that each centre stands for.
    pub weights: *const f32,
    /// A row for each centre.
    pub coordinates: *const f32,
}

impl Default for kw_streamcluster_centres {
    fn default() -> Self {
        Self { size: 0, count: 0, dim: 0, ids: ptr::null(), weights: ptr::null(), coordinates: ptr::null() }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and pointers.
unsafe impl Growable for kw_streamcluster_centres {
    const FIRST_SIZE: usize = arguments::end_of!(coordinates);
}

/// What pgain keeps between calls: a copy of the coordinates, and the distances computed from them.
pub struct kw_streamcluster_gain(Exclusive<Gain>);

/// Clusters `stream` as streamCluster does, with a generator of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_run(
    stream: *const kw_point_stream,
    options: *const kw_streamcluster_options,
    run: *const kw_run,
    result: *mut *mut kw_streamcluster_result,
) -> kw_status {
    // SAFETY: the header's rules for pointers and callbacks hold.
    guard(|| unsafe {
        arguments::create(result, "result", || {
            let options = read_options(options)?;
            let mut stream = Callbacks::new(*arguments::reference(stream, "stream")?, options.dim)?;
            with_run(run, |run| original::stream_cluster(Input::Stream(&mut stream), &options, run))
                .map(kw_streamcluster_result)
        })
    })
}

/// Clusters the `count` points that the original program generates when it is given no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_run_generated(
    count: u64,
    options: *const kw_streamcluster_options,
    run: *const kw_run,
    result: *mut *mut kw_streamcluster_result,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(result, "result", || {
            let options = read_options(options)?;
            with_run(run, |run| original::stream_cluster(Input::Generated(count), &options, run))
                .map(kw_streamcluster_result)
        })
    })
}

/// Fills in `centres`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_result_centres(
    result: *const kw_streamcluster_result,
    centres: *mut kw_streamcluster_centres,
) -> kw_status {
    guard(|| {
        // SAFETY: the header's rules for pointers hold.
        let (result, fill) =
            unsafe { (arguments::reference(result, "result")?, arguments::growable_output(centres, "centres")?) };
        let Centres { dim, ids, weights, coordinates } = &result.0;
        fill(kw_streamcluster_centres {
            size: 0,
            count: ids.len(),
            dim: *dim,
            ids: ids.as_ptr(),
            weights: weights.as_ptr(),
            coordinates: coordinates.as_ptr(),
        });
        Ok(())
    })
}

/// Writes the original's output file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_result_write(
    result: *const kw_streamcluster_result,
    path: *const c_char,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { arguments::reference(result, "result")?.0.write(arguments::path(path, "path")?) })
}

/// Releases a result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_result_free(result: *mut kw_streamcluster_result) {
    // SAFETY: the header's rules for ownership hold.
    unsafe { arguments::free(result) }
}

/// localSearch with a generator of its own: shuffles `points`, sets each one's centre and cost, and writes the number
/// of centres to `kfinal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_local_search(
    points: *mut kw_points,
    kmin: usize,
    kmax: usize,
    seed: u64,
    run: *const kw_run,
    kfinal: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let ((clients, dim), kfinal) = (clients_of(points)?, arguments::output(kfinal, "kfinal")?);
        kfinal.write(with_run(run, |run| {
            original::local_search(clients, dim, kmin..=kmax, Generator::Own(seed as u32), run)
        })?);
        Ok(())
    })
}

/// Makes the state for kw_streamcluster_gain_try, on the device and with the threads of `run`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_gain_create(
    run: *const kw_run,
    gain: *mut *mut kw_streamcluster_gain,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(gain, "gain", || Ok(kw_streamcluster_gain(Exclusive::new(with_run(run, Gain::new)?))))
    })
}

/// pgain on a handle: opens a centre at point `x` if that lowers the cost, where each centre costs `z`. Writes the
/// saving to `saving`, or zero if the solution stays. The three arrays have an element for each point. `center_table`
/// gets each centre's rank before the move, and `switch_membership` says who is better served by `x`. The coordinates
/// are read in the first call, when their number changes, and when `coordinates_changed` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_gain_try(
    gain: *mut kw_streamcluster_gain,
    x: i64,
    points: *mut kw_points,
    z: f32,
    numcenters: *mut i64,
    is_center: *mut bool,
    center_table: *mut c_int,
    switch_membership: *mut bool,
    coordinates_changed: bool,
    saving: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (gain, saving) = (arguments::reference(gain, "gain")?, arguments::output(saving, "saving")?);
        let arguments =
            GainArguments { x, points, z, numcenters, is_center, center_table, switch_membership, coordinates_changed };
        let proposal = arguments.checked()?;
        saving.write(gain.0.with(|gain| gain.try_opening(proposal, &mut Timings::default()))?);
        Ok(())
    })
}

/// Releases the state and its device memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_streamcluster_gain_free(gain: *mut kw_streamcluster_gain) {
    // SAFETY: the header's rules for ownership hold.
    unsafe { arguments::free(gain) }
}

/// # Safety
/// As for [`arguments::options`].
unsafe fn read_options(options: *const kw_streamcluster_options) -> Result<Options> {
    ensure!(!options.is_null(), InvalidArgument, "options is NULL");
    // SAFETY: the caller's promise is the one that `options` needs.
    let given = unsafe { arguments::options(options, "options") }?;
    Ok(Options {
        seed: given.seed as u32,
        ..Options::new(given.kmin, given.kmax, given.dim, given.chunksize, given.centersize)
    })
}

pub(super) struct Callbacks {
    stream: kw_point_stream,
    dim: usize,
}

impl Callbacks {
    /// # Safety
    /// The callbacks may be called with `user` for as long as the result lives.
    pub(super) unsafe fn new(stream: kw_point_stream, dim: usize) -> Result<Self> {
        ensure!(stream.read.is_some(), InvalidArgument, "stream->read is NULL");
        ensure!(stream.at_end.is_some(), InvalidArgument, "stream->at_end is NULL");
        Ok(Self { stream, dim })
    }

    fn ask(&self, callback: Option<unsafe extern "C" fn(*mut c_void) -> c_int>) -> bool {
        // SAFETY: the promise given to `new` still holds.
        callback.is_some_and(|callback| unsafe { callback(self.stream.user) } != 0)
    }
}

impl Stream for Callbacks {
    fn read(&mut self, rows: &mut [f32]) -> Result<usize> {
        let (dim, room) = (self.dim as c_int, (rows.len() / self.dim) as c_int);
        // SAFETY: the promise given to `new` still holds, and `rows` has the stated room.
        let count = self.stream.read.map_or(0, |read| unsafe { read(self.stream.user, rows.as_mut_ptr(), dim, room) });
        ensure!(!self.ask(self.stream.failed), Io, "the stream reports an error");
        Ok(count)
    }

    fn at_end(&mut self) -> Result<bool> {
        Ok(self.ask(self.stream.at_end))
    }
}

/// A point whose `coord` is null or holds as many values as the engine asks for.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct CheckedPoint(kw_point);

// SAFETY: the coordinates are only read, and the caller leaves them alone during the call.
unsafe impl Send for CheckedPoint {}
// SAFETY: as for `Send`.
unsafe impl Sync for CheckedPoint {}

impl Client for CheckedPoint {
    fn weight(&self) -> f32 {
        self.0.weight
    }

    fn centre(&self) -> i64 {
        self.0.assign
    }

    fn cost(&self) -> f32 {
        self.0.cost
    }

    fn coordinates(&self, dim: usize) -> Option<&[f32]> {
        // SAFETY: `clients_of` made this point, and the engine asks with the `dim` that came with it.
        unsafe { arguments::slice(self.0.coord, dim, "coord") }.ok()
    }

    fn reassign(&mut self, centre: usize, cost: f32) {
        (self.0.assign, self.0.cost) = (centre as i64, cost);
    }
}

/// A size that the original declares as signed.
pub(super) fn unsigned(value: impl Into<i64>, name: &str) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| error!(InvalidArgument, "{name} is {value}, but may not be negative"))
}

/// The points and their dimension.
///
/// # Safety
/// `points` is null, or describes points and coordinates that nothing else uses for `'a`.
pub(super) unsafe fn clients_of<'a>(points: *mut kw_points) -> Result<(&'a mut [CheckedPoint], usize)> {
    // SAFETY: valid by the caller's word, and `CheckedPoint` is transparent.
    unsafe {
        let kw_points { num, dim, p } = *arguments::reference(points, "points")?;
        Ok((arguments::slice_mut(p.cast(), unsigned(num, "points->num")?, "points->p")?, unsigned(dim, "points->dim")?))
    }
}

/// What `pgain` and its twin have in common.
pub(super) struct GainArguments {
    pub x: i64,
    pub points: *mut kw_points,
    pub z: f32,
    pub numcenters: *mut i64,
    pub is_center: *mut bool,
    pub center_table: *mut c_int,
    pub switch_membership: *mut bool,
    pub coordinates_changed: bool,
}

impl GainArguments {
    /// # Safety
    /// Each pointer is null, or points to what `pgain` documents, which nothing else uses for `'a`.
    pub(super) unsafe fn checked<'a>(self) -> Result<Proposal<'a, CheckedPoint>> {
        // SAFETY: valid by the caller's word. Flags are taken as bytes, so that any value is allowed.
        unsafe {
            let (clients, dim) = clients_of(self.points)?;
            Ok(Proposal {
                candidate: self.x,
                dim,
                facility_cost: self.z,
                centre_count: &mut arguments::slice_mut(self.numcenters, 1, "numcenters")?[0],
                is_centre: arguments::slice_mut(self.is_center.cast(), clients.len(), "is_center")?,
                centre_ranks: arguments::slice_mut(self.center_table, clients.len(), "center_table")?,
                switches: arguments::slice_mut(self.switch_membership.cast(), clients.len(), "switch_membership")?,
                coordinates_changed: self.coordinates_changed,
                clients,
            })
        }
    }
}

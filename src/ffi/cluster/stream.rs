//! The streaming k-means clusterer.

use std::ptr;

use super::{given_rows::GivenRows, kw_cluster_rows, read_distance};
use crate::{
    Result, Run,
    cluster::{Clusterer, Options},
    error::ensure,
    ffi::{
        arguments::{self, Growable},
        memory::copy_for_caller,
        overlap::{Output, extent},
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    runtime::{Exclusive, memory::area},
};

/// What a clusterer is to find.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_options {
    /// sizeof(kw_cluster_options).
    pub size: usize,
    /// The number of coordinates per point.
    pub dim: usize,
    /// The number of centres, or their minimum if `k_max` is set.
    pub k: usize,
    /// Maximum number of centres, or 0 for exactly k. The number that separates the clusters best is chosen.
    pub k_max: usize,
    /// The seed of the random choices.
    pub seed: u64,
    /// The number of cells that a full summary shrinks to, at least 4 per centre. 0 means 16 per centre, and at least
    /// 512.
    pub summary_size: usize,
    /// KW_CLUSTER_EUCLIDEAN or KW_CLUSTER_COSINE.
    pub distance: i64,
    /// A row's weight halves with each this many rows that come after it. 0 means never.
    pub half_life: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_cluster_options {
    const FIRST_SIZE: usize = arguments::end_of!(summary_size);
}

/// The state of a clusterer.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_info {
    /// sizeof(kw_cluster_info), set by the caller.
    pub size: usize,
    /// The number of coordinates per point.
    pub dim: usize,
    /// Maximum number of centres that it can give.
    pub k_max: usize,
    /// The number of rows so far, including those of merged summaries.
    pub rows: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_cluster_info {
    const FIRST_SIZE: usize = arguments::end_of!(rows);
}

/// Clusters a stream under the k-means objective, in bounded memory. The same rows and seed give the same bits, however
/// they are cut into batches. A call that fails changes nothing. It keeps the device of the run that made it.
pub struct kw_cluster(Exclusive<Clusterer>);

unsafe fn with_clusterer(
    handle: *mut kw_cluster,
    run: *const kw_run,
    job: impl FnOnce(&mut Clusterer, &Run) -> Result<()>,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let handle = arguments::reference(handle, "clusterer")?;
        handle.0.with(|clusterer| with_run(run, |run| job(clusterer, run)))
    })
}

/// Rows of the stream, in the caller's memory.
struct Batch<'a> {
    points: &'a [f32],
    weights: Option<&'a [f64]>,
}

unsafe fn read_batch<'a>(points: *const f32, weights: *const f64, rows: usize, dim: usize) -> Result<Batch<'a>> {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        let weights = arguments::optional_slice(weights, rows, "weights")?;
        let points = arguments::slice(points, area(rows, dim)?, "points")?;
        Ok(Batch { points, weights })
    }
}

unsafe fn read_options(options: *const kw_cluster_options) -> Result<Options> {
    // SAFETY: the header's rules for pointers hold.
    let given = unsafe { arguments::options(options, "options") }?;
    let k_max = if given.k_max == 0 { given.k } else { given.k_max };
    Ok(Options::new(given.dim, given.k)
        .up_to(k_max)
        .seed(given.seed)
        .summary_size(given.summary_size)
        .distance(read_distance(given.distance)?)
        .half_life(given.half_life))
}

/// Makes a clusterer that has seen no rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_create(
    options: *const kw_cluster_options,
    run: *const kw_run,
    clusterer: *mut *mut kw_cluster,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(clusterer, "clusterer", || {
            let options = read_options(options)?;
            let clusterer = with_run(run, |run| Clusterer::new(&options, run))?;
            Ok(kw_cluster(Exclusive::new(clusterer)))
        })
    })
}

/// Restores a clusterer from the bytes that kw_cluster_save gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_load(
    bytes: *const u8,
    length: usize,
    run: *const kw_run,
    clusterer: *mut *mut kw_cluster,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(clusterer, "clusterer", || {
            let clusterer = with_run(run, |run| Clusterer::load(arguments::slice(bytes, length, "bytes")?, run))?;
            Ok(kw_cluster(Exclusive::new(clusterer)))
        })
    })
}

/// Describes a clusterer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_describe(clusterer: *mut kw_cluster, info: *mut kw_cluster_info) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, ptr::null(), |clusterer, _| {
            let info = arguments::growable_output(info, "info")?;
            info.write(kw_cluster_info {
                size: 0,
                dim: clusterer.dim(),
                k_max: clusterer.k_max(),
                rows: clusterer.rows(),
            });
            Ok(())
        })
    }
}

/// Adds `rows` rows of dim values. `weights` is NULL, or has a weight of 0 or more for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_push(
    clusterer: *mut kw_cluster,
    points: *const f32,
    weights: *const f64,
    rows: usize,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let batch = read_batch(points, weights, rows, clusterer.dim())?;
            clusterer.push(batch.points, batch.weights, run)
        })
    }
}

/// As kw_cluster_push, for rows in any precision and in either memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_push_rows(
    clusterer: *mut kw_cluster,
    points: *const kw_cluster_rows,
    weights: *const f64,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let points = GivenRows::read(points, "points")?;
            let rows = points.rows()?;
            let weights = points.location().optional_input(weights, rows.len(), "weights")?;
            clusterer.push_rows(rows, weights.as_deref(), run)
        })
    }
}

/// Gives the centres of the rows so far: their number `k`, and for each its coordinates, the weight of its points, and
/// a row of the stream that lies near it. The arrays have room for `capacity` centres; k_max always suffices. `cost` is
/// the weighted sum of the distances, an upper bound until the centres are refined. Outputs but `k` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_centres(
    clusterer: *mut kw_cluster,
    run: *const kw_run,
    capacity: usize,
    k: *mut usize,
    centres: *mut f32,
    weights: *mut f64,
    representatives: *mut u64,
    cost: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let clustering = clusterer.clustering(run)?;
            let count = clustering.k();
            arguments::output(k, "k")?.write(count);

            let wants_arrays = !centres.is_null() || !weights.is_null() || !representatives.is_null();
            if wants_arrays {
                ensure!(
                    count <= capacity,
                    InvalidArgument,
                    "there is room for {capacity} centres, but there are {count}"
                );
            }

            arguments::copy_out(clustering.centres(), centres, "centres")?;
            arguments::copy_out(clustering.weights(), weights, "weights")?;
            arguments::copy_out(clustering.representatives(), representatives, "representatives")?;
            arguments::write_out(clustering.cost(), cost, "cost")
        })
    }
}

/// Gives the index of each point's nearest centre and, unless `distances` is NULL, the distance to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_assign(
    clusterer: *mut kw_cluster,
    points: *const f32,
    rows: usize,
    run: *const kw_run,
    labels: *mut u32,
    distances: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let points = arguments::slice(points, area(rows, clusterer.dim())?, "points")?;
            let mut distances = Output::new(distances, rows, "distances", &[extent(points)])?;
            let labels = arguments::slice_mut(labels, rows, "labels")?;

            clusterer.assign(points, labels, distances.buffer(), run)?;
            distances.finish();
            Ok(())
        })
    }
}

/// Makes up to `most_passes` of Lloyd's steps over all rows of the stream, and stops when one saves less than 0.01% of
/// the cost. `passes` is NULL or takes the number made. The next push undoes the refinement.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_refine(
    clusterer: *mut kw_cluster,
    points: *const f32,
    weights: *const f64,
    rows: usize,
    most_passes: usize,
    run: *const kw_run,
    passes: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let batch = read_batch(points, weights, rows, clusterer.dim())?;
            let passes_made = clusterer.refine(batch.points, batch.weights, most_passes, run)?;
            arguments::write_out(passes_made, passes, "passes")
        })
    }
}

/// Takes the next rows of a second reading of the stream, for kw_cluster_finish_pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_push_again(
    clusterer: *mut kw_cluster,
    points: *const f32,
    weights: *const f64,
    rows: usize,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let batch = read_batch(points, weights, rows, clusterer.dim())?;
            clusterer.push_again(batch.points, batch.weights, run)
        })
    }
}

/// Makes one of Lloyd's steps with the rows pushed again, which must be as many as the stream has. `saving` is NULL or
/// takes the share of the cost that the step saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_finish_pass(
    clusterer: *mut kw_cluster,
    run: *const kw_run,
    saving: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let share_saved = clusterer.finish_pass(run)?;
            arguments::write_out(share_saved, saving, "saving")
        })
    }
}

/// Gives the options and the summary as bytes, for kw_free. Refined centres are not part of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_save(
    clusterer: *mut kw_cluster,
    run: *const kw_run,
    bytes: *mut *mut u8,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let bytes = arguments::owned_output(bytes, "bytes")?;
            let saved = clusterer.save(run)?;
            arguments::output(length, "length")?.write(saved.len());
            *bytes = copy_for_caller(&saved)?;
            Ok(())
        })
    }
}

/// Adds the rows of a saved clusterer, numbered as if they had been pushed now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_merge(
    clusterer: *mut kw_cluster,
    bytes: *const u8,
    length: usize,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, run, |clusterer, run| {
            let saved = arguments::slice(bytes, length, "bytes")?;
            clusterer.merge(saved, run)
        })
    }
}

/// Releases a clusterer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_free(clusterer: *mut kw_cluster) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(clusterer) }
}

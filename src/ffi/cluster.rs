//! The clusterer.

use super::{
    arguments::{self, Growable},
    memory::{hand_over, owned_output},
    overlap::{Output, extent},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result, Run,
    cluster::{Clusterer, Options},
    error::ensure,
    runtime::{Exclusive, memory::area},
};

/// What a clusterer is to find.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_options {
    /// sizeof(kw_cluster_options).
    pub size: usize,
    /// The coordinates in a point.
    pub dim: usize,
    /// The number of centres, or the least.
    pub k: usize,
    /// The most centres, or 0 for exactly k. Within a range, the number that separates the clusters best is taken.
    pub k_max: usize,
    /// Decides the random choices.
    pub seed: u64,
    /// The cells that a full summary shrinks to, at least 4 for each centre. 0 means 16 for each, and at least 512.
    pub summary_size: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers.
unsafe impl Growable for kw_cluster_options {
    const FIRST_SIZE: usize = arguments::end_of!(summary_size);
}

/// How a clusterer stands.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_info {
    /// sizeof(kw_cluster_info), set by the caller.
    pub size: usize,
    /// The coordinates in a point.
    pub dim: usize,
    /// The most centres that it can give.
    pub k_max: usize,
    /// The rows so far, those of merged summaries included.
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
        arguments::reference(handle, "clusterer")?.0.with(|clusterer| with_run(run, |run| job(clusterer, run)))
    })
}

unsafe fn batch<'a>(
    clusterer: &Clusterer,
    points: *const f32,
    weights: *const f64,
    rows: usize,
) -> Result<(&'a [f32], Option<&'a [f64]>)> {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        let weights = (!weights.is_null()).then(|| arguments::slice(weights, rows, "weights")).transpose()?;
        Ok((arguments::slice(points, area(rows, clusterer.dim())?, "points")?, weights))
    }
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
            let kw_cluster_options { dim, k, k_max, seed, summary_size, .. } = arguments::options(options, "options")?;
            let options =
                Options::new(dim, k).up_to(if k_max == 0 { k } else { k_max }).seed(seed).summary_size(summary_size);
            with_run(run, |run| Clusterer::new(&options, run)).map(Exclusive::new).map(kw_cluster)
        })
    })
}

/// Makes the clusterer that kw_cluster_save gave these bytes for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_load(
    bytes: *const u8,
    length: usize,
    run: *const kw_run,
    clusterer: *mut *mut kw_cluster,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let load = |run: &Run| Clusterer::load(arguments::slice(bytes, length, "bytes")?, run);
        arguments::create(clusterer, "clusterer", || with_run(run, load).map(Exclusive::new).map(kw_cluster))
    })
}

/// Tells how a clusterer stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_describe(clusterer: *mut kw_cluster, info: *mut kw_cluster_info) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_clusterer(clusterer, std::ptr::null(), |clusterer, _| {
            let (dim, k_max, rows) = (clusterer.dim(), clusterer.k_max(), clusterer.rows());
            arguments::growable_output(info, "info").map(|write| write(kw_cluster_info { size: 0, dim, k_max, rows }))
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
            batch(clusterer, points, weights, rows).and_then(|(points, weights)| clusterer.push(points, weights, run))
        })
    }
}

/// Gives the centres of the rows so far: their number `k`, and for each its coordinates, the weight of its points, and
/// a row of the stream that lies near it. The arrays have room for `capacity` centres; k_max always suffices. `cost` is
/// the weighted sum of squared distances, an upper bound until the centres are refined. Outputs but `k` may be NULL.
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
            let found = clusterer.clustering(run)?;
            let count = *arguments::output(k, "k")?.write(found.k());
            let wants_arrays = !(centres.is_null() && weights.is_null() && representatives.is_null());
            ensure!(
                count <= capacity || !wants_arrays,
                InvalidArgument,
                "there is room for {capacity} centres, but there are {count}"
            );
            arguments::copy_out(found.centres(), centres, "centres")?;
            arguments::copy_out(found.weights(), weights, "weights")?;
            arguments::copy_out(found.representatives(), representatives, "representatives")?;
            arguments::copy_out(&[found.cost()], cost, "cost")
        })
    }
}

/// Gives the index of each point's nearest centre and, unless `distances` is NULL, the squared distance to it.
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
            let points = batch(clusterer, points, std::ptr::null(), rows)?.0;
            let mut distances = Output::new(distances, rows, "distances", &[extent(points)])?;
            let labels = arguments::slice_mut(labels, rows, "labels")?;
            clusterer.assign(points, labels, distances.room(), run).map(|()| distances.finish())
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
            let (points, weights) = batch(clusterer, points, weights, rows)?;
            arguments::copy_out(&[clusterer.refine(points, weights, most_passes, run)?], passes, "passes")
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
            batch(clusterer, points, weights, rows)
                .and_then(|(points, weights)| clusterer.push_again(points, weights, run))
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
            arguments::copy_out(&[clusterer.finish_pass(run)?], saving, "saving")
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
            let (bytes, saved) = (owned_output(bytes, "bytes")?, clusterer.save(run)?);
            arguments::output(length, "length")?.write(saved.len());
            hand_over(saved).map(|copy| *bytes = copy)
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
        with_clusterer(clusterer, run, |clusterer, run| clusterer.merge(arguments::slice(bytes, length, "bytes")?, run))
    }
}

/// Releases a clusterer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_free(clusterer: *mut kw_cluster) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(clusterer) }
}

//! K-means in one call, and assigning rows to centres.

use super::{given_rows::GivenRows, kw_cluster_rows, read_distance};
use crate::{
    Result,
    cluster::{FitOptions, fit, nearest},
    ffi::{
        arguments::{self, Growable},
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
};

/// What kw_cluster_fit is to find. All fields but `k` may be 0.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_fit_options {
    /// sizeof(kw_cluster_fit_options).
    pub size: usize,
    /// The number of centres, or their minimum if `k_max` is set.
    pub k: usize,
    /// Maximum number of centres, or 0 for exactly k. The number that separates the clusters best is chosen.
    pub k_max: usize,
    /// The seed of the random choices.
    pub seed: u64,
    /// KW_CLUSTER_EUCLIDEAN or KW_CLUSTER_COSINE.
    pub distance: i64,
    /// The number of runs, of which the best is kept. 0 means from 8 for small problems to 1 for large ones.
    pub restarts: usize,
    /// Maximum number of Lloyd's iterations over all rows in one descent. 0 means 100.
    pub max_iterations: usize,
    /// It stops when moving the centres to their means would save no more than this share of the cost. NULL means
    /// 0.0004, or less for small problems.
    pub tolerance: *const f64,
    /// NULL, or k centres from which to make one run of plain Lloyd's iteration. They keep their order.
    pub start: *const kw_cluster_rows,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and pointers.
unsafe impl Growable for kw_cluster_fit_options {
    const FIRST_SIZE: usize = arguments::end_of!(start);
}

/// What kw_cluster_fit found.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_fit_info {
    /// sizeof(kw_cluster_fit_info), set by the caller.
    pub size: usize,
    /// The number of centres. It is below the minimum that was asked for only if there are fewer distinct rows.
    pub k: usize,
    /// The weighted sum of the distances from the rows to their nearest centres.
    pub cost: f64,
    /// The number of Lloyd's iterations over all rows in the best run's descent.
    pub iterations: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growable for kw_cluster_fit_info {
    const FIRST_SIZE: usize = arguments::end_of!(iterations);
}

unsafe fn read_options<'a>(given: &kw_cluster_fit_options, start: Option<&'a GivenRows<'_>>) -> Result<FitOptions<'a>> {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        let mut options = FitOptions::new(given.k)
            .up_to(if given.k_max == 0 { given.k } else { given.k_max })
            .seed(given.seed)
            .distance(read_distance(given.distance)?)
            .restarts(given.restarts)
            .max_iterations(given.max_iterations);
        if !given.tolerance.is_null() {
            options = options.tolerance(*arguments::reference(given.tolerance, "options->tolerance")?);
        }
        if let Some(start) = start {
            options = options.start(start.rows()?);
        }
        Ok(options)
    }
}

/// Finds k-means centres for `points`. `weights` is NULL, or has a weight of 0 or more for each row. No cluster is
/// empty, and the same input gives the same bits on every device.
///
/// `labels` takes the index of each row's nearest centre. For each centre, `centres` takes its coordinates,
/// `centre_weights` the weight of its rows, and `representatives` its nearest row; they have room for the greatest k
/// that the options allow, or for the number of rows if that is less. Outputs but `info` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_fit(
    points: *const kw_cluster_rows,
    weights: *const f64,
    options: *const kw_cluster_fit_options,
    run: *const kw_run,
    info: *mut kw_cluster_fit_info,
    labels: *mut u32,
    centres: *mut f32,
    centre_weights: *mut f64,
    representatives: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold. The inputs are not used once an output is written.
    guard(|| unsafe {
        let info = arguments::growable_output(info, "info")?;
        let points = GivenRows::read(points, "points")?;
        let location = points.location();
        let points = points.rows()?;
        let weights = location.optional_input(weights, points.len(), "weights")?;

        let options = arguments::required(options, "options")?;
        let start = (!options.start.is_null()).then(|| GivenRows::read(options.start, "options->start")).transpose()?;
        let options = read_options(&options, start.as_ref())?;
        let found = with_run(run, |run| fit(points, weights.as_deref(), &options, &location.place(run)?))?;

        let clustering = found.clustering();
        location.copy_out(found.labels(), labels, "labels")?;
        location.copy_out(clustering.centres(), centres, "centres")?;
        location.copy_out(clustering.weights(), centre_weights, "centre_weights")?;
        location.copy_out(clustering.representatives(), representatives, "representatives")?;
        info.write(kw_cluster_fit_info {
            size: 0,
            k: clustering.k(),
            cost: clustering.cost(),
            iterations: found.iterations(),
        });
        Ok(())
    })
}

/// Finds the `nearest_count` nearest of `centres` for each of `points`, at most 256. `labels` and `distances` are NULL,
/// or take that many entries for each row, nearest first. Of equally near centres, the earlier comes first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_cluster_nearest(
    points: *const kw_cluster_rows,
    centres: *const kw_cluster_rows,
    distance: i64,
    nearest_count: usize,
    run: *const kw_run,
    labels: *mut u32,
    distances: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold. The inputs are not used once an output is written.
    guard(|| unsafe {
        let points = GivenRows::read(points, "points")?;
        let location = points.location();
        let centres = GivenRows::read(centres, "centres")?;
        let distance = read_distance(distance)?;
        let found = with_run(run, |run| {
            nearest(points.rows()?, centres.rows()?, distance, nearest_count, &location.place(run)?)
        })?;
        location.copy_out(found.labels(), labels, "labels")?;
        location.copy_out(found.distances(), distances, "distances")
    })
}

//! Assigning rows to centres that were found before.

use super::{
    backend::{KmeansBackend, MAX_NEAREST, Nearest},
    distance::Distance,
    points::Points,
    progress::{core_seconds, search_work, track},
    rows::Rows,
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Placed, memory},
};

const MAX_CENTRES: usize = 1 << 24;

/// The result of [`nearest`]. Each row has `count` entries in both arrays, nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    labels: Vec<u32>,
    distances: Vec<f32>,
}

impl Neighbours {
    /// The indices of the centres. Of equally near ones, the earlier comes first.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The [distances](Distance) to them.
    pub fn distances(&self) -> &[f32] {
        &self.distances
    }
}

/// Finds the `count` nearest of `centres` for each of `rows`. `count` is at most 256.
///
/// ```
/// use kernwerk::{Run, cluster::{Distance, Rows, nearest}};
/// let centres = Rows::new(&[0.0, 10.0, 20.0], 1)?;
/// let found = nearest(Rows::new(&[12.0], 1)?, centres, Distance::Euclidean, 2, &Run::new())?;
/// assert_eq!(found.labels(), [1, 2]);
/// assert_eq!(found.distances(), [4.0, 64.0]);
/// # Ok::<(), kernwerk::Error>(())
/// ```
pub fn nearest(
    rows: Rows<'_>,
    centres: Rows<'_>,
    distance: Distance,
    count: usize,
    run: &Run<'_>,
) -> Result<Neighbours> {
    check_sizes(rows, centres, count)?;
    let dim = rows.dim();
    let centres = centres.under(distance).to_vec(run.polled()?).map_err(|error| error.at("the centres"))?;
    let centres = Points::new(&centres, dim);
    let mut labels = memory::zeroed(memory::area(rows.len(), count)?)?;
    let mut distances = memory::zeroed(labels.len())?;

    let work = search_work(rows.len(), centres.len(), dim);
    let mut placed = Placed::<dyn KmeansBackend>::new(run, run.repays_gpu(core_seconds(work)))?;
    if !rows.is_empty() {
        placed.perform(run, |backend, _| {
            let found = Nearest { wanted: count, labels: &mut labels, distances: &mut distances };
            let report = |done| run.report(done);
            track(run.workers()?, work, report, |tracked| {
                backend.find_nearest(rows.under(distance), centres, found, tracked)
            })
        })?;
    }
    run.report(1.0)?;

    distance.convert(&mut distances);
    Ok(Neighbours { labels, distances })
}

fn check_sizes(rows: Rows<'_>, centres: Rows<'_>, count: usize) -> Result<()> {
    let k = centres.len();
    ensure!(
        centres.dim() == rows.dim(),
        InvalidArgument,
        "the centres have {} columns, but the rows have {}",
        centres.dim(),
        rows.dim()
    );
    ensure!(k >= 1, InvalidArgument, "there are no centres");
    ensure!(k <= MAX_CENTRES, Limit, "there are {k} centres, but there may be at most {MAX_CENTRES}");
    ensure!(count >= 1, InvalidArgument, "0 nearest centres were asked for, but it must be at least 1");
    ensure!(count <= k, InvalidArgument, "{count} nearest centres were asked for, but there are {k}");
    ensure!(
        count <= MAX_NEAREST as usize,
        Limit,
        "{count} nearest centres were asked for, but the limit is {MAX_NEAREST}"
    );
    Ok(())
}

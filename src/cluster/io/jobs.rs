//! What the commands do with a whole file or pipe.

use super::input::{KeptPoints, PointInput};
use crate::{
    Result, Run,
    cluster::{
        Clusterer, Clustering, Distance, Fit, FitOptions, Neighbours, Options, Rows, fit, nearest,
        progress::{core_seconds, search_work},
    },
};

/// A fit keeps some 20 bytes for each row. A file with more rows than this is summarised and refined instead.
const MAX_FITTED_ROWS: usize = 1 << 29;
/// The nearest centres that are found at a time.
const LABELS_PER_BATCH: usize = 1 << 24;

/// The centres of a file, with what labelling its rows needs.
pub struct Found {
    result: FoundBy,
    distance: Distance,
}

enum FoundBy {
    Fit(Fit),
    Summary { clustering: Clustering, half_life: u64 },
}

impl Found {
    pub fn clustering(&self) -> &Clustering {
        match &self.result {
            FoundBy::Fit(fit) => fit.clustering(),
            FoundBy::Summary { clustering, .. } => clustering,
        }
    }

    pub fn forgets(&self) -> bool {
        matches!(self.result, FoundBy::Summary { half_life: 1.., .. })
    }

    pub fn distance(&self) -> Distance {
        self.distance
    }

    /// Gives `visit` the rows that the centres were found for, in batches, each with its labels.
    pub fn label(
        &self,
        rows: Rows<'_>,
        run: &Run<'_>,
        mut visit: impl FnMut(Rows<'_>, &[u32]) -> Result<()>,
    ) -> Result<()> {
        match &self.result {
            FoundBy::Fit(fit) => visit(rows, fit.labels()),
            FoundBy::Summary { clustering, .. } => {
                let centres = Rows::new(clustering.centres(), clustering.dim())?;
                find_nearest(rows, centres, self.distance, 1, run, |rows, found| visit(rows, found.labels()))
            }
        }
    }
}

/// Reads all of `input`, and fits centres to it.
pub fn fit_input(input: &mut PointInput<'_>, options: &FitOptions<'_>, run: &Run<'_>) -> Result<(Found, KeptPoints)> {
    /// A fit takes at least about this many.
    const PASSES: f64 = 8.0;

    options.check(input.dim())?;
    if let Some(rows) = input.known_rows() {
        run.start_gpu_early(run.repays_gpu(core_seconds(PASSES * search_work(rows, options.k_max, input.dim()))));
    }
    let points = input.keep(run)?;
    let rows = points.rows()?;
    let found = if rows.len() <= MAX_FITTED_ROWS || options.start.is_some() {
        fit(rows, None, options, run).map(|fit| Found { result: FoundBy::Fit(fit), distance: options.distance })
    } else {
        summarise_and_refine(rows, options, run)
    };
    Ok((found.map_err(|error| input.named(error))?, points))
}

fn summarise_and_refine(rows: Rows<'_>, options: &FitOptions<'_>, run: &Run<'_>) -> Result<Found> {
    let FitOptions { k_min, k_max, seed, distance, max_iterations, .. } = *options;
    let mut clusterer =
        Clusterer::new(&Options::new(rows.dim(), k_min).up_to(k_max).seed(seed).distance(distance), run)?;
    clusterer.push_rows(rows, None, run)?;
    clusterer.refine_rows(rows, None, max_iterations, run)?;
    summarised(&mut clusterer, run)
}

/// The centres of all rows that `clusterer` has had.
pub fn summarised(clusterer: &mut Clusterer, run: &Run<'_>) -> Result<Found> {
    let Options { distance, half_life, .. } = *clusterer.options();
    Ok(Found { result: FoundBy::Summary { clustering: clusterer.clustering(run)?.clone(), half_life }, distance })
}

/// Gives `visit` the `count` nearest centres of `rows`, in batches. It is called at least once.
pub fn find_nearest(
    rows: Rows<'_>,
    centres: Rows<'_>,
    distance: Distance,
    count: usize,
    run: &Run<'_>,
    mut visit: impl FnMut(Rows<'_>, &Neighbours) -> Result<()>,
) -> Result<()> {
    let batch_rows = LABELS_PER_BATCH.div_ceil(count.max(1));
    for first in (0..rows.len().max(1)).step_by(batch_rows) {
        let batch = rows.slice(first, batch_rows);
        visit(batch, &nearest(batch, centres, distance, count, run)?)?;
    }
    Ok(())
}

/// Assigns the rows of `input` as [`find_nearest`] does, in bounded memory.
pub fn assign_input(
    input: &mut PointInput<'_>,
    centres: Rows<'_>,
    distance: Distance,
    count: usize,
    run: &Run<'_>,
    mut visit: impl FnMut(&Neighbours) -> Result<()>,
) -> Result<()> {
    let mut earlier_rows = 0;
    input.stream(&mut |rows| {
        find_nearest(rows.after(earlier_rows), centres, distance, count, run, |_, found| visit(found))?;
        earlier_rows += rows.len() as u64;
        Ok(())
    })
}

/// The least number of centres that `clusterer` was asked for.
pub fn k_min_of(clusterer: &Clusterer) -> usize {
    clusterer.options().k_min
}

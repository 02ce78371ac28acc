//! The unit of a summary: the exact moments of some rows, and one of them as a representative.

use super::distance::{Distance, normalise};
use crate::{
    Result,
    runtime::{Polled, memory, simd},
};

/// Stands for a set of weighted rows. Their cost at any centre `c` is exactly `scatter + weight * |mean - c|²`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cell {
    pub weight: f64,
    /// The weighted sum of squared distances to the mean.
    pub scatter: f64,
    pub mean: Box<[f64]>,
    /// The number in the stream of a member near the mean.
    pub representative_row: u64,
    /// That member's coordinates.
    pub representative: Box<[f32]>,
    /// The cluster that the cell was last found to be in.
    pub group: u32,
}

impl Cell {
    /// The size of a coordinate of the mean and of the representative together.
    pub const BYTES_PER_COORDINATE: usize = size_of::<f64>() + size_of::<f32>();

    /// A cell of the one row with this number in the stream.
    pub fn of_row(row: u64, coordinates: &[f32], weight: f64) -> Self {
        Self {
            weight,
            scatter: 0.0,
            mean: coordinates.iter().map(|&value| f64::from(value)).collect(),
            representative_row: row,
            representative: coordinates.into(),
            group: 0,
        }
    }

    /// One cell for all of `cells`, with whichever representative is nearest to its mean. `None` if there are none.
    pub fn union<'a>(cells: impl Iterator<Item = &'a Self> + Clone) -> Option<Self> {
        let mut rest = cells.clone();
        let mut union = rest.next()?.clone();
        for cell in rest {
            union.add_moments(cell);
        }

        let distances = cells.map(|cell| (squared_distance(&union.mean, &cell.representative), cell));
        let (_, nearest) = distances.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        union.copy_representative(nearest);
        Some(union)
    }

    /// The mean, rounded to the precision of points and centres.
    pub fn rounded_mean(&self) -> impl Iterator<Item = f32> {
        self.mean.iter().map(|&value| value as f32)
    }

    /// Writes the centre of its rows: their mean, or under cosine its direction.
    pub fn write_centre(&self, distance: Distance, centre: &mut [f32]) {
        centre.iter_mut().zip(self.rounded_mean()).for_each(|(value, mean)| *value = mean);
        // Rows that cancel out cost the same at any centre.
        if distance == Distance::Cosine && !normalise(centre) {
            centre.copy_from_slice(&self.representative);
        }
    }

    /// The cost of its rows at their centre.
    pub fn cost(&self, distance: Distance) -> f64 {
        let offset = if distance == Distance::Cosine && self.scatter > 0.0 { 1.0 - self.mean_length() } else { 0.0 };
        (self.scatter + self.weight * offset * offset) * f64::from(distance.share_of_squared())
    }

    pub fn mean_length(&self) -> f64 {
        self.mean.iter().map(|value| value * value).sum::<f64>().sqrt()
    }

    /// Multiplies the weight of each of its rows by `factor`.
    pub fn fade(&mut self, factor: f64) {
        self.weight *= factor;
        self.scatter *= factor;
    }

    /// The mean squared distance of its rows to their mean.
    pub fn variance(&self) -> f64 {
        // A seed has neither weight nor scatter.
        self.scatter / self.weight.max(f64::MIN_POSITIVE)
    }

    /// Adds the rows of `other`.
    pub fn merge(&mut self, other: &Self) {
        let was_empty = self.weight == 0.0;
        self.add_moments(other);

        let distance_to = |cell: &Self| squared_distance(&self.mean, &cell.representative);
        if was_empty || distance_to(other) < distance_to(self) {
            self.copy_representative(other);
        }
    }

    /// How much the scatter grows when the two cells become one: Ward's criterion.
    pub fn merge_cost(&self, other: &Self) -> f64 {
        self.weight * (other.weight / (self.weight + other.weight)) * squared_distance(&self.mean, &other.mean)
    }

    fn add_moments(&mut self, other: &Self) {
        self.scatter += other.scatter + self.merge_cost(other);
        self.weight += other.weight;

        let share = other.weight / self.weight;
        if share == 1.0 {
            // The general formula would not give the other mean exactly.
            self.mean.copy_from_slice(&other.mean);
            return;
        }
        for (own, theirs) in self.mean.iter_mut().zip(&other.mean) {
            *own += (theirs - *own) * share;
        }
    }

    fn copy_representative(&mut self, other: &Self) {
        self.representative_row = other.representative_row;
        self.representative.copy_from_slice(&other.representative);
    }
}

/// The cells that make a parallel task, if the work on each is in proportion to its coordinates.
pub(super) fn cells_per_task(dim: usize) -> usize {
    const VALUES_PER_TASK: usize = 1 << 14;
    const OVERHEAD_VALUES: usize = 32;
    VALUES_PER_TASK.div_ceil(dim + OVERHEAD_VALUES)
}

/// The centre of each of `count` cells.
pub(super) fn centres_of<'a>(
    count: usize,
    cell_at: impl Fn(usize) -> &'a Cell + Sync,
    distance: Distance,
    workers: Polled,
) -> Result<Vec<f32>> {
    let dim = if count == 0 { 1 } else { cell_at(0).mean.len() };
    let mut centres = memory::zeroed(count * dim)?;
    workers.for_each_chunk(&mut centres, cells_per_task(dim) * dim, |start, centres| {
        for (centre, index) in centres.chunks_exact_mut(dim).zip(start / dim..) {
            cell_at(index).write_centre(distance, centre);
        }
    })?;
    Ok(centres)
}

/// What `cell_at` gives for each index below `count`, made on all threads.
pub(super) fn make_cells(
    count: usize,
    dim: usize,
    cell_at: impl Fn(usize) -> Option<Cell> + Sync,
    workers: Polled,
) -> Result<Vec<Cell>> {
    expect_memory(count, dim)?;
    let mut cells = memory::filled(count, None)?;
    workers.for_each_chunk(&mut cells, cells_per_task(dim), |first, cells| {
        cells.iter_mut().zip(first..).for_each(|(cell, index)| *cell = cell_at(index));
    })?;
    Ok(cells.into_iter().flatten().collect())
}

/// Fails unless there is memory to work on `count` cells. Their many small allocations cannot report failure.
pub(crate) fn expect_memory(count: usize, dim: usize) -> Result<()> {
    const WORKING_COPIES: usize = 2;
    /// What the allocator adds to a cell's two arrays.
    const ALLOCATOR_OVERHEAD_BYTES: usize = 32;

    let cell_bytes = size_of::<Cell>() + dim * Cell::BYTES_PER_COORDINATE + ALLOCATOR_OVERHEAD_BYTES;
    memory::expect(memory::area(count, WORKING_COPIES * cell_bytes)?)
}

/// Sums in a fixed number of lanes, so that it vectorises with the same result everywhere.
pub(super) fn squared_distance<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    simd::dispatch(
        #[inline(always)]
        |_| sum_in_lanes(a, b),
    )
}

#[inline(always)]
fn sum_in_lanes<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    const LANES: usize = 16;

    let squared_difference = |a: A, b: B| (a.into() - b.into()) * (a.into() - b.into());
    let (a_vectors, a_rest) = a.as_chunks::<LANES>();
    let (b_vectors, b_rest) = b.as_chunks::<LANES>();

    let mut sums = [0.0; LANES];
    for (a, b) in a_vectors.iter().zip(b_vectors) {
        for lane in 0..LANES {
            sums[lane] += squared_difference(a[lane], b[lane]);
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| squared_difference(a, b)).sum();
    sums.iter().sum::<f64>() + rest
}

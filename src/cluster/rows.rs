//! The rows that a caller gives, and their conversion to the checked `f32` points that the work uses.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::{
    cuda::CallerRows,
    distance::{Distance, normalise},
    points::Points,
    reuse::resize_for_overwrite,
    validation::{MAX_MAGNITUDE, check_dim, is_valid, max_magnitude},
};
use crate::{
    Error, Result,
    error::{ensure, error},
    io::matrix_file::MatrixFile,
    runtime::{Polled, memory},
};

const VALUES_PER_TASK: usize = 1 << 16;
/// No coordinate of a unit vector is greater, even after rounding.
const MAX_UNIT_MAGNITUDE: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
enum Storage<'a> {
    F32(&'a [f32]),
    F16(&'a [u16]),
    File(&'a MatrixFile),
    Card(&'a CallerRows),
}

/// Rows of equally many values, one row after another.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    storage: Storage<'a>,
    dim: usize,
    len: usize,
    /// The first of the stored rows that belongs to it, unless they are `picked`.
    first: usize,
    picked: Option<&'a [u32]>,
    distance: Distance,
    /// The number that the first stored row has in a stream, for messages.
    stream_start: u64,
}

impl<'a> Rows<'a> {
    /// Rows of `dim` values.
    pub fn new(values: &'a [f32], dim: usize) -> Result<Self> {
        Self::checked(Storage::F32(values), values.len(), dim)
    }

    /// Rows of `dim` values in IEEE 754's half precision, given by their bits. Results are those for the same values
    /// in `f32`.
    pub fn from_f16(bits: &'a [u16], dim: usize) -> Result<Self> {
        Self::checked(Storage::F16(bits), bits.len(), dim)
    }

    pub(crate) fn in_file(file: &'a MatrixFile) -> Result<Self> {
        Self::checked(Storage::File(file), file.rows * file.columns, file.columns)
    }

    pub(crate) fn on_card(values: &'a CallerRows, dim: usize) -> Result<Self> {
        Self::checked(Storage::Card(values), values.len(), dim)
    }

    pub(crate) fn of(points: Points<'a>) -> Self {
        Self::whole(Storage::F32(points.values), points.len(), points.dim)
    }

    fn checked(storage: Storage<'a>, count: usize, dim: usize) -> Result<Self> {
        check_dim(dim)?;
        ensure!(count.is_multiple_of(dim), InvalidArgument, "{count} values do not make whole rows of {dim}");
        Ok(Self::whole(storage, count / dim, dim))
    }

    fn whole(storage: Storage<'a>, len: usize, dim: usize) -> Self {
        Self { storage, dim, len, first: 0, picked: None, distance: Distance::Euclidean, stream_start: 0 }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of values in a row.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The same rows, which under cosine are read as unit vectors.
    pub(crate) fn under(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    pub(crate) fn distance(self) -> Distance {
        self.distance
    }

    /// The same rows, as a batch that comes after `earlier_rows` others.
    pub(crate) fn after(self, earlier_rows: u64) -> Self {
        Self { stream_start: earlier_rows, ..self }
    }

    /// Up to `count` rows from `first` on.
    pub(crate) fn slice(self, first: usize, count: usize) -> Self {
        let len = count.min(self.len - first);
        match self.picked {
            Some(picked) => Self { len, picked: Some(&picked[first..][..len]), ..self },
            None => Self { len, first: self.first + first, ..self },
        }
    }

    /// The rows with these indices.
    pub(crate) fn pick(self, indices: &'a [u32]) -> Self {
        debug_assert!(self.picked.is_none());
        Self { len: indices.len(), picked: Some(indices), ..self }
    }

    /// The indices that were given to [`pick`](Self::pick).
    pub(crate) fn picked(self) -> Option<&'a [u32]> {
        self.picked
    }

    /// The first of the stored rows that belongs to it. Picked indices count from there.
    pub(crate) fn first(self) -> usize {
        self.first
    }

    /// Its storage, if that is on a GPU.
    pub(crate) fn card(self) -> Option<&'a CallerRows> {
        match self.storage {
            Storage::Card(values) => Some(values),
            _ => None,
        }
    }

    /// A checked and converted copy of the rows with these indices.
    pub(crate) fn gather(self, indices: &[u32], workers: Polled) -> Result<Vec<f32>> {
        let Some(picked) = self.picked else { return self.pick(indices).to_vec(workers) };
        let indices = memory::collect(indices.iter().map(|&index| picked[index as usize]))?;
        Rows { picked: None, ..self }.pick(&indices).to_vec(workers)
    }

    /// The rows where they are, if they need no conversion. They have not been checked.
    pub(crate) fn in_place(self) -> Option<Points<'a>> {
        match (self.storage, self.picked, self.distance) {
            (Storage::F32(values), None, Distance::Euclidean) => {
                Some(Points::new(values, self.dim).slice(self.first, self.len))
            }
            _ => None,
        }
    }

    /// The rows [in place](Self::in_place), or else converted into `buffer`.
    pub(crate) fn view<'b>(self, buffer: &'b mut Vec<f32>, workers: Polled) -> Result<Points<'b>>
    where
        'a: 'b,
    {
        if let Some(points) = self.in_place() {
            return Ok(points);
        }
        resize_for_overwrite(buffer, self.len * self.dim)?;
        self.write_all(buffer, workers)?;
        Ok(Points::new(buffer, self.dim))
    }

    /// A checked and converted copy.
    pub(crate) fn to_vec(self, workers: Polled) -> Result<Vec<f32>> {
        let mut values = workers.zeroed(self.len * self.dim)?;
        self.write_all(&mut values, workers)?;
        Ok(values)
    }

    /// Checks and converts all rows into `target`, which has room for exactly those.
    pub(crate) fn write_all(self, target: &mut [f32], workers: Polled) -> Result<()> {
        if let Some(card) = self.card() {
            return card.download(self, target);
        }
        let task_len = self.rows_per_task() * self.dim;
        workers.try_for_each_chunk(target, task_len, |start, target| self.write(start / self.dim, target).map(drop))
    }

    /// Fails on the first invalid row. Returns a bound on the magnitude of the converted values.
    pub(crate) fn check(self, workers: Polled) -> Result<f32> {
        if let Some(card) = self.card() {
            return card.check(self);
        }
        let bound = MagnitudeBound::default();
        workers.try_for_each_item((0..self.len).step_by(self.rows_per_task()), |_, first| {
            let part = self.slice(first, self.rows_per_task());
            bound.raise(match part.in_place() {
                Some(points) => part.check_values(0, points.values)?,
                None => part.write(0, &mut memory::zeroed(part.len * self.dim)?)?,
            });
            Ok(())
        })?;
        Ok(bound.get())
    }

    /// Checks and converts the rows from `first` on into `target`. Returns a bound on the magnitude of its values.
    pub(crate) fn write(self, first: usize, target: &mut [f32]) -> Result<f32> {
        if self.picked.is_some() {
            for (row, target) in (first..).zip(target.chunks_exact_mut(self.dim)) {
                self.read_stored(self.stored_row(row), target)?;
            }
        } else {
            self.read_stored(self.stored_row(first), target)?;
        }

        let magnitude = self.check_values(first, target)?;
        if self.distance == Distance::Cosine {
            for (row, vector) in (first..).zip(target.chunks_exact_mut(self.dim)) {
                if !normalise(vector) {
                    return Err(self.fault_in(row, "(counting from 0) is all zeros, so it has no cosine distance"));
                }
            }
        }
        Ok(self.bound_after_conversion(magnitude))
    }

    /// A bound on the magnitude of converted values, if the stored ones have up to `magnitude`.
    pub(crate) fn bound_after_conversion(self, magnitude: f32) -> f32 {
        match self.distance {
            Distance::Euclidean => magnitude,
            Distance::Cosine => MAX_UNIT_MAGNITUDE,
        }
    }

    fn rows_per_task(self) -> usize {
        VALUES_PER_TASK.div_ceil(self.dim)
    }

    fn stored_row(self, row: usize) -> usize {
        self.first + self.picked.map_or(row, |picked| picked[row] as usize)
    }

    fn read_stored(self, first: usize, target: &mut [f32]) -> Result<()> {
        let range = first * self.dim..first * self.dim + target.len();
        match self.storage {
            Storage::F32(values) => target.copy_from_slice(&values[range]),
            Storage::F16(bits) => widen(&bits[range], target),
            Storage::File(file) => file.read_as_f32(range.start, target)?,
            Storage::Card(values) => values.read(range.start, target)?,
        }
        Ok(())
    }

    /// The greatest magnitude among `values`, which are those of the rows from `first` on.
    fn check_values(self, first: usize, values: &[f32]) -> Result<f32> {
        let magnitude = max_magnitude(values);
        if is_valid(magnitude) {
            return Ok(magnitude);
        }
        let index = values.iter().position(|&value| !is_valid(value)).unwrap_or(0);
        let fault = format!(
            "holds {:e} in column {} (counting from 0), \
             but values must be from -{MAX_MAGNITUDE:e} to {MAX_MAGNITUDE:e}",
            values[index],
            index % self.dim
        );
        Err(self.fault_in(first + index / self.dim, &fault))
    }

    fn fault_in(self, row: usize, fault: &str) -> Error {
        let row = self.stored_row(row);
        if self.stream_start == 0 {
            return error!(InvalidData, "row {row} {fault}");
        }
        let stream_row = self.stream_start + row as u64;
        error!(InvalidData, "row {row} of this batch, which is row {stream_row} of the stream, {fault}")
    }
}

/// Converts the bits of values in half precision.
pub(crate) fn widen(bits: &[u16], target: &mut [f32]) {
    bits.reinterpret_cast::<half::f16>().convert_to_f32_slice(target);
}

/// The greatest of the magnitudes that several threads find.
#[derive(Default)]
pub(crate) struct MagnitudeBound(AtomicU32);

impl MagnitudeBound {
    pub fn raise(&self, magnitude: f32) {
        // The bits of floats that are not negative order as the floats do.
        self.0.fetch_max(magnitude.to_bits(), Relaxed);
    }

    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }
}

/// Rows with their weights.
#[derive(Clone, Copy)]
pub(crate) struct Dataset<'a> {
    pub rows: Rows<'a>,
    /// All 1 where absent.
    pub weights: Option<&'a [f64]>,
}

impl Dataset<'_> {
    pub fn len(self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn weight(self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub fn total_weight(self) -> f64 {
        self.weights.map_or(self.len() as f64, |weights| weights.iter().sum())
    }

    /// Up to `count` rows from `first` on.
    pub fn slice(self, first: usize, count: usize) -> Self {
        let rows = self.rows.slice(first, count);
        Self { rows, weights: self.weights.map(|weights| &weights[first..][..rows.len()]) }
    }
}

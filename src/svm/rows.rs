//! Views of the caller's rows.

use std::ops::Range;

use crate::{
    Result,
    error::ensure,
    runtime::{Polled, memory},
};

/// The greatest feature number: LIBSVM keeps them in an `int`.
const LAST_FEATURE: u32 = i32::MAX as u32;

/// Feature values in either precision.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a> {
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

impl<'a> From<&'a [f32]> for Values<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::F32(values)
    }
}

impl<'a> From<&'a [f64]> for Values<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::F64(values)
    }
}

impl Values<'_> {
    fn len(self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    fn part(self, span: Range<usize>) -> Self {
        match self {
            Self::F32(values) => Self::F32(&values[span]),
            Self::F64(values) => Self::F64(&values[span]),
        }
    }
}

/// The sparse index that stands for the first dense column, which is a model's feature 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexBase {
    /// As in SciPy.
    Zero,
    /// As in LIBSVM's files. Index 0 is then one more feature.
    One,
}

/// A feature's number and its value.
pub(super) type Entry = (u32, f64);

/// One row of features.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    sparse: Option<(&'a [u32], IndexBase)>,
    values: Values<'a>,
}

impl<'a> Row<'a> {
    /// A row in which value j is feature j + 1.
    pub fn dense(values: impl Into<Values<'a>>) -> Self {
        Self { sparse: None, values: values.into() }
    }

    /// A row with an index for each value. The indices may be in any order, but may not repeat.
    pub fn sparse(indices: &'a [u32], values: impl Into<Values<'a>>, base: IndexBase) -> Result<Self> {
        let values = values.into();
        ensure!(
            indices.len() == values.len(),
            InvalidArgument,
            "{} indices for {} values",
            indices.len(),
            values.len()
        );
        Ok(Self { sparse: Some((indices, base)), values })
    }

    /// Replaces `entries` by the row's, zeros included, in the order of their features.
    pub(super) fn read(self, entries: &mut Vec<Entry>) -> Result<()> {
        entries.clear();
        memory::reserve(entries, self.values.len())?;
        let Some((indices, base)) = self.sparse else {
            ensure!(self.values.len() <= LAST_FEATURE as usize, Limit, "it has more than {LAST_FEATURE} features");
            self.pair_with(1..self.values.len() as u32 + 1, entries);
            return Ok(());
        };
        let shift = u32::from(base == IndexBase::Zero);
        self.pair_with(indices.iter().map(|index| index.saturating_add(shift)), entries);
        if !indices.is_sorted_by(|left, right| left < right) {
            entries.sort_unstable_by_key(|entry| entry.0);
            let repeated = entries.windows(2).find(|pair| pair[0].0 == pair[1].0);
            ensure!(
                repeated.is_none(),
                InvalidArgument,
                "index {} comes twice",
                repeated.map_or(0, |at| at[0].0 - shift)
            );
        }
        let fits = entries.last().is_none_or(|last| last.0 <= LAST_FEATURE);
        ensure!(fits, InvalidArgument, "an index is negative or above {}", LAST_FEATURE - shift);
        Ok(())
    }

    pub(crate) fn values(&self) -> Values<'a> {
        self.values
    }

    fn pair_with(self, features: impl Iterator<Item = u32>, entries: &mut Vec<Entry>) {
        match self.values {
            Values::F32(values) => entries.extend(features.zip(values).map(|(at, &value)| (at, f64::from(value)))),
            Values::F64(values) => entries.extend(features.zip(values).map(|(at, &value)| (at, value))),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape<'a> {
    Dense { columns: usize },
    Sparse { offsets: &'a [u64], indices: &'a [u32], base: IndexBase },
}

/// Rows of features, dense or sparse. Their values are checked where they are used.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    rows: usize,
    shape: Shape<'a>,
    values: Values<'a>,
}

impl<'a> Matrix<'a> {
    /// Values stored row after row. Column j is feature j + 1.
    pub fn dense(values: impl Into<Values<'a>>, rows: usize, columns: usize) -> Result<Self> {
        let values = values.into();
        let fits = rows.checked_mul(columns) == Some(values.len());
        ensure!(fits, InvalidArgument, "{} values are not {rows} rows of {columns} columns", values.len());
        Ok(Self { rows, shape: Shape::Dense { columns }, values })
    }

    /// Compressed sparse rows: row i has the indices and values from `offsets[i]` up to `offsets[i + 1]`.
    pub fn sparse(
        offsets: &'a [u64],
        indices: &'a [u32],
        values: impl Into<Values<'a>>,
        base: IndexBase,
    ) -> Result<Self> {
        let values = Row::sparse(indices, values, base)?.values;
        ensure!(!offsets.is_empty(), InvalidArgument, "there must be one offset more than there are rows");
        let falling = offsets.windows(2).position(|pair| pair[0] > pair[1]);
        ensure!(falling.is_none(), InvalidArgument, "row {}: its offsets decrease", falling.map_or(0, |row| row + 1));
        let (rows, count) = (offsets.len() - 1, values.len());
        let last = offsets[rows];
        ensure!(last <= count as u64, InvalidArgument, "the last offset is {last}, but there are {count} values");
        Ok(Self { rows, shape: Shape::Sparse { offsets, indices, base }, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn values(&self) -> Values<'a> {
        self.values
    }

    fn start(&self, row: usize) -> usize {
        match self.shape {
            Shape::Dense { columns } => row * columns,
            Shape::Sparse { offsets, .. } => offsets[row] as usize,
        }
    }

    /// The number of values in `rows`, zeros included.
    pub(super) fn stored(&self, rows: Range<usize>) -> usize {
        self.start(rows.end) - self.start(rows.start)
    }

    pub(super) fn row(&self, row: usize) -> Row<'a> {
        let span = self.start(row)..self.start(row + 1);
        let sparse = match self.shape {
            Shape::Dense { .. } => None,
            Shape::Sparse { indices, base, .. } => Some((&indices[span.clone()], base)),
        };
        Row { sparse, values: self.values.part(span) }
    }

    /// Rows that make a task for one thread.
    pub(super) fn rows_per_task(&self) -> usize {
        const VALUES_PER_TASK: usize = 1 << 14;
        (VALUES_PER_TASK / (self.stored(0..self.rows) / self.rows.max(1) + 4)).max(1)
    }
}

/// Compressed sparse rows that own their arrays. The indices are feature numbers, as in LIBSVM's files.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    /// Where each row starts, and then where the last one ends.
    pub offsets: Vec<u64>,
    /// Each value's feature.
    pub indices: Vec<u32>,
    /// The values.
    pub values: Vec<f64>,
}

impl Default for SparseRows {
    fn default() -> Self {
        Self { offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }
}

impl SparseRows {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// The indices and values of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let span = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        (&self.indices[span.clone()], &self.values[span])
    }

    /// A view of the rows.
    pub fn matrix(&self) -> Result<Matrix<'_>> {
        Matrix::sparse(&self.offsets, &self.indices, &self.values[..], IndexBase::One)
    }

    /// The rows of `parts`, one part after another.
    pub(super) fn joined(parts: &[Self], workers: Polled) -> Result<Self> {
        let total = parts.iter().map(|part| part.values.len()).sum();
        let mut whole = Self { indices: memory::zeroed(total)?, values: memory::zeroed(total)?, ..Self::default() };
        memory::reserve(&mut whole.offsets, parts.iter().map(Self::rows).sum())?;
        let (mut indices, mut values) = (&mut whole.indices[..], &mut whole.values[..]);
        let places = parts.iter().map(|part| {
            let start = whole.offsets[whole.offsets.len() - 1];
            whole.offsets.extend(part.offsets[1..].iter().map(|offset| start + offset));
            (take(&mut indices, part.values.len()), take(&mut values, part.values.len()))
        });
        workers.for_each_item(places, |part, (indices, values)| {
            indices.copy_from_slice(&parts[part].indices);
            values.copy_from_slice(&parts[part].values);
        })?;
        Ok(whole)
    }

    /// Adds a row of those `entries` that are not zero.
    pub(super) fn push(&mut self, entries: &[Entry]) -> Result<()> {
        memory::reserve(&mut self.indices, entries.len())?;
        memory::reserve(&mut self.values, entries.len())?;
        memory::reserve(&mut self.offsets, 1)?;
        for &(feature, value) in entries.iter().filter(|entry| entry.1 != 0.0) {
            self.indices.push(feature);
            self.values.push(value);
        }
        self.offsets.push(self.values.len() as u64);
        Ok(())
    }
}

/// Splits off the first `length` elements, or none from a slice that is not in use.
pub(super) fn take<'a, T>(rest: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    rest.split_off_mut(..length).unwrap_or_default()
}

//! Dense and sparse rows of features: views of the caller's arrays, and sparse rows that own theirs.

use std::ops::{Range, RangeInclusive};

use crate::{
    Error, Result,
    error::{ensure, error},
    runtime::memory,
};

/// The greatest feature number: LIBSVM keeps them in an `int`.
const MAX_FEATURE: u32 = i32::MAX as u32;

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
    pub(super) fn len(self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    #[inline(always)]
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::F32(values) => Self::F32(&values[range]),
            Self::F64(values) => Self::F64(&values[range]),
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

impl IndexBase {
    /// What turns an index into a feature.
    fn shift(self) -> u32 {
        match self {
            Self::Zero => 1,
            Self::One => 0,
        }
    }
}

/// A value in a row.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its feature or, in a packed row, its column.
    pub index: u32,
    pub value: f64,
}

/// Names the row, counted from 1, in an error.
pub(super) fn in_row(row: usize) -> impl FnOnce(Error) -> Error {
    move |error| error.at(format_args!("row {}", row + 1))
}

#[derive(Clone, Copy, Debug)]
enum RowShape<'a> {
    Dense,
    Sparse { indices: &'a [u32], base: IndexBase },
}

/// One row of features.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    shape: RowShape<'a>,
    values: Values<'a>,
}

impl<'a> Row<'a> {
    /// A row in which value j is feature j + 1.
    pub fn dense(values: impl Into<Values<'a>>) -> Self {
        Self { shape: RowShape::Dense, values: values.into() }
    }

    /// A row with an index for each value. The indices may be in any order, but may not repeat.
    pub fn sparse(indices: &'a [u32], values: impl Into<Values<'a>>, base: IndexBase) -> Result<Self> {
        let values = values.into();
        check_index_count(indices, values)?;
        Ok(Self { shape: RowShape::Sparse { indices, base }, values })
    }

    pub(crate) fn values(&self) -> Values<'a> {
        self.values
    }

    /// Its first and last feature, if it has any and their indices are valid and ascend. Such a row can be used
    /// without [reading](Self::read) it.
    #[inline(always)]
    pub(super) fn ascending_features(self) -> Option<RangeInclusive<u32>> {
        let features = match self.shape {
            RowShape::Dense => 1..=u32::try_from(self.values.len()).ok()?,
            RowShape::Sparse { indices, base } => {
                let features =
                    indices.first()?.checked_add(base.shift())?..=indices.last()?.checked_add(base.shift())?;
                // Without an early exit, the comparisons vectorise.
                let ascend =
                    indices.iter().zip(&indices[1..]).fold(true, |so_far, (left, right)| so_far & (left < right));
                ascend.then_some(features)?
            }
        };
        (!features.is_empty() && *features.end() <= MAX_FEATURE).then_some(features)
    }

    /// Calls `visit` with each feature and its value, in the order in which they are stored.
    #[inline(always)]
    pub(super) fn for_each(self, mut visit: impl FnMut(u32, f64)) {
        match (self.shape, self.values) {
            (RowShape::Dense, Values::F32(values)) => {
                (1..).zip(values).for_each(|(feature, &value)| visit(feature, value.into()))
            }
            (RowShape::Dense, Values::F64(values)) => {
                (1..).zip(values).for_each(|(feature, &value)| visit(feature, value))
            }
            (RowShape::Sparse { indices, base }, Values::F32(values)) => {
                indices.iter().zip(values).for_each(|(index, &value)| visit(index + base.shift(), value.into()));
            }
            (RowShape::Sparse { indices, base }, Values::F64(values)) => {
                indices.iter().zip(values).for_each(|(index, &value)| visit(index + base.shift(), value));
            }
        }
    }

    /// The number of its values that are not 0.
    #[inline(always)]
    pub(super) fn non_zeros(self) -> usize {
        match self.values {
            Values::F32(values) => values.iter().filter(|&&value| value != 0.0).count(),
            Values::F64(values) => values.iter().filter(|&&value| value != 0.0).count(),
        }
    }

    /// Replaces `entries` by the row's, zeros included, in the order of their features.
    pub(super) fn read(self, entries: &mut Vec<Entry>) -> Result<()> {
        entries.clear();
        memory::reserve(entries, self.values.len())?;
        match self.shape {
            RowShape::Dense => self.read_dense(entries),
            RowShape::Sparse { indices, base } => self.read_sparse(indices, base, entries),
        }
    }

    fn read_dense(self, entries: &mut Vec<Entry>) -> Result<()> {
        ensure!(self.values.len() <= MAX_FEATURE as usize, Limit, "it has more than {MAX_FEATURE} features");
        self.append_entries(1..self.values.len() as u32 + 1, entries);
        Ok(())
    }

    fn read_sparse(self, indices: &[u32], base: IndexBase, entries: &mut Vec<Entry>) -> Result<()> {
        let shift = base.shift();
        self.append_entries(indices.iter().map(|index| index.saturating_add(shift)), entries);

        if !indices.is_sorted_by(|left, right| left < right) {
            entries.sort_unstable_by_key(|entry| entry.index);
            if let Some(repeated) = entries.windows(2).find(|pair| pair[0].index == pair[1].index) {
                return Err(error!(InvalidArgument, "index {} comes twice", repeated[0].index - shift));
            }
        }

        // A caller's negative `int` arrives as a number above the maximum.
        let is_in_range = entries.last().is_none_or(|last| last.index <= MAX_FEATURE);
        ensure!(is_in_range, InvalidArgument, "an index is negative or above {}", MAX_FEATURE - shift);
        Ok(())
    }

    /// Appends an entry for each value, with the next of `features` as its index.
    fn append_entries(self, features: impl Iterator<Item = u32>, entries: &mut Vec<Entry>) {
        match self.values {
            Values::F32(values) => {
                entries.extend(features.zip(values).map(|(index, &value)| Entry { index, value: value.into() }));
            }
            Values::F64(values) => entries.extend(features.zip(values).map(|(index, &value)| Entry { index, value })),
        }
    }
}

fn check_index_count(indices: &[u32], values: Values) -> Result<()> {
    ensure!(indices.len() == values.len(), InvalidArgument, "{} indices for {} values", indices.len(), values.len());
    Ok(())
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
        let values = values.into();
        check_index_count(indices, values)?;
        ensure!(!offsets.is_empty(), InvalidArgument, "there must be one offset more than there are rows");
        if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            return Err(error!(InvalidArgument, "row {}: its offsets decrease", row + 1));
        }

        let rows = offsets.len() - 1;
        let last = offsets[rows];
        let count = values.len();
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

    /// The offsets and the indices of sparse rows.
    pub(super) fn sparse_arrays(&self) -> Option<(&'a [u64], &'a [u32])> {
        match self.shape {
            Shape::Dense { .. } => None,
            Shape::Sparse { offsets, indices, .. } => Some((offsets, indices)),
        }
    }

    /// Where a row's values start.
    fn start(&self, row: usize) -> usize {
        match self.shape {
            Shape::Dense { columns } => row * columns,
            Shape::Sparse { offsets, .. } => offsets[row] as usize,
        }
    }

    /// The mean number of values in a row, zeros included, rounded down.
    pub(super) fn mean_row_length(&self) -> usize {
        (self.start(self.rows) - self.start(0)) / self.rows.max(1)
    }

    pub(super) fn row(&self, row: usize) -> Row<'a> {
        let range = self.start(row)..self.start(row + 1);
        let shape = match self.shape {
            Shape::Dense { .. } => RowShape::Dense,
            Shape::Sparse { indices, base, .. } => RowShape::Sparse { indices: &indices[range.clone()], base },
        };
        Row { shape, values: self.values.slice(range) }
    }

    /// The number of rows that one task takes in a parallel pass.
    pub(super) fn rows_per_task(&self) -> usize {
        const VALUES_PER_TASK: usize = 1 << 14;
        /// Even an empty row takes as long as this many values.
        const ROW_OVERHEAD: usize = 4;

        (VALUES_PER_TASK / (self.mean_row_length() + ROW_OVERHEAD)).max(1)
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
        let range = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        (&self.indices[range.clone()], &self.values[range])
    }

    /// A view of the rows.
    pub fn matrix(&self) -> Result<Matrix<'_>> {
        Matrix::sparse(&self.offsets, &self.indices, &self.values[..], IndexBase::One)
    }

    /// Adds a row of those `entries` that are not zero.
    pub(super) fn push(&mut self, entries: &[Entry]) -> Result<()> {
        memory::reserve(&mut self.indices, entries.len())?;
        memory::reserve(&mut self.values, entries.len())?;
        memory::reserve(&mut self.offsets, 1)?;
        for entry in entries.iter().filter(|entry| entry.value != 0.0) {
            self.indices.push(entry.index);
            self.values.push(entry.value);
        }
        self.offsets.push(self.values.len() as u64);
        Ok(())
    }

    /// Adds rows whose offsets start at 0.
    pub(super) fn append(&mut self, rows: &Self) -> Result<()> {
        let start = self.values.len() as u64;
        memory::extend(&mut self.offsets, rows.offsets[1..].iter().map(|offset| start + offset))?;
        memory::extend(&mut self.indices, rows.indices.iter().copied())?;
        memory::extend(&mut self.values, rows.values.iter().copied())
    }
}

/// Splits the first `length` elements off `rest`. An array that is not in use is empty, and gives an empty slice.
pub(super) fn take_front<'a, T>(rest: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    rest.split_off_mut(..length).unwrap_or_default()
}

//! Borrowed rows of coordinates.

use crate::{Result, runtime::memory};

/// Row-major coordinates, `dim` to a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Points<'a> {
    pub values: &'a [f32],
    pub dim: usize,
}

impl<'a> Points<'a> {
    pub fn new(values: &'a [f32], dim: usize) -> Self {
        debug_assert!(dim > 0 && values.len().is_multiple_of(dim));
        Self { values, dim }
    }

    pub fn len(self) -> usize {
        self.values.len() / self.dim
    }

    #[inline(always)]
    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.dim..][..self.dim]
    }

    pub fn rows(self) -> std::slice::ChunksExact<'a, f32> {
        self.values.chunks_exact(self.dim)
    }

    /// Up to `count` rows from `first` on.
    pub fn slice(self, first: usize, count: usize) -> Self {
        let end = first.saturating_add(count).min(self.len());
        Self::new(&self.values[first * self.dim..end * self.dim], self.dim)
    }

    /// The chosen rows, one after another.
    pub fn gather(self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<f32>> {
        let rows = rows.into_iter();
        let mut values = memory::with_capacity(memory::area(rows.size_hint().0, self.dim)?)?;
        for row in rows {
            memory::reserve(&mut values, self.dim)?;
            values.extend_from_slice(self.row(row));
        }
        Ok(values)
    }
}

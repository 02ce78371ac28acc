//! Consecutive rows of the stream.

use crate::cluster::{cell::Cell, points::Points};

/// Checked and converted rows.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub points: Points<'a>,
    /// All 1 where absent.
    pub weights: Option<&'a [f64]>,
    /// The number of its first row in the stream.
    pub first_row: u64,
}

impl Block<'_> {
    /// The number of rows.
    pub fn len(self) -> usize {
        self.points.len()
    }

    #[inline(always)]
    pub fn weight(self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// A cell of this one row.
    pub fn cell(self, row: usize) -> Cell {
        Cell::of_row(self.first_row + row as u64, self.points.row(row), self.weight(row))
    }
}

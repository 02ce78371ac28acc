//! Consecutive rows of the stream.

use crate::{
    Result,
    cluster::{cell::Cell, points::Points, rows::Rows},
    runtime::{Polled, memory},
};

/// Checked rows: converted ones on the host, or a caller's on a GPU.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub rows: Rows<'a>,
    /// All 1 where absent.
    pub weights: Option<&'a [f64]>,
    /// The number of its first row in the stream.
    pub first_row: u64,
}

impl<'a> Block<'a> {
    /// The number of rows.
    pub fn len(self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn weight(self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The indices of the rows whose weight is not 0.
    pub fn weighted_rows(self) -> Result<Vec<u32>> {
        memory::collect((0..self.len() as u32).filter(|&row| self.weight(row as usize) > 0.0))
    }

    /// Lets the host read the rows with these indices. Of rows on a GPU it needs no others.
    pub fn select(self, rows: Vec<u32>, workers: Polled) -> Result<Selected<'a>> {
        let fetched = if self.rows.card().is_some() { self.rows.gather(&rows, workers)? } else { Vec::new() };
        Ok(Selected { block: self, rows, fetched })
    }
}

/// Some rows of a block, which are numbered by their places in the selection.
pub(super) struct Selected<'a> {
    block: Block<'a>,
    rows: Vec<u32>,
    /// Their coordinates, if the block is on a GPU.
    fetched: Vec<f32>,
}

impl Selected<'_> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The index in the block.
    pub fn row(&self, index: usize) -> usize {
        self.rows[index] as usize
    }

    pub fn coordinates(&self, index: usize) -> &[f32] {
        match self.block.rows.in_place() {
            Some(points) => points.row(self.row(index)),
            None => Points::new(&self.fetched, self.block.rows.dim()).row(index),
        }
    }

    /// A cell of this one row.
    pub fn cell(&self, index: usize) -> Cell {
        let row = self.row(index);
        Cell::of_row(self.block.first_row + row as u64, self.coordinates(index), self.block.weight(row))
    }
}

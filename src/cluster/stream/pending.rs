//! Checked and converted copies of the rows that do not yet fill a block.

use super::block::Block;
use crate::{
    Result,
    cluster::{
        points::Points,
        rows::{Dataset, Rows},
    },
    runtime::{Polled, memory},
};

/// Pages that are never touched cost nothing, so a large buffer is better than growing often.
const GROWTH_FACTOR: usize = 16;

pub(super) struct PendingRows {
    dim: usize,
    len: usize,
    /// A buffer, of which the first `len` rows are in use.
    values: Vec<f32>,
    /// One for each row if `is_weighted`, and otherwise none.
    weights: Vec<f64>,
    /// Whether any of the rows came with a weight.
    is_weighted: bool,
}

impl PendingRows {
    pub fn new(dim: usize) -> Self {
        Self { dim, len: 0, values: Vec::new(), weights: Vec::new(), is_weighted: false }
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The rows, numbered from `first_row`.
    pub fn as_block(&self, first_row: u64) -> Block<'_> {
        Block {
            rows: Rows::of(Points::new(&self.values[..self.len * self.dim], self.dim)),
            weights: self.is_weighted.then_some(&self.weights),
            first_row,
        }
    }

    /// Makes room for `rows` in all, of a block of `block_rows`, for appending from `batch`.
    pub fn reserve(&mut self, rows: usize, block_rows: usize, batch: Dataset<'_>) -> Result<()> {
        if self.is_weighted || batch.weights.is_some() {
            let missing = rows.saturating_sub(self.weights.len());
            memory::reserve(&mut self.weights, missing)?;
        }

        if self.values.len() < rows * self.dim {
            let capacity = rows.saturating_mul(GROWTH_FACTOR).min(block_rows);
            let mut values = memory::zeroed(capacity * self.dim)?;
            let used = self.len * self.dim;
            values[..used].copy_from_slice(&self.values[..used]);
            self.values = values;
        }
        Ok(())
    }

    /// Copies `rows` into room that has been reserved. After an error it has none of them.
    pub fn append(&mut self, rows: Dataset<'_>, workers: Polled) -> Result<()> {
        rows.rows.write_all(&mut self.values[self.len * self.dim..][..rows.len() * self.dim], workers)?;

        // Once any row has a weight, those before and after it that have none get 1.
        if let Some(weights) = rows.weights {
            self.is_weighted = true;
            self.weights.resize(self.len, 1.0);
            self.weights.extend_from_slice(weights);
        }
        self.len += rows.len();
        if self.is_weighted {
            self.weights.resize(self.len, 1.0);
        }
        Ok(())
    }

    /// Keeps the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.len = len;
        self.weights.truncate(len);
        if len == 0 {
            self.is_weighted = false;
        }
    }
}

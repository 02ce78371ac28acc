//! Draws rows in proportion to their weights or costs, by priority sampling (Duffield, Lund and Thorup).

use super::random::RowDraws;
use crate::{
    Result,
    cluster::rows::Dataset,
    runtime::{Polled, memory},
};

const ROWS_PER_TASK: usize = 1 << 14;

/// In order, the rows whose priority, which is their mass over their draw, reaches `cutoff`. So a row is among them
/// with the probability of its mass over `cutoff`, or for certain if that is more than 1.
pub(super) fn rows_above(
    cutoff: f64,
    row_count: usize,
    mass_of: impl Fn(usize) -> f64 + Sync,
    draws: RowDraws,
    workers: Polled,
) -> Result<Vec<u32>> {
    let parts = workers.map(row_count.div_ceil(ROWS_PER_TASK), |task| {
        let rows = task * ROWS_PER_TASK..row_count.min((task + 1) * ROWS_PER_TASK);
        let mut chosen = vec![0; rows.len()];
        let mut count = 0;
        // Without a branch, which would be taken at random.
        for row in rows {
            chosen[count] = row as u32;
            count += usize::from(mass_of(row) >= cutoff * draws.of(row));
        }
        memory::copied(&chosen[..count])
    })?;

    let mut rows = memory::with_capacity(parts.iter().map(Vec::len).sum())?;
    parts.iter().for_each(|part| rows.extend_from_slice(part));
    Ok(rows)
}

/// Some rows, weighted so that they stand for all.
pub(super) struct Sample {
    rows: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl Sample {
    /// About `size` rows, or fewer if some are very heavy. With the same `draws`, a larger sample includes a smaller.
    pub fn draw(data: Dataset<'_>, size: usize, draws: RowDraws, workers: Polled) -> Result<Self> {
        let cutoff = data.total_weight() / size as f64;
        let rows = rows_above(cutoff, data.len(), |row| data.weight(row), draws, workers)?;
        let weights_of = |weights: &[f64]| memory::collect(rows.iter().map(|&row| weights[row as usize].max(cutoff)));
        Ok(Self { weights: data.weights.map(weights_of).transpose()?, rows })
    }

    /// Its part of the data that it was drawn from.
    pub fn of<'a>(&'a self, data: Dataset<'a>) -> Dataset<'a> {
        Dataset { rows: data.rows.pick(&self.rows), weights: self.weights.as_deref() }
    }
}

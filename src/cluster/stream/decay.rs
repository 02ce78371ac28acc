//! How a stream forgets: each row's weight halves with every half-life of rows that come after it.

use super::block::Block;
use crate::{Result, cluster::validation::MIN_WEIGHT, runtime::memory};

/// The weights at the end of a block.
pub(super) struct Decay {
    /// What the weights of all earlier rows are multiplied by.
    pub earlier_share: f64,
    /// Those of the block's own rows, or `None` if nothing is forgotten.
    weights: Option<Vec<f64>>,
}

impl Decay {
    pub fn over(block: Block<'_>, half_life: u64) -> Result<Self> {
        if half_life == 0 {
            return Ok(Self { earlier_share: 1.0, weights: None });
        }
        let per_row = share_after(1, half_life);
        let mut weights = memory::zeroed(block.len())?;
        let mut share = 1.0;
        for (row, weight) in weights.iter_mut().enumerate().rev() {
            *weight = unless_forgotten(block.weight(row) * share);
            share = if share < MIN_SHARE { 0.0 } else { share * per_row };
        }
        Ok(Self { earlier_share: share_after(block.len() as u64, half_life), weights: Some(weights) })
    }

    /// `block` with the weights at its end.
    pub fn applied_to<'a>(&'a self, block: Block<'a>) -> Block<'a> {
        Block { weights: self.weights.as_deref().or(block.weights), ..block }
    }
}

/// Even the heaviest row is forgotten at this share, long before the arithmetic underflows.
const MIN_SHARE: f64 = 1e-150;

fn unless_forgotten(weight: f64) -> f64 {
    if weight < MIN_WEIGHT { 0.0 } else { weight }
}

/// The share of its weight that a row keeps after `rows` others. The platforms' `exp2` differ in their last bits.
pub(super) fn share_after(rows: u64, half_life: u64) -> f64 {
    const TERMS: u32 = 20;
    const MAX_HALVINGS: u64 = 500;
    if half_life == 0 {
        return 1.0;
    }
    let halvings = rows / half_life;
    if halvings > MAX_HALVINGS {
        return 0.0;
    }
    let exponent = -std::f64::consts::LN_2 * ((rows % half_life) as f64 / half_life as f64);
    let fraction = (1..=TERMS).rev().fold(1.0, |rest, term| 1.0 + exponent / f64::from(term) * rest);
    (0..halvings).fold(fraction, |share, _| share / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_a_power_of_a_half() {
        for (rows, half_life) in [(0, 5), (1, 1), (7, 3), (999, 1000), (1, u64::MAX), (40_000, 101)] {
            let expected = (-(rows as f64) / half_life as f64).exp2();
            assert!((share_after(rows, half_life) / expected - 1.0).abs() < 1e-13, "{rows} of {half_life}");
        }
    }
}

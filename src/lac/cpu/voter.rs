//! Adds the rules of a prefix's extensions to the votes of the test rows that contain them.

use super::extensions::{Extensions, Strength};
use crate::{
    Result,
    lac::{
        backend::{FIXED_POINT_ONE, Vote},
        batch::Batch,
    },
    runtime::{memory, simd::vectorized},
};

/// The classes whose votes are added side by side, in one vector register.
pub(super) const LANES: usize = 2;

/// The rules of one extension for two classes. A support of 0 stands for no rule.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
#[repr(align(32))]
struct RulePair {
    /// The confidences, in fixed point.
    points: [i64; LANES],
    supports: [i64; LANES],
}

/// Shifts an entry to the index of its pair. Two entries share one, but with a lone class each item has its own.
#[inline(always)]
fn pair_shift(batch: &Batch) -> u32 {
    batch.class_bits.min(LANES.ilog2())
}

/// A thread's sums.
pub(super) struct Voter {
    /// The rules of the current prefix.
    rules: Vec<RulePair>,
    /// For each test row and class.
    votes: Vec<Vote>,
}

impl Voter {
    pub const BYTES_PER_ENTRY: usize = size_of::<RulePair>() / LANES;

    pub fn new(batch: &Batch, vote_count: usize) -> Result<Self> {
        Ok(Self {
            rules: memory::zeroed((batch.entry_count() >> pair_shift(batch)) as usize)?,
            votes: memory::zeroed(vote_count)?,
        })
    }

    pub fn add(&mut self, batch: &Batch, extensions: &Extensions) {
        for &item in extensions.items {
            let pairs = &mut self.rules[(batch.first_entry(item) >> pair_shift(batch)) as usize..];
            for (class, rule) in extensions.rules(batch, item).enumerate() {
                let (points, support) = match rule {
                    Some(Strength { support, confidence }) => (to_fixed_point(confidence), i64::from(support)),
                    None => (0, 0),
                };
                let pair = &mut pairs[class / LANES];
                pair.points[class % LANES] = points;
                pair.supports[class % LANES] = support;
            }
        }
        let limit = extensions.supports.len() as u32;
        vote_in_rows(batch, &self.rules, extensions.test_tids, limit, &mut self.votes);
    }

    pub fn add_totals_to(&self, totals: &mut [Vote]) {
        for (total, vote) in totals.iter_mut().zip(&self.votes) {
            total.points += vote.points;
            total.rules += vote.rules;
        }
    }
}

/// Rounds to the nearest, as the kernel does.
#[inline(always)]
pub(super) fn to_fixed_point(confidence: f64) -> i64 {
    (confidence * FIXED_POINT_ONE + 0.5) as i64
}

vectorized! {
    /// Adds to each test row of `tids` the rules of its entries below `limit` that have its minimum support.
    fn vote_in_rows(batch: &Batch, rules: &[RulePair], tids: &[u32], limit: u32, votes: &mut [Vote]) {
        let pair_shift = pair_shift(batch);
        for &tid in tids {
            let min_support = i64::from(batch.min_supports[tid as usize]);
            let entries = batch.tests.entries_below(tid, limit);
            let row_votes = &mut votes[tid as usize * batch.classes..][..batch.classes];

            for (pair, pair_votes) in row_votes.chunks_mut(LANES).enumerate() {
                let mut points = [0; LANES];
                let mut rule_counts = [0; LANES];
                for entry in entries.clone() {
                    let rule = &rules[(entry >> pair_shift) as usize + pair];
                    for lane in 0..LANES {
                        // All ones, which is -1, if the rule counts. A mask takes the place of a branch.
                        let mask = -i64::from(rule.supports[lane] >= min_support);
                        points[lane] += rule.points[lane] & mask;
                        rule_counts[lane] -= mask;
                    }
                }
                for (lane, vote) in pair_votes.iter_mut().enumerate() {
                    vote.points += points[lane] as u64;
                    vote.rules += rule_counts[lane] as u64;
                }
            }
        }
    }
}

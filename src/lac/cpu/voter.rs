//! Adds the rules of a prefix to the test rows that have it.

use super::confidences;
use crate::{
    Result,
    lac::batch::{Batch, ONE_POINT, Vote},
    runtime::{memory, simd::vectorized},
};

/// The rules of one item for two classes, which are added side by side. Zeros stand for no rule.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
#[repr(align(32))]
struct Pair {
    points: [i64; 2],
    counts: [i64; 2],
}

/// A thread's sums.
#[derive(Default)]
pub(super) struct Voter {
    /// By entry, halved. A lone class has a pair for each item.
    rules: Vec<Pair>,
    pub votes: Vec<Vote>,
}

impl Voter {
    pub fn make_room(&mut self, batch: &Batch, votes: usize) -> Result<()> {
        memory::resize(&mut self.rules, batch.end() as usize >> batch.shift.min(1))?;
        memory::resize(&mut self.votes, votes)
    }

    pub fn add(&mut self, batch: &Batch, counts: &[u32], tests: &[u32], items: &[u32]) {
        for &item in items {
            let pairs = &mut self.rules[(item << batch.shift >> batch.shift.min(1)) as usize..];
            for (class, (count, confidence)) in confidences(batch, counts, item).enumerate() {
                let pair = &mut pairs[class / 2];
                (pair.points[class % 2], pair.counts[class % 2]) =
                    confidence.map_or((0, 0), |confidence| ((confidence * ONE_POINT + 0.5) as i64, count.into()));
            }
        }
        add_to_rows(batch, &self.rules, tests, counts.len() as u32, &mut self.votes);
    }
}

vectorized! {
    fn add_to_rows(batch: &Batch, rules: &[Pair], tests: &[u32], limit: u32, votes: &mut [Vote]) {
        let halving = batch.shift.min(1);
        for row in tests.iter().map(|&row| row as usize) {
            let (least, entries) = (i64::from(batch.min_counts[row]), batch.tests.below(batch.tests.starts[row], limit));
            for (pair, votes) in votes[row * batch.classes..][..batch.classes].chunks_mut(2).enumerate() {
                let (mut points, mut found) = ([0; 2], [0; 2]);
                for rule in entries.clone().map(|entry| &rules[(entry >> halving) as usize + pair]) {
                    for side in 0..2 {
                        let holds = -i64::from(rule.counts[side] >= least);
                        points[side] += rule.points[side] & holds;
                        found[side] -= holds;
                    }
                }
                for (side, vote) in votes.iter_mut().enumerate() {
                    vote.points += points[side] as u64;
                    vote.rules += found[side] as u64;
                }
            }
        }
    }
}

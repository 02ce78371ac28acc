//! The votes for several minimum confidences from one mining, for tuning.

use super::{
    CpuBackend,
    extensions::{Extensions, Strength},
    voter::to_fixed_point,
};
use crate::{
    Result,
    lac::{
        backend::{Backend, Budget, Problem, Progress, Vote},
        batch::Batch,
    },
    runtime::memory,
};

/// It gives each test row and class a vote for each of its minimum confidences, which ascend from the batch's own.
pub(in crate::lac) struct GradedBackend<'a> {
    pub cpu: &'a CpuBackend,
    pub min_confidences: &'a [f64],
}

#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct GradedRule {
    points: u64,
    /// It is 0 for no rule.
    support: u32,
    /// The last of the minimum confidences that it reaches.
    grade: u32,
}

/// A thread's sums. A rule is added only at its own grade.
struct Tally {
    /// Those of the current prefix, by entry.
    rules: Vec<GradedRule>,
    votes: Vec<Vote>,
}

impl Backend for GradedBackend<'_> {
    fn budget(&self, problem: &Problem) -> Result<Budget> {
        let budget = self.cpu.budget(problem)?;
        Ok(Budget { bytes_per_test_row: budget.bytes_per_test_row * self.min_confidences.len(), ..budget })
    }

    fn vote(&self, batch: &Batch, votes: &mut [Vote], progress: Progress) -> Result<()> {
        let count = votes.len();
        let new_tally =
            || Ok(Tally { rules: memory::zeroed(batch.entry_count() as usize)?, votes: memory::zeroed(count)? });
        let add = |tally: &mut Tally, extensions: &Extensions| {
            self.add(batch, extensions, tally);
            Ok(())
        };
        let grades = self.min_confidences.len();
        for tally in self.cpu.mine(batch, progress, new_tally, add)? {
            for (totals, by_grade) in votes.chunks_mut(grades).zip(tally.votes.chunks(grades)) {
                let (mut points, mut rules) = (0, 0);
                for (total, vote) in totals.iter_mut().zip(by_grade).rev() {
                    points += vote.points;
                    rules += vote.rules;
                    total.points += points;
                    total.rules += rules;
                }
            }
        }
        Ok(())
    }
}

impl GradedBackend<'_> {
    fn add(&self, batch: &Batch, extensions: &Extensions, tally: &mut Tally) {
        let graded = |Strength { support, confidence }| {
            let grade = self.min_confidences.partition_point(|&least| least <= confidence) - 1;
            GradedRule { points: to_fixed_point(confidence) as u64, support, grade: grade as u32 }
        };
        for &item in extensions.items {
            let of_item = &mut tally.rules[batch.first_entry(item) as usize..];
            for (slot, rule) in of_item.iter_mut().zip(extensions.rules(batch, item)) {
                *slot = rule.map(graded).unwrap_or_default();
            }
        }

        let grades = self.min_confidences.len();
        for &tid in extensions.test_tids {
            let min_support = batch.min_supports[tid as usize];
            let votes = &mut tally.votes[tid as usize * batch.classes * grades..][..batch.classes * grades];
            for entry in batch.tests.entries_below(tid, extensions.supports.len() as u32) {
                for (class, rule) in tally.rules[entry as usize..][..batch.classes].iter().enumerate() {
                    let counts = u64::from(rule.support >= min_support);
                    let vote = &mut votes[class * grades + rule.grade as usize];
                    vote.points += counts * rule.points;
                    vote.rules += counts;
                }
            }
        }
    }
}

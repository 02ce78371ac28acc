//! The CPU back end.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{
    batch::{Batch, MOST_ITEMS, ONE_POINT, Vote},
    lattice::{Holders, all_rows},
};
use crate::{
    Result,
    runtime::{Watch, Workers, lock, memory},
};

/// Is given a prefix, the counts by entry of its training rows, its test rows, and the items that those have too.
pub(super) type Visit<'a> = dyn FnMut(&[u32], &[u32], &[u32], &[u32]) -> Result<()> + 'a;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Miner {
    counts: Vec<u32>,
    /// For each length of prefix, the holders among the training rows and among the test rows.
    levels: [[Holders; 2]; MOST_ITEMS],
}

impl Miner {
    /// Visits `prefix`, which these rows have, and with `descend` the longer ones that may give rules.
    pub fn mine(
        &mut self,
        batch: &Batch,
        prefix: &mut Vec<u32>,
        rows: [&[u32]; 2],
        descend: bool,
        visit: &mut Visit,
    ) -> Result<()> {
        memory::resize(&mut self.counts, batch.end() as usize)?;
        mine(batch, prefix, rows, descend, &mut self.counts, &mut self.levels, visit)
    }
}

fn mine(
    batch: &Batch,
    prefix: &mut Vec<u32>,
    [training, tests]: [&[u32]; 2],
    descend: bool,
    counts: &mut [u32],
    levels: &mut [[Holders; 2]],
    visit: &mut Visit,
) -> Result<()> {
    let Some(([in_training, in_tests], deeper)) = levels.split_first_mut() else { return Ok(()) };
    let (limit, descend) =
        (prefix.last().map_or(batch.end(), |&item| item << batch.shift), descend && prefix.len() + 1 < batch.max_items);
    (if descend { Holders::list } else { Holders::find })(in_tests, batch, &batch.tests, tests, limit)?;
    if in_tests.present.is_empty() {
        return Ok(());
    }
    let (rows, counted) = (&batch.training, &mut counts[..limit as usize]);
    let entries = |&row: &u32| rows.below(rows.starts[row as usize], limit);
    for (at, row) in training.iter().enumerate() {
        training.get(at + 8).inspect(|&&row| memory::prefetch(&rows.entries[4 * rows.starts[row as usize] as usize]));
        entries(row).for_each(|entry| counted[entry as usize] += 1);
    }
    let outcome = visit(prefix, counted, tests, &in_tests.present);
    let least = tests.iter().map(|&row| batch.min_counts[row as usize]).min().unwrap_or(1);
    let is_frequent =
        |&&item: &&u32| counted[(item << batch.shift) as usize..][..batch.classes].iter().any(|&count| count >= least);
    let children: Vec<_> = in_tests.present.iter().filter(|item| descend && is_frequent(item)).collect();
    match 64 * training.len() < counted.len() {
        true => training.iter().flat_map(entries).for_each(|entry| counted[entry as usize] = 0),
        false => counted.fill(0),
    }
    outcome?;
    if !children.is_empty() {
        in_training.list(batch, rows, training, limit)?;
    }
    for &item in children {
        prefix.push(item);
        mine(batch, prefix, [in_training.of(item), in_tests.of(item)], true, counts, deeper, visit)?;
        prefix.pop();
    }
    Ok(())
}

/// The confidence of each class's rule, unless it has too little.
#[inline(always)]
pub(super) fn confidences<'a>(
    batch: &'a Batch,
    counts: &'a [u32],
    item: u32,
) -> impl Iterator<Item = (u32, Option<f64>)> {
    let counts = &counts[(item << batch.shift) as usize..][..batch.classes];
    let all = f64::from(counts.iter().sum::<u32>());
    counts
        .iter()
        .map(move |&count| (count, Some(f64::from(count) / all).filter(|&confidence| confidence >= batch.min_conf)))
}

#[derive(Default)]
struct Voter {
    /// By entry, a rule's points and its count, or zeros.
    rules: Vec<(u64, u32)>,
    votes: Vec<Vote>,
}

impl Voter {
    fn add(&mut self, batch: &Batch, counts: &[u32], tests: &[u32], items: &[u32]) {
        for &item in items {
            for (rule, (count, confidence)) in
                self.rules[(item << batch.shift) as usize..].iter_mut().zip(confidences(batch, counts, item))
            {
                *rule = confidence.map_or((0, 0), |confidence| ((confidence * ONE_POINT + 0.5) as u64, count));
            }
        }
        for row in tests.iter().map(|&row| row as usize) {
            let (least, entries) =
                (batch.min_counts[row], batch.tests.below(batch.tests.starts[row], counts.len() as u32));
            for (class, vote) in self.votes[row * batch.classes..][..batch.classes].iter_mut().enumerate() {
                *vote = entries.clone().map(|entry| self.rules[entry as usize + class]).fold(
                    *vote,
                    |vote, (points, count)| {
                        let holds = u64::from(count >= least);
                        Vote { points: vote.points + holds * points, rules: vote.rules + holds }
                    },
                );
            }
        }
    }
}

/// Adds each test row's votes to `votes`.
pub(super) fn vote(
    batch: &Batch,
    votes: &mut [Vote],
    workers: Workers,
    progress: &dyn Fn(f64) -> Result<()>,
) -> Result<()> {
    let everything = [all_rows(&batch.training), all_rows(&batch.tests)];
    let mut holders: [Holders; 2] = Default::default();
    if batch.max_items > 1 {
        holders[0].list(batch, &batch.training, &everything[0], batch.end())?;
        holders[1].list(batch, &batch.tests, &everything[1], batch.end())?;
    }
    // The empty prefix, and then each item with all below it, the largest first.
    let tasks = 1 + if batch.max_items > 1 { batch.items.len() } else { 0 };
    let (watch, spare, done) = (Watch::new(progress), Mutex::new(Vec::<(Miner, Voter)>::new()), AtomicUsize::new(0));
    let share = || done.load(Relaxed) as f64 / tasks as f64;
    let task = |task: usize| {
        let (mut miner, mut voter) = lock(&spare).pop().unwrap_or_default();
        memory::resize(&mut voter.rules, batch.end() as usize).and(memory::resize(&mut voter.votes, votes.len()))?;
        let mut prefix: Vec<_> = (task > 0).then(|| (batch.items.len() - task) as u32).into_iter().collect();
        let rows = [0, 1].map(|side| prefix.first().map_or(&everything[side][..], |&item| holders[side].of(item)));
        let mut visits = 0u32;
        miner.mine(batch, &mut prefix, rows, task > 0, &mut |_, counts, tests, items| {
            voter.add(batch, counts, tests, items);
            visits = visits.wrapping_add(1);
            if visits.is_multiple_of(64) { watch.report(share()) } else { Ok(()) }
        })?;
        lock(&spare).push((miner, voter));
        done.fetch_add(1, Relaxed);
        Ok(())
    };
    watch.map(workers, tasks, task, share)?;
    for (_, voter) in lock(&spare).iter() {
        votes
            .iter_mut()
            .zip(&voter.votes)
            .for_each(|(sum, vote)| *sum = Vote { points: sum.points + vote.points, rules: sum.rules + vote.rules });
    }
    Ok(())
}

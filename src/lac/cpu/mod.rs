//! The CPU back end: a depth-first search of the prefixes that prunes by support, as in Eclat.
//!
//! The threads share out the tree by the first item of a prefix. `list_miner` or `bitset_miner` walks a branch and
//! counts the `extensions` of each prefix. `voter` adds their rules to the thread's own votes, as does `graded` for tuning.

mod bitset_miner;
mod extensions;
mod graded;
mod list_miner;
mod popcount;
mod voter;

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bitset_miner::BitsetIndex;
use extensions::Visit;
pub(super) use extensions::{Extensions, Strength};
pub(super) use graded::GradedBackend;
use list_miner::{ListIndex, ListMiner};
use voter::Voter;

use super::{
    backend::{Backend, Budget, DEFAULT_BUDGET_BYTES, Problem, Progress, Vote},
    batch::Batch,
};
use crate::{
    Result, Run,
    runtime::{Watch, Workers, lock},
};

/// A batch's items times its entries per item stay below this.
const MAX_ENTRIES: usize = 1 << 30;
/// A task looks for a cancel once it may have scanned this many entries, or has visited this many prefixes.
const ENTRIES_PER_REPORT: usize = 1 << 27;
const MAX_PREFIXES_PER_REPORT: usize = 64;

pub(super) struct CpuBackend {
    workers: Workers,
    max_bytes: usize,
}

impl CpuBackend {
    pub fn new(run: &Run) -> Result<Self> {
        Ok(Self { workers: run.workers()?, max_bytes: run.memory_cap().unwrap_or(DEFAULT_BUDGET_BYTES) })
    }
}

impl Backend for CpuBackend {
    /// Each thread has a [`Workspace`] of its own.
    fn budget(&self, problem: &Problem) -> Result<Budget> {
        let threads = self.workers.count();
        // A lone class takes as much as two, since the voter keeps its rules in pairs.
        let entries_per_item = problem.entries_per_item.max(voter::LANES);
        let table_bytes = entries_per_item * (ListMiner::BYTES_PER_ENTRY + Voter::BYTES_PER_ENTRY);
        let tid_list_bytes = problem.max_items * ListMiner::BYTES_PER_ITEM_AND_LEVEL;
        let vote_bytes = problem.entries_per_item * size_of::<Vote>();
        Ok(Budget {
            max_bytes: self.max_bytes,
            item_limit: MAX_ENTRIES.div_ceil(problem.entries_per_item),
            bytes_per_item: threads * (table_bytes + tid_list_bytes),
            bytes_per_test_row: threads * vote_bytes,
            bytes_per_prefix: 0,
        })
    }

    fn vote(&self, batch: &Batch, votes: &mut [Vote], progress: Progress) -> Result<()> {
        let count = votes.len();
        let add = |voter: &mut Voter, extensions: &Extensions| {
            voter.add(batch, extensions);
            Ok(())
        };
        for voter in self.mine(batch, progress, || Voter::new(batch, count), add)? {
            voter.add_totals_to(votes);
        }
        Ok(())
    }
}

impl CpuBackend {
    /// Has `add` count the extensions of each prefix into its thread's own tally. Returns the tallies.
    pub fn mine<T: Send>(
        &self,
        batch: &Batch,
        progress: Progress,
        new_tally: impl Fn() -> Result<T> + Sync,
        add: impl Fn(&mut T, &Extensions) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let index = Index::new(batch)?;
        let task_count = Branch::count(batch);
        let tasks_done = AtomicUsize::new(0);
        let fraction_done = || tasks_done.load(Relaxed) as f64 / task_count as f64;
        let watch = Watch::new(progress);
        // One prefix may take a pass over all training entries and all votes.
        let entries_per_prefix = batch.training.entries.len() + batch.tests.len() * batch.classes + 1;
        let prefixes_per_report = (ENTRIES_PER_REPORT / entries_per_prefix).clamp(1, MAX_PREFIXES_PER_REPORT) as u32;
        let idle_workspaces = Mutex::new(Vec::<Workspace<T>>::new());

        let mine_branch = |task: usize| {
            let idle = lock(&idle_workspaces).pop();
            let mut workspace = match idle {
                Some(workspace) => workspace,
                None => Workspace { miner: ListMiner::default(), tally: new_tally()? },
            };
            let Workspace { miner, tally } = &mut workspace;
            let mut prefixes = 0u32;
            index.mine(batch, Branch::of_task(batch, task), miner, &mut |extensions| {
                add(tally, extensions)?;
                prefixes = prefixes.wrapping_add(1);
                if prefixes.is_multiple_of(prefixes_per_report) { watch.report(fraction_done()) } else { Ok(()) }
            })?;
            lock(&idle_workspaces).push(workspace);
            tasks_done.fetch_add(1, Relaxed);
            Ok(())
        };
        watch.map(self.workers, task_count, mine_branch, fraction_done)?;

        Ok(lock(&idle_workspaces).drain(..).map(|workspace| workspace.tally).collect())
    }
}

/// What a thread needs for a task. It passes from one task to the next, unless a task fails.
struct Workspace<T> {
    miner: ListMiner,
    tally: T,
}

/// The part of the prefix tree that one task takes.
#[derive(Clone, Copy)]
enum Branch {
    /// The empty prefix alone, whose extensions are the single items.
    Root,
    /// All prefixes that start with this item.
    StartingWith(u32),
}

impl Branch {
    fn count(batch: &Batch) -> usize {
        if batch.max_items > 1 { 1 + batch.items.len() } else { 1 }
    }

    /// The highest items have the largest branches, and go first.
    fn of_task(batch: &Batch, task: usize) -> Self {
        if task == 0 { Self::Root } else { Self::StartingWith((batch.items.len() - task) as u32) }
    }
}

/// The transactions that contain each item, in the form that is less work for the batch.
enum Index {
    Bitsets(Box<BitsetIndex>),
    Lists(Box<ListIndex>),
}

impl Index {
    fn new(batch: &Batch) -> Result<Self> {
        if BitsetIndex::is_better_for(batch) {
            Ok(Self::Bitsets(Box::new(BitsetIndex::new(batch)?)))
        } else {
            Ok(Self::Lists(Box::new(ListIndex::new(batch)?)))
        }
    }

    fn mine(&self, batch: &Batch, branch: Branch, miner: &mut ListMiner, visit: &mut Visit) -> Result<()> {
        match self {
            Self::Bitsets(index) => index.mine(batch, branch, visit),
            Self::Lists(index) => index.mine(batch, branch, miner, visit),
        }
    }
}

//! Mines with tid-lists. The work for a prefix follows the transactions that contain it, which suits sparse data.

use super::{
    Branch,
    extensions::{Extensions, Visit},
};
use crate::{
    Result,
    lac::{
        batch::{Batch, MAX_ITEMS},
        tid_lists::TidLists,
        transactions::Transactions,
    },
    runtime::memory,
};

/// How many transactions ahead of the count the cache is filled.
const PREFETCH_DISTANCE: usize = 8;
/// Clearing the supports that one transaction has touched takes about as long as clearing this many in a row.
const SUPPORTS_CLEARED_PER_TRANSACTION: usize = 64;

/// The tids of the transactions that contain a prefix.
#[derive(Clone, Copy)]
struct Projection<'a> {
    training: &'a [u32],
    tests: &'a [u32],
}

/// The tid-lists of one prefix's extensions.
#[derive(Default)]
struct Level {
    training: TidLists,
    tests: TidLists,
}

impl Level {
    fn projection(&self, item: u32) -> Projection<'_> {
        Projection { training: self.training.of(item), tests: self.tests.of(item) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    PrefixOnly,
    /// The longer prefixes that may give rules, too.
    Recursive,
}

/// The tid-lists of the empty prefix and of the single items, which all threads share.
pub(super) struct ListIndex {
    training_tids: Vec<u32>,
    test_tids: Vec<u32>,
    single_items: Level,
}

impl ListIndex {
    pub fn new(batch: &Batch) -> Result<Self> {
        let training_tids = batch.training.all_tids()?;
        let test_tids = batch.tests.all_tids()?;
        let mut single_items = Level::default();
        if batch.max_items > 1 {
            single_items.training.build(batch, &batch.training, &training_tids, batch.entry_count())?;
            single_items.tests.build(batch, &batch.tests, &test_tids, batch.entry_count())?;
        }
        Ok(Self { training_tids, test_tids, single_items })
    }

    pub fn mine(&self, batch: &Batch, branch: Branch, miner: &mut ListMiner, visit: &mut Visit) -> Result<()> {
        match branch {
            Branch::Root => {
                let everything = Projection { training: &self.training_tids, tests: &self.test_tids };
                miner.mine(batch, Vec::new(), everything, Depth::PrefixOnly, visit)
            }
            Branch::StartingWith(item) => {
                miner.mine(batch, vec![item], self.single_items.projection(item), Depth::Recursive, visit)
            }
        }
    }
}

/// A thread's working memory. It must not be used again after an error, which may leave supports behind.
#[derive(Default)]
pub(super) struct ListMiner {
    /// By entry. They are all 0 between two prefixes.
    supports: Vec<u32>,
    /// One for each depth of the search.
    levels: [Level; MAX_ITEMS],
}

impl ListMiner {
    /// An entry's support.
    pub const BYTES_PER_ENTRY: usize = size_of::<u32>();
    /// Where an item's two tid-lists end.
    pub const BYTES_PER_ITEM_AND_LEVEL: usize = 2 * size_of::<usize>();

    fn mine(
        &mut self,
        batch: &Batch,
        prefix: Vec<u32>,
        projection: Projection,
        depth: Depth,
        visit: &mut Visit,
    ) -> Result<()> {
        memory::resize(&mut self.supports, batch.entry_count() as usize)?;
        Search { batch, prefix, supports: &mut self.supports, visit }.mine(projection, depth, &mut self.levels)
    }
}

/// The state of a depth-first search.
struct Search<'a, 'v> {
    batch: &'a Batch,
    prefix: Vec<u32>,
    supports: &'a mut [u32],
    visit: &'a mut Visit<'v>,
}

impl Search<'_, '_> {
    /// Visits the current prefix, whose transactions are `projection`.
    fn mine(&mut self, projection: Projection, depth: Depth, levels: &mut [Level]) -> Result<()> {
        let batch = self.batch;
        let Some((level, deeper_levels)) = levels.split_first_mut() else { return Ok(()) };
        let limit = batch.extension_limit(&self.prefix);
        let descends = depth == Depth::Recursive && self.prefix.len() + 1 < batch.max_items;

        // Only the itemsets that a test row has are of interest.
        if descends {
            level.tests.build(batch, &batch.tests, projection.tests, limit)?;
        } else {
            level.tests.find_items(batch, &batch.tests, projection.tests, limit)?;
        }
        let items = level.tests.items();
        if items.is_empty() {
            return Ok(());
        }

        let supports = &mut self.supports[..limit as usize];
        count_supports(&batch.training, projection.training, limit, supports);
        let extensions = Extensions { prefix: &self.prefix, test_tids: projection.tests, items, supports };
        (self.visit)(&extensions)?;
        let frequent_items = if descends { extensions.frequent_items(batch)? } else { Vec::new() };
        clear_supports(&batch.training, projection.training, limit, supports);
        if frequent_items.is_empty() {
            return Ok(());
        }

        level.training.build(batch, &batch.training, projection.training, limit)?;
        for item in frequent_items {
            self.prefix.push(item);
            self.mine(level.projection(item), Depth::Recursive, deeper_levels)?;
            self.prefix.pop();
        }
        Ok(())
    }
}

/// Counts the entries below `limit` of the transactions `tids`.
fn count_supports(transactions: &Transactions, tids: &[u32], limit: u32, supports: &mut [u32]) {
    for (position, &tid) in tids.iter().enumerate() {
        if let Some(&later) = tids.get(position + PREFETCH_DISTANCE) {
            transactions.prefetch(later);
        }
        transactions.entries_below(tid, limit).for_each(|entry| supports[entry as usize] += 1);
    }
}

/// Undoes [`count_supports`].
fn clear_supports(transactions: &Transactions, tids: &[u32], limit: u32, supports: &mut [u32]) {
    if SUPPORTS_CLEARED_PER_TRANSACTION * tids.len() < supports.len() {
        for &tid in tids {
            transactions.entries_below(tid, limit).for_each(|entry| supports[entry as usize] = 0);
        }
    } else {
        supports.fill(0);
    }
}

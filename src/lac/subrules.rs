//! Tells whether a rule holds a shorter one that is at least as confident, and so says nothing new.

use foldhash::HashMap;

use super::{
    batch::{Batch, MAX_ITEMS},
    tid_lists::TidLists,
    transactions::NONE,
};
use crate::{Result, runtime::memory};

/// A thread forgets the confidences that it has found once they are this many.
const MAX_REMEMBERED: usize = 1 << 20;

/// Ascending, and padded with [`NONE`].
pub(super) type Itemset = [u32; MAX_ITEMS];

/// The training rows that have each item of a batch, which all threads share.
pub(super) struct ItemIndex<'a> {
    lists: TidLists,
    row_classes: &'a [u32],
}

impl<'a> ItemIndex<'a> {
    pub fn new(batch: &Batch, row_classes: &'a [u32]) -> Result<Self> {
        let mut lists = TidLists::default();
        lists.build(batch, &batch.training, &batch.training.all_tids()?, batch.entry_count())?;
        Ok(Self { lists, row_classes })
    }

    fn confidence(&self, items: &[u32], class: u32) -> Result<f64> {
        let rarest = items.iter().map(|&item| self.lists.of(item)).min_by_key(|tids| tids.len()).unwrap_or_default();
        let mut tids = memory::copied(rarest)?;
        for others in items.iter().map(|&item| self.lists.of(item)).filter(|&others| !std::ptr::eq(others, rarest)) {
            let mut others = others.iter().peekable();
            tids.retain(|tid| {
                while others.next_if(|&other| other < tid).is_some() {}
                others.peek() == Some(&tid)
            });
        }
        Ok(tids.iter().filter(|&&tid| self.row_classes[tid as usize] == class).count() as f64 / tids.len() as f64)
    }
}

/// The confidences of the shorter rules that one thread has needed.
#[derive(Default)]
pub(super) struct Subrules(HashMap<(Itemset, u32), f64>);

impl Subrules {
    /// Whether each rule for `class` with only some of `items` is below `confidence`.
    pub fn are_all_weaker(&mut self, index: &ItemIndex, items: &[u32], class: u32, confidence: f64) -> Result<bool> {
        if self.0.len() >= MAX_REMEMBERED {
            self.0.clear();
        }
        // Single items come first, since they are the quickest.
        for length in 1..items.len() {
            for mask in (1u32..1 << items.len()).filter(|mask| mask.count_ones() as usize == length) {
                let mut subset = [NONE; MAX_ITEMS];
                let chosen = items.iter().enumerate().filter(|(position, _)| mask >> position & 1 == 1);
                subset.iter_mut().zip(chosen).for_each(|(slot, (_, &item))| *slot = item);

                let of_subset = match self.0.get(&(subset, class)) {
                    Some(&known) => known,
                    None => {
                        memory::reserve_entry(&mut self.0)?;
                        *self.0.entry((subset, class)).or_insert(index.confidence(&subset[..length], class)?)
                    }
                };
                if of_subset >= confidence {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

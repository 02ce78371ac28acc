//! The strongest rules behind predictions. One mining serves a whole batch of rows, each of which keeps its best so far.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    Classifier, Params, Rows,
    backend::{Backend, Problem},
    batch::{self, Batch, MAX_ITEMS},
    cpu::{CpuBackend, Extensions, Strength},
    subrules::{ItemIndex, Itemset, Subrules},
    transactions::NONE,
};
use crate::{Result, Run, error::ensure, runtime::memory};

/// The rules that one thread keeps for the rows of a batch.
const MAX_KEPT_RULES: usize = 1 << 20;

/// A rule: training rows that have these items tend to have a class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// The items, in the order in which training first met them.
    pub items: Vec<String>,
    /// The training rows that have the items and the class.
    pub count: u32,
    /// Their share of the training rows that have the items.
    pub confidence: f64,
}

/// Which rules to give for each row.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WantedRules {
    pub most: usize,
    /// Leaves out each rule that holds a shorter one of at least its confidence.
    pub minimal: bool,
}

/// The bits of a rule's confidence, which order as it does, and its support. It is all 0 for no rule.
type Rank = (u64, u32);

/// A rule whose items have the batch's numbers. The stronger one orders first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MinedRule {
    rank: Reverse<Rank>,
    length: usize,
    items: Itemset,
}

/// What one thread has found.
struct Strongest {
    /// For each row. The weakest is on top.
    rules: Vec<BinaryHeap<MinedRule>>,
    /// For each row, the rank below which a rule cannot enter.
    floors: Vec<Rank>,
    /// The rules of the current prefix by entry, and whether each is known to be minimal.
    ranks: Vec<Rank>,
    is_checked: Vec<bool>,
    subrules: Subrules,
}

/// The rules of one batch.
struct Search<'a> {
    batch: &'a Batch,
    /// The class to explain for each row.
    classes: &'a [u32],
    most: usize,
    /// It is there if only minimal rules are wanted.
    index: Option<ItemIndex<'a>>,
}

impl Classifier {
    /// Up to `most` rules that `items` have for `class`: the most confident first, then the commonest, then the
    /// shortest.
    pub fn explain(
        &self,
        items: impl IntoIterator<Item = impl AsRef<str>>,
        class: u32,
        most: usize,
        params: &Params,
        run: &Run,
    ) -> Result<Vec<Rule>> {
        let mut row = Rows::new();
        row.push(items)?;
        let mut found = Vec::new();
        self.explain_all(&row, &[class], WantedRules { most, minimal: false }, params, run, |rules| {
            found = rules;
            Ok(())
        })?;
        Ok(found)
    }

    /// Gives `visit` the rules of each of `rows` for its one of `classes`, in order.
    #[doc(hidden)]
    pub fn explain_all(
        &self,
        rows: &Rows,
        classes: &[u32],
        wanted: WantedRules,
        params: &Params,
        run: &Run,
        mut visit: impl FnMut(Vec<Rule>) -> Result<()>,
    ) -> Result<()> {
        let tests = self.known_items(rows, run)?;
        self.check_request(&tests, params)?;
        let (class, last) = (classes.iter().copied().max().unwrap_or(0), self.class_count() - 1);
        ensure!(class as usize <= last, InvalidArgument, "there is no class {class}: the last is {last}");

        let cpu = CpuBackend::new(run)?;
        let mut done = 0;
        while done < tests.len() {
            let remaining = &tests[done..tests.len().min(done + MAX_KEPT_RULES.div_ceil(wanted.most.max(1)))];
            let budget = cpu.budget(&Problem::new(self, remaining, params))?;
            let count = batch::rows_that_fit(self, remaining, params, &budget)?;
            let batch = &Batch::new(self, &remaining[..count], params, run.polled()?)?;
            let index = wanted.minimal.then(|| ItemIndex::new(batch, &self.row_classes)).transpose()?;
            let search = Search { batch, classes: &classes[done..], most: wanted.most, index };

            let progress =
                |fraction: f64| run.report((done as f64 + fraction * count as f64) / (tests.len() + 1) as f64);
            let mut found =
                cpu.mine(batch, &progress, || search.new_tally(), |tally, extensions| search.add(extensions, tally))?;
            for row in 0..count {
                let mut rules =
                    memory::collect(found.iter_mut().flat_map(|tally| std::mem::take(&mut tally.rules[row])))?;
                rules.sort_unstable();
                visit(memory::try_collect(rules.iter().take(wanted.most).map(|rule| self.with_names(batch, rule)))?)?;
            }
            done += count;
        }
        Ok(())
    }

    fn with_names(&self, batch: &Batch, rule: &MinedRule) -> Result<Rule> {
        let name = |&item: &u32| self.rows.item_name(batch.items[item as usize]).to_owned();
        let items: Vec<_> = rule.items[..rule.length].iter().map(name).collect();
        memory::count_small(items.iter().map(String::len).sum())?;
        let Reverse((confidence, count)) = rule.rank;
        Ok(Rule { items, count, confidence: f64::from_bits(confidence) })
    }
}

impl Search<'_> {
    fn new_tally(&self) -> Result<Strongest> {
        let (rows, entries) = (self.batch.tests.len(), self.batch.entry_count() as usize);
        Ok(Strongest {
            rules: memory::collect((0..rows).map(|_| BinaryHeap::new()))?,
            floors: memory::filled(rows, (0, 0))?,
            ranks: memory::filled(entries, (0, 0))?,
            is_checked: memory::filled(entries, false)?,
            subrules: Subrules::default(),
        })
    }

    fn add(&self, extensions: &Extensions, tally: &mut Strongest) -> Result<()> {
        let batch = self.batch;
        for &item in extensions.items {
            for (entry, rule) in (batch.first_entry(item) as usize..).zip(extensions.rules(batch, item)) {
                tally.ranks[entry] =
                    rule.map_or((0, 0), |Strength { support, confidence }| (confidence.to_bits(), support));
                tally.is_checked[entry] = false;
            }
        }

        for &tid in extensions.test_tids {
            let row = tid as usize;
            for entry in batch.tests.entries_below(tid, extensions.supports.len() as u32) {
                let entry = entry + self.classes[row];
                let rank = tally.ranks[entry as usize];
                if rank >= tally.floors[row] && rank.1 >= batch.min_supports[row] {
                    self.offer(extensions.prefix, entry, row, tally)?;
                }
            }
        }
        Ok(())
    }

    /// Lets the rule that extends `prefix` by `entry` enter the best of a `row`.
    fn offer(&self, prefix: &[u32], entry: u32, row: usize, tally: &mut Strongest) -> Result<()> {
        let rank = tally.ranks[entry as usize];
        let length = prefix.len() + 1;
        let mut items = [NONE; MAX_ITEMS];
        items[0] = self.batch.item_of(entry);
        items[1..].iter_mut().zip(prefix.iter().rev()).for_each(|(slot, &item)| *slot = item);

        if let Some(index) = &self.index
            && !std::mem::replace(&mut tally.is_checked[entry as usize], true)
            && !tally.subrules.are_all_weaker(index, &items[..length], self.classes[row], f64::from_bits(rank.0))?
        {
            tally.ranks[entry as usize] = (0, 0);
            return Ok(());
        }

        let rule = MinedRule { rank: Reverse(rank), length, items };
        let rules = &mut tally.rules[row];
        if rules.len() < self.most {
            if rules.len() == rules.capacity() {
                let mut grown = std::mem::take(rules).into_vec();
                memory::reserve(&mut grown, 1)?;
                *rules = grown.into();
            }
            rules.push(rule);
        } else if let Some(mut weakest) = rules.peek_mut().filter(|weakest| rule < **weakest) {
            *weakest = rule;
        }
        if let Some(weakest) = rules.peek().filter(|_| rules.len() == self.most) {
            tally.floors[row] = weakest.rank.0;
        }
        Ok(())
    }
}

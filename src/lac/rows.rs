//! Rows of named items.

use foldhash::HashMap;

use crate::{Result, error::ensure, runtime::memory};

const MAX_DISTINCT_ITEMS: usize = 1 << 31;
/// Few rows have more items, so room for this many seldom has to grow.
const USUAL_ROW_LEN: usize = 64;
/// A name is kept in `names` and in `numbers`.
const COPIES_OF_A_NAME: usize = 2;
/// What the slots and allocations of a name take besides its text, at most.
const NAME_OVERHEAD_BYTES: usize = 128;

/// Rows that are each a set of items. An item is any text, so one from a table should name its column.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// The name of each item. Items are numbered in the order in which they first occur.
    names: Vec<Box<str>>,
    numbers: HashMap<Box<str>, u32>,
    /// The items of all rows, ascending within each.
    items: Vec<u32>,
    /// Where each row ends in `items`.
    ends: Vec<usize>,
}

impl Rows {
    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds a row. Order does not matter, and a repeated item counts once.
    pub fn push(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let mut numbers = Vec::with_capacity(USUAL_ROW_LEN);
        for item in items {
            let number = self.intern(item.as_ref())?;
            memory::extend(&mut numbers, [number])?;
        }
        self.push_numbers(&mut numbers)
    }

    /// The items of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn items(&self, row: usize) -> impl Iterator<Item = &str> {
        self.row(row).iter().map(|&item| self.item_name(item))
    }

    /// The items of all rows, with an empty one after those of each.
    pub(crate) fn all_items(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).flat_map(|row| self.items(row).chain([""]))
    }

    /// The numbers of a row's items, ascending.
    pub(super) fn row(&self, row: usize) -> &[u32] {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.items[start..self.ends[row]]
    }

    /// The number of distinct items.
    pub(super) fn item_count(&self) -> usize {
        self.names.len()
    }

    pub(super) fn item_name(&self, item: u32) -> &str {
        &self.names[item as usize]
    }

    /// The names of all items, in the order of their numbers.
    pub(super) fn item_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub(super) fn find_item(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    /// The number of the item `name`, which gets the next one if it is new.
    pub(super) fn intern(&mut self, name: &str) -> Result<u32> {
        if let Some(known) = self.find_item(name) {
            return Ok(known);
        }
        ensure!(self.names.len() < MAX_DISTINCT_ITEMS, Limit, "there are 2^31 different items or more");
        let number = self.names.len() as u32;
        memory::reserve_entry(&mut self.numbers)?;
        memory::count_small(COPIES_OF_A_NAME * name.len())?;
        memory::push(&mut self.names, name.into())?;
        self.numbers.insert(name.into(), number);
        Ok(number)
    }

    /// Adds a row of interned items. It sorts `numbers` and drops the repeats.
    pub(super) fn push_numbers(&mut self, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.sort_unstable();
        numbers.dedup();
        memory::reserve(&mut self.items, numbers.len())?;
        memory::reserve(&mut self.ends, 1)?;
        self.items.extend_from_slice(numbers);
        self.ends.push(self.items.len());
        Ok(())
    }

    /// Adds all rows of `other` or, after a failure, none.
    pub(super) fn append(&mut self, other: Self) -> Result<()> {
        if self.is_empty() {
            *self = other;
            return Ok(());
        }
        let new_numbers = memory::try_collect(other.item_names().map(|name| self.intern(name)))?;
        memory::reserve(&mut self.items, other.items.len())?;
        memory::reserve(&mut self.ends, other.len())?;
        let longest = (0..other.len()).map(|row| other.row(row).len()).max().unwrap_or(0);
        let mut renumbered = memory::with_capacity(longest)?;

        for row in 0..other.len() {
            renumbered.clear();
            renumbered.extend(other.row(row).iter().map(|&item| new_numbers[item as usize]));
            self.push_numbers(&mut renumbered)?;
        }
        Ok(())
    }

    /// A copy of some rows, with the same numbers for their items.
    pub(super) fn select(&self, rows: impl Iterator<Item = usize>) -> Result<Self> {
        memory::expect(self.item_names().map(|name| COPIES_OF_A_NAME * name.len() + NAME_OVERHEAD_BYTES).sum())?;
        let mut selected = Self { names: self.names.clone(), numbers: self.numbers.clone(), ..Self::default() };
        for row in rows.map(|row| self.row(row)) {
            memory::reserve(&mut selected.items, row.len())?;
            selected.items.extend_from_slice(row);
            memory::extend(&mut selected.ends, [selected.items.len()])?;
        }
        Ok(selected)
    }
}

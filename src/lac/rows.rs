//! Rows of named items.

use foldhash::HashMap;

use crate::{Result, error::ensure, runtime::memory};

/// Rows that are each a set of items. An item is any text, so one from a table should name its column.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub(super) names: Vec<Box<str>>,
    pub(super) numbers: HashMap<Box<str>, u32>,
    /// Each row's items, ascending.
    items: Vec<u32>,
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
        let mut numbers = Vec::with_capacity(64);
        for item in items {
            memory::extend(&mut numbers, [self.number(item.as_ref())?])?;
        }
        self.push_numbers(&mut numbers)
    }

    /// The items of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn items(&self, row: usize) -> impl Iterator<Item = &str> {
        self.row(row).iter().map(|&item| &*self.names[item as usize])
    }

    pub(crate) fn number(&mut self, name: &str) -> Result<u32> {
        if let Some(&known) = self.numbers.get(name) {
            return Ok(known);
        }
        ensure!(self.names.len() < 1 << 31, Limit, "there are 2^31 different items or more");
        let number = self.names.len() as u32;
        memory::reserve_entry(&mut self.numbers)?;
        memory::count_small(2 * name.len())?;
        memory::push(&mut self.names, name.into())?;
        self.numbers.insert(name.into(), number);
        Ok(number)
    }

    pub(crate) fn push_numbers(&mut self, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.sort_unstable();
        numbers.dedup();
        memory::reserve(&mut self.items, numbers.len()).and(memory::reserve(&mut self.ends, 1))?;
        self.items.extend_from_slice(numbers);
        self.ends.push(self.items.len());
        Ok(())
    }

    pub(super) fn row(&self, row: usize) -> &[u32] {
        &self.items[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// Adds all of `other`, or nothing.
    pub(super) fn append(&mut self, other: Self) -> Result<()> {
        if self.is_empty() {
            *self = other;
            return Ok(());
        }
        let numbers = memory::try_collect(other.names.iter().map(|name| self.number(name)))?;
        memory::reserve(&mut self.items, other.items.len()).and(memory::reserve(&mut self.ends, other.len()))?;
        let longest = (0..other.len()).map(|row| other.row(row).len()).max();
        let mut renumbered = memory::with_capacity(longest.unwrap_or(0))?;
        (0..other.len()).try_for_each(|row| {
            renumbered.clear();
            renumbered.extend(other.row(row).iter().map(|&item| numbers[item as usize]));
            self.push_numbers(&mut renumbered)
        })
    }

    /// These rows, with the same numbers for their items.
    pub(super) fn select(&self, rows: impl Iterator<Item = usize>) -> Result<Self> {
        memory::expect(self.names.iter().map(|name| 2 * name.len() + 128).sum())?;
        let mut chosen = Self { names: self.names.clone(), numbers: self.numbers.clone(), ..Self::default() };
        rows.into_iter().try_for_each(|row| chosen.push_numbers(&mut memory::copied(self.row(row))?))?;
        Ok(chosen)
    }
}

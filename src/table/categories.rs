//! A column as categories, so that each different value is looked at only once.

use std::{borrow::Cow, cmp::Ordering};

use foldhash::HashMap;

use super::{
    Table,
    numbers::{Mark, Reading},
};
use crate::{
    Result,
    io::text,
    runtime::{Polled, memory},
};

const ROWS_PER_POLL: usize = 1 << 16;

pub(crate) struct Category {
    /// As it was first written.
    pub text: String,
    /// What tells it from others: `1.0` and `+1` have the key `1`.
    pub key: String,
    pub first_row: u32,
    reading: Reading,
}

impl Category {
    /// The key of a category that is known only by its `text`.
    pub fn key_of(text: &str) -> String {
        key(text, Mark::Unseen.read(text.as_bytes()))
    }

    pub fn is_missing(&self) -> bool {
        self.reading == Reading::Missing
    }

    /// Whether it is a number, perhaps an ambiguous one.
    pub fn is_numeric(&self) -> bool {
        self.reading.is_numeric()
    }

    pub fn is_whole_number(&self) -> bool {
        matches!(self.reading, Reading::Number(number) if number.fract() == 0.0)
    }
}

/// A code with leading zeros stays as it is.
fn key(text: &str, reading: Reading) -> String {
    /// Larger whole numbers may have been rounded.
    const MAX_EXACT: f64 = 1e15;

    match reading {
        Reading::Number(number)
            if number.fract() == 0.0 && number.abs() < MAX_EXACT && text.contains(['.', ',', '+']) =>
        {
            (number as i64).to_string()
        }
        _ => text.to_owned(),
    }
}

pub(crate) struct Categories {
    /// In the order in which they first occur.
    pub values: Vec<Category>,
    /// For each row, the index of its value.
    pub cells: Vec<u32>,
}

impl Categories {
    pub fn of(table: &Table, rows: &[u32], column: usize, workers: Polled) -> Result<Self> {
        let mut values = Vec::new();
        let mut by_field = HashMap::<Cow<[u8]>, u32>::default();
        let mut by_key = HashMap::<String, u32>::default();
        let mut cells = memory::with_capacity(rows.len())?;
        for &row in rows {
            if cells.len().is_multiple_of(ROWS_PER_POLL) {
                workers.poll()?;
            }
            let field = table.field(row as usize, column);
            if let Some(&known) = by_field.get(&field) {
                cells.push(known);
                continue;
            }

            // The text, and its key twice.
            memory::count_small(3 * field.len())?;
            let text = text::to_string(&field).into_owned();
            let reading = table.layout.read(column, &field);
            let key = key(&text, reading);
            memory::reserve_entry(&mut by_key)?;
            let index = *by_key.entry(key.clone()).or_insert(values.len() as u32);
            if index as usize == values.len() {
                memory::push(&mut values, Category { text, key, first_row: row, reading })?;
            }
            memory::reserve_entry(&mut by_field)?;
            by_field.insert(field, index);
            cells.push(index);
        }
        Ok(Self { values, cells })
    }

    /// The value of the row at this `position` among those that were read.
    pub fn at(&self, position: usize) -> &Category {
        &self.values[self.cells[position] as usize]
    }
}

/// The order of classes: by number if all `names` are whole numbers, and otherwise that of text.
pub(crate) fn class_order(names: &mut dyn Iterator<Item = &str>) -> impl Fn(&str, &str) -> Ordering + use<> {
    let number = |name: &str| Category::key_of(name).parse::<i64>().ok();
    let are_numbers = names.map(number).all(|number| number.is_some());
    move |left, right| {
        if are_numbers { number(left).cmp(&number(right)).then(left.cmp(right)) } else { left.cmp(right) }
    }
}

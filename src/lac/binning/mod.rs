//! Turns the values of a table's columns into items, such as `sky=sun` and `17.5<age<=64.5`.
//!
//! `discretize.rs` cuts a column's numbers into bins. A saved classifier holds the fields of these types.

mod discretize;

use discretize::Sample;
use serde::{Deserialize, Serialize};

use super::Rows;
use crate::{
    Result,
    error::ensure,
    runtime::{Polled, memory},
    table::{Categories, Category, Feature, Kind, Schema, Table, listed},
};

/// A column of integers with no more distinct values than this holds codes, and is not binned.
const MAX_CODES: usize = 10;
/// What binning a column takes for each row, at most.
const WORKING_BYTES_PER_ROW: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Attribute {
    /// Each word or code is an item.
    Categories,
    /// Each bin is an item. A bin includes its upper cut.
    Cuts(Vec<f64>),
}

/// It is learnt from the training table, and serves any other too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Binning {
    pub schema: Schema,
    /// One for each feature column.
    attributes: Vec<Attribute>,
    /// Whether a missing value gives no item, where it would be one of its own.
    pub skips_missing: bool,
}

/// Some rows of a table, with the class of each.
#[derive(Clone, Copy)]
pub(super) struct Examples<'a> {
    pub table: &'a Table,
    pub class_column: usize,
    pub rows: &'a [u32],
    pub classes: &'a [u32],
}

impl Binning {
    /// Also returns what the user should know about the columns.
    pub fn learn(examples: Examples, skips_missing: bool, workers: Polled) -> Result<(Self, Vec<String>)> {
        let Examples { table, class_column, rows, .. } = examples;
        let layout = &table.layout;
        let features = memory::collect(table.choice.features.iter().filter(|feature| feature.column != class_column))?;
        ensure!(!features.is_empty(), InvalidData, "{}: no column is left to learn from", layout.source);

        let mut attributes = memory::with_capacity(features.len())?;
        let mut bin_counts = Vec::new();
        let mut notes = Vec::new();
        for feature in &features {
            let categories = Categories::of(table, rows, feature.column, workers)?;
            let name = layout.list([feature.column]);
            if holds_quantities(feature, &categories) {
                let cuts = cuts_of(examples, feature.column, &categories)?;
                memory::push(&mut bin_counts, format!("{name} ({})", cuts.len() + 1))?;
                attributes.push(Attribute::Cuts(cuts));
                continue;
            }
            if let Some(Category { text, first_row, .. }) = stray_word(feature, &categories) {
                let line = table.line(*first_row);
                let note = format!(
                    "{name} is taken as words and not binned, since line {line} holds {text:?} (--na, --numbers)"
                );
                memory::push(&mut notes, layout.note(note))?;
            }
            attributes.push(Attribute::Categories);
        }
        if !bin_counts.is_empty() {
            notes.insert(0, layout.note(format!("bins for numbers: {} (--text)", listed(bin_counts))));
        }

        let schema =
            Schema::new(table, memory::collect(features.iter().map(|feature| feature.column))?, Some(class_column))?;
        Ok((Self { schema, attributes, skips_missing }, notes))
    }

    /// For one that was read from a file.
    pub fn check(&self) -> Result<()> {
        self.schema.check()?;
        ensure!(self.attributes.len() == self.schema.features.len(), InvalidData, "its bins are damaged");
        Ok(())
    }

    /// These `rows` of `table` as items. `columns` says where it has each feature column.
    pub fn items(&self, table: &Table, rows: &[u32], columns: &[usize], workers: Polled) -> Result<Rows> {
        let mut items = Rows::new();
        let mut encoded = memory::with_capacity(columns.len())?;
        for (position, &column) in columns.iter().enumerate() {
            let Categories { values, cells } = Categories::of(table, rows, column, workers)?;
            let item_of =
                |value| self.item(position, value, table, column)?.map(|name| items.intern(&name)).transpose();
            encoded.push((cells, memory::try_collect(values.iter().map(item_of))?));
        }

        let mut of_row = memory::with_capacity(columns.len())?;
        for row in 0..rows.len() {
            of_row.clear();
            of_row.extend(encoded.iter().filter_map(|(cells, item_of_value)| item_of_value[cells[row] as usize]));
            items.push_numbers(&mut of_row)?;
        }
        Ok(items)
    }

    /// The name of the item, if any, for a `value` of the feature column at this `position`.
    fn item(&self, position: usize, value: &Category, table: &Table, column: usize) -> Result<Option<String>> {
        let name = self.schema.name(position);
        Ok(match &self.attributes[position] {
            _ if value.is_missing() => (!self.skips_missing).then(|| format!("{name}=?")),
            Attribute::Categories => Some(format!("{name}={}", value.key)),
            Attribute::Cuts(cuts) => bin_name(name, cuts, table.number(value.first_row, column)?),
        })
    }
}

fn holds_quantities(feature: &Feature, categories: &Categories) -> bool {
    if feature.is_declared && (feature.is_wanted || feature.kind == Kind::Text) {
        return feature.kind == Kind::Numbers;
    }
    let values = || categories.values.iter().filter(|value| !value.is_missing());
    let holds_codes = values().count() <= MAX_CODES && values().all(Category::is_whole_number);
    !holds_codes && values().all(Category::is_numeric)
}

/// The first word in a column of many different numbers, which is probably a mistake.
fn stray_word<'a>(feature: &Feature, categories: &'a Categories) -> Option<&'a Category> {
    let has_many_numbers = categories.values.iter().filter(|value| value.is_numeric()).count() > MAX_CODES;
    let word = categories.values.iter().find(|value| !value.is_numeric() && !value.is_missing());
    word.filter(|_| has_many_numbers && !feature.is_declared)
}

fn cuts_of(examples: Examples, column: usize, categories: &Categories) -> Result<Vec<f64>> {
    let numbers =
        memory::try_collect(categories.values.iter().map(|value| examples.table.number(value.first_row, column)))?;
    memory::expect(WORKING_BYTES_PER_ROW * examples.rows.len())?;
    let samples = categories
        .cells
        .iter()
        .zip(examples.classes)
        .map(|(&value, &class)| Sample { value: numbers[value as usize], class });
    let class_count = examples.classes.iter().max().map_or(0, |&highest| highest as usize + 1);
    Ok(discretize::cuts(samples.filter(|sample| !sample.value.is_nan()).collect(), class_count))
}

/// The bin of `number` as an item. A column with no cuts says nothing about the class, and gives none.
fn bin_name(column: &str, cuts: &[f64], number: f64) -> Option<String> {
    let (below, above) = cuts.split_at(cuts.partition_point(|&cut| cut < number));
    match (below.last(), above.first()) {
        (Some(low), Some(high)) => Some(format!("{low}<{column}<={high}")),
        (Some(low), None) => Some(format!("{column}>{low}")),
        (None, Some(high)) => Some(format!("{column}<={high}")),
        (None, None) => None,
    }
}

//! What a table offers to learn from: its usable columns, and the labels of its rows.

use super::columns::{Column, Columns};
use crate::{
    Result,
    error::{ensure, error},
    runtime::{Polled, memory},
    svm::Task,
    table::{Categories, Category, Feature, Kind, Schema, Table, class_order, listed},
};

/// A column with more different texts than this, and than half its rows, holds names or dates and no categories.
const MAX_UNSHARED_CATEGORIES: usize = 12;
/// More different numbers than this are a quantity, if they have fractions or are mostly different.
const MAX_NUMERIC_CLASSES: usize = 20;

pub(super) struct TrainingTable {
    pub schema: Schema,
    pub columns: Columns,
    pub classes: Vec<String>,
    pub notes: Vec<String>,
    /// The position of each row that is used, among all below the header.
    used_rows: Vec<u32>,
    all_rows: usize,
}

impl TrainingTable {
    /// Also returns the labels.
    pub fn new(table: &Table, task: Task, workers: Polled) -> Result<(Self, Vec<f64>)> {
        let layout = &table.layout;
        let source = &layout.source;
        let label = table.choice.label;
        ensure!(
            label.is_some() || task == Task::OneClass,
            InvalidArgument,
            "{source}: name the column to learn with --label; it has {}",
            listed(table.names())
        );
        let learnt = label.filter(|_| task != Task::OneClass);

        let mut notes = Vec::new();
        let mut rows = table.filled_rows()?;
        let filled = rows.len();
        rows.retain(|&row| learnt.is_none_or(|label| !table.is_missing(row, label.column)));
        ensure!(!rows.is_empty(), InvalidData, "{source}: there are no rows to train on");
        if rows.len() < filled {
            notes.push(layout.note(format!("rows that have no label are left out: {}", filled - rows.len())));
        }

        let (classes, labels) = match learnt {
            Some(label) if task.is_classification() => read_classes(table, &rows, label, workers)?,
            Some(label) => (Vec::new(), table.numbers(&rows, &[label.column], workers)?),
            None => (Vec::new(), Vec::new()),
        };
        let (features, columns) = read_features(table, &rows, &mut notes, workers)?;
        let schema = Schema::new(table, features, label.map(|label| label.column))?;
        let used_rows = memory::collect(rows.iter().map(|&row| row - table.rows().start as u32))?;
        Ok((Self { schema, columns, classes, notes, used_rows, all_rows: table.len() }, labels))
    }

    pub fn len(&self) -> usize {
        self.used_rows.len()
    }

    /// `weights` has one for each row of the table.
    pub fn of_used_rows(&self, weights: &[f64]) -> Result<Vec<f64>> {
        ensure!(
            weights.len() == self.all_rows,
            InvalidArgument,
            "there are {} weights for {} rows",
            weights.len(),
            self.all_rows
        );
        memory::collect(self.used_rows.iter().map(|&row| weights[row as usize]))
    }

    pub fn label_of(&self, name: &str) -> Option<i32> {
        let key = Category::key_of(name);
        self.classes.iter().position(|class| Category::key_of(class) == key).map(|label| label as i32)
    }
}

/// The names of the classes in order, and each row's position among them.
fn read_classes(table: &Table, rows: &[u32], label: Feature, workers: Polled) -> Result<(Vec<String>, Vec<f64>)> {
    let Categories { values, cells } = Categories::of(table, rows, label.column, workers)?;
    let is_spread_out = 2 * values.len() > rows.len() || !values.iter().all(Category::is_whole_number);
    let is_quantity = values.len() > MAX_NUMERIC_CLASSES && values.iter().all(Category::is_numeric) && is_spread_out;
    if is_quantity && !(label.is_declared && label.kind == Kind::Text) {
        let (source, name) = (&table.layout.source, table.layout.list([label.column]));
        return Err(error!(
            InvalidArgument,
            "{source}: {name} holds {} different numbers; give -s 3 for a regression, or --text for classes",
            values.len()
        ));
    }

    let compare = class_order(&mut values.iter().map(|value| value.text.as_str()));
    let mut order = memory::collect(0..values.len())?;
    order.sort_unstable_by(|&left, &right| compare(&values[left].text, &values[right].text));
    let mut labels = memory::zeroed(values.len())?;
    order.iter().enumerate().for_each(|(label, &value)| labels[value] = label as f64);

    memory::expect(values.iter().map(|value| value.text.len() + size_of::<String>()).sum())?;
    let names = order.iter().map(|&value| values[value].text.clone()).collect();
    Ok((names, memory::collect(cells.iter().map(|&value| labels[value as usize]))?))
}

/// The columns that can tell something, and their values.
fn read_features(
    table: &Table,
    rows: &[u32],
    notes: &mut Vec<String>,
    workers: Polled,
) -> Result<(Vec<usize>, Columns)> {
    let layout = &table.layout;
    let (empty, candidates): (Vec<&Feature>, Vec<_>) =
        table.choice.features.iter().partition(|feature| feature.kind == Kind::Empty);
    let wanted = memory::collect(candidates.iter().map(|feature| (feature.column, feature.kind == Kind::Numbers)))?;
    let mut columns = Columns::read(table, rows, &wanted, workers)?;

    let [mut used, mut numbers, mut text, mut unshared] = [const { Vec::new() }; 4];
    let mut features = candidates.iter();
    columns.columns.retain(|column| {
        let feature = features.next().expect("a feature for each column");
        let (list, is_used) = match column {
            Column::Numbers(_) => (&mut numbers, true),
            Column::Text(categories) if !feature.is_wanted && are_mostly_unique(categories) => (&mut unshared, false),
            Column::Text(_) => (&mut text, true),
        };
        list.push(feature.column);
        used.extend(is_used.then_some(feature.column));
        is_used
    });
    ensure!(!used.is_empty(), InvalidData, "{}: no column is left to learn from", layout.source);

    let empty = empty.iter().map(|feature| feature.column).collect();
    for (what, columns, flag) in [
        ("numbers", numbers, "--text"),
        ("categories", text, "--numbers"),
        ("left out, since most of their texts differ", unshared, "--text"),
        ("left out as empty", empty, "--numbers"),
    ] {
        if !columns.is_empty() {
            notes.push(layout.note(format!("{what}: {} ({flag})", layout.list(columns))));
        }
    }
    Ok((used, columns))
}

fn are_mostly_unique(categories: &Categories) -> bool {
    let filled = (0..categories.cells.len()).filter(|&row| !categories.at(row).is_missing()).count();
    categories.values.len() > MAX_UNSHARED_CATEGORIES.max(filled / 2)
}

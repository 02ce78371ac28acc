//! Rows whose classes have names, and the classifiers that are made from them or from a table.

use foldhash::HashMap;

use super::{
    Classifier, Rows,
    binning::{Binning, Examples},
};
use crate::{
    Result, Run,
    error::{ensure, error},
    runtime::{Polled, memory},
    table::{Categories, Category, Table, TableOptions, class_order},
};

/// Rows as items, with their classes as far as they are known.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Labelled {
    /// The items of each row.
    pub rows: Rows,
    /// The name of each row's class.
    pub classes: Vec<Option<String>>,
    /// What was guessed about the file, for the user to check.
    pub notes: Vec<String>,
}

/// Numbers classes by their names. Spellings of one number, such as `1` and `1.0`, are one class.
#[derive(Default)]
pub(super) struct ClassNumbers {
    pub names: Vec<String>,
    by_key: HashMap<String, u32>,
}

impl ClassNumbers {
    /// Each of `names` has its position as its number.
    pub fn of(names: impl Iterator<Item = String>) -> Result<Self> {
        let mut numbers = Self::default();
        for name in names {
            memory::reserve_entry(&mut numbers.by_key)?;
            numbers.by_key.entry(Category::key_of(&name)).or_insert(numbers.names.len() as u32);
            memory::push(&mut numbers.names, name)?;
        }
        Ok(numbers)
    }

    /// That of a class, which gets the next one if it is new.
    pub fn number(&mut self, name: &str) -> Result<u32> {
        if let Some(&known) = self.by_key.get(name) {
            return Ok(known);
        }
        memory::reserve_entry(&mut self.by_key)?;
        let number = *self.by_key.entry(Category::key_of(name)).or_insert(self.names.len() as u32);
        if number as usize == self.names.len() {
            memory::push(&mut self.names, name.to_owned())?;
        }
        Ok(number)
    }

    /// The classes of `names` in their order, and the number of each.
    fn in_order<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Result<(Vec<String>, Vec<u32>)> {
        let mut as_met = Self::default();
        names.clone().try_for_each(|name| as_met.number(name).map(drop))?;
        let compare = class_order(&mut as_met.names.iter().map(String::as_str));
        as_met.names.sort_unstable_by(|left, right| compare(left, right));
        let mut ordered = Self::of(as_met.names.into_iter())?;
        let numbers = memory::try_collect(names.map(|name| ordered.number(name)))?;
        Ok((ordered.names, numbers))
    }
}

/// The class that a label names, unless it stands for an unknown one.
pub(super) fn known_class(label: &str) -> Option<String> {
    (!matches!(label, "" | "?")).then(|| label.to_owned())
}

fn read_classes(table: &Table, rows: &[u32], column: usize, workers: Polled) -> Result<Vec<Option<String>>> {
    let categories = Categories::of(table, rows, column, workers)?;
    let mut classes = Vec::new();
    for row in 0..rows.len() {
        memory::count_small(categories.at(row).text.len())?;
        memory::push(&mut classes, known_class(&categories.at(row).text))?;
    }
    Ok(classes)
}

impl Classifier {
    /// Has the rows of `table`, with its numbers in bins. The class is its [label](TableOptions::label), or else its last
    /// column. With `skip_missing`, a missing value gives no item. Also returns notes on the columns, for the user.
    pub fn from_table(table: &Table, skip_missing: bool, run: &Run) -> Result<(Self, Vec<String>)> {
        let workers = run.polled()?;
        let source = &table.layout.source;
        let rows = table.filled_rows()?;
        ensure!(
            table.names().len() >= 2 && !rows.is_empty(),
            InvalidData,
            "{source}: a table needs rows, a class column and one more; the text format needs CLASS=c on each line"
        );
        let class_column = table.choice.label.map_or(table.names().len() - 1, |label| label.column);
        let labels = read_classes(table, &rows, class_column, workers)?;
        if let Some(row) = labels.iter().position(Option::is_none) {
            return Err(error!(InvalidData, "{source}: line {} has no class", table.line(rows[row])));
        }

        let (class_names, classes) = ClassNumbers::in_order(labels.iter().flatten())?;
        let (mut classifier, mut notes) = Self::from_examples(
            Examples { table, class_column, rows: &rows, classes: &classes },
            skip_missing,
            workers,
        )?;
        classifier.class_names = class_names;
        if table.choice.label.is_none() {
            notes.insert(0, table.layout.note(format!("the class is {} (--class)", table.layout.list([class_column]))));
        }
        Ok((classifier, notes))
    }

    pub(super) fn from_examples(
        examples: Examples,
        skip_missing: bool,
        workers: Polled,
    ) -> Result<(Self, Vec<String>)> {
        let (binning, notes) = Binning::learn(examples, skip_missing, workers)?;
        let mut classifier = Self::new();
        classifier
            .add(binning.items(examples.table, examples.rows, &binning.schema.features, workers)?, examples.classes)?;
        classifier.binning = Some(binning);
        Ok((classifier, notes))
    }

    /// Each row of `training` has a class.
    #[doc(hidden)]
    pub fn from_labelled(training: Labelled) -> Result<Self> {
        let (class_names, classes) = ClassNumbers::in_order(training.classes.iter().flatten())?;
        let mut classifier = Self { class_names, ..Self::new() };
        classifier.add(training.rows, &classes)?;
        Ok(classifier)
    }

    /// The name of a class in the training table, or else its number.
    pub fn class_name(&self, class: u32) -> String {
        self.class_names.get(class as usize).cloned().unwrap_or_else(|| class.to_string())
    }

    /// That of each class.
    pub fn class_names(&self) -> impl Iterator<Item = String> {
        (0..self.class_count() as u32).map(|class| self.class_name(class))
    }

    /// How to read a table for it. `None` unless it was made from one.
    #[doc(hidden)]
    pub fn table_options(&self, options: &TableOptions) -> Option<TableOptions> {
        self.binning.as_ref().map(|binning| binning.schema.options_for_new_rows(options))
    }

    /// Finds the columns of its training table in `table`, and turns them into the same items.
    pub fn bin(&self, table: &Table, run: &Run) -> Result<Labelled> {
        let binning =
            self.binning.as_ref().ok_or_else(|| error!(InvalidArgument, "the classifier was not made from a table"))?;
        let workers = run.polled()?;
        let located = binning.schema.locate(table)?;
        let classes = match located.label {
            Some(column) => read_classes(table, &located.rows, column, workers)?,
            None => memory::filled(located.rows.len(), None)?,
        };
        Ok(Labelled {
            rows: binning.items(table, &located.rows, &located.features, workers)?,
            classes,
            notes: located.notes,
        })
    }
}

//! Applies the steps that a model was trained with to another table.

use foldhash::HashMap;

use super::{Preparation, columns::Columns};
use crate::{
    Result, Run,
    error::{ensure, error},
    report::Report,
    runtime::{Polled, memory},
    svm::{
        Data, Model,
        io::{Predictions, WantedOutputs},
    },
    table::{Categories, Category, Table, TableOptions, listed},
};

/// A table as rows for a model.
#[non_exhaustive]
pub struct Encoded {
    /// It has no labels if the table lacks their column, and NaN for one that is missing.
    pub data: Data,
    /// The name of each label: the model's classes, and then any that only the table has.
    pub class_names: Vec<String>,
    /// What was guessed about the table, for the user to check.
    pub notes: Vec<String>,
    /// The categories and classes that training did not see.
    pub warnings: Vec<String>,
}

impl Model {
    /// Whether it was trained on a table, and so can [encode](Self::encode) one.
    pub fn is_for_tables(&self) -> bool {
        self.preparation.is_some()
    }

    /// The name of each label from 0, if it is a classifier for tables.
    pub fn class_names(&self) -> &[String] {
        self.preparation.as_ref().map_or(&[], |preparation| &preparation.classes)
    }

    /// The name of each feature from 1, such as `age` or `city=Bern`, if it is a model for tables.
    pub fn feature_names(&self) -> Result<Vec<String>> {
        self.preparation.as_ref().map_or(Ok(Vec::new()), |preparation| preparation.feature_names())
    }

    /// How to read a table for it.
    #[doc(hidden)]
    pub fn table_options(&self, options: &TableOptions) -> Result<TableOptions> {
        Ok(self.required_preparation()?.schema.options_for_new_rows(options))
    }

    fn required_preparation(&self) -> Result<&Preparation> {
        self.preparation.as_deref().ok_or_else(|| error!(InvalidArgument, "the model was not trained on a table"))
    }

    /// Finds its columns in `table`, and prepares them as in training. A missing column is an error.
    pub fn encode(&self, table: &Table, run: &Run) -> Result<Encoded> {
        let preparation = self.required_preparation()?;
        let workers = run.polled()?;
        let layout = &table.layout;
        let located = preparation.schema.locate(table)?;
        let holds_numbers = preparation.categories().map(|categories| categories.is_none());
        let wanted = memory::collect(located.features.iter().copied().zip(holds_numbers))?;
        let (rows, unseen) = preparation.apply(&Columns::read(table, &located.rows, &wanted, workers)?, workers)?;

        let mut warnings = Vec::new();
        let counts = unseen.iter().enumerate().filter(|(_, count)| **count > 0);
        let counts = memory::collect(
            counts.map(|(position, count)| format!("{count} in {}", preparation.schema.name(position))),
        )?;
        if !counts.is_empty() {
            warnings.push(
                layout.note(format!("values that training did not see count as no category: {}", listed(counts))),
            );
        }

        memory::expect(preparation.classes.iter().map(|name| name.len() + size_of::<String>()).sum())?;
        let mut class_names = preparation.classes.clone();
        let task = self.parts().task;
        let labels = match located.label {
            Some(column) if task.is_regression() => table.numbers(&located.rows, &[column], workers)?,
            Some(column) if task.is_classification() => {
                read_labels(table, &located.rows, column, &mut class_names, workers)?
            }
            _ => Vec::new(),
        };
        if let unknown @ [_, ..] = &class_names[preparation.classes.len()..] {
            warnings.push(layout.note(format!("classes that training did not see: {}", listed(unknown))));
        }

        let data = Data::of_lines(rows, labels, &layout.source, located.rows.iter().map(|&row| table.line(row)))?;
        Ok(Encoded { data, class_names, notes: located.notes, warnings })
    }

    /// Judges its predictions for the rows of `table` that have a label.
    pub fn report(&self, table: &Table, run: &Run) -> Result<Report> {
        let Encoded { data, class_names, .. } = self.encode(table, run)?;
        let wanted = WantedOutputs { report: true, ..WantedOutputs::default() };
        let report = Predictions::compute(self, &data, wanted, run)?.report(&class_names)?;
        ensure!(report.rows() > 0, InvalidData, "{}: no row has a label to judge by", table.layout.source);
        Ok(report)
    }
}

/// Each row's position in `class_names`, to which it adds the classes that are new.
fn read_labels(
    table: &Table,
    rows: &[u32],
    column: usize,
    class_names: &mut Vec<String>,
    workers: Polled,
) -> Result<Vec<f64>> {
    let categories = Categories::of(table, rows, column, workers)?;
    let known: HashMap<_, _> = class_names.iter().map(|name| Category::key_of(name)).zip(0u32..).collect();
    let mut labels = memory::with_capacity(categories.values.len())?;
    for category in &categories.values {
        labels.push(match known.get(&category.key) {
            _ if category.is_missing() => f64::NAN,
            Some(&label) => label.into(),
            None => {
                memory::push(class_names, category.text.clone())?;
                (class_names.len() - 1) as f64
            }
        });
    }
    memory::collect(categories.cells.iter().map(|&value| labels[value as usize]))
}

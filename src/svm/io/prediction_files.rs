//! The files of `svm-predict`. Those of a model for tables are CSV and name the classes. The others are LIBSVM's.

use super::{
    number::General,
    output::{MAX_NUMBER_BYTES, write_lines},
    predictions::Predictions,
};
use crate::{
    Result, Run,
    io::{AtomicFile, csv::text_field, text::on_one_line},
    runtime::memory,
    svm::{Model, Task, multiclass::BinaryProblem},
};

impl Predictions<'_> {
    /// Writes each row's label, followed by its probabilities if they were wanted.
    pub fn write_labels(&self, mut file: AtomicFile, with_header: bool, run: &Run<'_>) -> Result<()> {
        let workers = run.workers()?;
        let labels = &self.labels.values;
        let probabilities = &self.probabilities;
        let is_for_tables = self.model.is_for_tables();
        let columns = match probabilities.width {
            1.. if is_for_tables && self.model.parts().task != Task::OneClass => self.classes_in_order()?,
            width => (0..width).collect(),
        };
        if with_header || (probabilities.width > 0 && !is_for_tables) {
            file.put(self.heading_of_labels(&columns).as_bytes())?;
        }

        // A lone name on a line is no CSV, unless a header makes it so.
        let as_written = if with_header || probabilities.width > 0 { text_field } else { on_one_line };
        let names = memory::collect(self.model.class_names().iter().map(|name| as_written(name)))?;
        let format_row = |row: usize, text: &mut Vec<u8>| {
            match names.get(labels[row] as usize) {
                Some(name) => text.extend_from_slice(name.as_bytes()),
                None => General::full(labels[row]).push_to(text),
            }
            for &column in &columns {
                text.push(self.separator());
                General::short(probabilities.row(row)[column]).push_to(text);
            }
        };
        let longest_name = names.iter().map(|name| name.len()).max().unwrap_or(0);
        let max_bytes = |_| longest_name + MAX_NUMBER_BYTES * (1 + columns.len());
        file.write_and_commit(|out| write_lines(out, workers, labels.len(), max_bytes, format_row))
    }

    /// `columns` has the class of each probability.
    fn heading_of_labels(&self, columns: &[usize]) -> String {
        let is_one_class = self.model.parts().task == Task::OneClass;
        let name_of =
            |class: usize| if is_one_class { ["normal", "outlier"][class].to_owned() } else { self.class_name(class) };
        let names = columns.iter().map(|&class| name_of(class));
        if self.model.is_for_tables() {
            return self
                .line(["prediction".to_owned()].into_iter().chain(names.map(|name| format!("probability {name}"))));
        }
        let first = if is_one_class || columns.is_empty() { "label" } else { "labels" };
        self.line([first.to_owned()].into_iter().chain(names))
    }

    /// Writes a line of decision values for each row. In the header, `a/b` is positive for a and negative for b.
    pub fn write_decision_values(&self, mut file: AtomicFile, with_header: bool, run: &Run<'_>) -> Result<()> {
        if with_header {
            file.put(self.line(function_names(self.model)).as_bytes())?;
        }
        let workers = run.workers()?;
        let decision_values = &self.decision_values;
        let format_row = |row: usize, text: &mut Vec<u8>| {
            for (column, &value) in decision_values.row(row).iter().enumerate() {
                if column > 0 {
                    text.push(self.separator());
                }
                General::full(value).push_to(text);
            }
        };
        let rows = self.labels.values.len();
        let max_bytes = |_| MAX_NUMBER_BYTES * decision_values.width;
        file.write_and_commit(|out| write_lines(out, workers, rows, max_bytes, format_row))
    }

    fn class_name(&self, class: usize) -> String {
        class_name(self.model, class)
    }

    fn separator(&self) -> u8 {
        if self.model.is_for_tables() { b',' } else { b' ' }
    }

    fn line(&self, fields: impl Iterator<Item = String>) -> String {
        let fields: Vec<_> =
            fields.map(|field| if self.model.is_for_tables() { text_field(&field) } else { field }).collect();
        fields.join(&char::from(self.separator()).to_string()) + "\n"
    }
}

/// That of the class at this position in the model.
pub(super) fn class_name(model: &Model, class: usize) -> String {
    let label = model.parts().labels[class];
    model.class_names().get(label as usize).cloned().unwrap_or_else(|| label.to_string())
}

/// What each decision function tells apart, with the side first for which it is positive.
pub(super) fn function_names(model: &Model) -> impl Iterator<Item = String> {
    let parts = model.parts();
    let of_classes = parts.multiclass.binary_problems(parts.labels.len()).map(|problem| match problem {
        BinaryProblem::Pair { positive, negative } => {
            format!("{}/{}", class_name(model, positive), class_name(model, negative))
        }
        BinaryProblem::AgainstRest { positive } => format!("{}/rest", class_name(model, positive)),
    });
    let single = if parts.task == Task::OneClass { "normal/outlier" } else { "prediction" };
    of_classes.chain((!parts.task.is_classification()).then(|| single.to_owned()))
}

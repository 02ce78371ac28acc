//! Points from a table: its columns of numbers.

use super::{Missing, PointOptions};
use crate::{
    Result,
    error::ensure,
    runtime::memory,
    table::{Choice, Kind, Layout, Reader, Record},
};

pub(super) struct TableRows {
    pub reader: Reader,
    /// Those that hold the coordinates.
    columns: Vec<usize>,
    allows_missing: bool,
    record: Record,
}

impl TableRows {
    /// Chooses the columns, and takes the header off. What was guessed is added to `notes`.
    pub fn new(mut reader: Reader, options: &PointOptions, notes: &mut Vec<String>) -> Result<Self> {
        let layout = &reader.layout;
        ensure!(!layout.names.is_empty(), InvalidData, "{}: there are no rows", layout.source);
        notes.extend(
            layout.describe(reader.guesses.as_deref(), options.table.header.is_none() && !layout.is_declared()),
        );

        let position_of = |wanted: &String| layout.names.iter().position(|name| name == wanted);
        let by_name: Option<Vec<_>> = options.wanted_names.iter().map(position_of).collect();
        let columns = match by_name {
            Some(columns) if !columns.is_empty() && options.table.columns.is_none() => columns,
            _ => choose_columns(&reader, options, notes)?,
        };

        let mut record = Record::default();
        if reader.layout.has_header() {
            reader.next(&mut record)?;
        }
        Ok(Self { reader, columns, allows_missing: options.missing != Missing::Refuse, record })
    }

    pub fn layout(&self) -> &Layout {
        &self.reader.layout
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|&column| self.layout().names[column].clone()).collect()
    }

    /// Replaces `values` by up to `max_rows` rows.
    pub fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<()> {
        let Self { reader, columns, record, .. } = self;
        let max_values = max_rows * columns.len();
        values.clear();
        memory::reserve(values, max_values)?;
        while values.len() < max_values && reader.next(record)? {
            if record.is_blank() {
                continue;
            }
            for &column in columns.iter() {
                let number = reader.layout.number(record.line, column, record.field(column))?;
                if number.is_nan() && !self.allows_missing {
                    return Err(reader.layout.fault(
                        record.line,
                        column,
                        "the value is missing; give --missing or --ignore",
                    ));
                }
                values.push(number);
            }
        }
        Ok(())
    }
}

fn choose_columns(reader: &Reader, options: &PointOptions, notes: &mut Vec<String>) -> Result<Vec<usize>> {
    let layout = &reader.layout;
    let choice = Choice::new(layout, &options.table, |column| reader.sample_of(column))?;
    // A column that the user has asked for is never dropped, so its first word is an error.
    let (numeric, others): (Vec<_>, Vec<_>) = choice
        .features
        .into_iter()
        .partition(|feature| feature.kind == Kind::Numbers || (feature.is_wanted && !feature.is_declared));
    ensure!(!numeric.is_empty(), InvalidData, "{}: no column holds numbers", layout.source);

    notes.extend(choice.note);
    if !others.is_empty() {
        let names = layout.list(others.iter().map(|feature| feature.column));
        notes.push(layout.note(format!("left out as text or empty: {names} (--numbers)")));
    }
    Ok(numeric.iter().map(|feature| feature.column).collect())
}

//! Points from a table: its columns of numbers, without a header, names or row numbers.

use super::{FirstRow, Input};
use crate::{
    Error, Result,
    error::{ensure, error},
    io::csv::{NOT_TEXT, Record, Table, is_missing, shown},
    runtime::memory,
};

pub(super) struct TablePoints {
    table: Table<Input>,
    /// For each column, whether it holds a coordinate.
    is_coordinate: Vec<bool>,
}

impl TablePoints {
    /// Takes the header off and chooses the columns. What was guessed is added to `notes`.
    pub fn open(input: Input, first_row: FirstRow, notes: &mut Vec<String>) -> Result<Self> {
        let mut table = Table::open(input).map_err(suggest_raw_format)?;
        let sample = Sample::of(&table)?;
        let mut is_coordinate: Vec<bool> = (0..table.columns).map(|column| sample.has_numbers(column)).collect();
        ensure!(is_coordinate.contains(&true), InvalidData, "no column holds numbers");

        let is_plainly_a_header = first_row == FirstRow::Header || sample.first_row_names_columns(&is_coordinate);
        let is_numbered_header =
            first_row == FirstRow::Guess && !is_plainly_a_header && sample.first_row_numbers_columns(&is_coordinate);
        if is_numbered_header {
            notes.push("the first line only numbers the columns, so it is taken as a header".to_owned());
        }
        if is_plainly_a_header || is_numbered_header {
            table.sample.pop_front();
            // These are the names that pandas gives its column of row numbers.
            let starts_with_row_numbers = matches!(&sample.first_row[0][..], b"" | b"Unnamed: 0");
            if starts_with_row_numbers && is_coordinate[1..].contains(&true) {
                is_coordinate[0] = false;
            }
        }

        let left_out = (0..table.columns).filter(|&column| !is_coordinate[column]);
        let left_out: Vec<String> = left_out.map(|column| (column + 1).to_string()).collect();
        if !left_out.is_empty() {
            notes.push(format!("these columns hold text or row numbers, and are left out: {}", left_out.join(", ")));
        }
        Ok(Self { table, is_coordinate })
    }

    pub fn dim(&self) -> usize {
        self.is_coordinate.iter().filter(|&&is_coordinate| is_coordinate).count()
    }

    /// Replaces `values` by up to `max_rows` rows, and returns how many there were.
    pub fn read(&mut self, values: &mut Vec<f32>, max_rows: usize) -> Result<usize> {
        values.clear();
        let mut record = Record::default();
        let mut rows = 0;
        while rows < max_rows && self.table.next(&mut record)? {
            memory::reserve(values, self.is_coordinate.len())?;
            for (column, (field, &is_coordinate)) in record.fields().zip(&self.is_coordinate).enumerate() {
                if !is_coordinate {
                    continue;
                }
                match self.table.number(field).map(|value| value as f32) {
                    Some(value) if value.is_finite() => values.push(value),
                    _ => return Err(not_finite(record.line, column, field)),
                }
            }
            rows += 1;
        }
        Ok(rows)
    }
}

fn suggest_raw_format(error: Error) -> Error {
    if error.to_string() == NOT_TEXT {
        error!(InvalidData, "it is neither text nor .npy; for raw 32-bit floats, give --dim")
    } else {
        error
    }
}

#[cold]
fn not_finite(line: u64, column: usize, field: &[u8]) -> Error {
    error!(InvalidData, "line {line}, column {}: {} is not a finite number", column + 1, shown(field))
}

/// The first records of a table, from which its header and its columns of numbers are guessed.
struct Sample {
    first_row: Vec<Vec<u8>>,
    /// For each record, the number in each of its fields.
    numbers: Vec<Vec<Option<f64>>>,
}

impl Sample {
    fn of(table: &Table<Input>) -> Result<Self> {
        ensure!(!table.sample.is_empty(), InvalidData, "there are no rows");
        let first_row = table.sample[0].fields().map(<[u8]>::to_vec).collect();
        let numbers_of = |record: &Record| record.fields().map(|field| table.number(field)).collect();
        Ok(Self { first_row, numbers: table.sample.iter().map(numbers_of).collect() })
    }

    /// The rows after the first, which may be a header, or else the only row.
    fn body(&self) -> &[Vec<Option<f64>>] {
        if self.numbers.len() > 1 { &self.numbers[1..] } else { &self.numbers }
    }

    fn has_numbers(&self, column: usize) -> bool {
        self.body().iter().any(|row| matches!(row.get(column), Some(Some(_))))
    }

    /// The numbers that the first row has in the chosen columns.
    fn numbers_in_first_row(&self, is_coordinate: &[bool]) -> Vec<f64> {
        let chosen = self.numbers[0].iter().zip(is_coordinate).filter(|&(_, &is_coordinate)| is_coordinate);
        chosen.filter_map(|(&number, _)| number).collect()
    }

    /// Whether the first row holds words above all the columns of numbers.
    fn first_row_names_columns(&self, is_coordinate: &[bool]) -> bool {
        self.numbers_in_first_row(is_coordinate).is_empty() && !self.first_row.iter().all(|field| is_missing(field))
    }

    /// Whether the first row is `0,1,2,..` or `,0,1,..`, which pandas writes for columns that have no names.
    fn first_row_numbers_columns(&self, is_coordinate: &[bool]) -> bool {
        const MIN_COLUMNS: usize = 3;
        let columns = is_coordinate.iter().filter(|&&is_coordinate| is_coordinate).count();
        if columns < MIN_COLUMNS {
            return false;
        }

        let has_row_numbers = self.first_row[0].is_empty();
        let numbered_columns = columns - usize::from(has_row_numbers);
        let column_numbers = (0..numbered_columns).map(|column| column as f64);
        let counts_from_zero = self.numbers_in_first_row(is_coordinate).into_iter().eq(column_numbers);

        // In a table of whole numbers, such a row may be a point.
        let has_fractions = self.body().iter().flatten().flatten().any(|value| value.fract() != 0.0);
        counts_from_zero && (has_row_numbers || has_fractions)
    }
}

//! The values of a table's feature columns, read once for all folds.

use crate::{
    Result,
    runtime::{Polled, memory},
    table::{Categories, Table},
};

pub(super) enum Column {
    /// Its position among the columns of numbers.
    Numbers(usize),
    Text(Categories),
}

pub(super) struct Columns {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Row after row. A missing one is NaN.
    numbers: Vec<f64>,
    numbers_per_row: usize,
}

impl Columns {
    /// `wanted` has each column's position in `table`, and whether it holds numbers.
    pub fn read(table: &Table, rows: &[u32], wanted: &[(usize, bool)], workers: Polled) -> Result<Self> {
        let mut numeric = Vec::new();
        let mut columns = memory::with_capacity(wanted.len())?;
        for &(column, holds_numbers) in wanted {
            if holds_numbers {
                columns.push(Column::Numbers(numeric.len()));
                memory::push(&mut numeric, column)?;
            } else {
                columns.push(Column::Text(Categories::of(table, rows, column, workers)?));
            }
        }
        Ok(Self {
            columns,
            rows: rows.len(),
            numbers: table.numbers(rows, &numeric, workers)?,
            numbers_per_row: numeric.len(),
        })
    }

    /// Those of one row.
    pub fn numbers(&self, row: usize) -> &[f64] {
        &self.numbers[row * self.numbers_per_row..][..self.numbers_per_row]
    }
}

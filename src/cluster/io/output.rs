//! The text files of `kernwerk cluster` and `kernwerk cluster-assign`.

use std::fmt::{Display, Write};

use crate::{Result, io::AtomicFile};

const VALUES_PER_WRITE: usize = 1 << 16;

/// Appends CSV with `columns` of `values` on each line.
pub fn write_rows<T: Display>(file: &mut AtomicFile, values: &[T], columns: usize) -> Result<()> {
    let mut text = String::new();
    for rows in values.chunks(VALUES_PER_WRITE.next_multiple_of(columns)) {
        text.clear();
        for (index, value) in rows.iter().enumerate() {
            let end = if (index + 1).is_multiple_of(columns) { '\n' } else { ',' };
            // Writing to a string cannot fail.
            let _ = write!(text, "{value}{end}");
        }
        file.put(text.as_bytes())?;
    }
    Ok(())
}

/// Writes a line for each row of the input, also for those that were skipped.
pub struct LabelWriter<'a> {
    /// Those that are still to come.
    pub skipped_rows: &'a [u64],
    pub rows_written: u64,
}

impl LabelWriter<'_> {
    /// Writes the next `labels`, with `NA` for the rows that were skipped before, among and after them.
    pub fn write(&mut self, file: &mut AtomicFile, mut labels: &[u32]) -> Result<()> {
        loop {
            let next_skipped = self.skipped_rows.first().map_or(u64::MAX, |row| row - self.rows_written);
            let (before, after) = labels.split_at((labels.len() as u64).min(next_skipped) as usize);
            write_rows(file, before, 1)?;
            self.rows_written += before.len() as u64;
            if (before.len() as u64) < next_skipped {
                return Ok(());
            }
            file.put(b"NA\n")?;
            self.rows_written += 1;
            self.skipped_rows = &self.skipped_rows[1..];
            labels = after;
        }
    }
}

/// The number in the input of a row that was clustered as number `row`.
pub fn row_in_input(row: u64, skipped_rows: &[u64]) -> u64 {
    skipped_rows.iter().fold(row, |row, &skipped| row + u64::from(skipped <= row))
}

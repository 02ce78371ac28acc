//! The rows of a `.npy` file's array, a batch at a time.

use std::{
    fs::File,
    io::{Seek, SeekFrom},
};

use super::{Float, Header};
use crate::{
    Result,
    error::{ensure, error},
    io::{
        Source,
        matrix_file::{MatrixFile, Precision},
        unreadable,
    },
    runtime::memory,
};

/// How the array is stored, with what reading it takes.
enum Storage {
    RowMajor(Source),
    /// A batch of rows is a piece of every column, so the file must allow seeking.
    ColumnMajor(File),
}

pub(crate) struct ArrayRows {
    header: Header,
    storage: Storage,
    rows: usize,
    columns: usize,
    rows_read: usize,
}

impl ArrayRows {
    pub fn open(mut input: Source) -> Result<Self> {
        let header = Header::read(&mut input)?;
        let shape = &header.shape;
        let (rows, columns) = match shape[..] {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => return Err(error!(InvalidData, "its shape is {shape:?}, but must have one or two dimensions")),
        };

        let regular_file = input.regular_file();
        let file_bytes = regular_file.map_or(u64::MAX, |(_, length)| length);
        let claimed_bytes = rows.checked_mul(columns).and_then(|count| count.checked_mul(header.value_bytes()));
        ensure!(
            claimed_bytes.is_some_and(|bytes| bytes as u64 <= file_bytes.saturating_sub(header.start)),
            InvalidData,
            "the .npy file is cut short: its header claims {rows} x {columns} values"
        );
        ensure!(columns > 0, InvalidData, "its rows have no columns");

        // A single row or column is the same in either order.
        let storage = if header.column_major && rows > 1 && columns > 1 {
            let Some(file) = regular_file.and_then(|(file, _)| file.try_clone().ok()) else {
                return Err(error!(
                    InvalidData,
                    "an array in Fortran order cannot come through a pipe or gzip; name its plain file"
                ));
            };
            Storage::ColumnMajor(file)
        } else {
            Storage::RowMajor(input)
        };
        Ok(Self { header, storage, rows, columns, rows_read: 0 })
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether `f32` holds its values exactly.
    pub fn fits_f32(&self) -> bool {
        self.header.value_bytes() < size_of::<f32>() || self.header.element.is_native_f32()
    }

    pub fn in_place(&self) -> Option<MatrixFile> {
        let Storage::RowMajor(input) = &self.storage else { return None };
        let precision = if self.header.element.is_native_f32() {
            Precision::F32
        } else if self.header.element.is_native_f16() {
            Precision::F16
        } else {
            return None;
        };
        let file = input.regular_file()?.0.try_clone().ok()?;
        Some(MatrixFile { file, start: self.header.start, rows: self.rows, columns: self.columns, precision })
    }

    /// Replaces `values` by up to `max_rows` rows, and returns how many there were.
    pub fn read<T: Float>(&mut self, values: &mut Vec<T>, max_rows: usize) -> Result<usize> {
        let batch_rows = max_rows.min(self.rows - self.rows_read);
        match &mut self.storage {
            Storage::RowMajor(input) => self.header.read_growing(input, values, batch_rows * self.columns)?,
            Storage::ColumnMajor(file) => {
                memory::resize(values, batch_rows * self.columns)?;
                let mut column_values = memory::zeroed(batch_rows)?;
                for column in 0..self.columns {
                    let first_value = column * self.rows + self.rows_read;
                    let offset = self.header.start + (first_value * self.header.value_bytes()) as u64;
                    file.seek(SeekFrom::Start(offset)).map_err(|cause| unreadable(&cause))?;
                    self.header.read_values(file, &mut column_values)?;
                    for (row, &value) in values.chunks_mut(self.columns).zip(&column_values) {
                        row[column] = value;
                    }
                }
            }
        }
        self.rows_read += batch_rows;
        Ok(batch_rows)
    }
}

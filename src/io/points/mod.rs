//! Reads points from a table, from `.npy` or from raw `f32`, a batch at a time.

mod array;
mod matrix_file;
mod table;

use std::io::{Chain, Cursor, Read};

use array::ArrayPoints;
pub use matrix_file::MatrixFile;
pub(crate) use matrix_file::Precision;
use table::TablePoints;

use super::{Source, npy, raw, unreadable};
use crate::{Result, error::ensure, runtime::memory};

/// The bytes that were read to tell the format, and then the rest of the source.
type Input = Chain<Cursor<Vec<u8>>, Source>;

enum Format {
    Raw(Input),
    Npy(ArrayPoints),
    Table(Box<TablePoints>),
}

/// What the first row of a table is taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstRow {
    /// A header or a point, whichever it looks like.
    Guess,
    Header,
    /// A point unless it holds names. For our own files, whose first point may be 0, 1, 2.
    HeaderIfNamed,
}

pub struct PointReader {
    format: Format,
    pub dim: usize,
    /// What was guessed, for the user to check.
    pub notes: Vec<String>,
}

impl PointReader {
    /// With `dim`, what is neither `.npy` nor named like a table is raw.
    pub fn open(mut source: Source, dim: Option<usize>, first_row: FirstRow) -> Result<Self> {
        let name = source.name().to_lowercase();
        let is_named_like_a_table = [".csv", ".tsv", ".txt"].iter().any(|ending| name.ends_with(ending));

        let mut head = Vec::new();
        source.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut head).map_err(|cause| unreadable(&cause))?;
        let is_npy = head == npy::MAGIC;
        let input = Cursor::new(head).chain(source);

        let mut notes = Vec::new();
        let reader = if is_npy {
            let array = ArrayPoints::open(input)?;
            Self { dim: array.dim(), format: Format::Npy(array), notes }
        } else if let Some(dim) = dim
            && !is_named_like_a_table
        {
            Self { dim, format: Format::Raw(input), notes }
        } else {
            let table = TablePoints::open(input, first_row, &mut notes)?;
            Self { dim: table.dim(), format: Format::Table(Box::new(table)), notes }
        };

        if let Some(dim) = dim {
            ensure!(reader.dim == dim, InvalidData, "it has {} columns of numbers, not {dim}", reader.dim);
        }
        Ok(reader)
    }

    /// The points where they are, if they are in a file that needs no parsing.
    pub fn in_place(&self) -> Option<MatrixFile> {
        match &self.format {
            Format::Raw(input) => {
                let (file, length) = input.get_ref().1.regular_file()?;
                let row_bytes = (self.dim * size_of::<f32>()) as u64;
                // Reading names the fault of a file with a broken row. Some system files claim to be empty.
                if length == 0 || !length.is_multiple_of(row_bytes) {
                    return None;
                }
                let rows = (length / row_bytes) as usize;
                Some(MatrixFile {
                    file: file.try_clone().ok()?,
                    start: 0,
                    rows,
                    columns: self.dim,
                    precision: Precision::F32,
                })
            }
            Format::Npy(array) => array.in_place(),
            Format::Table(_) => None,
        }
    }

    /// Replaces `values` by up to `max_rows` rows, and returns how many there were.
    pub fn read(&mut self, values: &mut Vec<f32>, max_rows: usize) -> Result<usize> {
        match &mut self.format {
            Format::Raw(input) => {
                memory::resize(values, memory::area(max_rows, self.dim)?)?;
                let rows = raw::read_rows(input, values, self.dim)?;
                values.truncate(rows * self.dim);
                Ok(rows)
            }
            Format::Npy(array) => array.read(values, max_rows),
            Format::Table(table) => table.read(values, max_rows),
        }
    }
}

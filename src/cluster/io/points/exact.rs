//! Rows of `f64` from any format. A missing value is NaN.

use super::{libsvm::LibsvmRows, table::TableRows};
use crate::{
    Result,
    io::{
        Source,
        matrix_file::{MatrixFile, Precision},
        npy::ArrayRows,
        raw,
    },
    runtime::memory,
};

pub(super) enum Binary {
    Raw { source: Source, dim: usize },
    Array { array: ArrayRows, name: String },
}

impl Binary {
    pub fn fits_f32(&self) -> bool {
        match self {
            Self::Raw { .. } => true,
            Self::Array { array, .. } => array.fits_f32(),
        }
    }

    pub fn in_place(&self) -> Option<MatrixFile> {
        match self {
            Self::Raw { source, dim } => {
                let (file, length) = source.regular_file()?;
                let row_bytes = (dim * size_of::<f32>()) as u64;
                // Reading names the fault of a file with a broken row. Some system files claim to be empty.
                if length == 0 || !length.is_multiple_of(row_bytes) {
                    return None;
                }
                let rows = (length / row_bytes) as usize;
                Some(MatrixFile {
                    file: file.try_clone().ok()?,
                    start: 0,
                    rows,
                    columns: *dim,
                    precision: Precision::F32,
                })
            }
            Self::Array { array, .. } => array.in_place(),
        }
    }

    /// Replaces `values` by up to `max_rows` rows, and returns how many there were.
    pub fn read(&mut self, values: &mut Vec<f32>, max_rows: usize) -> Result<usize> {
        match self {
            Self::Raw { source, dim } => {
                memory::resize(values, memory::area(max_rows, *dim)?)?;
                let rows = raw::read_rows(source, values, *dim).map_err(|error| source.blame(error))?;
                values.truncate(rows * *dim);
                Ok(rows)
            }
            Self::Array { array, name } => array.read(values, max_rows).map_err(|error| error.at(name)),
        }
    }
}

pub(super) enum ExactRows {
    Table(Box<TableRows>),
    Libsvm(LibsvmRows),
    Binary(Binary),
    /// Some columns of other rows.
    Part(Box<ExactRows>, Vec<usize>),
}

impl ExactRows {
    pub fn columns(&self) -> usize {
        match self {
            Self::Table(rows) => rows.columns(),
            Self::Libsvm(rows) => rows.columns,
            Self::Binary(Binary::Raw { dim, .. }) => *dim,
            Self::Binary(Binary::Array { array, .. }) => array.columns(),
            Self::Part(_, columns) => columns.len(),
        }
    }

    /// `columns` ascend.
    pub fn with_only(self, columns: Vec<usize>) -> Self {
        if columns.len() == self.columns() { self } else { Self::Part(Box::new(self), columns) }
    }

    /// Replaces `values` by up to `max_rows` rows. It gives none only at the end.
    pub fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<()> {
        match self {
            Self::Table(rows) => rows.read(values, max_rows),
            Self::Libsvm(rows) => rows.read(values, max_rows),
            Self::Binary(Binary::Array { array, name }) => {
                array.read(values, max_rows).map(drop).map_err(|error| error.at(name))
            }
            Self::Binary(raw) => {
                let mut floats = Vec::new();
                raw.read(&mut floats, max_rows)?;
                values.clear();
                memory::extend(values, floats.into_iter().map(f64::from))
            }
            Self::Part(whole, columns) => {
                let width = whole.columns();
                let mut all = Vec::new();
                whole.read(&mut all, (max_rows * columns.len() / width).max(1))?;
                values.clear();
                memory::extend(values, all.chunks(width).flat_map(|row| columns.iter().map(|&column| row[column])))
            }
        }
    }

    /// Which rows were left out. Call it once all are read.
    pub fn take_notes(&mut self) -> Vec<String> {
        match self {
            Self::Table(rows) => rows.reader.take_notes(),
            _ => Vec::new(),
        }
    }
}

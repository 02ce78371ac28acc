//! Turns exact rows into points: it deals with missing values, and changes the units before it rounds to `f32`.

use std::io::{Seek, Write};

use tempfile::SpooledTempFile;

use super::{PointOptions, Scaling, Spread, Units, exact::ExactRows};
use crate::{Error, Result, error::ensure, io::raw, runtime::memory};

/// Small enough for a core's cache. The first block decides which columns are centred.
const VALUES_PER_BLOCK: usize = 1 << 16;
/// What must be read twice goes to a temporary file beyond this.
const MAX_SPOOLED_BYTES_IN_MEMORY: usize = 32 << 20;

/// What becomes of a row that lacks a value.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Missing {
    #[default]
    Refuse,
    Skip,
    /// It gets the mean of the column.
    Mean,
}

pub(super) struct Conversion {
    rows: ExactRows,
    name: String,
    dim: usize,
    missing: Missing,
    /// All rows, if their means had to be known first.
    spool: Option<SpooledTempFile>,
    block: Vec<f64>,
    /// The values of the block that have been given out.
    used: usize,
    rows_read: u64,
    missing_values: u64,
    has_ended: bool,
    pub units: Units,
    /// The coordinate of a missing value in each column.
    fill: Vec<f32>,
    pub spreads: Vec<Spread>,
    pub skipped_rows: Vec<u64>,
    pub notes: Vec<String>,
}

impl Conversion {
    pub fn new(rows: ExactRows, name: String, options: &PointOptions) -> Result<Self> {
        let dim = rows.columns();
        let mut conversion = Self {
            rows,
            name,
            dim,
            missing: options.missing,
            spool: None,
            block: Vec::new(),
            used: 0,
            rows_read: 0,
            missing_values: 0,
            has_ended: false,
            units: Units::plain(dim),
            fill: vec![f32::NAN; dim],
            spreads: Vec::new(),
            skipped_rows: Vec::new(),
            notes: Vec::new(),
        };
        conversion.read_block()?;
        conversion.choose_units(&options.scaling)?;
        Ok(conversion)
    }

    fn choose_units(&mut self, scaling: &Scaling) -> Result<()> {
        match scaling {
            Scaling::None | Scaling::Standardised => {}
            Scaling::Centred => self.units = Units::around(&self.block, self.dim),
            Scaling::As(units) => {
                let (name, dim, other) = (&self.name, self.dim, units.dim());
                ensure!(dim == other, InvalidData, "{name} has {dim} columns, but those to standardise by are {other}");
                self.units = units.clone();
                // Their origins are their means.
                self.fill.fill(if self.missing == Missing::Mean { 0.0 } else { f32::NAN });
                return Ok(());
            }
        }

        let standardises = matches!(scaling, Scaling::Standardised);
        if standardises || self.missing == Missing::Mean {
            self.spool_all()?;
        }
        if standardises {
            self.units = Units::standard(&self.spreads);
        }
        if self.missing == Missing::Mean {
            self.fill =
                (0..self.dim).map(|column| self.units.coordinate(column, self.spreads[column].mean())).collect();
        }
        Ok(())
    }

    fn spool_all(&mut self) -> Result<()> {
        let mut spool = new_spool();
        while !self.block.is_empty() {
            spool.write_all(bytemuck::cast_slice(&self.block)).map_err(spool_failed)?;
            self.read_block()?;
        }
        spool.rewind().map_err(spool_failed)?;
        self.spool = Some(spool);
        Ok(())
    }

    /// Reads the next rows that are not skipped. The block is empty only at the end.
    fn read_block(&mut self) -> Result<()> {
        let max_rows = VALUES_PER_BLOCK.div_ceil(self.dim);
        self.used = 0;
        if let Some(spool) = &mut self.spool {
            memory::resize(&mut self.block, max_rows * self.dim)?;
            let bytes = raw::fill(spool, bytemuck::cast_slice_mut(&mut self.block)).map_err(spool_failed)?;
            self.block.truncate(bytes / size_of::<f64>());
            return Ok(());
        }

        self.block.clear();
        while self.block.is_empty() && !self.has_ended {
            self.rows.read(&mut self.block, max_rows)?;
            if self.block.is_empty() {
                self.end();
            }
            self.count_missing()?;
        }
        if self.spreads.is_empty() {
            self.spreads = Spread::for_columns(&self.block, self.dim);
        }
        for row in self.block.chunks(self.dim) {
            self.spreads.iter_mut().zip(row).for_each(|(spread, &value)| spread.add(value));
        }
        Ok(())
    }

    /// It also takes the rows that are skipped out of the block.
    fn count_missing(&mut self) -> Result<()> {
        match self.missing {
            Missing::Refuse => {}
            Missing::Mean => self.missing_values += self.block.iter().filter(|value| value.is_nan()).count() as u64,
            Missing::Skip => {
                let mut kept = 0;
                for start in (0..self.block.len()).step_by(self.dim) {
                    if self.block[start..][..self.dim].iter().any(|value| value.is_nan()) {
                        memory::push(&mut self.skipped_rows, self.rows_read)?;
                    } else {
                        self.block.copy_within(start..start + self.dim, kept);
                        kept += self.dim;
                    }
                    self.rows_read += 1;
                }
                self.block.truncate(kept);
            }
        }
        Ok(())
    }

    fn end(&mut self) {
        self.has_ended = true;
        self.notes = self.rows.take_notes();
        let name = &self.name;
        if !self.skipped_rows.is_empty() {
            self.notes.push(format!("{name}: rows that lack a value are left out: {}", self.skipped_rows.len()));
        }
        if self.missing_values > 0 {
            self.notes.push(format!("{name}: missing values get their column's mean: {}", self.missing_values));
        }
    }

    /// Replaces `points` by up to `max_rows` rows, and returns how many there were.
    pub fn read(&mut self, points: &mut Vec<f32>, max_rows: usize) -> Result<usize> {
        let max_values = max_rows.saturating_mul(self.dim);
        points.clear();
        while points.len() < max_values {
            if self.used == self.block.len() {
                self.read_block()?;
            }
            let count = (self.block.len() - self.used).min(max_values - points.len());
            if count == 0 {
                break;
            }
            memory::reserve(points, count)?;
            for row in self.block[self.used..][..count].chunks(self.dim) {
                let coordinate = |(column, &value): (usize, &f64)| match value.is_nan() {
                    true => self.fill[column],
                    false => self.units.coordinate(column, value),
                };
                points.extend(row.iter().enumerate().map(coordinate));
            }
            self.used += count;
        }
        Ok(points.len() / self.dim)
    }
}

pub(super) fn new_spool() -> SpooledTempFile {
    tempfile::spooled_tempfile(MAX_SPOOLED_BYTES_IN_MEMORY)
}

pub(in crate::cluster::io) fn spool_failed(cause: std::io::Error) -> Error {
    Error::io("keep the points in", &std::env::temp_dir(), &cause)
}

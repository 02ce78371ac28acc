//! Reads points a batch at a time: from a table (`table.rs`), a LIBSVM file (`libsvm.rs`), `.npy` or raw `f32`.
//!
//! Values that `f32` may not hold come in `f64` (`exact.rs`). `conversion.rs` deals with the missing ones, and rounds
//! the others once it has put them in suitable `units.rs`.

mod conversion;
mod exact;
mod libsvm;
mod table;
mod units;

use conversion::Conversion;
pub use conversion::Missing;
pub(super) use conversion::spool_failed;
use exact::{Binary, ExactRows};
use libsvm::LibsvmRows;
use table::TableRows;
pub(super) use units::Spread;
pub use units::Units;

use crate::{
    Result,
    cluster::validation::check_dim,
    error::{ensure, error},
    io::{Source, matrix_file::MatrixFile, npy::ArrayRows, refuse_compressed},
    table::{Choice, Format, Layout, Reader, TableOptions},
};

/// How a file becomes points.
#[derive(Clone, Default)]
pub struct PointOptions {
    pub table: TableOptions,
    /// The coordinates in a point. Raw floats need it.
    pub dim: Option<usize>,
    pub missing: Missing,
    pub scaling: Scaling,
    /// The columns to take, in this order, if the table has them all.
    pub wanted_names: Vec<String>,
    /// A LIBSVM file has at least this many features, though it may not show the last.
    pub min_features: usize,
}

/// What is done to the values before they are rounded to `f32`.
#[derive(Clone, Default)]
pub enum Scaling {
    /// Nothing, since directions count.
    None,
    /// A column that lies far from 0 for its spread is moved there.
    #[default]
    Centred,
    /// Each column gets the mean 0 and the standard deviation 1.
    Standardised,
    /// Those of another file.
    As(Units),
}

enum Points {
    /// Its values are used as they are.
    Direct(Binary),
    Converted(Box<Conversion>),
}

/// Its errors name the source.
pub struct PointReader {
    points: Points,
    /// The name of each coordinate.
    pub names: Vec<String>,
    pub has_header: bool,
    units: Units,
    notes: Vec<String>,
}

impl PointReader {
    pub fn open(source: Source, options: &PointOptions) -> Result<Self> {
        let mut source = source.unpacked()?;
        let name = source.name().to_owned();
        let format = choose_format(&mut source, options)?;
        let mut notes = Vec::new();
        let mut has_header = false;

        let (rows, names) = if matches!(format, Format::Delimited | Format::Arff) {
            let rows = TableRows::new(Reader::open(source, format, &options.table)?, options, &mut notes)?;
            has_header = rows.layout().has_header();
            let names = rows.names();
            (ExactRows::Table(Box::new(rows)), names)
        } else {
            let rows = open_numbers(source, format, options).map_err(|error| error.at(&name))?;
            let layout = Layout::of_numbers(&name, rows.columns())?;
            if format == Format::Libsvm {
                notes.push(layout.note("read in LIBSVM's format, without its labels (--format)"));
            }
            let choice = Choice::new(&layout, &options.table, |_| Vec::new())?;
            let columns: Vec<_> = choice.features.iter().map(|feature| feature.column).collect();
            let names = columns.iter().map(|&column| layout.names[column].clone()).collect();
            (rows.with_only(columns), names)
        };

        let dim = rows.columns();
        ensure!(dim > 0, InvalidData, "{name}: no column is left to cluster");
        let is_narrowed = options.table.columns.is_some() || options.table.ignore.is_some();
        if let Some(expected) = options.dim.filter(|_| !is_narrowed) {
            ensure!(dim == expected, InvalidData, "{name}: it has {dim} columns of numbers, not {expected}");
        }
        check_dim(dim).map_err(|error| error.at(&name))?;

        let takes_values_as_they_are =
            options.missing == Missing::Refuse && matches!(options.scaling, Scaling::None | Scaling::Centred);
        let (points, units) = match rows {
            ExactRows::Binary(binary) if takes_values_as_they_are && binary.fits_f32() => {
                (Points::Direct(binary), Units::plain(dim))
            }
            rows => {
                let conversion = Conversion::new(rows, name, options)?;
                let units = conversion.units.clone();
                (Points::Converted(Box::new(conversion)), units)
            }
        };
        Ok(Self { points, names, has_header, units, notes })
    }

    pub fn dim(&self) -> usize {
        self.names.len()
    }

    /// Those of the points that it gives.
    pub fn units(&self) -> &Units {
        &self.units
    }

    /// That of each column in the rows so far, unless they are plain floats.
    pub(super) fn spreads(&self) -> Option<&[Spread]> {
        match &self.points {
            Points::Direct(_) => None,
            Points::Converted(conversion) => Some(&conversion.spreads),
        }
    }

    /// The numbers of the rows so far that were left out for a missing value, from 0.
    pub fn skipped_rows(&self) -> &[u64] {
        match &self.points {
            Points::Direct(_) => &[],
            Points::Converted(conversion) => &conversion.skipped_rows,
        }
    }

    /// What was guessed or left out since the last call, for the user to check.
    pub fn take_notes(&mut self) -> Vec<String> {
        if let Points::Converted(conversion) = &mut self.points {
            self.notes.append(&mut conversion.notes);
        }
        std::mem::take(&mut self.notes)
    }

    /// The points where they are, if they are in a file that needs no parsing.
    pub(crate) fn in_place(&self) -> Option<MatrixFile> {
        match &self.points {
            Points::Direct(binary) => binary.in_place(),
            Points::Converted(_) => None,
        }
    }

    /// Replaces `values` by up to `max_rows` rows, and returns how many there were.
    pub fn read(&mut self, values: &mut Vec<f32>, max_rows: usize) -> Result<usize> {
        match &mut self.points {
            Points::Direct(binary) => binary.read(values, max_rows),
            Points::Converted(conversion) => conversion.read(values, max_rows),
        }
    }
}

fn choose_format(source: &mut Source, options: &PointOptions) -> Result<Format> {
    if let Some(format) = options.table.format {
        return Ok(format);
    }
    let name = source.name().to_lowercase();
    let is_named_like_a_table =
        [".csv", ".tsv", ".txt"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending));
    match Format::of(source)? {
        Format::Binary if is_named_like_a_table => Ok(Format::Delimited),
        Format::Delimited if options.dim.is_some() && !is_named_like_a_table && !Format::is_plainly_text(source)? => {
            Ok(Format::Binary)
        }
        format => Ok(format),
    }
}

/// For the formats that have numbers alone.
fn open_numbers(mut source: Source, format: Format, options: &PointOptions) -> Result<ExactRows> {
    const MAGIC_BYTES: usize = 8;

    let name = source.name().to_owned();
    match (format, options.dim) {
        (Format::Npy, _) => {
            let array = ArrayRows::open(source)?;
            check_dim(array.columns())?;
            Ok(ExactRows::Binary(Binary::Array { array, name }))
        }
        (Format::Libsvm, dim) => Ok(ExactRows::Libsvm(LibsvmRows::open(source, dim.unwrap_or(options.min_features))?)),
        (_, Some(dim)) => {
            check_dim(dim)?;
            Ok(ExactRows::Binary(Binary::Raw { source, dim }))
        }
        (_, None) => {
            let start = source.peek(MAGIC_BYTES)?;
            refuse_compressed(start)?;
            crate::io::text::refuse_unmarked_utf16(start)?;
            Err(error!(InvalidData, "it is neither text nor .npy; for raw 32-bit floats, give --dim"))
        }
    }
}

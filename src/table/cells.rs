//! A table in memory. Its fields stay as they were written, since a model decides how each column is read.

use std::{borrow::Cow, ops::Range, path::Path};

use super::{
    Choice, Format, Layout, Reader, Record, TableOptions,
    numbers::{Reading, is_missing},
    records::trim,
};
use crate::{
    Result, Run,
    error::{ensure, error},
    io::{Source, npy::ArrayRows},
    runtime::{Polled, memory},
};

/// The kind of a column is judged by about this many fields, from all over the table.
const SAMPLE_ROWS: usize = 1000;
const ROWS_PER_POLL: usize = 4096;
const CELLS_PER_TASK: usize = 1 << 15;
/// Rows are numbered in 32 bits.
const MAX_ROWS: usize = (1 << 31) - 1;

/// Rows with named columns, from CSV, ARFF or `.npy`.
pub struct Table {
    pub(crate) layout: Layout,
    pub(crate) choice: Choice,
    cells: Cells,
    /// What was guessed about the separator and the decimal mark.
    pub(super) guesses: Option<String>,
    header_is_guessed: bool,
    /// Which rows were left out.
    pub(super) row_notes: Vec<String>,
}

/// The rows count from the file's first, which may be a header.
enum Cells {
    Text(TextCells),
    Numbers(Vec<f64>),
}

#[derive(Default)]
struct TextCells {
    bytes: Vec<u8>,
    /// Where each row starts in the bytes.
    starts: Vec<usize>,
    /// Where each field ends within its row.
    ends: Vec<u32>,
    lines: Vec<u64>,
    columns: usize,
}

impl TextCells {
    fn read(reader: &mut Reader, workers: Polled) -> Result<Self> {
        let mut cells = Self { columns: reader.layout.names.len(), ..Self::default() };
        let mut record = Record::default();
        while reader.next(&mut record)? {
            if cells.lines.len().is_multiple_of(ROWS_PER_POLL) {
                workers.poll()?;
            }
            cells.push(&record)?;
        }
        Ok(cells)
    }

    fn push(&mut self, record: &Record) -> Result<()> {
        let bytes = record.fields.as_slice();
        memory::push(&mut self.starts, self.bytes.len())?;
        memory::push(&mut self.lines, record.line)?;
        memory::reserve(&mut self.bytes, bytes.len())?;
        memory::reserve(&mut self.ends, self.columns)?;
        self.bytes.extend_from_slice(bytes);
        let end_of = |column| record.fields.range(column).map_or(bytes.len(), |range| range.end) as u32;
        self.ends.extend((0..self.columns).map(end_of));
        Ok(())
    }

    #[inline]
    fn field(&self, row: usize, column: usize) -> &[u8] {
        let cell = row * self.columns + column;
        let start = if column == 0 { 0 } else { self.ends[cell - 1] };
        trim(&self.bytes[self.starts[row]..][start as usize..self.ends[cell] as usize])
    }

    /// Some fields of a column. If those are all missing, it gives the first that are not.
    fn sample(&self, rows: Range<usize>, column: usize) -> Vec<&[u8]> {
        let step = rows.len().div_ceil(SAMPLE_ROWS).max(1);
        let values =
            |step| rows.clone().step_by(step).map(|row| self.field(row, column)).filter(|field| !is_missing(field));
        let spread: Vec<_> = values(step).collect();
        if spread.is_empty() { values(1).take(SAMPLE_ROWS).collect() } else { spread }
    }
}

impl Table {
    /// Reads a file, which may be packed with gzip.
    pub fn read(path: &Path, options: &TableOptions, run: &Run) -> Result<Self> {
        Self::from_source(Source::file(path)?, options, run)
    }

    /// Reads the bytes of such a file.
    pub fn from_bytes(bytes: &[u8], options: &TableOptions, run: &Run) -> Result<Self> {
        Self::from_source(Source::of_bytes(memory::copied(bytes)?, "the table in memory"), options, run)
    }

    #[doc(hidden)]
    pub fn from_source(source: Source, options: &TableOptions, run: &Run) -> Result<Self> {
        let mut source = source.unpacked()?;
        let name = source.name().to_owned();
        let table = match options.format.map_or_else(|| Format::of(&mut source), Ok)? {
            Format::Npy => Self::of_array(source, options),
            Format::Libsvm => Err(error!(InvalidData, "{name} is in LIBSVM's format, and no table (--format)")),
            format => Self::of_text(Reader::open(source, format, options)?, options, run.polled()?),
        }?;
        ensure!(table.all_rows() <= MAX_ROWS, Limit, "{name} has 2^31 rows or more");
        Ok(table)
    }

    fn of_text(mut reader: Reader, options: &TableOptions, workers: Polled) -> Result<Self> {
        // A wrong name fails before a long read.
        Choice::new(&reader.layout, options, |_| Vec::new())?;
        let cells = TextCells::read(&mut reader, workers)?;
        let row_notes = reader.take_notes();
        let Reader { layout, guesses, .. } = reader;
        let rows = usize::from(layout.has_header())..cells.lines.len();
        let choice = Choice::new(&layout, options, |column| cells.sample(rows.clone(), column))?;
        let header_is_guessed = options.header.is_none() && !layout.is_declared();
        Ok(Self { layout, choice, cells: Cells::Text(cells), guesses, header_is_guessed, row_notes })
    }

    fn of_array(source: Source, options: &TableOptions) -> Result<Self> {
        let name = source.name().to_owned();
        let mut values = Vec::new();
        let mut array = ArrayRows::open(source).map_err(|error| error.at(&name))?;
        let rows = array.read(&mut values, usize::MAX).map_err(|error| error.at(&name))?;
        // Without rows, the number of columns is a mere claim.
        let layout = Layout::of_numbers(&name, if rows == 0 { 0 } else { array.columns() })?;
        let choice = Choice::new(&layout, options, |_| Vec::new())?;
        let cells = Cells::Numbers(values);
        Ok(Self { layout, choice, cells, guesses: None, header_is_guessed: false, row_notes: Vec::new() })
    }

    /// The number of rows below the header.
    pub fn len(&self) -> usize {
        self.rows().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of each column. One that has none of its own is `column N`.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// What was guessed, for the user to check. Each note names the command line's flag that overrules it.
    pub fn notes(&self) -> Vec<String> {
        let guesses = self.layout.describe(self.guesses.as_deref(), self.header_is_guessed);
        guesses.into_iter().chain(self.row_notes.clone()).chain(self.choice.note.clone()).collect()
    }

    /// With the header.
    pub(super) fn all_rows(&self) -> usize {
        match &self.cells {
            Cells::Text(cells) => cells.lines.len(),
            Cells::Numbers(values) => values.len() / self.names().len().max(1),
        }
    }

    /// Those below the header.
    pub(crate) fn rows(&self) -> Range<usize> {
        usize::from(self.layout.has_header()).min(self.all_rows())..self.all_rows()
    }

    /// Those that have more than separators.
    pub(crate) fn filled_rows(&self) -> Result<Vec<u32>> {
        let is_filled = |&row: &usize| (0..self.names().len()).any(|column| !self.field(row, column).is_empty());
        memory::collect(self.rows().filter(is_filled).map(|row| row as u32))
    }

    /// A row's line in the file, from 1.
    pub(crate) fn line(&self, row: u32) -> u64 {
        match &self.cells {
            Cells::Text(cells) => cells.lines[row as usize],
            Cells::Numbers(_) => u64::from(row) + 1,
        }
    }

    #[inline]
    pub(super) fn field(&self, row: usize, column: usize) -> Cow<'_, [u8]> {
        match &self.cells {
            Cells::Text(cells) => Cow::Borrowed(cells.field(row, column)),
            Cells::Numbers(values) => Cow::Owned(values[row * self.names().len() + column].to_string().into_bytes()),
        }
    }

    pub(crate) fn is_missing(&self, row: u32, column: usize) -> bool {
        self.layout.read(column, &self.field(row as usize, column)) == Reading::Missing
    }

    /// The number in a field, or NaN if it is missing.
    #[inline]
    pub(crate) fn number(&self, row: u32, column: usize) -> Result<f64> {
        match &self.cells {
            Cells::Text(cells) => self.layout.number(self.line(row), column, cells.field(row as usize, column)),
            Cells::Numbers(values) => match values[row as usize * self.names().len() + column] {
                value if value.is_infinite() => Err(self.layout.fault(self.line(row), column, "the value is infinite")),
                value => Ok(value),
            },
        }
    }

    /// The [numbers](Self::number) in these `columns`, row after row.
    pub(crate) fn numbers(&self, rows: &[u32], columns: &[usize], workers: Polled) -> Result<Vec<f64>> {
        let mut numbers = memory::zeroed(memory::area(rows.len(), columns.len())?)?;
        let width = columns.len().max(1);
        workers.try_for_each_chunk(&mut numbers, CELLS_PER_TASK.next_multiple_of(width), |start, part| {
            for (of_row, &row) in part.chunks_mut(width).zip(&rows[start / width..]) {
                for (number, &column) in of_row.iter_mut().zip(columns) {
                    *number = self.number(row, column)?;
                }
            }
            Ok(())
        })?;
        Ok(numbers)
    }
}

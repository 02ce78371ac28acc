//! Data files: a line of `LABEL INDEX:VALUE...` for each row.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use super::{
    line::LeadingNumbers,
    rows::ParsedRows,
    source::{BadLine, with_text},
};
use crate::{
    Error, Result, Run,
    error::ensure,
    io::Source,
    runtime::memory,
    svm::{KernelKind, Matrix, Problem, SparseRows, support_vectors},
};

/// The rows and labels of a data file.
pub struct Data {
    /// The features.
    pub rows: SparseRows,
    /// A label for each row.
    pub labels: Vec<f64>,
    /// What messages call the file.
    source: String,
    /// For each blank or comment line, the number of rows above it.
    skipped_lines: Vec<usize>,
}

impl Data {
    /// Reads a file in LIBSVM's format, on all of the run's threads.
    pub fn read(path: &Path, run: &Run<'_>) -> Result<Self> {
        Self::from_source(Source::file(path)?, run)
    }

    #[doc(hidden)]
    pub fn from_source(source: Source, run: &Run<'_>) -> Result<Self> {
        Self::read_with_first_number("label", source, run)
    }

    /// For rows that come from these `lines` of another kind of file.
    pub(in crate::svm) fn of_lines(
        rows: SparseRows,
        labels: Vec<f64>,
        source: &str,
        lines: impl Iterator<Item = u64>,
    ) -> Result<Self> {
        let mut skipped_lines = Vec::new();
        for (row, line) in lines.enumerate() {
            let skipped = (line as usize).saturating_sub(row + 1 + skipped_lines.len());
            memory::extend(&mut skipped_lines, std::iter::repeat_n(row, skipped))?;
        }
        Ok(Self { rows, labels, source: source.to_owned(), skipped_lines })
    }

    /// A copy of a caller's rows, whose `labels` may be empty.
    pub(crate) fn copy_of(matrix: Matrix, labels: &[f64]) -> Result<Self> {
        let (count, rows) = (labels.len(), matrix.rows());
        ensure!(count == rows || count == 0, InvalidArgument, "there are {count} labels for {rows} rows");
        let rows = support_vectors(matrix, 0..rows, KernelKind::Linear)?;
        Self::of_lines(rows, memory::copied(labels)?, "the rows", std::iter::empty())
    }

    /// `noun` is what messages call the number that starts each line.
    fn read_with_first_number(noun: &'static str, source: Source, run: &Run<'_>) -> Result<Self> {
        let workers = run.polled()?;
        let leading = LeadingNumbers { count: 1, noun };
        let name = source.name().to_owned();
        let locate = |bad: BadLine| bad.in_source(&name);
        let parsed = with_text(source, workers, |text| ParsedRows::parse(text, leading, workers, locate))?;
        Ok(Self { rows: parsed.rows, labels: parsed.leading, source: name, skipped_lines: parsed.skipped_lines })
    }

    /// The rows with their labels, for training.
    pub fn problem(&self) -> Result<Problem<'_>> {
        Ok(Problem::new(self.rows.matrix()?, &self.labels))
    }

    /// Turns the engine's "row N: " into this file's name and line. Other errors pass through.
    #[doc(hidden)]
    pub fn locate(&self, error: Error) -> Error {
        self.locate_from(0, error)
    }

    /// The same for an error about the rows from `first` on.
    pub(super) fn locate_from(&self, first: usize, error: Error) -> Error {
        match split_row_number(&error.to_string()) {
            Some((row, cause)) => self.bad_row(first + row, cause),
            None => error,
        }
    }

    pub(super) fn bad_row(&self, row: usize, cause: &str) -> Error {
        let skipped_above = self.skipped_lines.partition_point(|&rows_above| rows_above <= row);
        BadLine { line: row + skipped_above + 1, cause: cause.to_owned() }.in_source(&self.source)
    }
}

/// Splits "row N: CAUSE", which counts from 1, into the row's index and the cause.
fn split_row_number(message: &str) -> Option<(usize, &str)> {
    let (number, cause) = message.strip_prefix("row ")?.split_once(": ")?;
    let row = number.parse::<usize>().ok()?.checked_sub(1)?;
    Some((row, cause))
}

/// Reads a weight for each of `rows` rows, one on each line.
pub fn read_weights(path: &Path, rows: usize, run: &Run<'_>) -> Result<Vec<f64>> {
    let data = Data::read_with_first_number("weight", Source::file(path)?, run)?;
    for (row, &weight) in data.labels.iter().enumerate() {
        let (indices, _) = data.rows.row(row);
        if weight < 0.0 || !indices.is_empty() {
            return Err(data.bad_row(row, "expected one weight of 0 or more"));
        }
    }
    let found = data.labels.len();
    ensure!(found == rows, InvalidData, "{} has {found} weights for {rows} rows", path.display());
    Ok(data.labels)
}

/// About how much a data file holds.
#[derive(Clone, Copy)]
pub struct EstimatedSize {
    pub rows: usize,
    pub non_zeros: usize,
}

/// Judges a data file by its first bytes. `None` for a pipe, which can be read only once.
pub fn estimate_size(path: &Path) -> Option<EstimatedSize> {
    const SAMPLE_BYTES: u64 = 64 << 10;

    let file_bytes = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let mut sample = Vec::new();
    File::open(path).ok()?.take(SAMPLE_BYTES).read_to_end(&mut sample).ok()?;

    let scale = file_bytes as f64 / sample.len().max(1) as f64;
    let estimate_count = |byte| (memchr::memchr_iter(byte, &sample).count() as f64 * scale) as usize;
    Some(EstimatedSize { rows: estimate_count(b'\n'), non_zeros: estimate_count(b':') })
}

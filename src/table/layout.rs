//! What is known of a table's columns: their names, and how their fields are read.

use std::fmt::Display;

use foldhash::HashSet;

use super::{
    choice::Kind,
    header::Header,
    numbers::{Mark, Reading},
};
use crate::{Error, Result, error::error, io::text, runtime::memory};

/// A message lists no more columns than this.
const MAX_LISTED: usize = 12;
/// What a column takes in the vectors and sets that describe it.
pub(super) const BYTES_PER_COLUMN: usize = 512;

pub(crate) struct Layout {
    /// What messages call the table.
    pub source: String,
    /// Each is different. A column that has no name of its own is `column N`.
    pub names: Vec<String>,
    /// The names if the first row is a header.
    pub(super) first_row_as_names: Vec<String>,
    pub(super) header: Header,
    pub(super) separator: u8,
    pub(super) marks: Vec<Mark>,
    /// Empty, unless the format declares each column's kind.
    pub(super) declared: Vec<Kind>,
    /// The caller's own word for a missing value.
    pub(super) missing: Option<String>,
}

impl Layout {
    /// That of an array of numbers.
    pub fn of_numbers(source: &str, columns: usize) -> Result<Self> {
        memory::expect(columns.saturating_mul(BYTES_PER_COLUMN))?;
        Ok(Self {
            source: source.to_owned(),
            names: unique_names((0..columns).map(|_| &b""[..])),
            first_row_as_names: Vec::new(),
            header: Header::Absent,
            separator: b',',
            marks: vec![Mark::Point; columns],
            declared: vec![Kind::Numbers; columns],
            missing: None,
        })
    }

    pub fn has_header(&self) -> bool {
        matches!(self.header, Header::Likely | Header::Present)
    }

    pub(super) fn read(&self, column: usize, field: &[u8]) -> Reading {
        if self.missing.as_ref().is_some_and(|word| word.as_bytes() == field) {
            return Reading::Missing;
        }
        self.marks[column].read(field)
    }

    /// The number in a field of this `line`, or NaN if it is missing.
    #[inline]
    pub fn number(&self, line: u64, column: usize, field: &[u8]) -> Result<f64> {
        if self.missing.is_none()
            && let Some(number) = self.marks[column].usual_number(field)
        {
            return Ok(number);
        }
        match self.read(column, field) {
            Reading::Number(number) => Ok(number),
            Reading::Missing => Ok(f64::NAN),
            reading => Err(self.not_a_number(line, column, field, reading)),
        }
    }

    #[cold]
    fn not_a_number(&self, line: u64, column: usize, field: &[u8], reading: Reading) -> Error {
        let field = shown(field);
        if let Reading::Ambiguous(as_decimal, as_thousands) = reading {
            return self.fault(line, column, format!("{field} may be {as_decimal} or {as_thousands}; give --decimal"));
        }
        let advice = "give --text or --ignore for the column, or --na for a word that marks a missing value";
        self.fault(line, column, format!("{field} is not a finite number; {advice}"))
    }

    /// An error that names its place.
    pub fn fault(&self, line: u64, column: usize, cause: impl Display) -> Error {
        let name = if self.has_header() { format!(" ({})", listed([&self.names[column]])) } else { String::new() };
        error!(InvalidData, "{}: line {line}, column {}{name}: {cause}", self.source, column + 1)
    }

    /// A line for the user about this table.
    pub fn note(&self, text: impl Display) -> String {
        format!("{}: {text}", self.source)
    }

    /// The note on the `guesses` of its reader, and on its header if that was guessed too.
    pub fn describe(&self, guesses: Option<&str>, header_is_guessed: bool) -> Option<String> {
        let header = if self.has_header() { "a header (--no-header)" } else { "no header (--header)" };
        let all: Vec<_> = guesses.into_iter().chain(header_is_guessed.then_some(header)).collect();
        (!all.is_empty()).then(|| self.note(format!("read with {}", all.join(", "))))
    }

    /// Whether the format itself names and describes the columns.
    pub fn is_declared(&self) -> bool {
        !self.declared.is_empty()
    }

    /// The names of these columns, for a message.
    pub fn list(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(columns.into_iter().map(|column| &self.names[column]))
    }
}

/// A column goes by its number if it has no name, or one that is taken.
pub(super) fn unique_names<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let mut taken = HashSet::default();
    let name_of = |(field, number): (&'a [u8], usize)| match !field.is_empty() && taken.insert(field) {
        true => text::to_string(field).into_owned(),
        false => format!("column {number}"),
    };
    fields.zip(1..).map(name_of).collect()
}

/// Some of the users' names on one line.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(MAX_LISTED).map(|name| text::on_one_line(name.as_ref())).collect();
    match names.count() {
        0 => first.join(", "),
        others => format!("{} and {others} more", first.join(", ")),
    }
}

/// A field as a message shows it.
fn shown(field: &[u8]) -> String {
    const MAX_SHOWN_BYTES: usize = 60;
    format!("{:?}", text::to_string(&field[..field.len().min(MAX_SHOWN_BYTES)]))
}

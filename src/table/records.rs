//! Splits a text into records with the `csv` crate, and finds the quotes that someone forgot to close.

use std::io::{self, Chain, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::numbers::is_number;
use crate::{Error, Result, error::error, runtime::memory};

/// Stands for any run of blanks and tabs.
pub(super) const BLANKS: u8 = b' ';
/// Follows the text. It ends up within a field only if a quote is still open.
const END_MARKER: &[u8] = b"\n\0\n";
const MAX_RECORD_BYTES: usize = 64 << 20;
const READ_BUFFER_BYTES: usize = 64 << 10;

/// How fields are told apart.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub separator: u8,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// Double quotes, unless they seem to enclose whole rows.
    Checked,
    Double,
    /// Single quotes with backslashes, as in ARFF.
    Single,
    None,
}

/// A row of the table.
#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(super) fields: ByteRecord,
    /// Its first line in the file, from 1.
    pub line: u64,
}

impl Record {
    /// A field without the blanks around it. One past the end is empty.
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        trim(self.fields.get(column).unwrap_or_default())
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().map(trim)
    }

    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    /// The number of fields up to the last that is not empty.
    pub(super) fn width(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.field(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it has nothing but separators.
    pub fn is_blank(&self) -> bool {
        self.fields().all(<[u8]>::is_empty)
    }

    pub(super) fn has_numbers(&self) -> bool {
        self.fields().any(is_number)
    }

    /// Whether it has this many `columns`, and perhaps more fields that are empty.
    pub(super) fn fits(&self, columns: usize) -> bool {
        self.len() == columns || (self.len() > columns && self.width() <= columns)
    }

    /// Whether it starts with a `#` that no value and no name such as `#id` would have.
    pub(super) fn is_plain_comment(&self, separator: u8) -> bool {
        match self.fields.get(0) {
            Some([b'#']) => separator == BLANKS || self.width() == 1,
            Some([b'#', b' ' | b'\t' | b'#', ..]) => true,
            _ => false,
        }
    }

    /// Whether it is one field that starts with `#`. That is a comment, unless it is a value such as `#ff0000`.
    pub(super) fn is_lone_hash(&self) -> bool {
        self.fields.as_slice().starts_with(b"#") && self.width() == 1
    }

    pub(super) fn drop_empty_fields(&mut self) {
        if self.fields.iter().any(<[u8]>::is_empty) {
            let mut kept = ByteRecord::with_capacity(self.fields.as_slice().len(), self.len());
            kept.extend(self.fields.iter().filter(|field| !field.is_empty()));
            self.fields = kept;
        }
    }

    /// A copy, for which memory is accounted.
    pub(super) fn try_clone(&self) -> Result<Self> {
        memory::count_small(self.bytes())?;
        let mut fields = ByteRecord::with_capacity(self.fields.as_slice().len(), self.len());
        fields.extend(&self.fields);
        Ok(Self { fields, line: self.line })
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        self.fields.as_slice().len() + self.len() * size_of::<usize>()
    }
}

#[inline]
pub(super) fn trim(field: &[u8]) -> &[u8] {
    // A quote after a blank is not special to the tokenizer.
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] if field[0] != b'"' => inner,
        trimmed => trimmed,
    }
}

/// The tokenizer's input. It ends a record that would fill the memory.
struct Feed<R> {
    text: Chain<R, &'static [u8]>,
    turns_tabs_to_blanks: bool,
    bytes_since_record: usize,
}

impl<R: Read> Read for Feed<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        /// A record's buffers grow by doubling, and a field of one byte has an offset of eight.
        const MEMORY_PER_BYTE: usize = 2 * (1 + size_of::<usize>());

        if self.bytes_since_record > MAX_RECORD_BYTES {
            return Err(io::Error::other("a row passes 64 MiB; is a quote left open?"));
        }
        if self.bytes_since_record > 0 {
            let needed = MEMORY_PER_BYTE * (self.bytes_since_record + target.len());
            memory::expect(needed).map_err(|_| io::ErrorKind::OutOfMemory)?;
        }
        let count = self.text.read(target)?;
        if self.turns_tabs_to_blanks {
            target[..count].iter_mut().for_each(|byte| *byte = if *byte == b'\t' { BLANKS } else { *byte });
        }
        self.bytes_since_record += count;
        Ok(count)
    }
}

pub(super) struct Tokenizer<R> {
    reader: Reader<Feed<R>>,
    pub syntax: Syntax,
    /// Those of the file that come before this text.
    lines_above: u64,
}

impl<R: Read> Tokenizer<R> {
    pub fn new(text: R, syntax: Syntax, lines_above: u64) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).buffer_capacity(READ_BUFFER_BYTES);
        builder.delimiter(syntax.separator).quoting(syntax.quoting != Quoting::None);
        if syntax.quoting == Quoting::Single {
            builder.quote(b'\'').escape(Some(b'\\'));
        }
        let turns_tabs_to_blanks = syntax.separator == BLANKS;
        let feed = Feed { text: text.chain(END_MARKER), turns_tabs_to_blanks, bytes_since_record: 0 };
        Self { reader: builder.from_reader(feed), syntax, lines_above }
    }

    /// Reads the next record. Returns false at the end of the text.
    pub fn next(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            let line_before = self.lines_above + self.reader.position().line();
            let has_record =
                self.reader.read_byte_record(&mut record.fields).map_err(|cause| failure(&cause, line_before))?;
            self.reader.get_mut().bytes_since_record = 0;
            if !has_record || record.fields.as_slice() == END_MARKER.trim_ascii() {
                return Ok(false);
            }

            record.line = line_before;
            let line_after = self.lines_above + self.reader.position().line();
            if line_after > line_before + 1 {
                self.examine_lines(record, line_after)?;
            }
            if self.syntax.separator == BLANKS {
                record.drop_empty_fields();
            }
            // A line of blanks is no row.
            if record.len() > 1 || !record.is_blank() {
                return Ok(true);
            }
        }
    }

    /// For a record that follows empty lines or spans several.
    fn examine_lines(&self, record: &mut Record, line_after: u64) -> Result<()> {
        let bytes = record.fields.as_slice();
        let inner_lines = memchr::memchr_iter(b'\n', bytes).count() as u64;
        let is_open = bytes.ends_with(END_MARKER);
        record.line = line_after - inner_lines - u64::from(!is_open);

        let Some(column) = record.fields.iter().position(|field| field.contains(&b'\n')) else { return Ok(()) };
        let place = format!("line {}, column {}", record.line, column + 1);
        if is_open {
            return Err(error!(
                InvalidData,
                "{place}: a quote is never closed; if quotes are plain text, give --no-quotes"
            ));
        }
        if self.syntax.quoting == Quoting::Checked && holds_rows(record, column, self.syntax.separator) {
            return Err(error!(
                InvalidData,
                "{place}: a quoted field holds what look like rows, up to line {}; give --quotes if it is one field, \
                 or --no-quotes if quotes are plain text",
                line_after - 1
            ));
        }
        Ok(())
    }
}

fn failure(cause: &csv::Error, line: u64) -> Error {
    match cause.kind() {
        csv::ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::OutOfMemory => {
            error!(OutOfMemory, "the row on line {line} does not fit in memory")
        }
        _ => error!(InvalidData, "from line {line} on: {cause}"),
    }
}

/// Whether the lines of a field look like rows: its second starts as the record does, or several have its length.
fn holds_rows(record: &Record, column: usize, separator: u8) -> bool {
    let lines = || record.fields[column].split(|&byte| byte == b'\n').skip(1);
    let fields_of = |line| <[u8]>::split(line, move |&byte| byte == separator);

    let own_start = || record.fields().take(column).map(is_number);
    let next_start = lines().take(1).flat_map(fields_of).take(column).map(|field| is_number(trim(field)));
    let starts_alike = own_start().any(|is_number| is_number) && own_start().eq(next_start);

    let whole_lines = lines().count() - 1;
    let all_fit = lines().take(whole_lines).all(|line| fields_of(line).count() == record.len());
    starts_alike || (record.len() > 1 && whole_lines >= 2 && all_fit)
}

//! Reads the rows of a text in bounded memory, after it has learnt their layout from the first ones.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Chain, Cursor, Read},
};

use super::{
    Format, TableOptions, arff,
    choice::items_of,
    header::{self, Header},
    layout::{BYTES_PER_COLUMN, Layout, unique_names},
    numbers::{Mark, MarkEvidence, is_number},
    records::{Quoting, Record, Syntax, Tokenizer},
    rows::Rows,
    separator,
};
use crate::{
    Result,
    error::ensure,
    io::{
        Source, refuse_compressed,
        text::{self, Decoder},
        unreadable,
    },
    runtime::memory,
};

/// The separator is guessed from this many bytes, and from the rest of the line in which they end.
const HEAD_BYTES: u64 = 256 << 10;
/// Maximum length of that rest.
const MAX_HEAD_LINE_BYTES: u64 = 16 << 20;
/// The rest of the layout is guessed from this many rows, or fewer if they are long.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;
const MIN_SAMPLE_ROWS: usize = 4;

type Decoded = BufReader<Decoder<Source>>;
/// The head, and the rest of the decoded text.
type Text = Chain<Cursor<Vec<u8>>, Decoded>;

pub(crate) struct Reader {
    rows: Rows<Text>,
    /// The first rows, which are still to be read. They start with the header, if there is one.
    pub(super) sample: VecDeque<Record>,
    pub layout: Layout,
    /// What was guessed about the layout.
    pub guesses: Option<String>,
}

impl Reader {
    /// `source` is unpacked. An error names it.
    pub fn open(source: Source, format: Format, options: &TableOptions) -> Result<Self> {
        options.check()?;
        let name = source.name().to_owned();
        let text = BufReader::new(Decoder::new(source));
        let rows = if format == Format::Arff { arff_rows(text, options) } else { delimited_rows(text, options) };
        rows.and_then(|rows| Self::with_layout(rows, &name, options)).map_err(|error| error.at(name))
    }

    fn with_layout(mut rows: Rows<Text>, source: &str, options: &TableOptions) -> Result<Self> {
        let sample = read_sample(&mut rows)?;
        let sample_bytes: usize = sample.iter().map(Record::bytes).sum();
        memory::expect(BYTES_PER_COLUMN * rows.columns + 8 * sample_bytes)?;

        let is_declared = !rows.attributes.is_empty();
        let marks = match options.decimal {
            Some(',') => vec![Mark::Comma; rows.columns],
            None if !is_declared => guess_marks(&sample, &rows),
            _ => vec![Mark::Point; rows.columns],
        };
        let header = match options.header {
            _ if is_declared || rows.has_short_header => Header::Present,
            Some(true) => Header::Present,
            Some(false) => Header::Absent,
            None if sample.front().is_some_and(|first| names_a_wanted_column(first, options)) => Header::Present,
            None => header::guess(&sample, &marks, !options.has_no_numbered_header),
        };

        let first_row = (0..rows.columns).map(|column| sample.front().map_or(&[][..], |first| first.field(column)));
        let mut layout = Layout {
            first_row_as_names: unique_names(first_row),
            header,
            separator: rows.separator(),
            marks,
            declared: rows.attributes.iter().map(|attribute| attribute.kind).collect(),
            missing: options.missing.clone(),
            ..Layout::of_numbers(source, rows.columns)?
        };
        if layout.has_header() {
            layout.names = layout.first_row_as_names.clone();
        }
        let guesses = if is_declared { None } else { describe_guesses(&layout, options) };
        Ok(Self { rows, sample, layout, guesses })
    }

    /// Reads the next row, which may be the header or [blank](Record::is_blank). Returns false at the end.
    #[inline]
    pub fn next(&mut self, record: &mut Record) -> Result<bool> {
        match self.sample.pop_front() {
            Some(sampled) => *record = sampled,
            None => return self.rows.next(record).map_err(|error| error.at(&self.layout.source)),
        }
        Ok(true)
    }

    /// The fields of the first rows in one column, without the header.
    pub fn sample_of(&self, column: usize) -> Vec<&[u8]> {
        self.sample.iter().skip(usize::from(self.layout.has_header())).map(|record| record.field(column)).collect()
    }

    /// Which rows were left out. Call it once all are read.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.rows.take_notes().into_iter().map(|note| self.layout.note(note)).collect()
    }
}

fn arff_rows(mut text: Decoded, options: &TableOptions) -> Result<Rows<Text>> {
    let (attributes, lines) = arff::read_header(&mut text)?;
    let syntax = Syntax { separator: options.separator.unwrap_or(',') as u8, quoting: Quoting::Single };
    Rows::new(Tokenizer::new(Cursor::default().chain(text), syntax, lines), attributes, options)
}

fn delimited_rows(mut text: Decoded, options: &TableOptions) -> Result<Rows<Text>> {
    let mut skipped = 0;
    while skipped < options.skip_lines.unwrap_or(0) && text.skip_until(b'\n').map_err(|cause| unreadable(&cause))? > 0 {
        skipped += 1;
    }
    let mut head = read_head(&mut text)?;
    let quoting = match options.quotes {
        None => Quoting::Checked,
        Some(true) => Quoting::Double,
        Some(false) => Quoting::None,
    };
    let declared = take_declared_separator(&mut head);
    let separator = match options.separator.map(|separator| separator as u8).or(declared) {
        Some(separator) => separator,
        None => separator::guess(&head, quoting, options.may_be_one_column)?,
    };
    let tokenizer = Tokenizer::new(Cursor::new(head).chain(text), Syntax { separator, quoting }, skipped as u64);
    Rows::new(tokenizer, Vec::new(), options)
}

/// Reads the whole lines from which the separator is guessed.
fn read_head(text: &mut impl BufRead) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|cause| unreadable(&cause))?;
    refuse_compressed(&head)?;
    text::refuse_unmarked_utf16(&head)?;
    ensure!(!head.contains(&0), InvalidData, "it is neither text nor .npy");
    text.take(MAX_HEAD_LINE_BYTES).read_until(b'\n', &mut head).map_err(|cause| unreadable(&cause))?;
    Ok(head)
}

/// Removes Excel's first line `sep=;`, and returns its separator. The line end stays, and so do the line numbers.
fn take_declared_separator(head: &mut Vec<u8>) -> Option<u8> {
    let [b's', b'e', b'p', b'=', separator, b'\n', ..] = head[..] else { return None };
    head.drain(.."sep=;".len());
    Some(separator)
}

fn read_sample(rows: &mut Rows<Text>) -> Result<VecDeque<Record>> {
    let mut sample = VecDeque::new();
    if !rows.attributes.is_empty() {
        sample.push_back(Record { fields: rows.attributes.iter().map(|attribute| &attribute.name).collect(), line: 1 });
    }
    let mut record = Record::default();
    let mut bytes = 0;
    while sample.len() < SAMPLE_ROWS
        && (bytes < SAMPLE_BYTES || sample.len() < MIN_SAMPLE_ROWS)
        && rows.next(&mut record)?
    {
        bytes += record.bytes();
        sample.push_back(record.try_clone()?);
    }
    Ok(sample)
}

fn guess_marks(sample: &VecDeque<Record>, rows: &Rows<Text>) -> Vec<Mark> {
    let mut evidence = vec![MarkEvidence::default(); rows.columns];
    for record in sample {
        evidence.iter_mut().zip(record.fields()).for_each(|(evidence, field)| evidence.add(field));
    }
    MarkEvidence::marks(&evidence, rows.separator())
}

/// Whether the caller has named a column by a word that is in this row.
fn names_a_wanted_column(row: &Record, options: &TableOptions) -> bool {
    let mut names = options.named_columns().flat_map(|list| items_of(list).into_iter().chain([list.to_owned()]));
    names.any(|name| !is_number(name.as_bytes()) && row.fields().any(|field| text::to_string(field) == name))
}

fn describe_guesses(layout: &Layout, options: &TableOptions) -> Option<String> {
    let mut guesses = Vec::new();
    if options.separator.is_none() && layout.names.len() > 1 {
        guesses.push(format!("{} between fields (--separator)", separator::name_of(layout.separator)));
    }
    if options.decimal.is_none() {
        match [Mark::Point, Mark::Comma].map(|mark| layout.marks.contains(&mark)) {
            [true, true] => guesses.push("each column's own decimal mark (--decimal)".to_owned()),
            [true, false] => guesses.push("decimal points (--decimal)".to_owned()),
            [false, true] => guesses.push("decimal commas (--decimal)".to_owned()),
            [false, false] => {}
        }
    }
    (!guesses.is_empty()).then(|| guesses.join(", "))
}

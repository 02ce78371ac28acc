//! The rows of a table, without what people put around it: comments, titles, a total and footnotes.

use std::{collections::VecDeque, io::Read};

use foldhash::HashSet;

use super::{
    TableOptions,
    arff::{self, Attribute},
    numbers::is_number,
    records::{Record, Tokenizer},
    separator::usual_length,
};
use crate::{Result, error::ensure, runtime::memory};

const SAMPLE_RECORDS: usize = 200;
const SAMPLE_BYTES: usize = 4 << 20;
/// A longer run of rows that look like a footer is part of the table. Spreadsheets end with many empty rows.
const MAX_FOOTER_ROWS: usize = 10_000;
const WORDS_FOR_TOTAL: [&str; 6] = ["total", "totals", "grand total", "sum", "summe", "gesamt"];

pub(super) struct Rows<R> {
    tokenizer: Tokenizer<R>,
    /// Records that were read ahead.
    queue: VecDeque<Record>,
    /// So many of those are known not to be the footer.
    cleared: usize,
    pub columns: usize,
    /// Whether the header lacked a name for the first column, as R writes it above the names of the rows.
    pub has_short_header: bool,
    /// Those of an ARFF file.
    pub attributes: Vec<Attribute>,
    keeps_all: bool,
    hash_starts_a_value: bool,
    /// A row within the table was labelled as a total is.
    has_met_a_total: bool,
    comments: u64,
    notes: Vec<String>,
}

impl<R: Read> Rows<R> {
    /// Finds the number of columns, and skips the titles above the table.
    pub fn new(tokenizer: Tokenizer<R>, attributes: Vec<Attribute>, options: &TableOptions) -> Result<Self> {
        let mut rows = Self {
            tokenizer,
            queue: VecDeque::new(),
            cleared: 0,
            columns: attributes.len(),
            has_short_header: false,
            keeps_all: options.keep_rows || !attributes.is_empty(),
            attributes,
            hash_starts_a_value: true,
            has_met_a_total: false,
            comments: 0,
            notes: Vec::new(),
        };
        if rows.attributes.is_empty() {
            rows.read_ahead()?;
            rows.count_columns();
            if !rows.keeps_all && options.skip_lines.is_none() {
                rows.skip_titles();
            }
            if options.header != Some(false) && rows.is_short_header(0) {
                rows.has_short_header = true;
                rows.queue[0].fields = [&b""[..]].into_iter().chain(&rows.queue[0].fields).collect();
            }
        }
        Ok(rows)
    }

    pub fn separator(&self) -> u8 {
        self.tokenizer.syntax.separator
    }

    fn read_ahead(&mut self) -> Result<()> {
        let mut record = Record::default();
        let mut bytes = 0;
        while self.queue.len() < SAMPLE_RECORDS && bytes < SAMPLE_BYTES && self.read_from_text(&mut record)? {
            if !self.queue.is_empty() || !record.is_blank() {
                bytes += record.bytes();
                self.queue.push_back(record.try_clone()?);
            }
        }
        Ok(())
    }

    fn count_columns(&mut self) {
        let filled = || self.queue.iter().filter(|record| !record.is_blank() && !record.is_lone_hash());
        let length = usual_length(filled());
        let widths = filled().filter(|record| record.len() == length).map(Record::width);
        self.columns = widths.max().unwrap_or(self.queue.len().min(1));

        self.hash_starts_a_value = self.keeps_all || (self.columns == 1 && !filled().any(Record::has_numbers));
        if !self.hash_starts_a_value {
            let before = self.queue.len();
            self.queue.retain(|record| !record.is_lone_hash());
            self.comments += (before - self.queue.len()) as u64;
        }
    }

    fn skip_titles(&mut self) {
        let is_above = |&index: &usize, is_title: &dyn Fn(&Record) -> bool| {
            let record = &self.queue[index];
            record.is_blank() || (is_title(record) && !self.is_short_header(index))
        };
        let count = |is_title| (0..self.queue.len()).take_while(|index| is_above(index, is_title)).count();
        let is_lone_text = |record: &Record| self.is_lone_text(record);
        // Above a header, a title may also have several fields.
        let is_narrow = |record: &Record| !record.fits(self.columns) || 2 * record.width() < self.columns;
        let is_either = |record: &Record| is_lone_text(record) || is_narrow(record);
        let narrow = count(&is_either);
        let are_above_a_header = self.queue.get(narrow).is_some_and(|record| !record.has_numbers())
            && self.queue.get(narrow + 1).is_some_and(Record::has_numbers);
        let titles = if are_above_a_header { narrow } else { count(&is_lone_text) };

        if let Some(last) = self.queue.drain(..titles).next_back() {
            self.notes.push(format!("the lines up to {} are taken as a title (--skip-lines)", last.line));
        }
    }

    /// Whether `record` is one piece of text, which cannot be a row of this table.
    fn is_lone_text(&self, record: &Record) -> bool {
        // A spreadsheet pads a title with empty fields. With two columns, that may be a row with a missing value.
        let is_too_narrow = self.columns > 2 || record.len() < self.columns;
        record.width() == 1 && is_too_narrow && !is_number(record.field(0))
    }

    /// Whether a queued record has names for all columns but the first, which has a different value in each row.
    fn is_short_header(&self, index: usize) -> bool {
        let Some(record) = self.queue.get(index) else { return false };
        let below = || self.queue.iter().skip(index + 1).filter(|record| !record.is_blank());
        if record.len() + 1 != self.columns || record.has_numbers() || !below().next().is_some_and(Record::has_numbers)
        {
            return false;
        }
        let row_names = || below().map(|record| record.field(0));
        let count_up = row_names().zip(1..).all(|(name, number): (_, u32)| name == number.to_string().as_bytes());
        let are_names = row_names().all(|name| !is_number(name) || name.iter().all(u8::is_ascii_digit));
        // One name above two columns is likelier a title.
        count_up || (self.columns > 2 && are_names && row_names().collect::<HashSet<_>>().len() == below().count())
    }

    /// Reads the next row, which has [`columns`](Self::columns) fields or is blank. Returns false at the end.
    pub fn next(&mut self, record: &mut Record) -> Result<bool> {
        if !self.read(record)? {
            return Ok(false);
        }
        if self.cleared > 0 {
            self.cleared -= 1;
        } else if self.may_be_footer(record) && self.skip_footer(record)? {
            return Ok(false);
        }
        if record.len() == self.columns || record.fits(self.columns) || record.is_blank() {
            return Ok(true);
        }

        let (found, columns) = (record.len(), self.columns);
        if self.separator() == b'\t' && found > columns {
            // People double a tab to line up the columns.
            record.drop_empty_fields();
        }
        let line = record.line;
        ensure!(
            record.len() == columns,
            InvalidData,
            "line {line} has {found} fields, but the table has {columns} columns"
        );
        Ok(true)
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        match self.queue.pop_front() {
            Some(queued) => *record = queued,
            None => return self.read_from_text(record),
        }
        Ok(true)
    }

    /// Reads the next record that is no comment.
    fn read_from_text(&mut self, record: &mut Record) -> Result<bool> {
        while self.tokenizer.next(record)? {
            if !self.attributes.is_empty() {
                if record.field(0).starts_with(b"%") {
                    continue;
                }
                arff::normalise(record, &self.attributes)?;
            }
            let is_comment =
                record.is_plain_comment(self.separator()) || (record.is_lone_hash() && !self.hash_starts_a_value);
            if self.keeps_all || !is_comment {
                return Ok(true);
            }
            self.comments += 1;
        }
        Ok(false)
    }

    #[inline]
    fn may_be_footer(&self, record: &Record) -> bool {
        let first = record.field(0);
        if first.first().is_some_and(u8::is_ascii_digit) && record.len() >= self.columns {
            return false;
        }
        // A padded footnote differs by its blanks from a row that lacks all other values.
        let is_footnote = || self.is_lone_text(record) && (record.len() < self.columns || first.contains(&b' '));
        record.is_blank() || (!self.keeps_all && (self.is_total(record) || is_footnote()))
    }

    fn is_total(&self, record: &Record) -> bool {
        let label = record.fields().find(|field| !field.is_empty()).unwrap_or_default();
        let label = label.strip_suffix(b":").unwrap_or(label);
        let is_named_so = WORDS_FOR_TOTAL.iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()));
        is_named_so && !self.has_met_a_total && record.has_numbers()
    }

    /// Reads on from `first`. Returns true if the text ends with rows like it, and otherwise queues those again.
    fn skip_footer(&mut self, first: &Record) -> Result<bool> {
        let mut following = Vec::new();
        let mut record = Record::default();
        while self.read(&mut record)? {
            memory::push(&mut following, record.try_clone()?)?;
            if following.len() == MAX_FOOTER_ROWS || !self.may_be_footer(&record) {
                self.has_met_a_total |= [first].into_iter().chain(&following).any(|record| self.is_total(record));
                self.cleared = following.len();
                following.into_iter().rev().for_each(|record| self.queue.push_front(record));
                return Ok(false);
            }
        }
        if let Some(footer) = [first].into_iter().chain(&following).find(|record| !record.is_blank()) {
            let what = if self.is_total(footer) { "a total" } else { "a footnote" };
            self.notes
                .push(format!("line {} is taken as {what}, and left out with all below it (--keep-rows)", footer.line));
        }
        Ok(true)
    }

    /// What has been left out. Call it once all rows are read.
    pub fn take_notes(&mut self) -> Vec<String> {
        let comments = std::mem::take(&mut self.comments);
        if comments > 0 {
            self.notes.push(format!("lines that start with # are left out as comments: {comments} (--keep-rows)"));
        }
        std::mem::take(&mut self.notes)
    }
}

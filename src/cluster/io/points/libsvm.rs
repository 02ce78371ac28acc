//! The features of a LIBSVM file as dense rows. Their number is known only at its end, so the text is read twice.

use std::io::{self, BufRead, BufReader, Seek, Write};

use tempfile::SpooledTempFile;

use super::conversion::{new_spool, spool_failed};
use crate::{
    Error, Result,
    cluster::validation::check_dim,
    error::error,
    io::{Source, text::Decoder, unreadable},
    runtime::memory,
};

pub(super) struct LibsvmRows {
    text: BufReader<SpooledTempFile>,
    name: String,
    lines_read: u64,
    /// 1, unless the file has an index 0.
    first_index: usize,
    pub columns: usize,
}

impl LibsvmRows {
    pub fn open(source: Source, min_columns: usize) -> Result<Self> {
        let name = source.name().to_owned();
        let mut text = BufReader::new(Decoder::new(source));
        let mut copy = io::BufWriter::new(new_spool());
        let mut first_index = 1;
        let mut last_index = 0;
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            if text.read_until(b'\n', &mut line).map_err(|cause| unreadable(&cause))? == 0 {
                break;
            }
            for entry in entries_of(&line).into_iter().flatten() {
                let (index, _) = entry.map_err(|word| bad_word(number, word))?;
                first_index = first_index.min(index);
                last_index = last_index.max(index);
            }
            copy.write_all(&line).map_err(spool_failed)?;
        }

        let columns = (last_index + 1 - first_index).max(min_columns);
        check_dim(columns)?;
        let mut copy = copy.into_inner().map_err(|cause| spool_failed(cause.into_error()))?;
        copy.rewind().map_err(spool_failed)?;
        Ok(Self { text: BufReader::new(copy), name, lines_read: 0, first_index, columns })
    }

    /// Replaces `values` by up to `max_rows` rows.
    pub fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<()> {
        values.clear();
        let mut line = Vec::new();
        while values.len() < max_rows * self.columns
            && self.text.read_until(b'\n', &mut line).map_err(spool_failed)? > 0
        {
            self.lines_read += 1;
            if let Some(entries) = entries_of(&line) {
                let start = values.len();
                memory::resize(values, start + self.columns)?;
                for (index, value) in entries.flatten() {
                    let number = fast_float2::parse(value).ok().filter(|number: &f64| number.is_finite());
                    let number = number.ok_or_else(|| bad_word(self.lines_read, value).at(&self.name))?;
                    values[start + index - self.first_index] = number;
                }
            }
            line.clear();
        }
        Ok(())
    }
}

/// An index with the text of its value, or a word that is neither.
type Entry<'a> = Result<(usize, &'a [u8]), &'a [u8]>;

/// What follows a line's labels. `None` if the line is blank or a comment.
fn entries_of(line: &[u8]) -> Option<impl Iterator<Item = Entry<'_>>> {
    let content = &line[..memchr::memchr(b'#', line).unwrap_or(line.len())];
    let mut words = content.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).peekable();
    words.peek()?;
    words.next_if(|word| !word.contains(&b':'));
    Some(words.filter(|word| !word.starts_with(b"qid:")).map(|word| entry_of(word).ok_or(word)))
}

fn entry_of(word: &[u8]) -> Option<(usize, &[u8])> {
    let colon = word.iter().position(|&byte| byte == b':')?;
    let index: u32 = str::from_utf8(&word[..colon]).ok()?.parse().ok()?;
    Some((index as usize, &word[colon + 1..]))
}

fn bad_word(line: u64, word: &[u8]) -> Error {
    const MAX_SHOWN_BYTES: usize = 40;
    let word = String::from_utf8_lossy(&word[..word.len().min(MAX_SHOWN_BYTES)]);
    error!(InvalidData, "line {line}: expected INDEX:VALUE with a finite number, found {word:?}")
}

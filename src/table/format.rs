//! Tells the format of a file by its first bytes.

use std::io::Read;

use crate::{
    Result,
    io::{
        Source, npy,
        text::{self, Decoder},
    },
};

const SAMPLE_BYTES: usize = 64 << 10;
const SAMPLE_LINES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Format {
    /// CSV and its kin.
    Delimited,
    Arff,
    Npy,
    Libsvm,
    /// Bytes that are no text, such as raw floats.
    Binary,
}

impl Format {
    /// That of an unpacked `source`. An error names the source.
    pub fn of(source: &mut Source) -> Result<Self> {
        let start = source.peek(SAMPLE_BYTES)?;
        if start.starts_with(npy::MAGIC) {
            return Ok(Self::Npy);
        }
        let mut decoded = Vec::new();
        if Decoder::new(start).read_to_end(&mut decoded).is_err() || decoded.contains(&0) {
            return Ok(Self::Binary);
        }

        // The sample may end within a word.
        if start.len() == SAMPLE_BYTES {
            decoded.truncate(decoded.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0));
        }
        let text = text::to_string(&decoded);
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let lines: Vec<_> = lines.take(SAMPLE_LINES).collect();
        let first_word = lines.first().and_then(|line| line.split_whitespace().next()).unwrap_or_default();
        if first_word.eq_ignore_ascii_case("@relation") {
            Ok(Self::Arff)
        } else if are_libsvm_lines(&lines) {
            Ok(Self::Libsvm)
        } else {
            Ok(Self::Delimited)
        }
    }

    /// Whether `source` is surely text. A few raw floats may have no zero byte, and so pass for it in [`of`](Self::of).
    pub(crate) fn is_plainly_text(source: &mut Source) -> Result<bool> {
        let mut decoded = Vec::new();
        let _ = Decoder::new(source.peek(SAMPLE_BYTES)?).read_to_end(&mut decoded);
        let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        let others = decoded.iter().filter(|byte| !byte.is_ascii()).count();
        Ok(decoded.contains(&b'\n') && !decoded.iter().any(is_control) && 4 * others < decoded.len())
    }
}

/// Whether each line has only `INDEX:VALUE` after its labels, and some line has one.
fn are_libsvm_lines(lines: &[&str]) -> bool {
    let is_entry = |word: &str| {
        let Some((index, value)) = word.split_once(':') else { return false };
        (index == "qid" || index.parse::<u32>().is_ok()) && value.parse::<f64>().is_ok()
    };
    let is_label = |word: &str| word.split(',').all(|label| label.parse::<f64>().is_ok());
    let mut has_entries = false;
    for line in lines {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace().peekable();
        let has_label = words.next_if(|word| is_label(word)).is_some();
        has_entries |= has_label && words.peek().is_some();
        if !words.all(is_entry) {
            return false;
        }
    }
    has_entries
}

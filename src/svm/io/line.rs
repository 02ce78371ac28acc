//! One line of `NUMBER... INDEX:VALUE...`, the body of data files and model files alike.

use super::number::{parse_number, take_digits, take_number, word_end};

/// LIBSVM keeps an index in a C `int`.
pub(super) const MAX_INDEX: u64 = i32::MAX as u64;
/// So many digits cannot overflow a `u64`.
const MAX_INDEX_DIGITS: usize = 19;
const VERTICAL_TAB: u8 = 0x0b;
const FORM_FEED: u8 = 0x0c;

/// Where parsed lines go. The caller makes the slices long enough for the text.
pub(super) struct Sink<'a> {
    pub leading: &'a mut [f64],
    pub indices: &'a mut [u32],
    pub values: &'a mut [f64],
    pub leading_used: usize,
    pub entries_used: usize,
}

/// The numbers that start each line: a label, a weight, or a support vector's coefficients.
#[derive(Clone, Copy)]
pub(super) struct LeadingNumbers {
    pub count: usize,
    /// What a message calls one of them.
    pub noun: &'static str,
}

/// What a line held.
pub(super) enum Line {
    Row,
    /// Only blanks or a comment.
    Skipped,
}

/// What follows the blanks at some position, and where it starts.
#[derive(Clone, Copy)]
enum Next {
    Word(usize),
    /// The line has no more words.
    Line(usize),
}

/// An `INDEX:VALUE`, and the position after it.
struct Entry {
    index: u32,
    value: f64,
    end: usize,
}

/// Reads the line at `position` into `sink`, and moves `position` past it. An error says what is wrong with the line.
pub(super) fn take_line(
    text: &[u8],
    position: &mut usize,
    leading: LeadingNumbers,
    sink: &mut Sink<'_>,
) -> Result<Line, String> {
    let mut next = skip_blanks(text, *position);
    if let Next::Line(start) = next {
        *position = start;
        return Ok(Line::Skipped);
    }

    for _ in 0..leading.count {
        let Next::Word(start) = next else { return Err(format!("a {} is missing", leading.noun)) };
        let (value, end) = take_number(text, start).ok_or_else(|| bad_leading_number(text, start, leading.noun))?;
        sink.leading[sink.leading_used] = value;
        sink.leading_used += 1;
        next = skip_blanks(text, end);
    }
    *position = take_entries(text, next, sink)?;
    Ok(Line::Row)
}

/// Reads the rest of a line into `sink`, in order of index. Returns the start of the next line.
#[inline]
fn take_entries(text: &[u8], mut next: Next, sink: &mut Sink<'_>) -> Result<usize, String> {
    let first = sink.entries_used;
    let mut used = first;
    let mut min_next_index = 0;
    let mut is_ascending = true;
    let next_line = loop {
        let start = match next {
            Next::Word(start) => start,
            Next::Line(start) => break start,
        };
        let Some(entry) = take_entry(text, start) else {
            // SVMlight's ranking files group rows by a query number, which is not a feature.
            if !text[start..].starts_with(b"qid:") {
                return Err(bad_entry(text, start));
            }
            next = skip_blanks(text, word_end(text, start));
            continue;
        };
        is_ascending &= entry.index >= min_next_index;
        min_next_index = entry.index + 1;
        sink.indices[used] = entry.index;
        sink.values[used] = entry.value;
        used += 1;
        next = skip_blanks(text, entry.end);
    };

    sink.entries_used = used;
    if !is_ascending {
        sort_row(&mut sink.indices[first..used], &mut sink.values[first..used])?;
    }
    Ok(next_line)
}

/// Skips blanks, and a comment too.
#[inline]
fn skip_blanks(text: &[u8], mut position: usize) -> Next {
    loop {
        match text.get(position) {
            None => return Next::Line(position),
            Some(b'\n') => return Next::Line(position + 1),
            Some(&(b' ' | b'\t' | VERTICAL_TAB | FORM_FEED)) => position += 1,
            Some(b'#') => return Next::Line(next_line_start(text, position)),
            Some(_) => return Next::Word(position),
        }
    }
}

/// The position after the first line end from `position` on, or else the end of the text.
#[inline]
pub(super) fn next_line_start(text: &[u8], position: usize) -> usize {
    memchr::memchr(b'\n', &text[position..]).map_or(text.len(), |length| position + length + 1)
}

#[inline]
fn take_entry(text: &[u8], start: usize) -> Option<Entry> {
    let digits_start = start + usize::from(text[start] == b'+');
    let mut index = 0;
    let colon = take_digits(text, digits_start, &mut index);
    let digits = colon - digits_start;
    if !(1..=MAX_INDEX_DIGITS).contains(&digits) || index > MAX_INDEX || text.get(colon) != Some(&b':') {
        return None;
    }

    // LIBSVM allows blanks after the colon.
    let Next::Word(value_start) = skip_blanks(text, colon + 1) else { return None };
    let (value, end) = take_number(text, value_start)?;
    Some(Entry { index: index as u32, value, end })
}

fn sort_row(indices: &mut [u32], values: &mut [f64]) -> Result<(), String> {
    let mut entries: Vec<_> = indices.iter().copied().zip(values.iter().copied()).collect();
    entries.sort_unstable_by_key(|&(index, _)| index);
    for (position, (index, value)) in entries.into_iter().enumerate() {
        if position > 0 && indices[position - 1] == index {
            return Err(format!("index {index} appears twice"));
        }
        indices[position] = index;
        values[position] = value;
    }
    Ok(())
}

/// The first word of `text`, short and printable enough for a message.
pub(super) fn shown_word(text: impl AsRef<[u8]>) -> String {
    const MAX_SHOWN_CHARACTERS: usize = 40;

    let text = text.as_ref();
    // A control character ends a word, but may be the very thing to show.
    let end = word_end(text, 0).max(1).min(text.len());
    let word = String::from_utf8_lossy(&text[..end]);
    let mut shown: String = word.chars().take(MAX_SHOWN_CHARACTERS).flat_map(char::escape_debug).collect();
    if word.chars().count() > MAX_SHOWN_CHARACTERS {
        shown.push_str("...");
    }
    shown
}

#[cold]
fn bad_leading_number(text: &[u8], start: usize, noun: &str) -> String {
    let word = shown_word(&text[start..]);
    let is_an_entry = word.split_once(':').is_some_and(|(index, _)| index.parse::<u64>().is_ok());
    if is_an_entry {
        format!("a {noun} is missing before '{word}'")
    } else if has_several_labels(&text[start..]) {
        format!(
            "'{word}' looks like the labels of a multi-label file, for which each label needs a model of its own; if it is one number, write decimals with a point"
        )
    } else {
        format!("the {noun} '{word}' {}", why_not_a_number(&word))
    }
}

/// Whether a line starts with whole numbers between commas, and goes on with an entry.
fn has_several_labels(line: &[u8]) -> bool {
    let (labels, rest) = line.split_at(word_end(line, 0));
    let is_list =
        labels.contains(&b',') && labels.iter().all(|byte| byte.is_ascii_digit() || matches!(byte, b',' | b'-'));
    is_list && matches!(skip_blanks(rest, 0), Next::Word(start) if take_entry(rest, start).is_some())
}

#[cold]
fn bad_entry(text: &[u8], start: usize) -> String {
    let word = shown_word(&text[start..]);
    let Some((index, value)) = word.split_once(':') else {
        return format!("expected INDEX:VALUE, found '{word}'");
    };
    if !index.parse().is_ok_and(|index: u64| index <= MAX_INDEX) {
        format!("the index in '{word}' is not a whole number from 0 to {MAX_INDEX}")
    } else if value.is_empty() {
        format!("'{word}' has no value")
    } else {
        format!("the value in '{word}' {}", why_not_a_number(value))
    }
}

/// The end of a sentence about a word that was refused as a number.
pub(super) fn why_not_a_number(word: &str) -> &'static str {
    if parse_number(word.as_bytes()).is_some() {
        "is not a finite number"
    } else if word.contains([',', ';']) {
        "is not a number: write decimals with a point, and separate entries with spaces"
    } else {
        "is not a number"
    }
}

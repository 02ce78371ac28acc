//! Weka's ARFF: a header that declares the columns, and then rows that are dense or sparse.

use std::io::{BufRead, Read};

use csv::ByteRecord;

use super::{choice::Kind, records::Record};
use crate::{
    Result,
    error::{ensure, error},
    io::{text, unreadable},
    runtime::memory,
};

const MAX_HEADER_LINE_BYTES: u64 = 16 << 20;

pub(super) struct Attribute {
    pub name: String,
    pub kind: Kind,
    /// Its value in a sparse row that leaves it out: 0, or the first of its categories.
    default: String,
}

/// Reads up to the line `@data`. Also returns the number of lines.
pub(super) fn read_header(source: &mut impl BufRead) -> Result<(Vec<Attribute>, u64)> {
    let mut attributes = Vec::new();
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        let mut limited = source.by_ref().take(MAX_HEADER_LINE_BYTES);
        if limited.read_until(b'\n', &mut bytes).map_err(|cause| unreadable(&cause))? == 0 {
            break;
        }
        let line = text::to_string(&bytes);
        let (keyword, rest) = split_word(&line);
        if keyword.eq_ignore_ascii_case("@attribute") {
            memory::count_small(line.len())?;
            memory::push(&mut attributes, attribute(rest).map_err(|error| error.at(format_args!("line {number}")))?)?;
        } else if keyword.eq_ignore_ascii_case("@data") {
            ensure!(!attributes.is_empty(), InvalidData, "line {number}: no @attribute comes before @data");
            return Ok((attributes, number));
        }
    }
    Err(error!(InvalidData, "its ARFF header has no @data line"))
}

fn attribute(declaration: &str) -> Result<Attribute> {
    let (name, kind) = split_word(declaration);
    let (kind, default) = match (kind.strip_prefix('{'), split_word(kind).0.to_lowercase().as_str()) {
        (Some(categories), _) => (Kind::Text, split_at(categories, |character| matches!(character, ',' | '}')).0),
        (None, "numeric" | "real" | "integer") => (Kind::Numbers, "0"),
        (None, "string" | "date") => (Kind::Text, ""),
        (None, other) => return Err(error!(InvalidData, "the attribute {name:?} has the unknown type {other:?}")),
    };
    Ok(Attribute { name: name.to_owned(), kind, default: default.to_owned() })
}

fn split_word(text: &str) -> (&str, &str) {
    split_at(text, |character| character.is_whitespace() || character == '{')
}

/// The start of `text`, up to its closing quote or else to a character that `ends` it, and the rest.
fn split_at(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    let text = text.trim();
    let quoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    let (start, rest) = quoted.unwrap_or_else(|| text.split_at(text.find(ends).unwrap_or(text.len())));
    (start.trim(), rest.trim())
}

/// Makes `record` a plain one: it fills a sparse row, and takes off the quotes that the tokenizer has left.
pub(super) fn normalise(record: &mut Record, attributes: &[Attribute]) -> Result<()> {
    if record.field(0).starts_with(b"{") {
        record.fields = filled(record, attributes).ok_or_else(|| {
            error!(InvalidData, "line {}: a sparse row must be {{INDEX VALUE, ...}}, with indices from 0", record.line)
        })?;
    } else if record.fields.as_slice().iter().any(|byte| matches!(byte, b'\'' | b'"')) {
        record.fields = record.fields().map(unquoted).collect();
    }
    Ok(())
}

fn unquoted(field: &[u8]) -> &[u8] {
    match field {
        [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] => inner,
        _ => field,
    }
}

fn filled(sparse: &Record, attributes: &[Attribute]) -> Option<ByteRecord> {
    let mut values: Vec<&[u8]> = attributes.iter().map(|attribute| attribute.default.as_bytes()).collect();
    for (position, mut entry) in sparse.fields().enumerate() {
        if position == 0 {
            entry = entry.strip_prefix(b"{")?.trim_ascii();
        }
        if position + 1 == sparse.len() {
            entry = entry.strip_suffix(b"}")?.trim_ascii();
        }
        if !entry.is_empty() {
            let (index, value) = entry.split_at(entry.iter().position(u8::is_ascii_whitespace)?);
            *values.get_mut(str::from_utf8(index).ok()?.parse::<usize>().ok()?)? = unquoted(value.trim_ascii());
        }
    }
    Some(values.into_iter().collect())
}

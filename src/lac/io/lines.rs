//! The text format. Each line is a row: an identifier, and then its class and its items in any order.
//!
//! ```text
//! 17 CLASS=1 sky=sun wind=calm
//! ```

use crate::{
    Result,
    error::ensure,
    io::{Source, text},
    lac::{Labelled, Rows, labelled::known_class},
    runtime::memory,
};

const CLASS_KEY: &str = "CLASS=";
/// The format is told from this much of a file.
const SAMPLE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Labels {
    Required,
    Optional,
}

pub fn is_format_of(source: &mut Source) -> Result<bool> {
    let mut sample = Vec::new();
    // The sample may end within a character. A damaged file is refused when it is read.
    let _ = std::io::Read::read_to_end(&mut text::Decoder::new(source.peek(SAMPLE_BYTES)?), &mut sample);
    Ok(text::to_string(&sample).split_whitespace().any(|token| token.starts_with(CLASS_KEY)))
}

pub fn read(mut source: Source, labels: Labels) -> Result<Labelled> {
    read_rows(&source.read_text()?, labels).map_err(|error| error.at(source.name()))
}

fn read_rows(text: &[u8], labels: Labels) -> Result<Labelled> {
    let mut labelled = Labelled::default();
    for (number, line) in (1..).zip(text::to_string(text).lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let found_labels = push_items(line, &mut labelled.rows)?;
        let class = found_labels.first().and_then(|label| known_class(label));

        let lacks_class = class.is_none() && labels == Labels::Required;
        ensure!(found_labels.len() <= 1 && !lacks_class, InvalidData, "line {number} must have one {CLASS_KEY}c");
        let looks_like_csv = found_labels.is_empty() && line.contains(',') && !line.contains(' ');
        ensure!(!looks_like_csv, InvalidData, "line {number} looks like CSV, but the training rows are not");
        memory::push(&mut labelled.classes, class)?;
    }
    Ok(labelled)
}

/// Adds the items of `line` as a row, and returns its class labels.
fn push_items<'a>(line: &'a str, rows: &mut Rows) -> Result<Vec<&'a str>> {
    let mut tokens = line.split_ascii_whitespace();
    let has_identifier = !line.starts_with(CLASS_KEY);
    if has_identifier {
        tokens.next();
    }

    let mut labels = Vec::new();
    let items = tokens.filter(|token| match token.strip_prefix(CLASS_KEY) {
        Some(label) => {
            labels.push(label);
            false
        }
        None => true,
    });
    rows.push(items)?;
    Ok(labels)
}

//! Which columns are features, and whether each holds numbers or text.

use foldhash::HashSet;

use super::{
    TableOptions,
    layout::{Layout, listed},
    numbers::Reading,
};
use crate::{
    Result,
    error::{ensure, error},
};

/// A column that is mostly numbers is yet text if it has this many different words, in a tenth of its fields.
const MIN_WORDS_OF_TEXT: usize = 4;
/// What pandas and R call the column of row names, if anything.
const NAMES_OF_ROW_NAMES: [&str; 3] = ["column 1", "Unnamed: 0", "rownames"];
const NAMES_OF_IDENTIFIERS: [&str; 10] = ["id", "idx", "index", "no", "no.", "nr", "nr.", "#", "row", "rowid"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A stray word among them is an error when it is read.
    Numbers,
    Text,
    /// No value was seen.
    Empty,
}

#[derive(Clone, Copy)]
pub(crate) struct Feature {
    pub column: usize,
    pub kind: Kind,
    /// Whether the caller or the format has given its kind.
    pub is_declared: bool,
    /// Whether the caller has named it.
    pub is_wanted: bool,
}

pub(crate) struct Choice {
    pub label: Option<Feature>,
    pub features: Vec<Feature>,
    /// Says which were left out unasked.
    pub note: Option<String>,
}

impl Choice {
    /// `sample` gives some fields of a column.
    pub fn new<'a>(layout: &Layout, options: &TableOptions, sample: impl Fn(usize) -> Vec<&'a [u8]>) -> Result<Self> {
        let marked = |list: &Option<String>| -> Result<Vec<bool>> {
            let mut is_listed = vec![false; layout.names.len()];
            for column in list.as_deref().map_or(Ok(Vec::new()), |list| find_all(layout, list))? {
                is_listed[column] = true;
            }
            Ok(is_listed)
        };
        let (chosen, ignored) = (marked(&options.columns)?, marked(&options.ignore)?);
        let (text, numbers) = (marked(&options.text)?, marked(&options.numbers)?);
        let label = options.label.as_deref().map(|name| find(layout, name).ok_or_else(|| no_column(layout, name)));
        let label = label.transpose()?;

        let feature = |column: usize| {
            let given = [(&text, Kind::Text), (&numbers, Kind::Numbers)].into_iter().find(|(listed, _)| listed[column]);
            let declared = given.map(|(_, kind)| kind).or(layout.declared.get(column).copied());
            let kind = declared.unwrap_or_else(|| guess_kind(layout, column, &sample(column)));
            Feature { column, kind, is_declared: declared.is_some(), is_wanted: chosen[column] || given.is_some() }
        };
        let is_used = |&column: &usize| {
            (chosen[column] || options.columns.is_none()) && !ignored[column] && Some(column) != label
        };
        let (mut identifiers, mut features): (Vec<_>, Vec<_>) =
            (0..layout.names.len()).filter(is_used).map(feature).partition(|feature| {
                !feature.is_wanted && is_identifier(layout, feature.column, || sample(feature.column))
            });
        if features.is_empty() {
            features = std::mem::take(&mut identifiers);
        }

        let names = layout.list(identifiers.iter().map(|feature| feature.column));
        let note = (!identifiers.is_empty())
            .then(|| layout.note(format!("left out as row names or identifiers: {names} (--columns)")));
        Ok(Self { label: label.map(feature), features, note })
    }
}

fn guess_kind(layout: &Layout, column: usize, fields: &[&[u8]]) -> Kind {
    let numbers = fields.iter().filter(|field| layout.read(column, field).is_numeric()).count();
    let words: Vec<_> = fields.iter().filter(|field| layout.read(column, field) == Reading::Text).collect();
    let has_many_words = 9 * words.len() >= numbers && words.iter().collect::<HashSet<_>>().len() >= MIN_WORDS_OF_TEXT;
    if numbers + words.len() == 0 {
        Kind::Empty
    } else if words.len() >= numbers || has_many_words {
        Kind::Text
    } else {
        Kind::Numbers
    }
}

/// Whether a column is named like row names, or like an identifier whose values all differ and have no fractions.
fn is_identifier<'a>(layout: &Layout, column: usize, sample: impl Fn() -> Vec<&'a [u8]>) -> bool {
    let name = layout.names[column].as_str();
    if !layout.has_header() {
        return false;
    }
    if column == 0 && NAMES_OF_ROW_NAMES.contains(&name) {
        return true;
    }
    let lower_case = name.to_lowercase();
    let ends_in_id = lower_case.strip_suffix("id").is_some_and(|start| start.ends_with(['_', ' ', '-', '.']))
        || name.strip_suffix("Id").or(name.strip_suffix("ID")).is_some_and(|start| start.ends_with(char::is_lowercase));
    if !ends_in_id && !NAMES_OF_IDENTIFIERS.contains(&lower_case.as_str()) {
        return false;
    }
    let mut fields = sample();
    fields.retain(|field| !field.is_empty());
    let is_fraction =
        |field: &&[u8]| matches!(layout.read(column, field), Reading::Number(number) if number.fract() != 0.0);
    !fields.iter().any(is_fraction) && fields.iter().collect::<HashSet<_>>().len() == fields.len()
}

/// The items of a list with commas. One that has a comma itself is quoted.
pub(super) fn items_of(list: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(list.as_bytes());
    let records: Vec<_> = reader.records().flatten().collect();
    records.iter().flatten().map(|item| item.trim().to_owned()).collect()
}

fn find_all(layout: &Layout, list: &str) -> Result<Vec<usize>> {
    if let Some(column) = find(layout, list) {
        return Ok(vec![column]);
    }
    let mut columns = Vec::new();
    for item in items_of(list) {
        let range = item.split_once('-').and_then(|(first, last)| Some(find(layout, first)?..=find(layout, last)?));
        let range =
            find(layout, &item).map(|column| column..=column).or(range).ok_or_else(|| no_column(layout, &item))?;
        ensure!(!range.is_empty(), InvalidArgument, "the range of columns {item:?} runs backwards");
        columns.extend(range);
    }
    Ok(columns)
}

/// The column that has this name, or else this number from 1, or else this name in another case.
fn find(layout: &Layout, wanted: &str) -> Option<usize> {
    let names = &layout.names;
    let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len());
    let in_any_case = || names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase());
    names.iter().position(|name| name == wanted).or_else(by_number).or_else(in_any_case)
}

fn no_column(layout: &Layout, wanted: &str) -> crate::Error {
    let source = &layout.source;
    match layout.names.len() {
        0 => error!(InvalidData, "{source}: there are no rows"),
        _ if layout.has_header() => {
            error!(InvalidArgument, "{source} has no column {wanted:?}; it has {}", listed(&layout.names))
        }
        count => error!(
            InvalidArgument,
            "{source} has no column {wanted:?}; it has {count} columns and no header (--header)"
        ),
    }
}

//! Guesses what separates the fields, by trying each of the usual characters on the first lines.

use foldhash::HashMap;

use super::{
    numbers::{is_missing, is_number},
    records::{BLANKS, Quoting, Record, Syntax, Tokenizer},
};
use crate::{Result, error::error};

const SAMPLE_RECORDS: usize = 200;
/// Of equally good ones, the first is taken.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// What it counts, beside the share of numbers among the fields, that all records have the same length.
const SCORE_OF_FITTING: f64 = 0.5;

/// How well a separator splits the sample.
struct Trial {
    separator: u8,
    /// Whether three quarters of the records have the same length.
    is_regular: bool,
    fits_all: bool,
    score: f64,
    first_line: u64,
}

impl Trial {
    /// `None` if it leaves most records whole.
    fn new(head: &[u8], syntax: Syntax) -> Option<Self> {
        let mut tokenizer = Tokenizer::new(head, syntax, 0);
        let mut records = Vec::new();
        let mut record = Record::default();
        // The head may end within quotes. A fault of the file itself comes up again when it is read.
        while records.len() < SAMPLE_RECORDS && tokenizer.next(&mut record).unwrap_or(false) {
            if !record.is_blank() && !record.is_plain_comment(syntax.separator) && !record.is_lone_hash() {
                records.push(record.try_clone().ok()?);
            }
        }
        let length = usual_length(records.iter());
        if length <= 1 {
            return None;
        }

        let fitting = || records.iter().filter(|record| record.fits(length));
        // The first may be a header.
        let body = fitting().skip(usize::from(fitting().count() > 1));
        let values = body.flat_map(Record::fields).filter(|field| !is_missing(field));
        let (numbers, all) =
            values.fold((0, 0), |(numbers, all), field| (numbers + usize::from(is_number(field)), all + 1));
        let mut score = numbers as f64 / all.max(1) as f64;
        // Text in one field often has blanks between numbers.
        if syntax.separator == BLANKS && numbers < all {
            score /= 2.0;
        }
        let fits_all = fitting().count() == records.len();
        Some(Self {
            separator: syntax.separator,
            is_regular: 4 * fitting().count() >= 3 * records.len(),
            fits_all,
            score: score + if fits_all { SCORE_OF_FITTING } else { 0.0 },
            first_line: records[0].line,
        })
    }

    /// A tab is seldom part of a text, and a blank often is. So neither leaves a doubt.
    fn is_rival_of(&self, other: &Self) -> bool {
        let are_punctuation = [self, other].iter().all(|trial| trial.separator.is_ascii_punctuation());
        are_punctuation
            && self.separator != other.separator
            && self.fits_all
            && other.fits_all
            && self.score == other.score
    }
}

/// The most common number of fields in a record. The larger wins a tie.
pub(super) fn usual_length<'a>(records: impl Iterator<Item = &'a Record>) -> usize {
    let mut counts = HashMap::<usize, usize>::default();
    for record in records {
        *counts.entry(record.len()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(length, count)| (count, length)).map_or(0, |(length, _)| length)
}

/// `head` has whole lines. With `may_be_one_column`, a blank is part of a value.
pub(super) fn guess(head: &[u8], quoting: Quoting, may_be_one_column: bool) -> Result<u8> {
    let candidates = SEPARATORS.into_iter().filter(|&separator| separator != BLANKS || !may_be_one_column);
    let trials: Vec<_> = candidates.filter_map(|separator| Trial::new(head, Syntax { separator, quoting })).collect();

    let regular = trials.iter().filter(|trial| trial.is_regular);
    let Some(best) = regular.reduce(|best, trial| if trial.score > best.score { trial } else { best }) else {
        return Ok(trials.first().map_or(b',', |trial| trial.separator));
    };
    match trials.iter().find(|trial| trial.is_rival_of(best)) {
        Some(rival) => Err(error!(
            InvalidData,
            "line {}: both {} and {} may separate the fields; give --separator",
            best.first_line,
            name_of(best.separator),
            name_of(rival.separator)
        )),
        None => Ok(best.separator),
    }
}

/// What messages call a separator.
pub(super) fn name_of(separator: u8) -> String {
    match separator {
        b'\t' => "tabs".to_owned(),
        BLANKS => "blanks".to_owned(),
        b',' => "commas".to_owned(),
        b';' => "semicolons".to_owned(),
        other => format!("'{}'", char::from(other)),
    }
}

//! Guesses whether the first row names the columns.

use std::{collections::VecDeque, ops::RangeInclusive};

use foldhash::HashSet;

use super::{
    numbers::{Mark, Reading, is_missing},
    records::Record,
};

const YEARS: RangeInclusive<f64> = 1800.0..=2200.0;
/// Fewer numbers from 0 up may well be data.
const MIN_NUMBERED_COLUMNS: usize = 3;

/// Whether the first row is a header.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Header {
    /// The caller or the format says that it is none.
    Absent,
    NotSeen,
    /// It differs from the rest in a way that a row of a small table might too.
    Likely,
    /// It has words above numbers, or the caller or the format says so.
    Present,
}

/// A column's first field, and what is below it.
struct Column<'a> {
    first: &'a [u8],
    first_reading: Reading,
    below: Vec<&'a [u8]>,
    numbers_below: Vec<f64>,
}

impl<'a> Column<'a> {
    fn of(sample: &'a VecDeque<Record>, column: usize, mark: Mark) -> Self {
        let first = sample[0].field(column);
        let below: Vec<_> =
            sample.iter().skip(1).map(|record| record.field(column)).filter(|field| !is_missing(field)).collect();
        let numbers_below = below.iter().filter_map(|field| match mark.read(field) {
            Reading::Number(number) | Reading::Ambiguous(number, _) => Some(number),
            _ => None,
        });
        Self { first, first_reading: mark.read(first), numbers_below: numbers_below.collect(), below }
    }

    fn is_numeric(&self) -> bool {
        2 * self.numbers_below.len() > self.below.len()
    }

    fn first_recurs(&self) -> bool {
        self.below.contains(&self.first)
    }

    fn has_repeats(&self) -> bool {
        self.below.iter().collect::<HashSet<_>>().len() < self.below.len()
    }

    fn is_named_after_a_year(&self) -> bool {
        let is_year = |number: f64| number.fract() == 0.0 && YEARS.contains(&number);
        let others = self.numbers_below.iter().filter(|&&number| !is_year(number)).count();
        matches!(self.first_reading, Reading::Number(first) if is_year(first)) && 2 * others > self.numbers_below.len()
    }
}

/// `sample` has the first rows. With `may_be_numbered`, the names may be numbers.
pub(super) fn guess(sample: &VecDeque<Record>, marks: &[Mark], may_be_numbered: bool) -> Header {
    if sample.len() < 2 {
        return Header::NotSeen;
    }
    let columns: Vec<_> = marks.iter().enumerate().map(|(column, &mark)| Column::of(sample, column, mark)).collect();
    let (numeric, others): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.is_numeric());
    let words = numeric.iter().filter(|column| column.first_reading == Reading::Text).count();
    let numbers = numeric.iter().filter(|column| column.first_reading.is_numeric()).count();
    let names_are_unique = others.iter().all(|column| !column.first_recurs());

    if words > numbers {
        return Header::Present;
    }
    let is_likely = if numbers == 0 {
        names_are_unique && others.iter().any(|column| !column.first_reading.is_numeric() && column.has_repeats())
    } else {
        let has_named_text = words > 0 && names_are_unique && others.iter().any(|column| column.has_repeats());
        has_named_text
            || (names_are_unique && are_years(&numeric, others.len()))
            || (may_be_numbered && count_from_zero(&columns))
    };
    if is_likely { Header::Likely } else { Header::NotSeen }
}

/// Whether the numbers in the first row are years in order, above other numbers.
fn are_years(numeric: &[&Column], text_columns: usize) -> bool {
    let numbered: Vec<_> = numeric.iter().filter(|column| column.first_reading.is_numeric()).collect();
    let are_in_order = numbered.is_sorted_by(|left, right| left.first < right.first)
        || numbered.is_sorted_by(|left, right| left.first > right.first);
    let is_alone = numbered.len() == 1 && numeric.len() == 1 && text_columns == 0;
    !is_alone && are_in_order && numbered.iter().all(|column| column.is_named_after_a_year())
}

/// Whether the first row is `0,1,2,..` or `,0,1,..`, which pandas writes for columns that have no names.
fn count_from_zero(columns: &[Column]) -> bool {
    let has_row_numbers = columns[0].first.is_empty();
    let numbered = &columns[usize::from(has_row_numbers)..];
    let count_up =
        numbered.iter().zip(0..).all(|(column, number): (_, u32)| column.first == number.to_string().as_bytes());
    // In a table of whole numbers, such a row may be a point.
    let has_fractions = columns.iter().flat_map(|column| &column.numbers_below).any(|number| number.fract() != 0.0);
    columns.len() >= MIN_NUMBERED_COLUMNS && count_up && (has_row_numbers || has_fractions)
}

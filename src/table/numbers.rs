//! Numbers as spreadsheets write them: with either decimal mark, separated thousands, a currency or a per cent sign.

use crate::io::text;

const MARKS: [char; 2] = ['.', ','];
const THOUSANDS_SEPARATORS: [char; 8] = ['.', ',', ' ', '\'', '’', '\u{a0}', '\u{2009}', '\u{202f}'];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const MINUS_SIGNS: [char; 2] = ['-', '\u{2212}'];

/// A column's decimal mark. It matters only for a number such as `1,200`, which has two readings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
    /// Nothing has shown it. A point is then taken for it, but a comma is not.
    Unseen,
    /// There are signs of both.
    Unclear,
}

/// What a field says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// It is finite.
    Number(f64),
    /// A number, with its mark read as the decimal one or as the one between thousands.
    Ambiguous(f64, f64),
    Missing,
    Text,
}

impl Reading {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number(_) | Self::Ambiguous(..))
    }
}

impl Mark {
    /// The number in a field, if it is written in the usual way for this mark.
    #[inline]
    pub fn usual_number(self, field: &[u8]) -> Option<f64> {
        const MAX_BYTES: usize = 32;

        let number: f64 = match self {
            Self::Point | Self::Unseen => fast_float2::parse(field).ok()?,
            Self::Comma if field.len() <= MAX_BYTES => {
                let mut swapped = [0; MAX_BYTES];
                for (target, &byte) in swapped.iter_mut().zip(field) {
                    *target = if matches!(byte, b'.' | b',') { byte ^ b'.' ^ b',' } else { byte };
                }
                fast_float2::parse(&swapped[..field.len()]).ok()?
            }
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    pub fn read(self, field: &[u8]) -> Reading {
        if let Some(number) = self.usual_number(field) {
            return Reading::Number(number);
        }
        match Spelling::of(field) {
            Some(Spelling::Clear { number, .. }) => Reading::Number(number),
            Some(Spelling::Either { mark, as_decimal, as_thousands }) => match (self, mark) {
                (Self::Unseen, Self::Point) => Reading::Number(as_decimal),
                (Self::Unseen | Self::Unclear, _) => Reading::Ambiguous(as_decimal, as_thousands),
                _ => Reading::Number(if self == mark { as_decimal } else { as_thousands }),
            },
            None if is_missing(field) => Reading::Missing,
            None => Reading::Text,
        }
    }
}

/// Whether a field is one of the usual ways to write that there is no value.
pub(super) fn is_missing(field: &[u8]) -> bool {
    ["", "?", "na", "n/a", "#n/a", "nan", "null"].iter().any(|word| field.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a field is a number under some decimal mark.
pub(super) fn is_number(field: &[u8]) -> bool {
    Mark::Unseen.read(field).is_numeric()
}

/// What a number shows by itself.
enum Spelling {
    /// `mark` is `None` if it shows no decimal mark.
    Clear { number: f64, mark: Option<Mark> },
    /// Its only mark has three digits after it.
    Either { mark: Mark, as_decimal: f64, as_thousands: f64 },
}

impl Spelling {
    fn of(field: &[u8]) -> Option<Self> {
        if !field.iter().any(u8::is_ascii_digit) {
            return None;
        }
        let text = text::to_string(field);
        let (digits, divisor) = without_signs(&text)?;
        let value = |digits: &str| {
            fast_float2::parse(digits).ok().map(|value: f64| value / divisor).filter(|value| value.is_finite())
        };

        let Some(position) = digits.rfind(MARKS) else {
            return Some(Self::Clear { number: value(digits).or_else(|| value(&ungrouped(digits)?))?, mark: None });
        };
        let (whole, fraction) = (&digits[..position], &digits[position + 1..]);
        let character = digits[position..].chars().next()?;
        let (mark, other) = if character == '.' { (Mark::Point, Mark::Comma) } else { (Mark::Comma, Mark::Point) };
        let as_decimal = ungrouped(whole).filter(|_| !whole.contains(character) && !fraction.is_empty());
        let as_decimal = as_decimal.and_then(|whole| value(&format!("{whole}.{fraction}")));
        match (as_decimal, ungrouped(digits).and_then(|digits| value(&digits))) {
            (Some(as_decimal), Some(as_thousands)) => Some(Self::Either { mark, as_decimal, as_thousands }),
            (Some(number), None) => Some(Self::Clear { number, mark: Some(mark) }),
            (None, Some(number)) => Some(Self::Clear { number, mark: Some(other) }),
            (None, None) => None,
        }
    }
}

/// The digits and marks of a number, and what they are divided by for its sign and its per cent sign.
fn without_signs(text: &str) -> Option<(&str, f64)> {
    let is_decoration = |character: char| character.is_whitespace() || CURRENCIES.contains(&character);
    let (text, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let text = text.trim_matches(is_decoration);
    let (text, sign) = match text.strip_prefix(MINUS_SIGNS) {
        Some(magnitude) => (magnitude, -1.0),
        None => (text.strip_prefix('+').unwrap_or(text), 1.0),
    };
    let digits = text.trim_start_matches(CURRENCIES);
    digits.starts_with(|first: char| first.is_ascii_digit() || MARKS.contains(&first)).then_some((digits, sign * scale))
}

/// The digits of a whole number, which may stand in groups of three with one kind of separator.
fn ungrouped(text: &str) -> Option<String> {
    let Some(separator) = text.chars().find(|character| !character.is_ascii_digit()) else {
        return Some(text.to_owned());
    };
    let mut groups = text.split(separator);
    let starts_well = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let goes_on_well = groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    (THOUSANDS_SEPARATORS.contains(&separator) && starts_well && goes_on_well).then(|| text.replace(separator, ""))
}

/// What the first fields of a column show of its decimal mark.
#[derive(Clone, Copy, Default)]
pub(super) struct MarkEvidence {
    points: usize,
    commas: usize,
    has_whole_numbers: bool,
    has_ambiguous_points: bool,
    /// Such as `1.200`, which a program that writes `950` would have written as `1.2`.
    has_padded_points: bool,
    has_ambiguous_commas: bool,
}

impl MarkEvidence {
    pub fn add(&mut self, field: &[u8]) {
        match Spelling::of(field) {
            Some(Spelling::Clear { mark: None, .. }) => self.has_whole_numbers = true,
            Some(Spelling::Clear { mark: Some(Mark::Point), .. }) => self.points += 1,
            Some(Spelling::Clear { .. }) => self.commas += 1,
            Some(Spelling::Either { mark: Mark::Point, .. }) => {
                self.has_ambiguous_points = true;
                self.has_padded_points |= field.ends_with(b"0");
            }
            Some(Spelling::Either { .. }) => self.has_ambiguous_commas = true,
            None => {}
        }
    }

    /// Each column's mark: its own if it shows one, and otherwise the commoner one in the table.
    pub fn marks(columns: &[Self], separator: u8) -> Vec<Mark> {
        let points: usize = columns.iter().map(|column| column.points).sum();
        let commas: usize = columns.iter().map(|column| column.commas).sum();
        let mark_of = |column: &Self| match (column.points, column.commas) {
            (1.., 0) => Mark::Point,
            (0, 1..) => Mark::Comma,
            (1.., 1..) => Mark::Unclear,
            _ if points > commas => Mark::Point,
            _ if commas > points => Mark::Comma,
            _ => column.mark_without_evidence(separator),
        };
        columns.iter().map(mark_of).collect()
    }

    /// Semicolons mostly separate the fields where the comma is the decimal mark.
    fn mark_without_evidence(&self, separator: u8) -> Mark {
        let has_semicolons = separator == b';';
        if self.has_whole_numbers && (self.has_padded_points || (self.has_ambiguous_points && has_semicolons)) {
            Mark::Unclear
        } else if has_semicolons && self.has_ambiguous_commas && !self.has_whole_numbers && !self.has_ambiguous_points {
            Mark::Comma
        } else {
            Mark::Unseen
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clear_number_reads_the_same_under_every_mark() {
        for (text, number) in [
            ("-12", -12.0),
            ("0,125", 0.125),
            ("1234.567", 1234.567),
            ("1,5E-03", 0.0015),
            ("\u{2212}1.234,5", -1234.5),
            ("1,234,567", 1_234_567.0),
            ("1'234.50", 1234.5),
            ("12\u{202f}345", 12345.0),
            ("-$1,200.25", -1200.25),
            ("7,5 €", 7.5),
            ("12.5%", 0.125),
        ] {
            for mark in [Mark::Point, Mark::Comma, Mark::Unseen, Mark::Unclear] {
                assert_eq!(mark.read(text.as_bytes()), Reading::Number(number), "{text}");
            }
        }
    }

    #[test]
    fn three_digits_after_a_lone_mark_go_by_the_column() {
        let readings = |text: &str| [Mark::Point, Mark::Comma, Mark::Unseen].map(|mark| mark.read(text.as_bytes()));
        let (small, large) = (Reading::Number(1.2), Reading::Number(1200.0));
        assert_eq!(readings("1.200"), [small, large, small]);
        assert_eq!(readings("1,200"), [large, small, Reading::Ambiguous(1.2, 1200.0)]);
    }

    #[test]
    fn dates_lists_and_infinity_are_text() {
        for text in ["01.02.2024", "1,2,3", "12:30", "1 2", "inf", "1e999", "--1", "$", "1.2.3", "3-4"] {
            assert_eq!(Mark::Comma.read(text.as_bytes()), Reading::Text, "{text}");
        }
    }
}

//! What a caller knows about a table.

use super::Format;
use crate::{
    Result,
    error::{ensure, error},
};

/// How to read a table. What is left out is guessed.
///
/// A column goes by its name, or by its number from 1. A list of columns has commas between them, and may have ranges
/// such as `2-5`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TableOptions {
    /// The column to learn: the class, or the number of a regression.
    pub label: Option<String>,
    /// The list of the only columns to use as features.
    pub columns: Option<String>,
    /// The list of the columns to leave out.
    pub ignore: Option<String>,
    /// The list of the columns that hold categories, even where those look like numbers.
    pub text: Option<String>,
    /// The list of the columns that must hold numbers.
    pub numbers: Option<String>,
    /// One more way to write that a value is missing.
    pub missing: Option<String>,
    /// What separates the fields. A blank stands for any run of blanks and tabs.
    pub separator: Option<char>,
    /// The decimal mark, a point or a comma. The other one may separate thousands.
    pub decimal: Option<char>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// Whether double quotes enclose fields.
    pub quotes: Option<bool>,
    /// The number of lines above the table.
    pub skip_lines: Option<usize>,
    /// Keeps the rows that look like a comment, a title, a total or a footnote.
    pub keep_rows: bool,
    #[doc(hidden)]
    pub format: Option<Format>,
    /// A model takes one column, and its training table had no blanks between fields.
    #[doc(hidden)]
    pub may_be_one_column: bool,
    /// For files of our own, whose first row may be 0, 1, 2.
    #[doc(hidden)]
    pub has_no_numbered_header: bool,
}

impl TableOptions {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(separator) = self.separator {
            let is_usable = separator == '\t' || (matches!(separator, ' '..='~') && separator != '"');
            ensure!(is_usable, InvalidArgument, "the separator is {separator:?}, but must be a tab or printable ASCII");
        }
        if let Some(mark) = self.decimal {
            ensure!(matches!(mark, '.' | ','), InvalidArgument, "the decimal mark is {mark:?}, but must be '.' or ','");
        }
        Ok(())
    }

    /// A character as the bindings give it, with 0 for a guess.
    pub(crate) fn character(code: i32) -> Result<Option<char>> {
        let byte = u8::try_from(code).map_err(|_| error!(InvalidArgument, "the character {code} is not ASCII"))?;
        Ok((byte != 0).then_some(byte.into()))
    }

    /// An answer as the bindings give it: 0 for a guess, 1 for yes and 2 for no.
    pub(crate) fn answer(code: i32) -> Result<Option<bool>> {
        ensure!((0..=2).contains(&code), InvalidArgument, "an answer is {code}, but must be 0 to 2");
        Ok((code != 0).then_some(code == 1))
    }

    /// The lists of columns, and the label.
    pub(super) fn named_columns(&self) -> impl Iterator<Item = &str> {
        [&self.label, &self.columns, &self.ignore, &self.text, &self.numbers].into_iter().filter_map(Option::as_deref)
    }
}

//! The flags that overrule the guesses about a table, for every command that reads one.

use std::path::Path;

use kernwerk::{
    Result,
    io::Source,
    table::{Format, Table, TableOptions},
};

use crate::invocation::Invocation;

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    Csv,
    Arff,
    Npy,
    Libsvm,
    Raw,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DecimalMark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

/// How a table is written.
#[derive(clap::Args)]
#[command(next_help_heading = "Tables")]
pub struct LayoutFlags {
    /// The file's format [default: by its first bytes]
    #[arg(long)]
    format: Option<FormatName>,
    /// What separates the fields: a character, tab or blank [default: guessed]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_separator)]
    separator: Option<char>,
    /// The decimal mark [default: guessed]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The first row names the columns [default: guessed]
    #[arg(long)]
    header: bool,
    /// It does not
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// Double quotes enclose fields, even one that seems to hold rows
    #[arg(long)]
    quotes: bool,
    /// Double quotes are plain text
    #[arg(long, conflicts_with = "quotes")]
    no_quotes: bool,
    /// The number of lines above the table [default: guessed]
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,
    /// Keep the rows that look like a comment, a title, a total or a footnote
    #[arg(long)]
    keep_rows: bool,
    /// One more way to write a missing value, besides nothing, ?, NA, N/A, NaN and null
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    na: Option<String>,
}

/// Which columns of a table count. Each takes names or numbers from 1, as in `age,3,5-9`.
#[derive(clap::Args)]
#[command(next_help_heading = "Tables")]
pub struct ColumnFlags {
    /// Use only these columns: names or numbers from 1, as in age,3,5-9
    #[arg(long, value_name = "COLUMNS", allow_hyphen_values = true)]
    columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "COLUMNS", allow_hyphen_values = true)]
    ignore: Vec<String>,
    /// These columns hold text or codes [default: guessed]
    #[arg(long, value_name = "COLUMNS", allow_hyphen_values = true)]
    text: Vec<String>,
    /// These columns hold numbers [default: guessed]
    #[arg(long, value_name = "COLUMNS", allow_hyphen_values = true)]
    numbers: Vec<String>,
}

fn parse_separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "blank" | "space" => Ok(' '),
        _ => text.parse().map_err(|_| "expected one character, tab or blank"),
    }
}

/// What a pair of opposite flags says.
fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

impl LayoutFlags {
    pub fn options(&self) -> TableOptions {
        let mut options = TableOptions::default();
        options.format = self.format.map(|name| match name {
            FormatName::Csv => Format::Delimited,
            FormatName::Arff => Format::Arff,
            FormatName::Npy => Format::Npy,
            FormatName::Libsvm => Format::Libsvm,
            FormatName::Raw => Format::Binary,
        });
        options.separator = self.separator;
        options.decimal = self.decimal.map(|mark| match mark {
            DecimalMark::Point => '.',
            DecimalMark::Comma => ',',
        });
        options.header = either(self.header, self.no_header);
        options.quotes = either(self.quotes, self.no_quotes);
        options.skip_lines = self.skip_lines;
        options.keep_rows = self.keep_rows;
        options.missing = self.na.clone();
        options
    }
}

impl ColumnFlags {
    /// These flags with those of the `layout`.
    pub fn options(&self, layout: &LayoutFlags) -> TableOptions {
        let joined = |lists: &[String]| (!lists.is_empty()).then(|| lists.join(","));
        let mut options = layout.options();
        options.columns = joined(&self.columns);
        options.ignore = joined(&self.ignore);
        options.text = joined(&self.text);
        options.numbers = joined(&self.numbers);
        options
    }
}

/// Opens a file or stdin, and unpacks it.
pub fn open(path: &Path) -> Result<Source> {
    Source::open(path)?.unpacked()
}

/// Reads a table, timed as `read`.
pub fn read(source: Source, options: &TableOptions, invocation: &Invocation<'_>) -> Result<Table> {
    invocation.stats.read(|| Table::from_source(source, options, &invocation.run))
}

//! The range file of `svm-scale`, which records a [`Scaling`]. The first three lines are there only for scaled labels.
//!
//! ```text
//! y
//! LOWER UPPER
//! MIN MAX
//! x
//! LOWER UPPER
//! INDEX MIN MAX
//! ...
//! ```

use std::{
    io::{self, Write},
    path::Path,
};

use super::{
    line::{MAX_INDEX, shown_word, why_not_a_number},
    number::{General, parse_number},
    scaling::{FeatureRange, Interval, LabelScaling, Scaling},
    source::BadLine,
};
use crate::{Result, io::text, runtime::memory};

const MEMORY_PER_BYTE: usize = 24;

impl Scaling {
    /// Reads a range file.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = text::read(path)?;
        // A line of a few bytes is held as a slice and as a range, in vectors that grow by doubling.
        memory::expect(MEMORY_PER_BYTE * bytes.len())?;
        parse(&text::to_string(&bytes)).map_err(|bad| bad.in_source(path.display()))
    }

    /// Writes the range file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let ends = |Interval { low, high }| format!("{} {}", General::full(low), General::full(high));
        if let Some(labels) = self.labels {
            writeln!(out, "y\n{}\n{}", ends(labels.target), ends(labels.range))?;
        }
        writeln!(out, "x\n{}", ends(self.target))?;
        for feature in &self.features {
            writeln!(out, "{} {}", feature.index, ends(feature.range))?;
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Scaling, BadLine> {
    let mut lines = Lines::new(text);
    let mut labels = None;
    if lines.take_heading("y") {
        let target = lines.take_interval("the labels' limits")?;
        let range = lines.take_interval("the labels' range")?;
        labels = Some(LabelScaling { range, target });
    }

    if !lines.take_heading("x") {
        return Err(lines.bad("expected the line 'x' of a range file".into()));
    }
    let target = lines.take_interval("the features' limits")?;

    let mut features = Vec::new();
    let mut min_index = 0.0;
    while !lines.is_done() {
        let [index, low, high] = lines.numbers("INDEX MIN MAX")?;
        if index.fract() != 0.0 || !(min_index..=MAX_INDEX as f64).contains(&index) {
            return Err(lines.bad("the indices must be whole numbers in ascending order".into()));
        }
        features.push(FeatureRange { index: index as u32, range: Interval { low, high } });
        min_index = index + 1.0;
        lines.advance();
    }
    Ok(Scaling { target, features, labels })
}

/// A line without its comment and the blanks around it.
struct NumberedLine<'a> {
    number: usize,
    content: &'a str,
}

/// The lines of a small file that hold something, with a cursor.
struct Lines<'a> {
    lines: Vec<NumberedLine<'a>>,
    cursor: usize,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let content = line.split('#').next().unwrap_or_default().trim();
            if !content.is_empty() {
                lines.push(NumberedLine { number, content });
            }
        }
        Self { lines, cursor: 0 }
    }

    fn is_done(&self) -> bool {
        self.cursor == self.lines.len()
    }

    fn current(&self) -> &'a str {
        self.lines.get(self.cursor).map_or("", |line| line.content)
    }

    fn advance(&mut self) {
        self.cursor += 1;
    }

    /// An error at the current line, or at the last one if the file has ended.
    fn bad(&self, cause: String) -> BadLine {
        let line = self.lines.get(self.cursor).or(self.lines.last());
        BadLine { line: line.map_or(1, |line| line.number), cause }
    }

    /// Advances if the current line is `heading`, and says whether it was.
    fn take_heading(&mut self, heading: &str) -> bool {
        let found = self.current() == heading;
        if found {
            self.advance();
        }
        found
    }

    fn take_interval(&mut self, what: &str) -> Result<Interval, BadLine> {
        let [low, high] = self.numbers(what)?;
        self.advance();
        Ok(Interval { low, high })
    }

    /// The numbers on the current line, which a message calls `what`.
    fn numbers<const N: usize>(&self, what: &str) -> Result<[f64; N], BadLine> {
        let mut numbers = Vec::new();
        for word in self.current().split_whitespace() {
            match parse_number(word.as_bytes()) {
                Some(number) if number.is_finite() => numbers.push(number),
                _ => return Err(self.bad(format!("'{}' {}", shown_word(word), why_not_a_number(word)))),
            }
        }
        numbers.try_into().map_err(|_| self.bad(format!("expected {what}: {N} numbers")))
    }
}

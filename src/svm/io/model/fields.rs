//! The `KEY VALUE...` lines of a model's header, with errors that name their line.

use std::collections::HashMap;

use crate::svm::io::{
    line::{shown_word, why_not_a_number},
    number::parse_number,
    source::BadLine,
};

/// Starts a model that LIBSVM cannot express. LIBSVM stops at a key that it does not know.
pub(super) const EXTENSION_KEY: &str = "kernwerk_model";
pub(super) const FIRST_VERSION: u32 = 1;
/// Adds the line with this key, whose value is JSON.
pub(super) const TABLE_VERSION: u32 = 2;
pub(super) const TABLE_KEY: &str = "preparation";

const KEYS: [&str; 16] = [
    EXTENSION_KEY,
    TABLE_KEY,
    "svm_type",
    "kernel_type",
    "multiclass",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "probA",
    "probB",
    "prob_density_marks",
    "nr_sv",
];

/// A kind of value in the header.
pub(super) trait Value: Sized {
    /// The value, or the end of a sentence that says why the word is none.
    fn parse(word: &str) -> Result<Self, &'static str>;
}

impl Value for f64 {
    fn parse(word: &str) -> Result<Self, &'static str> {
        let value = parse_number(word.as_bytes()).filter(|value| value.is_finite());
        value.ok_or_else(|| why_not_a_number(word))
    }
}

/// LIBSVM writes an infinite rho for a function that has one answer for every row, as one-class has with nu = 1.
pub(super) struct Rho(pub f64);

impl Value for Rho {
    fn parse(word: &str) -> Result<Self, &'static str> {
        let value = parse_number(word.as_bytes()).filter(|value| !value.is_nan());
        value.map(Self).ok_or_else(|| why_not_a_number(word))
    }
}

impl Value for i32 {
    fn parse(word: &str) -> Result<Self, &'static str> {
        word.parse().map_err(|_| "is not a whole number of 32 bits")
    }
}

impl Value for usize {
    fn parse(word: &str) -> Result<Self, &'static str> {
        word.parse().map_err(|_| "is not a count")
    }
}

/// One line of the header, without its key.
struct Field<'a> {
    line: usize,
    values: &'a str,
}

pub(super) struct Fields<'a> {
    by_key: HashMap<&'a str, Field<'a>>,
    /// The bytes and lines up to the end of the `SV` line.
    pub bytes: usize,
    pub lines: usize,
}

impl<'a> Fields<'a> {
    /// Reads the lines up to `SV`.
    pub fn split(text: &'a [u8]) -> Result<Self, BadLine> {
        let mut fields = Self { by_key: HashMap::new(), bytes: 0, lines: 0 };
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            fields.bytes += line.len();
            fields.lines += 1;

            let has_users_text = line.starts_with(TABLE_KEY.as_bytes());
            let before_comment = line.split(|&byte| byte == b'#' && !has_users_text).next().unwrap_or_default();
            let Ok(content) = str::from_utf8(before_comment).map(str::trim) else {
                return Err(BadLine { line: fields.lines, cause: "this is not the text of an SVM model".into() });
            };
            let (key, values) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
            match key {
                "" => {}
                "SV" => return Ok(fields),
                _ => fields.insert(key, values.trim()).map_err(|cause| BadLine { line: fields.lines, cause })?,
            }
        }
        let cause = "the model is cut short: it ends before its SV line".into();
        Err(BadLine { line: fields.lines.max(1), cause })
    }

    /// Adds the line that was counted last, or says what is wrong with it.
    fn insert(&mut self, key: &'a str, values: &'a str) -> Result<(), String> {
        if key == EXTENSION_KEY && !matches!(values.parse(), Ok(FIRST_VERSION | TABLE_VERSION)) {
            let found = shown_word(values);
            return Err(format!(
                "this release reads versions {FIRST_VERSION} and {TABLE_VERSION} of the model format, not '{found}'"
            ));
        }
        if !KEYS.contains(&key) {
            return Err(format!("'{}' does not belong in the header of an SVM model", shown_word(key)));
        }
        if self.has(key) {
            return Err(format!("{key} appears twice"));
        }
        self.by_key.insert(key, Field { line: self.lines, values });
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// All that follows `key` on its line.
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.by_key.get(key).map(|field| field.values)
    }

    /// An error at the line of `key`, or at the end of the header if there is no such line.
    pub fn bad(&self, key: &str, cause: String) -> BadLine {
        let line = self.by_key.get(key).map_or(self.lines, |field| field.line);
        BadLine { line, cause }
    }

    fn words(&self, key: &str, count: usize) -> Result<Vec<&'a str>, BadLine> {
        let Some(field) = self.by_key.get(key) else {
            return Err(self.bad(key, format!("the header has no {key} line")));
        };
        let words: Vec<_> = field.values.split_whitespace().collect();
        if words.len() != count {
            return Err(self.bad(key, format!("{key} has {} values and needs {count}", words.len())));
        }
        Ok(words)
    }

    /// The values of `key`, which must be `count` in number.
    pub fn list<T: Value>(&self, key: &str, count: usize) -> Result<Vec<T>, BadLine> {
        let parse = |word| T::parse(word).map_err(|why| self.bad(key, format!("{key} '{}' {why}", shown_word(word))));
        self.words(key, count)?.into_iter().map(parse).collect()
    }

    /// Like [`list`](Self::list), and empty if the header has no such line.
    pub fn optional_list<T: Value>(&self, key: &str, count: usize) -> Result<Vec<T>, BadLine> {
        if self.has(key) { self.list(key, count) } else { Ok(Vec::new()) }
    }

    /// The only value of `key`.
    pub fn value<T: Value>(&self, key: &str) -> Result<T, BadLine> {
        Ok(self.list(key, 1)?.remove(0))
    }

    /// What the only value of `key` stands for among `names`.
    pub fn choice<T: Copy>(&self, key: &str, names: &[(&str, T)]) -> Result<T, BadLine> {
        let word = self.words(key, 1)?[0];
        match names.iter().find(|(name, _)| *name == word) {
            Some(&(_, value)) => Ok(value),
            None => Err(self.bad(key, format!("unknown {key} '{}'", shown_word(word)))),
        }
    }
}

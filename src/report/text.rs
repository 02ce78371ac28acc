//! A report for people, and as JSON.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{ClassScores, Metric, Report};
use crate::{
    Result,
    io::{json, svg::shorten, text::on_one_line},
};

/// A larger confusion matrix is too wide to read, and only the JSON has it.
const MAX_CLASSES_OF_MATRIX: usize = 30;
const MAX_NAME_CHARACTERS: usize = 24;
const SIGNIFICANT_DIGITS: i32 = 5;

impl Report {
    /// The figures as one JSON object. One that is not defined is `null`.
    pub fn to_json(&self) -> Result<String> {
        Ok(String::from_utf8(json::append(Vec::new(), &AsJson(self))?).expect("JSON is UTF-8"))
    }

    fn write_classes(&self, out: &mut Formatter) -> fmt::Result {
        let names: Vec<_> =
            self.classes.iter().map(|class| shorten(&on_one_line(&class.name), MAX_NAME_CHARACTERS)).collect();
        let width = names.iter().map(|name| name.chars().count()).fold("class".len(), usize::max);
        writeln!(out, "\n{:width$}  precision  recall      F1     AUC     rows", "class")?;
        for (name, &ClassScores { precision, recall, f1, auc, rows, .. }) in names.iter().zip(&self.classes) {
            writeln!(out, "{name:width$}  {precision:9.4}  {recall:6.4}  {f1:6.4}  {:>6}  {rows:7}", share(auc))?;
        }
        if names.len() > MAX_CLASSES_OF_MATRIX {
            return Ok(());
        }

        let digits = self.confusion.iter().max().map_or(1, |count| count.to_string().len());
        let widths: Vec<_> = names.iter().map(|name| name.chars().count().max(digits)).collect();
        write!(out, "\nconfusion matrix: true classes down, predicted ones across\n{:width$}", "")?;
        names.iter().zip(&widths).try_for_each(|(name, &width)| write!(out, "  {name:>width$}"))?;
        for (name, counts) in names.iter().zip(self.confusion.chunks(names.len())) {
            write!(out, "\n{name:width$}")?;
            counts.iter().zip(&widths).try_for_each(|(count, &width)| write!(out, "  {count:width$}"))?;
        }
        writeln!(out)
    }
}

impl Metric {
    /// A value of this metric, with the digits that matter.
    #[doc(hidden)]
    pub fn format(self, value: f64) -> String {
        if !self.is_error() || !value.is_normal() {
            return share(value);
        }
        let decimals = (SIGNIFICANT_DIGITS - 1 - value.log10().floor() as i32).max(0) as usize;
        format!("{value:.decimals$}")
    }
}

fn share(value: f64) -> String {
    if value.is_nan() { "-".to_owned() } else { format!("{value:.4}") }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{:<18} {}", "rows", self.rows)?;
        for &(metric, value) in &self.values {
            let is_mean = matches!(metric, Metric::Precision | Metric::Recall | Metric::F1 | Metric::Auc);
            let name = format!("{}{}", if is_mean { "mean " } else { "" }, metric.name());
            writeln!(out, "{name:<18} {}", metric.format(value))?;
        }
        if self.classes.is_empty() { Ok(()) } else { self.write_classes(out) }
    }
}

struct AsJson<'a>(&'a Report);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Report { rows, values, classes, confusion } = self.0;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("rows", rows)?;
        for (metric, value) in values {
            object.serialize_entry(&metric.name().to_lowercase().replace(' ', "_"), value)?;
        }
        if !classes.is_empty() {
            object.serialize_entry("classes", classes)?;
            object.serialize_entry("confusion", &confusion.chunks(classes.len()).collect::<Vec<_>>())?;
        }
        object.end()
    }
}

//! The steps that turn a table's columns into features. A model keeps them, so their fields are part of its format.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    columns::{Column, Columns},
    training_table::TrainingTable,
};
use crate::{
    Result,
    error::ensure,
    runtime::{Polled, memory},
    svm::{SparseRows, numbered, rows::Entry},
    table::{Categories, Category, Schema},
};

const ROWS_PER_POLL: usize = 4096;

/// How a column of numbers is scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// To the mean 0 and the standard deviation 1.
    Standard,
    /// To run from 0 to 1.
    Range,
    /// Not at all.
    None,
}

numbered!(Scale, "scale": Standard, Range, None);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    /// One feature: `(value - origin) / scale`, with the `mean` for a missing value.
    Number { mean: f64, origin: f64, scale: f64 },
    /// A feature for each category, which is 1 in its rows. That of missing values has the empty name.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::svm) struct Preparation {
    pub schema: Schema,
    /// One for each feature column. Their features are numbered from 1, in this order.
    steps: Vec<Step>,
    /// A feature below 0 becomes 0, since a chi-square kernel takes none.
    clips_at_zero: bool,
    /// The name of each label.
    pub classes: Vec<String>,
}

impl Preparation {
    /// Fits the steps to the `training` rows of `table`.
    pub(super) fn fit(
        table: &TrainingTable,
        training: &[u32],
        scale: Scale,
        is_chi_square: bool,
        workers: Polled,
    ) -> Result<Self> {
        let columns = &table.columns;
        let steps = workers.map(columns.columns.len(), |position| match &columns.columns[position] {
            Column::Numbers(index) => {
                let values = memory::collect(training.iter().map(|&row| columns.numbers(row as usize)[*index]))?;
                fit_numbers(&values, scale).map_err(|error| error.at(table.schema.name(position)))
            }
            Column::Text(categories) => fit_categories(categories, training),
        })?;
        memory::expect(
            table.schema.names.iter().chain(&table.classes).map(|name| name.len() + size_of::<String>()).sum(),
        )?;
        let clips_at_zero = is_chi_square && scale == Scale::Range;
        Ok(Self { schema: table.schema.clone(), steps, clips_at_zero, classes: table.classes.clone() })
    }

    /// For one that was read from the file of a model with these `labels`.
    pub fn check(&self, labels: &[i32]) -> Result<()> {
        self.schema.check()?;
        let can_divide = |step: &Step| !matches!(step, Step::Number { scale, .. } if *scale <= 0.0);
        ensure!(
            self.steps.len() == self.schema.features.len() && self.steps.iter().all(can_divide),
            InvalidData,
            "its steps are damaged"
        );
        let has_name = |&label: &i32| usize::try_from(label).is_ok_and(|label| label < self.classes.len());
        ensure!(labels.iter().all(has_name), InvalidData, "a label has no name");
        Ok(())
    }

    /// For each feature column, its categories, or `None` if it holds numbers.
    pub fn categories(&self) -> impl Iterator<Item = Option<&[String]>> {
        self.steps.iter().map(|step| match step {
            Step::Number { .. } => None,
            Step::Categories(names) => Some(&names[..]),
        })
    }

    pub fn feature_count(&self) -> usize {
        self.categories().map(|categories| categories.map_or(1, <[String]>::len)).sum()
    }

    /// The name of each feature: that of its column, with `=` and the category if it has one.
    pub fn feature_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (position, categories) in self.categories().enumerate() {
            let column = self.schema.name(position);
            let Some(categories) = categories else {
                memory::push(&mut names, column.to_owned())?;
                continue;
            };
            for category in categories {
                memory::count_small(column.len() + category.len())?;
                memory::push(&mut names, format!("{column}={}", if category.is_empty() { "?" } else { category }))?;
            }
        }
        Ok(names)
    }

    /// The features of all rows. Also counts, for each column, the rows with a category that training did not see.
    pub(super) fn apply(&self, columns: &Columns, workers: Polled) -> Result<(SparseRows, Vec<usize>)> {
        let mut next_feature = 1;
        let mut features = memory::with_capacity(self.steps.len())?;
        for (categories, column) in self.categories().zip(&columns.columns) {
            features.push(match (categories, column) {
                (Some(known), Column::Text(found)) => features_of_categories(known, found, next_feature)?,
                _ => vec![Some(next_feature)],
            });
            next_feature += categories.map_or(1, <[String]>::len) as u32;
        }

        let mut rows = SparseRows::default();
        let mut unseen = memory::zeroed(self.steps.len())?;
        let mut entries = memory::with_capacity(self.steps.len())?;
        for row in 0..columns.rows {
            if row.is_multiple_of(ROWS_PER_POLL) {
                workers.poll()?;
            }
            entries.clear();
            for (position, (step, column)) in self.steps.iter().zip(&columns.columns).enumerate() {
                let (feature, value) = match (step, column) {
                    (&Step::Number { mean, origin, scale }, Column::Numbers(index)) => {
                        let value = columns.numbers(row)[*index];
                        (features[position][0], (if value.is_nan() { mean } else { value } - origin) / scale)
                    }
                    (_, Column::Text(categories)) => (features[position][categories.cells[row] as usize], 1.0),
                    (Step::Categories(_), Column::Numbers(_)) => unreachable!("columns are read as their steps say"),
                };
                match feature {
                    Some(index) => {
                        entries.push(Entry { index, value: if self.clips_at_zero { value.max(0.0) } else { value } })
                    }
                    None => unseen[position] += 1,
                }
            }
            rows.push(&entries)?;
        }
        Ok((rows, unseen))
    }

    /// scikit-learn's "scale". LIBSVM's 1 / features would be far too small where most features are a rare category.
    pub(super) fn default_gamma(&self, rows: &SparseRows, training: &[u32]) -> f64 {
        let features = self.feature_count() as f64;
        let cells = features * training.len() as f64;
        let values = || training.iter().flat_map(|&row| rows.row(row as usize).1);
        let variance =
            values().map(|value| value * value).sum::<f64>() / cells - (values().sum::<f64>() / cells).powi(2);
        let gamma = 1.0 / (features * variance);
        if gamma.is_normal() && gamma > 0.0 { gamma } else { 1.0 / features }
    }
}

pub(super) fn mean_and_deviation(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count().max(1) as f64;
    // Equal values then have exactly their mean, and no deviation.
    let first = values.clone().next().unwrap_or(0.0);
    let mean = first + values.clone().map(|value| value - first).sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

fn fit_numbers(values: &[f64], scale: Scale) -> Result<Step> {
    let (mean, _) = mean_and_deviation(values.iter().copied().filter(|value| !value.is_nan()));
    let filled = values.iter().map(|&value| if value.is_nan() { mean } else { value });
    let (origin, spread) = match scale {
        Scale::Standard => (mean, mean_and_deviation(filled).1),
        Scale::Range => {
            let least = filled.clone().fold(f64::INFINITY, f64::min);
            (least, filled.fold(f64::NEG_INFINITY, f64::max) - least)
        }
        Scale::None => (0.0, 1.0),
    };
    ensure!((mean + spread).is_finite(), InvalidData, "its numbers are too large to scale");
    Ok(Step::Number { mean, origin, scale: if spread > 0.0 { spread } else { 1.0 } })
}

fn name_of(category: &Category) -> &str {
    if category.is_missing() { "" } else { &category.key }
}

fn fit_categories(categories: &Categories, training: &[u32]) -> Result<Step> {
    let mut occurs = memory::filled(categories.values.len(), false)?;
    training.iter().for_each(|&row| occurs[categories.cells[row as usize] as usize] = true);
    let mut names = Vec::new();
    for (category, _) in categories.values.iter().zip(occurs).filter(|(_, occurs)| *occurs) {
        memory::count_small(category.key.len())?;
        memory::push(&mut names, name_of(category).to_owned())?;
    }
    names.sort_unstable();
    names.dedup();
    Ok(Step::Categories(names))
}

/// For each category that was `found`, its feature if it is among those `known`.
fn features_of_categories(known: &[String], found: &Categories, first_feature: u32) -> Result<Vec<Option<u32>>> {
    let mut by_name = HashMap::default();
    for (name, feature) in known.iter().zip(first_feature..) {
        memory::reserve_entry(&mut by_name)?;
        by_name.insert(name.as_str(), feature);
    }
    memory::collect(found.values.iter().map(|category| by_name.get(name_of(category)).copied()))
}

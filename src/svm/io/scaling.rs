//! Linear scaling of features and labels, as `svm-scale` does it.

use std::io::{self, Write};

use super::{
    data::Data,
    number::General,
    output::{MAX_NUMBER_BYTES, push_index, write_lines},
};
use crate::{
    Result,
    error::ensure,
    runtime::{Workers, memory},
    svm::{SparseRows, rows::Entry},
};

/// The values from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// One that a range can be stretched over.
    pub fn limits(low: f64, high: f64) -> Result<Self> {
        let are_usable = low < high && (high - low).is_finite();
        ensure!(
            are_usable,
            InvalidArgument,
            "the limits {low} and {high} must be finite, and the lower below the upper"
        );
        Ok(Self { low, high })
    }

    fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    fn is_one_value(self) -> bool {
        self.low == self.high
    }

    /// Where `value` lands when this interval is stretched over `target`. The ends are exact.
    fn map(self, value: f64, target: Self) -> f64 {
        if value == self.low {
            target.low
        } else if value == self.high {
            target.high
        } else {
            target.low + (target.high - target.low) * (value - self.low) / (self.high - self.low)
        }
    }
}

/// The least and the greatest value of a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FeatureRange {
    pub index: u32,
    pub range: Interval,
}

/// The labels' own range, and what it is stretched over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LabelScaling {
    pub range: Interval,
    pub target: Interval,
}

/// How to scale each feature, and perhaps the labels. `range_file.rs` reads and writes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// What each feature's range is stretched over.
    pub(super) target: Interval,
    /// In order of index. A feature that is not listed, or has one value, is dropped.
    pub(super) features: Vec<FeatureRange>,
    pub(super) labels: Option<LabelScaling>,
}

impl Scaling {
    /// The scaling that stretches each feature of `data` over `target`.
    pub fn fit(data: &Data, target: Interval) -> Result<Self> {
        Ok(Self { target, features: varying_features(data)?, labels: None })
    }

    /// As the bindings give it: `label_limits` that are equal leave the labels as they are.
    pub(crate) fn from_limits(data: &Data, [low, high]: [f64; 2], label_limits: [f64; 2]) -> Result<Self> {
        let mut scaling = Self::fit(data, Interval::limits(low, high)?)?;
        let [low, high] = label_limits;
        if low != high {
            ensure!(!data.labels.is_empty(), InvalidArgument, "the rows have no labels to scale");
            scaling.fit_labels(data, Interval::limits(low, high)?);
        }
        Ok(scaling)
    }

    /// Also stretches the labels of `data` over `target`, unless labels are scaled already.
    pub fn fit_labels(&mut self, data: &Data, target: Interval) {
        let range = data.labels.iter().copied().fold(Interval::EMPTY, Interval::including);
        self.labels.get_or_insert(LabelScaling { range, target });
    }

    /// The features that vary in `data` but have no range here, and so are dropped.
    pub fn unknown_features(&self, data: &Data) -> Result<Vec<u32>> {
        let indices = varying_features(data)?.into_iter().map(|feature| feature.index);
        memory::collect(indices.filter(|&index| self.range_of(index).is_none()))
    }

    fn range_of(&self, index: u32) -> Option<Interval> {
        let position = self.features.binary_search_by_key(&index, |feature| feature.index).ok()?;
        Some(self.features[position].range)
    }

    fn scale_feature(&self, range: Interval, value: f64) -> f64 {
        if range.is_one_value() { 0.0 } else { range.map(value, self.target) }
    }

    fn scale_label(&self, label: f64) -> f64 {
        match self.labels {
            Some(LabelScaling { range, target }) => range.map(label, target),
            None => label,
        }
    }

    /// Scales `data`, or names the first row whose result would not be finite.
    pub fn apply<'a>(&'a self, data: &'a Data) -> Result<Scaled<'a>> {
        let scaled_zero =
            |feature: &FeatureRange| ScaledZero { index: feature.index, value: self.scale_feature(feature.range, 0.0) };
        let scaled_zeros = memory::collect(self.features.iter().map(scaled_zero).filter(|zero| zero.value != 0.0))?;
        let mut scaled = Scaled { scaling: self, data, scaled_zeros, non_zeros: 0 };

        let mut non_zeros = 0;
        for row in 0..data.rows.rows() {
            let mut is_finite = data.labels.get(row).is_none_or(|&label| self.scale_label(label).is_finite());
            scaled.for_each_entry(row, |_, value| {
                is_finite &= value.is_finite();
                non_zeros += 1;
            });
            if !is_finite {
                return Err(data.bad_row(row, "a scaled value is not finite: its range is empty or too wide"));
            }
        }
        scaled.non_zeros = non_zeros;
        Ok(scaled)
    }
}

/// The value that a feature gets in the rows that have no entry for it.
struct ScaledZero {
    index: u32,
    value: f64,
}

/// Scaled rows. They may be far denser than the data, so they are made as they are written.
pub struct Scaled<'a> {
    scaling: &'a Scaling,
    data: &'a Data,
    /// The features whose zero becomes something else, in order of index.
    scaled_zeros: Vec<ScaledZero>,
    non_zeros: usize,
}

impl Scaled<'_> {
    /// The number of entries that [`write`](Self::write) writes.
    pub fn non_zeros(&self) -> usize {
        self.non_zeros
    }

    /// Writes the rows as a data file.
    pub fn write(&self, out: &mut dyn Write, workers: Workers) -> io::Result<()> {
        let labels = &self.data.labels;
        let max_bytes = |row| MAX_NUMBER_BYTES * (1 + self.max_entries(row));
        write_lines(out, workers, labels.len(), max_bytes, |row, text| {
            General::full(self.scaling.scale_label(labels[row])).push_to(text);
            text.push(b' ');
            self.for_each_entry(row, |index, value| {
                push_index(text, index);
                General::short(value).push_to(text);
                text.push(b' ');
            });
        })
    }

    /// The rows and their labels in memory.
    pub(crate) fn to_data(&self) -> Result<Data> {
        let mut rows = SparseRows::default();
        let mut entries = Vec::new();
        for row in 0..self.data.rows.rows() {
            entries.clear();
            memory::reserve(&mut entries, self.max_entries(row))?;
            self.for_each_entry(row, |index, value| entries.push(Entry { index, value }));
            rows.push(&entries)?;
        }
        let labels = memory::collect(self.data.labels.iter().map(|&label| self.scaling.scale_label(label)))?;
        Data::of_lines(rows, labels, "the scaled rows", std::iter::empty())
    }

    fn max_entries(&self, row: usize) -> usize {
        self.scaled_zeros.len() + self.data.rows.row(row).0.len()
    }

    /// Visits the non-zeros of a scaled row in order of index, by merging its own entries with the scaled zeros.
    fn for_each_entry(&self, row: usize, mut visit: impl FnMut(u32, f64)) {
        let (indices, values) = self.data.rows.row(row);
        let mut zeros = self.scaled_zeros.iter().peekable();
        for (&index, &value) in indices.iter().zip(values) {
            while let Some(zero) = zeros.next_if(|zero| zero.index < index) {
                visit(zero.index, zero.value);
            }
            // The row's own entry takes the place of this feature's zero.
            zeros.next_if(|zero| zero.index == index);

            let Some(range) = self.scaling.range_of(index) else { continue };
            let scaled = self.scaling.scale_feature(range, value);
            if scaled != 0.0 {
                visit(index, scaled);
            }
        }
        for zero in zeros {
            visit(zero.index, zero.value);
        }
    }
}

/// The range of each feature that has more than one value. An absent entry counts as 0.
fn varying_features(data: &Data) -> Result<Vec<FeatureRange>> {
    struct Entries {
        range: Interval,
        count: usize,
    }

    let mut by_index = foldhash::HashMap::<u32, Entries>::default();
    for (&index, &value) in data.rows.indices.iter().zip(&data.rows.values) {
        memory::reserve_entry(&mut by_index)?;
        let entries = by_index.entry(index).or_insert(Entries { range: Interval::EMPTY, count: 0 });
        entries.range = entries.range.including(value);
        entries.count += 1;
    }

    let rows = data.rows.rows();
    let ranges = by_index.into_iter().map(|(index, entries)| {
        let range = if entries.count < rows { entries.range.including(0.0) } else { entries.range };
        FeatureRange { index, range }
    });
    let mut features = memory::collect(ranges.filter(|feature| !feature.range.is_one_value()))?;
    features.sort_unstable_by_key(|feature| feature.index);
    Ok(features)
}

//! Between a file's own units and those in which its points are clustered.

/// A column is moved to 0 if it lies this many times as far from there as its values lie from each other.
const MIN_OFFSET_PER_RANGE: f64 = 16.0;
/// Those of `f64`, less what adding the origin spoils.
const SIGNIFICANT_DIGITS: usize = 15;

/// A value v of a column is clustered as `(v - origin) / scale`.
#[derive(Clone, PartialEq)]
pub struct Units {
    pub(in crate::cluster::io) origins: Vec<f64>,
    pub(super) scales: Vec<f64>,
}

impl Units {
    pub fn plain(dim: usize) -> Self {
        Self { origins: vec![0.0; dim], scales: vec![1.0; dim] }
    }

    /// Those that keep the digits in which some `rows` differ, as timestamps and map coordinates do in their last.
    pub(in crate::cluster::io) fn around(rows: &[f64], dim: usize) -> Self {
        let origin_of = |column: usize| {
            let values = sorted_column(rows, dim, column);
            let Some(&median) = values.get(values.len() / 2) else { return 0.0 };
            let range = values[values.len() - 1 - values.len() / 10] - values[values.len() / 10];
            let would_be_rounded = values.iter().any(|&value| f64::from(value as f32) != value);
            if would_be_rounded && median.abs() > MIN_OFFSET_PER_RANGE * range { median } else { 0.0 }
        };
        Self { origins: (0..dim).map(origin_of).collect(), ..Self::plain(dim) }
    }

    /// A column with one value keeps its scale.
    pub(super) fn standard(spreads: &[Spread]) -> Self {
        let scale_of = |spread: &Spread| if spread.deviation() > 0.0 { spread.deviation() } else { 1.0 };
        Self { origins: spreads.iter().map(Spread::mean).collect(), scales: spreads.iter().map(scale_of).collect() }
    }

    pub fn dim(&self) -> usize {
        self.origins.len()
    }

    #[inline]
    pub(in crate::cluster::io) fn coordinate(&self, column: usize, value: f64) -> f32 {
        ((value - self.origins[column]) / self.scales[column]) as f32
    }

    /// A coordinate in the file's own units.
    pub(in crate::cluster::io) fn value(&self, column: usize, coordinate: f64) -> f64 {
        self.origins[column] + coordinate * self.scales[column]
    }

    /// The same as text, without the digits that only rounding has made.
    pub(in crate::cluster::io) fn text(&self, column: usize, coordinate: f32) -> String {
        let shortest = coordinate.to_string();
        if self.origins[column] == 0.0 && self.scales[column] == 1.0 {
            return shortest;
        }
        let value = self.value(column, shortest.parse().unwrap_or(f64::NAN));
        let resolution = self.scales[column] * f64::from(coordinate.abs().max(1.0) * f32::EPSILON);
        let digits = match self.scales[column] {
            1.0 => SIGNIFICANT_DIGITS,
            _ => ((value.abs() / resolution).log10().ceil() as usize).clamp(1, SIGNIFICANT_DIGITS),
        };
        format!("{value:.*e}", digits - 1).parse().unwrap_or(value).to_string()
    }
}

/// The finite values of a column, ascending.
fn sorted_column(rows: &[f64], dim: usize, column: usize) -> Vec<f64> {
    let mut values: Vec<f64> =
        rows.iter().skip(column).step_by(dim).copied().filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The mean and the standard deviation of a column's finite values.
#[derive(Clone, Copy, Default)]
pub(in crate::cluster::io) struct Spread {
    /// Sums are taken from here, so that an offset costs them no digits.
    shift: f64,
    count: f64,
    sum: f64,
    sum_of_squares: f64,
}

impl Spread {
    /// For columns that start with these `rows`, which are still to be added.
    pub(super) fn for_columns(rows: &[f64], dim: usize) -> Vec<Self> {
        let first_value = |column| rows.iter().skip(column).step_by(dim).copied().find(|value| value.is_finite());
        (0..dim).map(|column| Self { shift: first_value(column).unwrap_or(0.0), ..Self::default() }).collect()
    }

    #[inline]
    pub(super) fn add(&mut self, value: f64) {
        if value.is_finite() {
            let difference = value - self.shift;
            self.count += 1.0;
            self.sum += difference;
            self.sum_of_squares += difference * difference;
        }
    }

    pub fn mean(&self) -> f64 {
        self.shift + self.sum / self.count.max(1.0)
    }

    pub fn deviation(&self) -> f64 {
        let count = self.count.max(1.0);
        (self.sum_of_squares / count - (self.sum / count).powi(2)).max(0.0).sqrt()
    }
}

//! Says which columns set each cluster apart.

use super::input::PointInput;
use crate::{cluster::Clustering, io::text::on_one_line};

/// With more, nobody would read the lines.
const MAX_CENTRES: usize = 40;
const MAX_COLUMNS_PER_CENTRE: usize = 3;
/// A centre stands out in a column if it lies this many standard deviations from the mean.
const MIN_DEVIATIONS: f64 = 0.25;

/// A line for each centre of the rows of `input`. Plain floats get none, since their columns have no meaning to tell.
pub fn profile(clustering: &Clustering, input: &PointInput<'_>) -> Vec<String> {
    let reader = &input.reader;
    let Some(spreads) = reader.spreads().filter(|_| (2..=MAX_CENTRES).contains(&clustering.k())) else {
        return Vec::new();
    };

    let describe = |(centre, coordinates): (usize, &[f32])| {
        let value = |column: usize| reader.units().value(column, coordinates[column].into());
        let deviations = |column: usize| (value(column) - spreads[column].mean()) / spreads[column].deviation();
        let stands_out =
            |&column: &usize| spreads[column].deviation() > 0.0 && deviations(column).abs() >= MIN_DEVIATIONS;
        let mut columns: Vec<_> = (0..spreads.len()).filter(stands_out).collect();
        columns.sort_by(|&left, &right| deviations(right).abs().total_cmp(&deviations(left).abs()));

        let traits = columns.iter().take(MAX_COLUMNS_PER_CENTRE).map(|&column| {
            let side = if deviations(column) > 0.0 { "high" } else { "low" };
            let decimals = decimals_for(spreads[column].deviation() / 100.0);
            let (name, mean) = (on_one_line(&reader.names[column]), spreads[column].mean());
            format!("{side} {name} ({:.decimals$} against {mean:.decimals$})", value(column))
        });
        match traits.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => format!("centre {centre} is near the mean in every column"),
            traits => format!("centre {centre} has {traits}"),
        }
    };
    clustering.centres().chunks(clustering.dim()).enumerate().map(describe).collect()
}

/// The decimals that show a difference of this `size`.
pub(super) fn decimals_for(size: f64) -> usize {
    const MAX_DECIMALS: f64 = 20.0;
    (-size.log10().floor()).clamp(0.0, MAX_DECIMALS) as usize
}

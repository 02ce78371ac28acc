//! A file of centres. It is in the units of the table that they were found for.

use std::path::Path;

use super::{input::PointInput, points::Units};
use crate::{
    Result, Run,
    cluster::{Clustering, Distance, Rows},
    error::ensure,
    io::{AtomicFile, Source, csv::text_field},
    runtime::memory,
    table::{Kind, Table, TableOptions},
};

pub struct Centres {
    source: String,
    /// Those of its columns, or none without a header.
    pub names: Vec<String>,
    pub dim: usize,
    values: Vec<f64>,
}

impl Centres {
    pub fn read(path: &Path, run: &Run<'_>) -> Result<Self> {
        let options = TableOptions { has_no_numbered_header: true, ..TableOptions::default() };
        let table = Table::from_source(Source::open(path)?, &options, run)?;
        let source = table.layout.source.clone();
        let numeric = table.choice.features.iter().filter(|feature| feature.kind == Kind::Numbers);
        let columns: Vec<_> = numeric.map(|feature| feature.column).collect();
        let values = table.numbers(&table.filled_rows()?, &columns, run.polled()?)?;
        ensure!(!values.is_empty(), InvalidData, "{source}: there are no centres");

        let named = columns.iter().filter(|_| table.layout.has_header());
        // A name that looks like a formula was written with an apostrophe before it.
        let names = named.map(|&column| table.names()[column].trim_start_matches('\'').to_owned()).collect();
        Ok(Self { source, names, dim: columns.len(), values })
    }

    /// Their coordinates for points in these `units`, checked under `distance`.
    pub fn coordinates(&self, units: &Units, distance: Distance, run: &Run<'_>) -> Result<Vec<f32>> {
        // With other columns they stay as they are, and the job names the difference.
        let units = if units.dim() == self.dim { units } else { &Units::plain(self.dim) };
        let values = self.values.iter().enumerate();
        let coordinates = memory::collect(values.map(|(index, &value)| units.coordinate(index % self.dim, value)))?;
        let checked = Rows::new(&coordinates, self.dim).and_then(|rows| rows.under(distance).check(run.polled()?));
        checked.map_err(|error| error.at(&self.source))?;
        Ok(coordinates)
    }
}

/// Writes a row for each centre, below the names of the columns of `header` if that is given.
pub fn write_centres(
    file: &mut AtomicFile,
    clustering: &Clustering,
    units: &Units,
    header: Option<&PointInput<'_>>,
) -> Result<()> {
    const BYTES_PER_WRITE: usize = 1 << 16;

    let mut text = String::new();
    if let Some(input) = header {
        text = input.reader.names.iter().map(|name| text_field(name)).collect::<Vec<_>>().join(",") + "\n";
    }
    for centre in clustering.centres().chunks(clustering.dim().max(1)) {
        for (column, &coordinate) in centre.iter().enumerate() {
            text += &units.text(column, coordinate);
            text.push(if column + 1 == centre.len() { '\n' } else { ',' });
        }
        if text.len() >= BYTES_PER_WRITE {
            file.put(std::mem::take(&mut text).as_bytes())?;
        }
    }
    file.put(text.as_bytes())
}

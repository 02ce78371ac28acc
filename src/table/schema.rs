//! The columns that a model was trained on, and where another table has them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Table, TableOptions, header::Header, listed, records::BLANKS};
use crate::{
    Result,
    error::{ensure, error},
    runtime::memory,
};

/// Models store it, so its fields are part of their formats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schema {
    /// Those of all columns of the training table.
    pub names: Vec<String>,
    has_header: bool,
    is_separated_by_blanks: bool,
    /// The columns that the model takes.
    pub features: Vec<usize>,
    pub label: Option<usize>,
}

/// Where a table has the columns of a [`Schema`].
pub(crate) struct Located {
    pub features: Vec<usize>,
    pub label: Option<usize>,
    /// Those below the header.
    pub rows: Vec<u32>,
    /// What was guessed, for the user to check.
    pub notes: Vec<String>,
}

impl Schema {
    pub fn new(table: &Table, features: Vec<usize>, label: Option<usize>) -> Result<Self> {
        let layout = &table.layout;
        memory::expect(layout.names.iter().map(|name| name.len() + size_of::<String>()).sum())?;
        let is_separated_by_blanks = layout.separator == BLANKS;
        Ok(Self {
            names: layout.names.clone(),
            has_header: layout.has_header(),
            is_separated_by_blanks,
            features,
            label,
        })
    }

    /// For one that was read from a file.
    pub fn check(&self) -> Result<()> {
        let is_whole = self.features.iter().chain(&self.label).all(|&column| column < self.names.len());
        ensure!(is_whole && !self.features.is_empty(), InvalidData, "its list of columns is damaged");
        Ok(())
    }

    /// The name of the feature column at this `position`.
    pub fn name(&self, position: usize) -> &str {
        &self.names[self.features[position]]
    }

    /// How to read a table of new rows. Only those `options` apply that are about the way it is written.
    pub fn options_for_new_rows(&self, options: &TableOptions) -> TableOptions {
        TableOptions {
            label: None,
            columns: None,
            ignore: None,
            text: None,
            numbers: None,
            may_be_one_column: self.features.len() == 1 && !self.is_separated_by_blanks,
            ..options.clone()
        }
    }

    /// Finds the columns by name if both tables have a header, and otherwise by position. The label may be absent.
    pub fn locate(&self, table: &Table) -> Result<Located> {
        let layout = &table.layout;
        let by_name = self.positions_by_name(table);
        let matches = by_name.iter().flatten().count();
        // A value of the first row may be a name by chance.
        let looks_like_our_header = 2 * matches >= layout.names.len().min(self.features.len()).max(1) && matches > 0;
        let has_header = match layout.header {
            Header::Absent => false,
            Header::Present => true,
            Header::Likely => matches > 0,
            Header::NotSeen => looks_like_our_header,
        };

        let is_by_name = has_header && self.has_header;
        let positions = if is_by_name { by_name } else { self.positions_in_order(table)? };
        let lacking = self.features.iter().filter(|&&column| positions[column].is_none());
        let lacking: Vec<_> = lacking.map(|&column| &self.names[column]).collect();
        ensure!(
            lacking.is_empty() || table.all_rows() == 0,
            InvalidData,
            "{} lacks a column that the model needs: {}",
            layout.source,
            listed(lacking)
        );

        let how = match (is_by_name, has_header) {
            (true, _) => "a header, by which the columns are matched",
            (false, true) => "a header, and the columns in the order of the training table (--no-header)",
            (false, false) => "no header, and the columns in the order of the training table (--header)",
        };
        let guesses: Vec<_> = table.guesses.as_deref().into_iter().chain([how]).collect();
        Ok(Located {
            features: self.features.iter().map(|&column| positions[column].unwrap_or(0)).collect(),
            label: self.label.and_then(|column| positions[column]),
            rows: memory::collect(u32::from(has_header)..table.all_rows() as u32)?,
            notes: layout
                .describe(Some(&guesses.join(", ")), false)
                .into_iter()
                .chain(table.row_notes.clone())
                .collect(),
        })
    }

    /// For each of our columns, where the first row of `table` has its name: exactly, or else in another case.
    fn positions_by_name(&self, table: &Table) -> Vec<Option<usize>> {
        let theirs = if self.has_header { &table.layout.first_row_as_names[..] } else { &[] };
        let exact: HashMap<_, _> = theirs.iter().zip(0..).collect();
        let ours: foldhash::HashSet<_> = self.names.iter().collect();
        let unclaimed = theirs.iter().zip(0..).filter(|(name, _)| !ours.contains(name));
        let in_any_case: HashMap<_, _> = unclaimed.map(|(name, column)| (name.to_lowercase(), column)).collect();
        let position_of = |name: &String| exact.get(name).or_else(|| in_any_case.get(&name.to_lowercase())).copied();
        self.names.iter().map(position_of).collect()
    }

    /// `table` may have all our columns, all but the label, or only the features.
    fn positions_in_order(&self, table: &Table) -> Result<Vec<Option<usize>>> {
        let (found, expected) = (table.names().len(), self.names.len());
        let present: Vec<usize> = match found {
            _ if found == expected => (0..expected).collect(),
            _ if found + 1 == expected && self.label.is_some() => {
                (0..expected).filter(|&column| Some(column) != self.label).collect()
            }
            _ if found == self.features.len() => self.features.clone(),
            0 => Vec::new(),
            _ => {
                let source = &table.layout.source;
                return Err(error!(InvalidData, "{source} has {found} columns, but the training table had {expected}"));
            }
        };
        let mut positions = vec![None; expected];
        for (position, column) in present.into_iter().enumerate() {
            positions[column] = Some(position);
        }
        Ok(positions)
    }
}

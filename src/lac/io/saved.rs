//! A saved classifier: the line `kernwerk_lac 1`, and then one line of JSON with the fields of [`Saved`].

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    error::{ensure, error},
    io::{json, text},
    lac::{Classifier, Params, Rows, Score, binning::Binning},
    runtime::memory,
};

const MAGIC: &str = "kernwerk_lac ";
const VERSION: &str = "1";
const WHAT: &str = "the saved classifier";

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    max_items: usize,
    min_count: u32,
    /// 0 for the average, 1 for the sum.
    score: i32,
    min_support: f64,
    min_conf: f64,
    class_names: Cow<'a, [String]>,
    binning: Option<Cow<'a, Binning>>,
    /// The name of each item.
    items: Vec<Cow<'a, str>>,
    /// The items and the class of each training row.
    rows: Vec<Cow<'a, [u32]>>,
    classes: Cow<'a, [u32]>,
}

impl Classifier {
    /// The bytes of a file with its training rows, its bins and its classes' names, and with `params`.
    pub fn save(&self, params: &Params) -> Result<Vec<u8>> {
        params.check()?;
        let Params { max_items, min_count, score, min_support, min_conf } = *params;
        let saved = Saved {
            max_items,
            min_count,
            score: score as i32,
            min_support,
            min_conf,
            class_names: Cow::Borrowed(&self.class_names),
            binning: self.binning.as_ref().map(Cow::Borrowed),
            items: memory::collect(self.rows.item_names().map(Cow::Borrowed))?,
            rows: memory::collect((0..self.rows.len()).map(|row| Cow::Borrowed(self.rows.row(row))))?,
            classes: Cow::Borrowed(&self.row_classes),
        };
        json::append(format!("{MAGIC}{VERSION}\n").into_bytes(), &saved)
    }

    /// Reads what [`save`](Self::save) gave.
    pub fn load(bytes: &[u8]) -> Result<(Self, Params)> {
        let text = text::decode(bytes)?;
        let rest = text
            .strip_prefix(MAGIC.as_bytes())
            .ok_or_else(|| error!(InvalidData, "this is not a saved lazy classifier"))?;
        let (version, body) = rest.split_at(memchr::memchr(b'\n', rest).unwrap_or(0));
        ensure!(
            version == VERSION.as_bytes(),
            InvalidData,
            "{WHAT} has a format version other than {VERSION}, which this release reads"
        );

        Self::restore(json::parse(body, WHAT)?).map_err(|error| match error.kind() {
            crate::ErrorKind::OutOfMemory => error,
            _ => error!(InvalidData, "{WHAT} is damaged: {error}"),
        })
    }

    fn restore(saved: Saved) -> Result<(Self, Params)> {
        let Saved { max_items, min_count, min_support, min_conf, .. } = saved;
        let params = Params { max_items, min_count, score: Score::try_from(saved.score)?, min_support, min_conf };
        params.check()?;
        saved.binning.as_deref().map(Binning::check).transpose()?;

        let mut rows = Rows::new();
        saved.items.iter().try_for_each(|name| rows.intern(name).map(drop))?;
        ensure!(rows.item_count() == saved.items.len(), InvalidData, "an item appears twice");
        for row in saved.rows {
            ensure!(
                row.iter().all(|&item| (item as usize) < saved.items.len()),
                InvalidData,
                "a row has an unknown item"
            );
            rows.push_numbers(&mut row.into_owned())?;
        }
        let mut classifier = Self {
            class_names: saved.class_names.into_owned(),
            binning: saved.binning.map(Cow::into_owned),
            ..Self::new()
        };
        classifier.add(rows, &saved.classes)?;
        Ok((classifier, params))
    }
}

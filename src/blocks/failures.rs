//! Sums up the files that an update could not write, in one error.

use std::fmt::Write;

use crate::{Error, Result};

/// Different causes that a message names.
const MAX_CAUSES: usize = 10;

#[derive(Default)]
pub(super) struct Failures {
    files: usize,
    causes: Vec<Cause>,
    /// The files that were never tried, and why.
    skipped: Option<(usize, &'static str)>,
}

struct Cause {
    error: Error,
    /// The error of the first file that had this cause, with that file's path.
    first: Error,
    other_files: usize,
}

impl Failures {
    /// Counts a file whose error names the place itself.
    pub fn add(&mut self, error: Error) {
        self.add_at("", error);
    }

    /// Counts the file at `path` in the manifest.
    pub fn add_at(&mut self, path: &str, error: Error) {
        self.files += 1;
        if let Some(cause) = self.causes.iter_mut().find(|cause| cause.error == error) {
            cause.other_files += 1;
        } else if self.causes.len() < MAX_CAUSES {
            let first = if path.is_empty() { error.clone() } else { error.clone().at(path) };
            self.causes.push(Cause { error, first, other_files: 0 });
        }
    }

    pub fn skip(&mut self, files: usize, why: &'static str) {
        self.skipped = (files > 0).then_some((files, why));
    }

    /// Fails, with the kind of the first failure, if any file has.
    pub fn into_result(self) -> Result<()> {
        let Some(Cause { first, .. }) = self.causes.first() else { return Ok(()) };
        if self.files == 1 && self.skipped.is_none() {
            return Err(first.clone());
        }
        let mut message = format!("{} files failed", self.files);
        if let Some((files, why)) = self.skipped {
            let _ = write!(message, ", and {files} more were skipped since {why}");
        }
        message.push(':');
        let mut unnamed = self.files;
        for Cause { first, other_files, .. } in &self.causes {
            let _ = write!(message, "\n  {first}");
            if *other_files > 0 {
                let _ = write!(message, " (and {other_files} more like it)");
            }
            unnamed -= 1 + other_files;
        }
        if unnamed > 0 {
            let _ = write!(message, "\n  and {unnamed} more");
        }
        Err(Error::new(first.kind(), message))
    }
}

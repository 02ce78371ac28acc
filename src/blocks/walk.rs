//! Lists the regular files below a folder, several folders at a time, following no links.

use std::{fs, path::Path};

use regex_lite::Regex;

use super::{OWN_PREFIX, push_text};
use crate::{
    Error, ErrorKind, Result,
    error::error,
    runtime::{Workers, memory},
};

/// Folders that are listed side by side.
const BATCH_FOLDERS: usize = 1024;

#[derive(Default)]
pub(super) struct Listing {
    /// Each path within the root, and its length.
    pub files: Vec<(String, u64)>,
    pub unreadable: Vec<String>,
    /// Those still to be listed.
    folders: Vec<String>,
}

impl Listing {
    fn append(&mut self, other: Self) -> Result<()> {
        memory::extend(&mut self.files, other.files)?;
        memory::extend(&mut self.unreadable, other.unreadable)?;
        memory::extend(&mut self.folders, other.folders)
    }
}

fn list(root: &Path, folder: &str, pattern: Option<&Regex>) -> Result<Listing> {
    let place = if folder.is_empty() { root.to_owned() } else { root.join(folder) };
    let failed = |cause| Error::io("list", &place, &cause);
    let mut listing = Listing::default();
    for entry in fs::read_dir(&place).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let name = entry.file_name();
        let kind = entry.file_type().map_err(failed)?;
        let path = format!("{folder}{}", name.to_string_lossy());
        let is_wanted = kind.is_dir() || (kind.is_file() && pattern.is_none_or(|pattern| pattern.is_match(&path)));
        match name.to_str() {
            _ if !is_wanted => {}
            None => {
                let message = format!("cannot list {}: its name is not UTF-8", entry.path().display());
                push_text(&mut listing.unreadable, message)?;
            }
            Some(name) if name.starts_with(OWN_PREFIX) => {}
            Some(_) if kind.is_dir() => push_text(&mut listing.folders, path + "/")?,
            Some(_) => {
                memory::count_small(path.capacity())?;
                memory::push(&mut listing.files, (path, entry.metadata().map_or(0, |metadata| metadata.len())))?;
            }
        }
    }
    Ok(listing)
}

pub(super) fn walk(root: &Path, pattern: Option<&str>, workers: Workers) -> Result<Listing> {
    let whole = |pattern: &str| Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?s:{pattern})$")));
    let pattern =
        pattern.map(whole).transpose().map_err(|cause| error!(InvalidArgument, "the pattern is not valid: {cause}"))?;
    let mut all = list(root, "", pattern.as_ref())?;
    while !all.folders.is_empty() {
        let first = all.folders.len().saturating_sub(BATCH_FOLDERS);
        let batch: Vec<_> = all.folders.drain(first..).collect();
        for listed in workers.map(batch.len(), |at| list(root, &batch[at], pattern.as_ref())) {
            match listed {
                Ok(listing) => all.append(listing)?,
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                Err(error) => push_text(&mut all.unreadable, error.to_string())?,
            }
        }
    }
    all.files.sort_unstable();
    Ok(all)
}

//! Lists the regular files below a folder, a level at a time, following no links.

use std::{fs, io, path::Path};

use regex_lite::Regex;

use super::OWN_PREFIX;
use crate::{Error, Result, error::error, runtime::Workers};

#[derive(Default)]
pub(super) struct Listing {
    /// Each path within the root, and its length.
    pub files: Vec<(String, u64)>,
    pub unreadable: Vec<String>,
    folders: Vec<String>,
}

fn list(root: &Path, folder: &str, pattern: Option<&Regex>) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let path = format!("{folder}{}", name.to_string_lossy());
        let is_wanted = kind.is_dir() || (kind.is_file() && pattern.is_none_or(|pattern| pattern.is_match(&path)));
        match name.to_str() {
            _ if !is_wanted => {}
            None => listing.unreadable.push(format!("cannot list {}: its name is not UTF-8", entry.path().display())),
            Some(name) if name.starts_with(OWN_PREFIX) => {}
            Some(_) if kind.is_dir() => listing.folders.push(path + "/"),
            Some(_) => listing.files.push((path, entry.metadata().map_or(0, |metadata| metadata.len()))),
        }
    }
    Ok(listing)
}

pub(super) fn walk(root: &Path, pattern: Option<&str>, workers: Workers) -> Result<Listing> {
    let whole = |pattern: &str| Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?s:{pattern})$")));
    let pattern =
        pattern.map(whole).transpose().map_err(|cause| error!(InvalidArgument, "the pattern is not valid: {cause}"))?;
    let mut all = list(root, "", pattern.as_ref()).map_err(|cause| Error::io("list", root, &cause))?;
    while !all.folders.is_empty() {
        let folders = std::mem::take(&mut all.folders);
        for (folder, listed) in
            folders.iter().zip(workers.map(folders.len(), |at| list(root, &folders[at], pattern.as_ref())))
        {
            let refused = |cause| Listing {
                unreadable: vec![Error::io("list", &root.join(folder), &cause).to_string()],
                ..Listing::default()
            };
            let Listing { files, unreadable, folders } = listed.unwrap_or_else(refused);
            all.files.extend(files);
            all.unreadable.extend(unreadable);
            all.folders.extend(folders);
        }
    }
    all.files.sort_unstable();
    Ok(all)
}

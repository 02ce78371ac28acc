//! Where the files of a manifest go.

use std::{
    fs::{self, Metadata},
    path::{Path, PathBuf},
};

use crate::{
    Error, Result,
    error::{ensure, error},
};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// The place of `path` below `root`, after making its folders, none of which may be a link.
///
/// The empty path of a lone file stands for `root` itself, or for what that links to.
pub(super) fn place(root: &Path, path: &str) -> Result<PathBuf> {
    if path.is_empty() {
        return follow_links(root);
    }
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut place = root.to_owned();
    for folder in folders.split_terminator('/') {
        place.push(folder);
        make_folder(&place)?;
    }
    Ok(place.join(name))
}

/// The end of a chain of links, which need not exist.
fn follow_links(start: &Path) -> Result<PathBuf> {
    let mut path = start.to_owned();
    for _ in 0..=MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path.set_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    Err(error!(Io, "cannot write {}: too many links in a row", start.display()))
}

fn make_folder(path: &Path) -> Result<()> {
    let Err(cause) = fs::create_dir(path) else { return Ok(()) };
    let found = path.symlink_metadata().map_err(|_| Error::io("create", path, &cause))?;
    ensure!(
        found.is_dir(),
        Io,
        "cannot write below {}: it is {} here, but a folder in the manifest; move it away",
        path.display(),
        kind_of(&found)
    );
    Ok(())
}

/// The regular file that is at `target` now. A link counts as none, since it is replaced and not followed.
pub(super) fn old_file(target: &Path) -> Result<Option<Metadata>> {
    let Some(found) = target.symlink_metadata().ok().filter(|found| !found.is_symlink()) else { return Ok(None) };
    ensure!(
        found.is_file(),
        Io,
        "cannot replace {}: it is {} here, but a file in the manifest; move it away",
        target.display(),
        kind_of(&found)
    );
    Ok(Some(found))
}

fn kind_of(found: &Metadata) -> &'static str {
    match found.file_type() {
        kind if kind.is_dir() => "a folder",
        kind if kind.is_file() => "a file",
        kind if kind.is_symlink() => "a link",
        _ => "a device, pipe or socket",
    }
}

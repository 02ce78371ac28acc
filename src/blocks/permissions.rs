//! What only Unix knows about a file.

use std::fs::{File, Metadata};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};

#[cfg(unix)]
pub(super) fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

#[cfg(unix)]
pub(super) fn has_other_names(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

/// Gives `file` the permissions of `model`, except that those who may read it may run it or not.
#[cfg(unix)]
pub(super) fn adopt(file: &File, model: &Metadata, executable: bool) {
    let mode = model.mode() & 0o777;
    let wanted = if executable == is_executable(model) {
        mode
    } else {
        mode & 0o666 | if executable { (mode & 0o444) >> 2 } else { 0 }
    };
    // Some file systems have no permissions to set.
    let _ = file.set_permissions(PermissionsExt::from_mode(wanted));
}

#[cfg(not(unix))]
pub(super) fn is_executable(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
pub(super) fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
pub(super) fn adopt(_: &File, _: &Metadata, _: bool) {}

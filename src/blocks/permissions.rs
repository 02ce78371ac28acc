//! What only Unix knows about a file. Some file systems have no owners or permissions, so setting them may fail.

use std::fs::{File, Metadata};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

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
pub(super) fn copy_mode(file: &File, model: &Metadata, executable: bool) {
    let mode = model.mode() & 0o777;
    let wanted = match (is_executable(model), executable) {
        (false, true) => mode & 0o666 | (mode & 0o444) >> 2,
        (true, false) => mode & 0o666,
        _ => mode,
    };
    let _ = file.set_permissions(PermissionsExt::from_mode(wanted));
}

/// Gives `file` the group and the owner of `model`, each if this process may.
#[cfg(unix)]
pub(super) fn copy_owner(file: &File, model: &Metadata) {
    // A member may set the group, but it takes privilege to set the owner.
    let _ = fchown(file, None, Some(model.gid()));
    let _ = fchown(file, Some(model.uid()), None);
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
pub(super) fn copy_mode(_: &File, _: &Metadata, _: bool) {}

#[cfg(not(unix))]
pub(super) fn copy_owner(_: &File, _: &Metadata) {}

//! Output files that appear whole or not at all.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::{Error, Result};

/// A file that is written beside its destination and renamed on [`commit`](Self::commit). Dropped, it vanishes.
///
/// A device or pipe, such as `/dev/stdout`, cannot be replaced and is written directly.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// The name that the caller gave, for messages.
    path: PathBuf,
    rename: Option<(PathBuf, PathBuf)>,
}

impl AtomicFile {
    /// Fails at once if the destination cannot be written, so create it before a long job.
    pub fn create(path: &Path) -> Result<Self> {
        let (file, rename) = open(path).map_err(|cause| Error::io("write", path, &cause))?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), path: path.to_owned(), rename })
    }

    /// Writes all of `bytes` and commits them.
    pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut file = Self::create(path)?;
        file.put(bytes)?;
        file.commit()
    }

    /// Appends `bytes`, with an error that names the file.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|cause| self.failure(&cause))
    }

    /// The error for a failed write through the `Write` trait.
    pub fn failure(&self, cause: &io::Error) -> Error {
        Error::io("write", &self.path, cause)
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        self.writer.flush().map_err(|cause| self.failure(&cause))?;
        if let Some((draft, destination)) = &self.rename {
            fs::rename(draft, destination).map_err(|cause| self.failure(&cause))?;
        }
        self.rename = None;
        Ok(())
    }

    /// Like [`commit`](Self::commit), and after a power cut the destination is the old file or the whole new one.
    pub fn commit_durably(mut self) -> Result<()> {
        if self.rename.is_some() {
            self.writer
                .flush()
                .and_then(|()| self.writer.get_ref().sync_all())
                .map_err(|cause| self.failure(&cause))?;
        }
        self.commit()
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(PathBuf, PathBuf)>)> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let existing = fs::metadata(path).ok();
    // These names stand for open descriptors, which may be regular files that the shell is appending to.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
    if is_descriptor || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok((OpenOptions::new().append(true).open(path)?, None));
    }
    // Replace the file that a link points to, not the link.
    let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if destination.file_name().is_none() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "that is not a file name"));
    }
    loop {
        let name = format!(".kernwerk-{}-{}.tmp", std::process::id(), DRAFTS.fetch_add(1, Relaxed));
        let draft = destination.with_file_name(name);
        match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => continue,
            Err(cause) => return Err(cause),
            Ok(file) => {
                if let Some(metadata) = existing {
                    // Some file systems have no permissions to set.
                    let _ = file.set_permissions(metadata.permissions());
                }
                return Ok((file, Some((draft, destination))));
            }
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some((draft, _)) = &self.rename {
            let _ = fs::remove_file(draft);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_stands_until_the_commit_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        AtomicFile::write_whole(&path, b"old").unwrap();
        let mut abandoned = AtomicFile::create(&path).unwrap();
        abandoned.put(b"new").unwrap();
        abandoned.flush().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        drop(abandoned);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_devices_are_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        AtomicFile::write_whole(&link, b"new").unwrap();
        assert_eq!(fs::read(&real).unwrap(), b"new");
        let error = AtomicFile::write_whole(Path::new("/dev/full"), b"x").unwrap_err();
        assert!(error.to_string().starts_with("cannot write /dev/full"));
    }
}

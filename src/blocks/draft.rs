//! The new version of a file, which grows beside the old one and replaces it once its whole hash is right.

use std::{
    collections::HashMap,
    fs::{self, File, Metadata, OpenOptions},
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    OWN_PREFIX,
    content::{self, Content},
    permissions,
    search::search,
    sha512::hash,
    signature::{Advance, Signature, whole_hash},
};
use crate::{Error, Result, error::ensure, formats::positioned::write_at, runtime::Workers};

/// The most bytes that are fetched together, unless a block has more.
const RANGE_BYTES: usize = 4 << 20;

pub(super) struct Draft<'a> {
    pub signature: &'a Signature,
    /// The runs of blocks to fetch.
    pub missing: Vec<Range<usize>>,
    /// Blocks that are the same as an earlier one that is to be fetched.
    repeats: Vec<(usize, usize)>,
    file: File,
    path: PathBuf,
    target: PathBuf,
    old: Option<Metadata>,
}

/// The place of `path` below `root`, after making its folders, none of which may be a link.
fn place(root: &Path, path: &str) -> Result<PathBuf> {
    if path.is_empty() {
        return Ok(fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()));
    }
    let (mut place, (folders, name)) = (root.to_owned(), path.rsplit_once('/').unwrap_or(("", path)));
    for folder in folders.split_terminator('/') {
        place.push(folder);
        let made = fs::create_dir(&place);
        let kind =
            place.symlink_metadata().map_err(|cause| Error::io("create", &place, &made.err().unwrap_or(cause)))?;
        ensure!(kind.is_dir(), Io, "cannot write below {}: it is a link or a file", place.display());
    }
    Ok(place.join(name))
}

fn open_draft(path: &Path) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file() || permissions::has_other_names(&found)) {
        fs::remove_file(path)?;
    }
    let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(io::Error::other("another update is writing it")),
        // Some file systems have no locks.
        _ => Ok(file),
    }
}

impl<'a> Draft<'a> {
    /// Gathers what an earlier draft and the old file have of the new one. There is no draft if the file is right.
    pub fn prepare(signature: &'a Signature, root: &Path, workers: Workers, advance: Advance) -> Result<Option<Self>> {
        let target = place(root, &signature.path)?;
        let name = hash(target.file_name().unwrap_or_default().as_encoded_bytes());
        let path = target.with_file_name(format!(
            "{OWN_PREFIX}{:032x}.part",
            u128::from_be_bytes(std::array::from_fn(|at| name[at]))
        ));
        let old = target.symlink_metadata().ok().filter(|old| !old.is_symlink());
        ensure!(
            old.as_ref().is_none_or(Metadata::is_file),
            Io,
            "cannot replace {}: it is not a regular file",
            target.display()
        );
        let old_file = old.as_ref().and_then(|_| content::open(&target).ok());
        let old_content = old_file.as_ref().map(|file| Content::of(file, &target)).transpose()?;
        if let Some(content) = old_content.filter(|content| content.len() == signature.length)
            && whole_hash(content, advance)? == signature.hash
        {
            old_file
                .iter()
                .zip(&old)
                .filter(|(_, old)| permissions::is_executable(old) != signature.executable)
                .for_each(|(file, old)| permissions::adopt(file, old, signature.executable));
            let _ = fs::remove_file(path);
            return Ok(None);
        }
        let file = open_draft(&path).map_err(|cause| Error::io("write", &target, &cause))?;
        // A private file's draft is private too.
        old.iter().filter(|old| !old.permissions().readonly()).for_each(|old| permissions::adopt(&file, old, false));
        let mut draft =
            Self { signature, missing: Vec::new(), repeats: Vec::new(), file, path, target: target.clone(), old };
        let mut present = draft.check_earlier(advance)?;
        if let Some(content) = old_content {
            let (offsets, mut room) =
                (search(signature, content, |block| !present[block], workers, advance)?, Vec::new());
            for (block, offset) in offsets.into_iter().enumerate().filter_map(|(block, offset)| Some((block, offset?)))
            {
                draft.write(block, content.bytes(offset, signature.span(block..block + 1).1, &mut room)?)?;
                present[block] = advance(0).map(|()| true)?;
            }
        }
        draft.plan(&present);
        Ok(Some(draft))
    }

    /// The blocks that an interrupted update has left in the draft.
    fn check_earlier(&self, advance: Advance) -> Result<Vec<bool>> {
        let (content, mut room) = (Content::of(&self.file, &self.path)?, Vec::new());
        let is_there = |block: usize| {
            let (offset, count) = self.signature.span(block..block + 1);
            advance(0)?;
            Ok(offset + count as u64 <= content.len()
                && self.signature.is_block(block, content.bytes(offset, count, &mut room)?))
        };
        (0..self.signature.blocks.len()).map(is_there).collect()
    }

    fn plan(&mut self, present: &[bool]) {
        let (mut first_of, most) = (HashMap::new(), (RANGE_BYTES / self.signature.block_size).max(1));
        for block in (0..present.len()).filter(|&block| !present[block]) {
            match (*first_of.entry(&self.signature.blocks[block]).or_insert(block), self.missing.last_mut()) {
                (first, _) if first != block => self.repeats.push((block, first)),
                (_, Some(run)) if run.end == block && run.len() < most => run.end += 1,
                _ => self.missing.push(block..block + 1),
            }
        }
    }

    /// Writes bytes from the start of a block on.
    pub fn write(&self, block: usize, bytes: &[u8]) -> Result<()> {
        write_at(&self.file, bytes, self.signature.span(block..block).0)
            .map_err(|cause| Error::io("write", &self.target, &cause))
    }

    pub fn commit(&self, advance: Advance) -> Result<()> {
        let (signature, failed, mut room) =
            (self.signature, |cause| Error::io("write", &self.target, &cause), Vec::new());
        self.file.set_len(signature.length).map_err(failed)?;
        let content = Content::of(&self.file, &self.path)?;
        for &(block, first) in &self.repeats {
            self.write(
                block,
                content.bytes(signature.span(first..first).0, signature.span(block..block + 1).1, &mut room)?,
            )?;
        }
        let is_right = whole_hash(content, advance)? == signature.hash;
        ensure!(
            is_right,
            InvalidData,
            "{} is left as it was: its new blocks do not add up to the manifest's hash",
            self.target.display()
        );
        permissions::adopt(
            &self.file,
            &self.old.clone().map_or_else(|| self.file.metadata(), Ok).map_err(failed)?,
            signature.executable,
        );
        self.file.sync_all().and_then(|()| fs::rename(&self.path, &self.target)).map_err(failed)
    }
}

impl Drop for Draft<'_> {
    /// A draft that got nothing is not worth keeping.
    fn drop(&mut self) {
        if self.path.symlink_metadata().is_ok_and(|draft| draft.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

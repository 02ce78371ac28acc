//! The new version of a file, which grows in a part file beside the old one and replaces it once its hash is right.

use std::{
    collections::HashMap,
    fs::{self, File, Metadata, OpenOptions},
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha512};

use super::{
    Signature, TEMPORARY_PREFIX,
    content::{self, Content, Span},
    destination, no_memory_for_table, permissions,
    progress::Progress,
    search::search,
};
use crate::{
    Error, Result,
    error::ensure,
    io::{positioned::write_at, replace},
    runtime::{Workers, memory},
};

/// Maximum size of a range that is fetched in one piece, unless a block has more.
const MAX_RANGE_BYTES: usize = 4 << 20;

pub(super) struct Draft<'a> {
    pub signature: &'a Signature,
    /// The ranges of blocks to fetch.
    pub missing: Vec<Range<usize>>,
    duplicates: Vec<Duplicate>,
    part: File,
    part_path: PathBuf,
    target: PathBuf,
    /// The file that is at `target` now.
    old: Option<Metadata>,
}

/// A missing block that is not fetched, but copied from an equal one that is.
struct Duplicate {
    block: usize,
    original: usize,
}

impl<'a> Draft<'a> {
    /// Gathers what an earlier draft and the old file have of the new one. There is no draft if the file is up to date.
    pub fn prepare(
        signature: &'a Signature,
        root: &Path,
        workers: Workers,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        // Paths and messages are about to take memory in ways that cannot report a failure.
        memory::expect(0)?;
        let target = destination::make_target(root, &signature.path)?;
        let old = destination::old_file(&target)?;
        // An old file that cannot be read is still replaced.
        let readable = old.as_ref().and_then(|metadata| ReadableFile::open(&target, metadata));

        if let Some(readable) = &readable
            && signature.is_file(readable.content()?, progress)?
        {
            readable.set_executable(signature.executable);
            let _ = fs::remove_file(part_path(&target));
            return Ok(None);
        }

        let mut draft = Self::open(signature, target.clone(), old.clone())?;
        let mut is_present = draft.blocks_in_part_file(progress)?;
        if let Some(readable) = &readable {
            draft.copy_from_old_file(readable.content()?, &mut is_present, workers, progress)?;
        }
        draft.plan_ranges(&is_present)?;
        Ok(Some(draft))
    }

    fn open(signature: &'a Signature, target: PathBuf, old: Option<Metadata>) -> Result<Self> {
        let is_read_only = old.as_ref().is_some_and(|old| old.permissions().readonly());
        ensure!(!is_read_only, Io, "cannot replace {}: it is read-only", target.display());

        let part_path = part_path(&target);
        let part = open_part(&part_path).map_err(|cause| Error::io("write", &target, &cause))?;
        if let Some(old) = &old {
            // A private file's draft is private too, and nobody should run half a program.
            let executable = false;
            permissions::copy_mode(&part, old, executable);
            #[cfg(windows)]
            let _ = crate::io::windows::copy_access_list(&target, &part_path);
        }
        Ok(Self { signature, missing: Vec::new(), duplicates: Vec::new(), part, part_path, target, old })
    }

    /// For each block, whether an interrupted update has left it in the part file.
    fn blocks_in_part_file(&self, progress: &dyn Progress) -> Result<Vec<bool>> {
        let content = Content::of(&self.part, &self.part_path)?;
        let mut is_present = memory::filled(self.signature.blocks.len(), false)?;
        let mut buffer = Vec::new();
        for (block, is_present) in is_present.iter_mut().enumerate() {
            let span = self.signature.block_span(block);
            if span.offset + span.len as u64 > content.len() {
                break;
            }
            progress.poll()?;
            *is_present = self.signature.is_block(block, content.read(span, &mut buffer)?);
        }
        Ok(is_present)
    }

    /// Copies the blocks that are not present yet from wherever `old` has them.
    fn copy_from_old_file(
        &self,
        old: Content,
        is_present: &mut [bool],
        workers: Workers,
        progress: &dyn Progress,
    ) -> Result<()> {
        let offsets = search(self.signature, old, |block| !is_present[block], workers, progress)?;
        let mut buffer = Vec::new();
        for (block, offset) in offsets.into_iter().enumerate() {
            let Some(offset) = offset else { continue };
            self.copy_block(block, old, offset, &mut buffer)?;
            is_present[block] = true;
            progress.poll()?;
        }
        Ok(())
    }

    /// Takes `block` from `offset` in `source`.
    fn copy_block(&self, block: usize, source: Content, offset: u64, buffer: &mut Vec<u8>) -> Result<()> {
        let len = self.signature.block_span(block).len;
        self.write(block, source.read(Span { offset, len }, buffer)?)
    }

    /// Merges the blocks that are not present into ranges, in which equal blocks occur once.
    fn plan_ranges(&mut self, is_present: &[bool]) -> Result<()> {
        let max_blocks = (MAX_RANGE_BYTES / self.signature.block_size).max(1);
        // A manifest may come from anyone, so its checksums get the keyed hash of the standard library.
        let mut originals = HashMap::new();
        for block in (0..is_present.len()).filter(|&block| !is_present[block]) {
            originals.try_reserve(1).map_err(|_| no_memory_for_table(originals.len()))?;
            let original = *originals.entry(&self.signature.blocks[block]).or_insert(block);
            if original != block {
                memory::push(&mut self.duplicates, Duplicate { block, original })?;
                continue;
            }
            match self.missing.last_mut() {
                Some(range) if range.end == block && range.len() < max_blocks => range.end += 1,
                _ => memory::push(&mut self.missing, block..block + 1)?,
            }
        }
        Ok(())
    }

    /// The length of each missing range, in bytes.
    pub fn missing_lengths(&self) -> impl Iterator<Item = usize> {
        self.missing.iter().map(|blocks| self.signature.span(blocks.clone()).len)
    }

    /// The bytes that do not have to be fetched.
    pub fn reused_bytes(&self) -> u64 {
        self.signature.length - self.missing_lengths().map(|length| length as u64).sum::<u64>()
    }

    /// Writes bytes from the start of a block on.
    pub fn write(&self, first_block: usize, bytes: &[u8]) -> Result<()> {
        let offset = self.signature.block_span(first_block).offset;
        write_at(&self.part, bytes, offset).map_err(|cause| self.write_error(&cause))
    }

    /// Fills in the duplicates, checks the file's hash, and replaces the old file.
    pub fn commit(&self, progress: &dyn Progress) -> Result<()> {
        let failed = |cause| self.write_error(&cause);
        self.part.set_len(self.signature.length).map_err(failed)?;
        let content = Content::of(&self.part, &self.part_path)?;
        let mut buffer = Vec::new();
        for &Duplicate { block, original } in &self.duplicates {
            self.copy_block(block, content, self.signature.block_span(original).offset, &mut buffer)?;
            progress.poll()?;
        }

        ensure!(
            self.signature.is_file(content, progress)?,
            InvalidData,
            "{} is left as it was: its new blocks do not add up to the manifest's hash",
            self.target.display()
        );
        self.set_permissions().map_err(failed)?;
        self.part.sync_all().map_err(failed)?;
        replace(&self.part_path, &self.target).map_err(failed)?;
        // A lock on Windows keeps readers out too.
        if cfg!(windows) {
            let _ = self.part.unlock();
        }
        Ok(())
    }

    fn set_permissions(&self) -> io::Result<()> {
        match &self.old {
            Some(old) => {
                // The mode goes first, while the file is still ours.
                permissions::copy_mode(&self.part, old, self.signature.executable);
                permissions::copy_owner(&self.part, old);
            }
            None => permissions::copy_mode(&self.part, &self.part.metadata()?, self.signature.executable),
        }
        Ok(())
    }

    fn write_error(&self, cause: &io::Error) -> Error {
        Error::io("write", &self.target, cause)
    }
}

impl Drop for Draft<'_> {
    /// A part file that got nothing is not worth keeping.
    fn drop(&mut self) {
        if self.part_path.symlink_metadata().is_ok_and(|part| part.len() == 0) {
            let _ = fs::remove_file(&self.part_path);
        }
    }
}

/// An old file that could be opened.
struct ReadableFile<'a> {
    file: File,
    path: &'a Path,
    metadata: &'a Metadata,
}

impl<'a> ReadableFile<'a> {
    fn open(path: &'a Path, metadata: &'a Metadata) -> Option<Self> {
        Some(Self { file: content::open(path).ok()?, path, metadata })
    }

    fn content(&self) -> Result<Content<'_>> {
        Content::of(&self.file, self.path)
    }

    fn set_executable(&self, executable: bool) {
        if permissions::is_executable(self.metadata) != executable {
            permissions::copy_mode(&self.file, self.metadata, executable);
        }
    }
}

/// Every update of `target` uses the same part file, and so finds what an interrupted one has left.
fn part_path(target: &Path) -> PathBuf {
    let digest = Sha512::digest(target.file_name().unwrap_or_default().as_encoded_bytes());
    let short_digest = u128::from_be_bytes(std::array::from_fn(|index| digest[index]));
    target.with_file_name(format!("{TEMPORARY_PREFIX}{short_digest:032x}.part"))
}

/// Opens or creates a part file, and locks it.
fn open_part(path: &Path) -> io::Result<File> {
    // Writing through a link would change another file.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file() || permissions::has_hard_links(path)) {
        fs::remove_file(path)?;
    }
    let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(io::Error::other("another update is writing it")),
        // Some file systems have no locks.
        Ok(()) | Err(fs::TryLockError::Error(_)) => Ok(file),
    }
}

//! Fetches the blocks that drafts lack, and checks each as it arrives.

use std::{
    ops::Range,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use super::{draft::Draft, jobs, signature::Advance, source::Source};
use crate::{Error, ErrorKind, Result, error::error, runtime::lock};

/// The pause before a second attempt. Each further one is twice as long.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// Files in a row that may be fetched and then not written. One alone may just be too large.
const MAX_UNWRITTEN_FILES: usize = 128;

/// A draft, and how far its missing ranges have come.
pub(super) struct Download<'a> {
    pub draft: Draft<'a>,
    ranges_left: AtomicUsize,
    failure: OnceLock<Error>,
}

impl<'a> Download<'a> {
    pub fn new(draft: Draft<'a>) -> Self {
        Self { ranges_left: AtomicUsize::new(draft.missing.len()), failure: OnceLock::new(), draft }
    }

    pub fn is_complete(&self) -> bool {
        self.ranges_left.load(Relaxed) == 0
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.get()
    }
}

/// How the work on a range has ended.
enum Outcome {
    Complete,
    /// Its file or the whole update had failed elsewhere.
    Abandoned,
    SourceFailed(Error),
    WriteFailed(Error),
}

pub(super) struct Downloader<'a> {
    source: &'a Source<'a>,
    jobs: usize,
    advance: Advance<'a>,
    unwritten_in_a_row: AtomicUsize,
    /// Why nothing more is fetched, although complete drafts are still worth committing.
    gave_up: OnceLock<&'static str>,
    /// A cancel or a panic, which ends the update at once.
    fatal: OnceLock<Error>,
}

impl<'a> Downloader<'a> {
    pub fn new(source: &'a Source<'a>, jobs: usize, advance: Advance<'a>) -> Self {
        let unwritten_in_a_row = AtomicUsize::new(0);
        Self { source, jobs, advance, unwritten_in_a_row, gave_up: OnceLock::new(), fatal: OnceLock::new() }
    }

    pub fn gave_up(&self) -> Option<&'static str> {
        self.gave_up.get().copied()
    }

    /// Fetches the missing ranges, in order. A file's own failure stays in its download.
    pub fn fetch_all(&self, downloads: &[Download<'a>]) -> Result<()> {
        let lengths = || downloads.iter().flat_map(|download| download.draft.missing_lengths());
        let Some(longest) = lengths().max() else { return Ok(()) };
        let ranges = downloads.iter().flat_map(|download| {
            let missing = download.draft.missing.iter();
            missing.map(move |blocks| (download, blocks.clone()))
        });
        let queue = Mutex::new(ranges);
        let next = || lock(&queue).next();
        let job = |buffer: &mut [u8]| {
            while let Some((download, blocks)) = next() {
                let outcome = self.fetch_range(download, blocks, buffer)?;
                self.record(download, outcome)?;
            }
            Ok(())
        };
        let stop = |error| _ = self.fatal.set(error);
        jobs::run(self.jobs.min(lengths().count()), longest, job, || self.advance(0), stop);
        self.advance(0)
    }

    /// Reports progress, and fails once the update has ended.
    fn advance(&self, bytes: u64) -> Result<()> {
        match self.fatal.get() {
            Some(error) => Err(error.clone()),
            None => (self.advance)(bytes),
        }
    }

    /// Writes the blocks that arrive whole and right, and asks again for the rest while that gets anywhere.
    fn fetch_range(&self, download: &Download<'a>, mut blocks: Range<usize>, buffer: &mut [u8]) -> Result<Outcome> {
        let file = download.draft.signature;
        // The bytes at the start of the buffer that have arrived, from the start of `blocks` on.
        let mut filled = 0;
        let mut failures = 0;
        while !blocks.is_empty() {
            self.advance(0)?;
            if download.failure().is_some() || self.gave_up().is_some() {
                return Ok(Outcome::Abandoned);
            }
            let (offset, length) = file.span(blocks.clone());
            let failure = match self.source.read(file, offset + filled as u64, &mut buffer[filled..length]) {
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => error,
                Ok(count) => {
                    filled += count;
                    let whole = if filled == length { blocks.len() } else { filled / file.block_size };
                    let arrived = buffer[..filled].chunks(file.block_size).zip(blocks.clone()).take(whole);
                    let right = arrived.take_while(|&(bytes, block)| file.is_block(block, bytes)).count();
                    let (_, right_bytes) = file.span(blocks.start..blocks.start + right);
                    if right > 0 {
                        self.source.note_success(file);
                        if let Err(error) = download.draft.write(blocks.start, &buffer[..right_bytes]) {
                            return Ok(Outcome::WriteFailed(error));
                        }
                        self.advance(right_bytes as u64)?;
                        blocks.start += right;
                        failures = 0;
                    }
                    if right == whole {
                        buffer.copy_within(right_bytes..filled, 0);
                        filled -= right_bytes;
                        continue;
                    }
                    filled = 0;
                    wrong_block(blocks.start)
                }
            };
            failures += 1;
            if failures >= self.source.attempts() || failure.kind() != ErrorKind::Io {
                return Ok(Outcome::SourceFailed(failure));
            }
            self.pause(FIRST_PAUSE * (1 << (failures - 1)))?;
        }
        Ok(Outcome::Complete)
    }

    fn pause(&self, duration: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.advance(0)?;
            thread::sleep(left.min(jobs::POLL_INTERVAL));
        }
        Ok(())
    }

    fn record(&self, download: &Download<'a>, outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Abandoned => {}
            Outcome::Complete => {
                download.ranges_left.fetch_sub(1, Relaxed);
                self.unwritten_in_a_row.store(0, Relaxed);
            }
            Outcome::SourceFailed(error) => {
                let is_first = download.failure.set(error).is_ok();
                if is_first && self.source.is_gone_after(download.draft.signature, &|bytes| self.advance(bytes))? {
                    self.gave_up.get_or_init(|| "the source seems to be gone");
                }
            }
            Outcome::WriteFailed(error) => {
                let is_first = download.failure.set(error).is_ok();
                if is_first && self.unwritten_in_a_row.fetch_add(1, Relaxed) + 1 >= MAX_UNWRITTEN_FILES {
                    self.gave_up.get_or_init(|| "nothing can be written");
                }
            }
        }
        Ok(())
    }
}

fn wrong_block(block: usize) -> Error {
    error!(Io, "block {block} is not what the manifest says; has the file changed since it was signed?")
}

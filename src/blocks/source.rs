//! The caller's source of bytes, and whether it is still there.
//!
//! Files that fail in a row may only share a broken folder. So a long streak of them does not end an update by itself:
//! the source counts as gone if it also fails to give a block of a few files from elsewhere in the manifest.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::signature::{Advance, Signature};
use crate::{
    ErrorKind, Result,
    error::ensure,
    runtime::{lock, memory},
};

/// Failures in a row after which a range is given up.
const ATTEMPTS: u32 = 5;
/// From this many failed files in a row on, more attempts are unlikely to help.
const SHORT_STREAK: usize = 8;
const ATTEMPTS_IN_A_STREAK: u32 = 2;
/// The source is probed after this many failed files in a row, or after a short streak that has taken `SLOW_STREAK`.
const LONG_STREAK: usize = 128;
const SLOW_STREAK: Duration = Duration::from_secs(10);
/// Files that are probed among those still to come.
const PROBES: usize = 4;

/// Is given a file's path in the manifest and an offset. It fills the start of the buffer with the bytes from there on,
/// and returns how many those are. It is called on several threads at once. An [`Io`](ErrorKind::Io) error is tried again.
pub type Fetch<'a> = &'a (dyn Fn(&str, u64, &mut [u8]) -> Result<usize> + Sync);

pub(super) struct Source<'a> {
    fetch: Fetch<'a>,
    files: &'a [Signature],
    fetched: AtomicU64,
    streak: Mutex<Streak<'a>>,
}

/// The files that have failed since a right block last arrived.
#[derive(Default)]
struct Streak<'a> {
    /// The file of that block.
    last_good: Option<&'a Signature>,
    files: usize,
    /// Those since the last probe, and when the first of them failed.
    unprobed: usize,
    unprobed_since: Option<Instant>,
}

impl<'a> Source<'a> {
    pub fn new(fetch: Fetch<'a>, files: &'a [Signature]) -> Self {
        Self { fetch, files, fetched: AtomicU64::new(0), streak: Mutex::default() }
    }

    /// Fills the start of `room` with at least one byte of `file`.
    pub fn read(&self, file: &Signature, offset: u64, room: &mut [u8]) -> Result<usize> {
        let wanted = room.len();
        let count = (self.fetch)(&file.path, offset, room)?;
        ensure!((1..=wanted).contains(&count), Io, "the source gave {count} of {wanted} bytes at {offset}");
        self.fetched.fetch_add(count as u64, Relaxed);
        Ok(count)
    }

    /// All bytes that it has given, the wrong ones too.
    pub fn fetched(&self) -> u64 {
        self.fetched.load(Relaxed)
    }

    /// How often a range is worth trying now.
    pub fn attempts(&self) -> u32 {
        if lock(&self.streak).files < SHORT_STREAK { ATTEMPTS } else { ATTEMPTS_IN_A_STREAK }
    }

    /// Notes that a right block of `file` has arrived.
    pub fn note_success(&self, file: &'a Signature) {
        *lock(&self.streak) = Streak { last_good: Some(file), ..Streak::default() };
    }

    /// Notes that `file` was given up, and tells whether the whole source should be.
    pub fn is_gone_after(&self, file: &Signature, advance: Advance) -> Result<bool> {
        let mut streak = lock(&self.streak);
        if !streak.lengthen() {
            return Ok(false);
        }
        let last_good = streak.last_good;
        drop(streak);

        let later = &self.files[self.files.partition_point(|other| other.path <= file.path)..];
        let stretches = later.chunks(later.len().div_ceil(PROBES).max(1));
        let probes = stretches.filter_map(|stretch| stretch.iter().rfind(|file| file.length > 0));
        for probe in last_good.into_iter().chain(probes) {
            if self.gives_first_block(probe, advance)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn gives_first_block(&self, file: &Signature, advance: Advance) -> Result<bool> {
        let mut block = memory::zeroed(file.span(0..1).1)?;
        let mut filled = 0;
        while filled < block.len() {
            advance(0)?;
            match self.read(file, filled as u64, &mut block[filled..]) {
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(_) => return Ok(false),
            }
        }
        Ok(file.is_block(0, &block))
    }
}

impl Streak<'_> {
    /// Counts one more file, and tells whether a probe is due.
    fn lengthen(&mut self) -> bool {
        self.files += 1;
        self.unprobed += 1;
        let is_slow = self.unprobed_since.get_or_insert_with(Instant::now).elapsed() >= SLOW_STREAK;
        let is_due = self.unprobed >= if is_slow { SHORT_STREAK } else { LONG_STREAK };
        if is_due {
            self.unprobed = 0;
            self.unprobed_since = None;
        }
        is_due
    }
}

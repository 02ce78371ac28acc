//! The bytes of a file, and errors that point into them.

use std::{borrow::Cow, fmt::Display, io::Read};

use crate::{
    Error, Result,
    error::error,
    io::{Source, positioned::read_at, refuse_compressed, text, unreadable},
    runtime::{Polled, memory},
};

/// What one thread reads at a time.
const READ_BYTES: usize = 2 << 20;

/// What is wrong with a line, which counts from 1.
pub(super) struct BadLine {
    pub line: usize,
    pub cause: String,
}

impl BadLine {
    pub fn in_source(self, source: impl Display) -> Error {
        error!(InvalidData, "{source}, line {}: {}", self.line, self.cause)
    }
}

/// Calls `parse` with the decoded text of `source`.
pub(super) fn with_text<T>(source: Source, workers: Polled, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let mut source = source.unpacked()?;
    let bytes = read(&mut source, workers).map_err(|error| source.blame(error))?;
    parse(&decode(&bytes).map_err(|error| source.blame(error))?)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    refuse_compressed(bytes)?;
    text::decode(bytes)
}

fn read(source: &mut Source, workers: Polled) -> Result<Vec<u8>> {
    let Some((file, length)) = source.regular_file().filter(|&(_, length)| length > READ_BYTES as u64) else {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes).map_err(|cause| unreadable(&cause))?;
        return Ok(bytes);
    };

    // Copying and page faults cost as much as parsing, so the threads share them too.
    let mut bytes = memory::zeroed(usize::try_from(length).unwrap_or(usize::MAX))?;
    let read_part =
        |start: usize, part: &mut [u8]| read_at(file, part, start as u64).map_err(|cause| unreadable(&cause));
    workers.try_for_each_chunk(&mut bytes, READ_BYTES, read_part)?;
    Ok(bytes)
}

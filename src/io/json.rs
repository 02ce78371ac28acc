//! JSON, with errors where `serde_json` would abort for a lack of memory.

use std::io::{self, Write};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, error::error, runtime::memory};

/// A value may take two bytes of text, and is held in a vector that grows by doubling.
const MEMORY_PER_TEXT_BYTE: usize = 24;

/// `what` is what an error calls the text.
pub(crate) fn parse<T: DeserializeOwned>(text: &[u8], what: &str) -> Result<T> {
    memory::expect(text.len().saturating_mul(MEMORY_PER_TEXT_BYTE))?;
    serde_json::from_slice(text).map_err(|cause| error!(InvalidData, "{what} is damaged or cut short: {cause}"))
}

/// Appends `value` as one line.
pub(crate) fn append(mut text: Vec<u8>, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut out = FallibleBuffer(&mut text);
    let written = serde_json::to_writer(&mut out, value).map_err(io::Error::from).and_then(|()| writeln!(out));
    written.map_err(|_| error!(OutOfMemory, "the text does not fit in memory"))?;
    Ok(text)
}

/// Fails where a plain `Vec` would abort.
pub(crate) struct FallibleBuffer<'a>(pub &'a mut Vec<u8>);

impl Write for FallibleBuffer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

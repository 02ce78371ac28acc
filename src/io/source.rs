//! An input: a file, stdin or bytes in memory, perhaps packed with gzip.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use flate2::read::MultiGzDecoder;

use super::{is_dash, text, unreadable};
use crate::{Error, ErrorKind, Result, error::error};

/// With the number of its only method of compression.
const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
/// The first bytes of other compressed files, and what makes them.
const COMPRESSED_FORMATS: [(&[u8], &str); 5] = [
    (b"BZh", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (GZIP_MAGIC, "gzip"),
    (b"PK\x03\x04", "zip, as an .xlsx file is"),
];

pub struct Source {
    /// The first bytes, which have been looked at but not yet read.
    peeked: Cursor<Vec<u8>>,
    stream: Stream,
    name: String,
}

enum Stream {
    File(File),
    Stdin,
    Gzip(Box<MultiGzDecoder<Source>>),
    Ended,
}

impl Source {
    /// An input that is named on a command line, where `-` is stdin.
    pub fn open(path: &Path) -> Result<Self> {
        if is_dash(path) { Ok(Self::new(Stream::Stdin, "the standard input")) } else { Self::file(path) }
    }

    pub(crate) fn file(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::io("read", path, &cause))?;
        Ok(Self::new(Stream::File(file), path.display()))
    }

    pub(crate) fn of_bytes(bytes: Vec<u8>, name: &str) -> Self {
        Self { peeked: Cursor::new(bytes), ..Self::new(Stream::Ended, name) }
    }

    fn new(stream: Stream, name: impl ToString) -> Self {
        Self { peeked: Cursor::default(), stream, name: name.to_string() }
    }

    /// Its contents, which are unpacked if gzip has packed them.
    pub fn unpacked(mut self) -> Result<Self> {
        if !self.peek(GZIP_MAGIC.len())?.starts_with(GZIP_MAGIC) {
            return Ok(self);
        }
        let name = self.name.clone();
        Ok(Self::new(Stream::Gzip(Box::new(MultiGzDecoder::new(self))), name))
    }

    /// Up to `count` bytes from the start, which later reads still give. An error names the source.
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let peeked = self.peeked.get_mut();
        let wanted = count.saturating_sub(peeked.len()) as u64;
        (&mut self.stream).take(wanted).read_to_end(peeked).map_err(|cause| unreadable(&cause).at(&self.name))?;
        Ok(&peeked[..count.min(peeked.len())])
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file and its length, if it is one that can be read again and in any order.
    pub fn regular_file(&self) -> Option<(&File, u64)> {
        let Stream::File(file) = &self.stream else { return None };
        #[cfg(windows)]
        if !super::windows::is_on_disk(file) {
            return None;
        }
        let metadata = file.metadata().ok()?;
        metadata.is_file().then_some((file, metadata.len()))
    }

    /// Reads to the end, and decodes it as text. An error names the source.
    pub fn read_text(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes).map_err(|cause| unreadable(&cause).at(&self.name))?;
        text::decode_in_place(bytes).map_err(|error| error.at(&self.name))
    }

    /// Puts the name before an error that the contents caused.
    pub fn blame(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::InvalidData | ErrorKind::Io => error.at(&self.name),
            _ => error,
        }
    }
}

/// Public data sets come compressed, and forgetting that is likelier than a text with such a first line.
pub(crate) fn refuse_compressed(start: &[u8]) -> Result<()> {
    match COMPRESSED_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, program)) => Err(error!(InvalidData, "it is packed with {program}: unpack it, or save it as text")),
        None => Ok(()),
    }
}

impl Read for Source {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        match self.peeked.read(target)? {
            0 => self.stream.read(target),
            count => Ok(count),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(target),
            Self::Stdin => io::stdin().read(target),
            Self::Gzip(decoder) => decoder.read(target),
            Self::Ended => Ok(0),
        }
    }
}

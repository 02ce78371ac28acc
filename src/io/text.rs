//! Text as people save it. Whatever the encoding and line ends, parsers get no byte order mark and `\n` alone.
//!
//! UTF-16, known by its byte order mark, becomes UTF-8. Other bytes pass through, so that numbers are parsed with no
//! decoding at all, and [`to_string`] decodes the parts that are needed as strings.

use std::{
    borrow::Cow,
    io::{self, Read},
    path::Path,
};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::{
    Error, Result,
    error::{ensure, error},
    runtime::memory,
};

/// Decodes a stream in bounded memory. Damaged UTF-16 becomes U+FFFD, which no parser takes for part of a number.
pub(crate) struct Decoder<R> {
    source: DecodeReaderBytes<R, Vec<u8>>,
    line_ends: LineEnds,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> Self {
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source, line_ends: LineEnds::default() }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        loop {
            let decoded = self.source.read(target)?;
            let kept = self.line_ends.unify(&mut target[..decoded]);
            // A block may hold only the LF of a CRLF, and a count of 0 would mean the end of the text.
            if kept > 0 || decoded == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Turns CRLF and a lone CR into LF, block by block. A CRLF may straddle two blocks.
#[derive(Default)]
struct LineEnds {
    after_carriage_return: bool,
}

impl LineEnds {
    /// Rewrites `block` in place, and returns its new length.
    fn unify(&mut self, block: &mut [u8]) -> usize {
        if !self.after_carriage_return && !has_carriage_return(block) {
            return block.len();
        }
        let mut kept = 0;
        for position in 0..block.len() {
            let byte = block[position];
            let completes_crlf = self.after_carriage_return && byte == b'\n';
            self.after_carriage_return = byte == b'\r';
            if !completes_crlf {
                block[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
        }
        kept
    }
}

fn has_carriage_return(bytes: &[u8]) -> bool {
    memchr::memchr(b'\r', bytes).is_some()
}

/// Refuses a text that starts with two ASCII characters in UTF-16, whose zero bytes would give a puzzling error later.
pub(crate) fn refuse_unmarked_utf16(text: &[u8]) -> Result<()> {
    let is_utf16 = matches!(text, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]);
    ensure!(!is_utf16, InvalidData, "it looks like UTF-16 without a byte order mark: save it as UTF-8");
    Ok(())
}

/// Drops the byte order mark, and converts the text if the mark is that of UTF-16.
fn apply_byte_order_mark(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    refuse_unmarked_utf16(bytes)?;
    let (encoding, mark_bytes) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[mark_bytes..];
    if encoding == UTF_8 {
        return Ok(Cow::Borrowed(body));
    }

    // The decoder allocates for the worst case, three bytes of UTF-8 for two of UTF-16, and cannot report failure.
    memory::expect(body.len() / 2 * 3)?;
    match encoding.decode_without_bom_handling_and_without_replacement(body) {
        Some(text) => Ok(Cow::Owned(text.into_owned().into_bytes())),
        None => Err(error!(InvalidData, "its UTF-16 text is damaged or cut short")),
    }
}

fn with_unified_line_ends(mut text: Vec<u8>) -> Vec<u8> {
    let length = LineEnds::default().unify(&mut text);
    text.truncate(length);
    text
}

/// Decodes a text in memory, without a copy if it is plain already.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let text = match apply_byte_order_mark(bytes)? {
        Cow::Borrowed(body) if !has_carriage_return(body) => return Ok(Cow::Borrowed(body)),
        Cow::Borrowed(body) => memory::copied(body)?,
        Cow::Owned(converted) => converted,
    };
    Ok(Cow::Owned(with_unified_line_ends(text)))
}

/// Like [`decode`], and in place unless the text is UTF-16.
pub(super) fn decode_in_place(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    match apply_byte_order_mark(&bytes)? {
        Cow::Borrowed(body) => {
            let mark_bytes = bytes.len() - body.len();
            bytes.drain(..mark_bytes);
        }
        Cow::Owned(converted) => bytes = converted,
    }
    Ok(with_unified_line_ends(bytes))
}

/// Reads and decodes a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    decode_in_place(bytes).map_err(|error| error.at(path.display()))
}

/// Decoded bytes as a string: UTF-8 if they are valid as such, else Windows-1252.
///
/// No other legacy encoding is guessed at, since a field or a short file is too little to tell them apart.
pub fn to_string(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// Someone's text without the control characters that would end a line or steer a terminal.
pub fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Texts for another language, each ended by a NUL. One within a text becomes a blank.
pub(crate) fn nul_terminated(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for text in texts {
        memory::extend(&mut bytes, text.as_ref().bytes().map(|byte| if byte == 0 { b' ' } else { byte }).chain([0]))?;
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16_in_both_byte_orders(text: &str) -> [Vec<u8>; 2] {
        [u16::to_le_bytes, u16::to_be_bytes].map(|to_bytes| text.encode_utf16().flat_map(to_bytes).collect())
    }

    fn decode_stream(source: impl Read) -> Vec<u8> {
        let mut decoded = Vec::new();
        Decoder::new(source).read_to_end(&mut decoded).unwrap();
        decoded
    }

    #[test]
    fn every_encoding_and_line_end_reads_like_the_plain_text() {
        // Lines of odd length put block boundaries inside CRLF pairs and surrogate pairs.
        let plain = "1 é 😀 ab\n".repeat(80_000);
        for line_end in ["\n", "\r\n", "\r"] {
            let unmarked = plain.replace('\n', line_end);
            let marked = format!("\u{feff}{unmarked}");
            let [little_endian, big_endian] = utf16_in_both_byte_orders(&marked);
            for bytes in [unmarked.as_bytes(), marked.as_bytes(), &little_endian, &big_endian] {
                let case = format!("{line_end:?} after {:?}", &bytes[..4]);
                assert!(*decode(bytes).unwrap() == *plain.as_bytes(), "{case}");
                assert!(decode_in_place(bytes.to_vec()).unwrap() == plain.as_bytes(), "{case}");
                assert!(decode_stream(bytes) == plain.as_bytes(), "{case}");
            }
        }
    }

    #[test]
    fn a_read_that_brings_only_the_end_of_a_crlf_does_not_end_the_text() {
        let source = b"one\r".chain(&b"\n"[..]).chain(&b"two"[..]);
        assert_eq!(decode_stream(source), b"one\ntwo");
    }

    #[test]
    fn utf16_without_a_byte_order_mark_is_refused() {
        for bytes in utf16_in_both_byte_orders("1 1:2\n") {
            assert!(decode(&bytes).unwrap_err().to_string().contains("UTF-16 without a byte order mark"));
        }
    }

    #[test]
    fn utf16_that_is_cut_short_is_an_error() {
        assert!(decode(b"\xFF\xFEa\0b").unwrap_err().to_string().contains("cut short"));
    }

    #[test]
    fn bytes_that_are_not_utf8_are_windows_1252() {
        assert_eq!(to_string(b"caf\xE9 \x80 \x9F"), "café € Ÿ");
    }
}

//! The start of a `.npy` file: a magic string, a version, a length, and a Python dictionary that describes the array.

use std::io::{self, Read};

use npyz::{AutoSerialize, DType, NpyHeader, Order, WriteOptions, WriterBuilder};
use regex_lite::Regex;

use super::{element::ElementType, read_exact};
use crate::{
    Error, Result,
    error::{ensure, error},
};

pub const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// Maximum length of the dictionary. NumPy's own limit is 10,000 bytes.
const MAX_DICTIONARY_BYTES: usize = 64 << 10;
/// An array that has no named fields opens a bracket for the dictionary, the shape and perhaps a unit of time.
const MAX_BRACKETS: usize = 3;

pub struct Header {
    pub shape: Vec<usize>,
    pub column_major: bool,
    /// Where the values start in the file.
    pub start: u64,
    pub(crate) element: ElementType,
}

impl Header {
    /// Reads the header, and leaves `source` at the first value.
    pub fn read(source: &mut dyn Read) -> Result<Self> {
        let mut source = source.take(u64::MAX);
        let dictionary = read_dictionary(&mut source)?;
        let start = u64::MAX - source.limit();

        let parsed = parse_dictionary(&dictionary)?;
        let DType::Plain(type_string) = parsed.dtype() else { return Err(not_real("a structure")) };
        let element = ElementType::of(&type_string).ok_or_else(|| not_real(&type_string.to_string()))?;
        let shape = parsed.shape().iter().map(|&size| usize::try_from(size).map_err(|_| damaged()));
        Ok(Self {
            shape: shape.collect::<Result<_>>()?,
            column_major: parsed.order() == Order::Fortran,
            start,
            element,
        })
    }

    /// The size of one value in the file.
    pub fn value_bytes(&self) -> usize {
        self.element.bytes()
    }
}

fn damaged() -> Error {
    error!(InvalidData, "its .npy header is damaged")
}

fn not_real(contents: &str) -> Error {
    error!(InvalidData, "it holds {contents:?}, but must hold real numbers")
}

/// Reads up to the end of the dictionary, and returns its text. `npyz` would allocate any length that a file claims.
fn read_dictionary(source: &mut dyn Read) -> Result<String> {
    let mut preamble = [0; MAGIC.len() + 2];
    read_exact(source, &mut preamble)?;
    let [magic @ .., version, _minor_version] = preamble;
    ensure!(magic == *MAGIC, InvalidData, "it is not a .npy file");
    ensure!((1..=3).contains(&version), InvalidData, "its .npy version is {version}, but only 1 to 3 are known");

    let length_bytes = if version == 1 { size_of::<u16>() } else { size_of::<u32>() };
    let mut length = [0; size_of::<u32>()];
    read_exact(source, &mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_DICTIONARY_BYTES {
        return Err(damaged());
    }

    let mut dictionary = vec![0; length];
    read_exact(source, &mut dictionary)?;
    Ok(String::from_utf8_lossy(&dictionary).into_owned())
}

fn parse_dictionary(dictionary: &str) -> Result<NpyHeader> {
    // The parser backtracks, so its time grows exponentially with the depth of the brackets.
    if dictionary.matches(['{', '(', '[']).count() > MAX_BRACKETS {
        return Err(if dictionary.contains('[') { not_real("a structure") } else { damaged() });
    }
    let dictionary = standard_spelling(dictionary);
    let length = (dictionary.len() as u32).to_le_bytes();
    let version_3_header = [MAGIC, &[3, 0][..], &length, dictionary.as_bytes()].concat();
    NpyHeader::from_reader(&version_3_header[..]).map_err(|_| damaged())
}

/// Rewrites what NumPy reads and `npyz` does not: Python 2's `4L`, line ends, padding, and a type with no byte order.
fn standard_spelling(dictionary: &str) -> String {
    let dictionary = dictionary.replace(['L', '\r', '\n', '\0'], " ");
    let unordered_type = Regex::new(r#"['"][=|]?([fiub]\d)['"]"#).expect("the pattern is valid");
    unordered_type.replace(&dictionary, "'<$1'").into_owned()
}

/// The header of a grid of the machine's own `f32`.
pub(super) fn of_grid(rows: usize, columns: usize) -> io::Result<Vec<u8>> {
    let options = WriteOptions::new_header_only().dtype(f32::default_dtype()).shape(&[rows as u64, columns as u64]);
    let mut header = options.writer(Vec::new()).write_header_only()?;

    // Without the comma that `npyz` puts after the last size, the file has the same bytes as NumPy's.
    const END_WITH_COMMA: &[u8] = b", ), }";
    if let Some(end) = memchr::memmem::find(&header, END_WITH_COMMA) {
        header[end..][..END_WITH_COMMA.len()].copy_from_slice(b"), }  ");
    }
    Ok(header)
}

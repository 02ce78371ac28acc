//! Reads a model a slab of lines at a time, since its text is several times as large as the model.

use std::{
    ffi::CStr,
    fmt::Display,
    io::{BufRead, BufReader, Read},
};

use super::header;
use crate::{
    Error, ErrorKind, Result,
    error::error,
    io::{text::Decoder, unreadable},
    runtime::{Polled, memory},
    svm::{
        Model, ModelParts,
        io::{
            line::LeadingNumbers,
            rows::ParsedRows,
            source::{BadLine, decode},
        },
    },
};

const SLAB_BYTES_PER_THREAD: usize = 1 << 20;
/// The start of a support vector is a support vector too, so only the line end tells that the last one is whole.
const NO_LAST_LINE_END: &CStr = c"the model's last line has no line end, so its last support vector may be cut short";

/// Reads a model from the `length` bytes of `bytes`. `source` is what messages call them.
pub(super) fn read(bytes: impl Read, length: u64, source: impl Display, workers: Polled) -> Result<Model> {
    let mut text = BufReader::new(Decoder::new(bytes));
    let mut slab = Vec::new();
    let mut extend = |slab: &mut Vec<u8>| {
        append_lines(&mut text, SLAB_BYTES_PER_THREAD * workers.count(), slab).map_err(|error| error.at(&source))
    };

    extend(&mut slab)?;
    decode(&slab).map_err(|error| error.at(&source))?;
    while header::is_unfinished(&slab) && extend(&mut slab)? {}
    let header = header::parse_within_memory(&slab)?.map_err(|bad| bad.in_source(&source))?;
    slab.drain(..header.bytes);

    let mut body = Body::new(header.parts, header.total_vectors, header.lines, length)?;
    let locate = |bad: BadLine| bad.in_source(&source);
    loop {
        body.add(&slab, workers, locate)?;
        slab.clear();
        if !extend(&mut slab)? {
            break;
        }
    }
    body.check_vector_count().map_err(locate)?;

    match Model::from_parts(body.parts) {
        Ok(model) => Ok(model
            .with_preparation(header.preparation)
            .with_load_warning(body.may_be_cut_short.then_some(NO_LAST_LINE_END))),
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
        Err(error) => Err(error!(InvalidData, "{source}: {error}")),
    }
}

/// Appends whole lines of about this many `bytes`. Returns whether there were any.
fn append_lines(text: &mut impl BufRead, bytes: usize, lines: &mut Vec<u8>) -> Result<bool> {
    let start = lines.len();
    text.by_ref().take(bytes as u64).read_to_end(lines).map_err(|cause| unreadable(&cause))?;
    while lines.len() > start && !lines.ends_with(b"\n") {
        memory::reserve(lines, bytes)?;
        if text.by_ref().take(bytes as u64).read_until(b'\n', lines).map_err(|cause| unreadable(&cause))? == 0 {
            break;
        }
    }
    Ok(lines.len() > start)
}

/// The support vectors so far.
struct Body {
    parts: ModelParts,
    expected_vectors: usize,
    /// Those of the header included.
    lines: usize,
    may_be_cut_short: bool,
}

impl Body {
    fn new(mut parts: ModelParts, expected_vectors: usize, header_lines: usize, file_bytes: u64) -> Result<Self> {
        // A header may claim more than the file can hold. The count of the vectors then fails.
        let coefficients = parts.coefficient_rows().saturating_mul(expected_vectors);
        if coefficients as u64 <= file_bytes {
            parts.coefficients = memory::zeroed(coefficients)?;
        }
        Ok(Self { parts, expected_vectors, lines: header_lines, may_be_cut_short: false })
    }

    fn add(&mut self, lines: &[u8], workers: Polled, locate: impl Fn(BadLine) -> Error) -> Result<()> {
        let width = self.parts.coefficient_rows();
        let leading = LeadingNumbers { count: width, noun: "coefficient" };
        let locate = |bad: BadLine| locate(BadLine { line: self.lines + bad.line, ..bad });
        let parsed = ParsedRows::parse(lines, leading, workers, locate)?;
        let count = parsed.rows.rows();
        self.lines += count + parsed.skipped_lines.len();
        let ends_with_a_vector = count > 0 && parsed.skipped_lines.last().is_none_or(|&above| above < count);
        self.may_be_cut_short = ends_with_a_vector && !lines.ends_with(b"\n");

        // The file holds the coefficients vector by vector, and the model row by row.
        let first = self.parts.vectors.rows().min(self.expected_vectors);
        for (row, coefficients) in self.parts.coefficients.chunks_mut(self.expected_vectors.max(1)).enumerate() {
            let found = parsed.leading.iter().skip(row).step_by(width);
            coefficients[first..].iter_mut().zip(found).for_each(|(coefficient, found)| *coefficient = *found);
        }
        self.parts.vectors.append(&parsed.rows)
    }

    fn check_vector_count(&self) -> Result<(), BadLine> {
        let (found, expected) = (self.parts.vectors.rows(), self.expected_vectors);
        if found == expected {
            return Ok(());
        }
        let cause = if found < expected {
            format!("the model is cut short: it has {found} of its {expected} support vectors")
        } else {
            format!("the model has {found} support vectors, but total_sv is {expected}")
        };
        Err(BadLine { line: self.lines, cause })
    }
}

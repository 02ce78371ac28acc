//! Model files: LIBSVM's format, and our extension for what that cannot express.
//!
//! A header of `KEY VALUE...` lines (`header.rs`, `fields.rs`) ends with the line `SV`. Each line after it holds a
//! support vector's coefficients and then its `INDEX:VALUE` entries. `read.rs` reads both.

mod fields;
mod header;
mod read;

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use read::read;

use super::{
    number::{General, push_shortest},
    output::{MAX_NUMBER_BYTES, push_index, write_lines},
};
use crate::{
    Error, Result, Run,
    error::error,
    io::{AtomicFile, json::FallibleBuffer},
    runtime::Workers,
    svm::Model,
};

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path, run: &Run) -> Result<Self> {
        let failure = |cause: io::Error| Error::io("read", path, &cause);
        let metadata = fs::metadata(path).map_err(failure)?;
        if metadata.is_file() {
            return read(fs::File::open(path).map_err(failure)?, metadata.len(), path.display(), run.polled()?);
        }
        let bytes = fs::read(path).map_err(failure)?;
        read(&bytes[..], bytes.len() as u64, path.display(), run.polled()?)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8], run: &Run) -> Result<Self> {
        read(bytes, bytes.len() as u64, "the model in memory", run.polled()?)
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: &Path, run: &Run) -> Result<()> {
        write_model(self, AtomicFile::create(path)?, run)
    }

    /// The bytes of a model file. Reading them back gives the same bits.
    pub fn to_bytes(&self, run: &Run) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        match write(self, &mut FallibleBuffer(&mut text), run.workers()?) {
            Ok(()) => Ok(text),
            Err(_) => Err(error!(OutOfMemory, "the model's text does not fit in memory")),
        }
    }
}

/// Like [`Model::save`], into a file that was opened before the training.
pub fn write_model(model: &Model, file: AtomicFile, run: &Run<'_>) -> Result<()> {
    let workers = run.workers()?;
    file.write_and_commit(|out| write(model, out, workers))
}

fn write(model: &Model, out: &mut dyn Write, workers: Workers) -> io::Result<()> {
    let parts = model.parts();
    header::write(model, out)?;

    let vectors = parts.vectors.rows();
    let coefficients_per_vector = parts.coefficients.len() / vectors.max(1);
    let max_bytes = |vector| MAX_NUMBER_BYTES * (coefficients_per_vector + parts.vectors.row(vector).0.len());
    write_lines(out, workers, vectors, max_bytes, |vector, text| {
        for &coefficient in parts.coefficients.iter().skip(vector).step_by(vectors) {
            General::full(coefficient).push_to(text);
            text.push(b' ');
        }
        let (indices, values) = parts.vectors.row(vector);
        for (&index, &value) in indices.iter().zip(values) {
            push_index(text, index);
            push_shortest(text, value);
            text.push(b' ');
        }
    })
}

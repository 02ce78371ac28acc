//! The points of a file or pipe: in batches, or kept so that they can be read again.

use std::{
    fs::File,
    io::Write,
    path::Path,
    time::{Duration, Instant},
};

use super::points::{PointOptions, PointReader, spool_failed};
use crate::{
    Error, ErrorKind, Result, Run,
    cluster::rows::Rows,
    io::{
        Source,
        matrix_file::{MatrixFile, Precision},
    },
    runtime::usable_memory_bytes,
};

const VALUES_PER_BATCH: usize = 1 << 25;
/// A binary file is read into memory if that takes no more than one in this many of its bytes.
const MEMORY_DIVISOR: u64 = 4;

/// Is told how long each step of reading and parsing took.
pub type ReadObserver<'a> = &'a dyn Fn(Duration);
type Visitor<'a> = &'a mut dyn FnMut(Rows<'_>) -> Result<()>;

/// Points that can be read again.
pub enum KeptPoints {
    F32 {
        values: Vec<f32>,
        dim: usize,
    },
    F16 {
        bits: Vec<u16>,
        dim: usize,
    },
    /// The input itself, or a temporary copy of what a pipe gave or what had to be parsed.
    File(MatrixFile),
}

impl KeptPoints {
    pub fn rows(&self) -> Result<Rows<'_>> {
        match self {
            Self::F32 { values, dim } => Rows::new(values, *dim),
            Self::F16 { bits, dim } => Rows::from_f16(bits, *dim),
            Self::File(file) => Rows::in_file(file),
        }
    }
}

/// It can be read once, by one of its methods.
pub struct PointInput<'a> {
    name: String,
    is_regular_file: bool,
    pub reader: PointReader,
    observer: ReadObserver<'a>,
}

impl<'a> PointInput<'a> {
    pub fn open(path: &Path, options: &PointOptions, observer: ReadObserver<'a>) -> Result<Self> {
        let source = Source::open(path)?;
        let name = source.name().to_owned();
        let is_regular_file = source.regular_file().is_some();
        let reader = timed(observer, || PointReader::open(source, options))?;
        Ok(Self { name, is_regular_file, reader, observer })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn dim(&self) -> usize {
        self.reader.dim()
    }

    pub fn is_regular_file(&self) -> bool {
        self.is_regular_file
    }

    /// The number of rows, if it is known without reading them.
    pub(super) fn known_rows(&self) -> Option<usize> {
        self.reader.in_place().map(|file| file.rows)
    }

    /// Gives `visit` all points in bounded memory, a batch at a time.
    pub fn stream(&mut self, visit: Visitor<'_>) -> Result<()> {
        if let Some(file) = self.reader.in_place() {
            return visit(Rows::in_file(&file)?).map_err(|error| self.named(error));
        }
        let mut batch = Vec::new();
        while self.read_batch(&mut batch, visit)? {}
        Ok(())
    }

    /// The same, and keeps them.
    pub fn stream_and_keep(&mut self, visit: Visitor<'_>) -> Result<KeptPoints> {
        if let Some(file) = self.reader.in_place() {
            visit(Rows::in_file(&file)?).map_err(|error| self.named(error))?;
            return Ok(KeptPoints::File(file));
        }

        let dim = self.dim();
        let mut batch = Vec::new();
        if !self.read_batch(&mut batch, visit)? {
            return Ok(KeptPoints::F32 { values: batch, dim });
        }
        let mut spool = Spool::new()?;
        timed(self.observer, || spool.append(&batch))?;
        loop {
            let may_have_more = self.read_batch(&mut batch, visit)?;
            timed(self.observer, || spool.append(&batch))?;
            if !may_have_more {
                return Ok(KeptPoints::File(spool.into_matrix(dim)));
            }
        }
    }

    /// All points, in memory if they are few or in a binary file that fits well.
    pub fn keep(&mut self, run: &Run<'_>) -> Result<KeptPoints> {
        let Some(file) = self.reader.in_place() else { return self.stream_and_keep(&mut |_| Ok(())) };
        let max_bytes = (usable_memory_bytes() / MEMORY_DIVISOR).min(run.memory_cap().unwrap_or(usize::MAX) as u64);
        if file.bytes() as u64 > max_bytes {
            return Ok(KeptPoints::File(file));
        }

        let dim = file.columns;
        let workers = run.polled()?;
        let read = timed(self.observer, || match file.precision {
            Precision::F32 => file.read_all(workers).map(|values| KeptPoints::F32 { values, dim }),
            Precision::F16 => file.read_all(workers).map(|bits| KeptPoints::F16 { bits, dim }),
        });
        match read {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(KeptPoints::File(file)),
            read => read.map_err(|error| self.named(error)),
        }
    }

    /// Puts the input's name before an error about its contents.
    pub fn named(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::InvalidData { error.at(&self.name) } else { error }
    }

    /// Reads and visits one batch. Returns whether it was full, so that another may follow.
    fn read_batch(&mut self, batch: &mut Vec<f32>, visit: Visitor<'_>) -> Result<bool> {
        let max_rows = (VALUES_PER_BATCH / self.dim()).max(1);
        let rows = timed(self.observer, || self.reader.read(batch, max_rows))?;
        visit(Rows::new(batch, self.dim())?).map_err(|error| self.named(error))?;
        Ok(rows >= max_rows)
    }
}

/// A temporary file of `f32` values.
struct Spool {
    file: File,
    values: usize,
}

impl Spool {
    fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().map_err(spool_failed)?, values: 0 })
    }

    fn append(&mut self, values: &[f32]) -> Result<()> {
        self.values += values.len();
        self.file.write_all(bytemuck::cast_slice(values)).map_err(spool_failed)
    }

    fn into_matrix(self, columns: usize) -> MatrixFile {
        MatrixFile { file: self.file, start: 0, rows: self.values / columns, columns, precision: Precision::F32 }
    }
}

fn timed<T>(observer: ReadObserver<'_>, step: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = step();
    observer(start.elapsed());
    result
}

//! The rows of `svm-train` and `svm-predict`: a table, or a data file in LIBSVM's format.

use std::path::Path;

use kernwerk::{
    Error, ErrorKind, Result,
    io::Source,
    svm::Data,
    table::{Format, TableOptions},
};

use crate::{
    invocation::{Failure, Invocation},
    table,
};

/// A file of rows that is still to be read.
pub struct Input {
    pub source: Source,
    /// Whether it could be no data file. One with a faulty line is no table either.
    pub is_table: bool,
}

impl Input {
    pub fn open(path: &Path, options: &TableOptions) -> Result<Self> {
        const SAMPLE_BYTES: usize = 4096;

        let mut source = table::open(path)?;
        let is_table = match options.format {
            Some(format) => format != Format::Libsvm,
            None => match Format::of(&mut source)? {
                Format::Arff | Format::Npy => true,
                Format::Delimited => starts_like_a_table(source.peek(SAMPLE_BYTES)?),
                Format::Libsvm | Format::Binary => false,
            },
        };
        Ok(Self { source, is_table })
    }

    /// Reads it as a data file. If it is a table, the error ends with this `advice`.
    pub fn read_data(self, options: &TableOptions, advice: &str, invocation: &Invocation<'_>) -> Result<Data, Failure> {
        let mut of_tables = options.clone();
        of_tables.format = None;
        if of_tables != TableOptions::default() {
            return Err(Failure::Usage(format!("{}: the flags for tables do not apply; {advice}", self.source.name())));
        }
        match invocation.stats.read(|| Data::from_source(self.source, &invocation.run)) {
            Err(error) if self.is_table && error.kind() == ErrorKind::InvalidData => {
                Err(Error::new(error.kind(), format!("{error}\nIt looks like a table: {advice}")).into())
            }
            outcome => Ok(outcome?),
        }
    }
}

/// Whether the first line that is no comment has several fields, and no `INDEX:VALUE`.
fn starts_like_a_table(start: &[u8]) -> bool {
    let first =
        start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).find(|line| !line.is_empty() && line[0] != b'#');
    first.is_some_and(|line| !line.contains(&b':') && line.iter().any(|byte| b",;|\t ".contains(byte)))
}

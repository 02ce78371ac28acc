//! Models as LIBSVM's files.

use std::path::Path;

use super::Model;
use crate::{Result, Run, formats::libsvm};

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path, run: &Run) -> Result<Self> {
        libsvm::read_model(path, run)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8], run: &Run) -> Result<Self> {
        libsvm::parse_model(bytes, run)
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: &Path, run: &Run) -> Result<()> {
        libsvm::write_model(self, crate::formats::AtomicFile::create(path)?, run)
    }

    /// The bytes of a model file. Reading them back gives the same bits.
    pub fn to_bytes(&self, run: &Run) -> Result<Vec<u8>> {
        libsvm::model_text(self, run)
    }
}

//! The classifier's own files: rows in the text format of [`lines`], a `saved` classifier, and its [`output`].

pub mod lines;
pub mod output;
mod saved;

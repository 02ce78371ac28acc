//! The C ABI. These functions convert and forward; the rules they share head `include/kernwerk.h`.

// The names are C's, and the header states the safety rules once for all functions.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]
// The constants are for the header alone.
#![allow(dead_code)]

/// cbindgen:ignore
mod arguments;
mod blocks;
mod cluster;
/// cbindgen:ignore
pub(crate) mod compat;
mod devices;
mod field;
mod lac;
mod memory;
mod nqueens;
/// cbindgen:ignore
mod overlap;
mod run;
pub(crate) mod status;
mod streamcluster;
mod svm;

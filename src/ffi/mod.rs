//! The C ABI, with a file for each engine. An export checks its pointers (`arguments`), calls the engine, and turns the
//! outcome into a status (`status`).
//!
//! The rules for pointers, handles and callbacks stand at the top of `include/kernwerk.h`. They are the safety
//! requirements of every `unsafe fn` here that states none of its own.
//!
//! `make headers` generates the C headers and the C# declarations from these files, with their `///` comments.

// The names are C's, and the header states the safety rules once for all functions.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]
// The constants are for the header alone.
#![allow(dead_code)]

/// cbindgen:ignore
mod arguments;
mod blocks;
mod cluster;
/// cbindgen:ignore
mod compat;
mod device_memory;
mod devices;
mod field;
mod lac;
mod memory;
mod nqueens;
/// cbindgen:ignore
mod overlap;
mod report;
mod run;
mod status;
mod streamcluster;
mod svm;
mod table;
/// cbindgen:ignore
mod thread_text;

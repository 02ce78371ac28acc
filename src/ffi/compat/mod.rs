//! The entry points of the original programs. The rules they share head `include/kernwerk_compat.h`.

mod nqueens;
/// cbindgen:ignore
mod nqueens_cpp;
mod streamcluster;
/// cbindgen:ignore
mod streamcluster_cpp;

use std::io::Write;

use super::status::recorded;
use crate::Result;

/// The body of every original entry point: a failure goes to stderr and the last error, and `failed` is returned.
fn guard_original<T>(name: &str, failed: T, body: impl FnOnce() -> Result<T>) -> T {
    recorded(body).unwrap_or_else(|error| {
        // Not `eprintln!`, which panics when stderr is closed.
        let _ = writeln!(std::io::stderr(), "kernwerk: {name}: {error}");
        failed
    })
}

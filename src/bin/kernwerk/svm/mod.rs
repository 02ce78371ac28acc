//! `kernwerk svm-train`, `svm-predict` and `svm-scale`, with the flags and the output of LIBSVM's tools.

mod options;
pub mod predict;
pub mod scale;
mod search;
pub mod train;

use std::ffi::OsString;

/// Splits LIBSVM's `-w1` and `-w-1` into a flag and a label, since no argument parser takes a flag of that shape.
pub fn split_weight_flags(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut trains = false;
    for argument in arguments {
        trains = (trains || argument == "svm-train") && argument != "--";
        match argument.to_str().and_then(|word| word.strip_prefix("-w")) {
            Some(label) if trains && !label.is_empty() => words.extend(["-w".into(), label.into()]),
            _ => words.push(argument),
        }
    }
    words
}

/// Reads LIBSVM's 0 or 1.
fn switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "0" | "1" => Ok(text == "1"),
        _ => Err("expected 0 or 1"),
    }
}

//! `kernwerk svm-train`, `svm-predict` and `svm-scale`, with the flags and the output of LIBSVM's tools, and `svm-info`.

pub mod info;
mod input;
mod job;
mod options;
pub mod predict;
pub mod scale;
mod search;
pub mod train;
mod values;

use std::{ffi::OsString, path::Path};

use kernwerk::{Result, svm::Model};

use crate::invocation::Invocation;

const COMMANDS: [&str; 3] = ["svm-train", "svm-predict", "svm-scale"];

/// Lets a link to the program that has the name of one of LIBSVM's tools act as that command.
pub fn command_from_program_name(mut arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let program = arguments.next().unwrap_or_default();
    let name = Path::new(&program).file_stem().unwrap_or_default();
    let first_words = match COMMANDS.into_iter().find(|&command| name == command) {
        Some(command) => vec!["kernwerk".into(), command.into()],
        None => vec![program],
    };
    first_words.into_iter().chain(arguments)
}

/// Splits LIBSVM's `-w1` and `-w-1` into a flag and a label, since no argument parser takes a flag of that shape.
pub fn split_weight_flags(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut in_training_flags = false;
    for argument in arguments {
        if argument == "svm-train" {
            in_training_flags = true;
        } else if argument == "--" {
            in_training_flags = false;
        }
        match argument.to_str().and_then(|word| word.strip_prefix("-w")) {
            Some(label) if in_training_flags && !label.is_empty() => words.extend(["-w".into(), label.into()]),
            _ => words.push(argument),
        }
    }
    words
}

fn load_model(path: &Path, invocation: &Invocation<'_>) -> Result<Model> {
    let model = invocation.stats.read(|| Model::load(path, &invocation.run))?;
    invocation.warn(model.load_warning().map(|warning| format!("{}: {warning}", path.display())));
    Ok(model)
}

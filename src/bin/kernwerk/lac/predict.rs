//! `kernwerk lac-predict`

use std::{fs, path::PathBuf};

use kernwerk::{Error, lac::Classifier};

use super::classify::{OutputFlags, Outputs, read_tests};
use crate::{
    files::Files,
    invocation::{Failure, Invocation},
    table::LayoutFlags,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rows to classify, in the format of the training rows; with classes, the accuracy is reported
    test: PathBuf,
    /// What `lac --save` has written
    classifier: PathBuf,
    #[command(flatten)]
    outputs: OutputFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl Arguments {
    pub fn files(&self) -> Files {
        self.outputs.add_to(Files::default().input("test rows", &self.test).input("classifier", &self.classifier))
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let outputs = Outputs::create(&arguments.outputs)?;
    let path = &arguments.classifier;
    let (classifier, params) = invocation.stats.read(|| {
        let bytes = fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        Classifier::load(&bytes).map_err(|error| error.at(path.display()))
    })?;
    let tests = read_tests(&arguments.test, &classifier, &arguments.layout.options(), invocation)?;
    outputs.classify(&classifier, &tests, &params, invocation)
}

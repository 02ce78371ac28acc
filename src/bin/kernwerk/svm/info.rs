//! `kernwerk svm-info`

use std::path::PathBuf;

use kernwerk::svm::io::model_info;

use super::load_model;
use crate::{
    files::Files,
    invocation::{Failure, Invocation},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A model from svm-train, ours or LIBSVM's
    model: PathBuf,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default().input("model", &self.model)
    }
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let model = load_model(&arguments.model, invocation)?;
    invocation.report_text(&model_info(&model, &invocation.run)?)
}

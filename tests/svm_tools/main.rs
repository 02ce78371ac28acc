//! SVM files, and the commands that read and write them.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod data_files;
#[path = "../support/folder.rs"]
mod folder;
mod libsvm_habits;
mod model_files;
mod public_data;
mod scaling;
mod search;

fn main() -> std::process::ExitCode {
    let groups = [
        commands::cases,
        data_files::cases,
        libsvm_habits::cases,
        model_files::cases,
        public_data::cases,
        scaling::cases,
        search::cases,
    ];
    support::main(groups.map(|cases| cases()))
}

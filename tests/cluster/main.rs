//! Clustering: the original program's output, the clusterer, and their commands.

mod command;
mod original;
mod plain_search;
mod stream;
#[path = "../support/mod.rs"]
mod support;

fn main() -> std::process::ExitCode {
    support::main([command::cases(), stream::cases(), original::cases()])
}

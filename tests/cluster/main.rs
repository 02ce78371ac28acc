//! Clustering: the original program's output, the clusterer, and their commands.

mod original;
mod plain_search;
#[path = "../support/mod.rs"]
mod support;

fn main() -> std::process::ExitCode {
    support::main([original::cases()])
}

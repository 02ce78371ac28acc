//! Clustering: the original program's output, k-means in one call and on a stream, and their commands.

mod command;
mod data;
mod fit;
mod nearest;
mod original;
mod plain_search;
mod stream;
#[path = "../support/mod.rs"]
mod support;

fn main() -> std::process::ExitCode {
    support::main([command::cases(), fit::cases(), nearest::cases(), stream::cases(), original::cases()])
}

//! N-Queens through the Rust API and the command line.

mod checkpoints;
mod counts;
#[path = "../support/mod.rs"]
mod support;

fn main() -> std::process::ExitCode {
    support::main([counts::cases(), checkpoints::cases()])
}

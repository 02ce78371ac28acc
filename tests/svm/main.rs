//! The SVM engine through its Rust API, against plain `f64` arithmetic.

mod inputs;
mod kernels;
mod optimality;
mod precision;
mod published;
mod rows;
mod scale;
#[path = "../support/mod.rs"]
mod support;
mod validation;

fn main() -> std::process::ExitCode {
    support::main([
        inputs::cases(),
        kernels::cases(),
        optimality::cases(),
        precision::cases(),
        published::cases(),
        scale::cases(),
        validation::cases(),
    ])
}

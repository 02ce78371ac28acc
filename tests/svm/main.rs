//! The SVM engine through its Rust API, against plain `f64` arithmetic.

mod functions;
mod inputs;
mod kernels;
mod linear;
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
        functions::cases(),
        inputs::cases(),
        kernels::cases(),
        linear::cases(),
        optimality::cases(),
        precision::cases(),
        published::cases(),
        scale::cases(),
        validation::cases(),
    ])
}

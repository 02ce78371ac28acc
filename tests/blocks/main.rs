//! Block signatures, searches and updates.

mod pulls;
mod signatures;
#[path = "../support/mod.rs"]
mod support;
mod updates;

fn main() -> std::process::ExitCode {
    support::main([signatures::cases(), updates::cases(), pulls::cases()])
}

fn noise(length: usize, seed: u64) -> Vec<u8> {
    let mut random = support::Random(seed);
    (0..length).map(|_| random.bits() as u8).collect()
}

//! Tables: the reader that all commands share, and what each makes of one.

#[path = "../support/mod.rs"]
mod support;

mod clustering;
#[path = "../support/folder.rs"]
mod folder;
mod rules;
mod svm;

const FRUIT: &str = include_str!("fixtures/fruit.csv");
/// With the columns in another order, no class, and a colour that `FRUIT` lacks.
const NEW_FRUIT: &str = "colour,grams\ngreen,200\nred,6\nyellow,\nblack,7\n";

fn main() -> std::process::ExitCode {
    support::main([clustering::cases(), rules::cases(), svm::cases()])
}

/// A folder with the named files of a folder of fixtures.
macro_rules! fixtures {
    ($folder:literal: $($name:literal),+) => {{
        let folder = crate::folder::Folder::new(crate::support::CPU);
        $(folder.put($name, include_bytes!(concat!("fixtures/", $folder, "/", $name)));)+
        folder
    }};
}
use fixtures;

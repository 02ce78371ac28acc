//! Replays the fuzzer's seeds and findings, in `inputs/PARSER/`. Those named `bad_*` are refused, and the others read.

mod readers;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use kernwerk::ErrorKind;
use support::{Random, Trial};

fn main() -> std::process::ExitCode {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/parsers/inputs");
    let case = |(name, read): (&str, readers::Reader)| {
        let folder = inputs.join(name);
        let is_away_from_the_checkout = !folder.exists();
        let body = move || {
            std::fs::read_dir(folder)?.try_for_each(|entry| entry.map(|entry| replay(&entry.path(), read)))?;
            Ok(())
        };
        Trial::test(name, body).with_ignored_flag(is_away_from_the_checkout)
    };
    support::main([readers::ALL.map(case).into()])
}

fn replay(path: &Path, read: readers::Reader) {
    let (bytes, mut random) = (std::fs::read(path).unwrap(), Random(1));
    let (outcome, is_bad) = (read(&bytes), path.file_name().unwrap().to_string_lossy().starts_with("bad_"));
    assert_eq!(outcome.is_err(), is_bad, "{}: {outcome:?}", path.display());
    assert!(
        outcome.is_ok() || outcome.clone().is_err_and(|error| error.kind() != ErrorKind::OutOfMemory),
        "{outcome:?}"
    );
    for _ in 0..100 {
        let mut damaged = bytes[..bytes.len() - random.below(bytes.len()) * random.below(2)].to_vec();
        let at = random.below(damaged.len());
        damaged[at] = random.bits() as u8;
        assert!(read(&damaged).err().is_none_or(|error| error.kind() != ErrorKind::Internal), "{damaged:?}");
    }
}

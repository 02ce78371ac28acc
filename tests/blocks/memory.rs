//! Under a cap on the address space, what grows with the files, the blocks or the block size fails with an error.

use std::{ffi::OsStr, fs};

use crate::{
    noise,
    scene::{Scene, after, sync},
    support::{Trial, once, slow, stdout_of},
};

pub fn cases() -> Vec<Trial> {
    slow(once!(slow_many_long_paths, slow_many_blocks, slow_large_blocks))
}

/// Raises the cap until the command succeeds, from where it can just print its help. Returns how often it was refused.
fn refusals(arguments: &[&dyn AsRef<OsStr>]) -> usize {
    let capped = |arguments: &[&dyn AsRef<OsStr>], mebibytes: usize| {
        // On one thread, the same cap always gives the same outcome.
        let setup = format!("ulimit -v {}; export KERNWERK_THREADS=1", mebibytes << 10);
        after(&setup, &sync(arguments)).output().unwrap()
    };
    let start = (1..500).find(|&cap| capped(&[&"--help"], cap).status.success()).unwrap() + 1;
    let succeeds = |cap: usize| {
        let output = capped(arguments, cap);
        let message = String::from_utf8_lossy(&output.stderr);
        let is_refused = output.status.code() == Some(1) && message.contains("memory");
        assert!(output.status.success() || is_refused, "under {cap} MiB: {}: {message:.300}", output.status);
        output.status.success()
    };
    (start..500).step_by(2).position(succeeds).expect("it never succeeds")
}

fn slow_many_long_paths() {
    let folders = format!("{}/", "x".repeat(250)).repeat(12);
    let scene = Scene::of((0..4000).map(|number| (format!("{folders}{number}"), Vec::new())));
    assert!(refusals(&[&"sign", &scene.source]) > 5);
    assert!(refusals(&[&"pull", &scene.source, &scene.target]) > 5);
}

fn slow_many_blocks() {
    let scene = Scene::of([("file".to_owned(), noise(1_000_000, 1))]);
    let file = scene.source.join("file");
    stdout_of(&mut sync(&[&"sign", &scene.source, &"--block-size", &"4"]));
    // An old version has the search run too.
    fs::create_dir(&scene.target).and_then(|()| fs::write(scene.target.join("file"), noise(1000, 1))).unwrap();
    assert!(refusals(&[&"pull", &scene.source, &scene.target]) > 5);
    assert!(scene.has_arrived("file"));
    assert!(refusals(&[&"diff", &file, &file, &"--block-size", &"8"]) > 5);
}

fn slow_large_blocks() {
    let scene = Scene::of([("file".to_owned(), noise(100, 1))]);
    let file = scene.source.join("file");
    // The padding of a short block takes no memory.
    assert!(refusals(&[&"diff", &file, &file, &"--sliding", &"--block-size", &"64M"]) < 5);
}

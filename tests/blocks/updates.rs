//! Updates through a callback.

#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use kernwerk::{Error, ErrorKind, Run, blocks::Manifest};
use tempfile::tempdir;

use crate::{
    folders::{fetch_from, put},
    noise,
    support::{Trial, once, unix_only},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = once![
        a_folder_is_signed_and_updated,
        any_change_within_the_same_length_is_noticed,
        a_failure_keeps_the_old_file_and_what_has_arrived
    ];
    cases.extend(unix_only!(once![links_in_the_destination_are_not_followed]));
    cases
}

fn a_folder_is_signed_and_updated() {
    let source_folder = tempdir().unwrap();
    let target_folder = tempdir().unwrap();
    let source = source_folder.path();
    let target = target_folder.path();
    let run = Run::new();

    let old = noise(100_000, 1);
    let same = noise(999, 2);
    put(source, "a/b/moved", &[&old[50_000..], b"new", &old[..50_000]].concat());
    put(source, "empty", &[]);
    put(source, "same", &same);
    put(source, "zeros", &vec![0; 64_000]);
    put(source, "skipped.tmp", b"x");
    #[cfg(unix)]
    symlink(target, source.join("link")).unwrap();
    #[cfg(unix)]
    fs::set_permissions(source.join("zeros"), PermissionsExt::from_mode(0o755)).unwrap();
    put(target, "a/b/moved", &old);
    put(target, "same", &same);
    put(target, "own", b"mine");

    let manifest = Manifest::of_path(source, 1000, Some("[^.]*"), &run).unwrap();
    let paths: Vec<_> = manifest.files().iter().map(|file| &file.path).collect();
    assert_eq!(paths, ["a/b/moved", "empty", "same", "zeros"]);

    let updated = manifest.update(target, &fetch_from(source), 3, &run).unwrap();
    assert_eq!(updated.files, 3);
    assert_eq!(updated.fetched, 2000);
    let all_but_own = "[^o].*";
    assert!(Manifest::of_path(target, 1000, Some(all_but_own), &run).unwrap() == manifest);
    assert_eq!(fs::read_dir(target).unwrap().count(), 5);

    assert_eq!(manifest.update(target, &fetch_from(source), 3, &run).unwrap().files, 0);
}

fn any_change_within_the_same_length_is_noticed() {
    let source = tempdir().unwrap();
    let target = tempdir().unwrap();
    let run = Run::new();
    let new = noise(600_500, 1);
    put(source.path(), "file", &new);
    let manifest = Manifest::of_path(source.path(), 1000, None, &run).unwrap();

    // Bytes that are 32 apart cancel in the weak checksum. The last block is short.
    for (changed, fetched) in [(&[0][..], 1000), (&[599_999], 1000), (&[300_000, 300_032], 1000), (&[600_499], 500)] {
        let mut old = new.clone();
        changed.iter().for_each(|&at| old[at] ^= 1);
        put(target.path(), "file", &old);
        assert_eq!(manifest.update(target.path(), &fetch_from(source.path()), 1, &run).unwrap().fetched, fetched);
        assert!(fs::read(target.path().join("file")).unwrap() == new);
    }
}

fn a_failure_keeps_the_old_file_and_what_has_arrived() {
    let run = Run::new();
    let new = noise(100_000, 3);
    let manifest = Manifest::of_bytes(&new, 1000, &run).unwrap();
    let folder = tempdir().unwrap();
    let file = folder.path().join("file");
    fs::write(&file, "old").unwrap();

    // It gives short reads, corrupts one and fails another, and has nothing from `available` on.
    let available = AtomicUsize::new(60_000);
    let calls = AtomicUsize::new(0);
    let flaky = |_: &str, offset: u64, buffer: &mut [u8]| {
        let call = calls.fetch_add(1, Relaxed);
        let count = buffer.len().min(7500);
        buffer[..count].copy_from_slice(&new[offset as usize..][..count]);
        if call == 2 {
            buffer[0] ^= 1;
        }
        let is_down = call == 4 || offset as usize >= available.load(Relaxed);
        if is_down { Err(Error::new(ErrorKind::Io, "down")) } else { Ok(count) }
    };
    assert_eq!(manifest.update(&file, &flaky, 1, &run).unwrap_err().to_string(), "down");
    assert_eq!(fs::read(&file).unwrap(), b"old");

    available.store(usize::MAX, Relaxed);
    assert_eq!(manifest.update(&file, &flaky, 1, &run).unwrap().fetched, 40_000);
    assert!(fs::read(&file).unwrap() == new);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
fn links_in_the_destination_are_not_followed() {
    let root = tempdir().unwrap();
    let source = root.path().join("source");
    let target = root.path().join("target");
    let outside = root.path().join("outside");
    put(&source, "dir/file", b"source");
    put(&source, "file", b"source");
    put(&outside, "file", b"outside");
    put(&target, "own", b"target");
    symlink(&outside, target.join("dir")).unwrap();
    symlink(outside.join("file"), target.join("file")).unwrap();

    let manifest = Manifest::of_path(&source, 0, None, &Run::new()).unwrap();
    let error = manifest.update(&target, &fetch_from(&source), 0, &Run::new()).unwrap_err();
    assert!(error.to_string().contains("it is a link"), "{error}");
    assert_eq!(fs::read_to_string(outside.join("file")).unwrap(), "outside");
    assert_eq!(fs::read_to_string(target.join("file")).unwrap(), "source");
}

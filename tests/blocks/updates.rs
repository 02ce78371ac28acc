//! Updates through a callback.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use kernwerk::{Error, ErrorKind, Result, Run, blocks::Manifest};

use crate::{
    noise,
    support::{Trial, once},
};

pub fn cases() -> Vec<Trial> {
    once!(
        a_folder_is_signed_and_updated,
        a_failure_keeps_the_old_file_and_what_has_arrived,
        links_in_the_destination_are_not_followed
    )
}

pub fn put(root: &Path, path: &str, bytes: &[u8]) {
    fs::create_dir_all(root.join(path).parent().unwrap()).and_then(|()| fs::write(root.join(path), bytes)).unwrap();
}

pub fn from(root: &Path) -> impl Fn(&str, u64, &mut [u8]) -> Result<usize> + Sync {
    move |path, offset, room| {
        Ok(std::io::Read::read(&mut &fs::read(root.join(path)).unwrap()[offset as usize..], room).unwrap())
    }
}

fn a_folder_is_signed_and_updated() {
    let (source, target, run) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), Run::new());
    let (source, target, old) = (source.path(), target.path(), noise(100_000, 1));
    let files = [
        ("a/b/moved", [&old[50_000..], b"new", &old[..50_000]].concat()),
        ("empty", Vec::new()),
        ("same", noise(999, 2)),
        ("zeros", vec![0; 64_000]),
    ];
    files.iter().for_each(|(path, bytes)| put(source, path, bytes));
    put(source, "skipped.tmp", b"x");
    symlink(target, source.join("link")).unwrap();
    fs::set_permissions(source.join("zeros"), PermissionsExt::from_mode(0o755)).unwrap();
    [("a/b/moved", &old[..]), ("same", &files[2].1), ("own", b"mine")]
        .iter()
        .for_each(|(path, bytes)| put(target, path, bytes));

    let manifest = Manifest::of_path(source, 1000, Some("[^.]*"), &run).unwrap();
    assert!(manifest.files().iter().map(|file| &file.path).eq(files.iter().map(|file| file.0)));
    let updated = manifest.update(target, &from(source), 3, &run).unwrap();
    assert_eq!((updated.files, updated.fetched), (3, 2000));
    assert!(
        Manifest::of_path(target, 1000, Some("[^o].*"), &run).unwrap() == manifest
            && fs::read_dir(target).unwrap().count() == 5
    );
    assert_eq!(manifest.update(target, &from(source), 3, &run).unwrap().files, 0);
}

fn a_failure_keeps_the_old_file_and_what_has_arrived() {
    let (folder, new, run) = (tempfile::tempdir().unwrap(), noise(100_000, 3), Run::new());
    let (manifest, file) = (Manifest::of_bytes(&new, 1000, &run).unwrap(), folder.path().join("file"));
    fs::write(&file, "old").unwrap();
    let (budget, calls) = (AtomicUsize::new(60_000), AtomicUsize::new(0));
    let flaky = |_: &str, offset: u64, room: &mut [u8]| {
        let (call, count) = (calls.fetch_add(1, Relaxed), room.len().min(7500));
        room[..count].copy_from_slice(&new[offset as usize..][..count]);
        room[0] ^= u8::from(call == 2);
        let is_down = call == 4 || offset as usize >= budget.load(Relaxed);
        if is_down { Err(Error::new(ErrorKind::Io, "down")) } else { Ok(count) }
    };
    assert_eq!(manifest.update(&file, &flaky, 1, &run).unwrap_err().to_string(), "down");
    assert_eq!(fs::read(&file).unwrap(), b"old");
    budget.store(usize::MAX, Relaxed);
    assert_eq!(manifest.update(&file, &flaky, 1, &run).unwrap().fetched, 40_000);
    assert!(fs::read(&file).unwrap() == new && fs::read_dir(&folder).unwrap().count() == 1);
}

fn links_in_the_destination_are_not_followed() {
    let root = tempfile::tempdir().unwrap();
    let [source, target, outside] = ["source", "target", "outside"].map(|name| root.path().join(name));
    [(&source, "dir/file"), (&source, "file"), (&outside, "file"), (&target, "own")]
        .iter()
        .for_each(|(root, path)| put(root, path, root.as_os_str().as_encoded_bytes()));
    symlink(&outside, target.join("dir")).and(symlink(outside.join("file"), target.join("file"))).unwrap();
    let error = Manifest::of_path(&source, 0, None, &Run::new())
        .unwrap()
        .update(&target, &from(&source), 0, &Run::new())
        .unwrap_err();
    assert!(error.to_string().contains("it is a link"), "{error}");
    assert!(
        fs::read_to_string(outside.join("file")).unwrap().ends_with("outside")
            && fs::read_to_string(target.join("file")).unwrap().ends_with("source")
    );
}

//! `kernwerk sync` against a server on loopback that misbehaves.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use crate::{
    noise,
    support::{Trial, kernwerk, once, stderr_of, stdout_of},
    updates::put,
};

pub fn cases() -> Vec<Trial> {
    once!(passing_faults_are_overcome, lasting_faults_leave_the_old_file, folders_are_pulled_and_files_compared)
}

const NAME: &str = "a b/50% #ü?";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    IgnoresRanges,
    Redirects,
    HangsUp,
    CutsShort,
    Corrupts,
    Misplaces,
    Stalls,
    Status(u16),
    SignsAnew,
}

fn sync(arguments: &[&dyn AsRef<std::ffi::OsStr>]) -> Command {
    let mut command = kernwerk();
    command.env_clear().arg("sync").args(arguments);
    command
}

fn answer(mut stream: TcpStream, root: &Path, fault: impl Fn() -> Option<Fault>) {
    let lines: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(target) = lines.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let is_file = target.ends_with("/a%20b/50%25%20%23%C3%BC%3F");
    let fault = is_file.then(fault).flatten();
    if fault == Some(Fault::SignsAnew) {
        put(root, NAME, &noise(70_000, 9));
        stdout_of(&mut sync(&[&"sign", &root, &"--block-size", &"1000"]));
    }
    let mut body = fs::read(root.join(if is_file { NAME } else { &target[1..] })).unwrap();
    let range = lines.iter().find_map(|line| line.to_lowercase().strip_prefix("range: bytes=").map(str::to_owned));
    let mut head = "200 OK".to_owned();
    if let Some((first, last)) =
        range.as_ref().and_then(|range| range.split_once('-')).filter(|_| fault != Some(Fault::IgnoresRanges))
    {
        let [first, last] = [first, last].map(|number| number.parse::<usize>().unwrap().min(body.len() - 1));
        head = format!(
            "206 Partial\r\nContent-Range: bytes {}-{last}/{}",
            first + usize::from(fault == Some(Fault::Misplaces)),
            body.len()
        );
        body = body[first..=last].to_vec();
    }
    let length = body.len();
    match fault {
        Some(Fault::HangsUp) => return,
        Some(Fault::Stalls) => return drop(thread::spawn(move || stream.peek(&mut [0]))),
        Some(Fault::CutsShort) => body.truncate(1700),
        Some(Fault::Corrupts) => body[length / 2] ^= 1,
        Some(Fault::Redirects) if !target.starts_with("/moved") => {
            head = format!("302 Found\r\nLocation: /moved{target}")
        }
        Some(Fault::Status(code)) => head = format!("{code} No"),
        _ => {}
    }
    let _ = stream.write_all(
        &[format!("HTTP/1.1 {head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n").as_bytes(), &body]
            .concat(),
    );
}

/// A signed source, an old copy of it, and the command that pulls from a server whose first answers have the fault.
fn scene(fault: Fault, times: usize) -> (tempfile::TempDir, [PathBuf; 2], Command) {
    let (root, new) = (tempfile::tempdir().unwrap(), noise(60_000, 1));
    let [source, target] = ["source", "target"].map(|name| root.path().join(name));
    put(&source, NAME, &new);
    put(&target, NAME, &[&new[10_000..20_000], &new[30_001..55_000]].concat());
    stdout_of(&mut sync(&[&"sign", &source, &"--block-size", &"1000"]));
    let (listener, served) = (TcpListener::bind("127.0.0.1:0").unwrap(), source.clone());
    let command = sync(&[&"pull", &format!("http://{}/", listener.local_addr().unwrap()), &target, &"--timeout", &"1"]);
    thread::spawn(move || {
        let left = std::cell::Cell::new(times);
        listener.incoming().for_each(|stream| {
            answer(stream.unwrap(), &served, || (left.replace(left.get().saturating_sub(1)) > 0).then_some(fault))
        });
    });
    (root, [source, target].map(|folder| folder.join(NAME)), command)
}

fn passing_faults_are_overcome() {
    use Fault::*;
    for (fault, times) in [
        (IgnoresRanges, 999),
        (Redirects, 999),
        (CutsShort, 999),
        (HangsUp, 3),
        (Corrupts, 3),
        (Misplaces, 3),
        (Stalls, 1),
        (Status(503), 3),
        (SignsAnew, 1),
    ] {
        let (_root, [source, target], mut command) = scene(fault, times);
        let report = stdout_of(&mut command);
        assert!(fs::read(source).unwrap() == fs::read(target).unwrap(), "{fault:?}");
        assert!(fault == SignsAnew || report.contains("26000 bytes fetched"), "{fault:?}: {report}");
    }
}

fn lasting_faults_leave_the_old_file() {
    for (fault, cause) in
        [(Fault::Status(404), "404"), (Fault::Corrupts, "not what the manifest says"), (Fault::HangsUp, NAME)]
    {
        let (_root, [_, target], mut command) = scene(fault, usize::MAX);
        let old = fs::read(&target).unwrap();
        assert!(stderr_of(&mut command, 1).contains(cause) && fs::read(&target).unwrap() == old, "{fault:?}");
    }
}

fn folders_are_pulled_and_files_compared() {
    let root = tempfile::tempdir().unwrap();
    let [a, b, copy] = ["a", "b", "copy"].map(|name| root.path().join(name));
    put(&a, "file", b"AAAABBBBAAAACC");
    put(&b, "file", b"BBBBAAAAXXXXAAAACC");
    let diff =
        |a: &Path, b: &Path, flags: &[&str]| stdout_of(sync(&[&"diff", &a, &b, &"--block-size", &"4"]).args(flags));
    assert_eq!(diff(&a.join("file"), &b.join("file"), &[]), "0 -> 1\n1 -> 0\n3 -> 0\n4 -> 3\n");
    assert_eq!(diff(&a, &b, &["--sliding"]), "4 of 5 blocks: file\n");
    assert!(stderr_of(&mut sync(&[&"pull", &a, &copy]), 1).contains("kernwerk-sync.manifest"));
    (0..2).for_each(|_| assert_eq!(stdout_of(&mut sync(&[&"sign", &a])), "signed 1 files of 14 bytes\n"));
    assert_eq!(stdout_of(&mut sync(&[&"pull", &a, &copy])), "updated 1 of 1 files: 14 bytes fetched, 0 reused\n");
}

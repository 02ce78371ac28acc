//! A scratch folder in which commands run.

// Each test program uses its own part of this module.
#![allow(dead_code)]

use std::{fmt::Write, fs, path::PathBuf, process::Command};

use crate::support::{Backend, Random, stderr_of, stdout_of};

pub struct Folder {
    root: tempfile::TempDir,
    on: Backend,
}

impl Folder {
    pub fn new(on: Backend) -> Self {
        Self { root: tempfile::tempdir().unwrap(), on }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        let mut names: Vec<_> = fs::read_dir(self.root.path()).unwrap().map(name).collect();
        names.sort();
        names
    }

    /// The numbers on each line of a file.
    pub fn numbers(&self, name: &str) -> Vec<Vec<f64>> {
        self.text(name).lines().map(|line| line.split(' ').filter_map(|word| word.parse().ok()).collect()).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.on.command();
        command.current_dir(self.root.path()).args(line.split_whitespace());
        command
    }

    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        stdout_of(&mut self.command(line))
    }

    #[track_caller]
    pub fn stderr(&self, line: &str, code: i32) -> String {
        stderr_of(&mut self.command(line), code)
    }

    /// The stdout of a command that must have computed on this folder's back end.
    #[track_caller]
    pub fn compute(&self, line: &str) -> String {
        let printed = self.stdout(&format!("--stats stats.json {line}"));
        assert_contains(&self.text("stats.json"), &format!("\"device\": \"{}\"", self.on.0));
        printed
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// The number that follows the first `key`.
#[track_caller]
pub fn figure(text: &str, key: &str) -> f64 {
    let (_, rest) = text.split_once(key).unwrap_or_else(|| panic!("{key:?} is not in {text:?}"));
    rest.split([' ', ',', '%', '\n']).next().unwrap().parse().unwrap()
}

/// A data file with an overlapping cloud of positive points for each label.
pub fn clouds(rows: usize, labels: &[i32]) -> String {
    let mut random = Random(rows as u64);
    let mut text = String::new();
    for row in 0..rows {
        let class = row % labels.len();
        write!(text, "{}", labels[class]).unwrap();
        for feature in 0..labels.len() {
            let value = 1.5 * random.unit() + f64::from(u8::from(feature == class));
            write!(text, " {}:{value:.4}", feature + 1).unwrap();
        }
        text.push('\n');
    }
    text
}

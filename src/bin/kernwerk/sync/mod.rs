//! `kernwerk sync`

mod http;

use std::{
    fs::File,
    io::{Seek, SeekFrom},
    path::{Path, PathBuf},
    time::Duration,
};

use kernwerk::{
    Error, ErrorKind, Result,
    blocks::{DEFAULT_BLOCK_SIZE, MANIFEST_NAME, Manifest},
    formats::{AtomicFile, raw},
};

use crate::invocation::{Failure, Invocation};

/// Attempts at the manifest, and at a folder that is signed anew during a pull.
const ATTEMPTS: u32 = 4;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a manifest of a folder's files into it
    Sign {
        /// The folder to describe
        dir: PathBuf,
        /// The bytes in a block, such as 4096 or 64K
        #[arg(long, value_name = "B", default_value_t = DEFAULT_BLOCK_SIZE, value_parser = block_size)]
        block_size: usize,
        /// A regular expression that a file's whole path within DIR must match
        #[arg(long, value_name = "REGEX")]
        pattern: Option<String>,
    },
    /// For files, print each block of B that A has, and its number in A; for folders, how much of each file
    Diff {
        /// The file or folder that is at hand
        a: PathBuf,
        /// The file or folder that is wanted
        b: PathBuf,
        /// The bytes in a block
        #[arg(long, value_name = "B", default_value_t = DEFAULT_BLOCK_SIZE, value_parser = block_size)]
        block_size: usize,
        /// Find B's blocks at any offset of A, and print those offsets
        #[arg(long)]
        sliding: bool,
    },
    /// Make DEST match a signed folder, fetching only the blocks that it lacks
    Pull {
        /// A folder that `sync sign` has described, or its URL
        #[arg(value_name = "URL_OR_DIR")]
        source: String,
        /// The folder to update or create
        dest: PathBuf,
        /// Ranges that are fetched at a time
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
        jobs: u16,
        /// How long to wait for the server
        #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
        timeout: u32,
    },
}

fn block_size(text: &str) -> Result<usize, String> {
    Some(crate::parse_bytes(text)? as usize)
        .filter(|&size| size > 0)
        .ok_or_else(|| "a block has at least one byte".to_owned())
}

pub fn execute(command: &Command, invocation: &Invocation<'_>) -> Result<(), Failure> {
    match command {
        Command::Sign { dir, block_size, pattern } => sign(dir, *block_size, pattern.as_deref(), invocation),
        Command::Diff { a, b, block_size, sliding } => diff([a, b], *block_size, *sliding, invocation),
        Command::Pull { source, dest, jobs, timeout } => {
            let is_url = source
                .split_once("://")
                .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()));
            let server = is_url
                .then(|| {
                    http::Server::new(source, Duration::from_secs((*timeout).into()), (*jobs).into(), dest.clone())
                })
                .transpose()?;
            pull(source, server.as_ref(), dest, (*jobs).into(), invocation)
        }
    }
}

fn describe(path: &Path, block_size: usize, pattern: Option<&str>, invocation: &Invocation<'_>) -> Result<Manifest> {
    let manifest = Manifest::of_path(path, block_size, pattern, &invocation.run)?;
    manifest.unreadable().iter().for_each(|message| invocation.note(format_args!("left out: {message}")));
    Ok(manifest)
}

fn sign(dir: &Path, block_size: usize, pattern: Option<&str>, invocation: &Invocation<'_>) -> Result<(), Failure> {
    dir.read_dir().map_err(|cause| Error::io("list", dir, &cause))?;
    let mut file = AtomicFile::create(&dir.join(MANIFEST_NAME))?;
    let manifest = describe(dir, block_size, pattern, invocation)?;
    invocation.stats.write(|| file.put(&manifest.save()?).and_then(|()| file.commit_durably()))?;
    let bytes: u64 = manifest.files().iter().map(|file| file.length).sum();
    invocation.print(|out| writeln!(out, "signed {} files of {bytes} bytes", manifest.files().len()))
}

fn diff([a, b]: [&Path; 2], block_size: usize, sliding: bool, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let are_folders = a.metadata().map_err(|cause| Error::io("read", a, &cause))?.is_dir();
    let (theirs, mut lines) = (describe(b, block_size, None, invocation)?, Vec::new());
    if are_folders == theirs.is_of_a_lone_file() {
        return Err(Failure::Usage("A and B must be two files or two folders".to_owned()));
    }
    for file in theirs.files() {
        let old = if are_folders { a.join(&file.path) } else { a.to_owned() };
        let found = match sliding {
            _ if are_folders && !old.is_file() => Vec::new(),
            true => file.search_file(&old, &invocation.run)?,
            false => describe(&old, block_size, None, invocation)?.files()[0].diff(file)?,
        };
        let pairs = found.iter().enumerate().filter_map(|(block, place)| Some((block, (*place)?)));
        match are_folders {
            true => {
                lines.push(format!("{} of {} blocks: {}", pairs.count(), file.blocks.len(), file.path.escape_debug()))
            }
            false => lines.extend(pairs.map(|(block, place)| format!("{block} -> {place}"))),
        }
    }
    invocation.print(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
}

fn read_manifest(source: &str, server: Option<&http::Server>) -> Result<Manifest> {
    let Some(server) = server else {
        let path = Path::new(source).join(MANIFEST_NAME);
        return Manifest::load(&std::fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?)
            .map_err(|error| error.at(path.display()));
    };
    let mut outcome = Err(Error::new(ErrorKind::Io, ""));
    for attempt in 0..ATTEMPTS {
        std::thread::sleep(Duration::from_millis(200) * attempt);
        let fetched = server.manifest(MANIFEST_NAME);
        let is_final = fetched.as_ref().is_err_and(|error| error.kind() != ErrorKind::Io);
        outcome = fetched.and_then(|bytes| Manifest::load(&bytes));
        if outcome.is_ok() || is_final {
            break;
        }
    }
    outcome.map_err(|error| error.at(format_args!("cannot get {MANIFEST_NAME}")))
}

fn pull(
    source: &str,
    server: Option<&http::Server>,
    dest: &Path,
    jobs: usize,
    invocation: &Invocation<'_>,
) -> Result<(), Failure> {
    let (mut manifest, mut attempt) = (invocation.stats.read(|| read_manifest(source, server))?, 1);
    let updated = loop {
        if manifest.is_of_a_lone_file() {
            return Err(Error::new(ErrorKind::InvalidData, "the manifest is not that of a folder").into());
        }
        let fetch = |path: &str, offset: u64, room: &mut [u8]| {
            let files = manifest.files();
            let length = files[files.partition_point(|file| *file.path < *path)].length;
            match server {
                Some(server) => server.fetch(path, length, offset, room),
                None => read_range(&Path::new(source).join(path), offset, room),
            }
        };
        let error = match manifest.update(dest, &fetch, jobs, &invocation.run) {
            Ok(updated) => break updated,
            Err(error) => error,
        };
        match read_manifest(source, server) {
            Ok(newer) if attempt < ATTEMPTS && (server.is_some_and(http::Server::forget) || newer != manifest) => {
                (manifest, attempt) = (newer, attempt + 1)
            }
            _ => return Err(error.into()),
        }
    };
    let (files, all) = (updated.files, manifest.files().len());
    invocation.print(|out| {
        writeln!(out, "updated {files} of {all} files: {} bytes fetched, {} reused", updated.fetched, updated.reused)
    })
}

fn read_range(path: &Path, offset: u64, room: &mut [u8]) -> Result<usize> {
    let read = |mut file: File| file.seek(SeekFrom::Start(offset)).and_then(|_| raw::fill(&mut file, room));
    File::open(path).and_then(read).map_err(|cause| Error::io("read", path, &cause))
}

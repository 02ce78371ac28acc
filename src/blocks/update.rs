//! Brings files up to a manifest, a group at a time: it prepares their drafts, downloads, and commits.

use std::{
    fs,
    ops::Range,
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{
    Manifest,
    collisions::{self, Collisions},
    download::{Download, Downloader},
    draft::Draft,
    failures::Failures,
    signature::{Advance, Signature},
    source::{Fetch, Source},
};
use crate::{
    Error, Result, Run,
    error::{ensure, error},
    runtime::{Watch, Workers},
};

/// Files that are open together.
const GROUP_FILES: usize = 128;
const DEFAULT_JOBS: usize = 4;
const MAX_JOBS: usize = 256;

/// What an update did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Updated {
    /// The files that were written.
    pub files: u64,
    /// The bytes that the source gave. Those that had to be fetched again count each time.
    pub fetched: u64,
    /// The bytes of the written files that did not have to be fetched.
    pub reused: u64,
}

impl Manifest {
    /// Makes the folder `destination`, or that file if the manifest is of a lone one, match this manifest. `jobs` threads
    /// of this call's own fetch what is missing; 0 means 4. A cancel waits for the calls of `fetch` that have begun.
    ///
    /// A file is replaced atomically, and only once its whole hash is right. A read-only one is not replaced. After a
    /// failure the other files are still updated, unless the source is gone, and the next call reuses what has arrived.
    /// Files that the manifest does not list are left alone.
    pub fn update(&self, destination: &Path, fetch: Fetch, jobs: usize, run: &Run) -> Result<Updated> {
        ensure!(jobs <= MAX_JOBS, InvalidArgument, "there are {jobs} jobs, but may be at most {MAX_JOBS}");
        let workers = super::on_cpu(run)?;
        // KERNWERK_THREADS caps the jobs too.
        let jobs = Run::new().threads(if jobs == 0 { DEFAULT_JOBS } else { jobs }).workers()?.count();
        if !self.is_of_a_lone_file() {
            fs::create_dir_all(destination).map_err(|cause| Error::io("create", destination, &cause))?;
        }

        let report = |fraction| run.report(fraction);
        let progress = Progress::new(&self.files, &report);
        let advance = |bytes| progress.advance(bytes);
        let source = Source::new(fetch, &self.files);
        let downloader = Downloader::new(&source, jobs, &advance);
        let mut update = Update {
            files: &self.files,
            destination,
            collisions: collisions::find(&self.files, destination, &advance)?,
            workers,
            progress: &progress,
            updated: Updated::default(),
            failures: Failures::default(),
        };
        for start in (0..self.files.len()).step_by(GROUP_FILES) {
            let end = self.files.len().min(start + GROUP_FILES);
            let downloads = update.prepare(start..end)?;
            downloader.fetch_all(&downloads)?;
            update.commit(&downloads)?;
            if let Some(why) = downloader.gave_up() {
                let unfinished = downloads.iter().filter(|one| !one.is_complete() && one.failure().is_none());
                update.failures.skip(unfinished.count() + (self.files.len() - end), why);
                break;
            }
        }
        update.failures.into_result()?;
        run.report(1.0)?;
        Ok(Updated { fetched: source.fetched(), ..update.updated })
    }
}

/// The bytes of the manifest's files that are in place or in drafts.
struct Progress<'a> {
    watch: Watch<'a>,
    done: AtomicU64,
    total: f64,
}

impl<'a> Progress<'a> {
    fn new(files: &[Signature], report: &'a dyn Fn(f64) -> Result<()>) -> Self {
        let total = files.iter().map(|file| file.length as f64).sum();
        Self { watch: Watch::new(report), done: AtomicU64::new(0), total }
    }

    /// Stays below 1, which is kept for the end.
    fn fraction(&self) -> f64 {
        self.done.load(Relaxed) as f64 / (self.total + 1.0)
    }

    fn advance(&self, bytes: u64) -> Result<()> {
        self.done.fetch_add(bytes, Relaxed);
        self.watch.report(self.fraction())
    }

    /// The outcome of `task` for each index below `count`. Only a cancel fails them all.
    fn map<T: Send>(
        &self,
        workers: Workers,
        count: usize,
        task: impl Fn(usize, Advance) -> Result<T> + Sync,
    ) -> Result<Vec<Result<T>>> {
        // Bytes that are only read or hashed are no progress.
        let poll = |_| self.advance(0);
        self.watch.map(workers, count, |at| Ok(task(at, &poll)), || self.fraction())
    }
}

struct Update<'a> {
    files: &'a [Signature],
    destination: &'a Path,
    collisions: Collisions,
    workers: Workers,
    progress: &'a Progress<'a>,
    updated: Updated,
    failures: Failures,
}

impl<'a> Update<'a> {
    /// The downloads for those files of `group` that have to change, and can.
    fn prepare(&mut self, group: Range<usize>) -> Result<Vec<Download<'a>>> {
        let draft_of = |at: usize, poll: Advance| self.draft(group.start + at, poll);
        let drafts = self.progress.map(self.workers, group.len(), draft_of)?;
        let mut downloads = Vec::new();
        for (file, draft) in self.files[group].iter().zip(drafts) {
            let mut settled = file.length;
            match draft {
                Ok(None) => {}
                Ok(Some(draft)) => {
                    settled = draft.reused();
                    downloads.push(Download::new(draft));
                }
                Err(error) => self.failures.add(error),
            }
            self.progress.advance(settled)?;
        }
        Ok(downloads)
    }

    fn draft(&self, index: usize, poll: Advance) -> Result<Option<Draft<'a>>> {
        let file = &self.files[index];
        match self.collisions.get(&index) {
            None => Draft::prepare(file, self.destination, self.workers, poll),
            Some(&other) => Err(error!(
                Io,
                "cannot write both {:?} and {:?}: the file system of {} takes them for the same name",
                self.files[index.min(other)].path,
                self.files[index.max(other)].path,
                self.destination.display()
            )),
        }
    }

    /// Puts the complete drafts in place.
    fn commit(&mut self, downloads: &[Download]) -> Result<()> {
        let mut complete = Vec::new();
        for download in downloads {
            match download.failure() {
                Some(error) => self.failures.add_at(&download.draft.signature.path, error.clone()),
                None if download.is_complete() => complete.push(&download.draft),
                None => {}
            }
        }
        let outcomes = self.progress.map(self.workers, complete.len(), |at, poll| complete[at].commit(poll))?;
        for (draft, outcome) in complete.into_iter().zip(outcomes) {
            match outcome {
                Ok(()) => {
                    self.updated.files += 1;
                    self.updated.reused += draft.reused();
                }
                Err(error) => self.failures.add(error),
            }
        }
        Ok(())
    }
}

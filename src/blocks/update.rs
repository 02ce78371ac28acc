//! Brings files up to a manifest.

use std::{
    ops::Range,
    path::Path,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{Manifest, draft::Draft, signature::Advance};
use crate::{
    Error, ErrorKind, Result, Run,
    error::{ensure, error},
    runtime::{Watch, memory},
};

/// Failures in a row after which a range is given up.
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// Files that are open together.
const GROUP_FILES: usize = 128;
const MOST_JOBS: usize = 256;

/// Is given a file's path in the manifest and an offset. It fills the start of the buffer with the bytes from there on,
/// and returns how many those are. It is called on several threads at once. An [`Io`](ErrorKind::Io) error is tried again.
pub type Fetch<'a> = &'a (dyn Fn(&str, u64, &mut [u8]) -> Result<usize> + Sync);

/// What an update did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Updated {
    /// The files that were written.
    pub files: u64,
    /// The bytes that were fetched.
    pub fetched: u64,
    /// The bytes of those files that did not have to be.
    pub reused: u64,
}

/// Writes the blocks that arrive whole and right, and asks again for the rest while that gets anywhere.
fn fetch_run(draft: &Draft, mut blocks: Range<usize>, fetch: Fetch, advance: Advance) -> Result<()> {
    let signature = draft.signature;
    let mut room = memory::zeroed::<u8>(signature.span(blocks.clone()).1)?;
    let (mut rest, mut filled, mut failures) = (&mut room[..], 0, 0);
    while !blocks.is_empty() {
        let (offset, wanted) = (signature.span(blocks.clone()).0 + filled as u64, rest.len() - filled);
        let mut outcome = fetch(&signature.path, offset, &mut rest[filled..]).and_then(|count| {
            ensure!((1..=wanted).contains(&count), Io, "the source gave {count} of {wanted} bytes at {offset}");
            filled += count;
            Ok(())
        });
        let whole = if filled == rest.len() { blocks.len() } else { filled / signature.block_size };
        let right = rest
            .chunks(signature.block_size)
            .zip(blocks.clone())
            .take(whole)
            .take_while(|&(bytes, block)| signature.is_block(block, bytes))
            .count();
        let bytes = rest.split_off_mut(..signature.span(blocks.start..blocks.start + right).1).unwrap_or_default();
        draft.write(blocks.start, bytes)?;
        (blocks.start, filled, failures) =
            (blocks.start + right, filled - bytes.len(), if right > 0 { 0 } else { failures });
        advance(bytes.len() as u64)?;
        if right < whole {
            (outcome, filled) = (
                Err(error!(
                    Io,
                    "block {} is not what the manifest says; has the file changed since it was signed?", blocks.start
                )),
                0,
            );
        }
        if let Err(error) = outcome {
            failures += 1;
            if failures == ATTEMPTS || error.kind() != ErrorKind::Io {
                return Err(error);
            }
            std::thread::sleep(FIRST_PAUSE * (1 << (failures - 1)));
        }
    }
    Ok(())
}

impl Manifest {
    /// Makes the folder `destination`, or that file if the manifest is of a lone one, match this manifest. `jobs` threads
    /// fetch what is missing; 0 means 4.
    ///
    /// A file is replaced atomically, and only once its whole hash is right. After a failure the other files are still
    /// updated, and the next call reuses what has arrived. Files that the manifest does not list are left alone.
    pub fn update(&self, destination: &Path, fetch: Fetch, jobs: usize, run: &Run) -> Result<Updated> {
        ensure!(jobs <= MOST_JOBS, InvalidArgument, "there are {jobs} jobs, but may be at most {MOST_JOBS}");
        let (workers, fetchers) =
            (super::on_cpu(run)?, Run::new().threads(if jobs == 0 { 4 } else { jobs }).workers()?);
        if !self.is_of_a_lone_file() {
            std::fs::create_dir_all(destination).map_err(|cause| Error::io("create", destination, &cause))?;
        }
        let (report, done) = (|share| run.report(share), AtomicU64::new(0));
        let (watch, total) = (Watch::new(&report), self.files.iter().map(|file| file.length as f64).sum::<f64>() + 1.0);
        let share = || done.load(Relaxed) as f64 / total;
        let go_on = |_| watch.report(share());
        let (mut updated, mut failures) = (Updated::default(), Vec::new());
        for group in self.files.chunks(GROUP_FILES) {
            let failed_before = failures.len();
            let prepared = watch.map(
                workers,
                group.len(),
                |at| Ok(Draft::prepare(&group[at], destination, workers, &go_on)),
                share,
            )?;
            let drafts: Vec<_> = prepared
                .into_iter()
                .filter_map(|draft| draft.map_err(|error| failures.push(error)).ok()?)
                .map(|draft| (draft, OnceLock::new()))
                .collect();
            let runs: Vec<_> =
                drafts.iter().flat_map(|entry| entry.0.missing.iter().map(move |blocks| (entry, blocks))).collect();
            let missing: u64 =
                runs.iter().map(|((draft, _), blocks)| draft.signature.span((*blocks).clone()).1 as u64).sum();
            done.fetch_add(group.iter().map(|file| file.length).sum::<u64>() - missing, Relaxed);
            let advance = |bytes| go_on(done.fetch_add(bytes, Relaxed));
            let fetch_one = |at: usize| {
                let ((draft, failure), blocks) = runs[at];
                match failure.get().map_or_else(|| fetch_run(draft, blocks.clone(), fetch, &advance), |_| Ok(())) {
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    Err(error) if draft.signature.path.is_empty() => _ = failure.set(error),
                    Err(error) => _ = failure.set(error.at(&draft.signature.path)),
                    Ok(()) => {}
                }
                Ok(())
            };
            watch.map(fetchers, runs.len(), fetch_one, share)?;
            let commit = |at: usize| Ok(drafts[at].1.get().cloned().map_or_else(|| drafts[at].0.commit(&go_on), Err));
            failures.extend(watch.map(workers, drafts.len(), commit, share)?.into_iter().filter_map(Result::err));
            let bytes: u64 = drafts.iter().map(|entry| entry.0.signature.length).sum();
            updated = Updated {
                files: updated.files + drafts.len() as u64,
                fetched: updated.fetched + missing,
                reused: updated.reused + bytes - missing,
            };
            // The source or the disk is gone.
            if failures.len() - failed_before == GROUP_FILES {
                break;
            }
        }
        match &failures[..] {
            [] => run.report(1.0).map(|()| updated),
            [only] => Err(only.clone()),
            [first, ..] => Err(first.clone().at(format_args!("{} files failed, the first", failures.len()))),
        }
    }
}

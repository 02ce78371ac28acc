//! Counts that are stopped, killed and taken up again.

use std::{cell::Cell, fs, ops::ControlFlow, process::Stdio, thread::sleep, time::Duration};

use kernwerk::{ErrorKind, Progress, nqueens::Count};

use crate::{
    counts::ALL,
    support::{Backend, CPU, Trial, both, once, slow, stdout_of},
};

pub fn cases() -> Vec<Trial> {
    let groups = [
        both!(a_cancelled_count_goes_on_elsewhere, an_interrupt_saves_and_stops, the_first_version_still_resumes),
        once!(a_damaged_or_foreign_checkpoint_is_left_alone),
        slow(both!(slow_a_killed_count_resumes_exactly)),
    ];
    groups.into_iter().flatten().collect()
}

fn a_cancelled_count_goes_on_elsewhere(backend: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let (path, reached) = (folder.path().join("saved"), Cell::new(0.0));
    let count = Count::new(17).checkpoint(&path);
    let stop = |progress: Progress| {
        reached.set(progress.fraction);
        if progress.fraction > 0.2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(count.run(&CPU.run().progress(&stop)).unwrap_err().kind(), ErrorKind::Cancelled);
    let resumed = |progress: Progress| {
        assert!(progress.fraction >= reached.get());
        ControlFlow::Continue(())
    };
    for _ in 0..2 {
        assert_eq!(count.run(&backend.run().progress(&resumed)), Ok(ALL[17]));
    }
}

fn the_first_version_still_resumes(backend: Backend) {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [
        include_str!("fixtures/version_1.checkpoint").to_owned(),
        include_str!("fixtures/version_1.checkpoint").replace('\n', "\r\n"),
    ] {
        fs::write(&file, text).unwrap();
        assert_eq!(Count::new(17).checkpoint(file.path()).run(&backend.run()), Ok(ALL[17]));
    }
}

fn a_damaged_or_foreign_checkpoint_is_left_alone() {
    let (file, good) = (tempfile::NamedTempFile::new().unwrap(), include_bytes!("fixtures/version_1.checkpoint"));
    let refused = |bytes: &[u8], count: Count, cause: &str| {
        fs::write(&file, bytes).unwrap();
        let message = count.checkpoint(file.path()).run(&CPU.run()).unwrap_err().to_string();
        assert!(message.contains(cause) && fs::read(&file).unwrap() == bytes, "{message}");
    };
    for at in 0..good.len() - 1 {
        let mut flipped = *good;
        flipped[at] ^= 1;
        refused(&flipped, Count::new(17), "damaged");
        refused(&good[..at], Count::new(17), "damaged");
    }
    for other in
        [Count::new(16), Count::new(17).distinct(), Count::new(17).shard(0, 2), Count::new(17).given(&[(1, 1)])]
    {
        refused(good, other, "another count");
    }
}

fn an_interrupt_saves_and_stops(backend: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    let mut command = backend.command();
    let child = command
        .args(["nqueens", "25", "--checkpoint"])
        .arg(&path)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = (0..6000).find_map(|_| fs::read(&path).inspect_err(|_| sleep(Duration::from_millis(10))).ok()).unwrap();
    let has_moved = || fs::read(&path).unwrap() != first;
    assert!((0..6000).any(|_| (sleep(Duration::from_millis(10)), has_moved()).1));
    // SAFETY: the process is our child.
    unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("goes on from"));
}

fn slow_a_killed_count_resumes_exactly(backend: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let (n, total) = if backend.is_gpu() { ("22", 2691008701644) } else { ("19", ALL[19]) };
    let mut command = backend.command();
    command.args(["nqueens", n, "--checkpoint"]).arg(folder.path().join("saved"));
    for milliseconds in [5, 2900, 2020] {
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        sleep(Duration::from_millis(milliseconds));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(stdout_of(command.stdout(Stdio::piped())), format!("{total}\n"));
}

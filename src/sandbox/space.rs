//! Notices when the scratch folder's disk runs out during some work.
//!
//! An app may catch the error, delete its partial file and carry on, and Linux keeps no record of that.
//! So the disk counts as full while a reserve is still free, and is looked at often enough that a writer
//! can't get through the reserve between two looks.

use std::{
    io::Write,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use camino::Utf8Path;
use rustix::fs::statvfs;

/// Something that a disk can run out of.
struct Resource {
    /// A small disk's reserve is a quarter of it instead.
    reserve: u64,
    /// More than any writer uses in a second.
    fastest_use: u64,
}

const BYTES: Resource = Resource { reserve: 128 << 20, fastest_use: 16 << 30 };
const INODES: Resource = Resource { reserve: 4096, fastest_use: 1_000_000 };

const SHORTEST_PAUSE: Duration = Duration::from_micros(500);

impl Resource {
    /// The least time in which what is free could shrink to the reserve. `None` if it already has.
    fn lasts(&self, free: u64, total: u64) -> Option<Duration> {
        // Some file systems have no fixed amount, and report none.
        if total == 0 {
            return Some(Duration::MAX);
        }
        let spare = free.checked_sub(self.reserve.min(total / 4))?;
        Some(Duration::from_secs_f64(spare as f64 / self.fastest_use as f64))
    }
}

/// Does the work, and fails in place of its result if the disk of `folder` was full at any time.
pub(super) fn watch<T>(folder: &Utf8Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let advice = || {
        let temp = folder.parent().unwrap_or(folder);
        format!("scratch space ran out in {temp} (make room there, or set TMPDIR to a larger disk)")
    };
    let check = || time_to_next_look(folder).and_then(|_| try_writing(folder));
    check().with_context(advice)?;
    thread::scope(|scope| {
        let (working, done) = mpsc::channel::<()>();
        let watcher = scope.spawn(move || {
            while done.recv_timeout(time_to_next_look(folder)?) == Err(RecvTimeoutError::Timeout) {}
            check()
        });
        let result = work();
        drop(working);
        watcher.join().expect("the watcher doesn't panic").with_context(advice)?;
        result
    })
}

/// Fails if the disk is full now.
fn time_to_next_look(folder: &Utf8Path) -> Result<Duration> {
    let disk = statvfs(folder.as_std_path())?;
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    let bytes = BYTES.lasts(free, disk.f_blocks.saturating_mul(disk.f_frsize));
    let bytes = bytes.with_context(|| format!("only {} was left", ByteSize(free)))?;
    let inodes = INODES.lasts(disk.f_favail, disk.f_files);
    ensure!(inodes.is_some(), "only {} more files could be made", disk.f_favail);
    Ok(bytes.min(inodes.unwrap_or_default()).clamp(SHORTEST_PAUSE, Duration::from_secs(1)))
}

/// A quota that is used up doesn't show in the disk's figures.
fn try_writing(folder: &Utf8Path) -> Result<()> {
    Ok(tempfile::tempfile_in(folder)?.write_all(&[0; 8192])?)
}

//! How runs and collections share a store.
//!
//! A process holds a lock on a file in `runs/`, made when it started, and touches every entry that it
//! relies on. A collection spares whatever was touched since the oldest such file was made. The gate is
//! a second lock, held for moments: shared to touch or add an entry, and alone to remove one.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};
use tempfile::{NamedTempFile, TempDir};

pub struct Lease {
    data: PathBuf,
    /// Holds the lock file, and this process's unfinished writes.
    folder: TempDir,
    _held: File,
}

/// What a look at `runs/` found.
pub struct Runs {
    /// When the oldest other process that is still alive started.
    pub oldest_other: Option<SystemTime>,
    /// A process died before it could clean up.
    pub abandoned: bool,
}

impl Lease {
    pub fn take(data: &Path) -> io::Result<Self> {
        let gate = open_gate(data)?;
        gate.lock_shared()?;
        fs::create_dir_all(data.join("runs"))?;
        let folder = tempfile::Builder::new().prefix("run-").tempdir_in(data.join("runs"))?;
        let held = File::create(folder.path().join("lock"))?;
        held.lock()?;
        Ok(Self { data: data.into(), folder, _held: held })
    }

    pub fn started(&self) -> io::Result<SystemTime> {
        fs::metadata(self.folder.path().join("lock"))?.modified()
    }

    /// A folder on the store's disk that goes away with this process, or soon after its death.
    pub fn scratch(&self) -> &Path {
        self.folder.path()
    }

    /// A file to fill and then rename into the store. No entry is ever changed in place.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().permissions(Permissions::from_mode(0o444)).tempfile_in(self.folder.path())
    }

    /// Holds off removals while the returned file lives.
    pub fn share_gate(&self) -> io::Result<File> {
        let gate = open_gate(&self.data)?;
        gate.lock_shared().map(|()| gate)
    }

    /// Holds off everyone else while the returned file lives.
    pub fn close_gate(&self) -> io::Result<File> {
        let gate = open_gate(&self.data)?;
        gate.lock().map(|()| gate)
    }

    /// Finds the live processes, and clears up after the dead ones. The gate must be closed.
    pub fn survey(&self) -> io::Result<Runs> {
        let mut runs = Runs { oldest_other: None, abandoned: false };
        for entry in fs::read_dir(self.data.join("runs"))? {
            let folder = entry?.path();
            if folder == self.folder.path() {
                continue;
            }
            match File::open(folder.join("lock")) {
                Ok(lock) if lock.try_lock_shared().is_err() => {
                    let started = lock.metadata()?.modified()?;
                    runs.oldest_other = Some(runs.oldest_other.map_or(started, |other| other.min(started)));
                }
                // Failing here is harmless: the folder's owner may be removing it just now.
                _ => runs.abandoned |= fs::remove_dir_all(&folder).is_ok(),
            }
        }
        Ok(runs)
    }
}

fn open_gate(data: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(data.join("gate"))
}

/// Marks an entry as in use, and says whether it exists.
pub fn touch(path: &Path) -> bool {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    utimensat(CWD, path, &Timestamps { last_access: now, last_modification: now }, AtFlags::empty()).is_ok()
}

//! A run's scratch folder, which is removed when the run ends or is interrupted.
//!
//! A run that is killed can't remove its own. It holds a lock on it while it lives, so the next run
//! knows which to sweep away.

use std::{
    env,
    fs::{self, File, Permissions},
    io::{self, Write},
    ops::Deref,
    os::unix::fs::{MetadataExt, PermissionsExt},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::interrupt;
use crate::runtime::entries;

const PREFIX: &str = "parity-";

/// Written once the folder is locked, unless it is to be kept.
const SWEEPABLE: &str = ".parity-scratch-1";

#[derive(Clone)]
pub struct Scratch(Arc<Root>);

struct Root {
    path: Utf8PathBuf,
    keep: bool,
    made: AtomicUsize,
    _lock: File,
}

impl Scratch {
    /// From here on, Ctrl-C and SIGTERM end our processes and remove the folder before parity exits.
    pub fn new(keep: bool) -> Result<Self> {
        let temp = env::temp_dir();
        Self::create(keep).with_context(|| {
            format!("can't make a scratch folder in {}: set TMPDIR to a writable folder", temp.display())
        })
    }

    fn create(keep: bool) -> Result<Self> {
        let temp = Utf8PathBuf::try_from(env::temp_dir().canonicalize()?)?;
        sweep(&temp);
        let mut live = interrupt::live();
        let private = Permissions::from_mode(0o700);
        let path = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(temp)?.keep();
        let path = Utf8PathBuf::try_from(path)?;
        let lock = File::open(&path)?;
        lock.lock()?;
        if keep {
            let _ = writeln!(io::stderr(), "keeping the scratch folder {path}");
        } else {
            fs::write(path.join(SWEEPABLE), "")?;
            live.folders.push(path.clone());
        }
        Ok(Self(Arc::new(Root { path, keep, made: AtomicUsize::new(0), _lock: lock })))
    }

    pub(super) fn path(&self) -> &Utf8Path {
        &self.0.path
    }

    pub fn folder(&self, name: &str) -> Result<Folder> {
        let path = self.0.path.join(format!("{name}-{}", self.0.made.fetch_add(1, Ordering::Relaxed)));
        fs::create_dir(&path).with_context(|| format!("can't create {path}"))?;
        Ok(Folder { path, scratch: self.clone() })
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let mut live = interrupt::live();
        if !self.keep {
            remove(&self.path);
        }
        live.folders.retain(|folder| *folder != self.path);
    }
}

/// A folder in the scratch folder.
pub struct Folder {
    path: Utf8PathBuf,
    scratch: Scratch,
}

impl Folder {
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }
}

impl Deref for Folder {
    type Target = Utf8Path;

    fn deref(&self) -> &Utf8Path {
        &self.path
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if !self.scratch.0.keep {
            remove(&self.path);
        }
    }
}

fn sweep(temp: &Utf8Path) {
    let user = rustix::process::geteuid().as_raw();
    for folder in entries(temp) {
        let ours = folder.file_name().is_some_and(|name| name.starts_with(PREFIX))
            && folder.symlink_metadata().is_ok_and(|about| about.is_dir() && about.uid() == user)
            && folder.join(SWEEPABLE).exists();
        if ours && File::open(&folder).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&folder);
        }
    }
}

/// Removes a tree, also where a build has made folders read-only.
pub(super) fn remove(path: &Utf8Path) {
    if fs::remove_dir_all(path).is_err() {
        make_writable(path.as_std_path());
        let _ = fs::remove_dir_all(path);
    }
}

fn make_writable(path: &std::path::Path) {
    if path.symlink_metadata().is_ok_and(|about| about.is_dir()) {
        let _ = fs::set_permissions(path, Permissions::from_mode(0o700));
        fs::read_dir(path).into_iter().flatten().flatten().for_each(|entry| make_writable(&entry.path()));
    }
}

//! Files of the user's that are hashed where they are and not copied into the store.
//!
//! A database dump or a video in the working tree may change on every run, and be read by nothing. A built folder may
//! hold thousands of icons that no page shows. If something does read one, it is checked against its digest as any
//! blob is.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Take},
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result};

use super::{Store, blobs::measure, locked};
use crate::model::{Digest, tree::Blob};

/// Smaller files are copied, so that saving one during a run doesn't disturb the run.
pub(super) const SMALLEST: u64 = 4 << 20;

#[derive(Default)]
pub(super) struct Borrowed {
    /// Each file's path, and its size when it was hashed.
    files: Mutex<HashMap<Digest, (PathBuf, u64)>>,
    /// One has changed since it was hashed, so files are copied from now on.
    stopped: AtomicBool,
}

impl Borrowed {
    pub fn has(&self, digest: Digest) -> bool {
        locked(&self.files).contains_key(&digest)
    }

    /// What has been appended since, as to a log, is left out.
    pub fn open(&self, digest: Digest) -> Option<Take<File>> {
        let (path, size) = locked(&self.files).get(&digest)?.clone();
        Some(File::open(path).ok()?.take(size))
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Forgets the files once borrowing has stopped. No work may be reading them.
    pub fn forget_if_stopped(&self) {
        if self.stopped.load(Relaxed) {
            locked(&self.files).clear();
        }
    }
}

/// A later run compares a picture by its digest alone.
pub(super) fn is_picture(path: &Path) -> bool {
    mime_guess::from_path(path).first().is_some_and(|kind| kind.type_() == "image")
}

impl Store {
    /// The same as `put_file`, for a file that is expected to stay where it is until this process ends.
    pub(super) fn borrow_file(&self, path: &Path) -> Result<Blob> {
        if self.borrowed.stopped.load(Relaxed) {
            return self.put_file(path);
        }
        let blob = File::open(path).and_then(measure);
        let blob = blob.with_context(|| format!("can't read {}", path.display()))?;
        if !self.claim([blob.digest]) {
            locked(&self.borrowed.files).insert(blob.digest, (path.into(), blob.size));
        }
        Ok(blob)
    }

    /// Copies in the borrowed files of a tree, which a later process is going to need.
    pub(super) fn keep_borrowed(&self, tree: Digest) -> Result<()> {
        self.tree(tree)?.blobs().iter().try_for_each(|blob| self.keep_if_borrowed(blob.digest))
    }

    pub(super) fn keep_if_borrowed(&self, blob: Digest) -> Result<()> {
        let file = self.borrowed.open(blob).filter(|_| !self.is_local(blob));
        file.map_or(Ok(()), |file| self.put_reader(file).map(drop))
    }
}

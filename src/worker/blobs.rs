//! The folder in which the worker leaves images and snapshots for parity to take.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use crate::model::Digest;

#[derive(Clone)]
pub struct Blobs(Utf8PathBuf);

impl Blobs {
    pub fn new(scratch: &Utf8Path) -> io::Result<Self> {
        let folder = scratch.join("blobs");
        // Shots that the last job dropped are still there.
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        Ok(Self(folder))
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(bytes);
        fs::write(self.0.join(digest.to_string()), bytes)?;
        Ok(digest)
    }

    /// Leaves the PNG beside it, for this run's report.
    pub fn put_packed(&self, packed: &[u8], png: &[u8]) -> io::Result<Digest> {
        let digest = self.put(packed)?;
        fs::write(self.0.join(format!("{digest}.png")), png)?;
        Ok(digest)
    }

    pub fn get(&self, digest: Digest) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(digest.to_string()))
    }
}

//! The view of a source or a build that a config needs, whether it is on disk or in the store.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

pub trait Files {
    /// The path of each file, from the root and with `/` between its parts.
    fn list(&self) -> Result<Vec<String>>;
    /// `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
}

/// A folder on disk, without the folders that git, npm and parity keep for themselves.
pub struct Folder(pub Utf8PathBuf);

impl Files for Folder {
    fn list(&self) -> Result<Vec<String>> {
        let wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !matches!(entry.file_name().to_str(), Some(".git" | ".parity" | "node_modules"))
        };
        let mut paths = Vec::new();
        for entry in walkdir::WalkDir::new(&self.0).sort_by_file_name().into_iter().filter_entry(wanted) {
            let entry = entry.with_context(|| format!("can't list {}", self.0))?;
            if entry.path().is_file() {
                paths.extend(entry.path().strip_prefix(&self.0)?.to_str().map(str::to_owned));
            }
        }
        Ok(paths)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(path);
        match std::fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some).with_context(|| format!("can't read {path}")),
        }
    }
}

impl Files for BTreeMap<String, Vec<u8>> {
    fn list(&self) -> Result<Vec<String>> {
        Ok(self.keys().cloned().collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.get(path).cloned())
    }
}

pub(super) fn read_start(file: &Utf8Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

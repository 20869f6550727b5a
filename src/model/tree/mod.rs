//! A folder's contents, by digest: files with their executable bit, links and empty folders.
//!
//! Every path is plain and relative, and nothing lies below a file or a link. That holds for a tree
//! read from a remote too, and it is why unpacking one can't leave its folder.

mod links;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

pub use links::Servable;

use super::Digest;

const VERSION: u32 = 1;

/// A file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Blob {
    pub digest: Digest,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    File(Blob),
    Executable(Blob),
    Link(String),
    EmptyFolder,
}

impl Entry {
    pub fn file(blob: Blob, executable: bool) -> Self {
        if executable { Self::Executable(blob) } else { Self::File(blob) }
    }

    pub fn blob(&self) -> Option<Blob> {
        match self {
            Self::File(blob) | Self::Executable(blob) => Some(*blob),
            Self::Link(_) | Self::EmptyFolder => None,
        }
    }
}

/// Entries by their path, with `/` between names.
pub type Entries = BTreeMap<String, Entry>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    entries: Entries,
}

#[derive(Serialize, Deserialize)]
struct Stored<E> {
    version: u32,
    entries: E,
}

impl Tree {
    pub fn new(entries: Entries) -> Result<Self> {
        for path in entries.keys() {
            let plain = |name: &str| !matches!(name, "" | "." | "..") && !name.contains('\0');
            ensure!(path.split('/').all(plain), "{path:?} is not a plain relative path");
        }
        let folders: BTreeSet<&str> = entries.keys().flat_map(|path| folders_above(path)).collect();
        for folder in folders {
            ensure!(!entries.contains_key(folder), "{folder:?} is both a folder and something else");
        }
        Ok(Self { entries })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let stored: Stored<Entries> = serde_json::from_slice(bytes)?;
        ensure!(stored.version == VERSION, "a tree has version {}, not {VERSION}", stored.version);
        Self::new(stored.entries)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(&Stored { version: VERSION, entries: &self.entries }).expect("a tree serialises")
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.to_bytes())
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.entries.get(path)
    }

    /// The content of each file, once.
    pub fn blobs(&self) -> BTreeSet<Blob> {
        self.entries.values().filter_map(Entry::blob).collect()
    }

    /// The entries that a path or glob names, or that lie in a folder that it names.
    ///
    /// A pattern that names nothing is allowed, since the other side may have the file.
    pub fn select(&self, patterns: &[String]) -> Result<Self> {
        let mut matchers = Vec::new();
        for pattern in patterns {
            let names: Vec<_> = pattern.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
            if names.is_empty() {
                return Ok(self.clone());
            }
            let path = names.join("/");
            let glob = GlobBuilder::new(&path).literal_separator(true).build();
            let glob = glob.with_context(|| format!("the input {pattern:?} is not a path or a glob"))?;
            matchers.push((glob.compile_matcher(), path));
        }
        // `pages/[id]` is a folder's name more often than it is a glob.
        let named = |path: &str| matchers.iter().any(|(glob, exact)| exact == path || glob.is_match(path));
        let wanted = self.entries.iter().filter(|(path, _)| named(path) || folders_above(path).any(named));
        Ok(Self { entries: wanted.map(|(path, entry)| (path.clone(), entry.clone())).collect() })
    }

    /// This tree, with `other` in place of whatever is at `folder`.
    pub fn graft(&self, folder: &str, other: &Self) -> Result<Self> {
        let apart = |path: &str| {
            path != folder
                && !path.starts_with(&join(folder, ""))
                && !folders_above(folder).any(|above| above == path)
        };
        let kept =
            self.entries.iter().filter(|(path, _)| apart(path)).map(|(path, entry)| (path.clone(), entry));
        let added = other.entries.iter().map(|(path, entry)| (join(folder, path), entry));
        Self::new(kept.chain(added).map(|(path, entry)| (path, entry.clone())).collect())
    }

    /// The entries in a folder, at any depth, with their paths relative to it.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        let prefix = join(folder, "");
        let from_prefix = self.entries.range(prefix.clone()..);
        from_prefix.map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)))
    }
}

/// `a` and `a/b` for `a/b/c`.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// A path in a folder of a tree. The root is the empty path.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.into() } else { format!("{folder}/{path}") }
}

#[cfg(test)]
mod tests;

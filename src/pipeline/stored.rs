//! The store, as the config and the report see it.

use std::{fs, path::PathBuf};

use anyhow::Result;

use crate::{
    config::Files,
    model::{Digest, tree::Tree},
    report::Blobs,
    store::Store,
};

/// A tree's files, with links followed only inside it.
pub struct TreeFiles<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree,
}

impl Files for TreeFiles<'_> {
    fn list(&self) -> Result<Vec<String>> {
        Ok(self.tree.servable()?.files.into_keys().collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.tree.file(path).map(|digest| self.store.get(digest)).transpose()
    }
}

impl Blobs for Store {
    fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.original(blob).and_then(|file| fs::read(file).ok()).map_or_else(|| self.get(blob), Ok)
    }

    fn local_file(&self, blob: Digest) -> Option<PathBuf> {
        self.original(blob).or_else(|| self.local_path(blob))
    }

    fn is_local(&self, blob: Digest) -> bool {
        Store::is_local(self, blob)
    }
}

//! What the last run in a project used: what `--explain` compares with, and what a push publishes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Key, Stage, Store, locked};
use crate::model::Digest;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LastRun {
    /// The key that each piece of work had when it last completed, by stage and subject.
    keys: BTreeMap<Stage, BTreeMap<String, Digest>>,
    /// Keys, each with a variant.
    pub publishable: BTreeSet<(Digest, Digest)>,
}

impl LastRun {
    /// `None` if the project has had no run, or its file is damaged.
    pub fn read(store: &Store, project: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file(store, project)).ok()?).ok()
    }
}

fn file(store: &Store, project: &Path) -> PathBuf {
    store.entry("projects", Digest::of(project.as_os_str().as_bytes()))
}

/// A run in progress, and the one before it.
pub(super) struct Journal {
    project: PathBuf,
    before: LastRun,
    now: Mutex<LastRun>,
}

impl Journal {
    pub fn new(store: &Store, project: &Path) -> Result<Self> {
        let project = Path::new(".").join(project).canonicalize();
        let project = project.context("can't find the project's folder")?;
        let before = LastRun::read(store, &project).unwrap_or_default();
        let now = LastRun { keys: before.keys.clone(), publishable: BTreeSet::new() };
        Ok(Self { project, before, now: now.into() })
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let (now, file) = (locked(&self.now), file(store, &self.project));
        if *now == self.before && super::lease::touch(&file) {
            return Ok(());
        }
        store.write(&file, &serde_json::to_vec(&*now)?)
    }
}

impl Store {
    /// Why a key was not found, in a few words.
    pub fn explain(&self, key: &Key) -> String {
        let keys = self.journal.as_ref().and_then(|journal| journal.before.keys.get(&key.inputs.stage));
        let Some(before) = keys.and_then(|keys| keys.get(&key.subject)) else {
            return "it has not completed here before".into();
        };
        match self.records(*before).next() {
            Some(record) if record.key != key.inputs => {
                format!("{} changed", key.inputs.changed_from(&record.key).join(", "))
            }
            _ => "its last result is no longer in the cache".into(),
        }
    }

    pub(super) fn note(&self, key: &Key, digest: Digest, variant: Digest, is_private: bool) {
        let Some(journal) = self.journal.as_ref().filter(|_| key.inputs.stage.travels()) else { return };
        let mut now = locked(&journal.now);
        now.keys.entry(key.inputs.stage).or_default().insert(key.subject.clone(), digest);
        if key.publish && !is_private {
            now.publishable.insert((digest, variant));
        }
    }
}

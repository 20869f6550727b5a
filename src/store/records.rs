//! Records: from a key to the output of its stage.
//!
//! A key is a folder with one file for each variant, since one job has an outcome for each set of files
//! that it read. A file is a checksum, a space and a [`Record`] in JSON.

use std::{
    cmp::Reverse,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
};

use anyhow::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{Key, Store, key::Inputs, lease::touch, remote::Remote};
use crate::model::Digest;

/// The variants kept under one key. The one that was used longest ago goes first.
pub(super) const MOST_VARIANTS: usize = 16;

/// What a stage makes.
pub trait Output: Serialize + DeserializeOwned {
    /// The blobs that it names. From a remote, each comes when it is first read.
    fn blobs(&self) -> Vec<Digest> {
        Vec::new()
    }

    /// The trees that it names. From a remote, they come whole before the record counts as found.
    fn trees(&self) -> Vec<Digest> {
        Vec::new()
    }

    /// What tells it from other outputs under the same key.
    fn variant(&self) -> Digest {
        Digest::of("")
    }

    /// Whether it must stay on this machine, even under a key that may be published.
    fn is_private(&self) -> bool {
        false
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub key: Inputs,
    pub variant: Digest,
    pub blobs: Vec<Digest>,
    pub trees: Vec<Digest>,
    pub output: Box<RawValue>,
    /// This is a copy of a remote's record, so its blobs may still be there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub downloaded: bool,
}

impl Record {
    /// `None` if the file is gone or damaged, or holds another record than its path says.
    pub fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let (checksum, json) = text.split_once(' ')?;
        let record: Self = serde_json::from_str(json).ok()?;
        let place = format!("{}/{}", Digest::of_value(&record.key), record.variant);
        (checksum.parse().ok() == Some(Digest::of(json)) && path.ends_with(place)).then_some(record)
    }

    fn output<T: Output>(&self) -> Option<T> {
        serde_json::from_str(self.output.get()).ok()
    }
}

impl Store {
    /// An output under this key that `fits`, and whose blobs are to be had: ours first, then the remote's.
    pub fn find<T: Output>(&self, key: &Key, fits: impl Fn(&T) -> bool) -> Option<T> {
        let digest = key.digest();
        let usable = |record: Record| {
            let output = record.output().filter(&fits)?;
            self.claim_outputs(&record).then_some((record, output))
        };
        let ours = || {
            let (record, output) = self.records(digest).find_map(usable)?;
            touch(&self.record_path(digest, record.variant));
            Some((record, output))
        };
        let theirs = || {
            let records = self.remote_for(key)?.records(digest);
            let (record, output) = records.into_iter().find_map(usable)?;
            self.write_record(digest, &record).ok()?;
            Some((record, output))
        };
        let (record, output) = ours().or_else(theirs)?;
        self.note(key, digest, record.variant, output.is_private());
        Some(output)
    }

    /// Every output that this machine has under a key, the latest used first.
    pub fn variants<T: Output>(&self, key: &Key) -> Vec<T> {
        self.records(key.digest()).filter_map(|record| record.output()).collect()
    }

    /// The latest outputs under a key that `fit` and whose blobs are to be had: at most so many of ours, and then as
    /// many others of the remote's. Unlike what `find` gives, they don't count as used by this run.
    pub fn latest<T: Output>(&self, key: &Key, most: usize, fits: impl Fn(&T) -> bool) -> Vec<T> {
        let (digest, mut variants) = (key.digest(), BTreeSet::new());
        let mut usable = |record: Record| {
            let output = record.output().filter(&fits)?;
            (self.claim_outputs(&record) && variants.insert(record.variant)).then_some(output)
        };
        let mut outputs = Vec::from_iter(self.records(digest).filter_map(&mut usable).take(most));
        let theirs = self.remote_for(key).map(|remote| remote.records(digest)).unwrap_or_default();
        outputs.extend(theirs.into_iter().filter_map(usable).take(most));
        outputs
    }

    /// Names the keys that will be looked for, so that the remote can be asked about many at once.
    pub fn prefetch(&self, keys: impl IntoIterator<Item = Key>) {
        if let Some(remote) = &self.remote {
            remote.expect(keys.into_iter().map(|key| key.digest()));
        }
    }

    /// Records an output whose blobs and trees are stored. It replaces one of the same variant.
    pub fn save<T: Output>(&self, key: &Key, output: &T) -> Result<()> {
        let (digest, variant, blobs) = (key.digest(), output.variant(), output.blobs());
        let is_private = output.is_private();
        blobs.iter().try_for_each(|blob| self.keep_if_borrowed(*blob))?;
        // An output that came from the remote may be saved again before its blobs are downloaded.
        let downloaded = self.remote.is_some() && !self.claim(blobs.iter().copied());
        let (trees, output) = (output.trees(), serde_json::value::to_raw_value(output)?);
        if key.publish {
            trees.iter().try_for_each(|tree| self.keep_borrowed(*tree))?;
        }
        self.write_record(
            digest,
            &Record { key: key.inputs.clone(), variant, blobs, trees, output, downloaded },
        )?;
        self.note(key, digest, variant, is_private);
        Ok(())
    }

    /// Withdraws an output that turned out not to repeat.
    pub fn forget<T: Output>(&self, key: &Key, output: &T) {
        let _ = fs::remove_file(self.record_path(key.digest(), output.variant()));
    }

    /// Reading a record must not fail, so a damaged one is passed over. Saving replaces it.
    pub(super) fn records(&self, key: Digest) -> impl Iterator<Item = Record> + use<> {
        self.record_paths(key).into_iter().filter_map(|path| Record::read(&path))
    }

    pub(super) fn record_path(&self, key: Digest, variant: Digest) -> PathBuf {
        self.entry("records", key).join(variant.to_string())
    }

    /// The latest used first.
    fn record_paths(&self, key: Digest) -> Vec<PathBuf> {
        let listed = fs::read_dir(self.entry("records", key)).into_iter().flatten().flatten();
        let mut paths: Vec<_> = listed.map(|entry| entry.path()).collect();
        paths.sort_by_cached_key(|path| Reverse(fs::metadata(path).and_then(|about| about.modified()).ok()));
        paths
    }

    fn write_record(&self, key: Digest, record: &Record) -> Result<()> {
        let json = serde_json::to_string(record)?;
        self.write(
            &self.record_path(key, record.variant),
            format!("{} {json}", Digest::of(&json)).as_bytes(),
        )?;
        for surplus in self.record_paths(key).iter().skip(MOST_VARIANTS) {
            let _ = fs::remove_file(surplus);
        }
        Ok(())
    }

    fn remote_for(&self, key: &Key) -> Option<&Remote> {
        self.remote.as_ref().filter(|remote| key.inputs.stage.travels() && remote.is_usable())
    }

    fn claim_outputs(&self, record: &Record) -> bool {
        let remote = self.remote.as_ref().filter(|remote| record.downloaded && remote.is_usable());
        let lazy = remote.is_some() && !self.wary.load(Relaxed);
        let has_blobs = if lazy {
            // Those that are here must still be kept from a collection.
            record.blobs.iter().for_each(|blob| _ = self.claim([*blob]));
            true
        } else {
            self.claim(record.blobs.iter().copied())
        };
        has_blobs && record.trees.iter().all(|tree| self.claim_tree(*tree, remote))
    }

    fn claim_tree(&self, digest: Digest, remote: Option<&Remote>) -> bool {
        if self.claim([digest]) && !self.is_whole(digest) {
            self.wary.store(true, Relaxed);
        }
        if !self.claim([digest]) && !remote.is_some_and(|remote| remote.fetch_blob(self, digest)) {
            return false;
        }
        let Ok(tree) = self.tree(digest) else { return false };
        let blobs = tree.blobs();
        self.claim(blobs.iter().map(|blob| blob.digest))
            || remote.is_some_and(|remote| {
                let missing = blobs.into_iter().filter(|blob| !self.claim([blob.digest]));
                remote.fetch_files(self, missing.collect())
            })
    }
}

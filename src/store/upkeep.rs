//! Measuring, verifying and collecting the store, all safe beside a running job.
//!
//! Files are collected one by one, by when they were last used. A record that has lost a blob is only
//! a miss, so nothing needs to trace what names what.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use walkdir::WalkDir;

use super::{Store, cannot_write, lease::touch, records::Record};
use crate::model::Digest;

const DEFAULT_LIMIT: ByteSize = ByteSize::gib(5);

/// Each area, and how deep in it the things lie that are collected whole.
const AREAS: [(&str, usize); 4] = [("blobs", 2), ("records", 3), ("projects", 2), ("downloads", 1)];

/// How many entries are removed each time that the gate closes.
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: u64,
    pub bytes: u64,
}

#[derive(Debug, Default)]
pub struct Verified {
    pub checked: u64,
    /// These are now removed.
    pub damaged: Vec<PathBuf>,
}

struct Item {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

/// The size that runs keep the store to.
pub fn size_limit() -> Result<u64> {
    let Some(text) = env::var("PARITY_CACHE_LIMIT").ok().filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_LIMIT.as_u64());
    };
    let size = text.parse::<ByteSize>();
    Ok(size.map_err(|_| anyhow!("PARITY_CACHE_LIMIT is {text:?}: write a size, such as 10GiB"))?.as_u64())
}

pub(super) fn size_on_disk(about: &Metadata) -> u64 {
    about.len().max(about.blocks() * 512)
}

impl Store {
    /// A folder that `prepare` keeps its downloads in, from one build of a project to the next.
    pub fn downloads(&self, project: &Path) -> Result<PathBuf> {
        let project = Path::new(".").join(project).canonicalize()?;
        let folder =
            self.area("downloads").join(Digest::of(project.as_os_str().as_encoded_bytes()).to_string());
        let _gate = self.lease.share_gate()?;
        fs::create_dir_all(&folder).map_err(|error| cannot_write(&self.root, error))?;
        touch(&folder);
        // Nothing counts what is written there, so the store has to be measured again.
        let _ = fs::remove_file(self.area("size"));
        Ok(folder)
    }

    /// What each area of the store holds.
    pub fn usage_by_area(&self) -> BTreeMap<&'static str, Usage> {
        AREAS.into_iter().map(|area| (area.0, total(&self.items(area)))).collect()
    }

    pub fn usage(&self) -> Usage {
        total(&self.all_items())
    }

    /// Checks every blob and record, and removes the damaged ones.
    pub fn verify(&self) -> Result<Verified> {
        let whole_blob = |path: &Path| {
            let digest = path.file_name().and_then(|name| name.to_str()?.parse().ok());
            digest.is_some_and(|digest| self.is_whole(digest))
        };
        let whole_record = |path: &Path| Record::read(path).is_some();
        let checks: [&dyn Fn(&Path) -> bool; 2] = [&whole_blob, &whole_record];
        let mut verified = Verified::default();
        for (area, is_whole) in AREAS.into_iter().zip(checks) {
            for Item { path, .. } in self.items(area) {
                verified.checked += 1;
                if is_whole(&path) {
                    continue;
                }
                // A run may have replaced it since, or a collection removed it.
                let _gate = self.lease.close_gate()?;
                if path.exists() && !is_whole(&path) {
                    remove(&path)?;
                    verified.damaged.push(path);
                }
            }
        }
        Ok(verified)
    }

    /// Removes what was used longest ago until the store fits, and says what went. Whatever a live
    /// run has used stays, even over the limit.
    pub fn collect(&self, limit: u64) -> Result<Usage> {
        self.collect_sparing(limit, None)
    }

    /// Measuring takes a while, so `size` keeps an estimate that is never too low for long.
    pub(super) fn keep_to_limit(&self) -> Result<()> {
        let added = self.added.swap(0, Relaxed);
        let gate = self.lease.close_gate()?;
        let abandoned = self.lease.survey()?.abandoned;
        let known = fs::read_to_string(self.area("size")).ok().and_then(|size| size.parse::<u64>().ok());
        match known.map(|size| size.saturating_add(added)) {
            Some(size) if size <= self.limit && !abandoned => self.note_size(size),
            _ => {
                drop(gate);
                // Going a tenth lower spares the next runs a collection each.
                self.collect_sparing(self.limit - self.limit / 10, Some(self.lease.started()?))?;
            }
        }
        Ok(())
    }

    fn collect_sparing(&self, limit: u64, own_start: Option<SystemTime>) -> Result<Usage> {
        let mut items = self.all_items();
        items.sort_by_key(|item| item.used);
        let mut size = total(&items).bytes;
        let mut removed = Usage::default();
        for batch in items.chunks(BATCH) {
            let _gate = self.lease.close_gate()?;
            let spared_from = self.lease.survey()?.oldest_other.into_iter().chain(own_start).min();
            for item in batch {
                let used = fs::symlink_metadata(&item.path).and_then(|about| about.modified());
                let idle = used.is_ok_and(|used| spared_from.is_none_or(|from| used < from));
                if size > limit && idle {
                    remove(&item.path)?;
                    size -= item.bytes;
                    removed = Usage { entries: removed.entries + 1, bytes: removed.bytes + item.bytes };
                }
            }
            if size <= limit {
                break;
            }
        }
        let _gate = self.lease.close_gate()?;
        self.lease.survey()?;
        self.note_size(size);
        Ok(removed)
    }

    /// If this fails, as on a full disk, the next run measures the store.
    fn note_size(&self, size: u64) {
        let _ = fs::write(self.area("size"), size.to_string());
    }

    fn all_items(&self) -> Vec<Item> {
        AREAS.into_iter().flat_map(|area| self.items(area)).collect()
    }

    /// What vanishes during the walk is left out.
    fn items(&self, (area, depth): (&str, usize)) -> Vec<Item> {
        let walk = WalkDir::new(self.area(area)).min_depth(depth).max_depth(depth);
        let item = |found: walkdir::DirEntry| {
            let about = found.path().symlink_metadata().ok()?;
            let bytes = if about.is_dir() {
                let inside = WalkDir::new(found.path()).into_iter().flatten();
                inside
                    .filter_map(|found| found.path().symlink_metadata().ok())
                    .map(|about| size_on_disk(&about))
                    .sum()
            } else {
                size_on_disk(&about)
            };
            Some(Item { bytes, used: about.modified().ok()?, path: found.into_path() })
        };
        walk.into_iter().flatten().filter_map(item).collect()
    }
}

fn total(items: &[Item]) -> Usage {
    Usage { entries: items.len() as u64, bytes: items.iter().map(|item| item.bytes).sum() }
}

/// Removes an entry, and the folders that this leaves empty. The gate must be closed.
fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { remove_folder(path) } else { fs::remove_file(path) };
    removed.with_context(|| format!("can't remove {}", path.display()))?;
    // The gate's own file ends this climb.
    let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
    Ok(())
}

/// Go makes the folders of its downloads read-only.
fn remove_folder(path: &Path) -> std::io::Result<()> {
    for found in WalkDir::new(path).into_iter().flatten().filter(|found| found.file_type().is_dir()) {
        fs::set_permissions(found.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    }
    fs::remove_dir_all(path)
}

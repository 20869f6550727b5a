//! The working tree: each tracked or unignored file as it is on disk. One that differs from the index
//! only by what a checkout does (line endings, keywords, filters, modes) is taken as git holds it, so a
//! clean tree equals its commit.
//!
//! Every file is read. Git's notes on which ones are unchanged go by size and time, or by a flag that
//! the user once set, and a wrong note would be a false pass.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::ErrorKind,
    path::Path,
};

use anyhow::{Context, Result};

use super::{
    commit::{self, pathspec},
    git::Git,
    objects::{self, Kind, Listed},
};
use crate::{
    model::tree::{Entries, Entry, folders_above, join},
    store::Store,
};

struct Tracked {
    listed: Listed,
    /// A sparse checkout may leave it out, and then it isn't deleted.
    may_be_absent: bool,
}

/// The entries in a folder, by their paths from the repository's top. Untracked files for whose whole
/// path `is_ours` holds are left out.
pub fn read(store: &Store, git: &Git, folder: &str, is_ours: &dyn Fn(&Path) -> bool) -> Result<Entries> {
    let tracked = tracked(git, folder)?;
    let untracked =
        git.list(&["ls-files", "-z", "--others", "--exclude-standard", "--", &pathspec(folder)])?;
    let untracked = untracked.iter().map(|path| path.trim_end_matches('/'));
    let untracked = untracked.filter(|path| !is_ours(&git.top.join(path)));
    let paths: BTreeSet<_> = tracked.keys().map(String::as_str).chain(untracked).collect();
    let objects = objects::import(store, git, tracked.values().map(|tracked| &tracked.listed))?;

    let mut entries = Entries::new();
    let (mut from_index, mut differing) = (Vec::new(), Vec::new());
    let mut disk = Disk { store, top: &git.top, real_folders: BTreeMap::new() };
    for path in paths {
        let tracked = tracked.get(path);
        let listed = tracked.map(|tracked| &tracked.listed);
        match disk.entry(path)? {
            None => from_index.extend(tracked.filter(|it| it.may_be_absent).map(|it| it.listed.clone())),
            Some(Entry::EmptyFolder) => match git.nested(path) {
                Some(inner) => {
                    let inner = read(store, &inner, "", is_ours)?;
                    entries.extend(inner.into_iter().map(|(inner, entry)| (join(path, &inner), entry)));
                }
                None => from_index.extend(listed.filter(|listed| listed.kind == Kind::Submodule).cloned()),
            },
            Some(entry) => {
                if let Some((listed, object)) = listed.and_then(|it| Some((it, objects.get(&it.id)?)))
                    && commit::entry(store, git, listed, object)?.as_ref() != Some(&entry)
                {
                    differing.push(listed);
                }
                entries.insert(path.into(), entry);
            }
        }
    }
    from_index.extend(only_converted(store, git, &differing)?);
    entries.extend(commit::entries(store, git, "HEAD", &from_index)?);
    Ok(entries)
}

fn tracked(git: &Git, folder: &str) -> Result<BTreeMap<String, Tracked>> {
    let mut tracked = BTreeMap::new();
    for line in git.list(&["ls-files", "-z", "-t", "--stage", "--", &pathspec(folder)])? {
        let (tag, rest) = line.split_once(' ').with_context(|| format!("git listed {line:?}"))?;
        let listed = Listed::parse(rest, 1)?;
        tracked.insert(listed.path.clone(), Tracked { listed, may_be_absent: tag == "S" });
    }
    Ok(tracked)
}

struct Disk<'a> {
    store: &'a Store,
    top: &'a Path,
    real_folders: BTreeMap<&'a str, bool>,
}

impl<'a> Disk<'a> {
    /// What is at a path now. If a link has replaced a folder above it, nothing is.
    fn entry(&mut self, path: &'a str) -> Result<Option<Entry>> {
        for folder in folders_above(path) {
            let is_real = || fs::symlink_metadata(self.top.join(folder)).is_ok_and(|about| about.is_dir());
            if !*self.real_folders.entry(folder).or_insert_with(is_real) {
                return Ok(None);
            }
        }
        let path = self.top.join(path);
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            about => self
                .store
                .borrow_entry(&path, &about.with_context(|| format!("can't read {}", path.display()))?),
        }
    }
}

/// The files that `git add` would leave as they are staged. It is tried on an index of our own, which
/// knows no sizes or times, and no object is written.
fn only_converted(store: &Store, git: &Git, staged: &[&Listed]) -> Result<Vec<Listed>> {
    if staged.is_empty() {
        return Ok(Vec::new());
    }
    let scratch = store.scratch()?;
    let git = git.with_index(scratch.path().join("index"));
    let lines = staged.iter().map(|item| format!("{} {}\t{}\0", item.kind.mode(), item.id, item.path));
    git.run(&["update-index", "-z", "--index-info"], lines.collect::<String>())?;
    let paths: String = staged.iter().flat_map(|item| [&item.path, "\0"]).collect();
    git.run(&["update-index", "--info-only", "--remove", "-z", "--stdin"], paths)?;
    let added = tracked(&git, "")?;
    let unchanged = |item: &&Listed| added.get(&item.path).is_some_and(|added| added.listed == **item);
    Ok(staged.iter().copied().filter(unchanged).cloned().collect())
}

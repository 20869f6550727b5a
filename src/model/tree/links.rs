//! Following a tree's links, which never leads out of the tree.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::{Entries, Entry, Tree, join};
use crate::model::Digest;

/// The most links that Linux follows in one path.
const MOST_HOPS: usize = 40;

/// Links to folders of links to folders can multiply a few files past any memory.
const MOST_LINKED_PATHS: usize = 500_000;

/// A build as a static server sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Servable {
    pub files: BTreeMap<String, Digest>,
    /// The links that lead nowhere, or out of the build. They are served as missing.
    pub dead_links: Vec<String>,
}

impl Tree {
    /// The content of the file that a path leads to.
    pub fn file(&self, path: &str) -> Option<Digest> {
        Some(self.get(&self.resolve(path)?)?.blob()?.digest)
    }

    pub fn servable(&self) -> Result<Servable> {
        let mut entries = Entries::new();
        self.copy_following("", "", &mut Vec::new(), &mut entries)?;
        let files = entries.into_iter().filter_map(|(path, entry)| Some((path, entry.blob()?.digest)));
        let dead = self.links().filter(|path| self.resolve(path).is_none());
        Ok(Servable { files: files.collect(), dead_links: dead.map(String::from).collect() })
    }

    /// The folder at `path`, or a tree of the one file there, or `None` if nothing is there.
    ///
    /// A link from it to elsewhere in this tree becomes a copy of its target.
    pub fn subtree(&self, path: &str) -> Result<Option<Self>> {
        let Some(real) = self.resolve(path) else { return Ok(None) };
        if let Some(file) = self.get(&real).filter(|entry| entry.blob().is_some()) {
            let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
            return Self::new([(name.into(), file.clone())].into()).map(Some);
        }
        let entries = self.below(&real).map(|(path, entry)| (path.into(), entry.clone())).collect();
        let inner = Self { entries };
        let mut entries = inner.entries.clone();
        for link in inner.links().filter(|link| inner.resolve(link).is_none()) {
            if let Some(target) = self.resolve(&join(&real, link)) {
                entries.remove(link);
                self.copy_following(&target, link, &mut vec![real.clone()], &mut entries)?;
            }
        }
        Self::new(entries).map(Some)
    }

    /// Whether a link climbs to something that isn't in this tree, and may be in the one around it.
    pub fn links_to_surroundings(&self) -> bool {
        self.entries.iter().any(|(path, entry)| match entry {
            Entry::Link(target) => {
                !target.starts_with('/') && target.contains("..") && self.resolve(path).is_none()
            }
            _ => false,
        })
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let links = self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link(_)));
        links.map(|(path, _)| path.as_str())
    }

    /// The path without links of the file or folder that `path` leads to.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        let mut reached: Vec<&str> = Vec::new();
        let mut hops = 0;
        while let Some(name) = ahead.pop() {
            match name {
                "" | "." => continue,
                ".." => {
                    reached.pop()?;
                    continue;
                }
                _ => reached.push(name),
            }
            let here = reached.join("/");
            match self.get(&here) {
                Some(Entry::Link(target)) if target.starts_with('/') || hops == MOST_HOPS => return None,
                Some(Entry::Link(target)) => {
                    hops += 1;
                    reached.pop();
                    ahead.extend(target.rsplit('/'));
                }
                Some(Entry::EmptyFolder) => {}
                Some(_) => return ahead.is_empty().then_some(here),
                None if self.below(&here).next().is_none() => return None,
                None => {}
            }
        }
        Some(reached.join("/"))
    }

    /// Copies what is at `real` to `to`, with targets in place of links. `open` lists the folders being
    /// copied: a link back to one, such as `latest -> .`, gives its files once more and goes no deeper.
    fn copy_following(&self, real: &str, to: &str, open: &mut Vec<String>, out: &mut Entries) -> Result<()> {
        ensure!(
            out.len() <= self.entries.len() + MOST_LINKED_PATHS && open.len() <= MOST_HOPS,
            "links to folders make more than {MOST_LINKED_PATHS} paths, or paths through more than \
             {MOST_HOPS} links, such as {to:?}; narrow the build's output to what is served"
        );
        if let Some(entry) = self.get(real) {
            out.insert(to.into(), entry.clone());
            return Ok(());
        }
        let looped = open.iter().any(|folder| folder == real || folder.starts_with(&join(real, "")));
        open.push(real.into());
        for (path, entry) in self.below(real) {
            if !matches!(entry, Entry::Link(_)) {
                out.insert(join(to, path), entry.clone());
            } else if let Some(target) = self.resolve(&join(real, path))
                && (!looped || self.get(&target).is_some())
            {
                self.copy_following(&target, &join(to, path), open, out)?;
            }
        }
        open.pop();
        Ok(())
    }
}

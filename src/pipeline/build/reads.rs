//! What `prepare` learnt of its source, and whether another source would tell it the same.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    model::tree::{Entry, Tree, folders_above, join},
    sandbox::watch::{Reach, Touched},
};

#[derive(Serialize, Deserialize)]
pub struct Reads {
    touched: Touched,
    /// What was at those paths. One that is left out was missing.
    found: BTreeMap<String, Found>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Found {
    Folder,
    /// A listing gives only a name and a kind.
    SomeFile,
    SomeLink,
    Exactly(Entry),
}

impl Reads {
    pub fn new(source: &Tree, mut touched: Touched) -> Self {
        // That a folder was missing says all there is to say about the paths in it.
        touched.retain(|path, _| folders_above(path).all(|folder| is_folder(source, folder)));
        Self { found: find(source, &touched), touched }
    }

    /// Says how this source differs in what was read, if it does.
    pub fn first_change(&self, source: &Tree) -> Option<String> {
        let now = find(source, &self.touched);
        let path =
            self.found.keys().chain(now.keys()).find(|path| self.found.get(*path) != now.get(*path))?;
        Some(match (self.found.get(path), now.get(path)) {
            (None, _) => format!("{path} was added"),
            (_, None) => format!("{path} was removed"),
            _ => format!("{path} changed"),
        })
    }

    /// The part of a source that `prepare` can't have read, changed or removed.
    pub fn untouched(&self, source: &Tree) -> Result<Tree> {
        let entries = source.entries().iter().filter(|(path, _)| !self.reaches(path));
        Tree::new(entries.map(|(path, entry)| (path.clone(), entry.clone())).collect())
    }

    /// Whether a path is that of a file or a whole folder of `untouched`.
    pub fn leaves_alone(&self, source: &Tree, path: &str) -> bool {
        !path.is_empty() && !self.reaches(path) && (source.get(path).is_some() || is_folder(source, path))
    }

    fn reaches(&self, path: &str) -> bool {
        let was_moved = |folder| self.touched.get(folder) == Some(&Reach::Subtree);
        self.touched.contains_key(path) || folders_above(path).chain([""]).any(was_moved)
    }
}

fn is_folder(source: &Tree, path: &str) -> bool {
    source.get(path) == Some(&Entry::EmptyFolder) || source.below(path).next().is_some()
}

fn find(source: &Tree, touched: &Touched) -> BTreeMap<String, Found> {
    let (mut listed, mut exact) = (BTreeMap::new(), BTreeMap::new());
    for (path, reach) in touched {
        if is_folder(source, path) {
            exact.insert(path.clone(), Found::Folder);
        } else if let Some(entry) = source.get(path) {
            exact.insert(path.clone(), Found::Exactly(entry.clone()));
        }
        for (inner, entry) in source.below(path).take_while(|_| *reach > Reach::Entry) {
            match (reach, inner.split_once('/'), entry) {
                (_, None, Entry::EmptyFolder) => listed.insert(join(path, inner), Found::Folder),
                (Reach::Subtree, ..) => exact.insert(join(path, inner), Found::Exactly(entry.clone())),
                (_, Some((folder, _)), _) => listed.insert(join(path, folder), Found::Folder),
                (_, None, Entry::Link(_)) => listed.insert(join(path, inner), Found::SomeLink),
                (_, None, _) => listed.insert(join(path, inner), Found::SomeFile),
            };
        }
    }
    // The root is always there.
    exact.remove("");
    listed.extend(exact);
    listed
}

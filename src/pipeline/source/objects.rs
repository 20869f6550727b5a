//! Copying git's objects into the store, as they are: no attribute, filter or setting changes a byte.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{BufRead, BufReader, Read},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{git::Git, lfs::Pointer};
use crate::{
    model::{Digest, tree::Blob},
    store::{Key, Output, Stage, Store},
};

/// A path in a commit or an index.
#[derive(Clone, PartialEq, Eq)]
pub struct Listed {
    pub path: String,
    pub kind: Kind,
    pub id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Executable,
    Link,
    Submodule,
}

impl Kind {
    pub fn mode(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }
}

impl Listed {
    /// Reads a line that starts with a mode, has the object's id at `id_column`, and ends with a path.
    pub fn parse(line: &str, id_column: usize) -> Result<Self> {
        let unexpected = || format!("git listed {line:?}");
        let (columns, path) = line.split_once('\t').with_context(unexpected)?;
        let id = columns.split(' ').nth(id_column).with_context(unexpected)?;
        let special = [Kind::Executable, Kind::Link, Kind::Submodule];
        let kind = special.into_iter().find(|kind| columns.starts_with(kind.mode())).unwrap_or(Kind::File);
        Ok(Self { path: path.into(), kind, id: id.into() })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Object {
    pub blob: Blob,
    /// Set if the object only stands for a file in Git LFS.
    pub pointer: Option<Pointer>,
}

/// Objects by their git id.
pub type Objects = BTreeMap<String, Object>;

impl Output for Objects {
    fn blobs(&self) -> Vec<Digest> {
        self.values().map(|object| object.blob.digest).collect()
    }
}

/// Stores the objects of these paths. They are remembered in groups, by the first digits of their ids,
/// so that a commit which changes one file has git unpack only a few.
pub fn import<'a>(store: &Store, git: &Git, listed: impl IntoIterator<Item = &'a Listed>) -> Result<Objects> {
    let ids = listed.into_iter().filter(|item| item.kind != Kind::Submodule).map(|item| item.id.as_str());
    let ids: Vec<_> = ids.collect::<BTreeSet<_>>().into_iter().collect();
    let mut objects = Objects::new();
    let mut unknown = Vec::new();
    for group in ids.chunk_by(|a, b| a[..2] == b[..2]) {
        let key = Key::new(Stage::Source, "").with("objects", &group);
        match store.find::<Objects>(&key, |_| true) {
            Some(known) => objects.extend(known),
            None => unknown.push((key, group)),
        }
    }
    if unknown.is_empty() {
        return Ok(objects);
    }
    let wanted: String = unknown.iter().flat_map(|(_, group)| *group).flat_map(|id| [id, "\n"]).collect();
    let answers =
        git.command(&["cat-file", "--batch", "--buffer"]).stdin_bytes(wanted).stderr_null().reader()?;
    let mut answers = BufReader::new(answers);
    for (key, group) in unknown {
        let read = |id: &&str| Ok((id.to_string(), read_object(store, &mut answers, id)?));
        let group: Objects = group.iter().map(read).collect::<Result<_>>()?;
        store.save(&key, &group)?;
        objects.extend(group);
    }
    // Reading to the end is what waits for git.
    answers.read_to_end(&mut Vec::new())?;
    Ok(objects)
}

fn read_object(store: &Store, answers: &mut impl BufRead, id: &str) -> Result<Object> {
    let lost = || format!("git can't read its object {id}: `git fetch` or `git fsck` may say why");
    let mut header = String::new();
    answers.read_line(&mut header).with_context(lost)?;
    let size = header.strip_prefix(&format!("{id} blob ")).and_then(|size| size.trim().parse().ok());
    let size: u64 = size.with_context(lost)?;

    let mut start = Vec::new();
    answers.take(size.min(Pointer::LONGEST)).read_to_end(&mut start).with_context(lost)?;
    let blob = store.put_reader(start.as_slice().chain(answers.take(size - start.len() as u64)))?;
    ensure!(blob.size == size && answers.skip_until(b'\n')? == 1, lost());
    Ok(Object { blob, pointer: if size < Pointer::LONGEST { Pointer::parse(&start) } else { None } })
}

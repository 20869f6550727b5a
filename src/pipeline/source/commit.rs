//! The files of a commit, with those of its submodules and of Git LFS in place.

use anyhow::{Context, Result};

use super::{
    git::Git,
    objects::{self, Kind, Listed, Object},
};
use crate::{
    model::tree::{Entries, Entry, join},
    store::Store,
};

/// The entries in a folder of a commit, by their paths from the repository's top.
pub fn read(store: &Store, git: &Git, commit: &str, folder: &str) -> Result<Entries> {
    let lines = git.list(&["ls-tree", "-r", "-z", "--full-tree", commit, "--", &pathspec(folder)])?;
    let listed = lines.iter().map(|line| Listed::parse(line, 2)).collect::<Result<Vec<_>>>()?;
    entries(store, git, commit, &listed)
}

pub fn pathspec(folder: &str) -> String {
    if folder.is_empty() { ".".into() } else { format!("{folder}/") }
}

/// What git holds for these paths of `commit`.
pub fn entries(store: &Store, git: &Git, commit: &str, listed: &[Listed]) -> Result<Entries> {
    let objects = objects::import(store, git, listed)?;
    let mut entries = Entries::new();
    for item in listed {
        if item.kind == Kind::Submodule {
            let inner = submodule(store, git, commit, item)?;
            entries.extend(inner.into_iter().map(|(path, entry)| (join(&item.path, &path), entry)));
            continue;
        }
        let entry = entry(store, git, item, &objects[&item.id])?.with_context(|| {
            format!(
                "{} is in Git LFS, and its content is not in this clone. Fetch it, in {}:\n    \
                 git lfs fetch origin {commit}",
                item.path,
                git.top.display()
            )
        })?;
        entries.insert(item.path.clone(), entry);
    }
    Ok(entries)
}

/// `None` for a file in Git LFS that was not fetched.
pub fn entry(store: &Store, git: &Git, item: &Listed, object: &Object) -> Result<Option<Entry>> {
    if item.kind == Kind::Link {
        let target = String::from_utf8(store.get(object.blob.digest)?);
        let target = target.with_context(|| format!("the target of the link {} is not UTF-8", item.path))?;
        return Ok(Some(Entry::Link(target)));
    }
    let content = match &object.pointer {
        Some(pointer) => pointer.content(store, git, &item.path)?,
        None => Some(object.blob),
    };
    Ok(content.map(|blob| Entry::file(blob, item.kind == Kind::Executable)))
}

fn submodule(store: &Store, git: &Git, commit: &str, item: &Listed) -> Result<Entries> {
    let has_commit = |inner: &Git| inner.commit_id(&item.id).is_some();
    let checked_out = git.nested(&item.path);
    let path = &item.path;
    let cure = match checked_out {
        Some(_) => format!("git -C '{path}' fetch origin {}", item.id),
        None => "git submodule update --init --recursive".into(),
    };
    let inner = checked_out.filter(has_commit).or_else(|| kept_module(git, commit, path).filter(has_commit));
    let inner = inner.with_context(|| {
        format!(
            "the submodule {path} is needed at {}, which is not in this clone. Fetch it, in {}:\n    {cure}",
            &item.id[..7],
            git.top.display()
        )
    })?;
    read(store, &inner, &item.id, "")
}

/// Git keeps a submodule's repository by its name, also after its checkout was moved or removed.
fn kept_module(git: &Git, commit: &str, path: &str) -> Option<Git> {
    let settings = git.list(&["config", "-z", "--list", "--blob", &format!("{commit}:.gitmodules")]).ok()?;
    let ending = format!(".path\n{path}");
    let name =
        settings.iter().find_map(|setting| setting.strip_prefix("submodule.")?.strip_suffix(&ending))?;
    let folder = git.path(&format!("modules/{name}")).ok()?;
    (!name.contains("..") && folder.is_dir()).then(|| git.stored_at(folder))
}

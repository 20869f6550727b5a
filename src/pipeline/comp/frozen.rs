//! The inputs of a check, each read once, so that what is hashed is what is used.

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    comp::{
        Project,
        evidence::{Inputs, sha256},
    },
    config::{Files, Folder},
    model::tree::{Entries, Entry, Tree},
    store::Store,
};

const LARGEST_SITE: u64 = 1 << 30;

/// By path in the project. `None` is a file that was missing.
pub type Contents = BTreeMap<Utf8PathBuf, Option<Arc<[u8]>>>;

pub fn hashes(contents: &Contents) -> Inputs {
    contents.iter().map(|(path, bytes)| (path.clone(), bytes.as_ref().map(sha256))).collect()
}

/// The project's files, each as it was when it was first asked for.
pub struct FrozenFiles<'a> {
    project: &'a Project,
    contents: RefCell<Contents>,
}

impl<'a> FrozenFiles<'a> {
    pub fn new(project: &'a Project, already_read: Contents) -> Self {
        Self { project, contents: RefCell::new(already_read) }
    }

    pub fn into_contents(self) -> Contents {
        self.contents.into_inner()
    }
}

impl Files for FrozenFiles<'_> {
    fn list(&self) -> Result<Vec<String>> {
        Folder(self.project.root().to_owned()).list()
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let (path, mut contents) = (Utf8Path::new(path), self.contents.borrow_mut());
        if !contents.contains_key(path) {
            contents.insert(path.to_owned(), self.project.input(path)?.map(Arc::from));
        }
        Ok(contents[path].as_deref().map(<[u8]>::to_vec))
    }
}

/// A copy of the static files in a project's output folder.
pub struct FrozenSite {
    /// The folder, from the project's root. It is empty for the root itself.
    pub folder: Utf8PathBuf,
    pub tree: Tree,
}

impl FrozenSite {
    pub fn new(project: &Project, output: &Utf8Path, store: &Store) -> Result<Self> {
        let (folder, paths) = match (output.parent(), output.file_name()) {
            (Some(folder), Some(name)) if project.root().join(output).is_file() => {
                (folder, [name.into()].into())
            }
            (_, Some(_)) => (output, project.inputs_under(output)?),
            (_, None) => ("".into(), project.inputs_under(output)?),
        };
        let (mut entries, mut size) = (Entries::new(), 0);
        for path in paths {
            let Some(bytes) = project.input(&folder.join(&path))? else { continue };
            size += bytes.len() as u64;
            ensure!(
                size <= LARGEST_SITE,
                "{output} holds over {} GiB: narrow `[build] output`",
                LARGEST_SITE >> 30
            );
            entries.insert(path.into_string(), Entry::File(store.put_reader(&bytes[..])?));
        }
        ensure!(
            !entries.is_empty(),
            "there are no files to serve in {output}: build the site, inside the project"
        );
        let tree = Tree::new(entries).with_context(|| format!("can't freeze {output}"))?;
        Ok(Self { folder: folder.to_owned(), tree })
    }
}

//! An app's files, unpacked once, which each of its workers sees read-only.

use std::{collections::BTreeSet, sync::Mutex};

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{App, Host, lock};
use crate::{
    model::{
        Digest,
        job::Job,
        plan::Serve,
        protocol::{Setup, Site},
        tree::Tree,
    },
    sandbox::{Cell, Folder, Sandbox},
    store::Store,
};

pub struct Stage {
    /// With paths as the host knows them.
    site: Site,
    build: Utf8PathBuf,
    checks: Option<Utf8PathBuf>,
    files: Utf8PathBuf,
    provided: Mutex<BTreeSet<Digest>>,
    _folder: Folder,
}

impl Stage {
    pub fn new(host: &Host, app: &App) -> Result<Self> {
        let folder = host.sandbox.folder("app")?;
        let unpack = |name: &str, tree: &Tree| -> Result<Utf8PathBuf> {
            let path = folder.join(name);
            std::fs::create_dir(&path)?;
            host.store.unpack(tree, &path)?;
            Ok(path)
        };
        let build = unpack("build", &app.build)?;
        let site = match &app.serve {
            Serve::Static(routing) => {
                Site::Static { files: app.build.servable()?.files, routing: routing.clone() }
            }
            Serve::Server(recipe) => Site::Server {
                recipe: recipe.clone(),
                root: if app.root == app.build { build.clone() } else { unpack("source", &app.root)? },
                data: app.data.as_ref().map(|data| unpack("seed", data)).transpose()?,
            },
        };
        let checks = app.checks.as_ref().map(|checks| unpack("checks", checks)).transpose()?;
        let files = unpack("files", &Tree::default())?;
        Ok(Self { site, build, checks, files, provided: Mutex::default(), _folder: folder })
    }

    /// Puts a job's files where workers find them, those that already run included.
    pub fn provide(&self, store: &Store, job: &Job) -> Result<()> {
        let mut provided = lock(&self.provided);
        for &digest in job.files.values() {
            if !provided.contains(&digest) {
                store.copy_to(digest, self.files.join(digest.to_string()))?;
                provided.insert(digest);
            }
        }
        Ok(())
    }

    /// Shows the app in a cell, and says where the cell's worker will find it.
    pub fn mount(&self, sandbox: &Sandbox, cell: &mut Cell, scratch: &Folder) -> Setup {
        let mut site = self.site.clone();
        if let Site::Server { root, data, .. } = &mut site {
            *root = cell.read("source", root);
            *data = data.as_ref().map(|data| cell.read("seed", data));
        }
        Setup {
            tools: sandbox.runtime().tools().clone(),
            site,
            build: cell.read("build", &self.build),
            checks: self.checks.as_ref().map(|checks| cell.read("checks", checks)),
            files: cell.read("files", &self.files),
            scratch: cell.write("scratch", scratch),
            sandboxed: sandbox.isolated(),
        }
    }
}

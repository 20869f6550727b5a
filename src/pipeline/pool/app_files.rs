//! An app's files, each unpacked once at most, which each of its workers sees read-only.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use anyhow::{Result, bail, ensure};
use camino::Utf8PathBuf;

use super::{App, Host, lock};
use crate::{
    model::{
        Digest,
        plan::Serve,
        protocol::{Setup, Site},
        tree::Tree,
    },
    sandbox::{Cell, Folder, Sandbox},
    store::Store,
};

pub struct AppFiles {
    /// With paths as the host knows them.
    site: Site,
    checks: Option<Utf8PathBuf>,
    servable: BTreeSet<Digest>,
    folder: Arc<AppFolder>,
}

/// Apps that run no command share one, so that a worker can go from one of them to another.
pub struct AppFolder {
    build: Utf8PathBuf,
    /// Holds each file in `provided` under its digest.
    files: Utf8PathBuf,
    provided: Mutex<BTreeSet<Digest>>,
    root: Folder,
}

impl AppFolder {
    pub fn new(host: &Host, build: &Tree) -> Result<Self> {
        let root = host.sandbox.folder("app")?;
        let (build, files) =
            (unpack(host, &root, "build", build)?, unpack(host, &root, "files", &Tree::default())?);
        Ok(Self { build, files, provided: Mutex::default(), root })
    }
}

fn unpack(host: &Host, folder: &Folder, name: &str, tree: &Tree) -> Result<Utf8PathBuf> {
    let path = folder.join(name);
    std::fs::create_dir(&path)?;
    host.unpack(tree, &path)?;
    Ok(path)
}

impl AppFiles {
    pub fn new(host: &Host, app: &App) -> Result<Self> {
        let folder = match app.runs_commands() {
            true => Arc::new(AppFolder::new(host, &app.build)?),
            false => host.folder_of_static_builds()?,
        };
        let unpack = |name, tree| unpack(host, &folder.root, name, tree);
        let site = match &app.serve {
            Serve::Static(routing) => {
                Site::Static { files: app.build.servable()?.files, routing: routing.clone() }
            }
            Serve::Server(recipe) => Site::Server {
                recipe: recipe.clone(),
                root: if app.root == app.build { folder.build.clone() } else { unpack("source", &app.root)? },
                data: app.data.as_ref().map(|data| unpack("seed", data)).transpose()?,
            },
        };
        let checks = app.checks.as_ref().map(|checks| unpack("checks", checks)).transpose()?;
        let servable = match &site {
            Site::Static { files, .. } => files.values().copied().collect(),
            Site::Server { .. } => BTreeSet::new(),
        };
        Ok(Self { site, checks, servable, folder })
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// Goes on to another static build, and gives it as workers know it.
    pub fn serve_instead(&mut self, app: &App) -> Result<Site> {
        let Serve::Static(routing) = &app.serve else { bail!("a server needs workers of its own") };
        let files = app.build.servable()?.files;
        self.servable = files.values().copied().collect();
        self.site = Site::Static { files, routing: routing.clone() };
        Ok(self.site.clone())
    }

    /// Puts a file where workers find it, those that already run included.
    pub fn provide(&self, store: &Store, file: Digest) -> Result<()> {
        let mut provided = lock(&self.folder.provided);
        if !provided.contains(&file) {
            store.copy_to(file, self.folder.files.join(file.to_string()))?;
            provided.insert(file);
        }
        Ok(())
    }

    pub fn provide_from_build(&self, store: &Store, file: Digest) -> Result<()> {
        ensure!(self.servable.contains(&file), "a worker asked for a file that its build lacks");
        self.provide(store, file)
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
            build: cell.read("build", &self.folder.build),
            checks: self.checks.as_ref().map(|checks| cell.read("checks", checks)),
            files: cell.read("files", &self.folder.files),
            scratch: cell.write("scratch", scratch),
            sandboxed: sandbox.isolated(),
            log: crate::log::filter().map(Into::into),
        }
    }
}

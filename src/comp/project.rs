//! Reads a project's folder that someone else may be writing to.
//!
//! The capture service runs with the host's rights, so no link, however it is timed, may lead it out
//! of the project, and no pipe or device may stall it.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, ErrorKind, Read},
};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{Mode, OFlags, ResolveFlags};

pub const LARGEST_FILE: u64 = 256 << 20;
const MOST_FILES: usize = 100_000;

/// What is in these is never an input, so that a saved screenshot can't become one.
const NEVER_INPUTS: [&str; 2] = [".parity", ".git"];

pub struct Project {
    root: Utf8PathBuf,
    handle: File,
}

impl Project {
    pub fn open(root: &Utf8Path) -> Result<Self> {
        let root = root.canonicalize_utf8().with_context(|| format!("can't open the project {root}"))?;
        Ok(Self { handle: File::open(&root)?, root })
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// A file that a check may depend on. Links are followed as long as they stay among such files.
    pub fn input(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        let Some(real) = self.resolve(path).filter(|real| self.root.join(real).is_file()) else {
            return Ok(None);
        };
        self.plain_file(&real).map(Some).with_context(|| format!("can't read {path}"))
    }

    /// The path, under `folder`, of every input in it.
    pub fn inputs_under(&self, folder: &Utf8Path) -> Result<BTreeSet<Utf8PathBuf>> {
        let start = self.root.join(folder);
        let is_input = |entry: &walkdir::DirEntry| {
            let path = Utf8Path::from_path(entry.path());
            let checked = entry.depth() == 0 || entry.path_is_symlink();
            path.is_some_and(|path| {
                !path.file_name().is_some_and(|name| entry.depth() > 0 && NEVER_INPUTS.contains(&name))
                    && (!checked || self.resolve(path).is_some())
            })
        };
        let mut files = BTreeSet::new();
        // An entry that can't be followed is a dead or circular link, which serves nothing.
        let entries = walkdir::WalkDir::new(&start).follow_links(true).into_iter().filter_entry(is_input);
        for (count, entry) in entries.flatten().enumerate() {
            ensure!(
                count < MOST_FILES,
                "{start} holds more than {MOST_FILES} files: narrow `[build] output`"
            );
            if entry.file_type().is_file() {
                files.insert(Utf8PathBuf::try_from(entry.path().strip_prefix(&start)?.to_owned())?);
            }
        }
        Ok(files)
    }

    fn resolve(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let real = self.root.join(path).canonicalize_utf8().ok()?;
        let inside = real.strip_prefix(&self.root).ok()?;
        (!inside.iter().any(|name| NEVER_INPUTS.contains(&name))).then(|| inside.to_owned())
    }

    /// A regular file, to which no link leads.
    pub fn plain_file(&self, path: &Utf8Path) -> io::Result<Vec<u8>> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
        let confined = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        let file = match rustix::fs::openat2(&self.handle, path.as_std_path(), flags, Mode::empty(), confined)
        {
            Err(rustix::io::Errno::LOOP) => return Err(io::Error::other("it is, or lies behind, a symlink")),
            opened => File::from(opened?),
        };
        let about = file.metadata()?;
        if !about.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if about.len() > LARGEST_FILE {
            return Err(io::Error::new(
                ErrorKind::FileTooLarge,
                format!("it is over {} MiB", LARGEST_FILE >> 20),
            ));
        }
        let mut bytes = Vec::new();
        file.take(about.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn inputs_are_the_files_inside_the_project_but_for_its_evidence() {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name: &str| Utf8Path::from_path(scratch.path()).unwrap().join(name);
        for file in ["outside", "project/site/page", "project/shared/logo", "project/.parity/shot"] {
            fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            fs::write(path(file), file).unwrap();
        }
        let links =
            [("out", "../../outside"), ("shot", "../.parity/shot"), ("lib", "../shared"), ("loop", ".")];
        for (link, target) in links {
            symlink(target, path("project/site").join(link)).unwrap();
        }
        rustix::fs::mkfifoat(rustix::fs::CWD, path("project/site/pipe").as_std_path(), Mode::RWXU).unwrap();

        let project = Project::open(&path("project")).unwrap();
        let inputs = project.inputs_under("site".into()).unwrap();
        assert_eq!(Vec::from_iter(inputs), ["lib/logo", "page"]);
        assert_eq!(project.input("site/lib/logo".into()).unwrap().unwrap(), b"project/shared/logo");
        for other in ["site/out", "site/shot", "site/pipe", "../outside", ".parity/shot", "site"] {
            assert_eq!(project.input(other.into()).unwrap(), None, "{other}");
        }
        assert!(project.plain_file("site/lib/logo".into()).is_err());
        assert!(project.plain_file("site/pipe".into()).is_err());
    }
}

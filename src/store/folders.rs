//! Turning folders into trees and back. A link is kept as a link, and never followed.

use std::{
    collections::BTreeSet,
    fs::{self, File, Permissions},
    io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::{Store, borrowed, cannot_write, compressed};
use crate::model::{
    Digest,
    tree::{Blob, Entries, Entry, Tree, folders_above},
};

/// The age of everything unpacked, 2000-01-01: no key holds a time, so none may differ.
const MODIFIED: Duration = Duration::from_secs(946_684_800);

impl Store {
    pub fn put_folder(&self, folder: impl AsRef<Path>) -> Result<Tree> {
        self.put_folder_without(folder.as_ref(), |_| false)
    }

    /// Stores a folder, less each file or folder in it for whose whole path `skip` holds.
    pub fn put_folder_without(&self, folder: &Path, skip: impl Fn(&Path) -> bool) -> Result<Tree> {
        read_folder(folder, skip, |path, about| self.put_entry(path, about))
    }

    /// Stores a folder, or a file as a tree that holds it under `name`.
    pub fn put_path(&self, path: &Path, name: &str) -> Result<Tree> {
        let about = fs::metadata(path).with_context(|| format!("can't read {}", path.display()))?;
        if about.is_dir() {
            return self.put_folder(path);
        }
        let file = self.put_entry(path, &about)?;
        Tree::new([(name.into(), file.with_context(|| format!("{name} is not a folder or a file"))?)].into())
    }

    /// Takes in a folder of the user's, less each file or folder in it for whose whole path `skip` holds.
    /// Large files and pictures are borrowed, so the folder must outlast the run.
    pub fn borrow_folder(&self, folder: &Path, skip: impl Fn(&Path) -> bool) -> Result<Tree> {
        read_folder(folder, skip, |path, about| match borrowed::is_picture(path) {
            true => read_entry(path, about, || self.borrow_file(path)),
            false => self.borrow_entry(path, about),
        })
    }

    /// Takes in one path of the user's. A large file is borrowed.
    pub fn borrow_entry(&self, path: &Path, about: &fs::Metadata) -> Result<Option<Entry>> {
        let is_large = about.len() >= borrowed::SMALLEST;
        read_entry(path, about, || if is_large { self.borrow_file(path) } else { self.put_file(path) })
    }

    fn put_entry(&self, path: &Path, about: &fs::Metadata) -> Result<Option<Entry>> {
        read_entry(path, about, || self.put_file(path))
    }

    /// Stores a tree's listing, so that a record can name it. Its files are stored already.
    pub fn put_tree(&self, tree: &Tree) -> Result<Digest> {
        let listing = tree.to_bytes();
        let digest = Digest::of(&listing);
        let is_stored =
            listing.len() as u64 >= compressed::SMALLEST && self.put_compressed(digest, &listing[..])?;
        if is_stored { Ok(digest) } else { self.put(listing) }
    }

    pub fn tree(&self, digest: Digest) -> Result<Tree> {
        Tree::from_bytes(&self.get(digest)?)
    }

    /// Writes a tree into a new or empty folder. Modes and times don't depend on the umask or the clock.
    pub fn unpack(&self, tree: &Tree, folder: impl AsRef<Path>) -> Result<()> {
        self.unpack_with(tree, folder.as_ref(), |path, blob, mode| self.write_file(path, blob, mode))
    }

    /// The same as `unpack`, for a tree that nothing will write to. Each file is written once, and is a
    /// hard link in every tree that is unpacked with the same `shared` folder.
    pub fn unpack_shared(&self, tree: &Tree, folder: &Path, shared: &Path) -> Result<()> {
        self.unpack_with(tree, folder, |path, blob, mode| {
            let original = shared.join(format!("{}-{mode:o}", blob.digest));
            if fs::hard_link(&original, path).is_err() {
                self.write_file(path, blob, mode)?;
                // If the disk allows no links, or no more of this file, it is only written again.
                let _ = fs::hard_link(path, original);
            }
            Ok(())
        })
    }

    fn write_file(&self, path: &Path, blob: Blob, mode: u32) -> Result<()> {
        let failed = || format!("can't write {}", path.display());
        let file = File::create_new(path).with_context(failed)?;
        self.copy_into(blob.digest, &file, path)?;
        stamp(&file, mode).with_context(failed)
    }

    fn unpack_with(
        &self,
        tree: &Tree,
        folder: &Path,
        write_file: impl Fn(&Path, Blob, u32) -> Result<()>,
    ) -> Result<()> {
        let failed = |path: &Path| format!("can't write {}", path.display());
        let entries = || tree.entries().iter().map(|(path, entry)| (path.as_str(), entry));
        let empty = entries().filter(|(_, entry)| **entry == Entry::EmptyFolder).map(|(path, _)| path);
        let inner: BTreeSet<_> = entries().flat_map(|(path, _)| folders_above(path)).chain(empty).collect();

        // Each name is created anew, so no write can pass through a link, even where case is ignored.
        fs::create_dir_all(folder).with_context(|| failed(folder))?;
        let inner: Vec<_> = inner.into_iter().map(|path| folder.join(path)).collect();
        for path in &inner {
            fs::create_dir(path).with_context(|| failed(path))?;
        }
        for (path, entry) in entries() {
            let path = folder.join(path);
            if let Entry::Link(target) = entry {
                symlink(target, &path).with_context(|| failed(&path))?;
            } else if let Some(blob) = entry.blob() {
                write_file(&path, blob, if matches!(entry, Entry::Executable(_)) { 0o755 } else { 0o644 })?;
            }
        }
        for path in inner.iter().map(PathBuf::as_path).chain([folder]) {
            File::open(path).and_then(|folder| stamp(&folder, 0o755)).with_context(|| failed(path))?;
        }
        Ok(())
    }

    /// An empty folder on the store's disk. It is cleared away even if this process is killed.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.lease.scratch()).map_err(|error| cannot_write(&self.root, error))
    }
}

fn read_folder(
    folder: &Path,
    skip: impl Fn(&Path) -> bool,
    read: impl Fn(&Path, &fs::Metadata) -> Result<Option<Entry>>,
) -> Result<Tree> {
    let about = fs::metadata(folder).with_context(|| format!("can't read {}", folder.display()))?;
    ensure!(about.is_dir(), "{} is not a folder", folder.display());
    let mut entries = Entries::new();
    for found in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|found| !skip(found.path())) {
        let found = found?;
        let Some(entry) = read(found.path(), &fs::symlink_metadata(found.path())?)? else {
            continue;
        };
        let path = unicode(found.path().strip_prefix(folder)?)?;
        if let Some((parent, _)) = path.rsplit_once('/') {
            entries.remove(parent);
        }
        entries.insert(path.into(), entry);
    }
    Tree::new(entries)
}

/// A file or a link. Any folder counts as empty, and sockets and the like as nothing.
fn read_entry(
    path: &Path,
    about: &fs::Metadata,
    content: impl FnOnce() -> Result<Blob>,
) -> Result<Option<Entry>> {
    Ok(if about.is_file() {
        Some(Entry::file(content()?, about.permissions().mode() & 0o100 != 0))
    } else if about.is_symlink() {
        let target = fs::read_link(path).with_context(|| format!("can't read {}", path.display()))?;
        Some(Entry::Link(unicode(&target)?.into()))
    } else {
        about.is_dir().then_some(Entry::EmptyFolder)
    })
}

fn stamp(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))?;
    file.set_modified(SystemTime::UNIX_EPOCH + MODIFIED)
}

/// A path as a tree holds it.
pub fn unicode(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| anyhow!("the name {path:?} is not UTF-8: rename the file or ignore it"))
}

//! Keeps users out of each other's way, as when root runs with another user's `HOME` or in their project.
//!
//! A store that two users wrote to would hold entries that one of them can't replace, and files that
//! the other's sandbox can't read. So each has a store of their own.

use std::{
    env, fs, io,
    os::unix::fs::{MetadataExt, lchown},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use rustix::{
    fs::{Access, access},
    process::geteuid,
};

use super::cannot_write;

/// Makes this user's folder in the cache: `parity`, or `parity-UID` if another user has that.
pub fn cache_folder() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = named.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.context("there is no folder for the cache: set XDG_CACHE_HOME or HOME")?;
    let mut folder = std::path::absolute(cache.join("parity"))?;
    if is_another_users(&folder) {
        folder.set_file_name(format!("parity-{}", geteuid().as_raw()));
    }
    let made = create_for_owner(&cache).and_then(|()| fs::create_dir_all(&folder));
    made.map_err(|error| cannot_write(&folder, error))?;
    Ok(folder)
}

/// An empty volume that is mounted there is anybody's who can write to it.
fn is_another_users(folder: &Path) -> bool {
    let is_foreign = |path: &Path| path.metadata().is_ok_and(|about| about.uid() != geteuid().as_raw());
    ["v1", "runtime"].iter().any(|part| is_foreign(&folder.join(part)))
        || (is_foreign(folder) && access(folder, Access::WRITE_OK).is_err())
}

/// Makes a folder and those above it. If root makes them in a user's folder, they are that user's.
pub fn create_for_owner(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let missing: Vec<_> = folder.ancestors().take_while(|path| !path.exists()).collect();
    fs::create_dir_all(&folder)?;
    missing.into_iter().rev().for_each(give_to_owner);
    Ok(())
}

/// Gives a folder of root's to the owner of the folder that it is in. Any other path stays as it is.
pub fn give_to_owner(folder: &Path) {
    let is_roots = folder.symlink_metadata().is_ok_and(|about| about.is_dir() && about.uid() == 0);
    if let Some(above) = folder.parent().filter(|_| is_roots).and_then(|above| above.metadata().ok()) {
        // Only root may do this, and not on every file system.
        let _ = lchown(folder, Some(above.uid()), Some(above.gid()));
    }
}

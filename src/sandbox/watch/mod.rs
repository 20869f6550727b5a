//! Finds out which paths of a folder a command depends on, by watching its system calls.
//!
//! `parity watch` runs inside the cell, as the command's parent. Notifications such as inotify would miss
//! a `stat` and a look for a file that isn't there, and a command can branch on either.

mod calls;
mod paths;
mod tracer;

use std::{collections::BTreeMap, ffi::OsString, fs, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// How much a command may have learnt at a path. Each takes in the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// Whether anything is there, and all about it if it is a file or a link.
    Entry,
    /// The names in a folder.
    Listing,
    /// All below it, since it was moved or removed.
    Subtree,
}

/// Paths relative to the watched folder, with no links in them. The folders above each are there too.
pub type Touched = BTreeMap<String, Reach>;

/// Runs a command in the current folder, and gives its exit code as a shell would. It writes what the
/// command touched there to `record`, unless it may have missed something.
pub fn run(record: &Path, command: &[OsString]) -> Result<i32> {
    let (code, touched) = tracer::trace(command, paths::Paths::below(std::env::current_dir()?))?;
    match touched {
        Some(touched) => fs::write(record, serde_json::to_vec(&touched)?)?,
        None => _ = fs::remove_file(record),
    }
    Ok(code)
}

pub(super) fn read(record: &Path) -> Option<Touched> {
    // The command could have left a link or a pipe in its place.
    record.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    serde_json::from_slice(&fs::read(record).ok()?).ok()
}

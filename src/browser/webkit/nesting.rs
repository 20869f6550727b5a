//! Lets WebKit's own sandbox start inside parity's.
//!
//! Started by root, bubblewrap covers parts of `/proc`. The kernel then refuses a new `/proc`
//! further in, which would uncover them. So WebKit's sandbox gets the covered one.

use std::{fs, os::unix::fs::PermissionsExt};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

/// The words to put before the driver's command. There are none where nothing is covered.
pub fn wrapper(folder: &Utf8Path) -> Result<Vec<String>> {
    let mounts = fs::read_to_string("/proc/self/mountinfo")?;
    let is_cover = |line: &str| line.split(' ').nth(4).is_some_and(|place| place.starts_with("/proc/"));
    if !mounts.lines().any(is_cover) {
        return Ok(Vec::new());
    }
    let found = which::which("bwrap").context("WebKit's sandbox needs bwrap")?;
    let bwrap = Utf8PathBuf::try_from(found)?.canonicalize_utf8()?;
    let (stand_in, real) = (folder.join("nested-bwrap"), folder.join("bwrap"));
    fs::write(&stand_in, include_str!("nested-bwrap.sh"))?;
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755))?;
    let [bwrap, stand_in, real] = [&bwrap, &stand_in, &real].map(|path| path.as_str());
    let mounts = ["--dev-bind", "/", "/", "--ro-bind", bwrap, real, "--ro-bind", stand_in, bwrap];
    Ok([&[bwrap][..], &mounts, &["--setenv", "PARITY_BWRAP", real]]
        .concat()
        .into_iter()
        .map(Into::into)
        .collect())
}

//! Replaces and removes the report's files.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use anyhow::{Context, Result};

/// Writes beside the path and renames, so that no reader meets half a file.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let temporary = tempfile::Builder::new()
            .prefix(".parity-")
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(path.parent().context("it names no file")?)?;
        let mut writer = BufWriter::with_capacity(1 << 16, temporary.as_file());
        fill(&mut writer)?;
        writer.flush()?;
        drop(writer);
        temporary.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {path:?}"))
}
pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {path:?}")),
    }
}

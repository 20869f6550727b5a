//! Screenshots as PNG files, whichever way the store keeps them.

use std::{fs::File, io::Read, path::Path};

use anyhow::Result;

use crate::{
    compare::packed::{MAGIC, Samples},
    model::Digest,
};

/// A blob as a report holds it.
pub(super) fn unpacked(blob: Vec<u8>) -> Result<Vec<u8>> {
    Ok(if blob.starts_with(MAGIC) { Samples::unpack(&blob)?.to_png() } else { blob })
}

pub(super) fn is_packed(file: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == MAGIC
}

/// Whether a report's file is that blob, or the PNG that packs to it.
pub(super) fn stands_for(file: &[u8], blob: Digest) -> bool {
    let packed = || Samples::of_png(file)?.pack().ok();
    Digest::of(file) == blob || packed().is_some_and(|packed| Digest::of(packed) == blob)
}

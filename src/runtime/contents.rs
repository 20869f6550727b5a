//! Digests of the host's files, each read only when its metadata has changed.
//!
//! The notes are a JSON map from a file's path and metadata to its digest. Runs that write them at
//! the same time do no harm: each writes a whole file, and a lost entry is only read again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::MetadataExt,
};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::model::Digest;

/// The regular files at or under a path, through links.
pub fn files_under(path: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let entries = WalkDir::new(path).follow_links(true).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| entry.into_path().try_into().ok())
}

/// Each file's name and digest, in order. A file that can't be opened is left out.
pub fn digests(files: &BTreeSet<Utf8PathBuf>, notes: &Utf8Path) -> Result<Vec<(String, Digest)>> {
    let known: BTreeMap<String, Digest> =
        fs::read(notes).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    let mut seen = BTreeMap::new();
    let mut digests = Vec::new();
    for path in files {
        let Ok(file) = File::open(path) else { continue };
        let about = file.metadata()?;
        let stamp =
            format!("{path} {} {} {}.{}", about.ino(), about.len(), about.ctime(), about.ctime_nsec());
        let digest = match known.get(&stamp) {
            Some(digest) => *digest,
            None => read(file).with_context(|| format!("can't read {path}"))?,
        };
        seen.insert(stamp, digest);
        digests.push((path.file_name().unwrap_or_default().to_owned(), digest));
    }
    if seen != known {
        write_whole(notes, &serde_json::to_vec(&seen)?)?;
    }
    digests.sort();
    Ok(digests)
}

fn read(file: File) -> io::Result<Digest> {
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().into())
}

/// Writes a file so that no reader sees part of it.
pub fn write_whole(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("can't write {path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_contents_and_not_places_or_damaged_notes() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        let notes = root.join("notes.json");
        let digest_of = |place: &str, text: &str| {
            fs::create_dir_all(root.join(place)).unwrap();
            write_whole(&root.join(place).join("browser"), text.as_bytes()).unwrap();
            digests(&files_under(&root.join(place)).collect(), &notes).unwrap()
        };
        let first = digest_of("a", "one");
        assert_ne!(digest_of("a", "two"), first);
        fs::write(&notes, "{").unwrap();
        assert_eq!(digest_of("b", "one"), first);
    }
}

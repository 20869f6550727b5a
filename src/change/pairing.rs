//! Two builds side by side: which file became which, and whether two bodies differ by more than names.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use sha2::{Digest as _, Sha256, Sha384, Sha512};

use super::{
    Contents, Files, Memo, hashes,
    paths::{Language, language},
    renames::Renames,
    style::SheetChange,
};
use crate::model::Digest;

/// A file's path and content.
pub type File = (String, Digest);

/// No text holds this, so one that should differs from all.
const NEVER: &str = "\0stale checksum\0";

pub struct Pairing {
    /// Each file of either build, beside what it was or became.
    pub(super) pairs: Vec<[Option<File>; 2]>,
    /// The hashes in names, and the checksums by which an `integrity` attribute names a changed script or sheet.
    pub renames: Renames,
    renamed: Memo<[Digest; 2], bool>,
    sheets: Memo<[Digest; 2], Option<Arc<SheetChange>>>,
}

impl Pairing {
    pub fn between(builds: [&Files; 2], contents: &Contents) -> Self {
        let hashes = hashes::pair(builds, contents);
        let pairs = pair_files(builds, &Renames::new(hashes.clone()));
        let mut renames = hashes.clone();
        for pair in &pairs {
            if let [Some((path, old)), Some((_, new))] = pair
                && old != new
                && matches!(language(path), Language::Script | Language::Style)
                && let [Some(old_body), Some(new_body)] = [old, new].map(|digest| contents.bytes(*digest))
            {
                add_checksums(&mut renames, [&old_body, &new_body]);
            }
        }
        Self { pairs, renames: Renames::new(renames), renamed: Memo::default(), sheets: Memo::default() }
    }

    /// Whether the new body is just the old one with the new names. One that names a file which has gone is not,
    /// though it be unchanged.
    pub(super) fn is_only_renamed(&self, [old, new]: [Digest; 2], contents: &Contents) -> bool {
        self.renamed.get([old, new], || match contents.bytes(old).map(String::from_utf8) {
            Some(Ok(text)) => Digest::of(&*self.renames.apply(&text)) == new,
            Some(Err(binary)) => old == new && !self.renames.are_in(binary.as_bytes()),
            None => false,
        })
    }

    pub(super) fn sheet_change(&self, sheets: [Digest; 2], contents: &Contents) -> Option<Arc<SheetChange>> {
        self.sheets.get(sheets, || {
            let [old, new] = sheets.map(|digest| contents.sheet(digest));
            Some(Arc::new(SheetChange::between(&old?, &new?, &self.renames)))
        })
    }
}

fn pair_files([old, new]: [&Files; 2], names: &Renames) -> Vec<[Option<File>; 2]> {
    let mut unpaired = BTreeSet::from_iter(new.keys().map(String::as_str));
    let mut pairs = Vec::new();
    for (path, digest) in old {
        let successor = unpaired.take(&**path).or_else(|| unpaired.take(&*names.apply(path)));
        pairs.push([Some((path.clone(), *digest)), successor.map(|path| (path.into(), new[path]))]);
    }
    pairs.extend(unpaired.into_iter().map(|path| [None, Some((path.into(), new[path]))]));
    pairs
}

fn add_checksums(renames: &mut BTreeMap<String, String>, bodies: [&[u8]; 2]) {
    let [old, new] = bodies.map(|body| {
        [Sha256::digest(body).to_vec(), Sha384::digest(body).to_vec(), Sha512::digest(body).to_vec()]
            .map(|checksum| BASE64_STANDARD_NO_PAD.encode(checksum))
    });
    for (old, new) in old.into_iter().zip(new) {
        // Where `+` or `/` is escaped, a part still shows that the checksum was left as it was.
        let longest_part = old.split(['+', '/']).max_by_key(|part| part.len()).unwrap_or_default();
        renames.insert(longest_part.into(), NEVER.into());
        renames.insert(old, new);
    }
}

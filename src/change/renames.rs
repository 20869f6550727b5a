//! The hashes in file names that one build has in place of another's.

use std::{borrow::Cow, collections::BTreeMap};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// A DFA searches several times as fast, and takes some hundred bytes for each byte of a hash.
const MOST_BYTES_IN_DFA: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Renames {
    finder: Option<AhoCorasick>,
    new: Vec<String>,
}

impl Renames {
    /// From each old hash to the new one.
    pub fn new(hashes: BTreeMap<String, String>) -> Self {
        let bytes: usize = hashes.keys().map(String::len).sum();
        let kind = (bytes <= MOST_BYTES_IN_DFA).then_some(AhoCorasickKind::DFA);
        let finder = AhoCorasick::builder()
            .kind(kind)
            .match_kind(MatchKind::LeftmostLongest)
            .build(hashes.keys())
            .ok();
        Self { finder, new: hashes.into_values().collect() }
    }

    /// A text of the old build, as the new one would have it if only names had changed.
    pub fn apply<'t>(&self, old: &'t str) -> Cow<'t, str> {
        match &self.finder {
            Some(finder) if finder.is_match(old) => finder.replace_all(old, &self.new).into(),
            _ => old.into(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.new.is_empty()
    }

    /// Whether these bytes hold an old hash.
    pub fn are_in(&self, bytes: &[u8]) -> bool {
        self.finder.as_ref().is_some_and(|finder| finder.is_match(bytes))
    }
}

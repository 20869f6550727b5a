//! The bodies of files and answers by digest, each parsed once at most.

use std::{collections::BTreeMap, sync::Arc};

use super::{Memo, script::Script, style::Sheet};
use crate::model::Digest;

/// A build's files, by path.
pub type Files = BTreeMap<String, Digest>;

type Reader<'a> = Box<dyn Fn(Digest) -> Option<Vec<u8>> + Send + Sync + 'a>;

pub struct Contents<'a> {
    read: Reader<'a>,
    scripts: Memo<Digest, Option<Arc<Script>>>,
    sheets: Memo<Digest, Option<Sheet>>,
    texts: Memo<Digest, bool>,
    mentions: Memo<(Digest, String), bool>,
}

impl<'a> Contents<'a> {
    /// What `read` doesn't give counts as wholly changed.
    pub fn new(read: impl Fn(Digest) -> Option<Vec<u8>> + Send + Sync + 'a) -> Self {
        let (scripts, sheets, texts, mentions) = Default::default();
        Self { read: Box::new(read), scripts, sheets, texts, mentions }
    }

    pub fn bytes(&self, digest: Digest) -> Option<Vec<u8>> {
        if digest == Digest::of("") { Some(Vec::new()) } else { (self.read)(digest) }
    }

    pub fn text(&self, digest: Digest) -> Option<String> {
        String::from_utf8(self.bytes(digest)?).ok()
    }

    pub fn is_text(&self, digest: Digest) -> bool {
        self.texts.get(digest, || self.text(digest).is_some())
    }

    /// What can't be read may mention anything.
    pub fn mentions(&self, digest: Digest, word: &str) -> bool {
        let has_word = |bytes: Vec<u8>| memchr::memmem::find(&bytes, word.as_bytes()).is_some();
        self.mentions.get((digest, word.into()), || self.bytes(digest).is_none_or(has_word))
    }

    pub fn script(&self, digest: Digest) -> Option<Arc<Script>> {
        self.scripts.get(digest, || Some(Arc::new(Script::read(&self.bytes(digest)?))))
    }

    pub fn sheet(&self, digest: Digest) -> Option<Sheet> {
        self.sheets.get(digest, || Some(Sheet::read(&self.bytes(digest)?)))
    }
}

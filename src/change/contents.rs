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
}

impl<'a> Contents<'a> {
    /// What `read` doesn't give counts as wholly changed.
    pub fn new(read: impl Fn(Digest) -> Option<Vec<u8>> + Send + Sync + 'a) -> Self {
        Self { read: Box::new(read), scripts: Memo::default(), sheets: Memo::default() }
    }

    pub fn bytes(&self, digest: Digest) -> Option<Vec<u8>> {
        (self.read)(digest)
    }

    pub fn text(&self, digest: Digest) -> Option<String> {
        String::from_utf8(self.bytes(digest)?).ok()
    }

    pub fn script(&self, digest: Digest) -> Option<Arc<Script>> {
        self.scripts.get(digest, || Some(Arc::new(Script::read(&self.bytes(digest)?))))
    }

    pub fn sheet(&self, digest: Digest) -> Option<Sheet> {
        self.sheets.get(digest, || Some(Sheet::read(&self.bytes(digest)?)))
    }
}

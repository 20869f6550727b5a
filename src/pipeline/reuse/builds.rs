//! The two builds of a run as `change` reads them. Nothing is read before it is asked for.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use anyhow::Result;

use crate::{
    change::{self, Change, Contents, Files, Memo, Pairing, piece::Piece},
    model::{Digest, footprint::Footprint, plan::Serve, side::Side, tree::Tree},
    pipeline::{pool::App, testbed::Testbed},
};

/// A longer file counts as wholly changed.
const LONGEST_FILE: u64 = 64 << 20;

pub struct BuildPair<'a> {
    testbed: &'a Testbed<'a>,
    contents: Contents<'a>,
    files: [Files; 2],
    pairings: Memo<(), Arc<Pairing>>,
    change: OnceLock<Change>,
}

impl<'a> BuildPair<'a> {
    pub fn new(testbed: &'a Testbed) -> Result<Self> {
        let store = testbed.workspace.store();
        let [old, new] = testbed.sides.each_ref().map(|side| files_of(&side.app));
        Ok(Self {
            testbed,
            contents: Contents::new(|digest| store.peek(digest, LONGEST_FILE)),
            files: [old?, new?],
            pairings: Memo::default(),
            change: OnceLock::new(),
        })
    }

    fn pairing(&self) -> Arc<Pairing> {
        self.pairings.get((), || Arc::new(Pairing::between(self.files.each_ref(), &self.contents)))
    }

    /// From the reference's build to the candidate's.
    pub fn change(&self) -> &Change {
        let serve = &self.testbed.sides[Side::Candidate].app.serve;
        self.change
            .get_or_init(|| Change::between(self.files.each_ref(), &self.pairing(), serve, &self.contents))
    }

    /// The changed source files that a server might run or read, less those that these jobs were sent as they are.
    pub fn server_sources<'f>(&self, footprints: impl IntoIterator<Item = &'f Footprint>) -> Vec<Piece> {
        if matches!(self.testbed.sides[Side::Candidate].app.serve, Serve::Static(_)) {
            return Vec::new();
        }
        let answers = footprints.into_iter().flat_map(Footprint::answers);
        let served: BTreeSet<Digest> = answers.filter_map(|(_, answer)| answer.digest).collect();
        let sources = self.testbed.sides.each_ref().map(|side| own_files(&side.draft.source.tree).collect());
        change::source_pieces(sources.each_ref(), &served, &self.contents)
    }
}

/// What a static build serves, or what a server might.
fn files_of(app: &App) -> Result<Files> {
    if matches!(app.serve, Serve::Static(_)) {
        return Ok(app.build.servable()?.files);
    }
    // The root holds the build, unless Nix made that.
    let in_root = app.root.blobs();
    let is_in_root = app.build.blobs().is_subset(&in_root);
    Ok(own_files(&app.root).chain(own_files(&app.build).filter(|_| !is_in_root)).collect())
}

fn own_files(tree: &Tree) -> impl Iterator<Item = (String, Digest)> {
    let own = tree.entries().iter().filter(|(path, _)| !change::is_installed(path));
    own.filter_map(|(path, entry)| Some((path.clone(), entry.blob()?.digest)))
}

//! Scripts, function by function.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    piece::{Piece, PieceKind, Reach},
    renames::Renames,
};
use crate::model::{Digest, side::Side, usage::ScriptUse};

/// What a file of JavaScript says, in a form that is quick to compare. Read each digest once, and share it.
#[derive(Debug)]
pub struct Script {
    bytes: Box<[u8]>,
}

impl Script {
    /// What can't be parsed is opaque: any difference but a rename changes all of it.
    pub fn read(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into() }
    }
}

/// A script as one build has it.
#[derive(Clone, Debug)]
pub struct ScriptFile {
    /// Its path in the build, for messages.
    pub path: String,
    /// The URL that it is served at, or that URL's path. Imports are resolved against it.
    pub address: String,
    pub digest: Digest,
    pub script: Arc<Script>,
    /// Pages load it with `<script type="module">` and in no other way. This matters for a file with no `import`
    /// or `export`, such as Vite's single bundle: in a classic script every top-level name is a global.
    pub is_module: bool,
}

/// The first difference that a job would meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// The script's path in the new build.
    pub file: String,
    /// The function, such as `Cart > onClick`.
    pub label: String,
    /// The line and column in the old file and in the new, from 0, as source maps count.
    pub positions: [Option<[u32; 2]>; 2],
}

/// Whether a job that went as `used` on the old build would go just the same way on the new one. If so, gives
/// what it would use there.
///
/// `loaded` has every script that the job loaded, changed or not, old and new. `other_texts` has whatever else
/// may import one of them, from the old build: inline scripts and import maps, or simply whole documents. Mere
/// `src` and `href` attributes are best left out, since all exports of a module that is named there must stay.
pub fn carry(
    loaded: &[[ScriptFile; 2]],
    used: &ScriptUse,
    renames: &Renames,
    other_texts: &[&str],
) -> Result<ScriptUse, Touch> {
    let _ = other_texts;
    let mut carried = ScriptUse { texts_read: used.texts_read.clone(), ..ScriptUse::default() };
    for [old, new] in loaded {
        if !is_only_renamed(&old.script, &new.script, renames) {
            return Err(Touch {
                file: new.path.clone(),
                label: "the whole file".into(),
                positions: [None; 2],
            });
        }
        if old.digest == new.digest {
            carried.ran.extend(used.ran.get(&old.digest).map(|ran| (new.digest, ran.clone())));
        }
    }
    Ok(carried)
}

fn is_only_renamed(old: &Script, new: &Script, renames: &Renames) -> bool {
    match str::from_utf8(&old.bytes) {
        Ok(text) => renames.apply(text).as_bytes() == &*new.bytes,
        Err(_) => old.bytes == new.bytes,
    }
}

/// The pieces in which the scripts of two builds differ.
pub struct ScriptChanges {
    pieces: Vec<Piece>,
    digests: Vec<[Option<Digest>; 2]>,
}

impl ScriptChanges {
    /// `files` pairs the scripts of the old build with those of the new. Give the unchanged ones too: imports
    /// and distances lead through them.
    pub fn between(files: &[[Option<ScriptFile>; 2]], renames: &Renames) -> Self {
        let mut changes = Self { pieces: Vec::new(), digests: Vec::new() };
        for pair in files {
            let file = match pair {
                [Some(old), Some(new)] if is_only_renamed(&old.script, &new.script, renames) => continue,
                [_, Some(file)] | [Some(file), None] => file.path.clone(),
                [None, None] => continue,
            };
            let label = "the whole file".into();
            changes.pieces.push(Piece {
                kind: PieceKind::File,
                file,
                label,
                positions: [None; 2],
                texts: None,
            });
            changes.digests.push(pair.each_ref().map(|file| Some(file.as_ref()?.digest)));
        }
        changes
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// How near one job came to each piece, in their order. It loaded the scripts with the digests in `loaded`,
    /// from the build of `side`: the old one is the reference's.
    pub fn reach(&self, side: Side, loaded: &BTreeSet<Digest>, used: &ScriptUse) -> Vec<Reach> {
        let _ = used;

        let reach = |digests: &[Option<Digest>; 2]| match digests[side] {
            Some(digest) if loaded.contains(&digest) => Reach::Used,
            _ => Reach::Absent,
        };
        self.digests.iter().map(reach).collect()
    }
}

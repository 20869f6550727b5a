//! Style sheets, rule by rule.

pub mod conditions;

use std::sync::Arc;

use super::{
    piece::{Piece, PieceKind, Reach},
    renames::Renames,
};
use crate::model::{profile::Profile, side::Side, usage::StyleUse};

/// A style sheet that has been read. Cheap to clone. The default is empty, and stands for an absent one.
#[derive(Clone, Debug, Default)]
pub struct Sheet(Arc<[u8]>);

impl Sheet {
    pub fn read(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

/// What the browser emulated in the course of a job.
#[derive(Clone, Debug)]
pub struct Screens;

impl Screens {
    /// `resized` are the viewports of the job's `resize` steps.
    pub fn new(_profile: &Profile, _resized: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self
    }
}

/// A rule that could have made a job go otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// Its selector with its conditions.
    pub label: String,
    /// Its line and column on each side that has it, from 0.
    pub positions: [Option<[u32; 2]>; 2],
}

/// How two sheets differ. Make it once, and ask it about each job.
#[derive(Clone, Debug)]
pub struct SheetChange {
    differs: bool,
}

impl SheetChange {
    pub fn between(old: &Sheet, new: &Sheet, _renames: &Renames) -> Self {
        Self { differs: old.0 != new.0 }
    }

    /// Why a job that loaded the old sheet could have gone otherwise with the new one.
    ///
    /// `is_named_elsewhere` says whether a word, the name of an animation, may be in use outside this sheet:
    /// in another sheet, in markup or in script, on either side. `|_| true` is always safe.
    pub fn touch(
        &self,
        _used: Option<&StyleUse>,
        _screens: &Screens,
        _is_named_elsewhere: &dyn Fn(&str) -> bool,
    ) -> Option<Touch> {
        self.differs.then(|| Touch { label: "the whole sheet".into(), positions: [None; 2] })
    }

    /// Each rule that was changed, added, removed or moved.
    pub fn pieces(&self, file: &str) -> Vec<Piece> {
        let (kind, label) = (PieceKind::File, "the whole sheet".into());
        let whole = Piece { kind, file: file.into(), label, positions: [None; 2], texts: None };
        self.differs.then_some(whole).into_iter().collect()
    }

    /// How near a job that loaded `side`'s sheet came to each of `pieces`, in their order. A piece that this
    /// side doesn't have is `Absent`.
    pub fn reach(&self, _side: Side, _used: Option<&StyleUse>, _screens: &Screens) -> Vec<Reach> {
        self.differs.then_some(Reach::Used).into_iter().collect()
    }
}

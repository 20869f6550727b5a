//! Coverage gaps: what a person could see or do, and a capture could not.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    pub detail: String,
}

impl Gap {
    pub fn new(kind: GapKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}

/// A config declares a kind by its name in kebab case, and `report.json` holds that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    // The page is broken on both sides.
    MissingResource,
    BrokenScript,

    // A capture reached one of its limits.
    EndlessScroll,
    HeldScroll,
    EndlessStream,
    EndlessMedia,
    EndlessRedirect,
    ExploringLimit,
    Flood,
    Stalled,

    // The engine can't show or do it.
    BackdropFilter,
    Download,
    ForcedColors,
    MetaViewport,
    Pdf,
    PrivateFiles,
    ServiceWorker,
    SharedWorker,
    Touch,
    UnsupportedStep,
    Video,
    Webgl,
}

impl GapKind {
    /// Whether a faster machine might not have had it.
    pub fn depends_on_real_time(self) -> bool {
        matches!(self, Self::EndlessStream | Self::EndlessMedia | Self::Stalled | Self::Download)
    }
}

impl fmt::Display for GapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

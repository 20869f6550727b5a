//! What a worker finds out about an image file in a design comp.
//!
//! The worker only suppresses, shoots and restores. What the shots mean is judged outside it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Digest;

/// Each shot is a PNG blob.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssetObservation {
    pub copies: Vec<AssetCopy>,
    /// The shot with every copy suppressed, if there is any.
    pub without_all: Option<Digest>,
    /// Why the measurement can't be trusted.
    pub obstacles: BTreeSet<Obstacle>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Obstacle {
    /// A label for the report, such as `canvas` or `css-mask-image`. No config can declare one.
    pub label: String,
    pub detail: String,
}

/// An `<img>`, or a layer of a background, that shows the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssetCopy {
    /// A short name for people: `img#hero`, `.card::before background`.
    pub label: String,
    pub address: String,
    /// The shot with only this copy suppressed, if there are others.
    pub without: Option<Digest>,
}

impl AssetObservation {
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        self.copies.iter().filter_map(|copy| copy.without).chain(self.without_all)
    }
}

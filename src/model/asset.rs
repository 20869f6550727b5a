//! What a worker is asked about an image file in a design comp, and what it answers.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssetQuery {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssetObservation {}

//! A design comp: a page, and the approved picture that it is checked against.
//!
//! Boxes and points of a spec are in CSS pixels. A crop is placed on the picture, and all others on
//! what the crop leaves.

use std::fmt;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    outcome::Rect,
    profile::{Engine, Scheme},
    step::{Locator, Step},
};

/// The name of the view that a comp's own keys describe.
pub const MAIN_VIEW: &str = "main";

/// The name of the result for a whole view, which no region can have.
pub const WHOLE_PAGE: &str = "page";

/// Red, green and blue.
pub type Colour = [u8; 3];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comp {
    pub name: String,
    pub page: String,
    /// The one engine that the budgets belong to.
    pub engine: Engine,
    pub scheme: Scheme,
    /// What a person does between opening the page and seeing what the picture shows.
    pub steps: Vec<Step>,
    /// Never empty: the main view comes first.
    pub views: Vec<CompView>,
    /// Reached from the main view.
    pub states: Vec<State>,
}

/// One rendering of the page, and the picture that it must match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompView {
    pub name: String,
    /// Relative to the project's root.
    pub image: Utf8PathBuf,
    /// The picture's pixels to a CSS pixel.
    pub scale: u32,
    /// The browser's pixels to a CSS pixel.
    pub ratio: u32,
    pub crop: Option<Rect>,
    /// What to put behind a picture that has transparent parts.
    pub background: Option<Colour>,
    pub element: Option<Locator>,
    pub viewport: Option<[u32; 2]>,
    pub masks: Vec<Rect>,
    pub budgets: Budgets,
    pub regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budgets {
    pub standard: Scores,
    pub tight: Option<Scores>,
}

/// The two scores, as measured or as budgeted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The fraction of pixels that mismatch.
    pub mismatch: f64,
    /// The mean difference of a colour channel, on 0-255.
    pub mean: f64,
}

impl Scores {
    /// The budgets that are never slack, and so the default ones.
    pub const FLOOR: Self = Self { mismatch: 0.002, mean: 0.5 };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub kind: RegionKind,
    pub rect: Rect,
    pub budgets: Budgets,
    /// Every image region has one, and no other does.
    pub asset: Option<Asset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RegionKind {
    Text,
    Control,
    Image,
}

impl fmt::Display for RegionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The file that an image region must show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    /// Relative to the project's root.
    pub file: Utf8PathBuf,
    /// The least fraction of the region that it must paint.
    pub paints: f64,
    /// A texture may be cut from the picture, and may be faint.
    pub texture: bool,
}

/// A state that no picture shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub name: String,
    pub steps: Vec<Step>,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub at: [u32; 2],
    pub colour: Colour,
    /// How far each channel may be off.
    pub within: u8,
}

/// What a report draws over a comp's result. Its one `View` has the picture as the reference, the
/// page as the candidate, and the mismatched pixels as the diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompEvidence {
    /// The size of the view's images, in whose pixels the boxes are.
    pub size: [u32; 2],
    pub outlines: Vec<Outline>,
    /// What the scores leave out.
    pub masks: Vec<Rect>,
    /// The fraction of the picture that lies in some region.
    pub coverage: f64,
    /// `None` for a result that has no scores, such as a probe's.
    pub scored: Option<Scored>,
}

/// A region or a probe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub name: String,
    pub rect: Rect,
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub measured: Scores,
    pub budget: Scores,
    pub mismatched_pixels: u64,
    pub pixels: u64,
}

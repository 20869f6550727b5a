//! What a worker saw when it ran a job. Images and DOM snapshots are blobs, named by digest.

use serde::{Deserialize, Serialize};

pub use super::problem::Problem;
use super::{Digest, asset::AssetObservation, footprint::Footprint, story::Stories, styles::Styles};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The captures that were taken, in order.
    pub captures: Vec<Capture>,
    /// The problems that came after the last capture.
    pub later_problems: Vec<Problem>,
    /// Steps, by index, that were left out because their stated reason was on screen.
    pub unavailable: Vec<usize>,
    /// Why the job ended early. Every step before that one passed.
    pub stop: Option<Stop>,
    /// How often each of the job's rules matched.
    pub rule_matches: Vec<usize>,
    pub footprint: Footprint,
    /// One for each `Action::Asset`.
    pub assets: Vec<AssetObservation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stories: Option<Stories>,
    /// The engine's name and version, and the settings that decide how it draws.
    pub browser: BrowserInfo,
    /// For `Job::trail_until`: each step's words, and the screen after it if a page was shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trail: Vec<(String, Option<Digest>)>,
}

impl Outcome {
    pub fn capture(&self, name: &str) -> Option<&Capture> {
        self.captures.iter().find(|capture| capture.name == name)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.captures.iter().flat_map(|capture| &capture.problems).chain(&self.later_problems)
    }

    /// The blobs that say in words what the pages held.
    pub fn texts(&self) -> impl Iterator<Item = Digest> {
        self.captures
            .iter()
            .flat_map(|capture| [capture.dom].into_iter().chain(capture.meaning))
            .chain(self.footprint.offers)
    }

    /// Every blob that this outcome names.
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        let of_captures = self.captures.iter().flat_map(|capture| {
            capture.shots.iter().map(|shot| shot.png).chain([capture.dom]).chain(capture.meaning)
        });
        of_captures
            .chain(self.stop.as_ref().and_then(|stop| stop.screenshot))
            .chain(self.trail.iter().filter_map(|(_, picture)| *picture))
            .chain(self.footprint.kept_bodies().into_iter().map(|(_, body)| body))
            .chain(self.footprint.offers)
            .chain(self.footprint.stored_bodies())
            .chain(self.assets.iter().flat_map(AssetObservation::blobs))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrowserInfo {
    pub version: String,
    pub raster_settings: Vec<String>,
    /// Whether the browser's own sandbox was on.
    pub sandboxed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    pub name: String,
    /// The viewport as it stood, and then each view that scrolling reached.
    pub shots: Vec<Shot>,
    /// The markup, as a text blob: one node a line, indented by depth.
    pub dom: Digest,
    /// What the markup means, in a like form. `None` if the job compares all of the markup.
    pub meaning: Option<Digest>,
    /// What went wrong since the capture before, sorted.
    pub problems: Vec<Problem>,
    /// Nothing is drawn, and the step didn't say that it expects that.
    pub blank: bool,
    /// The HTTP error that the page's address gave, unless the step expects it.
    pub http_error: Option<u16>,
}

impl Capture {
    /// The text that the `dom` layer compares.
    pub fn compared_dom(&self) -> Digest {
        self.meaning.unwrap_or(self.dom)
    }

    /// Covers the decoded pixels of all shots, in order.
    pub fn pixels_digest(&self) -> Digest {
        Digest::of_value(&self.shots.iter().map(|shot| shot.pixels).collect::<Vec<_>>())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    /// Unique in its capture, and the same on both sides where they scroll alike:
    /// `viewport`, `page 2`, `main.pane 3`.
    pub label: String,
    /// A PNG, or after a capture's first shot usually the packed form of one.
    pub png: Digest,
    /// `Digest::of_pixels` of the image.
    pub pixels: Digest,
    pub width: u32,
    pub height: u32,
    /// The elements in the areas that `Job::inspect` named, with their ancestors.
    pub elements: Vec<Element>,
}

/// A box in an image's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

/// An element, or its `::before` or `::after`, as it was laid out in a shot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// Its place in the tree, such as `html[0]/body[0]/div[2]`. A parent's path is a prefix.
    pub path: String,
    /// A short name for people: `.divider`, `#save`, `h1`.
    pub label: String,
    pub rect: Rect,
    /// The text of its own text nodes.
    pub text: String,
    pub styles: Styles,
    /// The rules that it matches, in the order of their sheets, and last its `style` attribute.
    #[serde(default)]
    pub rules: Vec<WrittenRule>,
    /// The index of an earlier element of the shot that has its styles and rules, in place of its own.
    #[serde(default)]
    pub styled_like: Option<usize>,
    /// Why it may not hold still, such as being a canvas or a video.
    pub restless: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenRule {
    pub selector: String,
    /// Each a property and its value.
    pub declarations: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// The index of the step.
    pub step: usize,
    pub kind: StopKind,
    pub reason: String,
    pub screenshot: Option<Digest>,
    /// The end of what the server and the helpers printed.
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopKind {
    /// The page answered, and the step failed: a blocked action, or an expectation that didn't hold.
    Behaviour,
    Readback,
    /// Nothing is known: a request stayed unanswered, or the page hung or crashed.
    NotRun,
    /// This engine can't do the step.
    Unsupported,
}

//! A job: one scenario in one profile, with everything that its outcome depends on.
//!
//! It names no scenario, side or host path, so its digest can be part of a cache key.

use std::{collections::BTreeMap, fmt, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Digest,
    outcome::{Rect, Shot},
    profile::{BrowserState, Profile},
    step::{Locator, RequestPattern, Step},
};

/// Where every page of either side lives, as the browser sees it.
pub const ORIGIN: &str = "http://localhost:4173";

/// A path with its query for the app's origin, and a whole URL for any other.
pub fn address_of(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    url.strip_prefix(ORIGIN).filter(|path| path.starts_with('/')).unwrap_or(url).into()
}

/// The page's clock, unless the config or the seed sets another: 2025-06-16T12:00:00Z.
pub const DEFAULT_NOW: Timestamp = Timestamp::constant(1_750_075_200, 0);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub steps: Vec<Step>,
    pub profile: Profile,
    pub now: Timestamp,
    pub state: BrowserState,
    pub timing: Timing,
    pub rules: Vec<Rule>,
    pub dom: DomComparison,
    /// The first that matches answers.
    pub mocks: Vec<Mock>,
    /// Outside resources, by their whole URL.
    pub pins: BTreeMap<String, Pin>,
    /// Requests that may stay unanswered.
    pub long_polls: Vec<RequestPattern>,
    /// The files that steps, mocks and pins name. The worker finds each by its digest.
    pub files: BTreeMap<String, Digest>,
    /// Areas whose elements and styles the outcome should describe.
    pub inspect: Vec<Inspect>,
    /// By capture, the shots that need no confirming. The outcome has these in place of new ones.
    pub known_shots: BTreeMap<String, Vec<Shot>>,
    /// The body of each answer becomes a blob of the outcome.
    pub keeps_answers: bool,
    /// The outcome won't be reused for another build, so it need not say which functions ran.
    pub skips_coverage: bool,
    /// Nothing will be explored from the outcome, so it need not say what the page offers.
    pub skips_survey: bool,
    /// The elements that are left out of the page's offers.
    pub avoided: Vec<Locator>,
    pub explored: Option<Explored>,
    /// Set in some of the runs of `parity verify`.
    pub provocation: Option<Provocation>,
    /// Plays only the steps before this one, and takes a picture after each.
    pub trail_until: Option<usize>,
}

impl Job {
    pub fn areas_in(&self, capture: &str, shot: &str) -> Vec<Rect> {
        let asked = self.inspect.iter().filter(|inspect| inspect.capture == capture && inspect.shot == shot);
        asked.flat_map(|inspect| inspect.areas.clone()).collect()
    }

    /// What a second capture is known to be before the first has ended.
    pub fn without_directions(&self) -> Self {
        Self { inspect: Vec::new(), known_shots: BTreeMap::new(), ..self.clone() }
    }

    /// For a second capture, which nothing is reused or explored from.
    pub fn repeated(&self) -> Self {
        Self { skips_coverage: true, skips_survey: true, ..self.clone() }
    }
}

/// The steps that exploring added to a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explored {
    /// The index of the first. From there on no step waits for its target, which was seen to be there.
    pub first_step: usize,
    /// From there on, no request gets to the server.
    pub blocks_server: bool,
}

/// What the `dom` layer compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DomComparison {
    /// What the markup means to people, browsers and other sites.
    #[default]
    Meaning,
    /// All of the markup.
    Exact,
}

/// A browser may or may not draw a frame between two tasks. This makes it do one of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provocation {
    ForceFrames,
    WithholdFrames,
}

impl fmt::Display for Provocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ForceFrames => "with frames forced between the page's tasks",
            Self::WithholdFrames => "with frames withheld between the page's tasks",
        })
    }
}

impl Default for Job {
    fn default() -> Self {
        Self {
            steps: Vec::new(),
            profile: Profile::default(),
            now: DEFAULT_NOW,
            state: BrowserState::default(),
            timing: Timing::default(),
            rules: Vec::new(),
            dom: DomComparison::Exact,
            mocks: Vec::new(),
            pins: BTreeMap::new(),
            long_polls: Vec::new(),
            files: BTreeMap::new(),
            inspect: Vec::new(),
            known_shots: BTreeMap::new(),
            keeps_answers: false,
            skips_coverage: false,
            skips_survey: false,
            avoided: Vec::new(),
            explored: None,
            provocation: None,
            trail_until: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    /// Page time that passes after a page loads.
    pub load: Duration,
    /// Page time that passes after any other action, and at each stop of a scroll.
    pub action: Duration,
    /// Real time that a step may wait for its target, an answer or the page.
    pub timeout: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            load: Duration::from_secs(5),
            action: Duration::from_secs(1),
            timeout: Duration::from_secs(30),
        }
    }
}

/// Takes out noise that only the app could remove.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Leaves an attribute's value out of the DOM, on the elements that `on` selects or on all.
    IgnoreAttribute { name: String, on: Option<String> },
    /// Replaces a regular expression, in JavaScript's syntax, with literal text.
    Rewrite { pattern: String, with: String, within: RewriteScope },
    /// Paints over the selected elements, and leaves their content out of the DOM.
    Mask { css: String },
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::IgnoreAttribute { name, on: None } => write!(f, "ignore the attribute {name}"),
            Self::IgnoreAttribute { name, on: Some(css) } => {
                write!(f, "ignore the attribute {name} on {css}")
            }
            Self::Rewrite { pattern, with, within } => {
                write!(f, "rewrite /{pattern}/ to {with:?} in ")?;
                within.serialize(f)
            }
            Self::Mask { css } => write!(f, "mask {css}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RewriteScope {
    /// The page's text, before the shot.
    Text,
    /// Attribute values in the DOM snapshot.
    Attributes,
    /// Error lines.
    Errors,
    /// What the page sent, downloaded, copied or said in a dialog.
    Effects,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mock {
    pub request: RequestPattern,
    pub status: u16,
    /// A key of `Job::files`. Its extension gives the content type, unless a header does.
    pub file: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// In place of a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<MockBody>,
    /// How many requests it answers. The default is all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MockBody {
    Text(String),
    Base64(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// A key of `Job::files`.
    pub file: String,
    pub content_type: String,
}

/// Areas of one shot, in its image's pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inspect {
    pub capture: String,
    /// A `Shot::label`.
    pub shot: String,
    pub areas: Vec<Rect>,
}

/// Reads an RFC 3339 time, a date or time with no zone (as UTC), or Unix seconds or milliseconds.
pub fn parse_instant(text: &str) -> Result<Timestamp, String> {
    // As seconds this would be past the year 5000, and as milliseconds it is in 1973.
    const LEAST_MILLISECONDS: f64 = 1e11;
    let text = text.trim();
    let instant = match text.parse::<f64>() {
        Ok(number) if !number.is_finite() => None,
        Ok(number) if number.abs() >= LEAST_MILLISECONDS => Timestamp::from_millisecond(number as i64).ok(),
        Ok(number) => Timestamp::from_millisecond((number * 1000.0) as i64).ok(),
        Err(_) => text.parse().ok().or_else(|| {
            let civil: jiff::civil::DateTime = text.parse().ok()?;
            jiff::tz::Offset::UTC.to_timestamp(civil).ok()
        }),
    };
    instant.ok_or_else(|| {
        format!("{text:?} is not a time: write it like 2025-06-16T12:00:00Z, or as Unix seconds")
    })
}

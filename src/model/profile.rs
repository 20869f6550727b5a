//! A profile: the engine, the screen and the settings of the person who looks at the page.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Chromium,
    Firefox,
    Webkit,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Chromium => "Chromium",
            Self::Firefox => "Firefox",
            Self::Webkit => "WebKit",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    #[default]
    Light,
    Dark,
}

/// What the browser emulates. A device preset has been resolved into these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub engine: Engine,
    /// Width and height in CSS pixels.
    pub viewport: [u32; 2],
    /// Device pixels to a CSS pixel.
    pub scale: f64,
    pub scheme: Scheme,
    pub reduced_motion: bool,
    pub more_contrast: bool,
    pub forced_colors: bool,
    /// Style sheets apply as they do on paper.
    pub print: bool,
    pub locale: String,
    /// An IANA name.
    pub timezone: String,
    pub touch: bool,
    /// Honours `<meta name="viewport">`, and has scrollbars that take no room.
    pub mobile: bool,
    pub user_agent: Option<String>,
}

impl Profile {
    /// Why the engine can show no page as this profile asks. What only some pages use, such as
    /// pointer queries in WebKit, is not known beforehand and becomes a gap of their captures.
    pub fn unsupported(&self) -> Option<&'static str> {
        match self.engine {
            Engine::Webkit if self.scale.fract() != 0.0 => Some("WebKit draws only at whole pixel ratios"),
            Engine::Webkit if self.forced_colors => Some("WebKit has no forced colours"),
            _ => None,
        }
    }
}

/// A square counts as upright, as it does in CSS.
pub fn is_portrait([width, height]: [u32; 2]) -> bool {
    height >= width
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            viewport: [1440, 900],
            scale: 1.0,
            scheme: Scheme::default(),
            reduced_motion: true,
            more_contrast: false,
            forced_colors: false,
            print: false,
            locale: "en-US".into(),
            timezone: "UTC".into(),
            touch: false,
            mobile: false,
            user_agent: None,
        }
    }
}

/// What the browser holds for the app's origin before the first step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrowserState {
    pub cookies: BTreeMap<String, String>,
    pub local_storage: BTreeMap<String, String>,
    pub session_storage: BTreeMap<String, String>,
}

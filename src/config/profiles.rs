//! `[profiles.NAME]`: a device preset or the desktop defaults, and what is written over them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    checks::{self, Refusal, refuse_if},
    devices,
    error::{Checked, closest},
    values::{At, Pair},
};
use crate::{
    compare::Image,
    model::{
        emulation::Emulation,
        plan::NamedProfile,
        profile::{BrowserState, Engine, Profile, Scheme, is_portrait},
    },
};

/// An engine, a screen, and the settings of the person who looks at the page.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Profile")]
pub(super) struct ProfileSpec {
    /// The default is Chromium.
    engine: Option<Engine>,
    /// A preset for `viewport`, `scale`, `touch`, `mobile` and `user_agent`.
    #[schemars(extend("examples" = devices::names().collect::<Vec<_>>()))]
    device: Option<At<String>>,
    /// Width and height in CSS pixels. The default is [1440, 900].
    viewport: Option<At<Pair<u32>>>,
    /// Turns the viewport or the device, if it lies the other way.
    orientation: Option<At<Orientation>>,
    /// Device pixels to a CSS pixel. The default is 1.
    scale: Option<At<f64>>,
    /// The default is light.
    scheme: Option<Scheme>,
    /// The default is true.
    reduced_motion: Option<bool>,
    /// What `prefers-contrast` says. The default is no-preference.
    contrast: Option<Contrast>,
    /// The browser replaces the page's colours, as under a Windows contrast theme.
    forced_colors: Option<bool>,
    /// The medium whose styles apply. The default is screen.
    media: Option<Media>,
    /// A language tag. The default is "en-US".
    locale: Option<At<String>>,
    /// An IANA name. The default is "UTC".
    timezone: Option<At<String>>,
    /// The screen takes touches.
    touch: Option<bool>,
    /// The page's viewport tag is honoured, and scrollbars take no room.
    mobile: Option<bool>,
    /// The default is the browser's own.
    user_agent: Option<At<String>>,
    /// If its engine is missing, its results are not run and the verdict doesn't suffer.
    #[serde(default)]
    optional: bool,
    /// The kinds of coverage gap that are known and accepted.
    #[serde(default)]
    gaps: Vec<String>,
    /// Cookies that are set before the first step.
    cookies: Option<At<BTreeMap<String, String>>>,
    /// What `localStorage` holds before the first step.
    #[serde(default)]
    local_storage: BTreeMap<String, String>,
    /// What `sessionStorage` holds before the first step.
    #[serde(default)]
    session_storage: BTreeMap<String, String>,
}

/// What one scenario changes about each profile that it runs in.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Emulation")]
pub(super) struct EmulationSpec {
    /// Width and height in CSS pixels.
    viewport: Option<At<Pair<u32>>>,
    /// Device pixels to a CSS pixel.
    scale: Option<At<f64>>,
    scheme: Option<Scheme>,
    reduced_motion: Option<bool>,
    contrast: Option<Contrast>,
    forced_colors: Option<bool>,
    media: Option<Media>,
    touch: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Orientation {
    Portrait,
    Landscape,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Contrast {
    NoPreference,
    More,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Media {
    Screen,
    Print,
}

/// A profile's settings under the names that the file has for them.
pub(super) fn as_written(named: &NamedProfile) -> Value {
    let mut written = json!(named);
    if let Some(settings) = written["profile"].as_object_mut() {
        settings.retain(|name, _| !["more_contrast", "print"].contains(&name.as_str()));
        let contrast = if named.profile.more_contrast { "more" } else { "no-preference" };
        settings.insert("contrast".into(), contrast.into());
        settings.insert("media".into(), if named.profile.print { "print" } else { "screen" }.into());
    }
    written
}

pub(super) fn desktop() -> NamedProfile {
    NamedProfile { name: "desktop".into(), ..NamedProfile::default() }
}

/// The profiles in the order in which they are written, or the default one.
pub(super) fn profiles(specs: &BTreeMap<String, At<ProfileSpec>>) -> Checked<Vec<NamedProfile>> {
    if specs.is_empty() {
        return Ok(vec![desktop()]);
    }
    let mut specs: Vec<_> = specs.iter().collect();
    specs.sort_by_key(|(_, spec)| spec.span.start);
    specs.into_iter().map(|(name, spec)| named_profile(name, spec)).collect()
}

fn named_profile(name: &str, spec: &At<ProfileSpec>) -> Checked<NamedProfile> {
    spec.blame(refuse_if(name.trim().is_empty(), "a profile needs a name"))?;
    Ok(NamedProfile {
        name: name.into(),
        profile: profile(spec)?,
        state: BrowserState {
            cookies: cookies(spec.cookies.as_ref())?,
            local_storage: spec.local_storage.clone(),
            session_storage: spec.session_storage.clone(),
        },
        optional: spec.optional,
        gaps: spec.gaps.clone(),
    })
}

fn profile(spec: &At<ProfileSpec>) -> Checked<Profile> {
    let base = match &spec.device {
        None => Profile::default(),
        Some(name) => devices::profile(name).ok_or_else(|| {
            name.mistake(format!("unknown device {:?}", name.value)).suggest(name, devices::names())
        })?,
    };
    let one_line = |text: &String| refuse_if(text.contains(char::is_control), "a user agent is one line");
    let viewport =
        checked(&spec.viewport, |size| checks::viewport(size.0))?.map_or(base.viewport, |size| size.0);
    let profile = Profile {
        engine: spec.engine.unwrap_or(base.engine),
        viewport: spec.orientation.as_ref().map_or(Ok(viewport), |way| turned(viewport, way))?,
        scale: checked(&spec.scale, scale)?.unwrap_or(base.scale),
        scheme: spec.scheme.unwrap_or(base.scheme),
        reduced_motion: spec.reduced_motion.unwrap_or(base.reduced_motion),
        more_contrast: spec.contrast == Some(Contrast::More),
        forced_colors: spec.forced_colors.unwrap_or(base.forced_colors),
        print: spec.media == Some(Media::Print),
        locale: checked(&spec.locale, |tag| locale(tag))?.unwrap_or(base.locale),
        timezone: checked(&spec.timezone, |name| timezone(name))?.unwrap_or(base.timezone),
        touch: spec.touch.unwrap_or(base.touch),
        mobile: spec.mobile.unwrap_or(base.mobile),
        user_agent: checked(&spec.user_agent, one_line)?.or(base.user_agent),
    };
    spec.blame(check_screen(profile.viewport, profile.scale))?;
    Ok(profile)
}

pub(super) fn emulation(spec: &At<EmulationSpec>, profiles: &[NamedProfile]) -> Checked<Emulation> {
    let emulation = Emulation {
        viewport: checked(&spec.viewport, |size| checks::viewport(size.0))?.map(|size| size.0),
        scale: checked(&spec.scale, scale)?,
        scheme: spec.scheme,
        reduced_motion: spec.reduced_motion,
        more_contrast: spec.contrast.map(|contrast| contrast == Contrast::More),
        forced_colors: spec.forced_colors,
        print: spec.media.map(|media| media == Media::Print),
        touch: spec.touch,
    };
    for profile in profiles.iter().map(|named| emulation.over(&named.profile)) {
        spec.blame(check_screen(profile.viewport, profile.scale))?;
    }
    Ok(emulation)
}

fn scale(scale: &f64) -> Refusal {
    refuse_if(!(0.25..=4.0).contains(scale), "`scale` is from 0.25 to 4")
}

fn turned(viewport @ [width, height]: [u32; 2], orientation: &At<Orientation>) -> Checked<[u32; 2]> {
    let upright = orientation.value == Orientation::Portrait;
    let square = "a square viewport is always portrait: make it wider than it is high";
    orientation.blame(refuse_if(width == height && !upright, square))?;
    Ok(if is_portrait(viewport) == upright { viewport } else { [height, width] })
}

/// Refuses a screen whose shots could not be decoded.
pub(super) fn check_screen(viewport: [u32; 2], scale: f64) -> Refusal {
    let pixels: u64 = viewport.iter().map(|side| (f64::from(*side) * scale).ceil() as u64).product();
    let message = format!("a screen has at most {} million device pixels", Image::MAX_PIXELS / 1_000_000);
    refuse_if(pixels > Image::MAX_PIXELS, message)
}

fn checked<T: Clone>(written: &Option<At<T>>, check: impl Fn(&T) -> Refusal) -> Checked<Option<T>> {
    written.as_ref().map(|written| written.blame(check(written)).map(|()| written.value.clone())).transpose()
}

fn locale(tag: &str) -> Refusal {
    let language = tag.split('-').next().unwrap_or_default();
    let subtag =
        |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    let valid = (2..=3).contains(&language.len()) && tag.split('-').all(subtag);
    refuse_if(!valid, format!("{tag:?} is not a language tag, such as \"de\" or \"pt-BR\""))
}

fn timezone(name: &str) -> Refusal {
    let known: Vec<String> = jiff::tz::db().available().map(|zone| zone.as_str().into()).collect();
    // A host with no zone database leaves the name to the browser, which has its own.
    if known.is_empty() || name == "UTC" || known.iter().any(|zone| zone == name) {
        return Ok(());
    }
    let example = closest(name, &known).unwrap_or("Europe/Berlin");
    Err(format!("unknown time zone {name:?}: write an IANA name, such as {example:?}"))
}

pub(super) fn cookies(written: Option<&At<BTreeMap<String, String>>>) -> Checked<BTreeMap<String, String>> {
    let Some(cookies) = written else { return Ok(BTreeMap::new()) };
    cookies.blame(check_cookies(cookies)).map(|()| cookies.value.clone())
}

pub(super) fn check_cookies(cookies: &BTreeMap<String, String>) -> Refusal {
    cookies.iter().try_for_each(|(name, value)| {
        let ends_it = |c: char| c == ';' || c.is_control();
        refuse_if(
            name.is_empty()
                || name.contains(|c| ends_it(c) || c == '=' || c == ' ')
                || value.contains(ends_it),
            format!("{name:?} = {value:?} is not a valid cookie: percent-encode any `;` or line end in it"),
        )
    })
}

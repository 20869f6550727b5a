//! What media queries see under a profile. Answers have three values: `None` is "can't tell".

use super::media::{Comparison, Extent, Measure, Query, Setting};
use crate::model::profile::{Engine, Profile, Scheme};

/// WebKit leaves scrollbars out of the size that media queries see. None is wider than this.
pub const SCROLLBAR: u32 = 24;
/// Engines round a bound that is this near to the measure, each in its own way.
const ROUNDING: f64 = 1.0 / 60.0;

/// The least and the most that a length may be.
type Span = [f64; 2];

impl Setting {
    /// In the order in which exploring would rather change them.
    pub const ALL: [Self; 6] =
        [Self::Dark, Self::ReducedMotion, Self::MoreContrast, Self::ForcedColors, Self::Touch, Self::Print];

    pub fn is_on(self, profile: &Profile) -> bool {
        match self {
            Self::Dark => profile.scheme == Scheme::Dark,
            Self::ReducedMotion => profile.reduced_motion,
            Self::MoreContrast => profile.more_contrast,
            Self::ForcedColors => profile.forced_colors,
            Self::Touch => profile.touch,
            Self::Print => profile.print,
        }
    }

    pub fn toggle(self, profile: &mut Profile) {
        match self {
            Self::Dark if self.is_on(profile) => profile.scheme = Scheme::Light,
            Self::Dark => profile.scheme = Scheme::Dark,
            Self::ReducedMotion => profile.reduced_motion ^= true,
            Self::MoreContrast => profile.more_contrast ^= true,
            Self::ForcedColors => profile.forced_colors ^= true,
            Self::Touch => profile.touch ^= true,
            Self::Print => profile.print ^= true,
        }
    }
}

/// The default tells nothing.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    viewport: [Option<Span>; 2],
    device: [Option<Span>; 2],
    scale: Option<f64>,
    settings: [Option<bool>; Setting::ALL.len()],
    is_ordinary: bool,
}

impl Screen {
    pub fn of_width(width: f64) -> Self {
        Self { viewport: [Some([width; 2]), None], ..Self::default() }
    }

    /// What the top page should see. A phone's page is taken to ask for the device's width.
    pub fn expected(profile: &Profile, viewport: [u32; 2]) -> Self {
        let is_webkit = profile.engine == Engine::Webkit;
        let scrollbar = if is_webkit && !profile.mobile { SCROLLBAR } else { 0 };
        let less = |by| viewport.map(|side| Some([side.saturating_sub(by), side].map(f64::from)));
        let mut screen = Self {
            viewport: less(scrollbar),
            device: if profile.engine == Engine::Chromium { less(0) } else { [None; 2] },
            // Print styles may see a printer's resolution.
            scale: Some(profile.scale).filter(|scale| !profile.print && (!is_webkit || scale.fract() == 0.0)),
            settings: Setting::ALL.map(|setting| Some(setting.is_on(profile))),
            is_ordinary: true,
        };
        // WebKit emulates neither of these.
        screen.forget_if(is_webkit && profile.touch, Setting::Touch);
        screen.forget_if(is_webkit && profile.forced_colors, Setting::ForcedColors);
        // Forced colours may bring a contrast of their own.
        screen.forget_if(profile.forced_colors && !profile.more_contrast, Setting::MoreContrast);
        screen
    }

    /// Only what every document of a job is sure to have seen.
    fn certain(profile: &Profile, viewport: [u32; 2], has_other_viewports: bool) -> Self {
        let mut screen = Self { is_ordinary: false, ..Self::expected(profile, viewport) };
        if profile.scale.fract() != 0.0 {
            // The viewport is a whole number of device pixels.
            let slack = profile.scale.recip().max(1.0);
            screen.viewport =
                screen.viewport.map(|span| span.map(|[least, most]| [least - slack, most + slack]));
        }
        let is_chromium = profile.engine == Engine::Chromium;
        // A phone lays a page out as its viewport tag asks. Paper has a size of its own.
        if has_other_viewports || profile.mobile || profile.print && !is_chromium {
            screen.viewport = [None; 2];
        }
        // A frame takes its zoom and its colour scheme from its element.
        if has_other_viewports || profile.print {
            (screen.device, screen.scale) = ([None; 2], None);
        }
        screen.forget_if(has_other_viewports || profile.print || profile.forced_colors, Setting::Dark);
        screen.forget_if(profile.forced_colors, Setting::MoreContrast);
        screen
            .forget_if(profile.engine == Engine::Webkit || profile.mobile && !profile.touch, Setting::Touch);
        screen
    }

    fn forget_if(&mut self, is_in_doubt: bool, setting: Setting) {
        self.settings[setting as usize].take_if(|_| is_in_doubt);
    }

    pub fn holds(&self, query: &Query) -> Option<bool> {
        match query {
            Query::Unknown => None,
            Query::Always(holds) => Some(*holds),
            Query::Usually(holds) => self.is_ordinary.then_some(*holds),
            Query::Is(setting) => self.settings[*setting as usize],
            Query::Compare(measure, comparison, bound) => {
                compare(self.excess(*measure, *bound)?, *comparison)
            }
            Query::Not(query) => self.holds(query).map(|holds| !holds),
            Query::All(queries) => self.decide(queries, false),
            Query::Any(queries) => self.decide(queries, true),
        }
    }

    /// One query with the `decisive` answer settles it, whatever is unknown of the others.
    fn decide(&self, queries: &[Query], decisive: bool) -> Option<bool> {
        let mut answer = Some(!decisive);
        for query in queries {
            match self.holds(query) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }

    /// By how much a measure is above a bound.
    fn excess(&self, measure: Measure, bound: f64) -> Option<Span> {
        let ([width, height], extent) = match measure {
            Measure::Viewport(extent) => (self.viewport, extent),
            Measure::Device(extent) => (self.device, extent),
            Measure::Resolution => return Some([self.scale? - bound; 2]),
        };
        let denominator = match extent {
            Extent::Width => return Some(width?.map(|width| width - bound)),
            Extent::Height => return Some(height?.map(|height| height - bound)),
            Extent::Ratio(denominator) => denominator,
            Extent::Orientation => 1.0,
        };
        let ([narrowest, widest], [lowest, highest]) = (width?, height?);
        Some([narrowest * denominator - highest * bound, widest * denominator - lowest * bound])
    }
}

fn compare([least, most]: Span, comparison: Comparison) -> Option<bool> {
    let may_be_at = least < ROUNDING && most > -ROUNDING;
    let possible =
        [(least < 0.0, comparison.below), (may_be_at, comparison.at), (most > 0.0, comparison.above)];
    let mut answers = possible.into_iter().filter_map(|(is_possible, holds)| is_possible.then_some(holds));
    let first = answers.next()?;
    answers.all(|holds| holds == first).then_some(first)
}

/// What the browser emulated in the course of a job.
#[derive(Clone, Debug)]
pub struct Screens {
    profile: Profile,
    viewports: Vec<[u32; 2]>,
}

impl Screens {
    /// `resized` are the viewports of the job's `resize` steps.
    pub fn new(profile: &Profile, resized: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { profile: profile.clone(), viewports: resized.into_iter().chain([profile.viewport]).collect() }
    }

    /// False only if these can't have held together in any document, at any time.
    pub(super) fn may_have_held(&self, queries: &[&Query], has_other_viewports: bool) -> bool {
        self.viewports.iter().any(|&viewport| {
            let screen = Screen::certain(&self.profile, viewport, has_other_viewports);
            queries.iter().all(|query| screen.holds(query) != Some(false))
        })
    }

    /// Whether these should have held together in the top page at some time.
    pub(super) fn held(&self, queries: &[&Query]) -> bool {
        self.viewports.iter().any(|&viewport| {
            let screen = Screen::expected(&self.profile, viewport);
            queries.iter().all(|query| screen.holds(query) == Some(true))
        })
    }
}

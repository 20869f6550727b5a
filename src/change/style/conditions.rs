//! Finds the profiles in which media and container conditions hold.
//!
//! A condition changes its answer only at the bounds that it names, so only sizes beside those are tried.

use std::{collections::BTreeSet, ops::RangeInclusive};

use super::{
    media::{Extent, Measure, Query, Setting},
    screen::{SCROLLBAR, Screen},
};
use crate::model::profile::Profile;

/// The widths and heights that are worth a look.
const SIDES: RangeInclusive<u32> = 200..=3840;
/// What a profile may have.
const SCALES: RangeInclusive<f64> = 0.25..=4.0;
const MAX_DEVICE_PIXELS: f64 = 64e6;
/// Tried where a bound itself won't do, as for `resolution > 1x`.
const COMMON_SCALES: [f64; 6] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0];
/// Further bounds of one kind are not tried.
const MAX_BOUNDS: usize = 8;

/// Whether all these media query lists hold. `None` if the profile doesn't tell.
pub fn holds(media_lists: &[String], profile: &Profile) -> Option<bool> {
    Screen::expected(profile, profile.viewport).holds(&together(media_lists))
}

/// The profile nearest to `from` in which all these media query lists hold: `from` itself if they do.
///
/// It changes as few things as it can, and rather a size than a setting. A size lands on the boundary.
pub fn meet(media_lists: &[String], from: &Profile) -> Option<Profile> {
    let query = together(media_lists);
    let bounds = Bounds::of(&query);
    let viewports = bounds.viewports(from.viewport);
    let met = bounds.variants(from).into_iter().filter_map(|(changes, profile)| {
        let (cost, viewport) = viewports.iter().find(|(_, viewport)| is_met(&query, &profile, *viewport))?;
        Some(((changes + cost.changes, changes, cost), Profile { viewport: *viewport, ..profile }))
    });
    met.min_by_key(|(cost, _)| *cost).map(|(_, profile)| profile)
}

/// For lists that hold in `from`, the other profiles at their boundaries, where they only just hold.
pub fn edges(media_lists: &[String], from: &Profile) -> Vec<Profile> {
    let query = together(media_lists);
    let holds_at = |viewport| is_met(&query, from, viewport);
    if !holds_at(from.viewport) {
        return Vec::new();
    }
    let bounds = Bounds::of(&query);
    let mut edges = Vec::new();
    for axis in [0, 1] {
        let with = |side| if axis == 0 { [side, from.viewport[1]] } else { [from.viewport[0], side] };
        let mut sides = bounds.sides(axis);
        if axis == 0 {
            sides.extend(bounds.ratios.iter().flat_map(|ratio| beside(f64::from(from.viewport[1]) * ratio)));
        }
        sides.remove(&from.viewport[axis]);
        sides.retain(|&side| holds_at(with(side)) && !(holds_at(with(side - 1)) && holds_at(with(side + 1))));
        edges.extend(sides.into_iter().map(|side| Profile { viewport: with(side), ..from.clone() }));
    }
    edges
}

/// The widths of a container at which an `@container` query only just holds, from the narrowest.
///
/// An `em` is taken to be 16 pixels.
pub fn container_widths(query: &str) -> Vec<f64> {
    let query = Query::container(query);
    let may_hold = |width: &f64| *width >= 0.0 && Screen::of_width(*width).holds(&query) != Some(false);
    let mut widths = Vec::new();
    for &bound in &Bounds::of(&query).sizes[0] {
        if may_hold(&bound) {
            widths.push(bound);
        } else {
            widths.extend([bound.ceil() - 1.0, bound.floor() + 1.0].into_iter().filter(may_hold));
        }
    }
    widths.sort_by(f64::total_cmp);
    widths.dedup();
    widths
}

fn together(media_lists: &[String]) -> Query {
    Query::All(media_lists.iter().map(|list| Query::media(list)).collect())
}

fn is_met(query: &Query, profile: &Profile, viewport @ [width, height]: [u32; 2]) -> bool {
    f64::from(width) * f64::from(height) * profile.scale.powi(2) <= MAX_DEVICE_PIXELS
        && Screen::expected(profile, viewport).holds(query) == Some(true)
}

/// The whole sizes on both sides of a bound, with and without a scrollbar.
fn beside(bound: f64) -> impl Iterator<Item = u32> {
    let near = [bound.ceil() - 1.0, bound.round(), bound.floor() + 1.0].map(|side| side as u32);
    near.into_iter()
        .flat_map(|side| [side, side.saturating_add(SCROLLBAR)])
        .filter(|side| SIDES.contains(side))
}

/// How far a viewport is from another. The fields are in the order of their weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    changes: usize,
    is_resized: bool,
    pixels: u32,
}

/// All that a query asks about.
#[derive(Default)]
struct Bounds {
    /// Widths, and heights.
    sizes: [Vec<f64>; 2],
    ratios: Vec<f64>,
    scales: Vec<f64>,
    settings: Vec<Setting>,
    has_orientation: bool,
}

impl Bounds {
    fn of(query: &Query) -> Self {
        let mut bounds = Self::default();
        for leaf in query.leaves() {
            let (kind, bound) = match *leaf {
                Query::Compare(Measure::Resolution, _, bound) => (&mut bounds.scales, bound),
                Query::Compare(Measure::Viewport(extent) | Measure::Device(extent), _, bound) => match extent
                {
                    Extent::Width => (&mut bounds.sizes[0], bound),
                    Extent::Height => (&mut bounds.sizes[1], bound),
                    Extent::Ratio(denominator) => (&mut bounds.ratios, bound / denominator),
                    Extent::Orientation => {
                        bounds.has_orientation = true;
                        continue;
                    }
                },
                Query::Is(setting) => {
                    bounds.settings.push(setting);
                    continue;
                }
                _ => continue,
            };
            if kind.len() < MAX_BOUNDS && !kind.contains(&bound) {
                kind.push(bound);
            }
        }
        bounds
    }

    fn sides(&self, axis: usize) -> BTreeSet<u32> {
        self.sizes[axis].iter().copied().flat_map(beside).collect()
    }

    /// The viewports to try, from the nearest.
    fn viewports(&self, from: [u32; 2]) -> Vec<(Cost, [u32; 2])> {
        let ratios: Vec<_> = self.ratios.iter().copied().chain(self.has_orientation.then_some(1.0)).collect();
        let [widths, heights] = [0, 1].map(|axis| {
            let mut sides = self.sides(axis);
            sides.extend([from[axis], *SIDES.start(), *SIDES.end()]);
            sides
        });
        let mut viewports = BTreeSet::new();
        for &width in &widths {
            let in_ratio = ratios.iter().flat_map(|ratio| beside(f64::from(width) / ratio));
            viewports.extend(heights.iter().copied().chain(in_ratio).map(|height| [width, height]));
        }
        for &height in &heights {
            let in_ratio = ratios.iter().flat_map(|ratio| beside(f64::from(height) * ratio));
            viewports.extend(in_ratio.map(|width| [width, height]));
        }
        let cost = |viewport: [u32; 2]| {
            let moves = [0, 1].map(|axis| viewport[axis].abs_diff(from[axis]));
            let changes = moves.iter().filter(|&&pixels| pixels > 0).count();
            (Cost { changes, is_resized: changes > 0, pixels: moves.iter().sum() }, viewport)
        };
        let mut viewports: Vec<_> = viewports.into_iter().map(cost).collect();
        if self.has_orientation && from.iter().all(|side| SIDES.contains(side)) {
            viewports.push((Cost { changes: 1, is_resized: false, pixels: 0 }, [from[1], from[0]]));
        }
        viewports.sort();
        viewports
    }

    /// `from` with each choice of settings and scale, and how many of them differ.
    fn variants(&self, from: &Profile) -> Vec<(usize, Profile)> {
        let mut variants = vec![(0, from.clone())];
        if !self.scales.is_empty() {
            let mut common = COMMON_SCALES;
            common.sort_by(|a, b| (a - from.scale).abs().total_cmp(&(b - from.scale).abs()));
            let scales = self.scales.iter().copied().chain(common).filter(|scale| SCALES.contains(scale));
            variants.extend(scales.map(|scale| (1, Profile { scale, ..from.clone() })));
        }
        for setting in Setting::ALL.into_iter().filter(|setting| self.settings.contains(setting)) {
            for (changes, mut profile) in variants.clone() {
                setting.toggle(&mut profile);
                variants.push((changes + 1, profile));
            }
        }
        variants
    }
}

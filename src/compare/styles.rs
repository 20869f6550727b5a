//! Reduces the computed styles that changed on an element to those that somebody wrote.

use std::collections::BTreeMap;

use crate::model::outcome::Element;

/// Each property's value on the reference and on the candidate.
pub(super) type Changes = BTreeMap<String, [String; 2]>;

const INHERITED: &[&str] = &[
    "color",
    "font",
    "line-height",
    "letter-spacing",
    "word-",
    "text-align",
    "text-indent",
    "text-shadow",
    "text-transform",
    "text-wrap",
    "text-rendering",
    "white-space",
    "direction",
    "writing-mode",
    "visibility",
    "list-style",
    "fill",
    "stroke",
    "hyphens",
    "overflow-wrap",
    "tab-size",
    "accent-color",
    "caret-color",
    "border-collapse",
    "border-spacing",
    "scrollbar-color",
    "-webkit-text",
    "-webkit-font",
];

/// These draw nothing, or only repeat another property.
const IDLE: &[&str] = &[
    "--",
    "transition",
    "animation",
    "cursor",
    "pointer-events",
    "user-select",
    "will-change",
    "touch-action",
    "perspective-origin",
    "transform-origin",
    "-webkit-locale",
    "-webkit-tap-highlight",
    "-webkit-border-",
];

/// These change how a box is painted, and move nothing.
const PAINT: &[&str] = &[
    "color",
    "background",
    "shadow",
    "radius",
    "opacity",
    "outline",
    "filter",
    "fill",
    "stroke",
    "decoration",
];

/// An engine may give these as they were laid out, so they change when anything around does.
const GEOMETRY: &[&str] =
    &["width", "height", "top", "right", "bottom", "left", "grid-template-columns", "grid-template-rows"];

pub(super) const PICTURES: &[&str] =
    &["background-image", "mask-image", "border-image-source", "list-style-image", "content"];

const SIDES: &[&str] = &["top", "right", "bottom", "left"];

/// A shorthand, the pattern of its longhands, and what fills that pattern.
const SHORTHANDS: &[(&str, &str, &[&str])] = &[
    ("gap", "*-gap", &["row", "column"]),
    ("overflow", "overflow-*", &["x", "y"]),
    ("margin", "margin-*", SIDES),
    ("padding", "padding-*", SIDES),
    ("border-width", "border-*-width", SIDES),
    ("border-style", "border-*-style", SIDES),
    ("border-color", "border-*-color", SIDES),
    ("border-radius", "border-*-radius", &["top-left", "top-right", "bottom-right", "bottom-left"]),
];

/// Every property that differs and could show.
pub(super) fn all_changes(old: &Element, new: &Element) -> Changes {
    if old.styles == new.styles {
        return Changes::new();
    }
    let [old, new] = [old, new].map(|element| BTreeMap::from_iter(element.styles.iter()));
    let changed = old.keys().chain(new.keys()).copied().filter(|property| {
        old.get(property) != new.get(property) && !starts_with_any(property, IDLE) && !is_logical(property)
    });
    let values =
        |property| [&old, &new].map(|styles| styles.get(property).copied().unwrap_or("initial").to_owned());
    let mut changes: Changes = changed.map(|property| (property.to_owned(), values(property))).collect();
    // What isn't laid out has other values for its sizes.
    if changes.get("display").is_some_and(|values| values.iter().any(|value| value == "none")) {
        changes.retain(|property, _| property == "display");
    }
    changes
}

/// Leaves out what follows from the parent's changes, or from the element's own colour or font size.
pub(super) fn own_changes(all: &Changes, of_parent: &Changes) -> Changes {
    let scaled_alike =
        |a: &[String; 2], b: &[String; 2]| ratio(a).zip(ratio(b)).is_some_and(|(a, b)| (a - b).abs() < 0.001);
    let follows = |property: &str, values: &[String; 2]| {
        let inherited = starts_with_any(property, INHERITED)
            && of_parent.get(property).is_some_and(|theirs| theirs == values || scaled_alike(theirs, values));
        let current_colour = property != "color"
            && property != "background-color"
            && all.get("color").is_some_and(|[old, new]| values[0].replace(old, new) == values[1]);
        let in_ems =
            property != "font-size" && all.get("font-size").is_some_and(|size| scaled_alike(size, values));
        inherited || current_colour || in_ems
    };
    let own = all.iter().filter(|(property, values)| !follows(property, values));
    own.map(|(property, values)| (property.clone(), values.clone())).collect()
}

/// Writes `row-gap` and `column-gap` as `gap`, and so on, where all longhands changed alike.
pub(super) fn shortened(mut changes: Changes) -> Changes {
    for (shorthand, pattern, parts) in SHORTHANDS {
        let longhands: Vec<_> = parts.iter().map(|part| pattern.replace('*', part)).collect();
        let Some(first) = changes.get(&longhands[0]).cloned() else { continue };
        if longhands.iter().all(|longhand| changes.get(longhand) == Some(&first)) {
            changes.retain(|property, _| !longhands.contains(property));
            changes.insert((*shorthand).into(), first);
        }
    }
    changes
}

/// Whether this change could be a mere result of layout.
pub(super) fn is_geometry(property: &str, values: &[String; 2]) -> bool {
    let in_pixels = |value: &String| value.split(' ').all(|part| pixels(part).is_some());
    GEOMETRY.contains(&property) && values.iter().all(in_pixels)
}

pub(super) fn hides(property: &str) -> bool {
    matches!(property, "display" | "visibility" | "opacity")
}

pub fn is_paint(property: &str) -> bool {
    PAINT.iter().any(|part| property.contains(part))
}

/// A flow-relative twin of a physical property, such as `margin-inline-start`.
fn is_logical(property: &str) -> bool {
    property.split('-').any(|word| matches!(word, "block" | "inline"))
        || (property.ends_with("-radius") && (property.contains("-start-") || property.contains("-end-")))
}

fn starts_with_any(property: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| property.starts_with(prefix))
}

fn pixels(value: &str) -> Option<f64> {
    value.strip_suffix("px")?.parse().ok()
}

fn ratio([old, new]: &[String; 2]) -> Option<f64> {
    Some(pixels(new)? / pixels(old)?)
}

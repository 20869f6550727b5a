//! Says why an area changed, from the elements that the two sides have there.
//!
//! An edit shows in many computed styles: children inherit it, and boxes around it move and grow. Only the
//! edits are named. Where none lies under an area, the element that does is named, with what befell it.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{
    areas::{grown, likeness, overlap, union},
    findings::{Finding, examine, styled, telling_parts},
    styles::{self, Changes},
    tree::{Node, has_moved, matched},
};
use crate::model::{
    job::Inspect,
    outcome::{Element, Rect, Shot},
    report::{Cause, View},
};

/// How far outside its box an element is looked for, since margins and shadows act from there.
const REACH: u32 = 48;
/// Each inspected shot costs time in the browser. What differs in later ones is told as a change of its own.
const MAX_INSPECTED_VIEWS: usize = 40;
/// How many elements are named in an area for one and the same edit.
const MAX_ALIKE: usize = 6;

/// What the reference and the candidate must describe, so that `explain` can do its work.
pub fn inspections(capture: &str, views: &[View]) -> [Vec<Inspect>; 2] {
    let inspect = |view: &View, shot: &str| Inspect {
        capture: capture.into(),
        shot: shot.into(),
        areas: view.areas.iter().map(|area| grown(&area.rect, REACH)).collect(),
    };
    let changed = views.iter().filter(|view| !view.areas.is_empty()).take(MAX_INSPECTED_VIEWS);
    let (reference, candidate) =
        changed.map(|view| (inspect(view, reference_label(view)), inspect(view, &view.label))).unzip();
    [reference, candidate]
}

/// Fills in the causes of each changed area whose shots have elements.
pub fn explain(views: &mut [View], reference: &[Shot], candidate: &[Shot]) {
    for view in views.iter_mut().filter(|view| !view.areas.is_empty()) {
        let (old, new) = (elements(reference, reference_label(view)), elements(candidate, &view.label));
        if old.is_empty() || new.is_empty() {
            continue;
        }
        let nodes = matched(old, new);
        let findings = examine(&nodes, [old, new]);
        for area in &mut view.areas {
            area.causes = causes(&nodes, &findings, &area.rect);
            area.pictures = pictures_in(&area.rect, [old, new]);
        }
    }
}

fn reference_label(view: &View) -> &str {
    view.reference_label.as_ref().unwrap_or(&view.label)
}

fn elements<'a>(shots: &'a [Shot], label: &str) -> &'a [Element] {
    shots.iter().find(|shot| shot.label == label).map_or(&[], |shot| &shot.elements)
}

fn causes(nodes: &[Node], findings: &[Finding], area: &Rect) -> Vec<Cause> {
    let under = lying_in(nodes, area);
    let near = lying_in(nodes, &grown(area, REACH));
    let indices = || 0..nodes.len();
    let edits = |index: usize| {
        let Finding { edits, note, texts, words, .. } = &findings[index];
        let of_styles = edits.iter().map(move |(origin, changes)| {
            let hides = changes.keys().any(|property| styles::hides(property));
            let words = if hides { words.clone() } else { String::new() };
            Cause { origin: origin.clone(), words, ..cause(nodes, index, changes) }
        });
        of_styles.chain(note.iter().map(move |(kind, note)| Cause {
            note: Some(note.clone()),
            edit: Some(*kind),
            texts: texts.clone(),
            words: words.clone(),
            ..cause(nodes, index, &Changes::new())
        }))
    };

    let mut edited: Vec<_> = indices().filter(|&index| under[index] && findings[index].is_edit()).collect();
    if edited.is_empty() {
        edited = indices().filter(|&index| near[index] && !findings[index].edits.is_empty()).collect();
    }
    let mut causes: Vec<_> = edited.into_iter().flat_map(edits).collect();
    if !findings.iter().any(Finding::moves_things) {
        let resized = indices().filter(|&index| near[index] && !findings[index].geometry.is_empty());
        causes.extend(resized.map(|index| cause(nodes, index, &findings[index].geometry)));
    }
    if causes.is_empty() {
        let note = Some("drawn differently".into());
        let scrollbar = Cause { element: "the scrollbar".into(), note, follows: true, ..Cause::default() };
        causes.push(bystander(nodes, area).unwrap_or(scrollbar));
    }
    let mut named: Vec<Cause> = Vec::new();
    for cause in causes {
        let is_alike = |other: &&Cause| {
            (&other.changes, &other.note, &other.origin) == (&cause.changes, &cause.note, &cause.origin)
                && (cause.note.is_none() || other.words == cause.words)
        };
        let alike = Vec::from_iter(named.iter().filter(is_alike));
        if alike.len() < MAX_ALIKE && alike.iter().all(|other| other.element != cause.element) {
            named.push(cause);
        }
    }
    named
}

/// The addresses of the pictures that the elements in an area show.
fn pictures_in(area: &Rect, shots: [&[Element]; 2]) -> Vec<String> {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"url\("(.*?)"\)"#).expect("a valid pattern"));
    let mut addresses = BTreeSet::new();
    for shot in shots {
        for element in shot.iter().filter(|element| overlap(&element.rect, area)) {
            let value = |property| styled(element, shot).styles.get(property);
            let images = styles::PICTURES.iter().filter_map(|property| value(*property));
            addresses.extend(
                images
                    .flat_map(|images| ADDRESS.captures_iter(images))
                    .map(|found| found.extract::<1>().1[0]),
            );
            addresses.extend(value("src"));
        }
    }
    addresses.into_iter().filter(|address| !address.starts_with("data:")).map(String::from).collect()
}

/// For each node, whether it or something in it touches the area.
fn lying_in(nodes: &[Node], area: &Rect) -> Vec<bool> {
    let mut inside: Vec<_> =
        nodes.iter().map(|node| node.sides().any(|element| overlap(&element.rect, area))).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            inside[parent] |= inside[index];
        }
    }
    inside
}

fn cause(nodes: &[Node], index: usize, changes: &Changes) -> Cause {
    let changes = styles::shortened(changes.clone()).into_iter();
    Cause {
        element: name(nodes, index),
        changes: changes.map(|(property, [old, new])| (property, telling_parts([&old, &new]))).collect(),
        rect: extent(&nodes[index]),
        ..Cause::default()
    }
}

fn extent(node: &Node) -> Option<Rect> {
    let drawn = node.sides().map(|element| element.rect).filter(|rect| rect.width > 0 && rect.height > 0);
    drawn.reduce(|one, other| union(&one, &other))
}

/// A bare tag says little, so it comes after its nearest ancestor that has an id or a class.
fn name(nodes: &[Node], index: usize) -> String {
    let lineage = std::iter::successors(Some(index), |&index| nodes[index].parent);
    let mut labels = lineage.filter_map(|index| nodes[index].sides().next()).map(|element| &element.label);
    let own = labels.next().cloned().unwrap_or_default();
    match labels.find(|label| label.contains(['.', '#'])) {
        Some(ancestor) if !own.contains(['.', '#']) => format!("{ancestor} {own}"),
        _ => own,
    }
}

/// What to name where nothing was edited: something that moved, or is restless, or else fits the area best. Only the
/// page's scrollbar lies outside every element.
fn bystander(nodes: &[Node], area: &Rect) -> Option<Cause> {
    let best = |wanted: fn((&Element, &Element)) -> bool| {
        let pairs = nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.both()?)));
        let fits = pairs.filter(|(_, pair)| wanted(*pair)).map(|(index, (old, new))| {
            (likeness(&old.rect, area).max(likeness(&new.rect, area)), index, old, new)
        });
        fits.filter(|(fit, ..)| *fit > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (_, index, old, new) =
        best(has_moved).or_else(|| best(|(_, new)| new.restless.is_some())).or_else(|| best(|_| true))?;
    let note = if has_moved((old, new)) {
        let ways = [(old.rect.x, new.rect.x, "left", "right"), (old.rect.y, new.rect.y, "up", "down")];
        let ways = ways.into_iter().filter(|(from, to, ..)| from != to);
        let ways = ways.map(|(from, to, back, on)| {
            format!("{} px {}", from.abs_diff(to), if to < from { back } else { on })
        });
        format!("moved {}", ways.collect::<Vec<_>>().join(", "))
    } else if old.rect != new.rect {
        let [old, new] = [old, new].map(|element| format!("{}×{}", element.rect.width, element.rect.height));
        format!("resized: {old} → {new}")
    } else if let Some(why) = &new.restless {
        format!("drawn differently: {why}")
    } else {
        "drawn differently, with the same styles".into()
    };
    // Where nothing moved at all, this is a change of its own, as when a font's file has changed.
    let follows = nodes.iter().filter_map(Node::both).any(|(old, new)| old.rect != new.rect);
    Some(Cause { note: Some(note), follows, ..cause(nodes, index, &Changes::new()) })
}

//! Says why an area changed, from the elements that the two sides have there.
//!
//! An edit shows in many computed styles: children inherit it, and boxes around it move and grow. Only the
//! edits are named. Where none lies under an area, the element that does is named, with what befell it.

use super::{
    areas::{grown, likeness, overlap},
    styles::{self, Changes},
    tree::{Node, has_moved, is_pseudo, matched},
};
use crate::model::{
    job::Inspect,
    outcome::{Element, Rect, Shot},
    report::{Cause, View},
};

/// How far outside its box an element is looked for, since margins and shadows act from there.
const REACH: u32 = 48;
/// Each inspected shot costs time in the browser, and later ones mostly repeat the first.
const MAX_INSPECTED_VIEWS: usize = 8;
const MAX_CAUSES: usize = 6;
const MAX_VALUE_CHARS: usize = 80;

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
        let findings = examine(&nodes);
        for area in &mut view.areas {
            area.causes = causes(&nodes, &findings, &area.rect);
        }
    }
}

fn reference_label(view: &View) -> &str {
    view.reference_label.as_ref().unwrap_or(&view.label)
}

fn elements<'a>(shots: &'a [Shot], label: &str) -> &'a [Element] {
    shots.iter().find(|shot| shot.label == label).map_or(&[], |shot| &shot.elements)
}

/// What changed about one node.
#[derive(Default)]
struct Finding {
    all: Changes,
    edits: Changes,
    /// Sizes and offsets, which are edits only if nothing else accounts for them.
    geometry: Changes,
    note: Option<String>,
}

impl Finding {
    fn is_edit(&self) -> bool {
        !self.edits.is_empty() || self.note.is_some()
    }

    fn moves_things(&self) -> bool {
        self.note.is_some() || self.edits.keys().any(|property| !styles::is_paint(property))
    }
}

fn examine(nodes: &[Node]) -> Vec<Finding> {
    // Some engines give sizes as the style sheet has them, `auto` included. Then a changed size is an edit.
    let root_width = nodes.first().and_then(|root| root.new?.styles.get("width"));
    let as_written = root_width.is_some_and(|width| !width.ends_with("px"));
    let mut findings: Vec<Finding> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let Some((old, new)) = node.both() else {
            let note = if node.old.is_none() { "added" } else { "removed" };
            findings.push(Finding { note: Some(note.into()), ..Finding::default() });
            continue;
        };
        let all = styles::all_changes(old, new);
        let own =
            styles::own_changes(&all, node.parent.map_or(&Changes::new(), |parent| &findings[parent].all));
        let as_laid_out = !as_written || is_pseudo(new);
        let (geometry, edits) = own
            .into_iter()
            .partition(|(property, values)| as_laid_out && styles::is_geometry(property, values));
        let note = (old.text != new.text).then(|| {
            let [old, new] = telling_parts([&old.text, &new.text]);
            format!("text: \"{old}\" → \"{new}\"")
        });
        findings.push(Finding { all, edits, geometry, note });
    }
    // A box takes its width from its parent, and its height from its children.
    for (index, node) in nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        if findings[parent].all.contains_key("width") {
            findings[index].geometry.remove("width");
        }
        if findings[index].all.contains_key("height") {
            findings[parent].geometry.remove("height");
        }
    }
    findings
}

fn causes(nodes: &[Node], findings: &[Finding], area: &Rect) -> Vec<Cause> {
    let under = lying_in(nodes, area);
    let near = lying_in(nodes, &grown(area, REACH));
    let indices = || 0..nodes.len();
    let edit = |index: usize| Cause {
        note: findings[index].note.clone(),
        ..cause(nodes, index, &findings[index].edits)
    };

    let mut edited: Vec<_> = indices().filter(|&index| under[index] && findings[index].is_edit()).collect();
    if edited.is_empty() {
        edited = indices().filter(|&index| near[index] && !findings[index].edits.is_empty()).collect();
    }
    let mut causes: Vec<_> = edited.into_iter().map(edit).collect();
    if !findings.iter().any(Finding::moves_things) {
        let resized = indices().filter(|&index| near[index] && !findings[index].geometry.is_empty());
        causes.extend(resized.map(|index| cause(nodes, index, &findings[index].geometry)));
    }
    if causes.is_empty() {
        causes.extend(bystander(nodes, area));
    }
    let mut distinct = Vec::new();
    for cause in causes {
        if distinct.len() < MAX_CAUSES && !distinct.contains(&cause) {
            distinct.push(cause);
        }
    }
    distinct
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
        ..Cause::default()
    }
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

/// What to name where nothing was edited: something that moved, or is restless, or else fits the area best.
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
    Some(Cause { element: name(nodes, index), note: Some(note), follows, ..Cause::default() })
}

/// Two long values, cut to where they first differ.
fn telling_parts(values: [&str; 2]) -> [String; 2] {
    let shared = values[0].chars().zip(values[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > MAX_VALUE_CHARS / 2 { shared - MAX_VALUE_CHARS / 4 } else { 0 };
    values.map(|value| {
        let mut rest = value.chars().skip(skipped);
        let part: String = rest.by_ref().take(MAX_VALUE_CHARS).collect();
        format!(
            "{}{part}{}",
            if skipped > 0 { "…" } else { "" },
            if rest.next().is_some() { "…" } else { "" }
        )
    })
}

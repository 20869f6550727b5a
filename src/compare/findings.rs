//! What changed about each element that two sides have, and which of that somebody wrote.

use super::{
    origin::{self, Rules},
    styles::{self, Changes},
    text::cut,
    tree::{Node, is_pseudo},
};
use crate::model::{
    change::{EditKind, Origin},
    outcome::Element,
};

const MAX_VALUE_CHARS: usize = 80;
/// The DOM's sentences cut a long name short, so only the start of some words is looked for in them.
const MAX_TELLING_CHARS: usize = 24;
const MAX_HIDDEN_CHARS: usize = 1000;

#[derive(Default)]
pub(super) struct Finding {
    all: Changes,
    /// By the rule that they come from.
    pub edits: Vec<(Option<Origin>, Changes)>,
    /// Sizes and offsets that no rule accounts for, which are edits only if nothing else does.
    pub geometry: Changes,
    pub note: Option<(EditKind, String)>,
    pub texts: Option<[String; 2]>,
    /// The words that came or went with the note, or else with a change of visibility.
    pub words: String,
}

impl Finding {
    pub fn is_edit(&self) -> bool {
        !self.edits.is_empty() || self.note.is_some()
    }

    pub fn moves_things(&self) -> bool {
        let mut properties = self.edits.iter().flat_map(|(_, changes)| changes.keys());
        self.note.is_some() || properties.any(|property| !styles::is_paint(property))
    }
}

/// The element that holds this one's styles and rules.
pub(super) fn styled<'a>(element: &'a Element, shot: &'a [Element]) -> &'a Element {
    element.styled_like.and_then(|index| shot.get(index)).unwrap_or(element)
}

/// One for each node. `shots` has the elements of the reference and of the candidate.
pub(super) fn examine<'a>(nodes: &[Node<'a>], shots: [&'a [Element]; 2]) -> Vec<Finding> {
    // Some engines give sizes as the style sheet has them, `auto` included. Then a changed size is an edit.
    let root_width = nodes.first().and_then(|root| root.new?.styles.get("width"));
    let as_written = root_width.is_some_and(|width| !width.ends_with("px"));
    let styled_sides =
        |node: &Node<'a>| node.both().map(|(old, new)| [styled(old, shots[0]), styled(new, shots[1])]);
    let mut findings: Vec<Finding> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let Some(((old, new), [old_styled, new_styled])) = node.both().zip(styled_sides(node)) else {
            findings.push(one_sided(node, shots));
            continue;
        };
        let mut all = styles::all_changes(old_styled, new_styled);
        if let Some(finding) = of_loading(&all, [old_styled, new_styled]) {
            findings.push(finding);
            continue;
        }
        let drawing = all.remove("drawing");
        let own =
            styles::own_changes(&all, node.parent.map_or(&Changes::new(), |parent| &findings[parent].all));
        let ancestry = std::iter::successors(Some(index), |&index| nodes[index].parent);
        let rules = ancestry.filter_map(|index| styled_sides(&nodes[index]));
        let lineage: Vec<Rules> = rules.map(|sides| sides.map(|side| &side.rules[..])).collect();
        let mut finding = Finding { all, ..Finding::default() };
        if own.keys().any(|property| styles::hides(property)) {
            finding.words = words_in([(old, shots[0]), (new, shots[1])], MAX_HIDDEN_CHARS);
        }
        for (property, values) in own {
            let origin = origin::of(&property, &values, &lineage);
            let is_laid_out = (!as_written || is_pseudo(new)) && styles::is_geometry(&property, &values);
            match finding.edits.iter_mut().find(|(known, _)| *known == origin) {
                _ if is_laid_out && origin.is_none() => _ = finding.geometry.insert(property, values),
                Some((_, changes)) => _ = changes.insert(property, values),
                None => finding.edits.push((origin, [(property, values)].into())),
            }
        }
        if let Some(hashes) = drawing {
            (finding.note, finding.words) =
                (Some((EditKind::Picture, "shows another drawing".into())), hashes.join(" → "));
        } else if old.text != new.text {
            let [before, after] = telling_parts([&old.text, &new.text]);
            finding.note = Some((EditKind::Text, format!("text: \"{before}\" → \"{after}\"")));
            finding.texts = Some([before, after]);
        }
        findings.push(finding);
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
        // What is inside a hidden element is not described.
        if findings[parent]
            .all
            .get("display")
            .is_some_and(|values| values.iter().any(|value| value == "none"))
        {
            findings[index] = Finding::default();
        }
    }
    findings
}

/// A broken image has other sizes too, which nobody wrote.
fn of_loading(all: &Changes, [old, new]: [&Element; 2]) -> Option<Finding> {
    let (broken, verb) = if all.get("loaded")?[1] == "false" { (new, "no longer") } else { (old, "now") };
    let words = broken.styles.get("src").unwrap_or_default().to_owned();
    let note = Some((EditKind::Picture, format!("{verb} loads its picture {words}")));
    Some(Finding { note, words, ..Finding::default() })
}

fn one_sided(node: &Node, shots: [&[Element]; 2]) -> Finding {
    let (kind, word, shot) = match node.old {
        None => (EditKind::Added, "added", shots[1]),
        Some(_) => (EditKind::Removed, "removed", shots[0]),
    };
    let Some(element) = node.sides().find(|element| element.rect.width > 0 || element.rect.height > 0) else {
        return Finding::default();
    };
    let words = cut(texts_in(element, shot).next().unwrap_or_default(), MAX_TELLING_CHARS);
    Finding { note: Some((kind, word.into())), words, ..Finding::default() }
}

fn texts_in<'a>(element: &'a Element, shot: &'a [Element]) -> impl Iterator<Item = &'a str> {
    let inside = shot.iter().filter(|other| other.path.starts_with(&element.path));
    inside.map(|other| other.text.as_str()).filter(|text| !text.is_empty())
}

fn words_in(sides: [(&Element, &[Element]); 2], most: usize) -> String {
    let texts = sides.into_iter().flat_map(|(element, shot)| texts_in(element, shot));
    cut(&Vec::from_iter(texts).join(" "), most)
}

/// Two long values, cut to where they first differ.
pub(super) fn telling_parts(values: [&str; 2]) -> [String; 2] {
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

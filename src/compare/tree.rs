//! Matches the elements of two sides. Paths alone won't do: one new sibling renumbers all after it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::model::outcome::Element;

const DEADLINE: Duration = Duration::from_millis(500);

/// An element on one side or on both.
pub(super) struct Node<'a> {
    pub(super) old: Option<&'a Element>,
    pub(super) new: Option<&'a Element>,
    /// The index of an earlier node.
    pub(super) parent: Option<usize>,
}

impl<'a> Node<'a> {
    pub(super) fn both(&self) -> Option<(&'a Element, &'a Element)> {
        self.old.zip(self.new)
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = &'a Element> + use<'a> {
        self.new.into_iter().chain(self.old)
    }
}

/// The elements of one side, by the path of their nearest listed ancestor.
struct Children<'a>(HashMap<&'a str, Vec<&'a Element>>);

impl<'a> Children<'a> {
    fn new(elements: &'a [Element]) -> Self {
        let mut children: HashMap<_, _> =
            elements.iter().map(|element| (element.path.as_str(), Vec::new())).collect();
        for element in elements.iter().filter(|element| !element.path.is_empty()) {
            let path = element.path.as_str();
            let mut ancestors = path.rmatch_indices(['/', ':']).map(|(end, _)| &path[..end]);
            let parent = ancestors.find(|ancestor| children.contains_key(ancestor)).unwrap_or("");
            children.entry(parent).or_default().push(element);
        }
        Self(children)
    }

    fn of(&self, path: &str) -> &[&'a Element] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// The first words in an element, which tell like siblings apart.
    fn first_text(&self, element: &'a Element) -> &'a str {
        let mut pending = vec![element];
        while let Some(element) = pending.pop() {
            if !element.text.is_empty() {
                return &element.text;
            }
            pending.extend(self.of(&element.path).iter().rev());
        }
        ""
    }
}

/// Parents come before their children. Nothing is listed below an element that only one side has.
pub(super) fn matched<'a>(reference: &'a [Element], candidate: &'a [Element]) -> Vec<Node<'a>> {
    let sides = [Children::new(reference), Children::new(candidate)];
    let deadline = Instant::now() + DEADLINE;
    let mut nodes: Vec<Node> = Vec::new();
    let mut pending = vec![(None, "", "")];
    while let Some((parent, old_path, new_path)) = pending.pop() {
        let mut pairs = Vec::new();
        align(&sides, [sides[0].of(old_path), sides[1].of(new_path)], 0, deadline, &mut pairs);
        let first = nodes.len();
        let parent_moved = parent.and_then(|index: usize| nodes[index].both()).is_some_and(has_moved);
        let known = (0..pairs.len()).filter(|&index| is_known(&pairs, index, parent_moved));
        nodes.extend(known.map(|index| Node { old: pairs[index].0, new: pairs[index].1, parent }));
        for (index, node) in nodes.iter().enumerate().skip(first).rev() {
            pending.extend(node.both().map(|(old, new)| (Some(index), old.path.as_str(), new.path.as_str())));
        }
    }
    nodes
}

type Pair<'a> = (Option<&'a Element>, Option<&'a Element>);

/// Pairs siblings by name and text, what is left by name, and what is still left by tag.
fn align<'a>(
    sides: &[Children<'a>; 2],
    siblings: [&[&'a Element]; 2],
    round: usize,
    deadline: Instant,
    pairs: &mut Vec<Pair<'a>>,
) {
    let [old, new] = siblings;
    if round == 3 || old.is_empty() || new.is_empty() {
        pairs.extend(old.iter().map(|element| (Some(*element), None)));
        pairs.extend(new.iter().map(|element| (None, Some(*element))));
        return;
    }
    let [old_keys, new_keys] = [0, 1].map(|side| {
        let key = |element: &&'a Element| match round {
            0 => (element.label.as_str(), sides[side].first_text(element)),
            1 => (element.label.as_str(), ""),
            _ => (tag(element), ""),
        };
        siblings[side].iter().map(key).collect::<Vec<_>>()
    });
    for op in capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, Some(deadline)) {
        let (old, new) = (&old[op.old_range()], &new[op.new_range()]);
        if op.tag() == DiffTag::Equal {
            pairs.extend(old.iter().zip(new).map(|(old, new)| (Some(*old), Some(*new))));
        } else {
            align(sides, [old, new], round + 1, deadline, pairs);
        }
    }
}

/// Such as `div[2]`.
fn last_step(element: &Element) -> &str {
    element.path.rsplit('/').next().unwrap_or_default()
}

fn tag(element: &Element) -> &str {
    last_step(element).split('[').next().unwrap_or_default()
}

pub(super) fn is_pseudo(element: &Element) -> bool {
    last_step(element).contains("::")
}

pub(super) fn has_moved((old, new): (&Element, &Element)) -> bool {
    (old.rect.x, old.rect.y) != (new.rect.x, new.rect.y)
}

/// Only what lies in the inspected areas is listed, so an element that one side lacks may just have been
/// pushed out of them. It was really added or removed if its neighbours show that it had no way out.
fn is_known(pairs: &[Pair], index: usize, parent_moved: bool) -> bool {
    let Some(element) = pairs[index].0.xor(pairs[index].1) else { return true };
    let before = pairs[..index].iter().rev().find_map(|(old, new)| old.zip(*new));
    let after = pairs[index..].iter().find_map(|(old, new)| old.zip(*new));
    match (before, after) {
        (Some(_), Some(_)) => true,
        (Some((old, new)), None) => old.rect == new.rect,
        // Had it come or gone, the next of its kind would have another number.
        (None, Some((old, new))) if tag(old) == tag(element) => last_step(old) != last_step(new),
        (None, _) => !parent_moved && element.rect.x >= 0 && element.rect.y >= 0,
    }
}

//! Finds for each node of one side the node that it became.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
    time::Instant,
};

use similar::{Algorithm, DiffTag};

use super::node::{Node, TEXT};
use crate::compare::text::DEADLINE;

pub struct Pairs {
    /// By the index of the old node, that of the new one.
    pub successors: Vec<Option<usize>>,
    /// By the index of the new node.
    pub has_predecessor: Vec<bool>,
    /// By the index of the old node: it is as it was, and in another place.
    pub has_moved: Vec<bool>,
}

impl Pairs {
    pub fn new(old: &[Node], new: &[Node]) -> Self {
        let mut pairs = Self {
            successors: vec![None; old.len()],
            has_predecessor: vec![false; new.len()],
            has_moved: vec![false; old.len()],
        };
        let [old_lines, new_lines] =
            [old, new].map(|nodes| Vec::from_iter(nodes.iter().map(|node| (node.section, node.line))));
        let deadline = Some(Instant::now() + DEADLINE);
        let stretches =
            similar::capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, deadline);
        let (equal, changed): (Vec<&similar::DiffOp>, Vec<_>) =
            stretches.iter().partition(|op| op.tag() == DiffTag::Equal);
        for (one, other) in equal.iter().flat_map(|op| op.old_range().zip(op.new_range())) {
            pairs.join(one, other);
        }
        let everywhere = [0..old.len(), 0..new.len()];
        let moved = pairs.join_by([old, new], everywhere, |node| {
            (!node.name.is_empty()).then_some((node.section, node.line))
        });
        moved.into_iter().for_each(|index| pairs.has_moved[index] = true);
        for op in changed {
            let ranges = [op.old_range(), op.new_range()];
            pairs.join_by([old, new], ranges.clone(), |node| Some((node.section, node.kind, &node.name)));
            // The name of metadata says what it is, and no other stands for it.
            let may_change = |node: &Node| !matches!(node.kind, "meta" | "relation" | "data");
            pairs.join_by([old, new], ranges.clone(), |node| {
                may_change(node).then_some((node.section, node.family()))
            });
            let is_element = |node: &Node| node.kind != TEXT && may_change(node);
            pairs.join_by([old, new], ranges, |node| is_element(node).then(|| (node.section, node.words())));
        }
        pairs
    }

    fn join(&mut self, one: usize, other: usize) {
        self.successors[one] = Some(other);
        self.has_predecessor[other] = true;
    }

    /// Joins, in order, the nodes of these ranges that are still single and have one key. Gives the old ones.
    fn join_by<'n, 't, Key: Hash + Eq>(
        &mut self,
        [old, new]: [&'n [Node<'t>]; 2],
        [old_range, new_range]: [std::ops::Range<usize>; 2],
        key: impl Fn(&'n Node<'t>) -> Option<Key>,
    ) -> Vec<usize> {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for other in new_range.filter(|other| !self.has_predecessor[*other]) {
            key(&new[other]).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(other));
        }
        let single = old_range.filter(|one| self.successors[*one].is_none());
        let found = Vec::from_iter(
            single.filter_map(|one| Some((one, waiting.get_mut(&key(&old[one])?)?.pop_front()?))),
        );
        found.iter().for_each(|(one, other)| self.join(*one, *other));
        found.into_iter().map(|(one, _)| one).collect()
    }
}

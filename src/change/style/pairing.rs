//! Finds the rules that differ between two sheets, and pairs each old one with what became of it.

use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
    hash::Hash,
    mem::discriminant,
};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{
    generated::without_hashes,
    sheet::{Contents, Head, HeadKind},
};
use crate::change::renames::Renames;

/// The index of a rule on each side that has it.
pub type Pair = [Option<usize>; 2];

/// Gives equal values equal numbers.
struct Numbering<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Numbering<T> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn number(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}

/// For each rule, a number for the heads around it. `text` says what counts of a head, if anything.
fn contexts<'s>(
    sheets: [&'s Contents; 2],
    text: impl Fn(&'s Head) -> Option<Cow<'s, str>>,
) -> [Vec<Option<usize>>; 2] {
    let mut numbering = Numbering::new();
    sheets.map(|sheet| {
        let mut heads = Vec::with_capacity(sheet.heads.len());
        for head in &sheet.heads {
            let parent = head.parent.and_then(|parent| heads[parent]);
            heads.push(text(head).map(|text| numbering.number((parent, text))).or(parent));
        }
        sheet.rules.iter().map(|rule| rule.head.and_then(|head| heads[head])).collect()
    })
}

#[derive(Debug)]
pub struct Pairing {
    /// For each rule, a number that it shares with exactly the rules that are the same, under the same heads.
    pub identities: [Vec<usize>; 2],
    /// The rules that are in no pair are the same on both sides, and in the same order.
    pub pairs: Vec<Pair>,
}

impl Pairing {
    pub fn of(sheets: [&Contents; 2], renames: &Renames) -> Self {
        let places = contexts(sheets, |head| Some(head.text.as_str().into()));
        let mut numbering = Numbering::new();
        let bodies = [(sheets[0], renames), (sheets[1], &Renames::default())].map(|(sheet, renames)| {
            let bodies = sheet.rules.iter().map(|rule| (&rule.kind, rule.body.renamed(renames)));
            bodies.map(|body| numbering.number(body)).collect::<Vec<_>>()
        });
        let mut numbering = Numbering::new();
        let identities = [0, 1].map(|side| {
            places[side].iter().zip(&bodies[side]).map(|rule| numbering.number(rule)).collect::<Vec<_>>()
        });

        let mut left = Unpaired::of(&identities);
        let kind = |side: usize, rule: usize| discriminant(&sheets[side].rules[rule].kind);
        // It moved.
        left.pair_by(|side, rule, _| identities[side][rule]);
        // Its declarations changed.
        left.pair_by(|side, rule, run| (places[side][rule], kind(side, rule), run));
        left.pair_by(|side, rule, _| (places[side][rule], kind(side, rule)));
        if left.has_both_sides() {
            // Its names have other hashes.
            let stems = contexts(sheets, |head| Some(without_hashes(&head.text)));
            left.pair_by(|side, rule, _| (stems[side][rule], bodies[side][rule]));
            left.pair_by(|side, rule, _| (stems[side][rule], kind(side, rule)));
            // Its conditions changed, or its selector.
            let is_selector = |head: &Head| matches!(head.kind, HeadKind::Selector(_));
            let selectors = contexts(sheets, |head| is_selector(head).then(|| without_hashes(&head.text)));
            left.pair_by(|side, rule, _| (selectors[side][rule], bodies[side][rule]));
            left.pair_by(|side, rule, run| (bodies[side][rule], run));
        }
        Self { pairs: left.finish(), identities }
    }
}

struct Unpaired {
    /// Each rule's index, and which run of differing rules it is in.
    rules: [Vec<(usize, usize)>; 2],
    pairs: Vec<Pair>,
}

impl Unpaired {
    fn of(identities: &[Vec<usize>; 2]) -> Self {
        // Leaving out what only one side has keeps the diff quick when most of a sheet changed.
        let shared = [0, 1].map(|side| {
            let mut other_has = vec![false; identities[0].len() + identities[1].len()];
            identities[1 - side].iter().for_each(|&identity| other_has[identity] = true);
            (0..identities[side].len()).filter(|&rule| other_has[identities[side][rule]]).collect::<Vec<_>>()
        });
        let [old, new] =
            [0, 1].map(|side| Vec::from_iter(shared[side].iter().map(|&rule| identities[side][rule])));
        let mut stays = identities.each_ref().map(|rules| vec![false; rules.len()]);
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                for (side, start) in [old_index, new_index].into_iter().enumerate() {
                    shared[side][start..start + len].iter().for_each(|&rule| stays[side][rule] = true);
                }
            }
        }
        // A run is named by how many rules stay before it.
        let rules = stays.map(|stays| {
            let differing = (0..stays.len()).filter(|&rule| !stays[rule]);
            differing.enumerate().map(|(earlier, rule)| (rule, rule - earlier)).collect()
        });
        Self { rules, pairs: Vec::new() }
    }

    fn has_both_sides(&self) -> bool {
        self.rules.iter().all(|rules| !rules.is_empty())
    }

    /// Pairs rules whose keys are equal, in their order. `key` is given a side, a rule and its run.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize, usize) -> K) {
        let [old, new] = &mut self.rules;
        let mut waiting = HashMap::<K, VecDeque<(usize, usize)>>::new();
        for (rule, run) in old.drain(..) {
            waiting.entry(key(0, rule, run)).or_default().push_back((rule, run));
        }
        new.retain(|&(rule, run)| {
            let partner = waiting.get_mut(&key(1, rule, run)).and_then(VecDeque::pop_front);
            self.pairs.extend(partner.map(|(partner, _)| [Some(partner), Some(rule)]));
            partner.is_none()
        });
        old.extend(waiting.into_values().flatten());
        old.sort_unstable();
    }

    /// In the order of the new sheet, and then what was removed.
    fn finish(mut self) -> Vec<Pair> {
        let [removed, added] = self.rules;
        self.pairs.extend(added.into_iter().map(|(rule, _)| [None, Some(rule)]));
        self.pairs.sort_unstable_by_key(|[_, new]| *new);
        self.pairs.extend(removed.into_iter().map(|(rule, _)| [Some(rule), None]));
        self.pairs
    }
}

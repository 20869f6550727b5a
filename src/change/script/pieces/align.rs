//! Lines up two lists of tokens, in time that grows little faster than their length.

use std::{collections::HashMap, hash::Hash, ops::Range};

use similar::{Algorithm, DiffTag};

use super::shapes::{Shapes, combine};
use crate::change::script::{
    comparison::{NEW, OLD, both},
    program::Token,
};

/// Stretches of the old list and the new that differ. Between two hunks, the lists go in step.
pub type Hunk = [Range<usize>; 2];

/// The most items that Myers's algorithm is given, since it may take the square of their number.
const MOST_FOR_MYERS: usize = 600;
const MOST_SPLITS: usize = 6;

pub fn align(shapes: [&Shapes; 2], tokens: [&[Token]; 2]) -> Vec<Hunk> {
    let outlines = both(|side| tokens[side].iter().map(|&it| shapes[side].outline(it)).collect::<Vec<_>>());
    if let Some(hunks) = changed_strings(tokens, &outlines) {
        return hunks;
    }
    let keys = both(|side| tokens[side].iter().map(|&it| shapes[side].token(it)).collect::<Vec<_>>());
    let refine = |hunks: Vec<Hunk>, keys: &[Vec<u64>; 2]| {
        let mut finer = Vec::new();
        hunks.into_iter().for_each(|hunk| diff(keys, hunk, MOST_SPLITS, &mut finer));
        finer
    };
    refine(refine(changed_statements(tokens, &keys), &keys), &outlines)
}

/// The places of tokens that go in step, outside the hunks. `length` is that of the old list.
pub fn matches(hunks: &[Hunk], length: usize) -> impl Iterator<Item = [usize; 2]> {
    let starts = [[0, 0]].into_iter().chain(hunks.iter().map(|[old, new]| [old.end, new.end]));
    let ends = hunks.iter().map(|[old, _]| old.start).chain([length]);
    starts.zip(ends).flat_map(|([old, new], end)| (old..end).zip(new..).map(|(old, new)| [old, new]))
}

/// The items whose key is found just once on each side, in the old side's order.
pub fn unique_matches<K: Copy + Eq + Hash>(keys: [&[K]; 2]) -> Vec<[usize; 2]> {
    let mut found: HashMap<K, [(usize, usize); 2]> = HashMap::new();
    for side in [OLD, NEW] {
        for (at, &key) in keys[side].iter().enumerate() {
            let (count, place) = &mut found.entry(key).or_default()[side];
            (*count, *place) = (*count + 1, at);
        }
    }
    let unique = |key| match found[key] {
        [(1, old), (1, new)] => Some([old, new]),
        _ => None,
    };
    keys[OLD].iter().filter_map(unique).collect()
}

/// `None` if more than strings differ.
fn changed_strings(tokens: [&[Token]; 2], [old, new]: &[Vec<u64>; 2]) -> Option<Vec<Hunk>> {
    let is_string = |at: usize| tokens.iter().all(|tokens| matches!(tokens[at], Token::String(_)));
    (old.len() == new.len()).then_some(())?;
    let changed = (0..old.len()).filter(|&at| old[at] != new[at]);
    changed.map(|at| is_string(at).then(|| [at..at + 1, at..at + 1])).collect()
}

fn changed_statements(tokens: [&[Token]; 2], keys: &[Vec<u64>; 2]) -> Vec<Hunk> {
    let bounds = tokens.map(|tokens| {
        let starts = (1..tokens.len()).filter(|&at| matches!(tokens[at], Token::Statement(_)));
        [0].into_iter().chain(starts).chain([tokens.len()]).collect::<Vec<_>>()
    });
    let statements = both(|side| {
        let statements = bounds[side].windows(2).map(|ends| &keys[side][ends[0]..ends[1]]);
        statements.map(|keys| combine(keys.iter().copied())).collect::<Vec<_>>()
    });
    let mut hunks = Vec::new();
    diff(&statements, both(|side| 0..statements[side].len()), MOST_SPLITS, &mut hunks);
    hunks
        .iter()
        .map(|hunk| both(|side| bounds[side][hunk[side].start]..bounds[side][hunk[side].end]))
        .collect()
}

/// Patience diff, down to stretches that are short enough for Myers's.
fn diff(keys: &[Vec<u64>; 2], [mut old, mut new]: Hunk, splits: usize, hunks: &mut Vec<Hunk>) {
    while !old.is_empty() && !new.is_empty() && keys[OLD][old.start] == keys[NEW][new.start] {
        (old.start, new.start) = (old.start + 1, new.start + 1);
    }
    while !old.is_empty() && !new.is_empty() && keys[OLD][old.end - 1] == keys[NEW][new.end - 1] {
        (old.end, new.end) = (old.end - 1, new.end - 1);
    }
    let lists = [&keys[OLD][old.clone()], &keys[NEW][new.clone()]];
    if old.len() + new.len() <= MOST_FOR_MYERS {
        let (mut old_at, mut new_at) = (old.start, new.start);
        for operation in similar::capture_diff_slices(Algorithm::Myers, lists[OLD], lists[NEW]) {
            let hunk =
                [old_at..old_at + operation.old_range().len(), new_at..new_at + operation.new_range().len()];
            (old_at, new_at) = (hunk[OLD].end, hunk[NEW].end);
            hunks.extend((operation.tag() != DiffTag::Equal).then_some(hunk));
        }
        return;
    }
    let anchors = if splits == 0 { Vec::new() } else { longest_in_order(&unique_matches(lists)) };
    if anchors.is_empty() {
        return hunks.push([old, new]);
    }
    let mut from = [old.start, new.start];
    for to in anchors.into_iter().map(|[a, b]| [old.start + a, new.start + b]).chain([[old.end, new.end]]) {
        diff(keys, both(|side| from[side]..to[side]), splits - 1, hunks);
        from = to.map(|at| at + 1);
    }
}

/// The most of these matches that are in order on the new side too.
fn longest_in_order(matches: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::new();
    for (index, matched) in matches.iter().enumerate() {
        let length = tails.partition_point(|&tail| matches[tail][NEW] < matched[NEW]);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = backwards.map(|index| matches[index]).collect();
    longest.reverse();
    longest
}

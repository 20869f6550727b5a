//! The pieces of the change that no capture used.

use std::collections::{BTreeMap, BTreeSet};

use super::{confirm::Runs, reuse::BuildPair};
use crate::{
    change::piece::{Piece, Reach},
    model::{
        Digest,
        plan::Plan,
        report::{Report, Unseen},
        side::Side,
    },
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Absent,
    Loaded,
    Used,
}

/// Lists them in the report, and counts the others.
pub fn report(pair: &BuildPair, plan: &Plan, runs: &[Runs], report: &mut Report) {
    let change = pair.change();
    let mut nearest = vec![Nearness::Absent; change.pieces().len()];
    for (side, run) in runs.iter().flat_map(|runs| Side::BOTH.into_iter().zip(runs)) {
        let Some((job, outcome)) = run.as_ref().filter(|_| !nearest.is_empty()) else { continue };
        for (nearest, reach) in nearest.iter_mut().zip(change.reach(side, job, &outcome.footprint)) {
            *nearest = (*nearest).max(match reach {
                Reach::Used => Nearness::Used,
                Reach::Unmet(_) | Reach::Loaded { .. } => Nearness::Loaded,
                Reach::Absent => Nearness::Absent,
            });
        }
    }
    let is_counted = |piece: &Piece| change.is_meant_for_pages(piece) && !plan.included.contains(&piece.file);
    let mut exercised = BTreeSet::new();
    for ((piece, id), nearness) in change.pieces().iter().zip(ids(pair)).zip(nearest) {
        match nearness {
            Nearness::Used => _ = exercised.insert(id),
            Nearness::Absent if !is_counted(piece) => {}
            _ => report.unseen.push(Unseen {
                file: piece.file.clone(),
                kind: format!("{:?}", piece.kind).to_lowercase(),
                label: piece.label.clone(),
                source: pair.source_of(piece),
                id,
            }),
        }
    }
    report.exercised = exercised.len();
    report.unseen_is_incomplete = plan.unseen_is_incomplete;
    if let Some(shard) = &mut report.shard {
        shard.exercised = exercised;
    }
    report.unseen.sort_by(|one, other| one.file.cmp(&other.file));
}

/// Each shard may have built the sides for itself, with other hashes in their names.
fn ids(pair: &BuildPair) -> Vec<Digest> {
    let (mut counts, mut files) = (BTreeMap::new(), BTreeMap::new());
    let id = |piece: &Piece| {
        let file = files.entry(piece.file.clone()).or_insert_with(|| pair.without_hashes(&piece.file));
        let place = Digest::of_value(&(file, &piece.label, piece.positions));
        Digest::of_value(&(place, *counts.entry(place).and_modify(|count| *count += 1).or_insert(0)))
    };
    pair.change().pieces().iter().map(id).collect()
}

/// What one shard exercised is not unseen.
pub fn merge(whole: &mut Report, shards: &[&Report]) {
    let exercised = shards.iter().flat_map(|part| &part.shard).flat_map(|shard| &shard.exercised);
    let mut known = BTreeSet::from_iter(exercised);
    whole.exercised = known.len();
    let unseen = shards.iter().flat_map(|part| &part.unseen).filter(|unseen| known.insert(&unseen.id));
    whole.unseen = unseen.cloned().collect();
    whole.unseen.sort_by(|one, other| one.file.cmp(&other.file));
}

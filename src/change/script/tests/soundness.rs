//! Over generated edits: what carries goes the same way when it is really run, and what doesn't has a piece.

use super::{generated::edited, judge, pair, renames};
use crate::change::script::ScriptChanges;

fn check(seeds: std::ops::Range<u64>) {
    let cases: Vec<_> = seeds.map(edited).collect();
    let verdicts = judge(&cases);
    // Shifted names are no piece, though they show in the text of a function.
    for (apps, _) in cases.iter().zip(&verdicts).filter(|(_, it)| it.outputs_differ && !it.reads_text) {
        let files: Vec<_> = pair(apps).into_iter().map(|pair| pair.map(Some)).collect();
        assert!(!ScriptChanges::between(&files, &renames()).pieces().is_empty(), "no piece in {apps:#?}");
    }
    let carried = verdicts.iter().filter(|verdict| verdict.touch.is_none()).count();
    let differing = verdicts.iter().filter(|verdict| verdict.outputs_differ).count();
    println!("of {}, {carried} carried and {differing} differed", cases.len());
    assert!(carried.min(differing) > cases.len() / 8, "too few of one kind to prove much");
}

#[test]
fn what_carries_goes_the_same_way() {
    check(0..600);
}

#[test]
#[ignore = "takes minutes"]
fn what_carries_goes_the_same_way_over_many_more_edits() {
    (1..40).for_each(|round| check(round * 600..(round + 1) * 600));
}

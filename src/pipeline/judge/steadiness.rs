//! Tells a real difference from noise, by holding a second round against the first.

use super::{captures::problem_lines, effects};
use crate::model::{
    Digest,
    outcome::{Outcome, Problem},
    report::{Check, Status},
    side::Side,
};

/// Whether two outcomes of one job show the same.
pub fn agree(first: &Outcome, second: &Outcome) -> bool {
    shown(first) == shown(second)
}

/// Covers all of an outcome that results are made from.
pub fn shown(outcome: &Outcome) -> Digest {
    let Outcome { captures, later_problems, unavailable, stop, footprint, .. } = outcome;
    let effects =
        Vec::from_iter((0..=captures.len()).map(|index| effects::entries(footprint, index, |_| false)));
    let plain =
        |problems: &[Problem]| problem_lines(&Vec::from_iter(problems.iter().map(Problem::without_hashes)));
    let captures = Vec::from_iter(
        captures.iter().map(|one| (one.pixels_digest(), one.compared_dom(), plain(&one.problems))),
    );
    let end = stop.as_ref().map(|stop| (stop.step, stop.kind));
    Digest::of_value(&(captures, effects, plain(later_problems), unavailable, end))
}

/// Makes each check unstable that came out otherwise in the second round.
/// Gives the index of each, with the side that disagrees with itself.
pub fn reconcile(checks: &mut Vec<Check>, mut second: Vec<Check>) -> Vec<(usize, Side)> {
    let mut unstable = Vec::new();
    for (index, check) in checks.iter_mut().enumerate() {
        let twin = second.iter().position(|other| (&other.name, other.layer) == (&check.name, check.layer));
        let twin = twin.map(|position| second.remove(position));
        let same = |twin: &Check| twin.status == check.status && digests(twin) == digests(check);
        if check.status != Status::Unstable && !twin.as_ref().is_some_and(same) {
            let side = match &twin {
                Some(twin) if twin.candidate == check.candidate && twin.reference != check.reference => {
                    Side::Reference
                }
                _ => Side::Candidate,
            };
            let reason = disagreement(side, Some(check), twin.as_ref());
            mark(check, reason);
            unstable.push((index, side));
        }
    }
    for mut check in second.into_iter().filter(|check| check.status != Status::Pass) {
        let reason = disagreement(Side::Candidate, None, Some(&check));
        mark(&mut check, reason);
        unstable.push((checks.len(), Side::Candidate));
        checks.push(check);
    }
    unstable
}

fn digests(check: &Check) -> [Option<Digest>; 2] {
    [check.reference, check.candidate]
}

fn mark(check: &mut Check, reason: String) {
    check.status = Status::Unstable;
    check.reason = reason;
    check.acceptable = false;
    check.declared = false;
}

fn disagreement(side: Side, first: Option<&Check>, second: Option<&Check>) -> String {
    let [first, second] = [first, second].map(|check| match check {
        Some(check) if check.status != Status::Pass => check.reason.as_str(),
        _ => "passed",
    });
    format!("the {} differs from itself (first: {first}; then: {second})", side)
}

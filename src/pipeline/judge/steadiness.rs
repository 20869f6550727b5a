//! Tells a real difference from noise, by holding a second round against the first.

use crate::model::{
    Digest,
    outcome::{Capture, Outcome},
    report::{Check, Layer, Status},
    side::Side,
};

/// Whether two outcomes of one job show the same.
pub fn agree(first: &Outcome, second: &Outcome) -> bool {
    let seen = |capture: &Capture| (capture.pixels_digest(), capture.dom, capture.problems.clone());
    let end = |outcome: &Outcome| outcome.stop.as_ref().map(|stop| (stop.step, stop.kind));
    first.captures.iter().map(seen).eq(second.captures.iter().map(seen))
        && first.later_problems == second.later_problems
        && first.unavailable == second.unavailable
        && end(first) == end(second)
}

/// Whether a check failed on something that this side showed, which a second capture can confirm.
pub fn doubts(check: &Check, side: Side) -> bool {
    check.status == Status::Fail
        && matches!(check.layer, Layer::Pixels | Layer::Dom | Layer::Errors)
        && digests(check)[side].is_some()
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

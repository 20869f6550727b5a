//! The choices in comparing one task, as pure functions: what to share, what to capture again, what to keep.
//!
//! None of them lets the cache change a verdict. An outcome counts the same wherever it came from.

use crate::{
    model::{
        outcome::Outcome,
        report::{Check, Layer, Status},
        side::Side,
    },
    pipeline::{
        judge::{is_failure, steadiness},
        reuse::Record,
    },
};

/// One side's first outcome.
pub struct First {
    pub record: Record,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Captured,
    Cache,
    OtherSide,
    /// From another build, whose differences it never met.
    Carried,
}

/// What becomes of a side's record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Leave,
    Save {
        confirmed: bool,
    },
    /// It didn't repeat.
    Withdraw,
}

/// Sides with the same inputs are judged by one outcome, whether one was captured or two. Says whether
/// there were two, and they differed.
pub fn share_reference(firsts: &mut [Option<First>; 2]) -> bool {
    let [Some(reference), Some(candidate)] = firsts else { return false };
    let differs = !steadiness::agree(&reference.record.outcome, &candidate.record.outcome);
    if differs {
        candidate.record = reference.record.clone();
    }
    differs
}

/// A failure counts only once the side has shown it twice. Naming the causes of changed pixels takes a
/// second capture too.
pub fn needs_second_capture(side: Side, first: &First, checks: &[Check], has_areas_to_explain: bool) -> bool {
    let mut failures = checks.iter().filter(|check| check.status == Status::Fail);
    let is_doubted = failures.any(|check| rests_on(check, side, &first.record.outcome));
    is_doubted && (!first.record.confirmed || has_areas_to_explain)
}

/// Whether a failed check could have gone otherwise, had this side shown something else.
fn rests_on(check: &Check, side: Side, outcome: &Outcome) -> bool {
    let is_step = matches!(check.layer, Layer::Behaviour | Layer::Readback);
    // A capture counts as added, or an explored state as lost, where one side failed on the way to it.
    let failed_on_the_way = check.acceptable && outcome.stop.as_ref().is_some_and(is_failure);
    match side {
        Side::Candidate => check.candidate.is_some() || is_step || failed_on_the_way,
        Side::Reference => check.reference.is_some() || failed_on_the_way,
    }
}

pub fn storage(First { record, origin }: &First, second: Option<&Outcome>) -> Storage {
    if second.is_some_and(|second| !steadiness::agree(&record.outcome, second)) {
        return Storage::Withdraw;
    }
    let confirmed = record.confirmed || second.is_some();
    let is_news = *origin != Origin::Cache || confirmed != record.confirmed;
    if is_news && record.is_worth_keeping(confirmed) { Storage::Save { confirmed } } else { Storage::Leave }
}

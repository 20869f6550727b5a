//! Compares the captures of the two sides, in three layers each.

use super::{AFTER_LAST_CAPTURE, Case, Round, is_failure};
use crate::model::{
    Digest,
    outcome::{Capture, Outcome, Problem, Stop, StopKind},
    report::{Check, Layer, Status},
    step::Action,
};

/// What became of one capture step on one side.
#[derive(Clone, Copy)]
enum Fate<'a> {
    Taken(&'a Capture),
    /// The side has no such page, or has it as unavailable.
    Absent,
    Stopped(&'a Stop),
    /// The worker left it out and gave no reason.
    Lost,
}

impl<'a> Fate<'a> {
    fn of(outcome: Option<&'a Outcome>, step: usize, name: &str) -> Self {
        let Some(outcome) = outcome else { return Self::Absent };
        match (outcome.capture(name), &outcome.stop) {
            (Some(capture), _) => Self::Taken(capture),
            _ if outcome.unavailable.contains(&step) => Self::Absent,
            (None, Some(stop)) => Self::Stopped(stop),
            (None, None) => Self::Lost,
        }
    }

    fn capture(self) -> Option<&'a Capture> {
        if let Self::Taken(capture) = self { Some(capture) } else { None }
    }
}

pub fn judge(case: Case, round: Round) -> Vec<Check> {
    let mut checks = Vec::new();
    for (step, name) in case.captures() {
        let fates = round.map(|outcome| Fate::of(outcome, step, name));
        let captures = fates.map(Fate::capture);
        for check in case.layers(name) {
            let sides = captures.map(|capture| Some(digests(capture?, check.layer)));
            checks.push(decide(case, step, fates, with_digests(check, sides)));
        }
    }
    checks.extend(later_problems(case, round));
    checks
}

fn decide(case: Case, step: usize, fates: [Fate; 2], check: Check) -> Check {
    let not_run = |check, reason, declared| Check { status: Status::NotRun, reason, declared, ..check };
    if let Some((status, reason)) = case.scenario.explored.and_then(|_| explored_fate(case, fates)) {
        return if status == Status::Fail { differs(check, reason) } else { not_run(check, reason, true) };
    }
    match fates {
        [Fate::Taken(reference), Fate::Taken(candidate)] => match shows_nothing(reference, candidate) {
            Some(reason) if case.scenario.explored.is_none() => not_run(check, reason, false),
            Some(_) if check.reference == check.candidate => {
                not_run(check, "it ends on a blank page or an error page, on both sides".into(), true)
            }
            _ => compared(check),
        },
        [Fate::Lost, _] | [_, Fate::Lost] => not_run(check, "the capture was not taken".into(), false),
        [_, Fate::Stopped(stop)] => {
            not_run(check, format!("the candidate {}", case.describe(stop)), case.allows(stop))
        }
        [Fate::Stopped(stop), Fate::Taken(_)] if is_failure(stop) => {
            differs(check, format!("added: the reference {}", case.describe(stop)))
        }
        [Fate::Stopped(stop), Fate::Taken(_)] => {
            not_run(check, format!("the reference {}", case.describe(stop)), case.allows(stop))
        }
        [Fate::Absent, Fate::Taken(_)] => differs(check, "added: only the candidate has it".into()),
        [Fate::Taken(_) | Fate::Stopped(_), Fate::Absent] => {
            let reference = check.reference.or_else(|| Some(Digest::of_value(&case.scenario.steps)));
            differs(Check { reference, ..check }, "removed: only the reference has it".into())
        }
        [Fate::Absent, Fate::Absent] => {
            not_run(check, super::journey::unavailable(&case.scenario.steps[step]), true)
        }
    }
}

/// What becomes of an explored state that a side didn't get to, or that shows nothing. Nobody asked for the
/// state, so that fails only if the sides differ in it.
fn explored_fate(case: Case, fates: [Fate; 2]) -> Option<(Status, String)> {
    let gave_up = |stop: &Stop| is_failure(stop) || stop.kind == StopKind::Unsupported;
    // These only look, and their targets may have no name that both sides know.
    let only_looks = |stop: &Stop| {
        let action = case.scenario.steps.get(stop.step).map(|step| &step.action);
        stop.kind == StopKind::Unsupported
            || matches!(action, Some(Action::Hover { .. } | Action::Focus { .. } | Action::MouseDown { .. }))
    };
    let unreached =
        |sides, stop: &Stop| Some((Status::NotRun, format!("not reached on {sides}: {}", stop.reason)));
    let one_sided = |side, other, stop: &Stop| {
        if only_looks(stop) {
            return unreached(other, stop);
        }
        Some((Status::Fail, format!("this can be done only on the {side}: on {other}, {}", stop.reason)))
    };
    let last_action = case.scenario.steps.iter().rev().nth(1).map(|step| &step.action);
    let only_opens_a_page = matches!(last_action, Some(Action::Goto { .. }));
    match fates {
        [Fate::Stopped(old), Fate::Stopped(new)] if gave_up(old) && gave_up(new) => {
            unreached("either side", new)
        }
        [Fate::Taken(_), Fate::Stopped(stop)] if gave_up(stop) => {
            one_sided("reference", "the candidate", stop)
        }
        [Fate::Stopped(stop), Fate::Taken(_)] if gave_up(stop) => {
            one_sided("candidate", "the reference", stop)
        }
        // An action that ends on an error page may have thrown on its way, so that is compared.
        [Fate::Taken(old), Fate::Taken(new)] if only_opens_a_page => {
            let status = new.http_error.filter(|_| old.http_error == new.http_error)?;
            Some((Status::NotRun, format!("a dead link: it gives HTTP {status} on both sides")))
        }
        _ => None,
    }
}

fn compared(check: Check) -> Check {
    if check.reference == check.candidate {
        return Check { status: Status::Pass, ..check };
    }
    let reason = match check.layer {
        Layer::Pixels => "the pixels differ",
        Layer::Dom => "the DOM differs",
        _ => "the errors differ",
    };
    differs(check, reason.into())
}

fn differs(check: Check, reason: String) -> Check {
    Check { status: Status::Fail, reason, acceptable: true, ..check }
}

/// Two empty pages or two error pages are alike without showing that the app is.
fn shows_nothing(reference: &Capture, candidate: &Capture) -> Option<String> {
    const EXPECT_STATUS: &str = "If that is meant, give the goto step a `status`";
    match (reference.http_error, candidate.http_error) {
        (Some(old), Some(new)) if old == new => {
            Some(format!("the page's address gives HTTP {new} on both sides. {EXPECT_STATUS}"))
        }
        (Some(old), Some(new)) => Some(format!(
            "the page's address gives HTTP {old} on the reference and HTTP {new} on the candidate. \
             {EXPECT_STATUS}"
        )),
        (None, None) if reference.blank && candidate.blank => Some(
            "the page is blank on both sides. Check its errors and `[serve] base`; if it is meant to be \
             blank, give the capture step `blank = true`"
                .into(),
        ),
        _ => None,
    }
}

/// A journey's problems are all judged on the candidate alone, these among them.
fn later_problems(case: Case, round: Round) -> Option<Check> {
    let [reference, candidate] = [round[0]?, round[1]?];
    let quiet = candidate.later_problems.is_empty()
        && (reference.later_problems.is_empty() || reference.stop.is_some());
    if quiet || candidate.stop.is_some() || case.scenario.is_journey() {
        return None;
    }
    let sides = [reference, candidate].map(|outcome| Some(digests_of_problems(&outcome.later_problems)));
    let check = with_digests(case.check(AFTER_LAST_CAPTURE, Layer::Errors), sides);
    Some(match reference.stop.as_ref().filter(|stop| !is_failure(stop)) {
        Some(stop) => Check { reason: format!("the reference {}", case.describe(stop)), ..check },
        None => compared(check),
    })
}

/// One side's part in a layer.
#[derive(Clone, Copy)]
struct Digests {
    compared: Digest,
    exact: Digest,
}

fn digests(capture: &Capture, layer: Layer) -> Digests {
    match layer {
        Layer::Pixels => Digests { compared: capture.pixels_digest(), exact: capture.pixels_digest() },
        Layer::Dom => Digests { compared: capture.compared_dom(), exact: capture.dom },
        _ => digests_of_problems(&capture.problems),
    }
}

fn digests_of_problems(problems: &[Problem]) -> Digests {
    let plain = Vec::from_iter(problems.iter().map(Problem::without_hashes));
    Digests { compared: Digest::of(problem_lines(&plain)), exact: Digest::of(problem_lines(problems)) }
}

fn with_digests(check: Check, sides: [Option<Digests>; 2]) -> Check {
    let [reference, candidate] = sides.map(|side| Some(side?.compared));
    let exact = sides.map(|side| Some(side?.exact));
    Check { reference, candidate, exact: (exact != [reference, candidate]).then_some(exact), ..check }
}

/// Problems as text, one a line, in an order that doesn't depend on when they came.
pub fn problem_lines<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> String {
    let mut lines: Vec<_> = problems.into_iter().map(|problem| format!("{problem}\n")).collect();
    lines.sort();
    lines.concat()
}

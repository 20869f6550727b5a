use super::decide::{Origin::*, Storage::*, *};
use crate::{
    model::{
        Digest,
        footprint::{Exchange, Noted},
        gap::{Gap, GapKind},
        outcome::{Capture, Outcome, StopKind},
        plan::NamedProfile,
        side::Side,
    },
    pipeline::{
        judge::{
            Case,
            tests::{capture, scenario, stopped, took},
        },
        reuse::Record,
    },
};

fn page(pixels: &str) -> Outcome {
    took([capture("a", pixels)])
}

fn first(outcome: &Outcome, origin: Origin, confirmed: bool) -> First {
    First { record: Record { outcome: outcome.clone(), confirmed, ..Record::default() }, origin }
}

#[test]
fn each_side_that_a_failure_rests_on_is_captured_again() {
    let (x, y) = (page("x"), page("y"));
    let (failed, hung) = (stopped(took([]), 0, StopKind::Behaviour), stopped(took([]), 0, StopKind::NotRun));
    let case = Case { scenario: &scenario(&["click", "a"]), profile: &NamedProfile::default() };
    for (what, round, confirmed, has_areas, expected) in [
        ("alike", [&x, &x], false, false, [false, false]),
        ("changed", [&x, &y], false, true, [true, true]),
        ("confirmed and explained before", [&x, &y], true, false, [false, false]),
        ("confirmed, but not explained", [&x, &y], true, true, [true, true]),
        ("the candidate's step failed", [&x, &failed], false, false, [false, true]),
        ("the reference's step failed", [&failed, &x], false, false, [true, true]),
        ("both steps failed", [&failed, &failed], false, false, [false, true]),
        ("the candidate hung", [&x, &hung], false, false, [false, false]),
    ] {
        let checks = case.judge(round.map(Some));
        let wanted =
            |side| needs_second_capture(side, &first(round[side], Captured, confirmed), &checks, has_areas);
        assert_eq!(Side::BOTH.map(wanted), expected, "{what}");
    }
}

#[test]
fn only_what_would_repeat_is_kept() {
    let (x, y) = (page("x"), page("y"));
    let blank = took([Capture { blank: true, ..capture("a", "x") }]);
    let failed = stopped(x.clone(), 1, StopKind::Behaviour);
    let mut late = x.clone();
    late.footprint.gaps.push(Noted { capture: 0, what: Gap::new(GapKind::EndlessStream, "") });
    for (what, outcome, origin, confirmed, second, expected) in [
        ("new", &x, Captured, false, None, Save { confirmed: false }),
        ("shared", &x, OtherSide, false, None, Save { confirmed: false }),
        ("known", &x, Cache, false, None, Leave),
        ("repeated", &x, Cache, false, Some(&x), Save { confirmed: true }),
        ("repeated once more", &x, Cache, true, Some(&x), Leave),
        ("contradicted", &x, Cache, true, Some(&y), Withdraw),
        ("blank once", &blank, Captured, false, None, Leave),
        ("blank twice", &blank, Captured, false, Some(&blank), Save { confirmed: true }),
        ("failed twice", &failed, Captured, false, Some(&failed), Leave),
        ("failed once", &failed, Captured, false, Some(&x), Withdraw),
        ("out of time", &late, Captured, false, None, Leave),
    ] {
        assert_eq!(storage(&first(outcome, origin, confirmed), second), expected, "{what}");
    }
}

#[test]
fn sides_with_the_same_inputs_are_judged_by_one_outcome() {
    for (other, is_noisy) in [("x", false), ("y", true)] {
        let mut firsts = ["x", other].map(|pixels| Some(first(&page(pixels), Captured, false)));
        assert_eq!(share_reference(&mut firsts), is_noisy);
        assert_eq!(firsts.map(|first| first.unwrap().record.outcome), [page("x"), page("x")]);
    }
}

#[test]
fn an_outcome_holds_while_each_file_that_it_found_or_missed_is_the_same() {
    let (old, new) = (Digest::of("old"), Digest::of("new"));
    let mut outcome = page("x");
    let lookups = [("found".into(), Some(old)), ("missed".into(), None)].into();
    outcome.footprint.exchanges.push(Exchange { lookups, ..Exchange::default() });
    let holds = |outcome: &Outcome, files: &[(&str, Digest)]| {
        first(outcome, Cache, false)
            .record
            .holds_for(&files.iter().map(|(path, digest)| (path.to_string(), *digest)).collect())
    };
    assert!(holds(&outcome, &[("found", old), ("other", new)]));
    for files in [&[("found", new)][..], &[], &[("found", old), ("missed", new)]] {
        assert!(!holds(&outcome, files), "{files:?}");
    }
    assert!(!holds(&stopped(outcome, 0, StopKind::NotRun), &[("found", old)]));
}

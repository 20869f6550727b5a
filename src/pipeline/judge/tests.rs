use super::{steadiness::reconcile, *};
use crate::model::{
    footprint::Noted,
    gap::Gap,
    outcome::{Capture, Problem, Shot},
    plan::{Excuse, Excused},
    report::{Report, Verdict},
    side::Side,
    step::{Area, Expectation, Readback, RequestPattern, Step},
};

/// Steps by their labels: `expect` and `readback` assert, `click` acts, and the rest capture.
pub fn scenario(labels: &[&str]) -> Scenario {
    let step = |label: &&str| {
        let action = match *label {
            "expect" => Action::Expect(Expectation::default()),
            "readback" => Action::Readback(Readback::default()),
            "click" => Action::MouseUp,
            name => Action::Capture { name: name.into(), area: Area::Page, blank: false },
        };
        Step::new(*label, action)
    };
    Scenario { name: "s".into(), steps: labels.iter().map(step).collect(), ..Scenario::default() }
}

pub fn capture(name: &str, pixels: &str) -> Capture {
    let pixels = Digest::of(pixels);
    Capture {
        name: name.into(),
        shots: vec![Shot { label: "v".into(), png: pixels, pixels, width: 1, height: 1, elements: vec![] }],
        dom: Digest::of("dom"),
        meaning: None,
        problems: vec![],
        blank: false,
        http_error: None,
    }
}

pub fn took(captures: impl Into<Vec<Capture>>) -> Outcome {
    Outcome { captures: captures.into(), ..Outcome::default() }
}

pub fn stopped(outcome: Outcome, step: usize, kind: StopKind) -> Outcome {
    let stop = Stop { step, kind, reason: "because".into(), screenshot: None, log: String::new() };
    Outcome { stop: Some(stop), ..outcome }
}

fn conflict() -> Problem {
    Problem::Http { method: "PUT".into(), address: "/notes/1".into(), status: 409 }
}

fn judged(scenario: &Scenario, round: Round) -> Vec<Check> {
    Case { scenario, profile: &NamedProfile::default() }.judge(round)
}

/// `name layer status` of each check that didn't pass.
fn faults(checks: &[Check]) -> Vec<String> {
    let faulty = checks.iter().filter(|check| check.status != Status::Pass);
    faulty.map(|check| format!("{} {} {}", check.name, check.layer, check.status)).collect()
}

fn all_layers(name: &str, status: &str) -> Vec<String> {
    ["pixels", "dom", "errors"].map(|layer| format!("{name} {layer} {status}")).into()
}

fn verdict(results: Vec<Check>) -> Verdict {
    Report { results, ..Report::default() }.judge()
}

#[test]
fn each_layer_fails_for_its_own_reason() {
    let old = capture("a", "x");
    for (new, expected) in [
        (old.clone(), vec![]),
        (capture("a", "y"), vec!["a pixels fail"]),
        (Capture { dom: Digest::of("other"), ..old.clone() }, vec!["a dom fail"]),
        (Capture { problems: vec![conflict()], ..old.clone() }, vec!["a errors fail"]),
    ] {
        let checks = judged(&scenario(&["a"]), [Some(&took([old.clone()])), Some(&took([new]))]);
        assert_eq!(checks.len(), 3);
        assert_eq!(faults(&checks), expected);
    }
}

#[test]
fn a_page_of_one_side_is_added_or_removed() {
    let page = took([capture("a", "x")]);
    for (round, word) in [([None, Some(&page)], "added"), ([Some(&page), None], "removed")] {
        let checks = judged(&scenario(&["a"]), round);
        assert_eq!(faults(&checks), all_layers("a", "fail"));
        assert!(checks.iter().all(|check| check.reason.starts_with(word) && check.acceptable));
    }
}

#[test]
fn two_empty_or_error_pages_are_not_a_pass_and_one_is_a_change() {
    let good = took([capture("a", "x")]);
    let blank = Capture { blank: true, ..capture("a", "white") };
    let missing = Capture { http_error: Some(404), ..capture("a", "not found") };
    for bad in [took([blank]), took([missing])] {
        let both = judged(&scenario(&["a"]), [Some(&bad), Some(&bad)]);
        assert_eq!(faults(&both), all_layers("a", "not-run"));
        assert_eq!(verdict(judged(&scenario(&["a"]), [Some(&good), Some(&bad)])), Verdict::Fail);
    }
}

#[test]
fn a_stop_means_what_its_side_and_kind_say() {
    let steps = scenario(&["a", "click", "b"]);
    let whole = took([capture("a", "x"), capture("b", "x")]);
    let half = |kind| stopped(took([capture("a", "x")]), 1, kind);
    let with_step = |status| [all_layers("b", "not-run"), vec![format!("click behaviour {status}")]].concat();

    let blocked = half(StopKind::Behaviour);
    assert_eq!(faults(&judged(&steps, [Some(&whole), Some(&blocked)])), with_step("fail"));
    assert_eq!(faults(&judged(&steps, [Some(&blocked), Some(&blocked)])), with_step("fail"));
    assert_eq!(faults(&judged(&steps, [Some(&blocked), Some(&whole)])), all_layers("b", "fail"));

    let hung = half(StopKind::NotRun);
    assert_eq!(faults(&judged(&steps, [Some(&whole), Some(&hung)])), with_step("not-run"));
    assert_eq!(faults(&judged(&steps, [Some(&hung), Some(&whole)])), all_layers("b", "not-run"));
}

#[test]
fn an_explored_state_fails_only_where_the_sides_differ_and_a_dead_link_never() {
    let explored = Some(crate::model::job::Explored { first_step: 0, blocks_server: false });
    let by_action = Scenario { explored, ..scenario(&["click", "a"]) };
    let mut by_link = by_action.clone();
    by_link.steps[0].action = Action::Goto { url: "/gone".into(), status: None };
    let error_page = |pixels| took([Capture { http_error: Some(404), ..capture("a", pixels) }]);
    let (fine, blocked) = (took([capture("a", "x")]), stopped(took([]), 0, StopKind::Behaviour));
    let passing = || judged(&by_action, [Some(&fine); 2]);
    for (scenario, old, new, expected) in [
        (&by_link, &error_page("x"), &error_page("y"), Verdict::Pass),
        (&by_action, &error_page("x"), &error_page("x"), Verdict::Pass),
        (&by_action, &error_page("x"), &error_page("y"), Verdict::Fail),
        (&by_action, &blocked, &blocked, Verdict::Pass),
        (&by_action, &fine, &blocked, Verdict::Fail),
        (&by_action, &blocked, &fine, Verdict::Fail),
    ] {
        assert_eq!(verdict([passing(), judged(scenario, [Some(old), Some(new)])].concat()), expected);
    }
}

#[test]
fn a_capture_that_went_missing_is_never_a_pass() {
    let checks = judged(&scenario(&["a"]), [Some(&took([])), Some(&took([]))]);
    assert_eq!(verdict(checks), Verdict::Incomplete);
}

#[test]
fn an_unsupported_step_is_incomplete_until_it_is_declared() {
    let mut steps = scenario(&["a", "click", "b"]);
    let outcome = stopped(took([capture("a", "x")]), 1, StopKind::Unsupported);
    assert_eq!(verdict(judged(&steps, [Some(&outcome); 2])), Verdict::Incomplete);
    steps.gaps.push("unsupported-step".into());
    assert_eq!(verdict(judged(&steps, [Some(&outcome); 2])), Verdict::Pass);
}

#[test]
fn a_problem_after_the_last_capture_is_compared() {
    let quiet = took([capture("a", "x")]);
    let loud = Outcome { later_problems: vec![conflict()], ..quiet.clone() };
    let steps = scenario(&["a", "click"]);
    assert_eq!(faults(&judged(&steps, [Some(&quiet), Some(&loud)])), ["after the last capture errors fail"]);
    assert_eq!(verdict(judged(&steps, [Some(&loud); 2])), Verdict::Pass);
    for (kind, expected) in [(StopKind::Behaviour, Verdict::Fail), (StopKind::NotRun, Verdict::Incomplete)] {
        let reference = stopped(quiet.clone(), 1, kind);
        assert_eq!(verdict(judged(&steps, [Some(&reference), Some(&loud)])), expected);
    }
}

#[test]
fn a_journey_has_a_result_for_each_assertion() {
    let outcome = stopped(took([]), 2, StopKind::Readback);
    let checks = judged(&scenario(&["click", "expect", "readback", "expect"]), [None, Some(&outcome)]);
    assert_eq!((checks[0].name.as_str(), checks[0].status), ("expect", Status::Pass));
    assert_eq!(
        faults(&checks),
        ["readback readback fail", "expect (2) behaviour not-run", "journey errors not-run"]
    );
    assert!(checks.iter().all(|check| !check.acceptable));
}

#[test]
fn an_excuse_must_be_used_exactly() {
    let mut journey = scenario(&["expect"]);
    let with = |journey: &Scenario, later_problems| {
        verdict(judged(journey, [None, Some(&Outcome { later_problems, ..Outcome::default() })]))
    };
    assert_eq!(with(&journey, vec![conflict()]), Verdict::Fail);
    let request = RequestPattern { url: "/notes/*".into(), method: None };
    for covers in [Excused::Status { request, status: 409 }, Excused::Message("409: PUT".into())] {
        journey.excuses = vec![Excuse { covers, count: 1 }];
        let verdicts = [0, 1, 2].map(|count| with(&journey, vec![conflict(); count]));
        assert_eq!(verdicts, [Verdict::Fail, Verdict::Pass, Verdict::Fail]);
        let other = Problem::Http { method: "PUT".into(), address: "/notes/1".into(), status: 500 };
        assert_eq!(with(&journey, vec![conflict(), other]), Verdict::Fail);
    }
}

#[test]
fn an_unavailable_step_is_named_and_declared() {
    let outcome = Outcome { unavailable: vec![0], ..took([]) };
    let checks = judged(&scenario(&["click", "expect"]), [None, Some(&outcome)]);
    assert_eq!(faults(&checks), ["click behaviour not-run"]);
    assert_eq!(verdict(checks), Verdict::Pass);
}

#[test]
fn a_missing_engine_is_declared_only_by_an_optional_profile() {
    for optional in [false, true] {
        let profile = NamedProfile { optional, ..NamedProfile::default() };
        let checks = Case { scenario: &scenario(&["a", "expect"]), profile: &profile }.without_engine("gone");
        assert_eq!(checks.len(), 4);
        assert!(checks.iter().all(|check| check.status == Status::NotRun && check.declared == optional));
    }
}

#[test]
fn what_the_candidate_stops_checking_is_removed() {
    let case = Case { scenario: &scenario(&["a", "b", "expect"]), profile: &NamedProfile::default() };
    assert_eq!(case.dropped(Some(case.scenario)), []);
    assert_eq!(faults(&case.dropped(Some(&scenario(&["a", "expect"])))), all_layers("b", "fail"));
    assert_eq!(faults(&case.dropped(Some(&scenario(&["a", "b"])))), ["journey behaviour fail"]);
    assert_eq!(case.dropped(None).len(), 7);
}

#[test]
fn a_gap_on_either_side_counts_until_it_is_declared() {
    let gap = Gap { kind: GapKind::EndlessScroll, detail: "main".into() };
    let mut endless = took([capture("a", "x")]);
    endless.footprint.gaps.push(Noted { capture: 0, what: gap });
    let round = [Some(&endless), Some(&took([capture("a", "x")]))];
    for (gaps, expected) in [(vec![], Verdict::Incomplete), (vec!["endless-scroll".into()], Verdict::Pass)] {
        let profile = NamedProfile { gaps, ..NamedProfile::default() };
        let case = Case { scenario: &scenario(&["a"]), profile: &profile };
        let mut report = Report { results: case.judge(round), ..Report::default() };
        notes::add(&mut report, case, round);
        assert_eq!(report.judge(), expected);
    }
}

#[test]
fn a_second_round_confirms_or_unsettles_and_never_passes() {
    let steps = scenario(&["a"]);
    let [x, y, z] = ["x", "y", "z"].map(|pixels| took([capture("a", pixels)]));
    for (again, status, sides) in [
        ([&x, &y], "fail", vec![]),
        ([&x, &x], "unstable", vec![(0, Side::Candidate)]),
        ([&y, &y], "unstable", vec![(0, Side::Reference)]),
        ([&x, &z], "unstable", vec![(0, Side::Candidate)]),
    ] {
        let mut checks = judged(&steps, [Some(&x), Some(&y)]);
        assert_eq!(reconcile(&mut checks, judged(&steps, again.map(Some))), sides);
        assert_eq!(faults(&checks), [format!("a pixels {status}")]);
        assert_eq!(checks[0].acceptable, status == "fail");
    }
}

#[test]
fn a_step_that_fails_only_the_second_time_is_unstable() {
    let steps = scenario(&["a", "click"]);
    let page = took([capture("a", "x")]);
    let mut checks = judged(&steps, [Some(&page); 2]);
    let blocked = stopped(page.clone(), 1, StopKind::Behaviour);
    reconcile(&mut checks, judged(&steps, [Some(&page), Some(&blocked)]));
    assert_eq!(faults(&checks), ["click behaviour unstable"]);
}

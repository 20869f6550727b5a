use parity::{
    model::report::{Layer, Report, RunKind, Status},
    report::Acceptances,
};

use super::fixture::Fixture;
use crate::support::Project;

const RUN: [&str; 4] = ["--base-build", "old", "--candidate-build", "new"];

#[test]
fn an_accepted_difference_passes_until_it_changes_again() {
    let project = Project::new();
    project
        .write("old/é #1.html", "<p>Save")
        .write("new/é #1.html", "<p>Send")
        .write("new/added.html", "<p>New");
    project.parity(&RUN).exits(1).says("parity accept");
    project.parity(&["accept"]).exits(0).says("Accepted 5 differences");
    assert_eq!(project.parity(&RUN).exits(0).with_status("accepted").len(), 5);
    project.parity(&["accept"]).exits(0).says("nothing new");

    project.write("new/é #1.html", "<p lang=en>Send");
    assert_eq!(project.parity(&RUN).exits(1).with_status("fail"), ["é #1.html/desktop/page/dom"]);

    project.write("new/é #1.html", "<p>Save");
    project.parity(&RUN).exits(0).says("2 stale lines");
    project.parity(&["accept"]).exits(0).says("dropped 2 stale lines");
    assert!(!project.read("parity.accepted").contains("é #1"));
}

/// A report in which each of these scenarios has this status, and can be accepted if it fails.
fn report_of(project: &Project, scenarios: &[(&str, Status)], adjust: fn(&mut Report)) -> Report {
    let mut fixture = Fixture::new();
    for (scenario, status) in scenarios {
        let reason = if *status == Status::Pass { "" } else { "differs" };
        fixture.check(scenario, "page", Layer::Dom, *status, reason).acceptable = *status == Status::Fail;
    }
    adjust(&mut fixture.report);
    fixture.write(&project.path(".parity/report"))
}

fn accepted(project: &Project) -> Vec<String> {
    let file = project.read("parity.accepted");
    file.lines().filter_map(|line| Some(line.strip_prefix("[\"")?.split('"').next()?.to_owned())).collect()
}

#[test]
fn only_what_a_run_settled_is_dropped() {
    let project = Project::new();
    report_of(&project, &["gone", "mended", "shaky", "unreached"].map(|name| (name, Status::Fail)), |_| ());
    project.parity(&["accept"]).exits(0);

    let later = [("mended", Status::Pass), ("shaky", Status::Unstable), ("unreached", Status::NotRun)];
    report_of(&project, &later, |report| report.partial = true);
    project.parity(&["accept"]).exits(0);
    assert_eq!(accepted(&project), ["gone", "shaky", "unreached"]);

    report_of(&project, &later, |_| ());
    project.parity(&["accept"]).exits(0);
    assert_eq!(accepted(&project), ["shaky", "unreached"]);
}

#[test]
fn accepts_only_what_is_selected_and_is_a_difference() {
    let project = Project::new();
    let scenarios = [
        ("a [1]", Status::Fail),
        ("b", Status::Fail),
        ("journey", Status::Fail),
        ("shaky", Status::Unstable),
    ];
    report_of(&project, &scenarios, |report| report.results[2].acceptable = false);
    project.parity(&["accept", "--only", "typo"]).exits(2).says("no result");
    project.parity(&["accept", "--only", "a [1]"]).exits(0);
    assert_eq!(accepted(&project), ["a [1]"]);
    project.parity(&["accept"]).exits(0).says("2 results can't be accepted");
    assert_eq!(accepted(&project), ["a [1]", "b"]);

    report_of(&project, &scenarios, |report| report.kind = RunKind::Verify);
    project.parity(&["accept"]).exits(2).says("not one of `parity run`");
}

#[test]
fn the_file_survives_an_editor_and_names_a_line_that_does_not() {
    let project = Project::new();
    let mut report = report_of(&project, &[("line\nbreak \"#", Status::Fail)], |_| ());
    project.parity(&["accept"]).exits(0);
    let clean = project.read("parity.accepted");
    Acceptances::parse(&format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n"))).unwrap().apply(&mut report);
    assert_eq!(report.results[0].status, Status::Accepted);

    for (text, cause) in [
        (format!("{clean}<<<<<<< HEAD\n"), "parity.accepted:5: this is a merge conflict"),
        (format!("{clean}[\"half\"]\n"), "parity.accepted:5: this line is not an acceptance"),
        (clean.replace("version 1", "version 2"), "parity.accepted:3: expected `version 1`"),
    ] {
        project.write("parity.accepted", &text).parity(&["accept"]).exits(2).says(cause);
        assert_eq!(project.read("parity.accepted"), text);
    }
}

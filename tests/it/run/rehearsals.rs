//! Idle jobs load a page for its second captures while the first is under way. That changes no result.

use serde_json::Value;

use super::{FOLDERS, captures, page, twins};
use crate::support::{BINARY, Run};

/// Compares from an empty store, with the colour changed.
fn run_with_jobs(body: &str, jobs: &str) -> Run {
    let project = twins("", &[("a.html", &page(body))]);
    project.replace("new/a.html", "#123456", "#d00000");
    let mut command = project.command(BINARY);
    command.args(FOLDERS).args(["--no-explore", "--jobs", jobs]);
    project.finish(command.env("PARITY_LOG", "parity::worker::directions=debug")).exits(1)
}

/// Gives how many of the two second captures went on from a rehearsal.
fn resumed_with_the_same_results(body: &str) -> usize {
    let [alone, helped] =
        ["1", "3"].map(|jobs| run_with_jobs(body, jobs).says("rgb(18, 52, 86) → rgb(208, 0, 0)"));
    let told = |run: &Run| -> [Value; 2] { ["results", "changes"].map(|part| run.report[part].clone()) };
    assert_eq!(told(&helped), told(&alone));
    assert_eq!(captures(&helped), [2, 0, 2]);
    assert!(!alone.output.contains("rehearsal"), "{}", alone.output);
    helped.output.matches("going on from the rehearsal").count()
}

#[test]
fn second_captures_go_on_from_their_rehearsals() {
    assert_eq!(resumed_with_the_same_results("Top<p style='margin: 500px 0; color: #123456'>Sale"), 2);
}

#[test]
fn a_rehearsal_that_has_passed_a_changed_state_is_dropped() {
    let toast = "Top<p id=toast style='color: #123456'>Saved</p><script>setTimeout(() => toast.remove(), 1500)</script>";
    assert_eq!(resumed_with_the_same_results(toast), 0);
}

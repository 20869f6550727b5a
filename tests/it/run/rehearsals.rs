//! Idle jobs begin the second captures while first ones are under way. That changes no result.

use serde_json::Value;

use super::{FOLDERS, captures, page, twins};
use crate::support::{BINARY, Run};

/// Compares these pages from an empty store, with the colour changed.
fn run_with_jobs(pages: &[(&str, &str)], jobs: &str) -> Run {
    let project = twins("", &[]);
    for (path, body) in pages {
        project.write(&format!("old/{path}"), page(body));
        project.write(&format!("new/{path}"), page(&body.replace("#123456", "#d00000")));
    }
    let mut command = project.command(BINARY);
    command.args(FOLDERS).args(["--no-explore", "--jobs", jobs]);
    command.env("PARITY_LOG", "parity::worker::directions=debug,parity::pipeline::confirm=debug");
    project.finish(&mut command).exits(1).says("rgb(18, 52, 86) → rgb(208, 0, 0)")
}

/// Gives the run that had idle jobs.
fn helped_to_the_same_results(pages: &[(&str, &str)]) -> Run {
    let [alone, helped] = ["1", "3"].map(|jobs| run_with_jobs(pages, jobs));
    let told = |run: &Run| -> [Value; 2] { ["results", "changes"].map(|part| run.report[part].clone()) };
    assert_eq!(told(&helped), told(&alone));
    assert_eq!(captures(&helped), captures(&alone));
    assert!(!alone.output.contains("rehearsal") && !alone.output.contains("ahead"), "{}", alone.output);
    helped
}

/// Gives how many of the two second captures went on from a rehearsal.
fn resumed_with_the_same_results(body: &str) -> usize {
    let helped = helped_to_the_same_results(&[("a.html", body)]);
    assert_eq!(captures(&helped), [2, 0, 2]);
    helped.output.matches("going on from the rehearsal").count()
}

const SALE: &str = "<p style='color: #123456'>Sale</p>";

/// Its views keep a job busy for long after a short page is done.
fn long_page(top: &str) -> String {
    format!(
        "{top}{}<script>onscroll = () => document.title = scrollY</script>",
        "<p style='height: 300px'>Row".repeat(15)
    )
}

#[test]
fn a_difference_is_confirmed_while_the_last_page_is_captured() {
    let pages = [("a.html", SALE), ("b.html", &long_page("<h1 style='background: #123456'>Rows</h1>"))];
    let helped = helped_to_the_same_results(&pages).says("confirming a.html");
    assert_eq!(captures(&helped), [4, 0, 4]);
}

#[test]
fn a_second_capture_that_the_last_page_makes_needless_counts_for_nothing() {
    let top = format!("{SALE}<h1 style='margin-top: 100px; background: #123456'>Rows</h1>");
    let helped = helped_to_the_same_results(&[("a.html", SALE), ("b.html", &long_page(&top))]);
    assert_eq!(captures(&helped.says("confirming a.html")), [4, 0, 2]);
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

use std::{fs, process::Command};

use super::*;

#[test]
fn the_page_scripts_pass_their_tests_in_node() {
    let files = fs::read_dir(repository("tests/page")).unwrap().map(|entry| entry.unwrap().path());
    let tests: Vec<_> = files.filter(|file| file.to_string_lossy().ends_with(".test.mjs")).collect();
    assert!(!tests.is_empty());
    crate::support::succeed(Command::new("node").arg("--test").args(tests));
}

#[test]
fn a_loop_that_spends_a_time_budget_ends() {
    assert_result("budget.html", "", "spent");
}

#[test]
fn ids_from_the_clock_differ_after_each_kind_of_work() {
    assert_result("ids.html", "", "6 ids");
}

#[test]
fn an_event_is_younger_than_a_listener_from_an_earlier_task() {
    assert_result("listener.html", "{ click = '#inner' },", "heard;heard;");
}

#[test]
fn one_more_request_and_more_readings_of_the_clock_move_nothing() {
    let project = twins("pages = ['/motion.html']");
    let readings = "Date.now(); performance.now();";
    let request = format!("{readings} await fetch('motion.html'); {readings}");
    project.replace("new/motion.html", "// before the motion", &request);
    project.replace("new/motion.html", "// in each frame", readings);
    assert_eq!(compare(&project).exits(0).report["work"]["captures_run"], 2);
}

#[test]
fn time_passes_in_a_window_that_the_page_opened() {
    assert_result("popup.html", "{ click = '#opens' }, { window = 'popup' },", "ran");
}

//! The gauntlet in Firefox and WebKit.

use crate::{
    gauntlet::{self, cases, fault},
    support::{BINARY, Project},
};

/// The pages that rest on an engine's own code, and not only on the shared page scripts.
const ENGINE_PAGES: [&str; 13] = [
    "backdrop-blur.html",
    "cache-storage.html",
    "closed-shadow-declarative.html",
    "console-error-only.html",
    "gif-loop.html",
    "list-box-overflow.html",
    "nested-worker.html",
    "racing-imports.html",
    "service-worker.html",
    "shared-worker.html",
    "textarea-overflow.html",
    "worker-clock.html",
    "worker-error.html",
];
const FIREFOX_GAPS: [(&str, &str); 1] = [("backdrop-blur.html", "backdrop-filter")];
const WEBKIT_GAPS: [(&str, &str); 4] = [
    ("cache-storage.html", "broken-script"),
    ("cache-storage.html", "private-files"),
    ("service-worker.html", "service-worker"),
    ("shared-worker.html", "shared-worker"),
];

fn engine_pages() -> Vec<(String, String)> {
    cases().into_iter().filter(|(page, _)| ENGINE_PAGES.contains(&&**page)).collect()
}

/// Each page must be right, unless it is listed with the gap that it must have.
fn run_gauntlet(engine: &str, cases: &[(String, String)], gaps: &[(&str, &str)]) {
    let project = Project::new();
    project.write("parity.toml", format!("[profiles.desktop]\nengine = '{engine}'"));
    let run = gauntlet::run(&project, BINARY, cases);

    let found = run.report["gaps"].as_array().unwrap().iter();
    let mut found: Vec<_> =
        found.map(|gap| (gap["scenario"].as_str().unwrap(), gap["kind"].as_str().unwrap())).collect();
    found.sort_unstable();
    assert_eq!(found, gaps);
    let whole = cases.iter().filter(|(page, _)| gaps.iter().all(|(lacking, _)| lacking != page));
    let faults: Vec<_> = whole.filter_map(|(page, layer)| fault(&run, page, layer)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn firefox_gets_each_page_right_or_names_its_gap() {
    run_gauntlet("firefox", &engine_pages(), &FIREFOX_GAPS);
}

#[test]
fn webkit_gets_each_page_right_or_names_its_gap() {
    run_gauntlet("webkit", &engine_pages(), &WEBKIT_GAPS);
}

#[test]
#[ignore = "takes a quarter of an hour: scripts/test engines::gauntlet --run-ignored only"]
fn both_get_every_page_right_or_name_a_gap() {
    run_gauntlet("firefox", &cases(), &FIREFOX_GAPS);
    run_gauntlet("webkit", &cases(), &WEBKIT_GAPS);
}

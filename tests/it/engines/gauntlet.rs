//! The gauntlet's first 30 pages, and the later ones that rest on an engine's own code.

use crate::{
    gauntlet::{cases, fault},
    support::{Project, repository},
};

const LATER_PAGES: [&str; 5] = [
    "closed-shadow-declarative.html",
    "racing-imports.html",
    "service-worker.html",
    "shared-worker.html",
    "worker-error.html",
];

/// Each page must be right, unless it is listed with the gap that it must have.
fn run_gauntlet(engine: &str, gaps: &[(&str, &str)]) {
    let chosen =
        |(index, (page, _)): &(usize, (String, String))| *index < 30 || LATER_PAGES.contains(&&**page);
    let (_, cases): (Vec<_>, Vec<_>) = cases().into_iter().enumerate().filter(chosen).unzip();
    let project = Project::new();
    project.write("parity.toml", format!("[profiles.desktop]\nengine = '{engine}'"));
    let [before, after] = ["before", "after"].map(|side| repository(&format!("seeds/gauntlet/{side}")));
    let mut arguments =
        vec!["--base-build", before.to_str().unwrap(), "--candidate-build", after.to_str().unwrap()];
    arguments.extend(cases.iter().flat_map(|(page, _)| ["--only", page]));
    let run = project.parity(&arguments).exits(1);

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
    run_gauntlet("firefox", &[("backdrop-blur.html", "backdrop-filter")]);
}

#[test]
fn webkit_gets_each_page_right_or_names_its_gap() {
    run_gauntlet(
        "webkit",
        &[("service-worker.html", "service-worker"), ("shared-worker.html", "shared-worker")],
    );
}

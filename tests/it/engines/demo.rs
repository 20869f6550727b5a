//! The demo app in its Firefox and WebKit profiles.

use crate::{
    demo::project,
    support::{Project, Run},
};

const UNDO: &str = "undo keeps earlier words";

fn run(project: &Project, profiles: &[&str], options: &[&str]) -> Run {
    let profiles = profiles.iter().flat_map(|profile| ["--profile", profile]);
    project.parity(&profiles.chain(options.iter().copied()).collect::<Vec<_>>())
}

/// The profiles are optional, so an exit of 0 doesn't show that they ran.
fn passes_and_then_catches_one_pixel(profile: &str) {
    let project = project();
    let some = ["--no-cache", "--only", "thread", "--only", UNDO, "--only", "two windows*"];
    let same = run(&project, &[profile], &some).exits(0);
    assert_eq!(same.with_status("pass").len(), same.results().len(), "{}", same.output);
    for journey in [UNDO, "two windows edit one note"] {
        assert_eq!(same.result(journey, "behaviour")["status"], "pass");
    }

    project.replace("seeds/inbox/web/styles/thread.css", "gap: 10px", "gap: 11px");
    let changed = run(&project, &[profile], &["--only", "thread"]).exits(1).says("gap: 10px → 11px");
    assert_eq!(
        changed.with_status("fail"),
        ["landing", "unfolded"].map(|name| format!("thread/{profile}/{name}/pixels"))
    );
}

#[test]
fn firefox_passes_the_demo_and_catches_one_pixel() {
    passes_and_then_catches_one_pixel("firefox");
}

#[test]
fn webkit_passes_the_demo_and_catches_one_pixel() {
    passes_and_then_catches_one_pixel("iphone");
}

#[test]
fn a_plain_contenteditable_loses_words_in_firefox_and_not_in_chromium() {
    let project = project();
    project.replace("seeds/inbox/web/scripts/note.js", "keepOwnUndo(editor);", "");
    // An expectation that can't come true is waited for until this limit.
    project.write("parity.toml", project.read("parity.toml") + "\n[timing]\ntimeout = \"10s\"\n").commit();

    let run = run(&project, &["desktop", "firefox"], &["--only", UNDO]).exits(1);
    let failed = run.with_status("fail");
    assert!(matches!(&failed[..], [only] if only.contains("/firefox/")), "{}", run.output);
    let reason = run.result(UNDO, "behaviour")["reason"].as_str().unwrap();
    assert!(["lost", "first", "line"].iter().all(|word| reason.contains(word)), "{reason}");
}

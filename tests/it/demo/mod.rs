//! The main job on the demo app: the repository's own `parity.toml`, in its Chromium profiles.

use crate::support::{Project, Run, repository};

const PROFILES: [&str; 5] = ["desktop", "desktop-dark", "pane-320", "pane-360", "pixel-7"];

/// A repository that holds the demo and its config, all committed.
pub fn project() -> Project {
    let project = Project::new();
    for path in ["seeds/inbox", "parity.toml", ".gitignore"] {
        project.copy(&repository(path), path);
    }
    project.commit();
    project
}

fn run_in(project: &Project, profiles: &[&str]) -> Run {
    project.parity(&Vec::from_iter(profiles.iter().flat_map(|profile| ["--profile", profile])))
}

fn pixels<'a>(run: &'a Run, scenario: &str, profile: &str, name: &str) -> &'a str {
    let wanted = [("scenario", scenario), ("profile", profile), ("name", name), ("layer", "pixels")];
    let result = run.results().iter().find(|result| wanted.iter().all(|(key, value)| result[key] == *value));
    result.and_then(|result| result["candidate"].as_str()).unwrap_or_else(|| panic!("no result {wanted:?}"))
}

#[test]
fn the_demo_passes_against_itself_and_repeats() {
    let project = project();
    let first = run_in(&project, &PROFILES).exits(0);
    assert_eq!(first.report["same_source"], true);
    assert_eq!(first.with_status("pass").len(), first.results().len());

    let days = ["today", "3 days later", "400 days later"];
    let mut looks: Vec<_> =
        PROFILES.iter().flat_map(|profile| days.map(|day| pixels(&first, "inbox", profile, day))).collect();
    looks.push(pixels(&first, "tooltip", "desktop", "full date"));
    let distinct: std::collections::BTreeSet<_> = looks.iter().collect();
    assert_eq!(distinct.len(), looks.len(), "each profile, day and hover must look different");

    for profile in ["desktop", "pixel-7"] {
        let again = project.parity(&["--no-cache", "--profile", profile]).exits(0);
        assert_eq!(again.report["work"]["captures_cached"], 0);
        let known = first.digests();
        assert!(again.digests().iter().all(|line| known.contains(line)), "{}", again.output);
    }
}

#[test]
fn one_pixel_and_one_attribute_fail_just_the_captures_that_show_them() {
    let project = project();
    project.replace("seeds/inbox/web/styles/thread.css", "gap: 10px", "gap: 11px");
    project.replace(
        "seeds/inbox/server/pages.py",
        "<iframe sandbox",
        r#"<iframe sandbox referrerpolicy="origin""#,
    );
    let status = project.git(&["status", "--porcelain"]);

    let profiles = ["desktop-dark", "pane-320"];
    let run = run_in(&project, &profiles).exits(1).says("gap: 10px → 11px");

    let mut expected: Vec<_> = profiles
        .iter()
        .flat_map(|profile| {
            [
                format!("thread/{profile}/landing/pixels"),
                format!("thread/{profile}/unfolded/pixels"),
                format!("thread with attachments/{profile}/landing/dom"),
            ]
        })
        .collect();
    expected.sort();
    assert_eq!(run.with_status("fail"), expected);
    assert_eq!(run.with_status("pass").len(), run.results().len() - expected.len());
    assert!(project.read(".parity/report/report.md").contains("referrerpolicy (none) → origin"));
    assert_eq!(project.git(&["status", "--porcelain"]), status);
}

#[test]
fn a_warm_run_starts_no_browser() {
    let project = project();
    let run = || project.parity(&["--only", "tooltip", "--only", "all-read", "-v"]).exits(0);
    let cold = run().says("[worker ");
    let warm = run();
    assert!(!warm.output.contains("[worker "), "{}", warm.output);
    assert_eq!(warm.results(), cold.results());
    assert_eq!(warm.result("all-read", "comp")["status"], "pass");
}

//! What the seed exports stays out of every form of the report.

use std::fs;

use super::site;
use crate::support::{Project, Run};

const TOKEN: &str = "hunter2 & friends";

const SEEDED: &str = r#"
    [profiles.small]
    viewport = [300, 100]
    [serve]
    command = "python3 -m http.server --bind 127.0.0.1 --directory site $PORT"
    [seed]
    command = '''echo '{"token": "hunter2 & friends", "pin": 731}' > $PARITY_EXPORTS'''
"#;

#[track_caller]
fn assert_concealed(project: &Project, run: &Run) {
    let secret = TOKEN.split(' ').next().unwrap();
    assert!(!run.output.contains(secret), "{}", run.output);
    let entries = walkdir::WalkDir::new(project.path(".parity/report")).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
        assert!(!text.contains(secret), "{}: {text}", file.path().display());
    }
}

#[test]
fn steps_reasons_errors_logs_and_snapshots_show_the_name() {
    let project = site(&format!(
        r#"{SEEDED}
        [[scenario]]
        name = "account"
        steps = [
          {{ goto = "/?token={{token}}" }},
          {{ eval = "document.body.append('{{token}}'); console.error('bad {{token}}')" }},
          {{ eval = "window.pin = {{pin}}" }},
          {{ capture = "page" }},
          {{ expect = "body", lacks = "{{token}}" }},
        ]"#
    ));
    let run = project.write("site/index.html", "<h1>Changed</h1>Key: ").parity(&[]).exits(1);
    assert_concealed(&project, &run);
    assert!(project.read(".parity/report/report.md").contains("window.pin = {pin}"));
    for (layer, shown) in [("behaviour", "/?token={token}"), ("dom", "{token}")] {
        let evidence = run.result("account", layer)["evidence"].to_string();
        assert!(evidence.contains(shown), "{evidence}");
    }
}

#[test]
fn an_error_that_ends_the_run_shows_the_name() {
    let project = site(&format!("now = '{{token}}'\n{SEEDED}"));
    assert_concealed(&project, &project.parity(&[]).exits(2).says("is not a time"));
}

#[test]
fn a_listed_page_is_named_as_it_is_written_and_keeps_its_acceptances() {
    let project = site(&format!("pages = ['/?token={{token}}']\n{SEEDED}"));
    project.write("site/index.html", "<h1>Changed</h1>");
    assert_concealed(&project, &project.parity(&[]).exits(1));
    project.parity(&["accept"]).exits(0);
    let accepted = project.read("parity.accepted");

    // Older files have the value in the name.
    project.write("parity.accepted", accepted.replace("{token}", TOKEN)).parity(&[]).exits(0);
    project.parity(&["accept"]).exits(0);
    project.parity(&[]).exits(0);
}

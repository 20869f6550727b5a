//! The whole Chromium, which parity uses where there is no headless shell.

use serde_json::json;

use super::site;

/// Left to itself it would ask its makers about each form, and for a dictionary and updates, and the app for an icon.
#[test]
fn it_takes_every_kind_of_step_and_none_of_its_own_requests_counts_for_a_page() {
    let project = site("include = ['steps.toml']");
    let mut command = project.command(env!("CARGO_BIN_EXE_parity"));
    command.env("PARITY_CHROMIUM", "/usr/bin/chromium");
    let run = project
        .finish(command.args(["--base-build", ".", "--candidate-build", ".", "--no-explore"]))
        .exits(0);
    for scenario in ["mouse", "keys", "places"] {
        assert_eq!(run.result(scenario, "behaviour")["status"], "pass");
    }
    assert_eq!([&run.report["gaps"], &run.report["shared_problems"]], [&json!([]); 2]);
}

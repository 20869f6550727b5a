//! Downloads, the clipboard, dialogs and windows are compared by content in every engine.

use super::site;
use crate::support::repository;

/// The candidate has other words in most effects, so that the diff shows them all.
fn compares_effects(engine: &str) {
    let project = site(&format!(
        "{}\n[profiles.one]\nengine = '{engine}'\nviewport = [600, 300]",
        include_str!("site/effects.toml")
    ));
    for side in ["old", "new"] {
        project.copy(&repository("tests/it/engines/site"), side);
    }
    project.replace("new/effects.html", "\"old\"", "\"new\"").write("new/note.txt", "changed\n");
    let run = project.parity(&["--base-build", "old", "--candidate-build", "new", "--jobs", "1"]).exits(1);
    assert_eq!(run.report["gaps"], serde_json::json!([]));
    assert_eq!(run.with_status("fail"), ["effects/one/after the last capture/behaviour"]);
    assert_eq!(run.results().len(), run.with_status("pass").len() + 1, "{}", run.output);

    let diff = run.result("effects", "behaviour")["evidence"]["diff"].as_str().unwrap();
    let added: Vec<_> = diff.lines().filter_map(|line| line.strip_prefix('+')).map(str::trim).collect();
    let downloads = ["blob new", "unnamed new", "data new", "changed"];
    let others = ["text new", "promised new", "command new", "alert dialog \"alert new\""];
    assert_eq!(added, [downloads, others].concat(), "{diff}");
    let unchanged = [
        "\n download \"export.csv\"\n   hello\n",
        "\n clipboard (text/plain)\n   cut\n",
        "\n window opened at \"about:blank\"\n window opened at \"http://localhost:4173/export\"\n download \"export.csv\"",
    ];
    for lines in unchanged {
        assert!(diff.contains(lines), "no {lines:?} in:\n{diff}");
    }
    assert!(!diff.contains("pasted"), "{diff}");
}

#[test]
fn chromium_compares_effects() {
    compares_effects("chromium");
}

#[test]
fn firefox_compares_effects() {
    compares_effects("firefox");
}

#[test]
fn webkit_compares_effects() {
    compares_effects("webkit");
}

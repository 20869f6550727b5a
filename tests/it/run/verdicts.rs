use super::*;
use crate::support::BINARY;

#[test]
fn two_folders_need_no_config_and_each_change_fails_its_own_layer() {
    let project = Project::new();
    for (name, old, new) in [
        ("same", "<p>same", "<p>same"),
        ("pixels", "<link rel=stylesheet href=a.css><p>text", "<link rel=stylesheet href=a.css><p>text"),
        ("dom", "<p>text", "<p lang=en>text"),
        ("errors", "<script src=a.js></script><p>text", "<script src=a.js></script><p>text"),
    ] {
        project.write(&format!("old/{name}.html"), page(old)).write(&format!("new/{name}.html"), page(new));
    }
    project.write("old/a.css", "p { color: #000 }").write("new/a.css", "p { color: #f00 }");
    project.write("old/a.js", "").write("new/a.js", "console.error('broken')");
    project.write("old/removed.html", page("gone")).write("new/added.html", page("new"));

    let run = compare(&project, &[]).exits(1);
    let layers =
        |name: &str| ["dom", "errors", "pixels"].map(|layer| format!("{name}.html/desktop/page/{layer}"));
    let own = ["dom", "errors", "pixels"].map(|layer| format!("{layer}.html/desktop/page/{layer}"));
    assert_eq!(run.with_status("fail"), [layers("added"), own, layers("removed")].concat());
    assert_eq!(run.with_status("pass").len(), 9);
    assert!(reason(&run, "errors.html", "errors").contains("broken"));
    assert!(reason(&run, "pixels.html", "pixels").contains("px differ"));
    let diff = run.result("pixels.html", "pixels")["evidence"]["views"][0]["diff"]["path"].as_str().unwrap();
    assert!(project.path(".parity/report").join(diff).is_file());
}

#[test]
fn pages_that_show_nothing_on_both_sides_are_not_run() {
    let project = twins("pages = ['/blank.html', '/missing.html']", &[("blank.html", &page(""))]);
    let run = compare(&project, &[]).exits(3).says("same source");
    assert_eq!(run.with_status("not-run").len(), 6);
    assert!(reason(&run, "/blank.html", "pixels").contains("blank"));
    assert!(reason(&run, "/missing.html", "pixels").contains("404"));
}

#[test]
fn an_error_replaces_the_last_report() {
    let project = twins("", &[("a.html", &page("a"))]);
    for (flags, cause) in [
        (&["--only", "b*"][..], "a.html"),
        (&["--only", "[b"], "glob"),
        (&["--profile", "large"], "small"),
        (&["--config", "other.toml"], "other.toml"),
    ] {
        let run = compare(&project, flags).exits(2).says(cause);
        assert_eq!(run.report["verdict"], "error");
        assert!(run.report["error"].as_str().unwrap().contains(cause));
    }
    compare(&twins("", &[("a.txt", "")]), &[]).exits(2).says("nothing is selected");
    for flags in [["--shard", "0/2"], ["--shard", "3/2"], ["--jobs", "0"], ["--base", "main"]] {
        compare(&project, &flags).exits(2).says(flags[0]);
    }
}

#[test]
fn a_missing_engine_is_never_a_pass() {
    let fox = "[profiles.fox]\nengine = 'firefox'";
    let project = twins(fox, &[("a.html", &page("a"))]);
    let without_firefox = |flags: &[&str]| {
        project.finish(project.command(BINARY).env("PARITY_FIREFOX", "/none").args(FOLDERS).args(flags))
    };
    let run = without_firefox(&[]).exits(3).says("Firefox was not run");
    assert_eq!((run.with_status("pass").len(), run.with_status("not-run").len()), (3, 3));

    project.replace("parity.toml", fox, &format!("{fox}\noptional = true"));
    without_firefox(&[]).exits(0).says("Firefox was not run");
    without_firefox(&["--profile", "fox"]).exits(2).says("no selected engine could start");
}

#[test]
fn other_scenarios_go_on_after_a_worker_dies() {
    // A helper's parent is its reaper, whose parent is the worker.
    let config = r#"
        [[scenario]]
        name = "a fatal one"
        steps = [
          { goto = "/a.html" },
          { run = "kill -9 $(cut -d ' ' -f 4 /proc/$PPID/stat)" },
          { capture = "page" },
        ]
        [[scenario]]
        name = "the next one"
        steps = [{ goto = "/a.html" }, { capture = "page" }]"#;
    let run = compare(&twins(config, &[("a.html", &page("a"))]), &["--jobs", "1"]).exits(3);
    assert!(reason(&run, "a fatal one", "pixels").contains("the worker ended"));
    assert_eq!(run.with_status("pass").len(), 3);
}

#[test]
fn the_report_lists_rules_scripts_and_shared_problems() {
    let config = r#"
        [[rule]]
        mask = "p"
        [[rule]]
        mask = ".absent"
        [[scenario]]
        name = "a"
        steps = [{ goto = "/a.html" }, { eval = "document.title = 'x'" }, { capture = "page" }]"#;
    let project = twins(config, &[("a.html", &page("<h1>a</h1><p>b</p><img src=lost.png>"))]);
    let report = compare(&project, &[]).exits(0).report;
    let matched = report["rules"].as_array().unwrap().iter().map(|rule| rule["matches"] != 0);
    assert_eq!(Vec::from_iter(matched), [false, true], "{}", report["rules"]);
    assert_eq!(report["evals"][0]["text"], "document.title = 'x'");
    assert_eq!(report["shared_problems"][0]["text"], "HTTP 404: GET /lost.png");
}

//! What an engine can't do is said, and never passes.

use super::{against_itself, site};
use crate::support::{BINARY, Project, Run};

fn without_webkit(project: &Project) -> Run {
    let mut command = project.command(BINARY);
    project
        .finish(command.args(["--base-build", ".", "--candidate-build", "."]).env("PARITY_WEBKIT", "/none"))
}

#[test]
fn a_missing_engine_is_not_run_while_the_others_go_on() {
    let config = "pages = ['/profile.html']\n[profiles.desktop]\n[profiles.phone]\nengine = 'webkit'\n";
    let project = site(config);
    let run = without_webkit(&project).exits(3).says("WebKit was not run");
    assert!(run.with_status("pass").iter().all(|name| name.contains("/desktop/")));
    assert_eq!(run.with_status("pass").len(), 3);
    assert!(!run.with_status("not-run").is_empty());

    project.write("parity.toml", format!("{config}optional = true"));
    without_webkit(&project).exits(0).says("WebKit was not run");
}

#[test]
fn webkit_names_what_it_cannot_do() {
    let project = site(
        "[profiles.phone]\nengine = 'webkit'\ndevice = 'iPhone 15'\n\
         [profiles.fraction]\nengine = 'webkit'\nscale = 1.5\n\
         [[scenario]]\nname = 'tap'\nprofiles = ['phone']\n\
         steps = [{ goto = '/form.html' }, { click = '#button' }, { capture = 'clicked' },\n\
                  { tap = '#button' }, { expect = '#log', contains = 'touchstart' }]\n\
         [[scenario]]\nname = 'wide'\nsteps = [{ goto = '/wide.html' }, { capture = 'page' }]",
    );
    project.write("files.js", "navigator.storage.getDirectory().catch(() => {})").write(
        "wide.html",
        "<p>No viewport<script>new SharedWorker('data:text/javascript,'); new Worker('files.js')</script>",
    );
    let run = against_itself(&project).exits(3);
    assert_eq!(run.result("tap", "behaviour")["status"], "not-run");
    let report = run.report.to_string();
    let said = [
        "no touch input",
        "clicked with a mouse",
        "meta-viewport",
        "shared-worker",
        "private-files",
        "whole pixel ratios",
    ];
    for words in said {
        assert!(report.contains(words), "no {words:?} in:\n{}", run.output);
    }
}

#[test]
fn firefox_taps_and_refuses_a_native_drag() {
    let run = against_itself(&site(
        "[profiles.phone]\nengine = 'firefox'\ndevice = 'Pixel 7'\n[profiles.desktop]\nengine = 'firefox'\n\
         [[scenario]]\nname = 'tap'\nprofiles = ['phone']\n\
         steps = [{ goto = '/form.html' }, { tap = '#button' }, { expect = '#log', text = 'touchstart click' }]\n\
         [[scenario]]\nname = 'drag'\nprofiles = ['desktop']\n\
         steps = [{ goto = '/form.html' }, { drag = '#card', to = '#pane' }, { expect = '#card' }]",
    ));
    let run = run.exits(3).says("drag and drop can't be driven in Firefox");
    assert_eq!(run.result("tap", "behaviour")["status"], "pass");
    assert_eq!(run.result("drag", "behaviour")["status"], "not-run");
}

#[test]
fn firefox_compares_the_colours_that_its_shots_leave_out() {
    let project = Project::new();
    project.write("parity.toml", "[profiles.desktop]\nengine = 'firefox'");
    for (side, colour) in [("old", "red"), ("new", "blue")] {
        let caret = format!("<style>input {{ caret-color: {colour} }}</style><input autofocus>");
        let scrollbar = format!("<style>html {{ scrollbar-color: {colour} white }}</style>Text");
        project.write(&format!("{side}/caret.html"), caret).write(&format!("{side}/bar.html"), scrollbar);
    }
    let run = project.parity(&["--base-build", "old", "--candidate-build", "new"]).exits(1);
    assert_eq!(run.with_status("fail"), ["bar.html/desktop/page/dom", "caret.html/desktop/page/dom"]);
}

//! Pages that hang, crash, flood the console or open dialogs.

use super::{assert_healthy_page_passed, assert_not_run, site, watch::run_cleanly};
use crate::support::Project;

/// A site whose scenario `bad` opens a page with this script.
fn site_with_script(script: &str, timeout: &str) -> Project {
    let project = site(&format!(
        "[[scenario]]
        name = 'bad'
        timing = {{ timeout = '{timeout}' }}
        steps = [{{ goto = '/bad.html' }}, {{ capture = 'page' }}]"
    ));
    project.write("bad.html", format!("<h1>Trouble</h1><script>{script}</script>")).commit();
    project
}

#[test]
fn a_page_that_loops_for_ever_is_not_run() {
    let project = site_with_script("setTimeout(() => { for (;;); }, 100)", "3s");
    let run = run_cleanly(&project, &["--jobs", "1"]).exits(3);
    assert_not_run(&run, "bad", "3s");
    assert_healthy_page_passed(&run);
}

#[test]
fn a_page_that_exhausts_its_memory_is_not_run() {
    let project = site_with_script("const all = []; for (;;) all.push(new Array(1e7).fill(0.5))", "2m");
    let run = run_cleanly(&project, &["--jobs", "1"]).exits(3);
    assert_not_run(&run, "bad", "crashed");
    assert_healthy_page_passed(&run);
}

#[test]
fn a_page_that_floods_the_console_for_ever_is_not_run() {
    let project = site_with_script("for (let n = 0; ; n++) console.error(n, 'x'.repeat(1000))", "3s");
    let run = run_cleanly(&project, &["--jobs", "1"]).exits(3);
    assert_not_run(&run, "bad", "");
    assert_healthy_page_passed(&run);
    assert!(project.read(".parity/report/report.json").len() < 2_000_000);
}

#[test]
fn a_new_error_at_the_end_of_a_flood_does_not_pass() {
    let flood = "for (let n = 0; n < 3000; n++) console.error('noise', n);";
    let project = site_with_script(&format!("{flood}</script><script src=last.js>"), "1m");
    project.write("last.js", "console.error('old')").commit().write("last.js", "console.error('new')");
    let run = run_cleanly(&project, &[]);
    assert!(matches!(run.code, Some(1 | 3)), "{}", run.output);
    assert_healthy_page_passed(&run);
}

#[test]
fn dialogs_are_dismissed_and_the_page_is_still_compared() {
    let script = "alert('Hello'); document.write(confirm('Sure?'), ' ', prompt('Name?'), ' before')";
    let project = site_with_script(script, "30s");
    project.replace("bad.html", "before", "after");
    let run = run_cleanly(&project, &[]).exits(1);
    let diff = run.result("bad", "dom")["evidence"]["diff"].as_str().unwrap();
    assert!(diff.contains("false null after"), "{diff}");
    assert_healthy_page_passed(&run);
}

#[test]
fn a_page_that_opens_dialogs_for_ever_is_not_run() {
    let project = site_with_script("for (;;) alert('Again')", "3s");
    let run = run_cleanly(&project, &["--jobs", "1"]).exits(3);
    assert_not_run(&run, "bad", "dialog");
    assert_healthy_page_passed(&run);
}

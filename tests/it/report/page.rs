//! `index.html` in Chromium: from disk, and served, with parity's own steps at the keyboard.

use super::fixture::Fixture;
use crate::support::{Project, succeed};

/// Runs steps on the fixture's report. Being a journey, they also fail on any error or outside request.
fn drive(fixture: Fixture, steps: &str) {
    let project = Project::new();
    fixture.write(&project.path("site"));
    let config = format!("[[scenario]]\nname = 'read'\nsteps = [\n{{ goto = '/index.html' }},\n{steps}\n]\n");
    project.write("parity.toml", config);
    let run = project.parity(&["--base-build", "site", "--candidate-build", "site"]).exits(0);
    assert_eq!(run.result("read", "behaviour")["status"], "pass");
}

#[test]
fn works_from_disk_in_a_folder_of_any_name() {
    let project = Project::new();
    Fixture::rich().write(&project.path("é #1 100%"));
    let mut address = url::Url::from_file_path(project.path("é #1 100%/index.html")).unwrap();
    address.set_fragment(Some("1.0"));
    let mut browser = project.command("chromium-headless-shell");
    browser.args(["--dump-dom", "--virtual-time-budget=5000", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let page = succeed(browser.arg(address.as_str()));
    for shown in
        ["<b>Reference</b>  120×80", "<b>Candidate</b>  120×80", "gap: <del>10px</del> → <ins>11px</ins>"]
    {
        assert!(page.contains(shown), "no {shown:?}");
    }
}

#[test]
fn a_reader_gets_around_with_the_keyboard_and_the_filters() {
    let steps = r##"
        { expect = ".notice", count = 2 },
        { expect = { css = ".notice", nth = 0 }, contains = "same source" },
        { expect = "#detail", contains = ["undo › step 5", "lost 2 words"] },
        { press = "j" },
        { expect = "#detail", contains = ["inbox › page", ".divider", "gap: 10px → 11px"] },
        { expect = ".pane", count = 2 },
        { press = "2" }, { expect = "[data-mode=slider] .layer", count = 2 },
        { drag = ".handle", by = [30, 0] }, { expect = ".mix", value = "75" },
        { press = "3" }, { expect = "[data-mode=flicker] .layer", count = 2 },
        { press = "4" }, { expect = "figcaption", contains = "Differing pixels" },
        { press = "n" }, { expect = ".zoom output", text = "1600%" },
        { press = "0" }, { expect = ".zoom output", text = "100%" },
        { press = "j" }, { press = "l" }, { expect = ".lines ins", text = "hidden" },
        { press = "t" }, { expect = "html", attributes = { data-theme = "dark" } },

        { expect = ".row.member", count = 8 },
        { press = "/" }, { type = "divider" }, { expect = ".row.member", count = 2 },
        { expect = ".row.group", count = 1 },
        { fill = "#search", with = "button" },
        { expect = "[data-mode=overlay] .box.pass", text = "save" },
        { expect = ".scores", contains = ["0.0008", "25%"] },
        { click = "#statuses .fail" }, { expect = "#detail", contains = "No result matches" },

        { click = "[data-page=coverage]" },
        { expect = "#coverage", contains = ["WebKit was not run", "endless-scroll", "localStorage.clear()", "unpinned"] },
        { expect = { css = ".flagged", text = "mask .gone" }, contains = "matched nothing" },
        { click = "[data-page=journeys]" },
        { expect = "#journeys table", contains = ["desktop", "iphone", "behaviour fail", "readback pass"] },
        { click = "#journeys .not-run" }, { expect = ".reason", contains = "no driver" },
    "##;
    drive(Fixture::rich(), steps);
}

#[test]
fn markup_in_names_and_page_text_is_only_shown() {
    let steps = r##"
        { expect = "#detail h2", contains = "<img src=x onerror=alert(1)>" },
        { press = "j" }, { expect = ".cause", contains = "</script><img src=x" },
        { expect = "img[src=x]", count = 0 },
    "##;
    drive(Fixture::hostile(), steps);
}

#[test]
fn five_thousand_captures_make_few_rows_and_can_be_searched() {
    let steps = r##"
        { expect = ".row.group", count = 2 },
        { click = { text = "Show all 2500" } },
        { expect = "#rows > :nth-child(20)", count = 1 },
        { expect = "#rows > :nth-child(60)", count = 0 },
        { fill = "#search", with = "page-4999" },
        { expect = ".row.member", count = 1 },
        { expect = "figcaption", contains = "Reference and candidate" },
    "##;
    drive(Fixture::large(), steps);
}

//! Changes that no scenario reaches. Each page of `site/` has the colour `#123456` in a state that it isn't in at rest.

mod server;

use std::{collections::BTreeSet, fs};

use crate::support::{Project, Run, repository};

const BUILDS: [&str; 4] = ["--base-build", "old", "--candidate-build", "new"];
const SMALL: &str = "[profiles.small]\nviewport = [480, 300]\n";

fn recoloured(pages: &[&str], config: &str) -> Project {
    let project = Project::new();
    for page in pages {
        let file = if page.contains('.') { page.to_string() } else { format!("{page}.html") };
        let text = fs::read_to_string(repository(&format!("tests/it/explore/site/{file}"))).unwrap();
        project.write(&format!("old/{file}"), &text);
        project.write(&format!("new/{file}"), text.replace("#123456", "#d00000"));
    }
    project.write("parity.toml", config);
    project
}

/// `scenario: name` of each state that fails.
fn findings(run: &Run) -> Vec<String> {
    let failed = run.results().iter().filter(|result| result["status"] == "fail");
    let name =
        |result: &serde_json::Value| ["scenario", "name"].map(|key| result[key].as_str().unwrap()).join(": ");
    BTreeSet::from_iter(failed.map(name)).into_iter().collect()
}

#[test]
fn the_pointer_the_focus_and_conditions_bring_out_a_rule_wherever_it_comes_from() {
    let project = recoloured(&["container", "dark-hover", "frame", "group", "ring", "shadow"], SMALL);
    let expected = [
        "container.html: at 300 px wide",
        "dark-hover.html: in dark mode, hover Elsewhere",
        "frame.html: hover Inside",
        "group.html: hover Team",
        "ring.html: focus City",
        "shadow.html: press on Send",
    ];
    let found = findings(&project.exploring(&BUILDS).exits(1));
    assert!(expected.iter().all(|state| found.iter().any(|one| one == state)), "{found:#?}");
}

#[test]
fn a_greatest_width_is_met_on_a_large_monitor() {
    let project = Project::new();
    for (side, width) in [("old", 1600), ("new", 1800)] {
        let page = format!("<style>main {{ max-width: {width}px; margin: auto }}</style><main>Orders</main>");
        project.write(&format!("{side}/index.html"), page);
    }
    assert_eq!(findings(&project.exploring(&BUILDS).exits(1)), ["index.html: at 2560 px wide"]);
}

#[test]
fn controls_are_clicked_typed_in_and_chosen_from() {
    let run = recoloured(&["choice", "confirm", "invalid", "menu", "suggestion", "switch"], SMALL)
        .exploring(&BUILDS)
        .exits(1);
    let expected = [
        "choice.html: choose yearly in Period",
        "confirm.html: click Delete, confirm",
        "invalid.html: type Sample in Mail",
        "menu.html: click More, click Export",
        "suggestion.html: start typing a in Find",
        "switch.html: click Newsletter",
    ];
    assert_eq!(findings(&run), expected);
}

/// Each finding fails again as the scenario that the report offers for it.
fn assert_found_and_pasted(pages: &[&str], expected: &[&str]) {
    let project = recoloured(pages, SMALL);
    let run = project.exploring(&BUILDS).exits(1);
    assert_eq!(findings(&run), expected);
    let snippets =
        run.report["findings"].as_array().unwrap().iter().map(|one| one["config"].as_str().unwrap());
    project.write("parity.toml", String::from_iter([SMALL].into_iter().chain(snippets)));
    assert_eq!(findings(&project.parity(&BUILDS).exits(1)).len(), expected.len());
}

#[test]
fn keys_are_pressed_and_forms_are_filled_in() {
    let expected = [
        "arrows.html: press ArrowRight in Volume",
        "shortcut.html: press Control+k",
        "sign-up.html: fill in the form and click Join",
    ];
    assert_found_and_pasted(&["arrows", "shortcut", "sign-up", "sign-up.js"], &expected);
}

#[test]
fn what_an_action_brought_out_is_left_again() {
    let expected = [
        "history.html: click Next, go back",
        "left-field.html: type Sample in City, press Tab",
        "outside.html: click Help, click outside",
        "remembered.html: click Agree, reload",
        "unhover.html: hover Price, move the pointer away",
    ];
    assert_found_and_pasted(&["history", "left-field", "outside", "remembered", "unhover"], &expected);
}

#[test]
fn the_pointers_shape_and_the_colours_of_a_selection_count_but_not_where_they_are_written() {
    let project = recoloured(&[], SMALL);
    let write = |side: &str, sheet: &str| {
        project.write(&format!("{side}/index.html"), format!("<style>{sheet}</style><p>Pay</p>"));
    };
    write("old", "p:hover { cursor: help }");
    write("new", "p { cursor: help }");
    project.exploring(&BUILDS).exits(0);
    write("old", "p { cursor: wait }");
    project.exploring(&BUILDS).exits(1).says("pointer: cursor wait → help");
    write("new", "p { cursor: wait } ::selection { background: red }");
    project.parity(&BUILDS).exits(1).says("on rgb(255, 0, 0)");
}

#[test]
fn scrolling_brings_out_controls() {
    let project = recoloured(&["late"], SMALL);
    project.parity(&BUILDS).exits(0);
    let run = project.exploring(&BUILDS).exits(1);
    assert_eq!(findings(&run), ["late.html: scroll to the bottom, click Write"]);
    assert!(run.report["findings"].to_string().contains(r#"{ scroll_to = { text = \"The end\" } }"#));
}

#[test]
fn firefox_and_webkit_explore_too() {
    let cases = [("firefox", "shadow", "press on Send"), ("webkit", "menu", "click More, click Export")];
    for (engine, page, state) in cases {
        let project = recoloured(&[page], &format!("{SMALL}engine = '{engine}'"));
        assert_eq!(
            findings(&project.exploring(&BUILDS).exits(1)),
            [format!("{page}.html: {state}")],
            "{engine}"
        );
    }
}

#[test]
fn a_finding_can_be_accepted_or_pasted_as_a_scenario() {
    let project = recoloured(&["dark-hover"], SMALL);
    project.parity(&BUILDS).exits(0);
    let found = project.exploring(&BUILDS).exits(1);
    project.parity(&["accept"]).exits(0);
    assert_eq!(project.exploring(&BUILDS).exits(0).report["work"]["captures_run"], 0);

    let snippet = found.report["findings"][0]["config"].as_str().unwrap();
    assert!(project.read(".parity/report/report.json").contains("accepted"));
    project.write("parity.toml", project.read("parity.toml") + snippet);
    let pasted = project.parity(&BUILDS).exits(1);
    assert_eq!(
        pasted.result("dark-hover.html", "pixels")["status"],
        "pass",
        "the HTML files are still checked"
    );
    let digests = |run: &Run| {
        let failed = run.results().iter().find(|result| result["status"] == "fail").unwrap();
        [failed["reference"].clone(), failed["candidate"].clone()]
    };
    assert_eq!(digests(&pasted), digests(&found));
}

#[test]
fn a_limit_that_leaves_a_change_unseen_is_a_gap_and_what_is_avoided_is_left_alone() {
    let project = recoloured(&["menu"], &format!("{SMALL}[explore]\nmax_states = 1"));
    let run = project.exploring(&BUILDS).exits(3).says("Raise `[explore] max_states`");
    assert_eq!(run.report["gaps"][0]["kind"], "exploring-limit");

    project.write("parity.toml", format!("{SMALL}[explore]\navoid = [{{ text = 'More' }}]"));
    assert_eq!(project.exploring(&BUILDS).exits(0).report["work"]["states_explored"], 0);
}

#[test]
fn a_changed_sentence_and_a_rule_at_work_cost_no_exploring() {
    let project = recoloured(&[], SMALL);
    let page = "<link rel=stylesheet href=a.css><h1>Shop</h1><a href=/more>More</a><button>Buy</button>";
    let sheet = "h1 { color: red } button:hover { color: blue } @media print { h1 { color: black } }";
    project.write("old/index.html", page).write("old/a.css", sheet);
    for [page, sheet] in
        [[page.replace("Shop", "Store"), sheet.into()], [page.into(), sheet.replace("red", "green")]]
    {
        project.write("new/index.html", page).write("new/a.css", sheet);
        assert_eq!(project.exploring(&BUILDS).exits(1).report["work"]["states_explored"], 0);
    }
}

#[test]
fn a_utility_class_at_work_costs_no_exploring_and_hides_no_other() {
    let project = recoloured(&[], SMALL);
    let write = |side: &str, classes: &str| {
        let sheet = ".p-2 { padding: 2px } .p-4 { padding: 4px } @media print { .no-print { opacity: 0 } }";
        let page = "<link rel=stylesheet href=a.css><p class=no-print>Shop<p><button>Buy</button><script src=a.js></script>";
        project.write(&format!("{side}/index.html"), page).write(&format!("{side}/a.css"), sheet);
        let script =
            format!("function draw() {{ document.querySelector('button').className = '{classes}' }} draw()");
        project.write(&format!("{side}/a.js"), script);
    };
    write("old", "p-2");
    write("new", "p-4");
    assert_eq!(project.exploring(&BUILDS).exits(1).report["work"]["states_explored"], 0);
    write("new", "p-4 no-print");
    assert_eq!(findings(&project.exploring(&BUILDS).exits(1)), ["index.html: in print", "index.html: page"]);
}

#[test]
fn a_route_that_no_file_answers_is_reached_by_its_link() {
    let project = recoloured(&[], SMALL);
    let page = "<a href=/plans>Plans</a><script src=app.js></script>";
    let router = "document.links[0].onclick = (event) => { event.preventDefault(); history.pushState(0, '', '/plans'); \
                  import('./plans.js') }";
    for (side, plans) in [("old", "document.body.append('Team')"), ("new", "throw Error('no plans')")] {
        project.write(&format!("{side}/index.html"), page).write(&format!("{side}/app.js"), router);
        project.write(&format!("{side}/plans.js"), plans);
    }
    assert_eq!(findings(&project.exploring(&BUILDS).exits(1).says("no plans")), ["/plans: page"]);
}

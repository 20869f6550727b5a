//! The `dom` layer: a refactor passes, and a change that a person can meet fails, in words.

use serde::Deserialize;

use crate::support::{Project, Run};

const ENGINES: [&str; 3] = ["chromium", "firefox", "webkit"];

#[derive(Deserialize)]
struct Table {
    cases: Vec<Vec<String>>,
}

fn square(colour: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'><rect width='8' height='8' fill='{colour}'/></svg>"
    )
}

/// A project with this page on each side, and the files that the tables name.
fn sides(config: &str, engine: &str, pages: [&str; 2]) -> Project {
    let project = Project::new();
    let profile = format!("[profiles.small]\nengine = '{engine}'\nviewport = [500, 400]");
    project.write("parity.toml", format!("pages = ['/']\n{config}\n{profile}"));
    for ((side, hash, colour), page) in [("old", "a1", "green"), ("new", "b2", "blue")].into_iter().zip(pages)
    {
        let manifest = |icon: &str| format!(r#"{{"icons":[{{"src":"{icon}"}}]}}"#);
        for (path, content) in [
            ("index.html", format!("<!doctype html><meta charset=utf-8>{page}")),
            ("red.svg", square("red")),
            (&format!("red.{hash}.svg"), square("red")),
            ("red-rewritten.svg", square("#f00")),
            ("swapped.svg", square(colour)),
            ("site.json", manifest(&format!("red.{hash}.svg"))),
            ("swapped.json", manifest("swapped.svg")),
        ] {
            project.write(&format!("{side}/{path}"), content);
        }
    }
    project
}

fn compare(project: &Project) -> Run {
    project.parity(&["--base-build", "old", "--candidate-build", "new"])
}

fn compare_table(engine: &str, table: &str) -> (Vec<Vec<String>>, Run) {
    let cases = toml::from_str::<Table>(table).unwrap().cases;
    let page = |side: usize| {
        String::from_iter(cases.iter().map(|case| format!("<article>{}</article>", case[side])))
    };
    let run = compare(&sides("", engine, [&page(0), &page(1)]));
    (cases, run)
}

fn diff(run: &Run) -> &str {
    run.result("/", "dom")["evidence"]["diff"].as_str().unwrap_or_default()
}

#[test]
fn refactors_pass_with_a_note_in_each_engine() {
    for engine in ENGINES {
        let run = compare_table(engine, include_str!("refactors.toml")).1.exits(0);
        assert!(diff(&run).contains(r#"<p class="b""#), "{}", diff(&run));
        run.says("Markup that differs and means the same");
    }
}

#[test]
fn each_change_that_a_person_can_meet_is_told_in_each_engine() {
    for engine in ENGINES {
        let (cases, run) = compare_table(engine, include_str!("changes.toml"));
        let unsaid =
            Vec::from_iter(cases.iter().map(|case| &case[2]).filter(|said| !diff(&run).contains(*said)));
        assert!(unsaid.is_empty(), "{engine} lacks {unsaid:#?} in:\n{}{}", diff(&run), run.output);
        assert_eq!(run.exits(1).with_status("fail"), ["//small/page/dom"]);
    }
}

#[test]
fn exact_compares_all_markup_and_its_acceptances_hold_for_the_meaning() {
    let project = sides("dom = 'exact'", "chromium", ["<p class=a>Text", "<p class=b>Text"]);
    assert!(diff(&compare(&project).exits(1)).contains("\n+      <p class=\"b\">"));

    project.replace("new/index.html", "class=b", "class=b title=Tip");
    compare(&project).exits(1);
    project.parity(&["accept"]).exits(0);
    project.replace("parity.toml", "dom = 'exact'", "");
    let run = compare(&project).exits(0);
    assert_eq!(run.with_status("accepted"), ["//small/page/dom"]);
    assert_eq!(run.report["warnings"], serde_json::json!([]));
}

#[test]
fn an_id_that_another_page_links_to_must_stay() {
    let project =
        sides("", "chromium", ["<h2 id=a>One</h2><h2 id=b>Two</h2>", "<h2 id=a>One</h2><h2 id=c>Two</h2>"]);
    project.write("new/other.html", "<a href='index.html#a'>One</a>");
    compare(&project).exits(0);
    project.write("new/other.html", "<a href='index.html#b'>Two</a>");
    compare(&project).exits(1).says(r#"the id "b" is gone, and other.html links to it"#);
    project.parity(&["accept"]).exits(0);
    compare(&project).exits(0);
}

#[test]
fn a_link_may_follow_another_pages_id_to_a_new_name_but_not_to_a_new_place() {
    let project = sides("", "chromium", ["<a href=other.html#a>Go</a>", "<a href=other.html#x>Go</a>"]);
    project.write("old/other.html", "<h2 id=a>One</h2><h2>Two</h2>");
    compare(project.write("new/other.html", "<h2 id=x>One</h2><h2>Two</h2>")).exits(0);
    compare(project.write("new/other.html", "<h2>One</h2><h2 id=x>Two</h2>"))
        .exits(1)
        .says(r#"link "Go": /other.html#a → /other.html#x"#);
}

#[test]
fn rules_reach_names_and_addresses() {
    let page = |noise: &str| {
        format!(
            "<a href='/go?s={noise}' aria-label={noise}>Go</a><img hidden src={noise}.png alt=''>\
             <button>At <span class=clock style='display:inline-block;width:60px'>{noise}</span></button>"
        )
    };
    let rules = "[[rule]]\nignore_attribute = 'aria-label'\n[[rule]]\nmask = '.clock'\n\
                 [[rule]]\nrewrite = 'one|two'\nwith = 'some'\nwithin = 'attributes'";
    let project = sides(rules, "chromium", [&page("one"), &page("two")]);
    project.write("old/one.png", square("red")).write("new/two.png", square("blue"));
    compare(&project).exits(0);
    project.replace("new/index.html", "/go?", "/stop?");
    compare(&project).exits(1).says("/go?s=some → /stop?s=some");
}

#[test]
fn a_locator_finds_by_the_loose_name_and_by_the_standard_one() {
    let page = "<style>button::before{content:'Go '}</style><button>on</button>";
    let steps = "[[scenario]]\nname = 's'\nsteps = [{ goto = '/' }, { expect = { role = 'button', name = 'on' } }, \
                 { expect = { role = 'button', name = 'Go on' } }]";
    compare(&sides(steps, "chromium", [page, page])).exits(0);
}

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::*;

#[test]
fn one_changed_page_costs_one_capture_and_is_explained_from_the_cache() {
    let styled = page("<link rel=stylesheet href=c.css><p class=note>c");
    let files =
        [("a.html", &*page("a")), ("b.html", &page("b")), ("c.html", &styled), ("c.css", "p { gap: 0 }")];
    let project = twins("", &files);
    assert_eq!(captures(&compare(&project, &[]).exits(0)), [3, 3, 0]);

    project.write("new/c.css", "p { gap: 0; padding-left: 11px }");
    let first =
        compare(&project, &["--explain"]).exits(1).says("c.css changed").says("padding-left: 0px → 11px");
    assert_eq!(captures(&first), [1, 5, 2]);

    let again = compare(&project, &[]).exits(1);
    assert_eq!(captures(&again), [0, 6, 0]);
    assert_eq!(again.results(), first.results());

    let afresh = compare(&project, &["--no-cache"]).exits(1);
    assert_eq!(captures(&afresh), [6, 0, 2]);
    assert_eq!(afresh.digests(), first.digests());
}

#[test]
fn the_probes_browser_goes_on_to_the_first_capture() {
    let run = compare(&twins("", &[("a.html", &page("a"))]), &["-v"]).exits(0);
    assert_eq!(run.output.matches("starting Chromium").count(), 1, "{}", run.output);
}

#[test]
fn a_capture_that_was_taken_for_exploring_serves_any_run_and_only_such_a_one_serves_exploring() {
    let project = twins("", &[("a.html", &page("a"))]);
    assert_eq!(captures(&compare(&project, &[]).exits(0)), [1, 1, 0]);
    assert_eq!(captures(&project.exploring(&FOLDERS).exits(0)), [1, 1, 0]);

    project.write("old/a.html", page("b")).write("new/a.html", page("b"));
    assert_eq!(captures(&project.exploring(&FOLDERS).exits(0)), [1, 1, 0]);
    assert_eq!(captures(&compare(&project, &[]).exits(0)), [0, 2, 0]);
}

#[test]
fn a_file_that_the_config_names_is_part_of_the_key() {
    let config = "[[mock]]\nurl = '/api'\nfile = 'answer.txt'";
    let fetching =
        page("<p></p><script>fetch('/api').then(r => r.text()).then(t => document.body.append(t))</script>");
    let project = twins(config, &[("a.html", &fetching)]);
    let first = compare(project.write("answer.txt", "one"), &[]).exits(0);
    let second = compare(project.write("answer.txt", "two"), &["--explain"]).exits(0).says("files changed");
    assert_ne!(first.digests(), second.digests());
}

#[test]
fn a_damaged_image_is_captured_again() {
    let project = twins("", &[("a.html", &page("a"))]);
    let first = compare(&project, &[]).exits(0);
    let blob =
        first.result("a.html", "pixels")["evidence"]["views"][0]["reference"]["blob"].as_str().unwrap();
    let mut stored = walkdir::WalkDir::new(project.beside("cache")).into_iter().flatten();
    let file = stored.find(|entry| entry.file_name() == blob).unwrap().into_path();
    std::fs::remove_file(&file).unwrap();
    std::fs::write(&file, "damaged").unwrap();

    let run = compare(project.write("new/a.html", page("b")), &[]).exits(1).says("damaged");
    assert!(reason(&run, "a.html", "pixels").contains("px differ"));
}

/// Each page reaches one file that it doesn't name itself, which may be missing.
const INDIRECT: [(&str, &str, &str); 5] = [
    ("<link rel=stylesheet href=outer.css><p>style", "inner.css", "p { margin: NUMBERpx }"),
    ("<script type=module src=outer.mjs></script>module", "inner.mjs", "document.body.append(NUMBER)"),
    (
        "<script>new Worker('outer.js').onmessage = (e) => document.body.append(e.data)</script>worker",
        "inner.js",
        "postMessage(NUMBER)",
    ),
    (
        "<script>fetch('inner.txt').then((r) => r.text()).then((t) => document.body.append(t))</script>fetch",
        "inner.txt",
        "NUMBER",
    ),
    ("<iframe src=folder/></iframe>frame", "folder/index.html", "NUMBER"),
];

#[test]
fn over_random_edits_the_cached_results_equal_fresh_ones() {
    let project = twins(
        "pages = ['/0.html', '/1.html', '/2.html', '/3.html', '/4.html']",
        &[
            ("outer.css", "@import 'inner.css';"),
            ("outer.mjs", "import './inner.mjs';"),
            ("outer.js", "importScripts('inner.js');"),
        ],
    );
    for side in ["old", "new"] {
        for (index, (body, ..)) in INDIRECT.iter().enumerate() {
            project.write(&format!("{side}/{index}.html"), page(body));
        }
    }
    // Each file on each side is missing or has one of two contents, so that earlier states come back.
    let states = prop::array::uniform2(prop::array::uniform5(0..3_u8));
    let mut random = TestRunner::deterministic();
    let mut reused = 0;
    for _ in 0..3 {
        let state = states.new_tree(&mut random).unwrap().current();
        for (side, numbers) in ["old", "new"].iter().zip(state) {
            for ((_, file, content), number) in INDIRECT.iter().zip(numbers) {
                let path = format!("{side}/{file}");
                project.write(&path, content.replace("NUMBER", &number.to_string()));
                if number == 0 {
                    std::fs::remove_file(project.path(&path)).unwrap();
                }
            }
        }
        let (cached, fresh) = (compare(&project, &[]), compare(&project, &["--no-cache"]));
        assert_eq!((cached.code, cached.digests()), (fresh.code, fresh.digests()), "{state:?}");
        for (index, (old, new)) in state[0].iter().zip(state[1]).enumerate() {
            let fails = cached.with_status("fail").iter().any(|name| name.starts_with(&format!("/{index}")));
            assert_eq!(fails, *old != new, "page {index} of {state:?}");
        }
        reused += captures(&cached)[1];
    }
    assert!(reused > 5);
}

#[test]
fn a_change_that_many_pages_show_is_confirmed_once_and_only_where_it_shows() {
    let styled = |text: &str| {
        page(&format!("<link rel=stylesheet href=c.css><b>Brand</b><p style=height:600px>{text}"))
    };
    let files =
        [("a.html", &*styled("a")), ("b.html", &styled("b")), ("c.html", &styled("c")), ("c.css", "b {}")];
    let project = twins("", &files);
    let run = compare(project.write("new/c.css", "b { color: red }"), &["-v"]).exits(1);
    assert_eq!(captures(&run), [6, 0, 2]);
    let views = run.result("a.html", "pixels")["evidence"]["views"].as_array().unwrap().len();
    // One more is the probe's.
    assert_eq!(run.output.matches(": shot ").count(), 6 * views + 2 + 1);
    for name in ["a.html", "b.html", "c.html"] {
        assert!(run.result(name, "pixels")["evidence"].to_string().contains("rgb(255, 0, 0)"), "{name}");
    }

    let again = compare(&project, &[]).exits(1);
    assert_eq!((captures(&again), again.results()), ([0, 6, 0], run.results()));
    // The others were never stored as confirmed.
    assert_eq!(captures(&compare(&project, &["--only", "c.html"]).exits(1)), [0, 2, 2]);
}

//! Static builds: renames, checksums, versions, and what rules carrying out.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha384};

use super::*;

const NONE: [&str; 0] = [];

fn rename(project: &Project, old: &str, new: &str) {
    std::fs::rename(project.path(old), project.path(new)).unwrap();
}

#[test]
fn a_renamed_file_counts_only_where_its_name_shows_or_was_left_behind() {
    let link = "<link rel=stylesheet href=site-a1B2c3D4.css>";
    let project = twins(
        "",
        &[
            ("site-a1B2c3D4.css", "h1 { color: green } .sale { color: red }"),
            ("plain.html", &format!("{link}<h1>Plain</h1>")),
            ("sale.html", &format!("{link}<h1 class=sale>Sale</h1>")),
            ("stale.html", &format!("{link}<h1>Stale</h1>")),
            (
                "shows.html",
                &format!(
                    "{link}<h1></h1><script>document.body.append(document.styleSheets[0].href)</script>"
                ),
            ),
        ],
    );
    project.replace("new/site-a1B2c3D4.css", "red", "blue");
    rename(&project, "new/site-a1B2c3D4.css", "new/site-Z9y8X7w6.css");
    for page in ["plain", "sale", "shows"] {
        project.replace(&format!("new/{page}.html"), "a1B2c3D4", "Z9y8X7w6");
    }
    let run = compare(&project, &[]).exits(1).says("site-Z9y8X7w6.css changed: .sale");
    assert_eq!(captured(&run, "candidate"), ["sale.html", "shows.html", "stale.html"]);
    assert_eq!(failed(&run), ["sale.html", "shows.html", "stale.html"]);
    assert_eq!(run.report["work"]["captures_run"], 7);
}

#[test]
fn a_version_or_a_checksum_may_follow_its_file_and_must() {
    let (old, new) = ("h1 { color: green } .gone { top: 1px }", "h1 { color: green } .gone { top: 2px }");
    let [old_sum, new_sum] = [old, new].map(|sheet| BASE64_STANDARD.encode(Sha384::digest(sheet)));
    let checked = format!("<link rel=stylesheet href=site.css integrity=sha384-{old_sum}><h1>Checked</h1>");
    let project = twins(
        "",
        &[
            ("site.css", old),
            ("checked.html", &checked),
            ("stale.html", &checked),
            (
                "data.html",
                "<h1>Data</h1><script>fetch('site.css').then(r => r.text()).then(t => document.body.append(t))</script>",
            ),
            ("versioned.html", "<link rel=stylesheet href='site.css?v=1'><h1>Version 1</h1>"),
        ],
    );
    project.write("new/site.css", new).replace("new/checked.html", &old_sum, &new_sum);
    let run = compare(project.replace("new/versioned.html", "v=1", "v=2"), &[]).exits(1);
    assert_eq!(captured(&run, "candidate"), ["data.html", "stale.html"]);
    assert_eq!(failed(&run), ["data.html", "stale.html"]);
}

#[test]
fn reuse_carries_from_build_to_build_and_no_cache_captures_all() {
    let page = ("a.html", "<h1>A</h1><script src=a.js></script>");
    // A script that is just as long as a snippet of parity's own counts as wholly run.
    let script =
        format!("function idle() {{ return 0 }}\ndocument.title = (() => 'one')(){}", " ".repeat(2000));
    let project = twins("", &[page, ("a.js", &script)]);
    compare(&project, &[]).exits(0);
    for (old, new) in [("return 0", "return 10"), ("return 10", "return 200")] {
        project.replace("old/a.js", old, new).replace("new/a.js", old, new);
        assert_eq!(compare(&project, &[]).exits(0).report["work"]["captures_run"], 0);
    }
    let afresh = compare(project.replace("new/a.js", "200", "3"), &["--no-cache"]).exits(0);
    assert_eq!(afresh.report["work"]["captures_run"], 2);

    // The function has moved twice since it was seen to run.
    let run = compare(project.replace("new/a.js", "one", "two"), &[]).exits(1);
    assert_eq!((captured(&run, "reference"), captured(&run, "candidate")), (vec![], vec!["a.html".into()]));
}

#[test]
fn a_page_that_is_broken_on_both_sides_stays_a_gap_when_it_is_carried() {
    let page =
        "<h1>Shop</h1><script src=https://cdn.example/framework.js></script><script src=app.js></script>";
    let project = twins("", &[("a.html", page), ("app.js", "window.view = () => 'old'")]);
    let run = compare(project.replace("new/app.js", "old", "new"), &[]).exits(3);
    assert_eq!(captured(&run, "candidate"), NONE);
    assert_eq!(compare(&project, &[]).exits(3).report["gaps"], run.report["gaps"]);
}

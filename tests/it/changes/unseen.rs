//! The changed pieces that no capture used.

use super::*;
use crate::support::BINARY;

fn unseen(run: &Run) -> Vec<String> {
    let listed = run.report["unseen"].as_array().unwrap().iter();
    listed
        .map(|piece| format!("{} {}", piece["file"].as_str().unwrap(), piece["label"].as_str().unwrap()))
        .collect()
}

#[test]
fn they_are_listed_in_each_form_merged_over_shards_and_may_keep_a_run_from_passing() {
    let page = |class| format!("<link rel=stylesheet href=site.css><h1 class={class}>Page</h1>");
    let sheet = ".a { order: 1 } .b { order: 1 } .c { order: 1 }";
    let files = [("a.html", &*page("a")), ("b.html", &page("b")), ("site.css", sheet), ("lazy.txt", "1")];
    let project = twins("", &files);
    project
        .write("new/site.css", sheet.replace('1', "2"))
        .write("new/lazy.txt", "2")
        .write("new/README.md", "Shop");
    let run = compare(&project, &[]).exits(0).says("2 of 4 changed pieces were exercised").says("lazy.txt");
    assert_eq!(unseen(&run), ["lazy.txt the whole file", "site.css .c"]);
    for form in ["report.md", "index.html"] {
        let text = project.read(&format!(".parity/report/{form}"));
        assert!(
            text.contains("Unseen changes") && text.contains("lazy.txt") && text.contains("2 of 4"),
            "{form}"
        );
    }

    project.write("parity.toml", format!("{SMALL}unseen = 'incomplete'"));
    compare(&project, &[]).exits(3);
    assert!(project.read(".parity/report/junit.xml").contains("<error message=\"2 of 4"));
    compare(&project, &["--shard", "1/2", "--out", "one"]).exits(0).says("1 of 4");
    compare(&project, &["--shard", "2/2", "--out", "two"]).exits(0).says("1 of 4");
    let merged = project.parity(&["merge", "one", "two"]).exits(3).says("2 of 4");
    assert_eq!(merged.report["unseen"], run.report["unseen"]);

    // A report from before there were such fields.
    for shard in ["one", "two"].map(|shard| format!("{shard}/report.json")) {
        let mut report = crate::support::read_json(&project.path(&shard));
        report["shard"].as_object_mut().unwrap().remove("exercised").unwrap();
        for field in ["unseen", "exercised", "unseen_is_incomplete"] {
            report.as_object_mut().unwrap().remove(field).unwrap();
        }
        project.write(&shard, report.to_string());
    }
    project.finish(project.command(BINARY).args(["merge", "one", "two"])).exits(0);
}

#[test]
fn a_function_is_named_with_its_source_line() {
    let project = twins("", &[]);
    for (side, word) in [("old", "one"), ("new", "two")] {
        let source = format!(
            "import './lib.js';\n\nwindow.shown = function shown() {{ return '{word}' }};\n\
             window.idle = function idle() {{ return '{word}' }};\ndocument.body.append(window.shown());"
        );
        project.write("src/main.js", source).write("src/lib.js", "window.lib = 1");
        apps::esbuild(&project, &["src/main.js", "--sourcemap", &format!("--outdir={side}")]);
        project.write(&format!("{side}/a.html"), "<h1>A</h1><script src=main.js></script>");
    }
    let run = compare(&project, &[]).exits(1).says("shown (src/main.js:3)");
    assert_eq!(run.report["unseen"].as_array().unwrap().len(), 1, "{}", run.output);
    assert_eq!(run.report["unseen"][0]["source"], "src/main.js:4");
}

//! A stale hit is a false pass: over random edits to random sites, the cache changes no result.

use std::{fs, os::unix::fs::symlink};

use proptest::{
    collection::vec,
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, TestRunner},
};

use super::work;
use crate::support::Project;

/// A way for a page to depend on a file: its markup, the file, and the file's content for a number `N`.
const USES: [(&str, &str, &str); 9] = [
    ("<link rel=stylesheet href=direct.css>", "direct.css", "h1 { margin-left: Npx }"),
    ("<style>@import 'imported.css';</style>", "imported.css", "h1 { margin-top: Npx }"),
    ("<script type=module>import './module.js'</script>", "module.js", "document.title = 'N'"),
    ("<script>fetch('data?v=1').then(r => r.text()).then(t => a.append(t))</script>", "data", "N"),
    (
        "<script>new Worker('worker.js').onmessage = e => b.append(e.data)</script>",
        "inner.js",
        "postMessage(N)",
    ),
    ("<iframe src=frame/ height=30></iframe>", "frame/index.html", "N"),
    ("<script src=link.js></script>", "target.js", "document.body.title = N"),
    ("<script src='a%20b.js'></script>", "a b.js", "console.error('N')"),
    ("", "unused.txt", "N"),
];

const PAGES: usize = 3;

/// The number that each file holds, or `None` for a file that is missing.
fn content() -> impl Strategy<Value = Option<u8>> {
    prop::option::weighted(0.7, 0..3_u8)
}

fn set(project: &Project, file: usize, number: Option<u8>) {
    let (_, path, text) = USES[file];
    match number {
        Some(number) => _ = project.write(path, text.replace('N', &number.to_string())),
        None => _ = fs::remove_file(project.path(path)),
    }
}

/// `PROPTEST_CASES` asks for more sites than one.
#[test]
fn the_cached_results_equal_the_fresh_ones() {
    let sites = std::env::var("PROPTEST_CASES").map_or(1, |cases| cases.parse().unwrap());
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRunner::deterministic().new_rng());
    // Each file has one page that uses it, and every file is edited, in some order.
    let users = vec(0..PAGES, USES.len());
    let order = Just((0..USES.len()).collect::<Vec<_>>()).prop_shuffle();
    let site = (users, vec(content(), USES.len()), vec(content(), USES.len()), order);
    for _ in 0..sites {
        let case @ (users, before, after, order) = &site.new_tree(&mut runner).unwrap().current();
        let project = Project::new();
        project.write(
            "parity.toml",
            "pages = ['/0.html', '/1.html', '/2.html']\nprofiles.small.viewport = [400, 300]",
        );
        for page in 0..PAGES {
            let uses = USES.iter().zip(users).filter(|(_, user)| **user == page);
            let markup: String = uses.map(|((markup, ..), _)| *markup).collect();
            project.write(&format!("{page}.html"), format!("<h1>Page</h1><i id=a></i><i id=b></i>{markup}"));
        }
        project.write("worker.js", "importScripts('inner.js')");
        symlink("target.js", project.path("link.js")).unwrap();
        before.iter().enumerate().for_each(|(file, number)| set(&project, file, *number));
        project.commit().parity(&[]).exits(0);

        let mut reused = 0;
        for files in order.chunks(3) {
            for &file in files {
                let changed = if after[file] == before[file] { Some(9) } else { after[file] };
                set(&project, file, changed);
            }
            let (cached, fresh) = (project.parity(&[]), project.parity(&["--no-cache"]));
            assert_eq!(cached.digests(), fresh.digests(), "after {files:?} of {case:?}");
            assert_eq!(cached.with_status("fail"), fresh.with_status("fail"), "after {files:?} of {case:?}");
            assert_eq!(cached.code, fresh.code, "after {files:?} of {case:?}");
            assert!(work(&cached, "captures_run") <= files.len() as u64, "after {files:?} of {case:?}");
            reused += work(&cached, "captures_cached");
        }
        project.parity(&[]).exits(1);
        assert!(reused > 0);
    }
}

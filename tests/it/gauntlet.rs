//! The pages that make screenshot tools lie. A run captures each side of a difference twice, so a
//! page that fails, and is not `unstable`, has also matched itself on both sides.

use std::{collections::BTreeSet, ffi::OsStr, fs};

use crate::support::{BINARY, Project, Run, repository};

/// Each page, with the layer that must report its change.
pub fn cases() -> Vec<(String, String)> {
    let table = fs::read_to_string(repository("seeds/gauntlet/cases.tsv")).unwrap();
    let case = |row: &str| {
        let cells: Vec<_> = row.split('\t').collect();
        (cells[0].to_owned(), cells[1].to_owned())
    };
    table.lines().skip(1).map(case).collect()
}

/// Why a page is not right, if it isn't.
pub fn fault(run: &Run, page: &str, layer: &str) -> Option<String> {
    let allowed = |other: &str| match other {
        _ if other == layer => vec!["fail"],
        // What changes the pixels may show in the DOM too.
        "dom" if layer == "pixels" => vec!["pass", "fail"],
        _ => vec!["pass"],
    };
    ["pixels", "dom", "errors"].into_iter().find_map(|other| {
        let result = run.result(page, other);
        let fits = allowed(other).iter().any(|status| result["status"] == *status);
        (!fits).then(|| format!("{page}: {other} is {}: {}", result["status"], result["reason"]))
    })
}

/// Runs these pages, from before to after.
pub fn run(project: &Project, program: impl AsRef<OsStr>, cases: &[(String, String)]) -> Run {
    let [before, after] = ["before", "after"].map(|side| repository(&format!("seeds/gauntlet/{side}")));
    let mut command = project.command(program);
    command.arg("--base-build").arg(before).arg("--candidate-build").arg(after).arg("--no-explore");
    project.finish(command.args(cases.iter().flat_map(|(page, _)| ["--only", page]))).exits(1)
}

pub fn assert_right(program: impl AsRef<OsStr>, cases: &[(String, String)]) {
    let run = run(&Project::new(), program, cases);
    let faults: Vec<_> = cases.iter().filter_map(|(page, layer)| fault(&run, page, layer)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(run.report["gaps"], serde_json::json!([]));
}

/// A run costs as much to start as a page does to check, so each test takes a share of the pages.
macro_rules! shares {
    ($($test:ident)*) => {
        const SHARES: &[&str] = &[$(stringify!($test)),*];
        $(
            #[test]
            fn $test() {
                let first = SHARES.iter().position(|test| *test == stringify!($test)).unwrap();
                assert_right(BINARY, &Vec::from_iter(cases().into_iter().skip(first).step_by(SHARES.len())));
            }
        )*
    };
}

shares! { share_1 share_2 share_3 share_4 share_5 share_6 share_7 share_8 }

#[test]
fn each_page_is_a_case() {
    let files =
        fs::read_dir(repository("seeds/gauntlet/before")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages: BTreeSet<_> =
        files.map(|name| name.into_string().unwrap()).filter(|name| name != "assets").collect();
    assert_eq!(pages, cases().into_iter().map(|(page, _)| page).collect());
}

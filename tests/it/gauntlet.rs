//! The pages that make screenshot tools lie. A run captures each side of a difference twice, so a
//! page that fails, and is not `unstable`, has also matched itself on both sides.

use std::{ffi::OsStr, fs};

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

/// The gauntlet's first pages: one of each kind.
pub const CORE_PAGES: usize = 30;

/// Runs these pages, from before to after.
pub fn run(project: &Project, program: impl AsRef<OsStr>, cases: &[(String, String)]) -> Run {
    let [before, after] = ["before", "after"].map(|side| repository(&format!("seeds/gauntlet/{side}")));
    let mut command = project.command(program);
    command.arg("--base-build").arg(before).arg("--candidate-build").arg(after);
    project.finish(command.args(cases.iter().flat_map(|(page, _)| ["--only", page]))).exits(1)
}

pub fn assert_right(program: impl AsRef<OsStr>, cases: &[(String, String)]) {
    let run = run(&Project::new(), program, cases);
    let faults: Vec<_> = cases.iter().filter_map(|(page, layer)| fault(&run, page, layer)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(run.report["gaps"], serde_json::json!([]));
}

#[test]
fn every_page_repeats_and_shows_its_change() {
    // Beside the pages there is only the folder of assets.
    let pages = fs::read_dir(repository("seeds/gauntlet/before")).unwrap().count() - 1;
    assert_eq!(pages, cases().len(), "each page needs a row in cases.tsv");
    assert_right(BINARY, &cases());
}

//! What a change can't touch is not captured again, and what no capture used is named.

mod apps;
mod carrying;
mod servers;
mod soundness;
mod unseen;

use std::collections::BTreeSet;

use crate::support::{Project, Run};

const SMALL: &str = "profiles.small.viewport = [200, 150]\n";

/// A project with these files in both `old` and `new`.
fn twins(config: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("parity.toml", format!("{SMALL}{config}"));
    for (path, content) in files {
        project.write(&format!("old/{path}"), content).write(&format!("new/{path}"), content);
    }
    project
}

fn compare(project: &Project, more: &[&str]) -> Run {
    let flags = ["--base-build", "old", "--candidate-build", "new", "--explain"];
    project.parity(&[&flags, more].concat())
}

/// The scenarios for which `--explain` says that a browser loaded a page of this side.
fn captured(run: &Run, side: &str) -> Vec<String> {
    let of_side = run.output.lines().filter(|line| line.contains(&format!(" on the {side}: ")));
    let names =
        of_side.filter_map(|line| Some(line.split_once("capturing ")?.1.split_once(" (")?.0.to_owned()));
    Vec::from_iter(BTreeSet::from_iter(names))
}

fn failed(run: &Run) -> Vec<String> {
    let failures = run.results().iter().filter(|result| result["status"] == "fail");
    Vec::from_iter(BTreeSet::from_iter(
        failures.map(|result| result["scenario"].as_str().unwrap().to_owned()),
    ))
}

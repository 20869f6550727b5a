//! The scenarios that are found in a build: its HTML files, or a Storybook's stories.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;
use percent_encoding::utf8_percent_encode;
use serde::Deserialize;

use super::{Files, fill::PATH_ESCAPES, scenario::page};
use crate::model::{
    plan::{Plan, Scenario, Serve},
    step::{Action, Step},
};

/// The scenarios that one build adds to a resolved plan's own, in the order of their names.
pub fn discover(plan: &Plan, build: &dyn Files) -> Result<Vec<Scenario>> {
    let base = match &plan.serve {
        Serve::Static(routing) => &routing.base,
        Serve::Server(_) => "/",
    };
    let mut found = match (plan.storybook, plan.scenarios.is_empty()) {
        (true, _) => stories(plan, base, build)?,
        (false, true) => html_files(plan, base, build)?,
        (false, false) => Vec::new(),
    };
    for pattern in &plan.exclude {
        let excluded = GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher();
        found.retain(|scenario| !excluded.is_match(&scenario.name));
    }
    found.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(found)
}

/// Whether a file is served as a page, as `.html`, `.xhtml` and `.shtml` are.
pub(super) fn is_html(path: &str) -> bool {
    matches!(mime_guess::from_path(path).first_raw(), Some("text/html" | "application/xhtml+xml"))
}

fn html_files(plan: &Plan, base: &str, build: &dyn Files) -> Result<Vec<Scenario>> {
    let scenario = |path: &String| {
        // An app's router knows `/`, and would show its "not found" page at `/index.html`.
        let folder = path.strip_suffix("index.html").filter(|rest| rest.is_empty() || rest.ends_with('/'));
        let url = format!("{base}{}", utf8_percent_encode(folder.unwrap_or(path), PATH_ESCAPES));
        page(path, &url, None, &plan.shared)
    };
    Ok(build.list()?.iter().filter(|path| is_html(path)).map(scenario).collect())
}

#[derive(Deserialize)]
struct StoryIndex {
    entries: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    r#type: String,
}

/// Each is named by its id, which is unique and is how Storybook's own addresses name it.
fn stories(plan: &Plan, base: &str, build: &dyn Files) -> Result<Vec<Scenario>> {
    let index = build.read("index.json")?.context(
        "`storybook = true`, but the build has no index.json: set [build] output to the folder that \
         `storybook build` writes",
    )?;
    let index: StoryIndex = serde_json::from_slice(&index)
        .context("the build's index.json is not that of Storybook 7 or later")?;
    let mut scenarios = Vec::new();
    for (id, _) in index.entries.iter().filter(|(_, entry)| entry.r#type == "story") {
        ensure!(
            plan.scenarios.iter().all(|own| own.name != *id),
            "a scenario and a story are both named {id:?}"
        );
        let url = format!("{base}iframe.html?id={}&viewMode=story", utf8_percent_encode(id, PATH_ESCAPES));
        scenarios.push(page(id, &url, Some(Step::new("story", Action::Story)), &plan.shared));
    }
    Ok(scenarios)
}

//! What a stored footprint says that a job used of its scripts and style sheets.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use crate::support::{Project, repository};

/// The footprints that a run of `site/` has stored.
struct Footprints(Vec<Value>);

impl Footprints {
    fn record(engine: &str, scenarios: &[&str]) -> Self {
        let project = Project::new();
        project.copy(&repository("tests/it/usage/site"), "");
        let profile = format!("\n[profiles.one]\nengine = '{engine}'\nviewport = [600, 400]");
        project.write("parity.toml", project.read("parity.toml") + &profile);
        let mut arguments = vec!["--base-build", ".", "--candidate-build", ".", "--jobs", "1"];
        arguments.extend(scenarios.iter().flat_map(|scenario| ["--only", scenario]));
        project.parity(&arguments).exits(0);

        let files = walkdir::WalkDir::new(project.beside("cache")).into_iter().flatten();
        let footprint = |file: walkdir::DirEntry| {
            let text = fs::read_to_string(file.path()).ok()?;
            let record: Value = serde_json::from_str(text.split_once(' ')?.1).ok()?;
            record["output"].get("footprint").or(record.pointer("/output/outcome/footprint")).cloned()
        };
        Self(files.filter_map(footprint).collect())
    }

    #[track_caller]
    fn of(&self, scenario: &str) -> &Value {
        let query = format!("?{scenario}");
        let is_it =
            |footprint: &&Value| footprint["exchanges"][0]["address"].as_str().unwrap().ends_with(&query);
        self.0.iter().find(is_it).unwrap_or_else(|| panic!("no footprint of {scenario}"))
    }
}

/// The ranges that ran in the script from this address, unless it was left out.
fn ran<'a>(footprint: &'a Value, address: &str) -> Option<&'a Vec<Value>> {
    let exchange = footprint["exchanges"].as_array()?.iter().find(|exchange| exchange["address"] == address);
    footprint["script"]["ran"][exchange.unwrap()["answer"]["digest"].as_str().unwrap()].as_array()
}

/// The names of the functions of `app.js` that ran.
fn functions_run(footprint: &Value, address: &str) -> Vec<String> {
    let source: Vec<_> = include_str!("site/app.js").encode_utf16().collect();
    let name = |range: &Value| {
        let [start, end] = [0, 1].map(|side| range[side].as_u64().unwrap() as usize);
        let text = String::from_utf16(&source[start..end]).unwrap();
        Some(text.strip_prefix("function ")?.strip_suffix("() {}")?.to_owned())
    };
    ran(footprint, address).expect("the script is covered").iter().filter_map(name).collect()
}

#[track_caller]
fn assert_has(names: &Value, wanted: &str) {
    let names: BTreeSet<_> =
        names.as_array().expect("the names are known").iter().map(Value::as_str).collect();
    let missing = Vec::from_iter(wanted.split(' ').filter(|name| !names.contains(&Some(name))));
    assert!(missing.is_empty(), "no {missing:?} in {names:?}");
}

fn assert_sees_through_hazards(footprint: &Value) {
    let style = &footprint["style"];
    let classes =
        "closed detached empty-frame field form frame leaving measured open parsed scripts-off second tabbed";
    assert_eq!(style["classes"], json!(Vec::from_iter(classes.split(' ').map(|name| format!("had-{name}")))));
    assert_eq!(style["ids"], json!(["clip", "kept", "parsed", "replaced"]));
    assert_has(&style["tags"], "html aside b clippath form input");
    assert_has(&style["attributes"], "data-parsed data-toggled viewbox href xlink:href");
    assert_eq!(style["media_queries"], json!(["(min-width: 40em)"]));
    assert_eq!([&style["reads_rules"], &style["has_other_viewports"]], [false, true]);
    // Read through a removed frame, by conversion, in a worker, and on leaving.
    assert_eq!(footprint["script"]["texts_read"], json!([128, 228, 328, 428]));
}

#[test]
fn chromium_records_what_is_used() {
    let footprints = Footprints::record("chromium", &[]);
    let hazards = footprints.of("hazards");
    assert_sees_through_hazards(hazards);
    let everywhere = ["ranInFirstPage", "ranInFrame", "ranInSecondPage", "ranOnLeaving"];
    assert_eq!(functions_run(hazards, "/app.js"), everywhere);
    for doubtful in ["/shared.js", "/worker.js", "/evaluated.js", "/renamed.js", "/marked.js"] {
        assert_eq!(ran(hazards, doubtful), None, "{doubtful}");
    }

    let style = &footprints.of("rules")["style"];
    assert_eq!([&style["reads_rules"], &style["has_other_viewports"]], [true, false]);
    assert_has(&footprints.of("scripts-off")["style"]["classes"], "had-edited");
    let other_frame = footprints.of("other-frame");
    assert_has(&other_frame["style"]["classes"], "had-second");
    assert_eq!(functions_run(other_frame, "http://other.test/app.js"), ["ranInSecondPage"]);

    for scenario in ["declared", "flood", "password", "other-site", "popup"] {
        assert_eq!(footprints.of(scenario)["style"], Value::Null, "{scenario}");
    }
    // One script also runs by way of a redirect, and the other is fetched from the browser's cache.
    assert_eq!(footprints.of("cached")["script"], json!({ "ran": {}, "texts_read": [] }));
    for scenario in ["other-site", "popup", "service-worker"] {
        assert_eq!(footprints.of(scenario)["script"], json!({ "ran": {}, "texts_read": null }), "{scenario}");
    }
}

fn records_names_and_texts(engine: &str) {
    let footprints = Footprints::record(engine, &["hazards", "rules"]);
    assert_sees_through_hazards(footprints.of("hazards"));
    assert_eq!(footprints.of("hazards")["script"]["ran"], json!({}));
    assert_eq!(footprints.of("rules")["style"]["reads_rules"], true);
}

#[test]
fn firefox_records_names_and_texts() {
    records_names_and_texts("firefox");
}

#[test]
fn webkit_records_names_and_texts() {
    records_names_and_texts("webkit");
}

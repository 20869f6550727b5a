//! What the report gives as the cause of a change in a real page.

use std::collections::BTreeSet;

use parity::report;

use crate::support::Project;

const PAGE: &str = "<!doctype html><style>
body { font: 16px/1.5 sans-serif; width: 400px }
h1 { margin: 0 0 8px }
.divider { display: flex; gap: 10px; align-items: center }
.divider hr { flex: 1 }
.note { color: rgb(0, 0, 0); border: 1px solid; padding: 4px }
.bar { height: 20px; background: teal }
</style>
<h1>Inbox</h1>
<div class=divider><hr><span>Today</span><hr></div>
<p class=note>Three <b>new</b> letters</p>
<div><div class=bar></div></div>
<ul><li>Ada<li>Cy<li>Di</ul>
<button id=save>Save</button>";

/// An edit of the page, and all that should be said of it.
const EDITS: [(&str, &str, &str); 8] = [
    ("gap: 10px", "gap: 11px", ".divider  gap: 10px → 11px"),
    ("0 0 8px", "0 0 12px", "h1  margin-bottom: 8px → 12px"),
    ("rgb(0, 0, 0)", "rgb(9, 0, 0)", ".note  color: rgb(0, 0, 0) → rgb(9, 0, 0)"),
    ("padding: 4px", "padding: 6px", ".note  padding: 4px → 6px"),
    ("height: 20px", "height: 24px", ".bar  height: 20px → 24px"),
    (
        "4px }\n.bar { height: 20px",
        "5px }\n.bar { height: 9px",
        ".bar  height: 20px → 9px\n.note  padding: 4px → 5px",
    ),
    ("<li>Cy", "<li>Bo<li>Cy", "li  added"),
    (">Save<", ">Send now<", "#save  text: \"Save\" → \"Send now\""),
];

#[test]
fn each_edit_is_named_and_none_of_its_consequences() {
    let project = Project::new();
    for (number, (old, new, _)) in EDITS.iter().enumerate() {
        project
            .write(&format!("old/{number}.html"), PAGE)
            .write(&format!("new/{number}.html"), PAGE.replace(old, new));
    }
    project.parity(&["--base-build", "old", "--candidate-build", "new"]).exits(1).says(EDITS[0].2);
    assert!(project.read(".parity/report/report.md").contains(EDITS[0].2));

    let report = report::read(&project.path(".parity/report")).unwrap();
    let said = (0..EDITS.len()).map(|number| {
        let checks = report.results.iter().filter(|check| check.scenario == format!("{number}.html"));
        let areas = checks.flat_map(|check| &check.evidence.views).flat_map(|view| &view.areas);
        let causes = areas.inspect(|area| assert!(!area.causes.is_empty())).flat_map(|area| &area.causes);
        let edits: BTreeSet<_> = causes.filter(|cause| !cause.follows).map(ToString::to_string).collect();
        Vec::from_iter(edits).join("\n")
    });
    assert_eq!(said.collect::<Vec<_>>(), EDITS.map(|(.., expected)| expected));
}

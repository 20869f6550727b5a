//! Design comps. Each picture is drawn by the browser from an approved page, which a test then spoils.

mod assets;
mod gate;
mod pixelmatch;
mod scores;
mod specs;

use std::{fs, path::PathBuf};

use image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::support::{Project, Run, read_json};

pub const BUTTON: &str = r#"<!doctype html>
<link rel="stylesheet" href="button.css">
<header></header>
<button id="save">Save</button>
"#;

pub const BUTTON_STYLE: &str = "
body { margin: 0; background: white }
header { position: absolute; inset: 80px 0 auto; height: 120px; background: hsl(220 50% 60%) }
#save { position: absolute; left: 20px; top: 20px; width: 90px; height: 32px; padding: 0; border: 0;
        border-radius: 3.5px; background: #1d4ed8; color: white; font: 14px sans-serif }
#save:active { background: #172554 }
";

pub const BUTTON_SPEC: &str = r#"
[[comp]]
name     = "button"
page     = "/button.html"
image    = "design/button.png"    # its size, divided by scale (default 1), is the viewport
mismatch = 0.002                  # budgets: a fraction of pixels, and a mean colour difference on 0-255
mean     = 0.5
regions  = [{ name = "save", kind = "control", box = [20, 20, 90, 32], mismatch = 0.002, mean = 0.5 }]
"#;

/// A page that matches its picture.
pub fn button() -> Project {
    let project = Project::new();
    project.write("button.html", BUTTON).write("button.css", BUTTON_STYLE);
    approve(&project, "/button.html", "design/button.png", [640, 400], "");
    project.write("parity.toml", BUTTON_SPEC);
    project
}

/// Makes a page's shot, of this size in pixels, the picture. `keys` are more keys of the comp.
pub fn approve(project: &Project, page: &str, picture: &str, [width, height]: [u32; 2], keys: &str) {
    write_image(project, picture, &RgbaImage::from_pixel(width, height, Rgba([255, 0, 255, 255])));
    project.write(
        "draft.toml",
        format!("[[comp]]\nname = 'draft'\npage = '{page}'\nimage = '{picture}'\n{keys}"),
    );
    project.parity(&["comp", "check", "--config", "draft.toml"]).exits(1);
    fs::copy(saved(project, "draft", "page-"), project.path(picture)).unwrap();
    fs::remove_file(project.path("draft.toml")).unwrap();
    fs::remove_dir_all(project.path(".parity")).unwrap();
}

pub fn write_image(project: &Project, path: &str, image: &RgbaImage) {
    project.write(path, "");
    image.save(project.path(path)).unwrap();
}

/// The file of a comp's evidence whose name starts so.
pub fn saved(project: &Project, comp: &str, start: &str) -> PathBuf {
    let files = fs::read_dir(project.path(".parity/comps").join(comp)).unwrap().map(Result::unwrap);
    let mut found = files.filter(|file| file.file_name().to_str().unwrap().starts_with(start));
    found.next().unwrap_or_else(|| panic!("no {start} file of {comp}")).path()
}

pub fn receipt(project: &Project, comp: &str) -> Value {
    read_json(&saved(project, comp, "receipt.json"))
}

pub fn check(project: &Project) -> Run {
    project.parity(&["comp", "check"])
}

/// `comp/view/name` of each result that failed, sorted.
fn failures(run: &Run) -> Vec<String> {
    run.with_status("fail").iter().map(|name| name.trim_end_matches("/comp").to_owned()).collect()
}

#[track_caller]
fn reason<'a>(run: &'a Run, comp: &str, name: &str) -> &'a str {
    let found = run.results().iter().find(|result| result["scenario"] == comp && result["name"] == name);
    found.unwrap_or_else(|| panic!("no result {comp}/{name}:\n{}", run.output))["reason"].as_str().unwrap()
}

#[track_caller]
fn assert_reason(run: &Run, comp: &str, name: &str, piece: &str) {
    let reason = reason(run, comp, name);
    assert!(reason.contains(piece), "{comp}/{name}: no {piece:?} in {reason:?}");
}

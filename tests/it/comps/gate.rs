//! Receipts, `finish` and `status`.

use sha2::{Digest, Sha256};

use super::*;

fn status(project: &Project) -> Run {
    project.parity(&["comp", "status"])
}

fn finish(project: &Project) -> Run {
    project.parity(&["comp", "finish"])
}

#[test]
fn a_receipt_has_the_hashes_of_the_inputs_and_says_how_they_were_drawn() {
    let project = button();
    check(project.write("unused.css", "")).exits(0);
    let receipt = receipt(&project, "button");
    for input in ["parity.toml", "design/button.png", "button.html", "button.css"] {
        let hash = hex::encode(Sha256::digest(fs::read(project.path(input)).unwrap()));
        assert_eq!(receipt["inputs"][input], hash, "{input}");
    }
    assert_eq!(receipt["inputs"].get("unused.css"), None);
    assert_eq!(receipt["transport"], "local");
    assert!(receipt["browser"]["version"].as_str().unwrap().contains(char::is_numeric));
    assert!(receipt["browser"]["raster_settings"].to_string().contains("srgb"));
}

#[test]
fn an_edit_after_finish_shows_in_status_and_a_failure_reopens_the_work() {
    let project = button();
    project.write("button.css", format!("@import 'theme.css';{BUTTON_STYLE}"));
    check(&project).exits(0);
    status(&project).exits(1).says("button: missing");
    finish(&project).exits(0);
    status(project.write("notes.txt", "not an input")).exits(0).says("button: finished");

    for input in ["button.css", "design/button.png", "parity.toml"] {
        let before = fs::read(project.path(input)).unwrap();
        status(project.write(input, [&before[..], b"\n"].concat()))
            .exits(1)
            .says(&format!("changed since ({input})"));
        status(project.write(input, before)).exits(0);
    }
    project.write("theme.css", "#save { margin: 5px }");
    status(&project).exits(1).says("changed since (theme.css)");
    finish(&project).exits(1);
    fs::remove_file(project.path("theme.css")).unwrap();
    status(&project).exits(1).says("button: missing (the last `parity comp finish` didn't pass");
}

#[test]
fn a_saved_screenshot_is_never_an_input() {
    let project = button();
    finish(&project).exits(0);
    let shot = saved(&project, "button", "page-");
    let address = shot.strip_prefix(project.path("")).unwrap().display();
    project.write("button.html", format!("<!doctype html><body style='margin: 0'><img src='/{address}'>"));
    assert!(failures(&finish(&project).exits(1)).contains(&"button/main/page".to_owned()));
}

#[test]
fn a_project_with_a_build_is_built_and_depends_on_all_of_its_source() {
    let project = button();
    let build = "[build]\ncommand = 'mkdir dist && cp button.* dist'\noutput = 'dist'\n";
    finish(project.write("parity.toml", format!("{build}{BUTTON_SPEC}"))).exits(0);
    assert!(!project.path("dist").exists());
    status(&project).exits(0);
    status(project.write("button.js", "")).exits(1).says("changed since (the source's list of files)");
}

#[test]
fn an_input_that_changes_during_the_check_fails_it() {
    let project = button();
    let edit = format!("echo >> {}", project.path("button.css").display());
    project.write("parity.toml", format!("[build]\ncommand = '{edit}'\n{BUTTON_SPEC}"));
    let run = project.parity(&["comp", "finish", "--no-sandbox"]).exits(1);
    assert_eq!(failures(&run), ["button/main/page (inputs)"]);
    status(&project).exits(1).says("button: missing");
}

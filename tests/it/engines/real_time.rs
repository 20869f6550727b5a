//! What a browser does by the real clock must not show in a shot.

use serde_json::Value;

use super::site;
use crate::support::{Project, repository};

/// Compares a page with a copy in which one text is replaced, and counts the results: all passes.
fn passes_in_each_engine(config: &str, page: &str, [old, new]: [&str; 2]) -> usize {
    let profile = |engine| format!("[profiles.{engine}]\nengine = '{engine}'\nviewport = [600, 400]\n");
    let project = site(&(config.to_owned() + &["chromium", "firefox", "webkit"].map(profile).concat()));
    for side in ["one", "other"] {
        project.copy(&repository("tests/it/engines/site"), side);
        project.copy(&repository("seeds/gauntlet/before/assets/late.ttf"), &format!("{side}/late.ttf"));
    }
    project.replace(&format!("other/{page}"), old, new);
    let run = project.parity(&["--base-build", "one", "--candidate-build", "other"]).exits(0);
    run.with_status("pass").len()
}

/// Compares a project with itself.
fn pixel_digests(project: &Project) -> Vec<Value> {
    let run = project.parity(&["--base-build", ".", "--candidate-build", "."]).exits(0);
    let pixels = run.results().iter().filter(|result| result["layer"] == "pixels");
    pixels.map(|result| result["candidate"].clone()).collect()
}

#[test]
fn a_shot_is_the_same_whichever_frames_came_before_it() {
    let config = "[[scenario]]\nname = 'layers'\nsteps = [\n\
         { goto = '/layers.html' }, { capture = 'loaded' }, { click = 'button' }, { capture = 'clicked' },\n]\n\
         [profiles.phone]\ndevice = 'Pixel 7'\n";
    assert_eq!(passes_in_each_engine(config, "layers.html", ["detour = false", "detour = true"]), 4 * 2 * 3);
}

/// Chromium drops a layer that is out of view, and its first frame with that layer can lack it.
#[test]
fn a_shot_has_the_layers_that_a_scroll_brought_into_view() {
    let view = |number: u32| {
        let (before, top) = (number * 600 - 300, number * 600);
        format!(
            "{{ eval = 'moveTo({before}, \"red\")' }}, {{ eval = 'moveTo({top}, \"black\")' }},\n\
             {{ capture = '{number}', area = 'viewport' }},"
        )
    };
    let steps = String::from_iter((1..=8).map(view));
    let project = site(&format!(
        "profiles.one.viewport = [600, 700]\n[[scenario]]\nname = 'it'\nsteps = [{{ goto = '/rows.html' }}, {steps}]"
    ));
    let digests = pixel_digests(&project);
    assert_eq!(digests, vec![digests[0].clone(); 8]);
}

/// A tour draws its views anew only if the DOM changes, or the page has a layer that could tell.
#[test]
fn the_views_of_a_tour_are_the_same_whether_or_not_they_are_drawn_anew() {
    let project = site(
        "pages = ['/plain.html', '/growing.html']\nprofiles.one.viewport = [600, 400]\n\
         profiles.two = { viewport = [400, 400], scale = 2, mobile = true }",
    );
    for page in ["one/plain.html", "one/growing.html", "other/plain.html", "other/growing.html"] {
        project.copy(&repository("tests/it/engines/site/scrolled-layers.html"), page);
        if page.starts_with("other") {
            project.replace(page, "touchesDom = false", "touchesDom = true");
        }
        if page.ends_with("growing.html") {
            project.replace(page, "will-change: auto", "will-change: transform");
        }
    }
    let run = project.parity(&["--base-build", "one", "--candidate-build", "other"]).exits(0);
    assert_eq!(run.with_status("pass").len(), 2 * 2 * 3);
}

#[test]
fn every_kind_of_scroll_ends_at_once() {
    let profile = |engine| format!("profiles.{engine}.engine = '{engine}'\n");
    let scenario = "[[scenario]]\nname = 'it'\n\
        steps = [{ goto = '/smooth.html' }, { expect = 'output', text = 'Slow: none.' }]";
    let project = site(&(["chromium", "firefox", "webkit"].map(profile).concat() + scenario));
    let run = project.parity(&["--base-build", ".", "--candidate-build", "."]).exits(0);
    assert_eq!(run.with_status("pass").len(), 3 * 2);
}

#[test]
fn a_font_is_used_however_late_it_comes() {
    let config = "pages = ['/fonts.html']\nserve.command = 'python3 late_fonts.py'\n";
    assert_eq!(passes_in_each_engine(config, "late_fonts.py", ["DELAY = 0", "DELAY = 3.2"]), 3 * 3);
}

/// Each load is another chance for the shot to get a frame from before the repaint.
#[test]
fn webkit_draws_the_corner_of_a_field_alike_each_time() {
    let load = |number| format!("{{ goto = '/field.html' }}, {{ capture = '{number}', area = 'viewport' }},");
    let steps = String::from_iter((0..25).map(load));
    let project = site(&format!(
        "profiles.one = {{ engine = 'webkit', viewport = [500, 300] }}\n[[scenario]]\nname = 'it'\nsteps = [{steps}]"
    ));
    project.copy(&repository("seeds/gauntlet/before/textarea-overflow.html"), "field.html");
    let digests = pixel_digests(&project);
    assert_eq!(digests, vec![digests[0].clone(); 25]);
}

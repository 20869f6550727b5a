//! What a browser does by the real clock must not show in a shot.

use super::site;
use crate::support::repository;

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

#[test]
fn a_shot_is_the_same_whichever_frames_came_before_it() {
    let config = "[[scenario]]\nname = 'layers'\nsteps = [\n\
         { goto = '/layers.html' }, { capture = 'loaded' }, { click = 'button' }, { capture = 'clicked' },\n]\n\
         [profiles.phone]\ndevice = 'Pixel 7'\n";
    assert_eq!(passes_in_each_engine(config, "layers.html", ["detour = false", "detour = true"]), 4 * 2 * 3);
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
    let run = project.parity(&["--base-build", ".", "--candidate-build", "."]).exits(0);
    let pixels = run.results().iter().filter(|result| result["layer"] == "pixels");
    let digests = Vec::from_iter(pixels.map(|result| &result["candidate"]));
    assert_eq!(digests, [digests[0]; 25]);
}

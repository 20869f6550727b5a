//! A browser draws frames at real times. Which of them it drew must not show in a shot.

use super::site;

#[test]
fn a_shot_is_the_same_whichever_frames_came_before_it() {
    let mut config = String::from(
        "[[scenario]]\nname = 'layers'\nsteps = [\n\
         { goto = '/layers.html' }, { capture = 'loaded' },\n\
         { click = 'button' }, { capture = 'clicked' }, { capture = 'again' },\n]\n\
         [profiles.phone]\ndevice = 'Pixel 7'\n",
    );
    for engine in ["chromium", "firefox", "webkit"] {
        config += &format!("[profiles.{engine}]\nengine = '{engine}'\nviewport = [600, 400]\n");
    }
    let project = site(&config);
    for side in ["direct", "detour"] {
        project.write(&format!("{side}/layers.html"), project.read("layers.html"));
    }
    project.replace("detour/layers.html", "const detour = false", "const detour = true");
    let run = project.parity(&["--base-build", "direct", "--candidate-build", "detour"]).exits(0);
    assert_eq!(run.with_status("pass").len(), 4 * 3 * 3);
}

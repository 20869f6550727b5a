//! The engines, through the real binary.

mod conditions;
mod demo;
mod effects;
mod gauntlet;
mod limits;
mod real_time;
mod set_up;
mod whole_chromium;

use crate::support::{Project, Run, repository};

/// The pages in `site/`, as a static build with this config.
fn site(config: &str) -> Project {
    let project = Project::new();
    project.copy(&repository("tests/it/engines/site"), "").write("parity.toml", config);
    project
}

/// With the cache, one capture would serve both sides.
fn against_itself(project: &Project) -> Run {
    project.parity(&["--base-build", ".", "--candidate-build", ".", "--no-cache"])
}

fn takes_every_kind_of_step(engine: &str) {
    let project = site(&format!("include = ['steps.toml']\n[profiles.one]\nengine = '{engine}'"));
    let run = against_itself(&project).exits(0);
    for scenario in ["mouse", "keys", "places"] {
        assert_eq!(run.result(scenario, "behaviour")["status"], "pass");
    }
}

#[test]
fn firefox_takes_every_kind_of_step() {
    takes_every_kind_of_step("firefox");
}

#[test]
fn webkit_takes_every_kind_of_step() {
    takes_every_kind_of_step("webkit");
}

#[test]
fn each_kind_of_worker_knows_its_address_and_has_its_own_random_numbers() {
    let config = "[profiles.chromium]\n[profiles.firefox]\nengine = 'firefox'\n\
        [[scenario]]\nname = 'workers'\nsteps = [{ goto = '/addresses.html' },\n\
        { expect = '#said', text = '/address.js /one/address.js /other/address.js /address.js, 4 numbers' }]";
    let project = site(config);
    for path in ["one/address.js", "other/address.js"] {
        project.copy(&repository("tests/it/engines/site/address.js"), path);
    }
    against_itself(&project).exits(0);
}

#[test]
fn a_profile_reaches_the_page_in_both_engines() {
    let mut config = String::new();
    for engine in ["firefox", "webkit"] {
        config += &format!(
            "[profiles.{engine}]\nengine = '{engine}'\nviewport = [320, 480]\nscale = 2\nscheme = 'dark'\n\
             reduced_motion = false\nlocale = 'de-DE'\ntimezone = 'Asia/Tokyo'\n\
             cookies = {{ a = 'b' }}\nlocal_storage = {{ kept = 'stored' }}\n"
        );
    }
    config += "[[scenario]]\nname = 'facts'\nsteps = [{ goto = '/profile.html' }, { capture = 'page' },\n\
        { expect = '#facts', text = '320x480@2 dark moving de-DE 1.234,5 Asia/Tokyo 21h secure a=b stored' }]";
    let run = against_itself(&site(&config)).exits(0);
    for engine in ["firefox", "webkit"] {
        assert!(run.with_status("pass").contains(&format!("facts/{engine}/page/pixels")), "{}", run.output);
    }
}

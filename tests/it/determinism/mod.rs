//! Page time, and what frames at real moments may not change. The pages are in `site/`.

mod clock;
mod frames;
mod pointer;
mod surroundings;
mod video;

use crate::support::{Project, Run, repository};

const SMALL: &str = "[profiles.small]\nviewport = [480, 420]\n";

/// A project with `site/` as both `old` and `new`.
fn twins(config: &str) -> Project {
    let (project, site) = (Project::new(), repository("tests/it/determinism/site"));
    project.copy(&site, "old").copy(&site, "new").write("parity.toml", format!("{config}\n{SMALL}"));
    project
}

fn compare(project: &Project) -> Run {
    project.parity(&["--base-build", "old", "--candidate-build", "new"])
}

/// Opens the page, takes the steps, and requires this text in its `#result`.
fn assert_result(page: &str, steps: &str, text: &str) {
    let config = format!(
        "[[scenario]]\nname = 'it'\nsteps = [{{ goto = '/{page}' }}, {steps} \
         {{ expect = '#result', text = '{text}' }}, {{ capture = 'page' }}]"
    );
    let run = compare(&twins(&config)).exits(0);
    assert_eq!(run.result("it", "behaviour")["status"], "pass");
}

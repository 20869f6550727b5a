//! The demo's journeys, each with a bug that no screenshot shows planted, and then mended.

use serde_json::Value;

use crate::{
    demo,
    support::{Project, Run},
};

/// One journey of the demo, in Chromium on the desktop.
struct Journey {
    project: Project,
    name: &'static str,
}

impl Journey {
    fn new(name: &'static str) -> Self {
        let project = demo::project();
        // An expectation that can't come true is waited for until this limit.
        project.write("parity.toml", project.read("parity.toml") + "\n[timing]\ntimeout = \"8s\"\n").commit();
        Self { project, name }
    }

    fn run(&self) -> Run {
        self.project.parity(&["--only", self.name, "--profile", "desktop"])
    }

    /// Runs with one piece of a file replaced, which must fail, and then puts it back.
    #[track_caller]
    fn planted(&self, file: &str, right: &str, wrong: &str) -> Run {
        self.project.replace(&format!("seeds/inbox/{file}"), right, wrong);
        let run = self.run().exits(1);
        self.project.git(&["checkout", "."]);
        run
    }

    #[track_caller]
    fn mended(&self) -> Run {
        let run = self.run().exits(0);
        assert_eq!(run.with_status("pass").len(), run.results().len());
        run
    }

    /// The reason of the only failure, which must be in this layer.
    #[track_caller]
    fn only_failure<'a>(&self, run: &'a Run, layer: &str) -> &'a str {
        let failed = run.with_status("fail");
        assert!(matches!(&failed[..], [only] if only.ends_with(layer)), "{}", run.output);
        run.result(self.name, layer)["reason"].as_str().unwrap()
    }
}

#[test]
fn an_undo_that_loses_earlier_words_fails_behaviour_and_lists_them() {
    let journey = Journey::new("undo keeps earlier words");

    let run = journey.planted("web/scripts/undo.js", "() => (typing = false)", "() => {}");
    let reason = journey.only_failure(&run, "behaviour");
    assert!(["lost", "2", "first", "line"].iter().all(|piece| reason.contains(piece)), "{reason}");
    assert_eq!(run.result(journey.name, "pixels")["status"], "pass");

    journey.mended();
}

#[test]
fn a_save_that_never_reaches_the_store_fails_only_readback() {
    let journey = Journey::new("a save reaches the store");

    let run =
        journey.planted("server/store.py", "return True, saved", "self._db.rollback(); return True, saved");
    assert!(journey.only_failure(&run, "readback").contains("first line"));
    for layer in ["pixels", "dom", "behaviour"] {
        assert_eq!(run.result(journey.name, layer)["status"], "pass");
    }

    journey.mended();
}

#[test]
fn a_conflict_between_two_windows_must_give_exactly_one_409() {
    let journey = Journey::new("two windows edit one note");
    let excuse_failure = |run: &Run| {
        assert!(run.with_status("fail").iter().all(|name| name.ends_with("/errors")), "{}", run.output);
        let of_journey = |result: &&Value| result["name"] == "journey" && result["status"] == "fail";
        run.results().iter().find(of_journey).expect("the excuse must fail")["reason"].to_string()
    };

    let none = journey.planted("server/routes.py", "HTTPStatus.CONFLICT", "HTTPStatus.OK");
    assert!(excuse_failure(&none).contains("exactly 1, and met 0"), "{}", none.output);

    let two = journey.planted("web/scripts/note.js", "status >= 500", "status >= 400");
    assert!(excuse_failure(&two).contains("exactly 1, and met 2"), "{}", two.output);

    journey.mended();
}

#[test]
fn a_window_that_drops_its_text_in_a_conflict_fails_behaviour() {
    let journey = Journey::new("two windows edit one note");

    let run = journey.planted(
        "web/scripts/note.js",
        "conflict.hidden = stored;",
        "conflict.hidden = stored; unsaved = false;",
    );
    let reason = journey.only_failure(&run, "behaviour");
    assert!(reason.contains("first line") && reason.contains("from next door"), "{reason}");
    assert_eq!(run.result(journey.name, "pixels")["status"], "not-run");
}

#[test]
fn a_busy_reader_makes_the_same_delivery_line_appear_on_both_sides() {
    let journey = Journey::new("a busy reader gets the note");

    let run = journey.planted("server/store.py", "self._changed.notify_all()", "");
    assert!(journey.only_failure(&run, "behaviour").contains("#deliveries"));

    // Another build, so that each side has to make a capture of its own.
    journey.project.replace("seeds/inbox/server/routes.py", "SECONDS = 60", "SECONDS = 61");
    let run = journey.mended();
    assert!(run.report["work"]["captures_run"].as_u64() > Some(0));
    for layer in ["pixels", "dom"] {
        let result = run.result(journey.name, layer);
        assert!(result["candidate"].is_string() && result["candidate"] == result["reference"], "{result}");
    }
}

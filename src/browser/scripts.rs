//! The scripts that run in pages. The files of a folder share one function scope.

use std::sync::LazyLock;

use regex::{Captures, Regex};

macro_rules! bundle {
    ($folder:literal: $($file:literal)*) => {
        LazyLock::new(|| compact(concat!(
            "(() => {\n'use strict';\n",
            // A page may put its own things under these names.
            "const { Animation, Event, Map, MessageEvent, Promise, Request, Set, URL, WeakRef } = globalThis;\n",
            $(include_str!(concat!("page/", $folder, "/", $file, ".js")),)* "})();\n")))
    };
}

/// Controls time, chance, motion and the order of results. It runs in the page's own world, in
/// frames and in workers, because that is where the page finds its clocks.
pub static REALM: LazyLock<String> = bundle!("main":
    "patch" "usage" "names" "time" "clock" "chance" "timers" "pending" "bodies" "requests" "background"
    "clipboard" "print" "workers" "device" "validation" "document" "animations" "media" "completion" "interest" "listeners"
    "provoke" "turn");

/// Looks at the page, from a world that the page can't reach.
pub static INSPECTOR: LazyLock<String> = bundle!("inspector":
    "changes" "tree" "passwords" "roles" "names" "loose-roles" "locate" "aim" "reach"
    "written-text" "selectors" "states" "chains" "matchers" "calls"
    "rules" "snapshot" "references" "facts" "pictures" "metadata" "outline" "sight" "meaning"
    "layers" "videos" "stills" "scrollers" "covers" "looks"
    "offscreen" "framed" "reactors" "reactions" "waking" "walk" "wheel" "slides" "sweep" "drawings" "canvases" "overlays"
    "tour" "describe" "assets" "sheets" "styling" "controls" "keyboard" "forms" "naming" "nearest" "offers" "api");

/// Declares `readStories`, for a Storybook's own world.
pub const STORIES: &str = include_str!("page/stories.js");

/// The object that `REALM` leaves in the main world.
pub const CONTROL: &str = "globalThis[Symbol.for('parity')]";

/// The object that `INSPECTOR` leaves in the isolated world.
pub const INSPECT: &str = "globalThis[Symbol.for('parity.inspector')]";

/// Each new document parses these scripts. They lose their indents and the comments that fill whole lines, and become
/// ASCII, which an engine holds in half the room.
fn compact(script: &str) -> String {
    let spare = Regex::new(r"(?m)^ *(?://.*\n|/\*(?:[^*]|\*+[^*/])*\*+/\n)?").expect("a valid pattern");
    let wide = Regex::new(r"[^\x00-\x7f]").expect("a valid pattern");
    let escape = |found: &Captures| found[0].escape_unicode().to_string();
    wide.replace_all(&spare.replace_all(script, ""), escape).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_keeps_the_code_beside_a_comment() {
        let script =
            "// a\n/**\n * b\n */\nif (c) {\n  /** @type {D} */ (d).e = 'http://f…'; /* g */\n  /* h */\n}\n";
        assert_eq!(compact(script), "if (c) {\n/** @type {D} */ (d).e = 'http://f\\u{2026}'; /* g */\n}\n");
    }
}

//! The scripts that run in pages. The files of a folder share one function scope.

macro_rules! bundle {
    ($folder:literal: $($file:literal)*) => {
        concat!(
            "(() => {\n'use strict';\n",
            // A page may put its own things under these names.
            "const { Animation, Event, Map, MessageEvent, Promise, Request, Set, URL, WeakRef } = globalThis;\n",
            $(include_str!(concat!("page/", $folder, "/", $file, ".js")),)* "})();\n")
    };
}

/// Controls time, chance, motion and the order of results. It runs in the page's own world, in
/// frames and in workers, because that is where the page finds its clocks.
pub const REALM: &str = bundle!("main":
    "patch" "usage" "names" "time" "clock" "chance" "timers" "pending" "bodies" "requests" "background"
    "clipboard" "print" "workers" "device" "validation" "document" "animations" "media" "completion" "interest" "listeners"
    "provoke" "turn");

/// Looks at the page, from a world that the page can't reach.
pub const INSPECTOR: &str = bundle!("inspector":
    "changes" "tree" "passwords" "roles" "names" "loose-roles" "locate" "aim" "reach"
    "written-text" "selectors" "states" "chains" "matchers" "calls"
    "rules" "snapshot" "references" "facts" "pictures" "metadata" "outline" "sight" "meaning"
    "layers" "videos" "stills" "scrollers" "covers" "looks"
    "offscreen" "reactors" "reactions" "walk" "wheel" "overlays" "tour" "describe" "assets"
    "sheets" "styling" "controls" "keyboard" "forms" "naming" "nearest" "offers" "api");

/// Declares `readStories`, for a Storybook's own world.
pub const STORIES: &str = include_str!("page/stories.js");

/// The object that `REALM` leaves in the main world.
pub const CONTROL: &str = "globalThis[Symbol.for('parity')]";

/// The object that `INSPECTOR` leaves in the isolated world.
pub const INSPECT: &str = "globalThis[Symbol.for('parity.inspector')]";

//! Starts GTK and WebKit as the profile asks, and makes the objects that all views share.

use std::{env, ffi::c_char, fs};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use regex::Regex;

use super::{
    downloads,
    ffi::{NULL, Object, c, c_string, connect, string},
    messages::{ISOLATED_WORLD, Settings},
    view::{self, SHARED, Shared},
};
use crate::{browser::limits::PHONE_STYLES, model::profile::Scheme};

/// Each of these lets real time, or another thread or process, decide what the page does next.
const FEATURES_OFF: [&str; 11] = [
    "AnimatedImageAsyncDecoding",
    "LargeImageAsyncDecoding",
    "AsyncFrameScrolling",
    "AsyncOverflowScrolling",
    "ThreadedScrolling",
    "ScrollAnimator",
    "UsesBackForwardCache",
    "ResourceLoadScheduling",
    "ShouldDeferAsynchronousScriptsUntilAfterDocumentLoadOrFirstPaint",
    "CrossOriginOpenerPolicy",
    "NeedsSiteSpecificQuirks",
];

/// Safari has these, and WebKitGTK leaves them off.
const FEATURES_ON: [&str; 3] = ["StorageAPI", "StorageAPIEstimate", "FileSystem"];

/// No setting of WebKit's stops the smooth scrolling that a page asks for in CSS.
const INSTANT_SCROLLING: &str = "* { scroll-behavior: auto !important }";

/// Gives WebKit's version.
pub fn start(settings: &Settings) -> Result<String> {
    let profile = &settings.profile;
    // SAFETY: see the parent module.
    unsafe {
        ensure!(c!(gtk_init_check(NULL, NULL) -> i32) != 0, "GTK found no display");
        let gtk = c!(gtk_settings_get_default() -> Object);
        let switches = [
            (c"gtk-application-prefer-dark-theme", profile.scheme == Scheme::Dark),
            (c"gtk-enable-animations", !profile.reduced_motion),
            (c"gtk-cursor-blink", false),
        ];
        for (name, on) in switches {
            c!(g_object_set(gtk, name.as_ptr(); i32::from(on), NULL));
        }
        SHARED.set(Shared {
            context: context(settings)?,
            settings: view_settings(settings),
            scripts: scripts(settings),
        });
        let (major, minor) = (c!(webkit_get_major_version() -> u32), c!(webkit_get_minor_version() -> u32));
        Ok(format!("{major}.{minor}.{}", c!(webkit_get_micro_version() -> u32)))
    }
}

fn context(settings: &Settings) -> Result<Object> {
    let (zone, locale) = (c_string(&settings.profile.timezone), c_string(&settings.profile.locale));
    // SAFETY: see the parent module.
    unsafe {
        let context = c!(g_object_new(
            c!(webkit_web_context_get_type() -> usize), c"website-data-manager".as_ptr();
            c!(webkit_website_data_manager_new_ephemeral() -> Object),
            c"time-zone-override".as_ptr(), zone.as_ptr(),
            c"use-system-appearance-for-scrollbars".as_ptr(), 0, NULL
        ) -> Object);
        let languages = [locale.as_ptr(), std::ptr::null()];
        c!(webkit_web_context_set_preferred_languages(context, languages.as_ptr()));
        c!(webkit_web_context_set_sandbox_enabled(context, i32::from(settings.sandboxed)));
        for path in font_paths()? {
            c!(webkit_web_context_add_path_to_sandbox(context, c_string(&path).as_ptr(), 1));
        }
        c!(webkit_web_context_set_automation_allowed(context, 1));
        connect(context, c"automation-started", automation_started as *const ());
        connect(context, c"download-started", downloads::started as *const ());
        Ok(context)
    }
}

/// WebKit's sandbox shows only the places where fonts usually are.
fn font_paths() -> Result<Vec<String>> {
    let Ok(config) = env::var("FONTCONFIG_FILE") else { return Ok(Vec::new()) };
    let rules = fs::read_to_string(&config)?;
    let folders = Regex::new("<(?:cache)?dir>([^<]+)")?;
    let folders =
        folders.captures_iter(&rules).map(|found| found[1].replace("&lt;", "<").replace("&amp;", "&"));
    Ok(folders.chain([config]).filter(|path| Utf8Path::new(path).exists()).collect())
}

fn view_settings(settings: &Settings) -> Object {
    let switches = [
        (c"enable-developer-extras", true),
        (c"javascript-can-open-windows-automatically", true),
        (c"javascript-can-access-clipboard", true),
        (c"enable-smooth-scrolling", false),
        (c"enable-2d-canvas-acceleration", false),
    ];
    // SAFETY: see the parent module.
    unsafe {
        let made = c!(webkit_settings_new() -> Object);
        for (name, on) in switches {
            c!(g_object_set(made, name.as_ptr(); i32::from(on), NULL));
        }
        if let Some(agent) = &settings.profile.user_agent {
            c!(webkit_settings_set_user_agent(made, c_string(agent).as_ptr()));
        }
        let features = c!(webkit_settings_get_all_features() -> Object);
        for index in 0..c!(webkit_feature_list_get_length(features) -> usize) {
            let feature = c!(webkit_feature_list_get(features, index) -> Object);
            let name = string(c!(webkit_feature_get_identifier(feature) -> *const c_char));
            let on = FEATURES_ON.contains(&&*name);
            if on || FEATURES_OFF.contains(&&*name) {
                c!(webkit_settings_set_feature_enabled(made, feature, i32::from(on)));
            }
        }
        made
    }
}

fn scripts(settings: &Settings) -> Object {
    const ALL_FRAMES: i32 = 0;
    const AT_START: i32 = 0;
    const USER_LEVEL: i32 = 0;
    let styles = [INSTANT_SCROLLING, if settings.profile.mobile { PHONE_STYLES } else { "" }].concat();
    let [main, isolated, world, styles] =
        [&settings.main_script, &settings.isolated_script, ISOLATED_WORLD, &styles].map(c_string);
    // SAFETY: see the parent module.
    unsafe {
        let manager = c!(webkit_user_content_manager_new() -> Object);
        let in_main = c!(webkit_user_script_new(main.as_ptr(), ALL_FRAMES, AT_START, NULL, NULL) -> Object);
        let in_isolated = c!(webkit_user_script_new_for_world(
            isolated.as_ptr(), ALL_FRAMES, AT_START, world.as_ptr(), NULL, NULL
        ) -> Object);
        for script in [in_main, in_isolated] {
            c!(webkit_user_content_manager_add_script(manager, script));
        }
        let sheet =
            c!(webkit_user_style_sheet_new(styles.as_ptr(), ALL_FRAMES, USER_LEVEL, NULL, NULL) -> Object);
        c!(webkit_user_content_manager_add_style_sheet(manager, sheet));
        manager
    }
}

unsafe extern "C" fn automation_started(_context: Object, session: Object) {
    // SAFETY: see the parent module.
    unsafe {
        let about = c!(webkit_application_info_new() -> Object);
        c!(webkit_application_info_set_name(about, c"parity".as_ptr()));
        c!(webkit_automation_session_set_application_info(session, about));
        connect(session, c"create-web-view", create_view as *const ());
    }
}

unsafe extern "C" fn create_view(_session: Object) -> Object {
    // SAFETY: see the parent module.
    unsafe {
        // The session goes on. WebKit lists its pages to an inspector only while it takes no new one.
        c!(webkit_web_context_set_automation_allowed(SHARED.get().context, 0));
        let view = view::open(NULL);
        c!(webkit_web_view_load_uri(view, c"about:blank".as_ptr()));
        view
    }
}

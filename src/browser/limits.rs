//! Finds where a page relies on something that Firefox or WebKit can't show or do.

use serde_json::json;

use super::{
    Fault, FrameId, Result, Window, World,
    json::{items, text},
};
use crate::model::{gap::Gap, profile::Profile};

/// Runs in the isolated world, beside the inspector.
pub const SCRIPT: &str =
    concat!("(() => {\n'use strict';\n", include_str!("page/limits/limits.js"), "})();\n");

/// Runs in the page's own world, and tells `SCRIPT` what the page uses.
pub const WATCHER: &str = include_str!("page/limits/needs.js");

/// The object that `SCRIPT` leaves there.
pub const LIMITS: &str = "globalThis[Symbol.for('parity.limits')]";

/// The gaps of these kinds that the frame has, and of the kinds that both engines share.
pub async fn gaps(
    window: &impl Window,
    frame: &FrameId,
    profile: &Profile,
    kinds: &[&str],
) -> Result<Vec<Gap>> {
    let kinds = [kinds, &["webgl"], profile.mobile.then_some("meta-viewport").as_slice()].concat();
    let find = format!("{LIMITS}.gaps({}, {})", json!(kinds), json!(profile.engine.to_string()));
    let found = window.evaluate(frame, World::Isolated, &find).await?;
    serde_json::from_value(found).map_err(|error| Fault::Broken(error.to_string()))
}

/// Whether a frame had such an event since it was last asked, and left it to the browser.
pub async fn noted(window: &impl Window, what: &str) -> Result<bool> {
    let mut noted = false;
    for frame in window.frames().await? {
        match window.evaluate(&frame, World::Isolated, &format!("{LIMITS}.take({what:?})")).await {
            Err(Fault::Gone) => {}
            answer => noted |= answer? == true,
        }
    }
    Ok(noted)
}

/// WebDriver's pointer can start the browser's own drag and drop, and can't finish it.
pub async fn refuse_native_drag(window: &impl Window, profile: &Profile) -> Result<()> {
    if noted(window, "dragstart").await? {
        return Err(Fault::Unsupported(format!("HTML drag and drop can't be driven in {}", profile.engine)));
    }
    Ok(())
}

/// A phone's scrollbars take no room, and fade in real time.
pub const PHONE_STYLES: &str = "* { scrollbar-width: none !important }";

/// Fails unless the window's first, empty page has all that the profile asks for.
pub async fn check_profile(window: &dyn Window, profile: &Profile) -> Result<()> {
    let asked = json!(profile);
    let check =
        format!("(() => {{ {}\nreturn unmetSettings({asked}) }})()", include_str!("page/limits/profile.js"));
    let top = window.frames().await?.into_iter().next().ok_or(Fault::Gone)?;
    let unmet = window.evaluate(&top, World::Main, &check).await?;
    let unmet: Vec<_> = items(&unmet).iter().map(text).map(|key| format!("{key} = {}", asked[key])).collect();
    if unmet.is_empty() {
        return Ok(());
    }
    Err(Fault::Broken(format!("{} ignored the profile's {}", profile.engine, unmet.join(" and "))))
}

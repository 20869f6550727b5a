//! The profile folder that Firefox starts with.

use std::{fs, io, net::SocketAddr};

use camino::Utf8Path;
use serde_json::{Value, json};

use crate::model::profile::{Profile, Scheme};

/// These decide the pixels.
pub fn raster(profile: &Profile) -> Value {
    let pointer = if profile.touch { 1 } else { 6 };
    json!({
        "gfx.webrender.software": true,
        "gfx.color_management.mode": 0,
        "gfx.canvas.accelerated": false,
        // Text is drawn again once fonts have been read in the background, at no fixed time.
        "gfx.font_rendering.fallback.async": false,
        // With these, no `font-display` gives up on a font that comes late.
        "gfx.downloadable_fonts.fallback_delay": i32::MAX,
        "gfx.downloadable_fonts.fallback_delay_short": 0,
        "image.animation_mode": "none",
        // A scaled image would be drawn from whichever size happens to be decoded.
        "image.downscale-during-decode.enabled": false,
        "ui.caretBlinkTime": 0,
        "widget.gtk.overlay-scrollbars.enabled": false,
        "layout.spellcheckDefault": 0,
        // The ratio that BiDi sets leaves layout snapped to whole CSS pixels.
        "layout.css.devPixelsPerPx": profile.scale.to_string(),
        "layout.css.prefers-color-scheme.content-override": u8::from(profile.scheme == Scheme::Light),
        "ui.prefersReducedMotion": u8::from(profile.reduced_motion),
        // With the page's own colours kept, a contrast theme only answers `prefers-contrast`.
        "ui.useAccessibilityTheme": u8::from(profile.more_contrast),
        "browser.display.document_color_use": 1,
        "ui.primaryPointerCapabilities": pointer,
        "ui.allPointerCapabilities": pointer,
        "dom.w3c_touch_events.enabled": u8::from(profile.touch),
    })
}

fn network(proxy: SocketAddr) -> Value {
    json!({
        "network.proxy.type": 1,
        // No name resolves. `parent.js` names the gateway once Firefox's own requests are stopped.
        "network.dns.disabled": true,
        "network.proxy.http": "gateway.invalid",
        "network.proxy.ssl": "gateway.invalid",
        "network.proxy.http_port": proxy.port(),
        "network.proxy.ssl_port": proxy.port(),
        "network.proxy.allow_hijacking_localhost": true,
        "network.proxy.testing_localhost_is_secure_when_hijacked": true,
        "network.proxy.allow_bypass": false,
        "network.proxy.failover_direct": false,
        "network.http.speculative-parallel-limit": 0,
        "network.http.tailing.enabled": false,
        "network.prefetch-next": false,
        "media.peerconnection.ice.proxy_only": true,
        "dom.security.https_first": false,
        "browser.chrome.site_icons": false,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
    })
}

fn behaviour(profile: &Profile) -> Value {
    json!({
        // With all of a window's frames on one thread, one idle moment speaks for them all.
        "fission.autostart": false,
        "dom.ipc.processCount": 1,
        "dom.ipc.keepProcessesAlive.web": 1,
        "dom.ipc.processPrelaunch.enabled": false,
        "browser.tabs.remote.useCrossOriginOpenerPolicy": false,
        // A script runs as it arrives, and not when another thread has compiled it.
        "javascript.options.parallel_parsing": false,
        "browser.sessionhistory.max_total_viewers": 0,
        "remote.retry-on-abort": false,
        "general.smoothScroll": false,
        "layout.frame_rate": 250,
        "nglayout.initialpaint.delay": 0,
        "media.autoplay.default": 0,
        "webgl.force-enabled": true,
        "dom.maxHardwareConcurrency": 4,
        "dom.events.testing.asyncClipboard": true,
        // The headless clipboard itself holds only text and HTML.
        "widget.clipboard.use-cached-data.enabled": true,
        // A download opens no panel, and a PDF no tab.
        "browser.download.alwaysOpenPanel": false,
        "browser.download.force_save_internally_handled_attachments": true,
        "dom.w3c_touch_events.legacy_apis.enabled": profile.touch,
        "dom.maxtouchpoints.testing.value": if profile.touch { 5 } else { 0 },
        "intl.accept_languages": profile.locale,
        "general.useragent.override": profile.user_agent,
        // A tab behind another draws no frames.
        "browser.link.open_newwindow": 2,
        "browser.startup.page": 0,
        "browser.startup.homepage": "about:blank",
        "browser.newtabpage.enabled": false,
        "browser.newtab.preload": false,
        "browser.aboutwelcome.enabled": false,
        "browser.cache.disk.enable": false,
        "places.history.enabled": false,
        "app.normandy.enabled": false,
        "toolkit.legacyUserProfileCustomizations.stylesheets": true,
    })
}

pub fn write(folder: &Utf8Path, profile: &Profile, proxy: SocketAddr) -> io::Result<()> {
    let groups = [raster(profile), network(proxy), behaviour(profile)];
    let preferences =
        groups.iter().filter_map(Value::as_object).flatten().filter(|(_, value)| !value.is_null());
    let lines: Vec<_> = preferences.map(|(name, value)| format!("user_pref({name:?}, {value});\n")).collect();
    fs::write(folder.join("user.js"), lines.concat())?;

    // The one folder of a profile that Firefox's sandbox lets a page's process read.
    let chrome = folder.join("chrome");
    fs::create_dir_all(&chrome)?;
    fs::write(chrome.join("content.sys.mjs"), include_str!("privileged/content.sys.mjs"))?;
    fs::write(chrome.join("worker.js"), include_str!("privileged/worker.js"))?;
    let styles = if profile.mobile { crate::browser::limits::PHONE_STYLES } else { "" };
    fs::write(chrome.join("userContent.css"), styles)
}

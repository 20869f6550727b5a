//! Firefox, over WebDriver BiDi. Scripts with Firefox's own privileges, in `privileged/`, do what
//! BiDi can't: reach workers before their code runs, open closed shadow roots, and reach the
//! clipboard and the downloads.

mod connection;
mod context;
mod pages;
mod remote;
mod settings;
mod values;
mod window;

use std::sync::Arc;

use anyhow::{Context as _, ensure};
use async_trait::async_trait;
use camino::Utf8PathBuf;
use serde_json::json;

use self::{connection::Connection, context::FirefoxContext, remote::Remote};
use super::{Browser, Context, Launch, Result, json::text, start, witness::Witness};
use crate::{
    model::{outcome::BrowserInfo, profile::Profile},
    sandbox::Process,
};

/// The extended-support release before this one lacks several commands.
const OLDEST: u32 = 153;

const VARIABLES: [(&str, &str); 5] = [
    ("MOZ_CRASHREPORTER_DISABLE", "1"),
    // Without this, a release ignores the setting that turns its remote settings off.
    ("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1"),
    // WebGL with no display and no GPU.
    ("MOZ_WEBGL_FORCE_EGL", "1"),
    ("EGL_PLATFORM", "surfaceless"),
    ("LIBGL_ALWAYS_SOFTWARE", "1"),
];

const EVENTS: [&str; 7] = [
    "browsingContext",
    "log.entryAdded",
    "script.message",
    "script.realmCreated",
    "network.beforeRequestSent",
    "network.responseCompleted",
    "network.fetchError",
];

struct Firefox {
    remote: Remote,
    info: BrowserInfo,
    profile: Profile,
    folder: Utf8PathBuf,
    _process: Process,
}

pub async fn launch(launch: Launch<'_>) -> anyhow::Result<Box<dyn Browser>> {
    let (process, address) = start(&launch).await?;
    let bidi = Connection::open(&address).await?;
    let prompts = json!({ "default": "ignore", "beforeUnload": "ignore", "file": "dismiss" });
    let wanted = json!({ "acceptInsecureCerts": true, "unhandledPromptBehavior": prompts });
    let session = bidi.call("session.new", json!({ "capabilities": { "alwaysMatch": wanted } })).await?;
    let version = text(&session["capabilities"]["browserVersion"]);
    let major = version.split('.').next().and_then(|major| major.parse().ok());
    ensure!(major >= Some(OLDEST), "Firefox {version} is too old: parity needs {OLDEST} or later");
    let own = bidi.call("browsingContext.getTree", json!({ "moz:scope": "chrome", "maxDepth": 0 })).await?;
    let remote = Remote { bidi, own_window: own["contexts"][0]["context"].clone() };

    let scripts =
        url::Url::from_directory_path(launch.folder.join("chrome")).ok().context("a relative folder")?;
    let (source, host) = (include_str!("privileged/parent.js"), json!(launch.proxy.ip()));
    remote
        .privileged(&format!("(() => {{ {source} setUp({}, {host}) }})()", json!(scripts.as_str())))
        .await?;
    remote.bidi.call("session.subscribe", json!({ "events": EVENTS })).await?;
    remote.bidi.call("network.addIntercept", json!({ "phases": ["beforeRequestSent"] })).await?;
    let sandbox = "Cc['@mozilla.org/sandbox/sandbox-settings;1'].getService(Ci.mozISandboxSettings)";
    let sandboxed = remote.privileged(&format!("{sandbox}.effectiveContentSandboxLevel > 0")).await?;

    let raster = settings::raster(launch.profile);
    let raster = raster.as_object().into_iter().flatten();
    let info = BrowserInfo {
        version: format!("Firefox {version}"),
        raster_settings: raster.map(|(name, value)| format!("{name}={value}")).collect(),
        sandboxed: sandboxed == true,
    };
    Ok(Box::new(Firefox {
        remote,
        info,
        profile: launch.profile.clone(),
        folder: launch.folder.into(),
        _process: process,
    }))
}

/// Gives the process, and the address where it listens.
async fn start(launch: &Launch<'_>) -> anyhow::Result<(Process, String)> {
    let program = launch.tools.firefox.as_ref().context("Firefox was not found")?;
    settings::write(launch.folder, launch.profile, launch.proxy)?;
    let flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--remote-allow-system-access"];
    let command = [program.as_str(), "--profile", launch.folder.as_str()].into_iter().chain(flags);
    let process = Process::start(command, |command| {
        let variables = VARIABLES.into_iter().chain([("TZ", &*launch.profile.timezone)]);
        variables.fold(command, |command, (name, value)| command.env(name, value))
    })?;
    let listening = || start::announced(&process, "WebDriver BiDi listening on ws://");
    let address = start::until(&process, program, listening).await?;
    Ok((process, address))
}

#[async_trait]
impl Browser for Firefox {
    fn info(&self) -> BrowserInfo {
        self.info.clone()
    }

    fn suits(&self, profile: &Profile) -> bool {
        // These are set for each context, and the rest at launch.
        let Profile { viewport, print, forced_colors, .. } = *profile;
        Profile { viewport, print, forced_colors, ..self.profile.clone() } == *profile
            && self.remote.bidi.check_open().is_ok()
    }

    async fn open(
        &self,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Box<dyn Context>> {
        Ok(Box::new(
            FirefoxContext::open(self.remote.clone(), &self.folder, profile, realm_script, witness).await?,
        ))
    }
}

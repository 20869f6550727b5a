//! The variables that lead other programs, Playwright among them, to the runtime's fonts and browsers.

use std::{collections::BTreeMap, env, fs, io, os::unix::fs::symlink};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::{Runtime, browser_variable, entries, notes_folder, toolchains::NIX_STORE, variable};
use crate::model::{Digest, profile::Engine};

/// Each engine's launcher, as `nix/runtime.nix` names it.
const LAUNCHERS: [(Engine, &str); 3] = [
    (Engine::Chromium, "chromium-headless-shell"),
    (Engine::Firefox, "firefox"),
    (Engine::Webkit, "WebKitWebDriver"),
];

/// Where Playwright's releases look in a browser's folder.
const PLAYWRIGHT_PROGRAMS: [&str; 5] = [
    "chrome-headless-shell-linux64/chrome-headless-shell",
    "chrome-headless-shell-linux-arm64/chrome-headless-shell",
    "chrome-linux/headless_shell",
    "chrome-linux/chrome",
    "chrome-linux64/chrome",
];

#[derive(Deserialize)]
struct PlaywrightBrowsers {
    browsers: Vec<PlaywrightBrowser>,
}

#[derive(Deserialize)]
struct PlaywrightBrowser {
    name: String,
    revision: String,
}

impl Runtime {
    /// What `parity exec` adds to the caller's environment.
    pub fn exec_environment(&self) -> Result<BTreeMap<&'static str, String>> {
        let mut added = BTreeMap::from([("FONTCONFIG_FILE", self.fonts().config.to_string())]);
        if let Some(launchers) = self.launchers() {
            let pinned = self.toolchains().path.iter().filter(|folder| folder.starts_with(NIX_STORE));
            let folders = pinned.map(Utf8PathBuf::to_string).chain([launchers.to_string()]);
            added.insert("PATH", folders.chain(variable("PATH")).collect::<Vec<_>>().join(":"));
        }
        for (engine, launcher) in LAUNCHERS {
            let Some(program) = self.browser(engine) else { continue };
            let program = self.launchers().map_or_else(|| program.to_owned(), |folder| folder.join(launcher));
            if engine == Engine::Chromium {
                added.insert("CHROME_BIN", program.to_string());
                added.insert("PUPPETEER_EXECUTABLE_PATH", program.to_string());
                added.insert("PLAYWRIGHT_BROWSERS_PATH", playwright_folder(&program)?.into());
                added.insert("PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS", "true".into());
            }
            added.insert(browser_variable(engine), program.into());
        }
        Ok(added)
    }
}

/// Playwright has no variable for its browser, so this links ours wherever the project's would look.
fn playwright_folder(chromium: &Utf8Path) -> Result<Utf8PathBuf> {
    let folder = notes_folder()?.join(format!("playwright-{}", Digest::of(chromium.as_str()).short()));
    for browser in playwright_browsers()?.iter().filter(|browser| browser.name.starts_with("chromium")) {
        let name = format!("{}-{}", browser.name.replace('-', "_"), browser.revision);
        let release = folder.join(name.replace('/', "_"));
        for link in PLAYWRIGHT_PROGRAMS.map(|program| release.join(program)) {
            match fs::create_dir_all(link.with_file_name("")).and_then(|()| symlink(chromium, &link)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                linked => linked.with_context(|| format!("can't create {link}"))?,
            }
        }
    }
    Ok(folder)
}

/// The browsers of each Playwright that npm, Yarn or pnpm has installed for the current folder.
fn playwright_browsers() -> Result<Vec<PlaywrightBrowser>> {
    let here = Utf8PathBuf::try_from(env::current_dir()?)?;
    let owners = here
        .ancestors()
        .flat_map(|folder| [vec![folder.to_owned()], entries(&folder.join("node_modules/.pnpm"))]);
    let lists = owners
        .flatten()
        .filter_map(|owner| fs::read(owner.join("node_modules/playwright-core/browsers.json")).ok());
    let parsed = lists.filter_map(|list| serde_json::from_slice::<PlaywrightBrowsers>(&list).ok());
    Ok(parsed.flat_map(|list| list.browsers).collect())
}

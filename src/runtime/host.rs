//! Finds the browsers on the host, and lists the files that decide how they draw.

use std::{collections::BTreeSet, env};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    Fonts, Toolchains, browser, browser_variable, closed_to_sandbox, contents, downloaded, entries, fonts,
    notes_folder, services, variable,
};
use crate::model::{
    Digest,
    profile::Engine,
    protocol::{Tools, WebkitTools},
};

const HEADLESS_SHELL: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const CHROME: [&str; 2] = ["chromium", "google-chrome"];

/// Where distributions keep the programs that their scripts in `/usr/bin` start.
const CHROMIUM_FOLDERS: [&str; 3] =
    ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"];
const FIREFOX_FOLDERS: [&str; 3] = ["/usr/lib/firefox-esr", "/usr/lib/firefox", "/usr/lib64/firefox"];

pub struct Host {
    pub tools: Tools,
    pub fonts: Fonts,
    pub toolchains: Toolchains,
    notes: Utf8PathBuf,
}

impl Host {
    pub fn discover() -> Result<Self> {
        let notes = notes_folder()?;
        let mut toolchains = Toolchains::on_path();
        let tools = Tools {
            shell: find_program("/bin/bash").or_else(|| find_program("bash")).unwrap_or("bash".into()),
            chromium: find_chromium(),
            firefox: find_browser(Engine::Firefox, &["firefox-esr", "firefox"]),
            webkit: find_webkit(),
            faketime: find_library("faketime/libfaketime.so.1"),
            postgres: services::postgres_on(&toolchains.path).or_else(services::packaged_postgres),
            redis: services::redis_on(&toolchains.path),
        };
        for engine in [Engine::Chromium, Engine::Firefox, Engine::Webkit] {
            if let Some(program) = browser(&tools, engine) {
                toolchains.show_browser(installation(engine, program));
            }
        }
        Ok(Self { tools, fonts: Fonts::of_host(&notes)?, toolchains, notes })
    }

    pub fn contents(&self, engine: Engine) -> Result<Digest> {
        let mut files = BTreeSet::new();
        if let Some(program) = browser(&self.tools, engine) {
            let mut parts = installation(engine, program);
            if let (Engine::Webkit, Some(webkit)) = (engine, &self.tools.webkit) {
                parts.extend([webkit.library.clone(), webkit.xvfb.clone()]);
            }
            files.extend(parts.iter().flat_map(|part| contents::files_under(part)));
            files.retain(|file| !is_whole_browser_beside(program, file));
            let named = |file: &&Utf8PathBuf| {
                file.file_name().is_some_and(|name| name == "libxul.so" || name.starts_with("libwebkit"))
            };
            let linked: Vec<_> = files.iter().filter(named).map(Utf8PathBuf::as_path).collect();
            files.extend(libraries(&[&[program], &linked[..]].concat()));
        }
        files.extend(self.fonts.files());
        let digests = contents::digests(&files, &self.notes.join(format!("{engine}-files.json")))?;
        // Root can read a font that its browser can't, which then draws otherwise than the owner's does.
        let closed = closed_to_sandbox(files.iter().map(Utf8PathBuf::as_path));
        Ok(Digest::of_value(&(fonts::RULES, digests, closed)))
    }
}

fn find_program(name: &str) -> Option<Utf8PathBuf> {
    Utf8PathBuf::try_from(which::which(name).ok()?).ok()?.canonicalize_utf8().ok()
}

fn find_browser(engine: Engine, names: &[&str]) -> Option<Utf8PathBuf> {
    let program = match variable(browser_variable(engine)) {
        Some(named) => find_program(&named)?,
        None => names.iter().filter_map(|name| find_program(name)).find(|program| !is_snap(program))?,
    };
    // The distribution's script would add flags from /etc.
    let behind = packaged(engine).map(|folder| folder.join(program.file_name().unwrap_or_default()));
    Some(behind.filter(|_| program.starts_with("/usr/bin")).find(|file| file.is_file()).unwrap_or(program))
}

/// The headless shell is the build that parity is tested with, so any comes before the whole browser.
fn find_chromium() -> Option<Utf8PathBuf> {
    let on_path = |names| find_browser(Engine::Chromium, names);
    if variable(browser_variable(Engine::Chromium)).is_some() {
        return on_path(&[]);
    }
    on_path(&HEADLESS_SHELL)
        .or_else(|| downloaded::HEADLESS_SHELL.find())
        .or_else(|| on_path(&CHROME))
        .or_else(|| downloaded::CHROME.find())
}

/// A snap's command is a link to `snap`, which can't start in the sandbox.
fn is_snap(program: &Utf8Path) -> bool {
    program.file_name() == Some("snap")
}

fn packaged(engine: Engine) -> impl Iterator<Item = &'static Utf8Path> {
    let folders: &[&str] = match engine {
        Engine::Chromium => &CHROMIUM_FOLDERS,
        Engine::Firefox => &FIREFOX_FOLDERS,
        Engine::Webkit => &[],
    };
    folders.iter().map(Utf8Path::new).filter(|folder| folder.is_dir())
}

fn find_webkit() -> Option<WebkitTools> {
    Some(WebkitTools {
        driver: find_browser(Engine::Webkit, &["WebKitWebDriver"])?,
        xvfb: find_program("Xvfb")?,
        library: find_library("libwebkit2gtk-4.1.so.0")?,
    })
}

fn find_library(name: &str) -> Option<Utf8PathBuf> {
    let debian = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let folders = [debian.as_str(), "/usr/lib64", "/usr/lib", "/usr/local/lib"];
    folders.iter().map(|folder| Utf8Path::new(folder).join(name)).find(|file| file.is_file())
}

/// A browser's own folder. A program that has none is a script, which starts a packaged browser.
fn installation(engine: Engine, program: &Utf8Path) -> Vec<Utf8PathBuf> {
    let is_resource = |file: &Utf8PathBuf| matches!(file.file_name(), Some("icudtl.dat" | "libxul.so"));
    match program.parent().filter(|folder| entries(folder).iter().any(is_resource)) {
        Some(folder) => vec![folder.to_owned()],
        None => packaged(engine).map(Utf8Path::to_owned).chain([program.to_owned()]).collect(),
    }
}

/// The headless shell may share its folder with the whole browser, which is large and which it never starts.
fn is_whole_browser_beside(program: &Utf8Path, file: &Utf8Path) -> bool {
    let is_shell = program.file_name().is_some_and(|name| HEADLESS_SHELL.contains(&name));
    is_shell && program.with_file_name("icudtl.dat").is_file() && file == program.with_file_name("chromium")
}

/// The shared libraries that these programs load. A script has none.
fn libraries(programs: &[&Utf8Path]) -> Vec<Utf8PathBuf> {
    let ldd = duct::cmd("ldd", programs.iter().map(|program| program.as_str()));
    let ldd = ldd.full_env([("PATH", "/usr/bin:/bin")]).stdin_null().stderr_null();
    let listing = ldd.unchecked().read().unwrap_or_default();
    let paths = listing.lines().filter_map(|line| line.split_once(" => ")?.1.rsplit_once(" (0x"));
    paths.map(|(path, _)| path.into()).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_whole_browser_counts_unless_the_shell_beside_it_is_the_program() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name| Utf8Path::from_path(folder.path()).unwrap().join(name);
        let is_left_out = |program, name| is_whole_browser_beside(&file(program), &file(name));
        assert!(!is_left_out("chromium-headless-shell", "chromium"), "a script may start it");
        fs::write(file("icudtl.dat"), "").unwrap();
        assert!(is_left_out("chromium-headless-shell", "chromium"));
        assert!(!is_left_out("chromium-headless-shell", "chromium-headless-shell"));
        assert!(!is_left_out("chromium", "chromium"));
    }
}

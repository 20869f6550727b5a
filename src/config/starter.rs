//! Recognises a project, and drafts its first config.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use regex::Regex;
use serde::Deserialize;

use super::{Files, discover::is_html};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// HTML files, as they are or as a build script writes them
    Static,
    /// An app that Vite builds
    Vite,
    /// A Storybook, in which each story is a scenario
    Storybook,
}

pub struct Starter {
    /// What was recognised, such as "a Vite app".
    pub subject: &'static str,
    pub text: String,
    /// What the user may need to do about it.
    pub notes: Vec<String>,
}

/// Site generators, by their package, and where each writes.
const GENERATORS: [(&str, &str); 6] = [
    ("astro", "dist"),
    ("@11ty/eleventy", "_site"),
    ("@docusaurus/core", "build"),
    ("@sveltejs/adapter-static", "build"),
    ("react-scripts", "build"),
    ("gatsby", "public"),
];

/// Lock files, each with its package manager's way to install and to run a package's program.
const MANAGERS: [(&str, Manager); 5] = [
    ("package-lock.json", Manager { name: "npm", install: "npm ci", exec: "npx" }),
    (
        "pnpm-lock.yaml",
        Manager { name: "pnpm", install: "pnpm install --frozen-lockfile", exec: "pnpm exec" },
    ),
    ("yarn.lock", Manager { name: "yarn", install: "yarn install --frozen-lockfile", exec: "yarn" }),
    ("bun.lock", Manager { name: "bun", install: "bun install --frozen-lockfile", exec: "bun x" }),
    ("bun.lockb", Manager { name: "bun", install: "bun install --frozen-lockfile", exec: "bun x" }),
];

#[derive(Clone, Copy)]
struct Manager {
    name: &'static str,
    install: &'static str,
    exec: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    scripts: BTreeMap<String, String>,
    dependencies: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, String>,
}

struct Project {
    paths: Vec<String>,
    package: Package,
    vite_config: Option<String>,
}

pub fn starter(files: &dyn Files, kind: Option<Kind>) -> Result<Starter> {
    let project = Project::read(files)?;
    let is_vite = project.has("index.html") && (project.vite_config.is_some() || project.depends_on("vite"));
    let is_storybook = project.paths.iter().any(|path| path.starts_with(".storybook/main."));
    let mut starter = match kind {
        Some(Kind::Storybook) => project.storybook(),
        Some(Kind::Vite) => project.vite(),
        None if is_storybook => project.storybook(),
        None if is_vite => project.vite(),
        None | Some(Kind::Static) => project.static_site()?,
    };
    if kind.is_none() && is_storybook && is_vite {
        starter
            .notes
            .push("this is also a Vite app. `parity init vite --print` shows the config for that.".into());
    }
    Ok(starter)
}

impl Project {
    fn read(files: &dyn Files) -> Result<Self> {
        let text = |path: &str| -> Result<String> {
            let text = String::from_utf8(files.read(path)?.unwrap_or_default());
            Ok(text.with_context(|| format!("{path} must be saved as UTF-8"))?.replace('\u{feff}', ""))
        };
        let paths = files.list()?;
        let package = match paths.iter().find(|path| *path == "package.json") {
            Some(path) => serde_json::from_str(&text(path)?).context("can't read package.json")?,
            None => Package::default(),
        };
        let vite_config = paths.iter().find(|path| path.starts_with("vite.config.")).map(|path| text(path));
        Ok(Self { vite_config: vite_config.transpose()?, paths, package })
    }

    fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|known| known == path)
    }

    fn depends_on(&self, name: &str) -> bool {
        self.package.dependencies.contains_key(name) || self.package.dev_dependencies.contains_key(name)
    }

    fn storybook(&self) -> Starter {
        let builds = |script: &str| script.contains("storybook build");
        let script = self.package.scripts.iter().find(|(_, script)| builds(script));
        let output = script.and_then(|(_, script)| option(script, "-o|--output-dir"));
        let name = script.map(|(name, _)| name.as_str());
        let mut starter =
            self.built("a Storybook", name, "storybook build", output.unwrap_or("storybook-static"));
        starter.text = format!(
            "storybook = true  # each story is a scenario\n\n{}env = {{ STORYBOOK_DISABLE_TELEMETRY = \"1\" }}\n",
            starter.text
        );
        starter
    }

    fn vite(&self) -> Starter {
        let config = self.vite_config.as_deref().unwrap_or_default();
        let script = self.package.scripts.get("build");
        let chosen =
            |key| script.and_then(|script| option(script, &format!("--{key}"))).or(setting(config, key));
        let output = chosen("outDir").unwrap_or("dist");
        let mut starter = self.built("a Vite app", script.map(|_| "build"), "vite build", output);
        let base =
            match chosen("base").filter(|base| base.starts_with('/')).map(|base| base.trim_matches('/')) {
                None | Some("") => "/".into(),
                Some(base) => format!("/{base}/"),
            };
        for (key, ours) in [("base", "[serve] base"), ("outDir", "[build] output")] {
            if chosen(key).is_none() && capture(&format!(r"\b({key})\s*[:,]"), config).is_some() {
                starter.notes.push(format!("Vite's config computes `{key}`. Set {ours} to its value."));
            }
        }
        let pages = match capture(r"\b(input)\s*:\s*[\[{]", config) {
            Some(_) => "# Each HTML file of the build is a scenario.".into(),
            None => format!("pages = [{}]  # add each route to check", quoted(&base)),
        };
        let base = if base == "/" { String::new() } else { format!("base = {}\n", quoted(&base)) };
        starter.text = format!("{pages}\n\n{}\n[serve]\n{base}fallback = \"index.html\"\n", starter.text);
        starter
    }

    fn static_site(&self) -> Result<Starter> {
        const INTRODUCTION: &str =
            "# Each HTML file is a scenario. To choose: pages = [\"/\", \"/about.html\"]";
        let with_pages = |folders: &[&'static str]| {
            folders.iter().copied().find(|folder| self.has(&format!("{folder}/index.html")))
        };
        let generated = GENERATORS.iter().find(|(name, _)| self.depends_on(name)).map(|(_, output)| *output);
        let generated = generated.or_else(|| with_pages(&["dist", "build", "_site", "out"]));
        let has_script = self.package.scripts.contains_key("build");
        let mut starter = if has_script && (generated.is_some() || !self.has("index.html")) {
            let output = generated.or_else(|| with_pages(&["public"]));
            let mut starter = self.built("a generated site", Some("build"), "", output.unwrap_or("dist"));
            if output.is_none() {
                starter.notes.push("check that [build] output is the folder that your build writes.".into());
            }
            starter
        } else {
            let folder = with_pages(&["public", "site", "www", "docs", "src", "dist", "build", "_site"]);
            let output = match folder {
                Some(folder) if !self.has("index.html") => folder,
                _ if self.paths.iter().any(|path| is_html(path)) => ".",
                _ => bail!(
                    "found no HTML file, Vite app or Storybook in this folder. Run `parity init` where the \
                     project's package.json or index.html is. For an app with a server, start parity.toml with:\n\n\
                     pages = [\"/\"]\n\n[serve]\ncommand = \"./start --port $PORT\""
                ),
            };
            let text = format!("[build]\noutput = {}\n", quoted(output));
            Starter { subject: "a static site", text, notes: Vec::new() }
        };
        starter.text = format!("{INTRODUCTION}\n\n{}", starter.text);
        Ok(starter)
    }

    /// A `[build]` that runs the package's script, or else the program.
    fn built(&self, subject: &'static str, script: Option<&str>, program: &str, output: &str) -> Starter {
        let mut notes = Vec::new();
        let locked = MANAGERS.iter().find(|(lock, _)| self.has(lock)).map(|(_, manager)| *manager);
        let manager = locked.unwrap_or_else(|| {
            notes.push(
                "there is no lock file, so the two sides may get different packages. Commit one.".into(),
            );
            Manager { name: "npm", install: "npm install", exec: "npx" }
        });
        let command = match script.filter(|name| capture(r"^([\w:.-]+)$", name).is_some()) {
            Some(name) => format!("{} run {name}", manager.name),
            None => format!("{} {program}", manager.exec),
        };
        let [install, command, output] = [manager.install, &command, output].map(quoted);
        let text = format!("[build]\nprepare = {install}\ncommand = {command}\noutput = {output}\n");
        Starter { subject, text, notes }
    }
}

/// The value of a command's option.
fn option<'a>(command: &'a str, names: &str) -> Option<&'a str> {
    capture(&format!(r#"\s(?:{names})[ =]+["']?([^\s"'$]+)"#), command)
}

/// The value of a property in JavaScript, if it is a plain string and not in a line comment.
fn setting<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    let pattern = format!(r#"\b{key}["']?\s*:\s*["'`]([^"'`$]*)["'`]\s*(?:[,}}]|//|$)"#);
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .find_map(|line| capture(&pattern, line))
}

fn capture<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    Some(Regex::new(pattern).expect("a valid pattern").captures(text)?.get(1)?.as_str())
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

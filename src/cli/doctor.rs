//! `parity doctor`: tries each thing that a run needs, and gives the cure for each that fails.

use std::{collections::BTreeSet, fmt::Display, io::Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use camino::Utf8Path;

use crate::{
    config,
    model::{
        job::DEFAULT_NOW,
        plan::{NamedProfile, Plan, Serve},
        profile::{Engine, Profile},
        protocol::ServerRecipe,
        report::{Report, Verdict},
        service::ServiceKind,
    },
    pipeline::{
        fingerprint::Engines,
        pool::{App, Host, Pool},
    },
    runtime::{Missing, Runtime},
    sandbox::{Options, Sandbox, frozen_clock},
    store::{Store, size_limit},
};

/// How the names of each family's files start, and Debian's package of it.
const FONTS: [(&str, &str); 4] = [
    ("LiberationSans", "fonts-liberation"),
    ("NotoSans", "fonts-noto-core"),
    ("NotoSansCJK", "fonts-noto-cjk"),
    ("NotoColorEmoji", "fonts-noto-color-emoji"),
];

/// Check the browsers, fonts, services, sandbox, cache and shared cache; exits with 1 if any has a problem
#[derive(clap::Args)]
pub struct Args {
    /// Check for runs that pass --no-sandbox
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(Default)]
struct Findings {
    any_problem: bool,
    missing: Missing,
}

impl Findings {
    fn check(&mut self, subject: impl Display, finding: Result<String>) {
        self.any_problem |= finding.is_err();
        match finding {
            Ok(text) => print("ok", AnsiColor::Green, subject, &text),
            Err(error) => print("problem", AnsiColor::Red, subject, &format!("{error:#}")),
        }
    }
}

/// Says something that would stop no run of this project.
fn note(subject: impl Display, text: &str) {
    print("note", AnsiColor::Yellow, subject, text);
}

fn print(label: &str, colour: AnsiColor, subject: impl Display, text: &str) {
    let style = Style::new().fg_color(Some(colour.into()));
    let text = text.trim_end().replace('\n', &format!("\n{:19}", ""));
    let _ = writeln!(anstream::stdout(), "{style}{label:<8}{style:#} {subject:<9} {text}");
}

pub fn execute(Args { no_sandbox }: Args) -> Result<Verdict> {
    let mut findings = Findings::default();
    let git = duct::cmd!("git", "--version").read().inspect_err(|_| findings.missing.package("git"));
    findings.check("git", git.context("install git"));
    let plan = read_config(&mut findings);
    check_store(&mut findings);
    if let Err(error) = check_runtime(&mut findings, no_sandbox, &plan) {
        findings.check("runtime", Err(error));
    }
    let advice = findings.missing.advice();
    if !advice.is_empty() {
        let _ = write!(anstream::stdout(), "\n{advice}");
    }
    Ok(if findings.any_problem { Verdict::Fail } else { Verdict::Pass })
}

fn read_config(findings: &mut Findings) -> Plan {
    let file = Utf8Path::new("parity.toml");
    let mut plan = config::default_plan();
    if file.exists() {
        let loaded = config::load(file).map(|loaded| plan = loaded);
        findings.check("config", loaded.map(|()| format!("{file} is valid")));
    }
    plan
}

fn check_store(findings: &mut Findings) {
    let store = match Store::open() {
        Ok(store) => store,
        Err(error) => return findings.check("cache", Err(error)),
    };
    let (root, used) = (store.root().display(), ByteSize(store.usage().bytes));
    findings.check("cache", size_limit().map(|limit| format!("{root} holds {used} of {}", ByteSize(limit))));
    match store.check_remote() {
        Some(finding) => findings.check("remote", finding),
        None => {
            note("remote", "none: set PARITY_REMOTE and PARITY_TRUSTED_KEYS to share work between machines")
        }
    }
}

fn check_runtime(findings: &mut Findings, no_sandbox: bool, plan: &Plan) -> Result<()> {
    let runtime = Runtime::load()?;
    let pinned = runtime.pinned();
    if pinned {
        findings.check("runtime", Ok("pinned by Nix".into()));
    } else {
        note("runtime", "unpinned: other machines may draw differently; run parity through Nix to pin it");
    }
    check_fonts(findings, &runtime);

    let sandbox = Sandbox::new(runtime, Options { no_sandbox, keep: false }).or_else(|error| {
        findings.check("sandbox", Err(error));
        findings.missing.sandbox();
        Sandbox::new(Runtime::load()?, Options { no_sandbox: true, keep: false })
    })?;
    if sandbox.isolated() {
        findings.check("sandbox", Ok("bubblewrap works".into()));
    } else if no_sandbox {
        note("sandbox", "off: builds and apps have your files and your network");
    }
    // An empty store remembers no earlier probe, so each browser really starts.
    let folder = sandbox.folder("store")?;
    let host = Host::new(Store::at(folder.path())?, sandbox, None);
    plan.serve.server().into_iter().for_each(|server| check_server(findings, &host, server));
    let required = plan.profiles.iter().filter(|named| !named.optional).map(|named| named.profile.engine);
    check_engines(findings, &host, &required.collect())?;
    // What a pinned runtime lacks goes into a flake, as its findings say.
    if pinned {
        findings.missing = Missing::default();
    }
    Ok(())
}

fn check_server(findings: &mut Findings, host: &Host, server: &ServerRecipe) {
    let runtime = host.sandbox.runtime();
    if server.freeze_clock {
        let library = runtime.tools().faketime.as_ref().context(frozen_clock::MISSING);
        let library = library.inspect_err(|_| findings.missing.package("faketime"));
        findings.check("clock", library.map(|library| format!("{library} holds the server's")));
    }
    for service in &server.services {
        let Some(kind) = service.kind() else {
            note(&service.name, "not tried, since its command may need the build");
            continue;
        };
        let start = |program: &Utf8Path| {
            let alone = ServerRecipe { services: vec![service.clone()], ..ServerRecipe::default() };
            Pool::new(host, App { serve: Serve::Server(alone), ..App::default() }).migrate(DEFAULT_NOW)?;
            Ok(format!("{program} started"))
        };
        let package = match kind {
            ServiceKind::Postgres => "postgresql",
            ServiceKind::Redis => "redis-server",
        };
        let program = runtime.service(kind).inspect_err(|_| findings.missing.package(package));
        findings.check(&service.name, program.and_then(start));
    }
}

fn check_fonts(findings: &mut Findings, runtime: &Runtime) {
    let files: Vec<_> = runtime.fonts().files().collect();
    let has =
        |start: &str| files.iter().any(|file| file.file_name().is_some_and(|name| name.starts_with(start)));
    let missing: Vec<_> =
        FONTS.iter().filter(|(start, _)| !has(start)).map(|(_, package)| *package).collect();
    missing.iter().for_each(|package| findings.missing.package(package));
    let cure = format!("install {}", missing.join(", "));
    if files.is_empty() || missing.is_empty() {
        let count = || {
            ensure!(!files.is_empty(), "there are none, so a change of text can't show: {cure}");
            Ok(format!("{} files", files.len()))
        };
        findings.check("fonts", count());
    } else {
        note("fonts", &format!("some text may be drawn as empty boxes: {cure}"));
    }
}

fn check_engines(findings: &mut Findings, host: &Host, required: &BTreeSet<Engine>) -> Result<()> {
    let profiles = [Engine::Chromium, Engine::Firefox, Engine::Webkit].map(|engine| NamedProfile {
        profile: Profile { engine, ..Profile::default() },
        ..NamedProfile::default()
    });
    let mut report = Report::default();
    Engines::probe(host, &profiles, &mut report)?;
    for tried in report.profiles {
        let engine = tried.engine.to_string();
        match tried.not_run {
            None => findings
                .check(engine, Ok(format!("{} drew a page", tried.browser_version.unwrap_or_default()))),
            Some(cause) if required.contains(&tried.engine) => {
                let lacks_libraries = cause.contains("error while loading shared libraries");
                if lacks_libraries || host.require(tried.engine).is_err() {
                    findings.missing.engine(tried.engine);
                }
                findings.check(engine, Err(anyhow::Error::msg(cause)))
            }
            Some(cause) => note(engine, &cause),
        }
    }
    Ok(())
}

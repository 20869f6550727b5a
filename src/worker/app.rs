//! The app's server, and the commands that run beside it: the seed and a scenario's helpers.

use std::{
    fs,
    net::{SocketAddr, TcpListener},
    os::unix::fs::{PermissionsExt, symlink},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use humantime::format_duration;
use jiff::Timestamp;

use super::gateway::probe;
use crate::{
    model::{
        job::ORIGIN,
        protocol::{Exports, ServerRecipe, Setup, Site},
    },
    sandbox::{Process, frozen_clock, shell},
};

/// How long a seeded app has, after SIGTERM, to write what it still holds in memory.
const TIME_TO_SAVE: Duration = Duration::from_secs(10);

const POLL: Duration = Duration::from_millis(5);
/// The port in `ORIGIN`, which the app can have where the worker has a network of its own.
const OWN_PORT: u16 = 4173;

pub struct App {
    setup: Arc<Setup>,
    now: Timestamp,
    port: u16,
    server: Option<Process>,
    /// Each helper's command, and its process.
    helpers: Vec<(String, Process)>,
}

/// An empty folder in the worker's scratch.
pub fn fresh_folder(setup: &Setup, name: &str) -> Result<Utf8PathBuf> {
    let folder = setup.scratch.join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).with_context(|| format!("can't empty {folder}"))?;
    }
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// Runs the seed against the app, and leaves the data folder as the app left it.
pub async fn seed(setup: &Arc<Setup>, command: &str, now: Timestamp, limit: Duration) -> Result<Exports> {
    let Site::Server { .. } = setup.site else { bail!("a seed needs a server: add [serve] command") };
    let mut app = App::start(setup, now, ([127, 0, 0, 1], 0).into())?;
    app.ready().await?;
    let file = fresh_folder(setup, "exports")?.join("exports.json");
    let seeding = app.shell(command, app.checks(), &[("PARITY_EXPORTS", file.as_str())], None)?;
    if let Err(failure) = finish(&seeding, limit).await {
        bail!("the seed {failure}\n{}\nThe server's log:\n{}", seeding.output(), app.log());
    }
    app.server.iter().for_each(|server| server.terminate(TIME_TO_SAVE));
    if !file.exists() {
        return Ok(Exports::new());
    }
    serde_json::from_slice(&fs::read(file)?).context("the seed must write a JSON object to $PARITY_EXPORTS")
}

async fn finish(process: &Process, limit: Duration) -> Result<(), String> {
    let start = Instant::now();
    loop {
        match exit_code(process) {
            Some(0) => return Ok(()),
            Some(code) => return Err(format!("ended with exit {}", shell::describe_code(code))),
            None if start.elapsed() > limit => {
                return Err(format!("didn't end within {}", format_duration(limit)));
            }
            None => tokio::time::sleep(POLL).await,
        }
    }
}

fn exit_code(process: &Process) -> Option<i32> {
    process.wait(Duration::ZERO).unwrap_or(Some(-1))
}

impl App {
    /// Starts the server, if there is one, on a copy of the seed. The gateway serves a static build.
    pub fn start(setup: &Arc<Setup>, now: Timestamp, gateway: SocketAddr) -> Result<Self> {
        let mut app =
            Self { setup: setup.clone(), now, port: gateway.port(), server: None, helpers: Vec::new() };
        let folder = fresh_folder(setup, "data")?;
        fresh_folder(setup, "home")?;
        fresh_folder(setup, "tmp")?;
        if let Site::Server { recipe, root, data } = &setup.site {
            if let Some(seeded) = data {
                copy_seed(seeded, &folder, now).context("can't copy the seed")?;
            }
            app.port = if setup.sandboxed {
                OWN_PORT
            } else {
                TcpListener::bind("127.0.0.1:0")?.local_addr()?.port()
            };
            app.server = Some(app.start_server(recipe, root)?);
        }
        Ok(app)
    }

    fn start_server(&self, recipe: &ServerRecipe, root: &Utf8Path) -> Result<Process> {
        let (mut command, mut frozen) = (recipe.command.clone(), Vec::new());
        if recipe.freeze_clock {
            let library = self.setup.tools.faketime.as_ref();
            let library = library.context("freeze_clock needs libfaketime: install the package faketime")?;
            frozen = frozen_clock::variables(library, self.now, &self.setup.scratch)?;
            command.insert_str(0, frozen_clock::PRELOAD);
        }
        let mut env = vec![("PARITY_URL", ORIGIN)];
        env.extend(frozen.iter().map(|(name, value)| (*name, value.as_str())));
        env.extend(recipe.env.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let folder = recipe.cwd.as_ref().map_or(root.into(), |cwd| root.join(cwd));
        ensure!(folder.is_dir(), "[serve] cwd names {folder}, which is no folder");
        let input = recipe.stdin.as_ref().map(|file| {
            fs::File::open(root.join(file))
                .with_context(|| format!("can't read {file}, which [serve] stdin names"))
        });
        self.shell(&command, &folder, &env, input.transpose()?)
    }

    fn shell(
        &self,
        script: &str,
        folder: &Utf8Path,
        env: &[(&str, &str)],
        input: Option<fs::File>,
    ) -> Result<Process> {
        let Setup { tools, build, scratch, .. } = &*self.setup;
        let shared = [
            ("PORT", self.port.to_string()),
            ("PARITY_URL", format!("http://localhost:{}", self.port)),
            ("PARITY_BUILD", build.to_string()),
            ("PARITY_DATA", scratch.join("data").into_string()),
            ("PARITY_NOW", self.now.to_string()),
            ("HOME", scratch.join("home").into_string()),
            ("TMPDIR", scratch.join("tmp").into_string()),
        ];
        let mut all: std::collections::BTreeMap<_, _> =
            shared.iter().map(|(name, value)| (*name, value.as_str())).collect();
        all.extend(env.iter().copied());
        Process::start(shell::command(&tools.shell, script), |command| {
            let command =
                all.iter().fold(command.dir(folder), |command, (name, value)| command.env(name, value));
            input.into_iter().fold(command, |command, file| command.stdin_file(file))
        })
    }

    fn checks(&self) -> &Utf8Path {
        self.setup.checks.as_ref().unwrap_or(&self.setup.build)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// One of `Job::files`.
    pub fn file(&self, digest: crate::model::Digest) -> Utf8PathBuf {
        self.setup.files.join(digest.to_string())
    }

    pub fn temporary(&self) -> Utf8PathBuf {
        self.setup.scratch.join("tmp")
    }

    pub async fn ready(&mut self) -> Result<()> {
        let (Some(server), Site::Server { recipe, .. }) = (&self.server, &self.setup.site) else {
            return Ok(());
        };
        let deadline = tokio::time::Instant::now() + recipe.ready_timeout;
        let mut last = String::from("it gave no answer");
        while let Ok(answer) =
            tokio::time::timeout_at(deadline, probe(self.port, recipe.ready.as_deref())).await
        {
            let Err(why) = answer else {
                return if recipe.freeze_clock { self.note_unfrozen_programs(server) } else { Ok(()) };
            };
            last = format!("{why:#}");
            if let Some(code) = exit_code(server) {
                bail!(
                    "the app ended with exit {} before it was ready:\n{}",
                    shell::describe_code(code),
                    server.output()
                );
            }
            if tokio::time::Instant::now() > deadline {
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        bail!(
            "the app was not ready within {}: {last}. It must listen on $PORT; [serve] ready_timeout gives it longer.\n{}",
            format_duration(recipe.ready_timeout),
            server.output()
        )
    }

    fn note_unfrozen_programs(&self, server: &Process) -> Result<()> {
        let programs = serde_json::to_vec(&frozen_clock::unfrozen_programs(server))?;
        Ok(fs::write(self.setup.scratch.join(frozen_clock::UNFROZEN_FILE), programs)?)
    }

    /// The exit code of a server that has failed. One that refuses connections gets a moment to end.
    pub fn crash(&self, refused: bool) -> Option<i32> {
        let moment = if refused { Duration::from_millis(500) } else { Duration::ZERO };
        self.server.as_ref()?.wait(moment).ok().flatten().filter(|code| *code != 0)
    }

    /// Starts a helper. Given a limit, also waits for it to succeed.
    pub async fn run_helper(&mut self, command: &str, limit: Option<Duration>) -> Result<(), String> {
        let helper = self.shell(command, self.checks(), &[], None).map_err(|error| format!("{error:#}"))?;
        let result = match limit {
            Some(limit) => finish(&helper, limit).await.map_err(|failure| format!("the command {failure}")),
            None => Ok(()),
        };
        self.helpers.push((command.into(), helper));
        result
    }

    pub fn has_running_helper(&self) -> bool {
        self.helpers.iter().any(|(_, helper)| exit_code(helper).is_none())
    }

    pub fn failed_helper(&self) -> Option<String> {
        self.helpers.iter().find_map(|(command, helper)| {
            let code = exit_code(helper).filter(|code| *code != 0)?;
            Some(format!("the command {command:?} ended with exit {}", shell::describe_code(code)))
        })
    }

    pub fn log(&self) -> String {
        let helpers =
            self.helpers.iter().map(|(command, helper)| format!("$ {command}\n{}", helper.output()));
        self.server.iter().map(Process::output).chain(helpers).collect()
    }
}

/// The copy is writable, and its files have one time, which a server may show.
fn copy_seed(from: &Utf8Path, to: &Utf8Path, now: Timestamp) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.as_std_path().join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir(&copy)?;
            // A database server refuses a folder that others can enter.
            fs::set_permissions(&copy, fs::Permissions::from_mode(0o700))?;
        } else if entry.file_type().is_symlink() {
            symlink(fs::read_link(entry.path())?, &copy)?;
        } else {
            fs::copy(entry.path(), &copy)?;
            fs::set_permissions(
                &copy,
                fs::Permissions::from_mode(fs::metadata(&copy)?.permissions().mode() | 0o200),
            )?;
            fs::File::open(&copy)?.set_modified(now.try_into()?)?;
        }
    }
    Ok(())
}

//! The host's side: runs a builder beside a service of its own making, and audits the result.
//!
//! A capability can't show who answers on a port. What does is that the process which bound the port
//! is alive both before and after the audit.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, ErrorKind, Write},
    os::fd::AsFd,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    audit::Audit,
    client::Client,
    protocol::{CAPABILITY_VARIABLE, Capability, PORT_VARIABLE, Ready},
};
use crate::sandbox::{Process, Scratch};

const TIME_TO_START: Duration = Duration::from_mins(2);
/// How much longer than the builder the service may live.
const TIME_TO_AUDIT: Duration = Duration::from_mins(10);

/// Gives the audit that it wrote to `audit_file`. No process of the service or the builder is left.
pub fn supervise(
    project: &Utf8Path,
    builder: &[OsString],
    limit: Duration,
    audit_file: &Utf8Path,
) -> Result<Audit> {
    let project = project.canonicalize_utf8().with_context(|| format!("can't open the project {project}"))?;
    let (folder, audit_file) = place_outside(&project, audit_file)?;
    // An earlier audit must not be taken for this run's, if this run is cut short.
    match fs::remove_file(&audit_file) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        removed => removed.with_context(|| format!("can't replace {audit_file}"))?,
    }
    let mut file =
        tempfile::NamedTempFile::new_in(&folder).with_context(|| format!("can't write in {folder}"))?;

    let service = Service::start(&project, limit.saturating_add(TIME_TO_AUDIT))?;
    let code = run_builder(&project, builder, &service, limit)?;
    let mut audit = service.audit().unwrap_or_else(|error| {
        let mut missing = Audit::missing();
        missing.fail(format!("{error:#}"));
        missing
    });
    match code {
        Some(0) => {}
        Some(code) => audit.fail(format!("the builder exited with code {code}")),
        None => audit.fail(format!("the builder was stopped after {}", humantime::format_duration(limit))),
    }
    writeln!(file, "{}", serde_json::to_string_pretty(&audit)?)?;
    file.persist(&audit_file).with_context(|| format!("can't write {audit_file}"))?;
    Ok(audit)
}

/// The file's folder and the file, with every link to the folder followed.
fn place_outside(project: &Utf8Path, file: &Utf8Path) -> Result<(Utf8PathBuf, Utf8PathBuf)> {
    let file = camino::absolute_utf8(file)?;
    let (folder, name) =
        file.parent().zip(file.file_name()).with_context(|| format!("{file} names no file"))?;
    let real =
        folder.canonicalize_utf8().with_context(|| format!("can't open the audit's folder {folder}"))?;
    ensure!(
        !real.starts_with(project),
        "{file} is inside the project, where the builder could write it: give `--audit` a path outside"
    );
    Ok((real.clone(), real.join(name)))
}

/// The exit code, or `None` if its time ran out. Nothing that it started outlives this call.
fn run_builder(
    project: &Utf8Path,
    command: &[OsString],
    service: &Service,
    limit: Duration,
) -> Result<Option<i32>> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    let errors = io::stderr().as_fd().try_clone_to_owned()?;
    let builder = Process::start(command, |builder| {
        builder
            .dir(project)
            .env(PORT_VARIABLE, service.port.to_string())
            .env(CAPABILITY_VARIABLE, service.capability.secret())
            .stdin_file(input)
            .stdout_file(output)
            .stderr_file(errors)
    })?;
    builder.wait(limit)
}

struct Service {
    process: Process,
    port: u16,
    capability: Capability,
}

impl Service {
    fn start(project: &Utf8Path, life: Duration) -> Result<Self> {
        let capability = Capability::generate()?;
        let folder = Scratch::new(false)?.folder("service")?;
        let ready_file = folder.join("ready.json");
        let life = format!("--life={}s", life.as_secs());
        let arguments = ["serve", &life, project.as_str(), ready_file.as_str()].map(OsString::from);
        let command = [env::current_exe()?.into()].into_iter().chain(arguments);
        let process =
            Process::start(command, |service| service.env(CAPABILITY_VARIABLE, capability.secret()))?;
        let started = Instant::now();
        while !ready_file.exists() {
            if process.wait(Duration::from_millis(20))?.is_some() {
                bail!("the capture service didn't start:\n{}", process.output().trim_end());
            }
            ensure!(
                started.elapsed() < TIME_TO_START,
                "the capture service wasn't ready in {TIME_TO_START:?}"
            );
        }
        let Ready { port } = serde_json::from_slice(&fs::read(ready_file)?)?;
        Ok(Self { process, port, capability })
    }

    fn audit(&self) -> Result<Audit> {
        self.ensure_alive("before")?;
        let audit = Client::new(self.port, self.capability.clone())?.audit()?;
        self.ensure_alive("during")?;
        Ok(audit)
    }

    fn ensure_alive(&self, when: &str) -> Result<()> {
        match self.process.wait(Duration::ZERO)? {
            Some(code) => bail!("the capture service died {when} the audit, with code {code}"),
            None => Ok(()),
        }
    }
}

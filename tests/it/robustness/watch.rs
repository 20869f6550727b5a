//! Runs parity so that every process and scratch folder that it leaves behind can be found.
//!
//! A process can shed its parent, its group and its environment, but it keeps its resource limits. So
//! each run gets a limit that Linux doesn't enforce, on file locks, with a value of its own.

use std::{
    fs,
    process::Command,
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use rustix::process::Pid;

use crate::support::{BINARY, Project, Run};

pub struct Watch<'a> {
    project: &'a Project,
    mark: u64,
}

impl<'a> Watch<'a> {
    pub fn new(project: &'a Project) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        fs::create_dir_all(project.beside("tmp")).unwrap();
        Self { project, mark: u64::from(std::process::id()) * 10_000 + RUNS.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.command("prlimit");
        command.arg(format!("--locks={}", self.mark)).arg(BINARY).args(args);
        command.env("TMPDIR", self.project.beside("tmp"));
        command
    }

    /// The living processes of this run, with their command lines.
    pub fn processes(&self) -> Vec<(Pid, String)> {
        let marked = format!(" {} ", self.mark);
        let process = |entry: fs::DirEntry| {
            let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let limits = fs::read_to_string(entry.path().join("limits")).ok()?;
            limits.lines().find(|line| line.starts_with("Max file locks") && line.contains(&marked))?;
            let command = fs::read_to_string(entry.path().join("cmdline")).ok()?.replace('\0', " ");
            // A process that has ended, and only awaits its parent, has no command line.
            (!command.is_empty()).then_some((id, command))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
    }

    pub fn scratch_folders(&self) -> Vec<String> {
        let entries = fs::read_dir(self.project.beside("tmp")).unwrap();
        entries.map(|entry| entry.unwrap().path().display().to_string()).collect()
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        // A process that was sent SIGKILL takes a moment to go.
        assert!(comes_true(10, || self.processes().is_empty()), "still running: {:#?}", self.processes());
        assert_eq!(self.scratch_folders(), [""; 0]);
    }
}

/// Runs parity to its end, after which nothing of it may be left.
#[track_caller]
pub fn run_cleanly(project: &Project, args: &[&str]) -> Run {
    let watch = Watch::new(project);
    let run = project.finish(&mut watch.command(args));
    watch.assert_nothing_is_left();
    run
}

pub fn comes_true(seconds: u64, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(50));
    }
    true
}

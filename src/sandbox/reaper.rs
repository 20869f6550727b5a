//! The process that stands between parity and each command, and leaves no descendant alive.
//!
//! Orphans become its children, whatever group or session they have moved to. It ends them all when
//! the command exits, when it gets SIGTERM, and when parity dies, even by SIGKILL. SIGUSR1 has it
//! ask them all to stop, and wait until they have.

use std::{ffi::OsString, fs, io, process::Command};

use anyhow::{Context, Result};
use rustix::{
    fs::Mode,
    process::{self, Pid, Signal, WaitOptions, WaitStatus},
};
use signal_hook::{
    consts::{SIGCHLD, SIGHUP, SIGTERM, SIGUSR1},
    iterator::Signals,
};

/// Runs a command, and gives its exit code as a shell would.
pub fn run(parent: i32, program: &OsString, args: &[OsString]) -> Result<i32> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGTERM, SIGUSR1])?;
    process::setsid()?;
    process::set_child_subreaper(Some(process::getpid()))?;
    process::set_parent_process_death_signal(Some(Signal::HUP))?;
    process::umask(Mode::from_raw_mode(0o022));
    // SIGHUP also comes when only the thread that started us has ended.
    let orphaned = || process::getppid() != Pid::from_raw(parent);

    let command = Command::new(program).args(args).spawn();
    let command = Pid::from_child(&command.with_context(|| format!("can't start {}", program.display()))?);
    let (mut code, mut asked) = (None, false);
    while !orphaned() {
        let received: Vec<_> = signals.wait().collect();
        if received.contains(&SIGUSR1) {
            asked = true;
            signal_descendants(Signal::TERM)?;
        }
        let any_left = reap(|child, status| {
            if child == command {
                code = status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal));
            }
        });
        if received.contains(&SIGTERM) || !any_left || (code.is_some() && !asked) {
            break;
        }
    }
    while reap(|_, _| {}) {
        signal_descendants(Signal::KILL)?;
        let _ = process::wait(WaitOptions::empty());
    }
    Ok(code.unwrap_or(128 + SIGTERM))
}

/// Collects the children that have ended, and says whether any still runs.
fn reap(mut ended: impl FnMut(Pid, WaitStatus)) -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some((child, status))) => ended(child, status),
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}

fn signal_descendants(signal: Signal) -> io::Result<()> {
    for process in descendants(process::getpid())? {
        let _ = process::kill_process(process, signal);
    }
    Ok(())
}

/// Each comes after its parent.
pub(super) fn descendants(ancestor: Pid) -> io::Result<Vec<Pid>> {
    let everyone: Vec<_> = fs::read_dir("/proc")?.flatten().filter_map(with_parent).collect();
    let (mut found, mut parents) = (Vec::new(), vec![ancestor]);
    while let Some(next) = parents.pop() {
        for (child, _) in everyone.iter().filter(|(_, parent)| *parent == next) {
            found.push(*child);
            parents.push(*child);
        }
    }
    Ok(found)
}

/// The process that an entry of `/proc` stands for, and its parent.
fn with_parent(entry: fs::DirEntry) -> Option<(Pid, Pid)> {
    let id = |text: &str| Pid::from_raw(text.parse().ok()?);
    let own = id(entry.file_name().to_str()?)?;
    let stat = fs::read(entry.path().join("stat")).ok()?;
    // The line reads "id (name) state parent …", and a name may hold anything.
    let stat = String::from_utf8_lossy(&stat);
    Some((own, id(stat.rsplit_once(") ")?.1.split(' ').nth(1)?)?))
}

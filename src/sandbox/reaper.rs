//! The process that stands between parity and each command, and leaves no descendant alive.
//!
//! Orphans become its children, whatever group or session they have moved to. It ends them all when
//! the command exits, when it gets SIGTERM, and when parity dies, even by SIGKILL.

use std::{ffi::OsString, fs, io, process::Command};

use anyhow::{Context, Result};
use rustix::{
    fs::Mode,
    process::{self, Pid, Signal, WaitOptions},
};
use signal_hook::{
    consts::{SIGCHLD, SIGHUP, SIGTERM},
    iterator::Signals,
};

/// Runs a command, and gives its exit code as a shell would.
pub fn run(parent: i32, program: &OsString, args: &[OsString]) -> Result<i32> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGTERM])?;
    process::setsid()?;
    process::set_child_subreaper(Some(process::getpid()))?;
    process::set_parent_process_death_signal(Some(Signal::HUP))?;
    process::umask(Mode::from_raw_mode(0o022));
    // SIGHUP also comes when only the thread that started us has ended.
    let orphaned = || process::getppid() != Pid::from_raw(parent);

    let command = Command::new(program).args(args).spawn();
    let command = Pid::from_child(&command.with_context(|| format!("can't start {}", program.display()))?);
    let mut code = None;
    while code.is_none() && !orphaned() && !signals.wait().any(|signal| signal == SIGTERM) {
        while let Ok(Some((child, status))) = process::wait(WaitOptions::NOHANG) {
            if child == command {
                code = status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal));
            }
        }
    }
    end_descendants()?;
    Ok(code.unwrap_or(128 + SIGTERM))
}

fn end_descendants() -> io::Result<()> {
    // Waiting fails once there is no child left.
    while process::wait(WaitOptions::NOHANG).is_ok() {
        let children = children()?;
        for child in &children {
            let _ = process::kill_process(*child, Signal::KILL);
        }
        for child in children {
            let _ = process::waitpid(Some(child), WaitOptions::empty());
        }
    }
    Ok(())
}

fn children() -> io::Result<Vec<Pid>> {
    let own = process::getpid().as_raw_nonzero().to_string();
    let child = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The line reads "id (name) state parent …", and a name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?;
        Pid::from_raw(id).filter(|_| parent == own)
    };
    Ok(fs::read_dir("/proc")?.flatten().filter_map(child).collect())
}

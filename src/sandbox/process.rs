//! A started command with all its descendants: its time limit, its last output, and its end.

use std::{
    collections::{HashSet, VecDeque},
    env,
    ffi::OsString,
    fs,
    io::{self, PipeReader, Read},
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Context, Result};
use duct::{Expression, Handle};
use rustix::{
    process::{Pid, Signal, kill_process},
    thread::{CpuSet, sched_getaffinity, sched_setaffinity},
};

use super::{interrupt, reaper};

/// How many bytes of a command's output are kept, from its end.
const OUTPUT_KEPT: usize = 16 * 1024;

/// Dropping it ends the command and all that it started. Threads can share it.
pub struct Process {
    reaper: Arc<Handle>,
    output: Arc<Mutex<VecDeque<u8>>>,
    reader: Mutex<Option<JoinHandle<()>>>,
}

impl Process {
    /// Starts a program and its arguments, with no sandbox. `adjust` sets its folder, environment
    /// and streams. Unless it says otherwise there is no input, and all that is printed goes to `output`.
    pub fn start(
        command: impl IntoIterator<Item = impl Into<OsString>>,
        adjust: impl FnOnce(Expression) -> Expression,
    ) -> Result<Self> {
        let own: [OsString; 3] = ["reap".into(), "--".into(), std::process::id().to_string().into()];
        let args = own.into_iter().chain(command.into_iter().map(Into::into));
        let (printed, sink) = io::pipe()?;
        let expression = adjust(duct::cmd(env::current_exe()?, args));
        let expression = expression.stdin_null().stdout_file(sink.try_clone()?).stderr_file(sink).unchecked();

        let mut live = interrupt::live();
        let reaper = Arc::new(expression.start().context("can't start a process")?);
        live.processes.push(reaper.clone());
        let output = Arc::<Mutex<_>>::default();
        let tail = output.clone();
        let reader = thread::spawn(move || keep_tail(printed, &tail));
        Ok(Self { reaper, output, reader: Mutex::new(Some(reader)) })
    }

    /// The exit code, or `None` if it is still running when the time is up.
    pub fn wait(&self, limit: Duration) -> Result<Option<i32>> {
        let status = self.reaper.wait_timeout(limit)?.map(|ended| ended.status);
        if status.is_some() {
            self.stop();
        }
        Ok(status.map(|status| status.code().unwrap_or(-1)))
    }

    /// The same as `stop`, but they first get SIGTERM and this long to finish their work. Gives the exit code,
    /// if that was long enough.
    pub fn terminate(&self, grace: Duration) -> Option<i32> {
        signal(&self.reaper, Signal::USR1);
        let code = self.wait(grace).ok().flatten();
        self.stop();
        code
    }

    /// Returns once the command and all that it started are gone.
    pub fn stop(&self) {
        end(&self.reaper);
        interrupt::live().processes.retain(|other| !Arc::ptr_eq(other, &self.reaper));
        if let Some(reader) = self.reader.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = reader.join();
        }
    }

    /// The command and all that it started, as far as they still run.
    pub(super) fn descendants(&self) -> Vec<Pid> {
        reapers(&self.reaper).flat_map(|id| reaper::descendants(id).unwrap_or_default()).collect()
    }

    /// Keeps all their threads, and those that they start, to these cores. A refusal only costs time.
    pub fn run_on(&self, cores: &[usize]) {
        let (mut set, mut seen) = (CpuSet::new(), HashSet::new());
        cores.iter().for_each(|core| set.set(*core));
        // A thread may start another just before it is moved, so this goes on until a round has none to move.
        loop {
            let mut threads = self.threads();
            threads.retain(|id| seen.insert(*id) && sched_getaffinity(Some(*id)).is_ok_and(|own| own != set));
            if threads.iter().filter(|id| sched_setaffinity(Some(**id), &set).is_ok()).count() == 0 {
                return;
            }
        }
    }

    fn threads(&self) -> Vec<Pid> {
        let all = reapers(&self.reaper).chain(self.descendants());
        let listed = all.flat_map(|id| fs::read_dir(format!("/proc/{id}/task"))).flatten().flatten();
        listed.filter_map(|thread| Pid::from_raw(thread.file_name().to_str()?.parse().ok()?)).collect()
    }

    /// The end of what it has printed. It is complete after `stop`, or a `wait` that gave a code.
    pub fn output(&self) -> String {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(output.make_contiguous()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

fn reapers(handle: &Handle) -> impl Iterator<Item = Pid> {
    handle.pids().into_iter().filter_map(|id| Pid::from_raw(id as i32))
}

pub(super) fn end(reaper: &Handle) {
    signal(reaper, Signal::TERM);
    let _ = reaper.wait();
}

fn signal(reaper: &Handle, signal: Signal) {
    if let Ok(None) = reaper.try_wait() {
        for id in reapers(reaper) {
            let _ = kill_process(id, signal);
        }
    }
}

fn keep_tail(mut printed: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = printed.read(&mut chunk) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&chunk[..length]);
        let excess = tail.len().saturating_sub(OUTPUT_KEPT);
        tail.drain(..excess);
    }
}

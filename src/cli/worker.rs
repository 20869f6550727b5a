//! `parity worker`, which parity starts inside the sandbox.

use std::time::Duration;

use crate::model::report::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Verdict> {
    schedule_as_batch();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(crate::worker::serve())?;
    Ok(Verdict::Pass)
}

/// A browser's threads pass thousands of small messages to each other. Under this policy, which all that the worker
/// starts inherits, a thread that is woken lets the sender finish first.
fn schedule_as_batch() {
    /// Long enough for most of a browser's tasks. Linux before 6.12 keeps its own.
    const TIME_SLICE: Duration = Duration::from_millis(30);
    // SAFETY: plain calls about this thread. The settings are numbers, and say their own size.
    unsafe {
        let settings = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: libc::SCHED_BATCH as u32,
            sched_nice: rustix::process::getpriority_process(None).unwrap_or_default(),
            sched_runtime: TIME_SLICE.as_nanos() as u64,
            ..std::mem::zeroed()
        };
        // The user's own choice stays, and a refusal only costs time.
        if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
            libc::syscall(libc::SYS_sched_setattr, 0, &settings, 0);
        }
    }
}

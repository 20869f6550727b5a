//! `parity worker`, which parity starts inside the sandbox.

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
    // SAFETY: plain calls about this thread, with a valid pointer.
    unsafe {
        // The user's own choice stays, and a refusal only costs time.
        if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
            libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        }
    }
}

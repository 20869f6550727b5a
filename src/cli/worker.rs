//! `parity worker`, which parity starts inside the sandbox.

use crate::model::report::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Verdict> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(crate::worker::serve())?;
    Ok(Verdict::Pass)
}

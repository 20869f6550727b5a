//! `parity embed-webkit`: the browser that WebKitWebDriver starts for a worker.

use camino::Utf8PathBuf;

use crate::{browser::embedder, model::report::Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// WebKitGTK's shared library
    library: Utf8PathBuf,
    /// Where the worker listens
    socket: Utf8PathBuf,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    embedder::run(&args.library, &args.socket)?;
    Ok(Verdict::Pass)
}

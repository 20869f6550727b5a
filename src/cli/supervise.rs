use std::ffi::OsString;

use camino::Utf8PathBuf;

use crate::{model::report::Verdict, service};

const EXAMPLE: &str = "\
Example:
  parity supervise site --audit audit.json -- ./in-sandbox.sh parity comp finish";

/// Run a builder beside a capture service, and audit what it leaves
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// The builder's workspace, with parity.toml
    project: Utf8PathBuf,
    /// Where to write the audit, outside the project
    #[arg(long, value_name = "FILE")]
    audit: Utf8PathBuf,
    /// How long the builder may run
    #[arg(long, default_value = "4h", value_name = "TIME")]
    timeout: humantime::Duration,
    /// The builder's command, which starts in the project. Its sandbox is yours to provide
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    let audit = service::supervise(&args.project, &args.command, *args.timeout, &args.audit)?;
    Ok(super::audit::conclude(&audit))
}

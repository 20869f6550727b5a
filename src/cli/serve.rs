use std::io::Write;

use camino::Utf8PathBuf;

use crate::{
    config,
    model::report::Verdict,
    pipeline::comp::Gate,
    sandbox::Options,
    service::{self, Capability, Session},
};

/// Check comps for a builder whose sandbox can't start a browser
///
/// It needs PARITY_CAPTURE_CAPABILITY: 64 hex digits, which callers show as a bearer token.
/// `parity supervise` starts it, runs a builder beside it, and audits the result.
#[derive(clap::Args)]
pub struct Args {
    /// The folder with parity.toml. Its specs and pictures are frozen now
    project: Utf8PathBuf,
    /// Gets {"port": N} once the service listens on loopback
    ready_file: Utf8PathBuf,
    /// How long the service lives
    #[arg(long, default_value = "4h", value_name = "TIME")]
    life: humantime::Duration,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    let capability = Capability::from_environment()?;
    let gate = Gate::open(&args.project.join(config::FILE), None)?;
    gate.comps().iter().try_for_each(|comp| gate.spec(comp).map(drop))?;
    if gate.has_commands() {
        let note =
            "note: the service runs none of the config's commands, and serves `[build] output` as it stands";
        let _ = writeln!(anstream::stderr(), "{note}");
    }
    let browsers = gate.browsers(Options::default())?;
    let session = Session::new(gate, browsers);
    match service::serve(session, capability, &args.ready_file, *args.life)? {}
}

use camino::Utf8PathBuf;

use crate::{
    model::report::{RunKind, Verdict},
    pipeline::{
        options::{Candidate, Scope},
        verify::verify,
        workspace::Workspace,
    },
    report::DEFAULT_FOLDER,
};

/// Prove that the candidate is deterministic: capture it afresh, again and again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  parity verify --runs 10 --only 'checkout*'")]
pub struct Args {
    /// How often each scenario is captured; never less than twice. Three runs try every timing of frames
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    candidate: Candidate,
    #[command(flatten)]
    scope: Scope,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    out: Utf8PathBuf,
}

pub fn execute(Args { runs, candidate, scope, out }: Args) -> anyhow::Result<Verdict> {
    let open = || Workspace::open(&scope, &candidate, &crate::report::paths(&out));
    Workspace::report(RunKind::Verify, &out, open, |workspace, report| {
        verify(workspace, &candidate, runs, report)
    })
}

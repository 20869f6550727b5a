use std::io::Write;

use anyhow::Context;

use crate::{
    model::report::Verdict,
    service::{Audit, Client},
};

/// Have the capture service check the workspace's evidence and sources, and print its manifest
///
/// It asks the service that PARITY_CAPTURE_PORT and PARITY_CAPTURE_CAPABILITY name. Only an audit
/// that the host runs, through its own service's port, proves anything.
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Verdict> {
    let service = Client::from_environment()?.context(
        "there is no service to ask: set PARITY_CAPTURE_PORT and PARITY_CAPTURE_CAPABILITY, or use `parity supervise`",
    )?;
    let audit = service.audit()?;
    let _ = writeln!(anstream::stdout(), "{}", serde_json::to_string_pretty(&audit)?);
    Ok(conclude(&audit))
}

/// Tells the outcome on standard error. Anything but a pass is a failure.
pub(super) fn conclude(audit: &Audit) -> Verdict {
    let passed = audit.status == Verdict::Pass && audit.problems.is_empty();
    let mut errors = anstream::stderr();
    let _ = writeln!(errors, "The audit {}.", if passed { "passed" } else { "failed" });
    for problem in &audit.problems {
        let _ = writeln!(errors, "  {}", problem.replace(char::is_control, " "));
    }
    if passed { Verdict::Pass } else { Verdict::Fail }
}

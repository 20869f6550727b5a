//! `parity exec`: becomes another command, which finds the runtime's fonts and browsers.

use std::{ffi::OsString, os::unix::process::CommandExt, process::Command};

use anyhow::{Context, Result};

use crate::{model::report::Verdict, runtime::Runtime};

const EXAMPLES: &str = "\
Examples:
  parity exec -- npx playwright test
  parity exec -- sh -c '\"$PARITY_CHROMIUM\" --version'

The command is not sandboxed: it has your files, environment and network. Its exit code is parity's.";

/// Run a command, such as a Playwright suite, with the runtime's fonts and browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn execute(args: Args) -> Result<Verdict> {
    let (program, arguments) = (&args.command[0], &args.command[1..]);
    let error = Command::new(program).args(arguments).envs(Runtime::load()?.exec_environment()?).exec();
    Err(error).with_context(|| format!("can't run {}", program.display()))
}

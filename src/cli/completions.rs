//! `parity completions`.

use std::io::Write;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::model::report::Verdict;

const EXAMPLES: &str = "\
Examples:
  parity completions bash > ~/.local/share/bash-completion/completions/parity
  parity completions zsh > ~/.zfunc/_parity
  parity completions fish > ~/.config/fish/completions/parity.fish";

/// Print the script that completes parity's commands in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    // The generators offer hidden commands too, and panic if they can't write.
    let all = super::Cli::command();
    let mut shown = Command::new("parity")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .groups(all.get_groups())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut shown, "parity", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Verdict::Pass)
}

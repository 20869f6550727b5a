//! The command line: one file a command. Each returns a verdict, and an error is exit code 2.

mod accept;
mod audit;
mod cache;
mod comp;
mod completions;
mod diff;
mod doctor;
mod embed_webkit;
mod exec;
mod import;
mod init;
mod merge;
mod open;
mod pin;
mod proxy;
mod reap;
mod run;
mod schema;
mod serve;
mod supervise;
mod verify;
mod watch;
mod worker;

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::{log, model::report::Verdict};

const EXAMPLES: &str = "\
Examples:
  parity                          the working tree against the default branch
  parity --watch                  again whenever a file is saved
  parity --base v1.4.0            against a tag
  parity --base-build old/ --candidate-build new/
  parity --only 'checkout*' --profile phone

Exit codes: 0 pass, 1 fail, 2 error, 3 incomplete";

/// Tells you, exactly, whether a change altered what people see or can do
#[derive(Parser)]
#[command(name = "parity", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
    /// Log each step, turn and request to standard error; PARITY_LOG can name a part of that
    #[arg(long, short, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    Accept(accept::Args),
    Open(open::Args),
    Init(init::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Pin(pin::Args),
    Exec(exec::Args),
    Merge(merge::Args),
    Cache(cache::Args),
    Comp(comp::Args),
    Serve(serve::Args),
    Audit(audit::Args),
    Supervise(supervise::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Worker(worker::Args),
    #[command(hide = true)]
    Reap(reap::Args),
    #[command(hide = true)]
    Proxy(proxy::Args),
    #[command(hide = true)]
    Watch(watch::Args),
    #[command(hide = true)]
    EmbedWebkit(embed_webkit::Args),
}

pub fn main() -> ExitCode {
    keep_freed_memory();
    let cli = Cli::parse();
    let verdict = start_log(cli.verbose).and_then(|()| execute(cli.command.unwrap_or(Command::Run(cli.run))));
    let verdict = verdict.unwrap_or_else(|error| {
        // A closed pipe must not replace the exit code with a panic's.
        let _ = writeln!(anstream::stderr(), "error: {error:#}");
        Verdict::Error
    });
    ExitCode::from(verdict.exit_code())
}

/// By default the C library hands a decoded screenshot's memory back to the kernel, and has each page of the next one
/// faulted in. That takes longer than the decoding.
fn keep_freed_memory() {
    const MEBIBYTE: i32 = 1 << 20;
    // SAFETY: these only set two limits, before any other thread has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 * MEBIBYTE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 * MEBIBYTE);
    }
}

fn start_log(verbose: bool) -> Result<()> {
    let filter = env::var("PARITY_LOG").ok().filter(|filter| !filter.is_empty());
    let filter = filter.as_deref().or(verbose.then_some(log::VERBOSE));
    filter.map_or(Ok(()), |filter| log::start(filter, io::stderr))
}

fn execute(command: Command) -> Result<Verdict> {
    match command {
        Command::Run(args) => run::execute(args),
        Command::Verify(args) => verify::execute(args),
        Command::Diff(args) => diff::execute(args),
        Command::Accept(args) => accept::execute(args),
        Command::Open(args) => open::execute(args),
        Command::Init(args) => init::execute(args),
        Command::Import(args) => import::execute(args),
        Command::Doctor(args) => doctor::execute(args),
        Command::Pin(args) => pin::execute(args),
        Command::Exec(args) => exec::execute(args),
        Command::Merge(args) => merge::execute(args),
        Command::Cache(args) => cache::execute(args),
        Command::Comp(args) => comp::execute(args),
        Command::Serve(args) => serve::execute(args),
        Command::Audit(args) => audit::execute(args),
        Command::Supervise(args) => supervise::execute(args),
        Command::Schema(args) => schema::execute(args),
        Command::Completions(args) => completions::execute(args),
        Command::Worker(args) => worker::execute(args),
        Command::Proxy(args) => proxy::execute(args),
        Command::Reap(args) => reap::execute(args),
        Command::Watch(args) => watch::execute(args),
        Command::EmbedWebkit(args) => embed_webkit::execute(args),
    }
}

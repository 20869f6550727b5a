//! `parity watch`: the hidden command that runs `prepare` inside its cell, and notes what it depends on.

use std::{ffi::OsString, path::PathBuf};

use crate::{model::report::Verdict, sandbox::watch};

#[derive(clap::Args)]
pub struct Args {
    record: PathBuf,
    command: Vec<OsString>,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    std::process::exit(watch::run(&args.record, &args.command)?)
}

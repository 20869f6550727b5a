//! `parity reap`: the hidden command that stands between parity and each process that it starts.

use std::ffi::OsString;

use crate::{model::report::Verdict, sandbox::reaper};

#[derive(clap::Args)]
pub struct Args {
    parent: i32,
    program: OsString,
    args: Vec<OsString>,
}

pub fn execute(args: Args) -> anyhow::Result<Verdict> {
    std::process::exit(reaper::run(args.parent, &args.program, &args.args)?)
}

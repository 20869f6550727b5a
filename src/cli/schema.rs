//! `parity schema`.

use std::io::Write;

use crate::{config, model::report::Verdict};

const EXAMPLES: &str = "\
Examples:
  parity schema > parity.schema.json

An editor with TOML support completes and checks keys once parity.toml starts with this line:
  #:schema ./parity.schema.json";

/// Print the JSON Schema of parity.toml
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Verdict> {
    std::io::stdout().write_all(config::schema().as_bytes())?;
    Ok(Verdict::Pass)
}

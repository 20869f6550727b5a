//! `parity cache`: looking after the store, and publishing to a shared one.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use bytesize::ByteSize;

use crate::{
    model::report::Verdict,
    store::{Store, generate_keys, size_limit},
};

const EXAMPLES: &str = "\
Examples:
  parity cache                        what the cache holds
  parity cache collect --limit 1GiB   shrink it now
  parity cache keygen > keys.json     a key pair for a shared cache
  parity && parity cache push         on the protected branch, with PARITY_SIGNING_KEY set";

/// Show, check or shrink the cache, or publish to a shared one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show where the cache is and what it holds (the default)
    Size,
    /// Check every entry and remove the damaged ones; exits with 1 if there were any
    Verify,
    /// Remove what was used longest ago, until the cache fits; safe beside a running job
    #[command(visible_alias = "gc")]
    Collect {
        /// The size to shrink to, such as 500MB or 0 [default: PARITY_CACHE_LIMIT, or 5GiB]
        #[arg(long, value_name = "SIZE")]
        limit: Option<ByteSize>,
    },
    /// Print a new key pair: the secret for PARITY_SIGNING_KEY, the public for PARITY_TRUSTED_KEYS
    Keygen,
    /// Publish what this project's last run used or made for committed sources to PARITY_REMOTE
    Push {
        /// The config that the run was given, if it is in another folder
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        /// Also upload what the remote already has, to mend damage there
        #[arg(long)]
        force: bool,
    },
}

pub fn execute(args: Args) -> Result<Verdict> {
    let (lines, verdict) = match args.action.unwrap_or(Action::Size) {
        Action::Size => (size()?, Verdict::Pass),
        Action::Verify => verify()?,
        Action::Collect { limit } => (collect(limit)?, Verdict::Pass),
        Action::Keygen => (vec![serde_json::to_string(&generate_keys()?)?], Verdict::Pass),
        Action::Push { config, force } => (push(config, force)?, Verdict::Pass),
    };
    writeln!(anstream::stdout(), "{}", lines.join("\n"))?;
    Ok(verdict)
}

fn size() -> Result<Vec<String>> {
    let store = Store::open()?;
    let areas = store.usage_by_area();
    let total = ByteSize(areas.values().map(|usage| usage.bytes).sum());
    let mut lines = vec![format!("{}: {total} of {}", store.root().display(), ByteSize(size_limit()?))];
    for (area, usage) in areas {
        lines.push(format!("  {area:<10}{:>8}{:>12}", usage.entries, ByteSize(usage.bytes).to_string()));
    }
    Ok(lines)
}

fn verify() -> Result<(Vec<String>, Verdict)> {
    let verified = Store::open()?.verify()?;
    let mut lines: Vec<_> =
        verified.damaged.iter().map(|path| format!("removed {}", path.display())).collect();
    lines.push(format!("{} entries checked, {} damaged", verified.checked, verified.damaged.len()));
    Ok((lines, if verified.damaged.is_empty() { Verdict::Pass } else { Verdict::Fail }))
}

fn collect(limit: Option<ByteSize>) -> Result<Vec<String>> {
    let limit = limit.map_or_else(size_limit, |limit| Ok(limit.as_u64()))?;
    let store = Store::open()?;
    let removed = store.collect(limit)?;
    let left = store.usage().bytes;
    let freed = ByteSize(removed.bytes);
    let mut lines = vec![format!("removed {} entries, {freed}; {} left", removed.entries, ByteSize(left))];
    if left > limit {
        lines.push("the rest is in use by a running job".into());
    }
    Ok(lines)
}

fn push(config: Option<PathBuf>, force: bool) -> Result<Vec<String>> {
    // The nearest folder above a config that has had a run is the config's own.
    let pushed = Store::open()?.push(&config.unwrap_or_else(|| ".".into()), force)?;
    let mut lines = vec![format!(
        "published {} records to {}; uploaded {} blobs, {}",
        pushed.records,
        pushed.remote,
        pushed.blobs,
        ByteSize(pushed.bytes)
    )];
    if pushed.incomplete > 0 {
        lines.push(format!("left out {} records whose files are no longer in the cache", pushed.incomplete));
    } else if pushed.records == 0 {
        lines.push("only sandboxed work on committed sources is published, and the last run had none".into());
    }
    Ok(lines)
}

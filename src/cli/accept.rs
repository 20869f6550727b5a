//! `parity accept`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSetBuilder};

use super::open::last_report;
use crate::{
    compare::visible,
    model::report::{Check, RunKind, Status, Verdict},
    report::{self, Acceptances, counted},
};

const EXAMPLES: &str = "\
Examples:
  parity accept                       every difference in the last report
  parity accept --only 'checkout*'    those of some scenarios

Each is recorded in parity.accepted as an exact pair of digests, so any further change fails again.";

const MAX_LISTED: usize = 40;

/// Record the last run's differences as intended
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only the scenarios whose names match
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Only this profile
    #[arg(long, value_name = "NAME")]
    profile: Vec<String>,
    /// The report's folder [default: that of the last run here]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The run's config, beside which parity.accepted lies [default: parity.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<Verdict> {
    let report = report::read(&last_report(args.out.clone())?)?;
    match report.kind {
        RunKind::Compare => {
            ensure!(report.verdict != Verdict::Error, "the last run ended in an error: run `parity` again")
        }
        RunKind::Verify | RunKind::Diff | RunKind::Comp => {
            bail!("the last report is not one of `parity run`, and only its differences can be accepted")
        }
    }
    let selected = select(&args, &report.results)?;
    let (differences, others): (Vec<&Check>, Vec<_>) = selected
        .into_iter()
        .filter(|check| matches!(check.status, Status::Fail | Status::Unstable))
        .partition(|check| Acceptances::can_record(check));

    let folder = args.config.as_deref().and_then(Path::parent).filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    let mut acceptances = Acceptances::load(folder)?;
    let dropped = acceptances.drop_stale(&report);
    let recorded: Vec<_> = differences.into_iter().filter(|check| acceptances.record(check)).collect();
    let mut said = Vec::new();
    if dropped + recorded.len() == 0 {
        said.push("There is nothing new to accept.".into());
    } else {
        acceptances.save(folder)?;
        said.extend(listed(&recorded));
        let (recorded, dropped) = (counted(recorded.len(), "difference"), counted(dropped, "stale line"));
        said.push(format!("Accepted {recorded} and dropped {dropped}. Commit {}.", Acceptances::FILE));
    }
    if !others.is_empty() {
        said.push(format!("{} can't be accepted, and must be mended:", counted(others.len(), "result")));
        said.extend(listed(&others));
    }
    let _ = writeln!(anstream::stdout(), "{}", said.join("\n"));
    Ok(Verdict::Pass)
}

fn select<'a>(args: &Args, results: &'a [Check]) -> Result<Vec<&'a Check>> {
    let mut patterns = GlobSetBuilder::new();
    // A scenario's own name needn't be a valid pattern.
    for pattern in args.only.iter().filter(|name| results.iter().all(|check| check.scenario != **name)) {
        patterns.add(Glob::new(pattern).context("--only is not a valid pattern")?);
    }
    let patterns = patterns.build()?;
    let is_selected = |check: &&Check| {
        (args.only.is_empty() || args.only.contains(&check.scenario) || patterns.is_match(&check.scenario))
            && (args.profile.is_empty() || args.profile.contains(&check.profile))
    };
    let selected: Vec<_> = results.iter().filter(is_selected).collect();
    ensure!(!selected.is_empty(), "no result of the last report matches --only and --profile");
    Ok(selected)
}

fn listed(checks: &[&Check]) -> Vec<String> {
    let line =
        |check: &&Check| visible(&format!("  {} {}  {}", report::title(check), check.layer, check.reason));
    let rest = (checks.len() > MAX_LISTED).then(|| format!("  … and {} more", checks.len() - MAX_LISTED));
    checks.iter().take(MAX_LISTED).map(line).chain(rest).collect()
}

use std::{collections::BTreeMap, fs, io::Write};

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;

use crate::{
    comp::{
        evidence::{self, Evidence, Receipt},
        tighten::tighten,
    },
    config,
    model::{
        Digest,
        comp::{Comp, MAIN_VIEW},
        report::{Report, RunKind, SCHEMA, SideSummary, Verdict},
    },
    pipeline::comp::Gate,
    report, sandbox,
    service::Client,
};

const EXAMPLES: &str = "\
Examples:
  parity comp check                 every [[comp]] of parity.toml
  parity comp finish button         check one, and record the result
  parity comp crop home paper paper.png

With PARITY_CAPTURE_PORT and PARITY_CAPTURE_CAPABILITY set, a capture service does the checks.";

/// Check pages against approved pictures
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The config, whose folder is the project
    #[arg(long, global = true, value_name = "FILE", default_value = config::FILE)]
    config: Utf8PathBuf,
    /// The report's folder
    #[arg(long, global = true, value_name = "DIR", default_value = report::DEFAULT_FOLDER)]
    out: Utf8PathBuf,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Capture and score. It needs no git and no reference
    Check(Checking),
    /// Check afresh and record the result. A failure reopens the work
    Finish(Checking),
    /// Say whether each comp is finished, changed since, or missing. It captures and signs nothing
    Status {
        /// The comps [default: all]
        names: Vec<String>,
    },
    /// Lower the config's budgets to fit the scores
    Tighten(Checking),
    /// Cut a region out of the picture, as a PNG that is marked with its origin
    Crop {
        comp: String,
        region: String,
        /// The PNG to write
        file: Utf8PathBuf,
        /// The view that has the region
        #[arg(long, default_value = MAIN_VIEW)]
        view: String,
    },
}

#[derive(clap::Args)]
struct Checking {
    /// The comps [default: all]
    names: Vec<String>,
    #[command(flatten)]
    sandbox: sandbox::Options,
}

pub fn execute(args: Args) -> Result<Verdict> {
    match &args.action {
        Action::Check(checking) => args.reported(|gate| capture(gate, checking)),
        Action::Finish(checking) => args.reported(|gate| finish(gate, checking)),
        Action::Status { names } => status(&args.gate()?, names),
        Action::Tighten(checking) => args.tighten(checking),
        Action::Crop { comp, region, file, view } => {
            let gate = args.gate()?;
            let png = gate.spec(gate.comp(comp)?)?.spec.marked_crop(view, region)?;
            let created = fs::File::create_new(file).and_then(|mut file| file.write_all(&png));
            created.with_context(|| format!("can't create {file}"))?;
            say(&format!("Wrote {file}. A page may show it only in a region that is declared a texture."));
            Ok(Verdict::Pass)
        }
    }
}

impl Args {
    fn gate(&self) -> Result<Gate> {
        Gate::open(&self.config, Some(&self.out))
    }

    /// Leaves a report however the work ends, so that an earlier pass is never taken for this one's.
    fn reported(&self, work: impl FnOnce(&Gate) -> Result<Vec<Evidence>>) -> Result<Verdict> {
        let out = self.out.as_std_path();
        report::prepare(out)?;
        let side = |label: &str| SideSummary { label: label.into(), ..SideSummary::default() };
        let (reference, candidate) = (side("approved pictures"), side("working tree"));
        let mut report =
            Report { schema: SCHEMA, kind: RunKind::Comp, reference, candidate, ..Report::default() };
        let mut images = BTreeMap::new();
        let done = self.gate().and_then(|gate| {
            let all = work(&gate)?;
            report.partial = all.len() < gate.comps().len();
            for Evidence { receipt, checks, files } in all {
                report.runtime = receipt.runtime;
                report.work.captures_run += receipt.captures.len() as u32;
                report.results.extend(checks);
                images.extend(files.into_values().map(|bytes| (Digest::of(&bytes), bytes)));
            }
            Ok(())
        });
        report.error = done.as_ref().err().map(|error| format!("{error:#}"));
        report.verdict = report.judge();
        report::write(&mut report, &images, out)?;
        done?;
        report::print_summary(&report, out);
        Ok(report.verdict)
    }

    fn tighten(&self, checking: &Checking) -> Result<Verdict> {
        ensure!(
            Client::from_environment()?.is_none(),
            "the capture service has frozen the budgets, and a change would fail its audit: tighten them on the host"
        );
        let gate = self.gate()?;
        let checks: Vec<_> =
            capture(&gate, checking)?.into_iter().flat_map(|evidence| evidence.checks).collect();
        let tightened = tighten(str::from_utf8(gate.config())?, &checks)?;
        if tightened.changes.is_empty() {
            say("No budget can be lowered.");
        } else {
            ensure!(
                fs::read(&self.config)? == gate.config(),
                "{} changed meanwhile: run this again",
                self.config
            );
            fs::write(&self.config, tightened.text)
                .with_context(|| format!("can't write {}", self.config))?;
            tightened.changes.iter().for_each(|change| say(change));
        }
        // A budget is never raised, so what was over it still fails.
        self.reported(|gate| capture(gate, checking))
    }
}

fn selected<'a>(gate: &'a Gate, names: &[String]) -> Result<Vec<&'a Comp>> {
    names.iter().try_for_each(|name| gate.comp(name).map(drop))?;
    Ok(gate.comps().iter().filter(|comp| names.is_empty() || names.contains(&comp.name)).collect())
}

/// Checks the comps, by the service if there is one, and saves their evidence.
fn capture(gate: &Gate, checking: &Checking) -> Result<Vec<Evidence>> {
    let comps = selected(gate, &checking.names)?;
    let all = match Client::from_environment()? {
        Some(service) => comps.iter().map(|comp| service.check(gate, comp)).collect::<Result<_>>()?,
        None => {
            let specs = comps.iter().map(|comp| gate.spec(comp)).collect::<Result<_>>()?;
            gate.check(specs, &gate.browsers(checking.sandbox)?)?
        }
    };
    all.iter().try_for_each(|evidence| evidence.save(gate.project()))?;
    Ok(all)
}

fn finish(gate: &Gate, checking: &Checking) -> Result<Vec<Evidence>> {
    selected(gate, &checking.names)?
        .iter()
        .try_for_each(|comp| evidence::reopen(gate.project(), &comp.name))?;
    let all = capture(gate, checking)?;
    all.iter().try_for_each(|evidence| evidence.record_finish(gate.project()))?;
    Ok(all)
}

fn status(gate: &Gate, names: &[String]) -> Result<Verdict> {
    let mut verdict = Verdict::Pass;
    for comp in selected(gate, names)? {
        let unfinished = match Receipt::of_finish(gate.project(), &comp.name)? {
            Some(receipt) if receipt.comp == comp.name && receipt.verdict == Verdict::Pass => {
                let changed = gate.changed_since(&receipt)?;
                (!changed.is_empty()).then(|| format!("changed since ({})", changed.join(", ")))
            }
            Some(_) => {
                Some("missing (the last `parity comp finish` didn't pass, so the work is open)".into())
            }
            None => Some("missing (run `parity comp finish`)".into()),
        };
        say(&format!("{}: {}", comp.name, unfinished.as_deref().unwrap_or("finished")));
        if unfinished.is_some() {
            verdict = Verdict::Fail;
        }
    }
    Ok(verdict)
}

/// Names come from files and pages, and a closed pipe must not change the verdict.
fn say(line: &str) {
    let _ = writeln!(anstream::stdout(), "{}", line.replace(char::is_control, " "));
}

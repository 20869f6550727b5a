//! `parity run`: the reference against the candidate, from their sources to a full report.

use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    CANDIDATE, REFERENCE,
    comp::Comps,
    confirm::Comparer,
    fingerprint::Engines,
    options::{Base, Candidate, Part},
    reuse::Reuse,
    rig::Rig,
    selection::Selection,
    session::Session,
    sides, tally,
};
use crate::{model::report::Report, report::Acceptances};

#[derive(Clone, Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub base: Base,
    #[command(flatten)]
    pub candidate: Candidate,
    /// Capture both sides afresh
    #[arg(long)]
    pub no_cache: bool,
    /// Run one of N parts of the scenarios; `parity merge` joins their reports
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Use the seed that --save-seed wrote, so that all shards have the same
    #[arg(long, value_name = "DIR")]
    pub seed: Option<Utf8PathBuf>,
}

impl Run {
    pub fn compare(&self, session: &Session, report: &mut Report) -> Result<()> {
        let sides = sides::prepare(session, &self.base, &self.candidate, report)?;
        let acceptances = self.acceptances(session, &sides[CANDIDATE].draft)?;
        let rig = Rig::new(session, sides, self.seed.as_deref(), report)?;
        let selection = Selection::new(&rig, self.shard, report)?;
        let comps = Comps::load(&rig, &selection.comps, report)?;
        let engines = Engines::probe(&session.host, &selection.profiles, report)?;

        let reuse = [Reuse::new(&rig, REFERENCE)?, Reuse::new(&rig, CANDIDATE)?];
        let comparer = Comparer { rig: &rig, reuse, afresh: self.no_cache };
        let tasks = selection.tasks();
        if !self.no_cache {
            let runnable = tasks.iter().filter_map(|task| {
                Some(comparer.orders(task, engines.fingerprint(task.profile.profile.engine).ok()?))
            });
            session.store().prefetch(runnable.flatten().flatten().map(|order| order.key));
        }
        tally::each_task(session, &tasks, &engines, report, |task, fingerprint| {
            comparer.compare(task, fingerprint)
        })?;
        comps.check(&rig, report)?;
        report.results.extend(selection.dropped);
        tally::tidy(report);
        acceptances.apply(report);
        Ok(())
    }

    /// Builds and seeds, and writes the seed to a folder. With no `[seed]` the folder stays empty.
    pub fn save_seed(&self, session: &Session, folder: &Utf8Path) -> Result<()> {
        let report = &mut Report::default();
        let rig =
            Rig::new(session, sides::prepare(session, &self.base, &self.candidate, report)?, None, report)?;
        fs::create_dir_all(folder).with_context(|| format!("can't create {folder}"))?;
        rig.seeder().map_or(Ok(()), |seeder| seeder.save(&rig.seed, folder))
    }

    /// A commit is judged by what it accepts itself.
    fn acceptances(&self, session: &Session, candidate: &sides::Draft) -> Result<Acceptances> {
        if self.candidate.candidate.is_none() {
            return Acceptances::load(session.config_folder.as_ref());
        }
        let text = candidate.files(session).read(Acceptances::FILE)?;
        text.map_or_else(|| Ok(Acceptances::default()), |text| Acceptances::parse(&String::from_utf8(text)?))
    }
}

//! `parity run`: the reference against the candidate, from their sources to a full report.

use std::{fs, thread};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    both::both,
    comp::Comps,
    confirm::Comparer,
    explore::Explorer,
    fingerprint::Engines,
    not_found,
    options::{Base, Candidate, Part, Published},
    selection::Selection,
    sides, tally,
    testbed::Testbed,
    trail, unseen,
    workspace::Workspace,
};
use crate::{model::report::Report, model::side::Side, report::Acceptances};

#[derive(Clone, Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub base: Base,
    #[command(flatten)]
    pub candidate: Candidate,
    /// Capture both sides afresh
    #[arg(long)]
    pub no_cache: bool,
    /// Compare only the configured pages and scenarios, in their profiles
    #[arg(long)]
    pub no_explore: bool,
    /// Run one of N parts of the scenarios; `parity merge` joins their reports
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Use the seed that --save-seed wrote, so that all shards have the same
    #[arg(long, value_name = "DIR")]
    pub seed: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub published: Published,
}

impl Run {
    pub fn compare(&self, workspace: &Workspace, report: &mut Report) -> Result<()> {
        report.url.clone_from(&self.published.report_url);
        let sides = sides::prepare(workspace, &self.base, &self.candidate, report)?;
        let acceptances = self.acceptances(workspace, &sides[Side::Candidate].draft)?;
        let mut testbed = Testbed::new(workspace, sides, self.seed.as_deref(), report)?;
        let explores = !self.no_explore && testbed.plan.explore.enabled;
        if !explores {
            testbed.jobs.skip_surveys();
        }
        let selection = Selection::new(&testbed, self.shard, report)?;
        let comps = Comps::load(&testbed, &selection.comps, report)?;
        let (comparer, tasks) = (Comparer::new(&testbed, self.no_cache)?, selection.tasks());
        let (engines, mut runs) = thread::scope(|scope| {
            // Reading the changed files needs no browser, and what follows needs both.
            scope.spawn(|| comparer.pair().change());
            let (pool, of_comps) =
                (&testbed.pools[Side::Reference], selection.comps.iter().map(|comp| comp.engine));
            let engines = Engines::probe_for(pool, &selection.profiles, of_comps, &tasks, report)?;
            if workspace.host.session.is_some() {
                both(|side| {
                    testbed.pools[side].resume(side, &report.runtime.fingerprint)?;
                    tasks.iter().take(1).for_each(|task| testbed.pools[side].warm_up(&task.profile.profile));
                    Ok(())
                })?;
            }
            if !self.no_cache {
                let runnable = tasks.iter().filter_map(|task| {
                    Some(comparer.orders(task, engines.fingerprint(task.profile.profile.engine).ok()?))
                });
                workspace.store().prefetch(runnable.flatten().flatten().map(|order| order.key));
            }
            comparer.compare_all(&tasks, &engines, report).map(|runs| (engines, runs))
        })?;
        trail::attach(&testbed, &tasks, &runs, report)?;
        not_found::point_out(&testbed, &tasks, &runs, report)?;
        if explores {
            let explorer =
                Explorer { testbed: &testbed, comparer: &comparer, engines: &engines, selection: &selection };
            runs.extend(explorer.explore(&tasks, &runs, report)?);
        }
        let cache = (!self.no_cache).then(|| comparer.pair().side(Side::Candidate));
        runs.extend(comps.check(&testbed, &engines, cache, report)?);
        unseen::report(comparer.pair(), &testbed.plan, &tasks, &runs, report);
        report.results.extend(selection.dropped);
        tally::tidy(report);
        acceptances.apply(report);
        Ok(())
    }

    /// Builds and seeds, and writes the seed to a folder. With no `[seed]` the folder stays empty.
    pub fn save_seed(&self, workspace: &Workspace, folder: &Utf8Path) -> Result<()> {
        let report = &mut Report::default();
        let testbed = Testbed::new(
            workspace,
            sides::prepare(workspace, &self.base, &self.candidate, report)?,
            None,
            report,
        )?;
        fs::create_dir_all(folder).with_context(|| format!("can't create {folder}"))?;
        testbed.seeder().map_or(Ok(()), |seeder| seeder.save(&testbed.seed, folder))
    }

    /// A commit is judged by what it accepts itself.
    fn acceptances(&self, workspace: &Workspace, candidate: &sides::Draft) -> Result<Acceptances> {
        if self.candidate.candidate.is_none() {
            return Acceptances::load(workspace.config_folder.as_ref());
        }
        let text = candidate.files(workspace).read(Acceptances::FILE)?;
        text.map_or_else(|| Ok(Acceptances::default()), |text| Acceptances::parse(&String::from_utf8(text)?))
    }
}

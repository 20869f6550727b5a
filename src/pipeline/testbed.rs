//! Two built sides made ready to capture: seeded, with their workers and all that a job names.

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::{
    CAPTURE_CODE, base_path,
    jobs::JobMaker,
    migration::Migrator,
    pins,
    pool::{App, NoEngine, Pool, not_run},
    seed::{Checks, Seed, Seeder},
    sides::BuiltSide,
    workspace::Workspace,
};
use crate::{
    config,
    model::{
        Digest,
        footprint::Exchange,
        job::{Inspect, Job},
        outcome::Outcome,
        plan::Plan,
        report::Report,
        side::Side,
        step::{Action, Step},
        tree::Tree,
    },
    store::{Key, Output, Stage},
};

pub struct Testbed<'a> {
    pub workspace: &'a Workspace,
    pub sides: [BuiltSide; 2],
    /// The candidate's plan, with the seed's values filled in.
    pub plan: Plan,
    pub pools: [Pool<'a>; 2],
    pub jobs: JobMaker,
    pub(super) seed: Seed,
    /// The candidate's files that the seed and helper commands run in, if any do.
    checks: Option<Checks>,
    /// The plan and the checks hold nothing that is not in some commit.
    committed_plan: bool,
}

impl<'a> Testbed<'a> {
    /// Seeds the reference, unless `saved_seed` names a folder that `--save-seed` wrote.
    /// To work on one side alone, give it twice.
    pub fn new(
        workspace: &'a Workspace,
        sides: [BuiltSide; 2],
        saved_seed: Option<&Utf8Path>,
        report: &mut Report,
    ) -> Result<Self> {
        let mut testbed = Self::without_pins(workspace, sides, saved_seed, report)?;
        let source = testbed.sides[Side::Candidate].draft.files(workspace);
        let pins = pins::load(&*source, &workspace.config_folder, |bytes| workspace.store().put(bytes))?;
        drop(source);
        testbed.jobs.set_pins(pins);
        Ok(testbed)
    }

    /// For `parity pin`, which must work when the locked files are lost.
    pub fn without_pins(
        workspace: &'a Workspace,
        mut sides: [BuiltSide; 2],
        saved_seed: Option<&Utf8Path>,
        report: &mut Report,
    ) -> Result<Self> {
        base_path::settle(workspace, &mut sides, report)?;
        let [old, new] = sides.each_ref().map(|side| &side.draft);
        let narrow = |tree: &Tree| match new.plan.seed.as_ref().and_then(|seed| seed.inputs.as_ref()) {
            Some(inputs) => tree.select(inputs),
            None => Ok(tree.clone()),
        };
        let has_helpers = new.plan.scenarios.iter().any(|scenario| runs_helpers(&scenario.steps));
        let checks = match (has_checks(&new.plan), new.prebuilt) {
            (false, _) => None,
            (true, false) => Some(narrow(&new.source.tree)?),
            (true, true) => Some(narrow(&workspace.sources()?.working_tree()?.tree)?),
        };
        let as_in_reference =
            old.plan == new.plan && (checks.is_none() || checks == Some(narrow(&old.source.tree)?));
        let committed_plan = new.source.committed || (old.source.committed && as_in_reference);

        let checks = checks.map(|named| Checks::new(workspace, &new.plan, &named)).transpose()?;
        let publish = committed_plan && old.source.committed && workspace.host.sandbox.isolated();
        let seed = match (seeder(workspace, &sides, checks.as_ref()), saved_seed) {
            (None, _) => Seed::default(),
            (Some(seeder), Some(folder)) => seeder.load(folder)?,
            (Some(seeder), None) => seeder.find_or_run(publish, &mut report.work)?,
        };
        report.seed = new.plan.seed.is_some().then(|| seed.digest());
        workspace.conceal(&new.plan, &seed.exports);
        let plan = config::resolve(&new.plan, &seed.exports)?;

        let scenarios = plan.scenarios.iter().chain([&plan.shared]);
        let jobs = JobMaker::new(&plan, scenarios, &*new.files(workspace), workspace.store())?;

        let migrator = Migrator { workspace, now: config::now(&plan), publish };
        let [old_data, new_data] = migrator.data_of_sides(&sides, report.seed.map(|_| seed.data.clone()))?;
        let [old, new] = &sides;
        let apps = [(old, old_data), (new, new_data)].map(|(side, data)| App {
            data,
            checks: checks.as_ref().filter(|_| has_helpers).map(|checks| checks.files.clone()),
            ..side.app.clone()
        });
        let pools = Pool::of_sides(&workspace.host, apps);
        Ok(Self { workspace, sides, plan, pools, jobs, seed, checks, committed_plan })
    }

    pub(super) fn seeder(&self) -> Option<Seeder<'_>> {
        seeder(self.workspace, &self.sides, self.checks.as_ref())
    }

    /// Runs a job afresh on one side.
    pub fn capture(&self, side: Side, job: &Job) -> Result<Result<Outcome, NoEngine>> {
        let label = &self.sides[side].draft.source.label;
        self.pools[side].capture(job).with_context(|| format!("the {}, {label}, failed", side))
    }

    /// What a job that is compared with nothing tells of one side, found once for each build. `None` if its engine
    /// can't start.
    pub(super) fn find_out<T: Output>(
        &self,
        subject: &str,
        side: Side,
        job: Job,
        read: impl FnOnce(Outcome) -> Result<T>,
    ) -> Result<Option<T>> {
        let (store, app) = (self.workspace.store(), self.pools[side].app());
        let job = Job { skips_coverage: true, ..job };
        let key = Key::new(Stage::Capture, format!("{side} {subject}"))
            .publish(self.may_publish(side, &job))
            .with("subject", &subject)
            .with("job", &job)
            .with("build", &(app.build.digest(), app.root.digest(), self.seed.digest()))
            .with("serve recipe", &app.serve)
            .with("parity's capture code", &CAPTURE_CODE);
        if let Some(known) = store.find(&key, |_| true) {
            return Ok(Some(known));
        }
        self.workspace.explain(&format!("reading the {side}'s {subject}"), || store.explain(&key));
        let Ok(outcome) = self.capture(side, &job)? else { return Ok(None) };
        let is_whole = outcome.stop.is_none();
        let found = read(outcome)?;
        if is_whole {
            store.save(&key, &found)?;
        }
        Ok(Some(found))
    }

    /// Puts requests that a job once made to one side's server. Gives the exchanges for as long as they go alike.
    pub(super) fn replay(&self, side: Side, job: &Job, requests: &[Exchange]) -> Result<Vec<Exchange>> {
        let label = &self.sides[side].draft.source.label;
        self.pools[side].replay(job, requests).with_context(|| format!("the {side}, {label}, failed"))
    }

    /// Runs a job once more. An engine that fails now must not excuse what it has already shown.
    pub(super) fn recapture(&self, side: Side, job: &Job, inspect: &[Inspect]) -> Result<Outcome> {
        let job = Job { inspect: inspect.to_vec(), ..job.repeated() };
        let answer = self.capture(side, &job)?;
        Ok(answer.unwrap_or_else(|NoEngine(reason)| not_run(reason, String::new())))
    }

    /// Whether all that this job's outcome rests on is committed, so that others may have it.
    pub(super) fn may_publish(&self, side: Side, job: &Job) -> bool {
        let source = |side: Side| &self.sides[side].draft.source;
        let as_in_reference =
            |(path, digest): (&String, &Digest)| source(Side::Reference).tree.file(path) == Some(*digest);
        self.workspace.host.sandbox.isolated()
            && self.committed_plan
            && source(side).committed
            && (self.pools[side].app().data.is_none() || source(Side::Reference).committed)
            && (source(Side::Candidate).committed || job.files.iter().all(as_in_reference))
    }
}

fn seeder<'a>(
    workspace: &'a Workspace,
    sides: &'a [BuiltSide; 2],
    checks: Option<&'a Checks>,
) -> Option<Seeder<'a>> {
    let plan = &sides[Side::Candidate].draft.plan;
    Some(Seeder {
        workspace,
        reference: &sides[Side::Reference],
        plan,
        recipe: plan.seed.as_ref()?,
        checks: checks?,
    })
}

/// Whether a seed or a helper runs in the candidate's files.
pub(super) fn has_checks(plan: &Plan) -> bool {
    plan.seed.is_some() || plan.scenarios.iter().any(|scenario| runs_helpers(&scenario.steps))
}

pub(super) fn runs_helpers(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step.action, Action::Run { .. }))
}

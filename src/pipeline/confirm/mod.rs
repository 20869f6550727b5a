//! Takes each scenario in each profile through both sides: reuse, capture, confirm, explain, keep.
//!
//! This file and the two rounds do the work. Each choice on the way is made in `decide` or `changes`.

mod changes;
mod decide;
mod first_round;
mod second_round;
mod spare_jobs;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
};

use anyhow::Result;

pub use self::changes::{Changes, changes_in};
use self::{
    decide::{First, Origin, Storage},
    second_round::SecondCapture,
    spare_jobs::SpareJobs,
};
use super::{
    anchors::Anchors,
    evidence::{self, Explained},
    fingerprint::Engines,
    judge::{Builds, Case, Round, broken, notes},
    origins,
    reuse::{BuildPair, Record},
    selection::Task,
    tally,
    testbed::Testbed,
};
use crate::{
    model::{
        Digest,
        job::{Inspect, Job},
        outcome::Outcome,
        report::{Check, Report, Status},
        side::Side,
    },
    store::{Key, Output, Stage},
};

pub struct Comparer<'a> {
    testbed: &'a Testbed<'a>,
    pair: BuildPair<'a>,
    builds: Builds,
    anchors: Anchors<'a>,
    /// Take no outcome from the cache.
    afresh: bool,
    /// The changes that some capture of this run has shown twice.
    confirmed: Mutex<Changes>,
    spare_jobs: SpareJobs,
}

/// One side's part in a task.
pub struct Order {
    job: Job,
    pub key: Key,
}

/// A task after its first round.
struct Trial<'a> {
    task: &'a Task<'a>,
    orders: [Option<Order>; 2],
    firsts: [Option<First>; 2],
    results: Vec<Check>,
    explained: Explained,
    /// Where to keep the causes of its changed pixels, if they are not known yet.
    unexplained: Option<Key>,
    inspections: [Vec<Inspect>; 2],
    /// Which sides have yet to show their part in a failure twice.
    doubted: [bool; 2],
    /// What `changes_in` gives for its results.
    changes: Option<Changes>,
    seconds: [SecondCapture; 2],
}

/// Each side's job in a task, with its first outcome. A side that lacks the scenario or the engine has none.
pub type Runs = [Option<(Job, Outcome)>; 2];

impl Trial<'_> {
    fn runs(&self) -> Runs {
        Side::BOTH.map(|side| {
            Some((
                self.orders[side].as_ref()?.job.clone(),
                self.firsts[side].as_ref()?.record.outcome.clone(),
            ))
        })
    }
}

impl<'a> Comparer<'a> {
    pub fn new(testbed: &'a Testbed, afresh: bool) -> Result<Self> {
        let builds = Builds::new(testbed.sides.each_ref().map(|side| &side.app.build), &testbed.plan.serve)?;
        let anchors = Anchors::new(testbed.pools.each_ref().map(|pool| pool.app()));
        let pair = BuildPair::new(testbed)?;
        let spare_jobs = SpareJobs::new(testbed.workspace.host.jobs());
        Ok(Self { testbed, pair, builds, anchors, afresh, confirmed: Mutex::default(), spare_jobs })
    }

    pub fn pair(&self) -> &BuildPair<'a> {
        &self.pair
    }

    fn confirmed(&self) -> MutexGuard<'_, Changes> {
        self.confirmed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn orders(&self, task: &Task, fingerprint: Digest) -> [Option<Order>; 2] {
        let (mut jobs, name) = (task.jobs(self.testbed), task.name());
        Side::BOTH.map(|side| {
            let job = jobs[side].take()?;
            Some(Order { key: self.pair.side(side).key(&name, &job, fingerprint), job })
        })
    }

    /// Compares every task, and adds its results to the report. Gives what each side did in each task.
    pub fn compare_all(&self, tasks: &[Task], engines: &Engines, report: &mut Report) -> Result<Vec<Runs>> {
        let runs = Vec::from_iter(tasks.iter().map(|_| OnceLock::new()));
        // By task. Only those that fail are kept.
        let trials = Vec::from_iter(tasks.iter().map(|_| OnceLock::new()));
        let failing = || trials.iter().filter_map(OnceLock::get);
        let confirmed = self.confirmed().clone();
        thread::scope(|scope| {
            self.spare_jobs.set_tasks(tasks.len());
            let judged =
                tally::each_task(self.testbed.workspace, tasks, engines, report, |task, fingerprint| {
                    let (part, trial) = self.first_trial(task, fingerprint)?;
                    let index = tasks.element_offset(task).expect("it is one of the tasks");
                    runs[index].get_or_init(|| trial.runs());
                    if part.results.iter().any(|check| check.status == Status::Fail) {
                        trials[index].get_or_init(|| trial);
                    }
                    self.spare_jobs.end_task();
                    if let Some(lent) = self.spare_jobs.lend() {
                        scope.spawn(|| self.confirm_ahead(lent, failing, &confirmed));
                    }
                    Ok(part)
                });
            self.spare_jobs.set_tasks(0);
            judged.and_then(|()| self.second_round(failing(), report))
        })?;
        let failed = BTreeSet::from_iter(failing().map(|trial| trial.task.name()));
        let runs = Vec::from_iter(runs.into_iter().map(|runs| runs.into_inner().unwrap_or_default()));
        for (task, runs) in tasks.iter().zip(&runs).filter(|(task, _)| failed.contains(&task.name())) {
            let results = report.results.iter_mut().filter(|check| is_of(task, check));
            origins::locate(&self.pair, runs, results);
        }
        Ok(runs)
    }

    /// Judges the task by one outcome of each side. The error is a `NoEngine` if its engine would not start.
    fn first_trial<'t>(&self, task: &'t Task, fingerprint: Digest) -> Result<(Report, Trial<'t>)> {
        let (case, orders, store) =
            (task.case(), self.orders(task, fingerprint), self.testbed.workspace.store());
        let mut part = Report::default();
        let mut firsts = self.first_round(&task.name(), &orders)?;
        for First { record, origin } in firsts.iter().flatten() {
            match origin {
                Origin::Captured => part.work.captures_run += count_captures(&record.outcome),
                Origin::Cache | Origin::OtherSide | Origin::Carried => {
                    part.work.captures_cached += count_captures(&record.outcome)
                }
            }
        }
        let same_inputs = self.has_same_inputs(&orders, firsts[Side::Reference].as_ref());
        let is_noisy = same_inputs && decide::share_reference(&mut firsts);
        part.warnings.extend(is_noisy.then(|| {
            format!(
                "{} differs from itself. Nothing that it uses changed; `parity verify` shows the noise",
                task.name()
            )
        }));
        let storage = |first: &Option<First>| match first {
            Some(_) if is_noisy => Storage::Withdraw,
            Some(first) => decide::storage(first, None),
            None => Storage::Leave,
        };
        self.keep(&orders, &firsts, firsts.each_ref().map(storage))?;

        let round = round_of(&firsts);
        part.results = case.judge(round);
        notes::add(&mut part, case, round);
        part.gaps.extend(broken::gaps(case, round, &self.builds, same_inputs));

        let explanation_key = self.explanation_key(task, &orders, &firsts);
        let known =
            explanation_key.as_ref().filter(|_| !self.afresh).and_then(|key| store.find(key, |_| true));
        let unexplained = explanation_key.filter(|_| known.is_none());
        let explained: Explained = known.map_or_else(|| Explained::new(store, round), Ok)?;
        self.anchors.revise(store, &mut part.results, round)?;
        evidence::attach(store, &mut part.results, round, &explained)?;
        let inspections = if unexplained.is_some() { explained.inspections() } else { Default::default() };
        let doubted = Side::BOTH.map(|side| {
            let has_areas = !inspections[side].is_empty();
            firsts[side]
                .as_ref()
                .is_some_and(|first| decide::needs_second_capture(side, first, &part.results, has_areas))
        });
        let (results, changes, seconds) =
            (part.results.clone(), changes_in(&part.results), Default::default());
        let trial = Trial {
            task,
            orders,
            firsts,
            results,
            explained,
            unexplained,
            inspections,
            doubted,
            changes,
            seconds,
        };
        Ok((part, trial))
    }

    /// There is a key only where both sides took a capture and its pixels differ.
    fn explanation_key(
        &self,
        task: &Task,
        orders: &[Option<Order>; 2],
        firsts: &[Option<First>; 2],
    ) -> Option<Key> {
        let orders = [orders[Side::Reference].as_ref()?, orders[Side::Candidate].as_ref()?];
        let records = [&firsts[Side::Reference].as_ref()?.record, &firsts[Side::Candidate].as_ref()?.record];
        let [old, new] = records.map(|record| &record.outcome);
        let mut pairs =
            old.captures.iter().filter_map(|capture| Some((capture, new.capture(&capture.name)?)));
        pairs.any(|(old, new)| old.pixels_digest() != new.pixels_digest()).then(|| {
            Key::new(Stage::Capture, format!("explanation of {}", task.name()))
                .publish(Side::BOTH.iter().all(|&side| self.testbed.may_publish(side, &orders[side].job)))
                .with("jobs", &orders.map(|order| order.key.digest()))
                .with("files", &records.map(Record::variant))
                .with("captures", &[&old.captures, &new.captures])
                .with("parity's comparing code", &env!("PARITY_COMPARE_CODE"))
        })
    }

    /// The two sides may share a record, so what is withdrawn goes last.
    fn keep(
        &self,
        orders: &[Option<Order>; 2],
        firsts: &[Option<First>; 2],
        storage: [Storage; 2],
    ) -> Result<()> {
        let mut withdrawn = Vec::new();
        for (side, first) in Side::BOTH.into_iter().zip(firsts) {
            let (Some(Order { key, .. }), Some(First { record, .. })) = (&orders[side], first) else {
                continue;
            };
            match storage[side] {
                Storage::Leave => {}
                Storage::Save { confirmed } => {
                    self.testbed.workspace.store().save(key, &Record { confirmed, ..record.clone() })?
                }
                Storage::Withdraw => withdrawn.push((side, key, record)),
            }
        }
        withdrawn.iter().try_for_each(|(side, key, record)| self.pair.side(*side).withdraw(key, record))
    }
}

fn round_of(firsts: &[Option<First>; 2]) -> Round<'_> {
    firsts.each_ref().map(|first| Some(&first.as_ref()?.record.outcome))
}

fn is_of(task: &Task, check: &Check) -> bool {
    let Case { scenario, profile } = task.case();
    check.scenario == scenario.name && check.profile == profile.name
}

/// How many captures an outcome counts as. A journey that takes none is work all the same.
pub fn count_captures(outcome: &Outcome) -> u32 {
    outcome.captures.len().max(1) as u32
}

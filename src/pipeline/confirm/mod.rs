//! Takes one scenario in one profile through both sides: reuse, capture, confirm, explain, keep.
//!
//! This file does the work. Each choice on the way is made in `decide`.

mod decide;
#[cfg(test)]
mod tests;

use anyhow::Result;

use self::decide::{First, Origin, Storage};
use super::{
    both::both,
    evidence::{self, Explained},
    judge::{Builds, Case, Round, broken, notes, steadiness},
    reuse::{Record, Reuse},
    selection::Task,
    testbed::Testbed,
    unstable::{self, Take},
};
use crate::{
    model::{Digest, job::Job, outcome::Outcome, report::Report, side::Side},
    store::{Key, Output, Stage},
};

pub struct Comparer<'a> {
    testbed: &'a Testbed<'a>,
    reuse: [Reuse<'a>; 2],
    builds: Builds,
    /// Take no outcome from the cache.
    afresh: bool,
}

/// One side's part in a task.
pub struct Order {
    job: Job,
    pub key: Key,
}

impl<'a> Comparer<'a> {
    pub fn new(testbed: &'a Testbed, afresh: bool) -> Result<Self> {
        let reuse = [Reuse::new(testbed, Side::Reference)?, Reuse::new(testbed, Side::Candidate)?];
        let builds = Builds::new(testbed.sides.each_ref().map(|side| &side.app.build), &testbed.plan.serve)?;
        Ok(Self { testbed, reuse, builds, afresh })
    }

    pub fn reuse(&self, side: Side) -> &Reuse<'a> {
        &self.reuse[side]
    }

    pub fn orders(&self, task: &Task, fingerprint: Digest) -> [Option<Order>; 2] {
        let (mut jobs, name) = (task.jobs(self.testbed), task.name());
        Side::BOTH.map(|side| {
            let job = jobs[side].take()?;
            Some(Order { key: self.reuse[side].key(&name, &job, fingerprint), job })
        })
    }

    /// The task's part of the report. The error is a `NoEngine` if its engine would not start.
    pub fn compare(&self, task: &Task, fingerprint: Digest) -> Result<Report> {
        let (case, orders, store) =
            (task.case(), self.orders(task, fingerprint), self.testbed.workspace.store());
        let mut part = Report::default();
        let mut firsts = self.first_round(&task.name(), &orders)?;
        for First { record, origin } in firsts.iter().flatten() {
            match origin {
                Origin::Captured => part.work.captures_run += count_captures(&record.outcome),
                Origin::Cache | Origin::OtherSide => {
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

        let round = firsts.each_ref().map(|first| Some(&first.as_ref()?.record.outcome));
        part.results = case.judge(round);
        notes::add(&mut part, case, round);
        part.gaps.extend(broken::gaps(case, round, &self.builds, same_inputs));

        let explanation_key = self.explanation_key(task, &orders, &firsts);
        let known =
            explanation_key.as_ref().filter(|_| !self.afresh).and_then(|key| store.find(key, |_| true));
        let is_new = known.is_none();
        let mut explained: Explained = known.map_or_else(|| Explained::new(store, round), Ok)?;
        let inspections = if is_new { explained.inspections() } else { Default::default() };

        let seconds = both(|side| {
            let (Some(order), Some(first)) = (&orders[side], &firsts[side]) else { return Ok(None) };
            let wanted =
                decide::needs_second_capture(side, first, &part.results, !inspections[side].is_empty());
            wanted.then(|| self.testbed.recapture(side, &order.job, &inspections[side])).transpose()
        })?;
        part.work.confirmations += seconds.iter().flatten().map(count_captures).sum::<u32>();
        let again = Side::BOTH.map(|side| seconds[side].as_ref().or(round[side]));
        let storage = Side::BOTH.map(|side| match &firsts[side] {
            Some(_) if is_noisy => Storage::Withdraw,
            Some(first) => decide::storage(first, seconds[side].as_ref()),
            None => Storage::Leave,
        });

        if is_new {
            explained.name_causes(again);
        }
        evidence::attach(store, &mut part.results, round, &explained)?;
        if storage.contains(&Storage::Withdraw) {
            self.unsettle(case, &orders, [round, again], &mut part)?;
        } else if let Some(key) = explanation_key.filter(|_| is_new) {
            store.save(&key, &explained)?;
        }
        self.keep(&orders, firsts, storage)?;
        Ok(part)
    }

    fn first_round(&self, task: &str, orders: &[Option<Order>; 2]) -> Result<[Option<First>; 2]> {
        if self.afresh || !have_one_key(orders) {
            return both(|side| self.obtain(task, side, orders, None));
        }
        let reference = self.obtain(task, Side::Reference, orders, None)?;
        let candidate = self.obtain(task, Side::Candidate, orders, reference.as_ref())?;
        Ok([reference, candidate])
    }

    fn obtain(
        &self,
        task: &str,
        side: Side,
        orders: &[Option<Order>; 2],
        reference: Option<&First>,
    ) -> Result<Option<First>> {
        let (Some(Order { job, key }), reuse) = (&orders[side], &self.reuse[side]) else { return Ok(None) };
        let unconfirmed =
            |outcome, origin| Some(First { record: Record { outcome, confirmed: false }, origin });
        if !self.afresh
            && let Some(record) = reuse.find(key)
        {
            return Ok(Some(First { record, origin: Origin::Cache }));
        }
        let outcome = reference.map(|first| &first.record.outcome);
        if self.has_same_inputs(orders, reference) {
            return Ok(outcome.and_then(|outcome| unconfirmed(outcome.clone(), Origin::OtherSide)));
        }
        self.testbed.workspace.explain(&format!("capturing {task} on the {side}"), || {
            let changed = outcome.and_then(|outcome| reuse.change_from(outcome));
            if self.afresh { "--no-cache".into() } else { changed.unwrap_or_else(|| reuse.why_missing(key)) }
        });
        Ok(unconfirmed(self.testbed.capture(side, job)??, Origin::Captured))
    }

    fn has_same_inputs(&self, orders: &[Option<Order>; 2], reference: Option<&First>) -> bool {
        let files = self.reuse[Side::Candidate].files();
        have_one_key(orders) && reference.is_some_and(|first| decide::holds_for(&first.record.outcome, files))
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

    fn unsettle(
        &self,
        case: Case,
        orders: &[Option<Order>; 2],
        rounds: [Round; 2],
        part: &mut Report,
    ) -> Result<()> {
        for (index, side) in steadiness::reconcile(&mut part.results, case.judge(rounds[1])) {
            let (Some(order), [Some(first), Some(second)]) = (&orders[side], rounds.map(|round| round[side]))
            else {
                continue;
            };
            let takes = [first, second].map(|outcome| Take { side, job: &order.job, outcome });
            unstable::explain(self.testbed, side, takes, &mut part.results[index])?;
        }
        Ok(())
    }

    /// The two sides may share a record, so what is withdrawn goes last.
    fn keep(
        &self,
        orders: &[Option<Order>; 2],
        firsts: [Option<First>; 2],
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
                    self.testbed.workspace.store().save(key, &Record { confirmed, ..record })?
                }
                Storage::Withdraw => withdrawn.push((side, key, record)),
            }
        }
        withdrawn.iter().try_for_each(|(side, key, record)| self.reuse[*side].withdraw(key, record))
    }
}

fn have_one_key(orders: &[Option<Order>; 2]) -> bool {
    matches!(orders, [Some(reference), Some(candidate)] if reference.key.digest() == candidate.key.digest())
}

/// How many captures an outcome counts as. A journey that takes none is work all the same.
pub fn count_captures(outcome: &Outcome) -> u32 {
    outcome.captures.len().max(1) as u32
}

//! Takes one scenario in one profile through both sides: reuse, capture, confirm, explain, keep.

use anyhow::Result;

use super::{
    both::both,
    evidence::{self, Explained},
    judge::{Case, Round, notes, steadiness},
    reuse::{Record, Reuse},
    selection::Task,
    testbed::Testbed,
    unstable::{self, Take},
};
use crate::{
    model::{
        Digest,
        job::Job,
        outcome::{Outcome, StopKind},
        report::Report,
        side::Side,
    },
    store::{Key, Output, Stage},
};

pub struct Comparer<'a> {
    pub testbed: &'a Testbed<'a>,
    pub reuse: [Reuse<'a>; 2],
    /// Take no outcome from the cache, nor from the other side.
    pub afresh: bool,
}

/// One side's part in a task.
pub struct Order {
    job: Job,
    pub key: Key,
}

/// One side's first outcome.
struct First {
    record: Record,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Captured,
    Cache,
    OtherSide,
}

impl Comparer<'_> {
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
        let firsts = self.first_round(&task.name(), &orders)?;
        let round = firsts.each_ref().map(|first| Some(&first.as_ref()?.record.outcome));
        let mut part = Report { results: case.judge(round), ..Report::default() };
        notes::add(&mut part, case, round);
        for First { record, origin } in firsts.iter().flatten() {
            match origin {
                Origin::Captured => part.work.captures_run += size(&record.outcome),
                Origin::Cache | Origin::OtherSide => part.work.captures_cached += size(&record.outcome),
            }
        }

        let explanation_key = self.explanation_key(task, &orders, &firsts);
        let known =
            explanation_key.as_ref().filter(|_| !self.afresh).and_then(|key| store.find(key, |_| true));
        let is_new = known.is_none();
        let mut explained: Explained = known.map_or_else(|| Explained::new(store, round), Ok)?;
        let inspections = if is_new { explained.inspections() } else { Default::default() };

        let contradicted = self.contradicts_itself(&orders, round);
        let seconds = both(|side| {
            let (Some(order), Some(first)) = (&orders[side], &firsts[side]) else { return Ok(None) };
            let doubted = part.results.iter().any(|check| steadiness::doubts(check, side));
            let wanted =
                doubted && !contradicted && !(first.record.confirmed && inspections[side].is_empty());
            wanted.then(|| self.testbed.recapture(side, &order.job, &inspections[side])).transpose()
        })?;
        part.work.confirmations += seconds.iter().flatten().map(size).sum::<u32>();
        let again = if contradicted {
            [round[Side::Reference]; 2]
        } else {
            Side::BOTH.map(|side| seconds[side].as_ref().or(round[side]))
        };
        let steady = Side::BOTH.map(|side| {
            !contradicted
                && round[side].zip(again[side]).is_none_or(|(one, other)| steadiness::agree(one, other))
        });

        if is_new {
            explained.name_causes(again);
        }
        evidence::attach(store, &mut part.results, round, &explained)?;
        if steady != [true; 2] {
            self.unsettle(case, &orders, [round, again], &mut part)?;
        } else if let Some(key) = explanation_key.filter(|_| is_new) {
            store.save(&key, &explained)?;
        }
        self.keep(&orders, firsts, seconds.map(|second| second.is_some()), steady)?;
        Ok(part)
    }

    fn first_round(&self, task: &str, orders: &[Option<Order>; 2]) -> Result<[Option<First>; 2]> {
        let capture = |side: Side, reference: Option<&Outcome>| {
            let Some(Order { job, key }) = &orders[side] else { return Ok(None) };
            self.testbed.workspace.explain(&format!("capturing {task} on the {}", side), || {
                let changed = reference.and_then(|outcome| self.reuse[side].change_from(outcome));
                let why = || changed.unwrap_or_else(|| self.reuse[side].why_missing(key));
                if self.afresh { "--no-cache".into() } else { why() }
            });
            let outcome = self.testbed.capture(side, job)??;
            Ok(Some(First { record: Record { outcome, confirmed: false }, origin: Origin::Captured }))
        };
        let obtain = |side: Side, reference: Option<&Outcome>| {
            let order = orders[side].as_ref().filter(|_| !self.afresh);
            if let Some(record) = order.and_then(|order| self.reuse[side].find(&order.key)) {
                return Ok(Some(First { record, origin: Origin::Cache }));
            }
            // Sharing one capture would make a page pass that is known to be unstable.
            let is_trusted =
                |outcome| order.is_some_and(|order| !self.reuse[side].was_withdrawn(&order.key, outcome));
            match reference.filter(|outcome| self.holds_for_candidate(outcome) && is_trusted(outcome)) {
                Some(outcome) => {
                    let record = Record { outcome: outcome.clone(), confirmed: false };
                    Ok(Some(First { record, origin: Origin::OtherSide }))
                }
                None => capture(side, reference),
            }
        };
        if self.afresh || !have_one_key(orders) {
            return both(|side| obtain(side, None));
        }
        let reference = obtain(Side::Reference, None)?;
        let candidate = obtain(Side::Candidate, reference.as_ref().map(|first| &first.record.outcome))?;
        Ok([reference, candidate])
    }

    /// A job that was cut short may not have listed all that it read.
    fn holds_for_candidate(&self, reference: &Outcome) -> bool {
        !was_cut_short(reference) && self.reuse[Side::Candidate].answers(reference)
    }

    /// Two outcomes that differ though they had the same inputs need no second round to be unstable.
    fn contradicts_itself(&self, orders: &[Option<Order>; 2], round: Round) -> bool {
        let [Some(reference), Some(candidate)] = round else { return false };
        !steadiness::agree(reference, candidate)
            && have_one_key(orders)
            && self.holds_for_candidate(reference)
            && !was_cut_short(candidate)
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
            let takes = [first, second].map(|outcome| Take { side, outcome });
            unstable::explain(self.testbed, &order.job, side, takes, &mut part.results[index])?;
        }
        Ok(())
    }

    /// The two sides may share a record, so what is withdrawn goes last.
    fn keep(
        &self,
        orders: &[Option<Order>; 2],
        firsts: [Option<First>; 2],
        repeated: [bool; 2],
        steady: [bool; 2],
    ) -> Result<()> {
        let store = self.testbed.workspace.store();
        let mut withdrawn = Vec::new();
        for (side, (order, first)) in Side::BOTH.into_iter().zip(orders.iter().zip(firsts)) {
            let (Some(order), Some(First { mut record, origin })) = (order, first) else { continue };
            let is_news = origin != Origin::Cache || (repeated[side] && !record.confirmed);
            record.confirmed |= repeated[side];
            if !steady[side] {
                withdrawn.push((side, &order.key, record));
            } else if is_news && record.is_worth_keeping() {
                store.save(&order.key, &record)?;
            }
        }
        withdrawn.iter().try_for_each(|(side, key, record)| self.reuse[*side].withdraw(key, record))
    }
}

fn have_one_key(orders: &[Option<Order>; 2]) -> bool {
    matches!(orders, [Some(reference), Some(candidate)] if reference.key.digest() == candidate.key.digest())
}

fn was_cut_short(outcome: &Outcome) -> bool {
    outcome.stop.as_ref().is_some_and(|stop| stop.kind == StopKind::NotRun)
}

/// How many captures an outcome counts as. A journey that takes none is work all the same.
pub fn size(outcome: &Outcome) -> u32 {
    outcome.captures.len().max(1) as u32
}

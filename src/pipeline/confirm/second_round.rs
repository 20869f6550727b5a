//! Captures failing tasks again: enough of them to show each distinct change twice.

use std::{
    borrow::Cow,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::Result;

use super::{
    Changes, Comparer, Order, Trial, changes, changes_in, count_captures,
    decide::{self, Storage},
    is_of, round_of,
    spare_jobs::Lent,
};
use crate::{
    model::{
        job::Job,
        outcome::Outcome,
        report::{Report, Status},
        side::Side,
    },
    pipeline::{
        both::both,
        evidence,
        judge::{Case, Round, steadiness},
        selection::Task,
        tally,
        unstable::{self, Take},
    },
};

/// One side's second capture in a task. An idle job may take it before the task is chosen.
#[derive(Default)]
pub struct SecondCapture {
    is_claimed: AtomicBool,
    ahead: OnceLock<Option<Outcome>>,
}

impl SecondCapture {
    fn claim(&self) -> bool {
        !self.is_claimed.swap(true, Relaxed)
    }

    /// If it fails, the second round meets that itself.
    fn take_ahead(&self, capture: impl FnOnce() -> Result<Outcome>) {
        self.ahead.get_or_init(|| capture().ok());
    }

    /// Waits for one that is under way. None is begun after this.
    fn taken_ahead(&self) -> Option<&Outcome> {
        self.ahead.get_or_init(|| None).as_ref()
    }
}

impl Comparer<'_> {
    /// Replaces the results of these tasks, which come in their order.
    pub(super) fn second_round<'t>(
        &self,
        failing: impl Iterator<Item = &'t Trial<'t>>,
        report: &mut Report,
    ) -> Result<()> {
        let (workspace, mut confirmed) = (self.testbed.workspace, self.confirmed());
        let mut open = still_doubted(failing, &mut confirmed);
        // A chosen task may turn out unstable, or not to account for another. That one is then confirmed by itself.
        for is_first_choice in [true, false] {
            let trials = match is_first_choice {
                true => take_chosen(&mut open, &confirmed),
                false => Vec::from_iter(
                    open.extract_if(.., |trial| !changes::are_confirmed(trial.changes.as_ref(), &confirmed)),
                ),
            };
            if !trials.is_empty() {
                workspace.progress.stage("confirming the differences");
            }
            for (trial, part) in trials.iter().zip(workspace.host.map(&trials, |trial| self.confirm(trial))?)
            {
                if part.results.iter().all(|check| check.status != Status::Unstable) {
                    changes::add(&mut confirmed, changes_in(&part.results).unwrap_or_default());
                }
                replace_results(report, trial.task, part);
            }
        }
        open.iter().try_for_each(|trial| {
            self.adopt(trial, &confirmed).map(|part| replace_results(report, trial.task, part))
        })
    }

    /// While the last tasks keep the second round waiting, takes the captures that it would choose without them.
    /// One that it then doesn't choose counts for nothing, so no result depends on which task ended first.
    pub(super) fn confirm_ahead<'t, Failing: Iterator<Item = &'t Trial<'t>>>(
        &self,
        lent: Lent,
        failing: impl Fn() -> Failing,
        confirmed: &Changes,
    ) {
        while lent.has_tasks_beside_it() {
            let mut confirmed = confirmed.clone();
            let likely = take_chosen(&mut still_doubted(failing(), &mut confirmed), &confirmed);
            let mut captures = likely.into_iter().flat_map(|trial| Side::BOTH.map(|side| (trial, side)));
            let Some((trial, side)) = captures.find(|&(trial, side)| {
                trial.doubted[side] && self.testbed.pools[side].works_ahead() && trial.seconds[side].claim()
            }) else {
                return;
            };
            tracing::debug!("confirming {} on the {side} ahead of the second round", trial.task.name());
            trial.seconds[side].take_ahead(|| self.capture_again(trial, side));
        }
    }

    fn capture_again(&self, trial: &Trial, side: Side) -> Result<Outcome> {
        let order = trial.orders[side].as_ref().expect("only a side with a job is doubted");
        let known_shots = std::mem::take(&mut trial.explained.equal_shots(round_of(&trial.firsts))[side]);
        self.testbed.recapture(side, &Job { known_shots, ..order.job.clone() }, &trial.inspections[side])
    }

    /// Captures the doubted sides again, which also names the causes of changed pixels.
    fn confirm(&self, trial: &Trial) -> Result<Report> {
        let Trial { orders, firsts, .. } = trial;
        let (round, store) = (round_of(firsts), self.testbed.workspace.store());
        let seconds = both(|side| {
            let take = || match trial.seconds[side].taken_ahead() {
                Some(outcome) => Ok(Cow::Borrowed(outcome)),
                None => self.capture_again(trial, side).map(Cow::Owned),
            };
            trial.doubted[side].then(take).transpose()
        })?;
        let seconds = seconds.each_ref().map(Option::as_deref);
        let mut part = Report { results: trial.results.clone(), ..Report::default() };
        part.work.confirmations = seconds.into_iter().flatten().map(count_captures).sum();
        let again = Side::BOTH.map(|side| seconds[side].or(round[side]));
        let storage = Side::BOTH.map(|side| match (&firsts[side], seconds[side]) {
            (Some(first), Some(second)) => decide::storage(first, Some(second)),
            _ => Storage::Leave,
        });

        let mut explained = trial.explained.clone();
        if trial.unexplained.is_some() {
            explained.name_causes(again);
            evidence::attach(store, &mut part.results, round, &explained)?;
        }
        if storage.contains(&Storage::Withdraw) {
            self.unsettle(trial.task.case(), orders, [round, again], &mut part)?;
        } else if let Some(key) = &trial.unexplained {
            store.save(key, &explained)?;
        }
        self.keep(orders, firsts, storage)?;
        Ok(part)
    }

    /// Other captures have confirmed each of the task's changes. It still fails, and its records stay unconfirmed.
    fn adopt(&self, trial: &Trial, confirmed: &Changes) -> Result<Report> {
        let (mut results, store) = (trial.results.clone(), self.testbed.workspace.store());
        if let Some(key) = &trial.unexplained {
            let mut explained = trial.explained.clone();
            explained.adopt_causes(confirmed);
            evidence::attach(store, &mut results, round_of(&trial.firsts), &explained)?;
            store.save(key, &explained)?;
        }
        Ok(Report { results, ..Report::default() })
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
}

/// The changes of the other tasks count as confirmed.
fn still_doubted<'t>(
    failing: impl Iterator<Item = &'t Trial<'t>>,
    confirmed: &mut Changes,
) -> Vec<&'t Trial<'t>> {
    let (open, settled): (Vec<_>, Vec<_>) = failing.partition(|trial| trial.doubted.contains(&true));
    settled.iter().for_each(|trial| changes::add(confirmed, trial.changes.clone().unwrap_or_default()));
    open
}

fn take_chosen<'t>(open: &mut Vec<&'t Trial<'t>>, confirmed: &Changes) -> Vec<&'t Trial<'t>> {
    let shown = Vec::from_iter(open.iter().map(|trial| trial.changes.clone()));
    let mut chosen = changes::choose(&shown, confirmed).into_iter();
    open.extract_if(.., |_| chosen.next() == Some(true)).collect()
}

fn replace_results(report: &mut Report, task: &Task, part: Report) {
    report.results.retain(|check| !is_of(task, check));
    tally::absorb(report, part);
}

//! Gets each side's first outcome of a task, in the cheapest way that is sure.

use std::thread;

use anyhow::Result;

use super::{
    Comparer, Order,
    decide::{First, Origin},
};
use crate::{
    model::side::Side,
    pipeline::{
        both::both,
        reuse::{Carrier, Record},
    },
};

/// With one idle job, the two sides' rehearsals come one after the other, and a short capture would wait for them.
const VIEWS_AS_LONG_AS_A_LOAD: usize = 8;

type Orders = [Option<Order>; 2];

impl Comparer<'_> {
    /// The reference goes first where its outcome may stand for the candidate's.
    pub(super) fn first_round(&self, task: &str, orders: &Orders) -> Result<[Option<First>; 2]> {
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
        orders: &Orders,
        reference: Option<&First>,
    ) -> Result<Option<First>> {
        let Some(Order { job, key }) = &orders[side] else { return Ok(None) };
        let (workspace, reuse) = (self.testbed.workspace, self.pair.side(side));
        let work = format!("capturing {task} on the {side}");
        if self.afresh {
            workspace.explain(&work, || "--no-cache".into());
        } else if let Some(record) = reuse.find(key, job) {
            return Ok(Some(First { record, origin: Origin::Cache }));
        } else if let Some(First { record, .. }) =
            reference.filter(|_| self.has_same_inputs(orders, reference))
        {
            let record = Record { confirmed: false, ..record.clone() };
            return Ok(Some(First { record, origin: Origin::OtherSide }));
        } else {
            let carrier = Carrier { pair: &self.pair, side, job, key };
            match carrier.carry(reference.map(|first| &first.record))? {
                Ok(record) => return Ok(Some(First { record, origin: Origin::Carried })),
                Err(Some(obstacle)) => workspace.explain(&work, || self.pair.describe(side, &obstacle)),
                Err(None) => workspace.explain(&work, || workspace.store().explain(key)),
            }
        }
        let capture = || self.testbed.capture(side, job);
        let outcome = match reference {
            Some(reference) => self.getting_ready_to_confirm(orders, reference, capture),
            None => capture(),
        };
        let record = reuse.record(job, outcome??)?;
        Ok(Some(First { record, origin: Origin::Captured }))
    }

    /// A candidate that has to be captured often differs. Idle jobs meanwhile load the page for the second captures.
    fn getting_ready_to_confirm<R>(
        &self,
        orders: &Orders,
        reference: &First,
        capture: impl FnOnce() -> R,
    ) -> R {
        let (host, pools) = (&self.testbed.workspace.host, &self.testbed.pools);
        let views: usize = reference.record.outcome.captures.iter().map(|capture| capture.shots.len()).sum();
        let has_time_for_both = host.jobs() > 2 || views >= VIEWS_AS_LONG_AS_A_LOAD;
        let sides = Side::BOTH.into_iter().filter(|side| *side == Side::Reference || has_time_for_both);
        let seconds = Vec::from_iter(sides.filter_map(|side| Some((side, &orders[side].as_ref()?.job))));
        thread::scope(|scope| {
            if let Some(order) = orders[Side::Reference].as_ref().filter(|_| host.has_turn_to_spare()) {
                scope.spawn(|| pools[Side::Reference].warm_up(&order.job.profile));
            }
            self.spare_jobs.beside(&seconds, |(side, job)| pools[*side].rehearse(job.repeated()), capture)
        })
    }

    /// Whether the candidate could not have been given anything else than the reference was. That is more than a
    /// change that doesn't touch the job, and rests on no analysis.
    pub(super) fn has_same_inputs(&self, orders: &Orders, reference: Option<&First>) -> bool {
        let candidate = self.pair.side(Side::Candidate);
        have_one_key(orders) && reference.is_some_and(|first| candidate.has_inputs_of(&first.record))
    }
}

fn have_one_key(orders: &Orders) -> bool {
    matches!(orders, [Some(reference), Some(candidate)] if reference.key.digest() == candidate.key.digest())
}

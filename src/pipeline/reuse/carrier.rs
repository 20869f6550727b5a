//! Finds an outcome of a job on some other build, and carries it to a side's build with no browser.

use anyhow::Result;

use super::{BuildPair, Record, Reuse, record::Basis};
use crate::{
    change::{
        Pairing,
        carry::{Carry, Obstacle, Versions, answers_of_files},
    },
    model::{
        footprint::{Answerer, Exchange, RequestKind},
        job::Job,
        outcome::Outcome,
        side::Side,
        step::Action,
    },
    pipeline::testbed::runs_helpers,
    store::{Key, Output},
    worker::inline_script,
};

/// How many stored outcomes are tried, here and in a shared cache each. The latest are likely to be the nearest.
const MOST_TRIED: usize = 3;
/// Each of these starts the server.
const MOST_REPLAYED: usize = 1;

/// A record, or why there is none. `None` says that there was nothing to try.
pub type Carried = Result<Record, Option<Obstacle>>;

/// One job on one side.
pub struct Carrier<'a> {
    pub pair: &'a BuildPair<'a>,
    pub side: Side,
    pub job: &'a Job,
    pub key: &'a Key,
}

impl Carrier<'_> {
    /// Tries the reference's outcome in this run, if there is one under the same key, and then stored ones.
    pub fn carry(&self, reference: Option<&Record>) -> Result<Carried> {
        if runs_helpers(&self.job.steps) {
            return Ok(Err(None));
        }
        let (testbed, mut first_obstacle) = (self.pair.testbed, None);
        if let Some(record) = reference {
            let is_committed = record.basis.is_committed || testbed.may_publish(Side::Reference, self.job);
            self.fetch(record);
            match self.carry_from(record, &self.pair.pairing(), is_committed)? {
                Ok(carried) => return Ok(Ok(carried)),
                Err(obstacle) => first_obstacle = Some(obstacle),
            }
        }
        let most = if self.reuse().has_server() { MOST_REPLAYED } else { MOST_TRIED };
        let is_new = |record: &Record| {
            record.answers(self.job) && reference.is_none_or(|tried| tried.variant() != record.variant())
        };
        for record in testbed.workspace.store().latest(self.key, most, is_new) {
            let Some(names) = record.basis.names else { continue };
            self.fetch(&record);
            let pairing = self.pair.pairing_from(names, self.side);
            match self.carry_from(&record, &pairing, record.basis.is_committed)? {
                Ok(carried) => return Ok(Ok(carried)),
                Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
            }
        }
        Ok(Err(first_obstacle))
    }

    fn reuse(&self) -> &Reuse<'_> {
        self.pair.side(self.side)
    }

    /// Downloads what comparing reads, if the record is from a shared cache.
    fn fetch(&self, record: &Record) {
        let snapshots = record.outcome.texts();
        let bodies = record.outcome.footprint.stored_bodies().chain(record.files_to_compare());
        let names = record.basis.names.filter(|_| record.basis.is_committed);
        self.pair.testbed.workspace.store().fetch(snapshots.chain(bodies).chain(names));
    }

    fn carry_from(
        &self,
        record: &Record,
        pairing: &Pairing,
        is_committed: bool,
    ) -> Result<Result<Record, Obstacle>> {
        if !record.is_worth_keeping(record.confirmed) || self.reuse().is_withdrawn(self.key, record) {
            return Ok(Err(Obstacle::new("the build changed, and its last capture may not repeat")));
        }
        let carry = Carry { job: self.job, outcome: &record.outcome, pairing, contents: &self.pair.contents };
        let carried =
            if self.reuse().has_server() { self.onto_server(&carry)? } else { self.onto_files(&carry) };
        let outcome = match carried {
            Ok(outcome) => outcome,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let carried = self.reuse().record(self.job, outcome)?;
        let is_carried_from_uncommitted = !is_committed || record.is_private();
        Ok(Ok(Record { basis: Basis { is_carried_from_uncommitted, ..carried.basis }, ..carried }))
    }

    fn onto_files(&self, carry: &Carry) -> Result<Outcome, Obstacle> {
        let old = &carry.outcome.footprint.exchanges;
        let mut new = answers_of_files(old, &self.reuse().files, &carry.pairing.renames)?;
        let versions = Versions::between(old, &new, carry.contents);
        for (old, new) in old.iter().zip(&mut new).filter(|(old, _)| old.answerer == Answerer::File) {
            new.address = versions.apply(&new.address).into();
            if let (Some(old), Some(new)) = (&old.answer, &mut new.answer)
                && old.digest != new.digest
                && old.inline_script.is_some()
            {
                new.inline_script = new.digest.and_then(|page| inline_script(&carry.contents.bytes(page)?));
            }
        }
        carry.onto(new, &versions)
    }

    fn onto_server(&self, carry: &Carry) -> Result<Result<Outcome, Obstacle>> {
        let old = &carry.outcome.footprint.exchanges;
        if let Some(cause) = self.why_no_replay(old) {
            return Ok(Err(Obstacle::new(format!(
                "the server changed, and can't be asked without a browser: {cause}"
            ))));
        }
        let mut versions = Versions::default();
        let mut answers = self.replay(carry, &versions)?;
        // Only the new pages tell under which versions they ask for scripts and sheets.
        if let Ok(new) = &answers {
            versions = Versions::between(old, new, carry.contents);
            if !versions.is_empty() {
                answers = self.replay(carry, &versions)?;
            }
        }
        Ok(answers.and_then(|new| carry.onto(new, &versions)))
    }

    fn why_no_replay(&self, exchanges: &[Exchange]) -> Option<String> {
        if self.job.steps.iter().any(|step| matches!(step.action, Action::Hold { .. })) {
            return Some("a step holds a request".into());
        }
        if self.job.mocks.iter().any(|mock| mock.times.is_some()) {
            return Some("a mock counts its requests".into());
        }
        let is_long_poll = |exchange: &Exchange| {
            self.job.long_polls.iter().any(|poll| poll.matches(&exchange.method, &exchange.address))
        };
        let is_recorded = |exchange: &Exchange| {
            let has_body = |body| self.pair.contents.bytes(body).is_some();
            exchange.sent.as_ref().is_some_and(|sent| sent.body.is_none_or(has_body))
                && exchange.failure.is_none()
                && exchange.answer.as_ref().is_some_and(|answer| answer.digest.is_some())
        };
        let mut to_app = exchanges.iter().filter(|exchange| is_replayed(exchange));
        let Exchange { method, address, .. } =
            to_app.find(|exchange| is_long_poll(exchange) || !is_recorded(exchange))?;
        Some(format!(
            "{method} {address} was not recorded, as with a stream or in a scenario with a password"
        ))
    }

    /// The old exchanges, with the app's new answers in place of its old ones.
    fn replay(&self, carry: &Carry, versions: &Versions) -> Result<Result<Vec<Exchange>, Obstacle>> {
        let old = &carry.outcome.footprint.exchanges;
        let rename = |text: &mut String| *text = versions.apply(&carry.pairing.renames.apply(text)).into();
        let mut requests = Vec::from_iter(old.iter().filter(|exchange| is_replayed(exchange)).cloned());
        for request in &mut requests {
            rename(&mut request.address);
            request.sent.iter_mut().flat_map(|sent| &mut sent.headers).for_each(|[_, value]| rename(value));
        }
        let mut answered = self.pair.testbed.replay(self.side, self.job, &requests)?.into_iter();
        let mut requests = requests.into_iter();
        let counterpart = |old: &Exchange| {
            if !is_replayed(old) {
                return Ok(old.clone());
            }
            let Exchange { method, address, .. } = requests.next().unwrap_or_default();
            let new = answered.next().map(|new| Exchange {
                capture: old.capture,
                explored: old.explored,
                body: old.body.clone(),
                ..new
            });
            new.ok_or_else(|| Obstacle::new(format!("the server answers {method} {address} otherwise")))
        };
        Ok(old.iter().map(counterpart).collect())
    }
}

/// A job may end while the browser still waits for an icon, which then is no part of it.
fn is_replayed(exchange: &Exchange) -> bool {
    let is_open =
        exchange.failure.is_none() && exchange.answer.as_ref().is_none_or(|answer| answer.digest.is_none());
    exchange.answerer == Answerer::App
        && !(exchange.kind == RequestKind::Browser && is_open && !exchange.is_write())
}

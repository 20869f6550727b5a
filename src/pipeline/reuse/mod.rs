//! The keys of captures, and when an outcome that exists can stand for a new one.
//!
//! A key covers all but the build. An outcome lists the paths that it looked up, so it holds as it is for any
//! static build that answers those the same. A server may read anything, so its outcome holds as it is only for
//! that very server. For any other build, `carrier` tries to carry it over.

mod builds;
mod carrier;
mod record;

use std::sync::OnceLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::record::Basis;
pub use self::{builds::BuildPair, carrier::Carrier, record::Record};
use super::{
    CAPTURE_CODE,
    judge::steadiness,
    testbed::{Testbed, runs_helpers},
};
use crate::{
    change::{self, Files},
    model::{Digest, job::Job, outcome::Outcome, plan::Serve, side::Side, tree::Tree},
    store::{Key, Output, Stage},
};

/// This machine's note that an outcome didn't repeat. A remote may still offer that outcome.
#[derive(Serialize, Deserialize)]
struct Withdrawn;

impl Output for Withdrawn {}

fn withdrawal_key(key: &Key, outcome: &Outcome) -> Key {
    Key::new(Stage::Probe, "withdrawn")
        .with("job", &key.digest())
        .with("outcome", &steadiness::shown(outcome))
}

/// What one side brings to each key and record, worked out once.
pub struct Reuse<'a> {
    testbed: &'a Testbed<'a>,
    side: Side,
    files: Files,
    /// Those of `files` that `change` needs to pair this build with another, as JSON.
    names: Vec<u8>,
    names_digest: Digest,
    /// Has a value once `names` are in the store.
    stored_names: OnceLock<()>,
    /// Covers the build, the server's folder and the seed.
    app: Digest,
    checks: Option<Digest>,
}

impl<'a> Reuse<'a> {
    pub fn new(testbed: &'a Testbed, side: Side) -> Result<Self> {
        let app = testbed.pools[side].app();
        let [seed, checks] = [&app.data, &app.checks].map(|tree| tree.as_ref().map(Tree::digest));
        let files = builds::files_of(app)?;
        let names = serde_json::to_vec(&change::pairable(&files))?;
        Ok(Self {
            testbed,
            side,
            files,
            names_digest: Digest::of(&names),
            names,
            stored_names: Default::default(),
            app: Digest::of_value(&(app.build.digest(), app.root.digest(), seed)),
            checks,
        })
    }

    pub fn key(&self, task: &str, job: &Job, fingerprint: Digest) -> Key {
        let sandbox = &self.testbed.workspace.host.sandbox;
        let mut key = Key::new(Stage::Capture, format!("{} {task}", self.side))
            .publish(self.testbed.may_publish(self.side, job))
            .with("runtime", &fingerprint)
            .with("sandbox mode", &sandbox.isolated())
            .with("parity's capture code", &CAPTURE_CODE)
            .with("serve recipe", self.serve());
        // An outcome with a survey also serves a run that needs none.
        let job = Job { skips_survey: false, ..job.clone() };
        // By way of its JSON form, so that no field of a job can be left out.
        for (field, value) in serde_json::json!(job).as_object().into_iter().flatten() {
            key = key.with(field, value);
        }
        let has_helpers = runs_helpers(&job.steps);
        if has_helpers || self.has_server() {
            key = key.with("toolchain", &sandbox.runtime().toolchain());
        }
        // Nobody sees what a helper reads or does, so its outcome is never carried.
        if has_helpers { key.with("build", &self.app).with("helpers' files", &self.checks) } else { key }
    }

    fn serve(&self) -> &Serve {
        &self.testbed.pools[self.side].app().serve
    }

    fn has_server(&self) -> bool {
        matches!(self.serve(), Serve::Server(_))
    }

    /// The record of an outcome on this side's build.
    pub fn record(&self, job: &Job, outcome: Outcome) -> Result<Record> {
        if self.stored_names.get().is_none() {
            self.testbed.workspace.store().put(&self.names)?;
            self.stored_names.get_or_init(|| ());
        }
        let basis = Basis {
            names: Some(self.names_digest),
            server: self.has_server().then_some(self.app),
            is_committed: self.testbed.may_publish(self.side, job),
            is_carried_from_uncommitted: false,
        };
        Ok(Record { outcome, confirmed: false, basis })
    }

    /// Whether this side gives the job just what the record's build did.
    pub fn has_inputs_of(&self, record: &Record) -> bool {
        record.basis.server == self.has_server().then_some(self.app) && record.holds_for(&self.files)
    }

    pub fn find(&self, key: &Key, job: &Job) -> Option<Record> {
        let fits = |record: &Record| {
            record.answers(job) && self.has_inputs_of(record) && !self.is_withdrawn(key, record)
        };
        self.testbed.workspace.store().find(key, fits)
    }

    fn is_withdrawn(&self, key: &Key, record: &Record) -> bool {
        !self
            .testbed
            .workspace
            .store()
            .variants::<Withdrawn>(&withdrawal_key(key, &record.outcome))
            .is_empty()
    }

    /// Takes an outcome that didn't repeat out of the cache, for good.
    pub fn withdraw(&self, key: &Key, record: &Record) -> Result<()> {
        let store = self.testbed.workspace.store();
        store.forget(key, record);
        store.save(&withdrawal_key(key, &record.outcome), &Withdrawn)
    }
}

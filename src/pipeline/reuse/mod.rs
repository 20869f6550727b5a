//! The keys of captures, and when an outcome that exists can stand for a new one.
//!
//! A key covers all but the files of a static build. An outcome lists the paths that it looked up, so it
//! holds for any build that answers those the same. A server or a helper may read anything: there the
//! key covers the whole build.

mod builds;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::builds::BuildPair;
use super::{
    CAPTURE_CODE,
    judge::steadiness,
    testbed::{Testbed, runs_helpers},
};
use crate::{
    model::{Digest, job::Job, outcome::Outcome, plan::Serve, side::Side, tree::Tree},
    store::{Key, Output, Stage},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    /// A second capture showed the same.
    pub confirmed: bool,
}

impl Output for Record {
    fn blobs(&self) -> Vec<Digest> {
        self.outcome.blobs().collect()
    }

    fn variant(&self) -> Digest {
        Digest::of_value(&self.outcome.footprint.reads())
    }
}

/// This machine's note that an outcome didn't repeat. A remote may still offer that outcome.
#[derive(Serialize, Deserialize)]
struct Withdrawn;

impl Output for Withdrawn {}

fn withdrawal_key(key: &Key, outcome: &Outcome) -> Key {
    Key::new(Stage::Probe, "withdrawn")
        .with("job", &key.digest())
        .with("outcome", &steadiness::shown(outcome))
}

/// What one side brings to each key, worked out once.
pub struct Reuse<'a> {
    testbed: &'a Testbed<'a>,
    side: Side,
    /// What a static build serves.
    files: BTreeMap<String, Digest>,
    build: Digest,
    root: Digest,
    seed: Option<Digest>,
    checks: Option<Digest>,
}

impl<'a> Reuse<'a> {
    pub fn new(testbed: &'a Testbed, side: Side) -> Result<Self> {
        let app = testbed.pools[side].app();
        let files = match app.serve {
            Serve::Static(_) => app.build.servable()?.files,
            Serve::Server(_) => BTreeMap::new(),
        };
        let [seed, checks] = [&app.data, &app.checks].map(|tree| tree.as_ref().map(Tree::digest));
        Ok(Self { testbed, side, files, build: app.build.digest(), root: app.root.digest(), seed, checks })
    }

    pub fn key(&self, task: &str, job: &Job, fingerprint: Digest) -> Key {
        let (serve, sandbox) =
            (&self.testbed.pools[self.side].app().serve, &self.testbed.workspace.host.sandbox);
        let mut key = Key::new(Stage::Capture, format!("{} {task}", self.side))
            .publish(self.testbed.may_publish(self.side, job))
            .with("runtime", &fingerprint)
            .with("sandbox mode", &sandbox.isolated())
            .with("parity's capture code", &CAPTURE_CODE)
            .with("serve recipe", serve)
            .with("seed", &self.seed);
        // By way of its JSON form, so that no field of a job can be left out.
        for (field, value) in serde_json::json!(job).as_object().into_iter().flatten() {
            key = key.with(field, value);
        }
        let has_helpers = runs_helpers(&job.steps);
        if has_helpers || matches!(serve, Serve::Server(_)) {
            key = key
                .with("build", &self.build)
                .with("the server's source", &self.root)
                .with("toolchain", &sandbox.runtime().toolchain());
        }
        if has_helpers { key.with("helpers' files", &self.checks) } else { key }
    }

    /// What this side serves, if it is a static build.
    pub fn files(&self) -> &BTreeMap<String, Digest> {
        &self.files
    }

    pub fn find(&self, key: &Key) -> Option<Record> {
        let store = self.testbed.workspace.store();
        store.find(key, |Record { outcome, .. }| {
            outcome.footprint.first_change(&self.files).is_none()
                && store.variants::<Withdrawn>(&withdrawal_key(key, outcome)).is_empty()
        })
    }

    /// Takes an outcome that didn't repeat out of the cache, for good.
    pub fn withdraw(&self, key: &Key, record: &Record) -> Result<()> {
        let store = self.testbed.workspace.store();
        store.forget(key, record);
        store.save(&withdrawal_key(key, &record.outcome), &Withdrawn)
    }

    pub fn why_missing(&self, key: &Key) -> String {
        let store = self.testbed.workspace.store();
        let latest = store.variants::<Record>(key).into_iter().next();
        let changed = latest.and_then(|record| self.change_from(&record.outcome));
        changed.unwrap_or_else(|| store.explain(key))
    }

    pub fn change_from(&self, outcome: &Outcome) -> Option<String> {
        let path = outcome.footprint.first_change(&self.files)?;
        Some(match (outcome.footprint.reads()[path], self.files.get(path)) {
            (None, _) => format!("{path} was added"),
            (_, None) => format!("{path} was removed"),
            _ => format!("{path} changed"),
        })
    }
}

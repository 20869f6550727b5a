//! The key of a stage: its inputs, by name, so that a miss can say which of them changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Which blobs hold some git objects.
    Source,
    /// It stays on this machine, since it is large and may hold private packages.
    Prepare,
    Build,
    Seed,
    Capture,
    /// What this host found out: how it draws, and which jobs were unstable on it.
    Probe,
}

impl Stage {
    /// Whether another machine may supply this stage's output.
    pub(super) fn travels(self) -> bool {
        matches!(self, Self::Build | Self::Seed | Self::Capture)
    }
}

/// The part of a key that decides the output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Inputs {
    pub stage: Stage,
    pub inputs: BTreeMap<String, Digest>,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub(super) inputs: Inputs,
    pub(super) subject: String,
    pub(super) publish: bool,
}

impl Key {
    /// `subject` names the work from one run to the next, for `--explain`. It isn't part of the digest.
    pub fn new(stage: Stage, subject: impl Into<String>) -> Self {
        Self { inputs: Inputs { stage, inputs: BTreeMap::new() }, subject: subject.into(), publish: false }
    }

    /// Adds an input, under the name by which the user should hear of it. Its maps must be ordered ones.
    #[must_use]
    pub fn with(mut self, name: &str, value: &impl Serialize) -> Self {
        let replaced = self.inputs.inputs.insert(name.into(), Digest::of_value(value));
        assert!(replaced.is_none(), "the input {name:?} is in a key twice");
        self
    }

    /// Lets a push publish what is found or saved under this key: all its inputs are committed, and
    /// the work was sandboxed. This isn't part of the digest.
    #[must_use]
    pub fn publish(self, publish: bool) -> Self {
        Self { publish, ..self }
    }

    pub fn digest(&self) -> Digest {
        Digest::of_value(&self.inputs)
    }
}

impl Inputs {
    /// The names of the inputs that differ, or that only one of the keys has.
    pub fn changed_from<'a>(&'a self, before: &'a Self) -> Vec<&'a str> {
        let only_before = before.inputs.keys().filter(|name| !self.inputs.contains_key(*name));
        let differing = self.inputs.iter().filter(|(name, digest)| before.inputs.get(*name) != Some(digest));
        differing.map(|(name, _)| name).chain(only_before).map(String::as_str).collect()
    }
}

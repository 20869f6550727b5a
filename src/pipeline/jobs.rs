//! Makes every job, of scenarios and of comps, from the plan and the files that it names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::pins::Pins;
use crate::{
    config::{self, Files},
    model::{
        Digest,
        job::{DomComparison, Job},
        plan::{NamedProfile, Plan, Scenario},
        profile::BrowserState,
        step::{Action, Locator},
    },
    store::Store,
};

pub struct JobMaker {
    now: Timestamp,
    dom: DomComparison,
    /// Those that scenarios upload, or that mocks answer with.
    files: BTreeMap<String, Digest>,
    pins: Pins,
    avoided: Vec<Locator>,
    skips_survey: bool,
}

impl JobMaker {
    /// Puts the files that these scenarios name in the store. It starts with no pins.
    pub fn new<'a>(
        plan: &Plan,
        scenarios: impl IntoIterator<Item = &'a Scenario>,
        source: &dyn Files,
        store: &Store,
    ) -> Result<Self> {
        let named: BTreeSet<_> = scenarios.into_iter().flat_map(Scenario::files).collect();
        let files = named.into_iter().map(|path| {
            let bytes = source.read(path)?.with_context(|| {
                format!("the config names {path}, which the candidate lacks; does git ignore it?")
            })?;
            Ok((path.to_owned(), store.put(bytes)?))
        });
        Ok(Self {
            now: config::now(plan),
            dom: plan.dom,
            files: files.collect::<Result<_>>()?,
            pins: Pins::default(),
            avoided: plan.explore.avoid.clone(),
            skips_survey: false,
        })
    }

    pub fn set_pins(&mut self, pins: Pins) {
        self.pins = pins;
    }

    /// For a run that explores nothing.
    pub fn skip_surveys(&mut self) {
        self.skips_survey = true;
    }

    pub fn job(&self, scenario: &Scenario, profile: &NamedProfile) -> Job {
        let merged = |part: fn(&BrowserState) -> &BTreeMap<String, String>| {
            part(&profile.state).clone().into_iter().chain(part(&scenario.state).clone()).collect()
        };
        let files = scenario.files().into_iter().filter_map(|path| self.files.get_key_value(path));
        Job {
            steps: scenario.steps.clone(),
            profile: scenario.emulate.over(&profile.profile),
            avoided: self.avoided.clone(),
            skips_survey: self.skips_survey,
            explored: scenario.explored,
            now: self.now,
            state: BrowserState {
                cookies: merged(|state| &state.cookies),
                local_storage: merged(|state| &state.local_storage),
                session_storage: merged(|state| &state.session_storage),
            },
            timing: scenario.timing,
            rules: scenario.rules.clone(),
            dom: self.dom,
            mocks: scenario.mocks.clone(),
            pins: self.pins.by_url.clone(),
            long_polls: scenario.long_polls.clone(),
            files: files.chain(&self.pins.files).map(|(path, digest)| (path.clone(), *digest)).collect(),
            // An image is known by its bytes, wherever it was served.
            keeps_answers: scenario.steps.iter().any(|step| matches!(step.action, Action::Asset(_))),
            ..Job::default()
        }
    }
}

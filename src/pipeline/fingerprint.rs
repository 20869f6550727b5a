//! Each engine's fingerprint: the runtime's contents, and how this host really draws a probe page.
//!
//! Two hosts share captures only if both parts agree. The drawing is kept locally, by runtime and CPU.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CAPTURE_CODE,
    pool::{App, Host, NoEngine, Pool},
};
use crate::{
    model::{
        Digest,
        job::Job,
        plan::NamedProfile,
        profile::{Engine, Profile},
        report::{ProfileSummary, Report},
        step::{Action, Area, Step},
        tree::{Entry, Tree},
    },
    runtime,
    store::{Key, Output, Stage},
};

const PAGE: &str = include_str!("probe.html");

#[derive(Clone, Serialize, Deserialize)]
struct Probed {
    fingerprint: Digest,
    version: String,
}

impl Output for Probed {}

pub struct Engines(BTreeMap<Engine, Result<Probed, NoEngine>>);

impl Engines {
    /// Probes the engines of these profiles, and describes them in the report. `others` are only probed.
    pub fn probe(
        host: &Host,
        profiles: &[NamedProfile],
        others: impl IntoIterator<Item = Engine>,
        report: &mut Report,
    ) -> Result<Self> {
        let of_profiles = BTreeSet::from_iter(profiles.iter().map(|named| named.profile.engine));
        let engines = Vec::from_iter(&of_profiles | &BTreeSet::from_iter(others));
        let probed = BTreeMap::from_iter(host.map(&engines, |&engine| Ok((engine, probe(host, engine)?)))?);
        let fingerprints: Vec<_> =
            of_profiles.iter().flat_map(|engine| &probed[engine]).map(|probed| probed.fingerprint).collect();
        if !fingerprints.is_empty() {
            report.runtime.fingerprint = Digest::of_value(&fingerprints).to_string();
        }
        let summary = |NamedProfile { name, profile, .. }: &NamedProfile| ProfileSummary {
            name: name.clone(),
            engine: profile.engine,
            viewport: profile.viewport,
            browser_version: probed[&profile.engine].as_ref().ok().map(|probed| probed.version.clone()),
            not_run: probed[&profile.engine].as_ref().err().map(NoEngine::to_string),
        };
        report.profiles = profiles.iter().map(summary).collect();
        Ok(Self(probed))
    }

    pub fn fingerprint(&self, engine: Engine) -> Result<Digest, NoEngine> {
        self.0[&engine].as_ref().map(|probed| probed.fingerprint).map_err(NoEngine::clone)
    }
}

fn probe(host: &Host, engine: Engine) -> Result<Result<Probed, NoEngine>> {
    if let Err(missing) = host.require(engine) {
        return Ok(Err(missing));
    }
    let contents = host.sandbox.runtime().contents(engine)?;
    let key = Key::new(Stage::Probe, engine.to_string())
        .with("runtime", &contents)
        .with("processor", &runtime::cpu_model()?)
        .with("sandbox mode", &host.sandbox.isolated())
        .with("parity's capture code", &(CAPTURE_CODE, PAGE));
    if let Some(probed) = host.store.find(&key, |_| true) {
        return Ok(Ok(probed));
    }

    let page = Entry::File(host.store.put_reader(PAGE.as_bytes())?);
    let pool = Pool::new(host, App::of_static(Tree::new([("index.html".into(), page)].into())?));
    let job = Job {
        steps: vec![
            Step::new("goto", Action::Goto { url: "/index.html".into(), status: None }),
            Step::new(
                "capture",
                Action::Capture { name: "probe".into(), area: Area::Viewport, blank: false },
            ),
        ],
        profile: Profile { engine, viewport: [480, 200], ..Profile::default() },
        ..Job::default()
    };
    let outcome = match pool.capture(&job)? {
        Ok(outcome) => outcome,
        Err(missing) => return Ok(Err(missing)),
    };
    let Some(capture) = outcome.captures.first().filter(|capture| !capture.blank) else {
        let cause =
            outcome.stop.map_or("it stayed blank".into(), |stop| format!("{}\n{}", stop.reason, stop.log));
        return Ok(Err(NoEngine(format!("it could not draw a test page: {}", cause.trim_end()))));
    };
    let fingerprint = Digest::of_value(&(contents, capture.pixels_digest()));
    let probed = Probed { fingerprint, version: outcome.browser.version };
    host.store.save(&key, &probed)?;
    Ok(Ok(probed))
}

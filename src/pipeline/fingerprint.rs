//! Each engine's fingerprint: the runtime's contents, and how this host really draws a probe page.
//!
//! Two hosts share captures only if both parts agree. The drawing is kept locally, by runtime and CPU.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Once,
    thread,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CAPTURE_CODE,
    pool::{App, Host, NoEngine, Pool},
    selection::Task,
};
use crate::{
    model::{
        Digest,
        job::Job,
        plan::NamedProfile,
        profile::{Engine, Profile},
        report::{ProfileSummary, Report},
        step::{Action, Area, Step},
        tree::{Blob, Entry, Tree},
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
    /// Probes the engines of these profiles, and describes them in the report.
    pub fn probe(host: &Host, profiles: &[NamedProfile], report: &mut Report) -> Result<Self> {
        Self::probe_in(&Pool::new(host, probe_app()?), profiles, [], &|| {}, report)
    }

    /// The same, and `heir` gets the browsers that this starts. `others` are only probed.
    ///
    /// A store that lacks the drawing seldom has captures, so the idle jobs meanwhile start browsers for the first `tasks`.
    pub fn probe_for(
        heir: &Pool,
        profiles: &[NamedProfile],
        others: impl IntoIterator<Item = Engine>,
        tasks: &[Task],
        report: &mut Report,
    ) -> Result<Self> {
        let (pool, once) = (Pool::new(heir.host, probe_app()?), Once::new());
        let probes = BTreeSet::from_iter(profiles.iter().map(|named| named.profile.engine)).len();
        let beside_probes =
            || tasks.iter().take(heir.host.jobs()).skip(probes).filter(|_| heir.works_ahead());
        let engines = thread::scope(|scope| {
            let start_browsers = || {
                for task in beside_probes() {
                    scope.spawn(|| pool.start_spare_browser(&task.profile.profile));
                }
            };
            Self::probe_in(&pool, profiles, others, &|| once.call_once(start_browsers), report)
        })?;
        heir.inherit(pool).map(|()| engines)
    }

    fn probe_in(
        pool: &Pool,
        profiles: &[NamedProfile],
        others: impl IntoIterator<Item = Engine>,
        before_drawing: &(dyn Fn() + Sync),
        report: &mut Report,
    ) -> Result<Self> {
        let of_profiles = BTreeSet::from_iter(profiles.iter().map(|named| named.profile.engine));
        let engines = Vec::from_iter(&of_profiles | &BTreeSet::from_iter(others));
        let probed = BTreeMap::from_iter(
            pool.host.map(&engines, |&engine| Ok((engine, probe(pool, engine, before_drawing)?)))?,
        );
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

fn probe_app() -> Result<App> {
    let page = Entry::File(Blob { digest: Digest::of(PAGE), size: PAGE.len() as u64 });
    Ok(App::of_static(Tree::new([("index.html".into(), page)].into())?))
}

fn probe(pool: &Pool, engine: Engine, before_drawing: &dyn Fn()) -> Result<Result<Probed, NoEngine>> {
    let host = pool.host;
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

    host.store.put(PAGE)?;
    before_drawing();
    let job = Job {
        steps: vec![
            Step::new("goto", Action::Goto { url: "/index.html".into(), status: None }),
            Step::new(
                "capture",
                Action::Capture { name: "probe".into(), area: Area::Viewport, blank: false },
            ),
        ],
        profile: Profile { engine, viewport: [480, 200], ..Profile::default() },
        skips_coverage: true,
        skips_survey: true,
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

//! Runs the jobs of design comps.

mod frozen;
mod gate;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::gate::{Browsers, Gate};
use super::{
    confirm::{Runs, count_captures},
    fingerprint::Engines,
    jobs::JobMaker,
    reuse::Reuse,
    testbed::Testbed,
};
use crate::{
    comp::{self, Seen, Spec},
    model::{
        comp::Comp,
        job::{DomComparison, Job},
        plan::Scenario,
        report::{Report, Status},
        side::Side,
    },
    store::Key,
};

/// The comps of a run, which are checked on the candidate alone.
pub struct Comps(Vec<Spec>);

impl Comps {
    /// Refuses a spec that could not fail, and lists the pictures that the candidate replaced.
    pub fn load(testbed: &Testbed, comps: &[Comp], report: &mut Report) -> Result<Self> {
        let [old, new] = testbed.sides.each_ref().map(|side| side.draft.files(testbed.workspace));
        for picture in pictures(comps) {
            if old.read(picture)?.is_some_and(|old| new.read(picture).is_ok_and(|new| new != Some(old))) {
                report.config_changes.push(format!("the approved picture {picture} changed"));
            }
        }
        comps.iter().map(|comp| Spec::load(comp, &*new)).collect::<Result<_>>().map(Self)
    }

    pub fn jobs(&self, testbed: &Testbed) -> Vec<Job> {
        self.0.iter().flat_map(|spec| jobs(spec, &testbed.plan.shared, &testbed.jobs)).collect()
    }

    /// With no `cache`, every capture is taken afresh and none is kept.
    pub fn check(
        &self,
        testbed: &Testbed,
        engines: &Engines,
        cache: Option<&Reuse>,
        report: &mut Report,
    ) -> Result<Vec<Runs>> {
        let (host, mut runs) = (&testbed.workspace.host, Vec::new());
        for spec in &self.0 {
            testbed.workspace.progress.stage(&format!("checking the comp {}", spec.comp.name));
            let jobs = jobs(spec, &testbed.plan.shared, &testbed.jobs);
            let cache = cache.zip(engines.fingerprint(spec.comp.engine).ok());
            let obtain = |(index, job): &(usize, &Job)| {
                let name = format!("comp {} ({})", spec.comp.name, index + 1);
                let key = cache.map(|(reuse, fingerprint)| reuse.key(&name, job, fingerprint));
                Ok(match cache.zip(key.as_ref()).and_then(|((reuse, _), key)| reuse.find(key, job)) {
                    Some(record) => (Ok(record.outcome), Source::Cache),
                    None => (
                        testbed.capture(Side::Candidate, job)?.map_err(|cause| cause.0),
                        Source::Browser(key),
                    ),
                })
            };
            let obtained = host.map(&Vec::from_iter(jobs.iter().enumerate()), obtain)?;
            let (seen, sources): (Vec<Seen>, Vec<_>) = obtained.into_iter().unzip();
            let judged = comp::judge(spec, &jobs, &seen, &|blob| host.store.get(blob))?;
            judged.images.values().try_for_each(|png| host.store.put(png).map(drop))?;

            // No second capture confirms a comp's failure, so a failure must not come from the cache.
            let passed = judged.checks.iter().all(|check| check.status == Status::Pass);
            for ((outcome, source), job) in seen.into_iter().zip(sources).zip(jobs) {
                let Ok(outcome) = outcome else { continue };
                match source {
                    Source::Cache => report.work.captures_cached += count_captures(&outcome),
                    Source::Browser(key) => {
                        report.work.captures_run += count_captures(&outcome);
                        if let Some((key, (reuse, _))) = key.filter(|_| passed).zip(cache) {
                            host.store.save(&key, &reuse.record(&job, outcome.clone())?)?;
                        }
                    }
                }
                runs.push([None, Some((job, outcome))]);
            }
            report.results.extend(judged.checks);
        }
        Ok(runs)
    }
}

enum Source {
    Cache,
    /// With the key to keep it under, if the cache is in use.
    Browser(Option<Key>),
}

fn pictures(comps: &[Comp]) -> BTreeSet<&str> {
    comps.iter().flat_map(|comp| &comp.views).map(|view| view.image.as_str()).collect()
}

fn jobs(spec: &Spec, shared: &Scenario, maker: &JobMaker) -> Vec<Job> {
    // Only a comp's pixels are scored, so what its markup means is not read.
    let job =
        |(scenario, profile): &(_, _)| Job { dom: DomComparison::Exact, ..maker.job(scenario, profile) };
    spec.scenarios(shared).iter().map(job).collect()
}

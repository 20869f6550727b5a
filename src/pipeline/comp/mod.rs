//! Runs the jobs of design comps. They are never cached: a saved screenshot is not an input.

mod frozen;
mod gate;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::gate::{Browsers, Gate};
use super::{
    pool::{Host, Pool},
    testbed::Testbed,
};
use crate::{
    comp::{self, Judged, Seen, Spec},
    model::{comp::Comp, job::Job, plan::NamedProfile, report::Report, side::Side},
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

    pub fn check(&self, testbed: &Testbed, report: &mut Report) -> Result<()> {
        let host = &testbed.workspace.host;
        for spec in &self.0 {
            testbed.workspace.progress.stage(&format!("checking the comp {}", spec.comp.name));
            let (judged, _) = check(host, &testbed.pools[Side::Candidate], spec, &base_job(testbed))?;
            judged.images.values().try_for_each(|png| host.store.put(png).map(drop))?;
            report.results.extend(judged.checks);
        }
        Ok(())
    }
}

fn pictures(comps: &[Comp]) -> BTreeSet<&str> {
    comps.iter().flat_map(|comp| &comp.views).map(|view| view.image.as_str()).collect()
}

fn base_job(testbed: &Testbed) -> Job {
    testbed.job(&testbed.plan.shared, &NamedProfile::default())
}

fn check(host: &Host, pool: &Pool, spec: &Spec, base: &Job) -> Result<(Judged, Vec<Seen>)> {
    let jobs = spec.jobs(base);
    let answers = pool.capture_all(&jobs)?;
    let seen: Vec<_> = answers.into_iter().map(|answer| answer.map_err(|cause| cause.0)).collect();
    let judged = comp::judge(spec, &jobs, &seen, &|blob| host.store.get(blob))?;
    Ok((judged, seen))
}

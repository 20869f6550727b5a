//! Runs the jobs of design comps. They are never cached: a saved screenshot is not an input.

mod frozen;
mod gate;

use anyhow::{Context, Result};

pub use self::gate::Gate;
use super::{
    pins::Pins,
    pool::{Host, Pool},
};
use crate::{
    comp::{self, Judged, Seen, Spec},
    config::{self, Files},
    model::{job::Job, plan::Plan, report::Check},
};

/// Checks comps against the app in a pool.
pub struct Checker<'a> {
    pub host: &'a Host,
    pub pool: &'a Pool<'a>,
    /// With the seed's values filled in.
    pub plan: &'a Plan,
    /// Where the mocks' files are.
    pub source: &'a dyn Files,
    pub pins: &'a Pins,
}

impl Checker<'_> {
    /// The results for a report. Their images are in the store.
    pub fn results(&self, spec: &Spec) -> Result<Vec<Check>> {
        let (Judged { checks, images }, _) = self.check(spec)?;
        images.values().try_for_each(|png| self.host.store.put(png).map(drop))?;
        Ok(checks)
    }

    fn check(&self, spec: &Spec) -> Result<(Judged, Vec<Seen>)> {
        let jobs = spec.jobs(&self.base_job()?);
        let answers = self.pool.capture_all(&jobs)?;
        let seen: Vec<_> = answers.into_iter().map(|answer| answer.map_err(|cause| cause.0)).collect();
        let judged = comp::judge(spec, &jobs, &seen, &|blob| self.host.store.get(blob))?;
        Ok((judged, seen))
    }

    /// The config's rules are left out: a comp has masks of its own, which its budgets allow for.
    fn base_job(&self) -> Result<Job> {
        let shared = &self.plan.shared;
        let mut files = self.pins.files.clone();
        for file in shared.mocks.iter().filter_map(|mock| mock.file.as_ref()) {
            let bytes = self.source.read(file)?.with_context(|| format!("a mock's file {file} doesn't exist"))?;
            files.insert(file.clone(), self.host.store.put(bytes)?);
        }
        Ok(Job {
            now: config::now(self.plan),
            timing: shared.timing,
            mocks: shared.mocks.clone(),
            long_polls: shared.long_polls.clone(),
            pins: self.pins.by_url.clone(),
            files,
            ..Job::default()
        })
    }
}

//! Work that is done ahead of a job which is likely to come. If any of it fails, the job meets that itself.
//!
//! An app that runs commands would have to be unpacked whole, and its clock runs on, so it is left alone.

use std::time::Duration;

use anyhow::Result;

use super::{Pool, lock, time_limit, worker::Worker};
use crate::model::{
    job::Job,
    profile::Profile,
    protocol::{Reply, Request},
};

impl Pool<'_> {
    pub fn works_ahead(&self) -> bool {
        !self.app.runs_commands()
    }

    /// Starts a browser, if the pool has no worker yet.
    pub fn warm_up(&self, profile: &Profile) {
        let _warming_up = lock(&self.warming_up);
        let has_workers = lock(&self.files).is_some();
        if !has_workers {
            self.start_spare_browser(profile);
        }
    }

    pub fn start_spare_browser(&self, profile: &Profile) {
        if !self.works_ahead() || self.host.require(profile.engine).is_err() {
            return;
        }
        let Ok(mut worker) = self.files().and_then(|files| Worker::start(&self.host.sandbox, &files)) else {
            return;
        };
        if let Ok(Ok(Reply::Ready)) = self.ask(&mut worker, &Request::Launch(profile.clone()), Duration::ZERO)
        {
            lock(&self.idle).push(worker);
        }
    }

    /// Has a worker play the job up to its first capture, and wait there.
    pub fn rehearse(&self, job: Job) {
        if self.works_ahead()
            && let Ok(worker) = self.host.sandbox.watching_space(|| self.rehearse_now(job))
        {
            lock(&self.idle).push(worker);
        }
    }

    /// An open page takes CPU for as long as it waits.
    pub(super) fn end_rehearsals(&self) {
        lock(&self.idle).retain_mut(|worker| {
            let Some(job) = worker.rehearsed() else { return true };
            let request = Request::Launch(job.profile.clone());
            matches!(self.ask(worker, &request, Duration::ZERO), Ok(Ok(Reply::Ready)))
        });
    }

    fn rehearse_now(&self, job: Job) -> Result<Worker> {
        let (_turn, files) = (self.host.turn()?, self.files()?);
        job.files.values().try_for_each(|file| files.provide(&self.host.store, *file))?;
        let (mut worker, limit) = (self.worker(Some(&job))?, time_limit(&job));
        self.ask(&mut worker, &Request::Rehearse(Box::new(job)), limit)?.map(|_| worker)
    }
}

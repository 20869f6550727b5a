//! Hands running workers, with their browsers, from one pool to another: to the next, or to the other side's.
//!
//! A worker goes on to another build only if both are static and run no command. A server or a helper can leave
//! files in its worker's sandbox, where the next build would find them.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{App, Host, Pool, app_files::AppFiles, lock, worker::Worker};
use crate::model::protocol::{Reply, Request};

/// The workers come first, so that they have ended before their files go.
pub(super) struct Crew {
    workers: Vec<Worker>,
    files: Arc<AppFiles>,
    app: App,
}

impl<'a> Pool<'a> {
    /// One for each side. Starting a browser costs more than a capture, so they take each other's idle workers where
    /// they may. Under `--watch` each keeps its own, for the next run.
    pub fn of_sides(host: &'a Host, apps: [App; 2]) -> [Self; 2] {
        let may_share = host.session.is_none() && !apps.iter().any(App::runs_commands);
        let [mut one, mut other] = apps.map(|app| Self::new(host, app));
        if may_share {
            (one.partners, other.partners) = (Some(other.idle.clone()), Some(one.idle.clone()));
        }
        [one, other]
    }

    /// Takes an idle worker from the other side, unless it holds a page open for that side.
    pub(super) fn borrow_worker(&self, is_fit: impl Fn(&Worker) -> bool) -> Result<Option<Worker>> {
        let is_free = |worker: &mut Worker| worker.rehearsed().is_none() && is_fit(worker);
        let free = self.partners.as_ref().and_then(|idle| lock(idle).extract_if(.., is_free).next());
        let Some(mut worker) = free else { return Ok(None) };
        let has_changed = worker.change_sides(self.files()?.site(), self.with_grace(Duration::ZERO));
        Ok(has_changed.then_some(worker))
    }

    /// Takes the other pool's workers, unless this one has begun to work.
    pub fn inherit(&self, other: Pool) -> Result<()> {
        let has_begun = lock(&self.files).is_some();
        other.release_crew().filter(|_| !has_begun).map_or(Ok(()), |crew| self.take_crew(crew))
    }

    pub(super) fn release_crew(&self) -> Option<Crew> {
        let files = lock(&self.files).take()?;
        Some(Crew { workers: std::mem::take(&mut *lock(&self.idle)), files, app: self.app.clone() })
    }

    pub(super) fn take_crew(&self, mut crew: Crew) -> Result<()> {
        crew.workers.retain(Worker::is_running);
        if crew.app != self.app {
            let are_only_files = !crew.app.runs_commands() && !self.app.runs_commands();
            let Some(files) = Arc::get_mut(&mut crew.files).filter(|_| are_only_files) else { return Ok(()) };
            let request = Request::Serve(files.serve_instead(&self.app)?);
            let limit = self.with_grace(Duration::ZERO);
            crew.workers
                .retain_mut(|worker| matches!(worker.ask(&request, limit, |_| false), Ok(Reply::Ready)));
        }
        *lock(&self.idle) = crew.workers;
        *lock(&self.files) = Some(crew.files);
        Ok(())
    }
}

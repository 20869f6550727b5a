//! Hands running workers, with their browsers, from one pool to another.
//!
//! A worker goes on to another build only if both are static and run no command. A server or a helper can leave
//! files in its worker's sandbox, where the next build would find them.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{App, Pool, app_files::AppFiles, lock, worker::Worker};
use crate::model::protocol::{Reply, Request};

/// The workers come first, so that they have ended before their files go.
pub(super) struct Crew {
    workers: Vec<Worker>,
    files: Arc<AppFiles>,
    app: App,
}

impl Pool<'_> {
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

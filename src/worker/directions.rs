//! Which shots a job takes, and where it describes elements.
//!
//! A rehearsal learns that late. It plays a job up to its first capture's first shot, replies, and waits for the
//! next request. If that is the same job with its directions, the play goes on as that job's.

use std::{
    cell::{Cell, OnceCell, RefCell},
    sync::Arc,
};

use super::{
    halt::{Halt, Result},
    parent,
};
use crate::model::{
    job::Job,
    outcome::{Rect, Shot},
    protocol::{Reply, Request},
};

pub struct Directions {
    job: Arc<Job>,
    /// The job that has them. A rehearsal starts without.
    given: OnceCell<Arc<Job>>,
    /// The capture and the label of each shot that was taken without them.
    undirected: RefCell<Vec<(String, String)>>,
    interruption: Cell<Option<Request>>,
}

impl Directions {
    pub fn of(job: Job) -> Self {
        let directions = Self::for_rehearsal(job);
        directions.given.get_or_init(|| directions.job.clone());
        directions
    }

    pub fn for_rehearsal(job: Job) -> Self {
        let (given, undirected, interruption) = Default::default();
        Self { job: Arc::new(job), given, undirected, interruption }
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.job
    }

    /// The shot that stands for this one, if it need not be taken.
    pub fn known_shot(&self, capture: &str, label: &str) -> Option<Shot> {
        self.given.get()?.known_shots.get(capture)?.iter().find(|shot| shot.label == label).cloned()
    }

    /// The areas to describe in a shot that has just been taken.
    pub fn areas_in(&self, capture: &str, label: &str) -> Vec<Rect> {
        let Some(job) = self.given.get() else {
            self.undirected.borrow_mut().push((capture.into(), label.into()));
            return Vec::new();
        };
        job.areas_in(capture, label)
    }

    /// In a rehearsal, blocks until the next request. Fails unless the play so far is also that request's.
    pub fn wait(&self) -> Result<()> {
        if self.given.get().is_some() {
            return Ok(());
        }
        parent::send(&Reply::Ready)?;
        let misses_nothing = |job: &Job| {
            self.undirected.borrow().iter().all(|(capture, label)| job.areas_in(capture, label).is_empty())
        };
        match parent::next_request()? {
            Request::Capture(job) if job.without_directions() == *self.job && misses_nothing(&job) => {
                tracing::debug!("going on from the rehearsal");
                self.given.get_or_init(|| job.into());
                Ok(())
            }
            other => {
                self.interruption.set(Some(other));
                Err(Halt::not_run("another request ended the rehearsal"))
            }
        }
    }

    /// The request that ended the rehearsal, and has yet to be answered.
    pub fn take_interruption(&self) -> Option<Request> {
        self.interruption.take()
    }
}

//! What outlasts a run under `--watch`: each side's workers, with their browsers.

use std::{
    fmt,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use anyhow::Result;

use super::{Pool, handover::Crew, lock};
use crate::model::side::Side;

#[derive(Default)]
pub struct Session {
    kept: Mutex<[Option<Kept>; 2]>,
    is_superseded: AtomicBool,
}

struct Kept {
    crew: Crew,
    place: Place,
}

/// Whose workers a pool has.
#[derive(Clone, PartialEq)]
pub(super) struct Place {
    side: Side,
    /// The engines' fingerprint, by which an upgraded browser takes the place of one that still runs.
    runtime: String,
}

/// The inputs changed during a run, which therefore has no verdict.
#[derive(Debug)]
pub struct Superseded;

impl fmt::Display for Superseded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the files changed during the run")
    }
}

impl std::error::Error for Superseded {}

impl Session {
    pub fn begin_run(&self) {
        self.is_superseded.store(false, SeqCst);
    }

    /// From now on, each job of this run fails before it starts.
    pub fn supersede(&self) {
        self.is_superseded.store(true, SeqCst);
    }

    pub fn is_superseded(&self) -> bool {
        self.is_superseded.load(SeqCst)
    }
}

impl Pool<'_> {
    /// Takes over the workers that this side had in the session's last run, and leaves its own to the next.
    /// It comes before the first job.
    pub fn resume(&self, side: Side, runtime: &str) -> Result<()> {
        let Some(session) = &self.host.session else { return Ok(()) };
        let place = self.place.get_or_init(|| Place { side, runtime: runtime.into() });
        let kept = lock(&session.kept)[side].take().filter(|kept| kept.place == *place);
        kept.map_or(Ok(()), |kept| self.take_crew(kept.crew))
    }

    pub(super) fn leave_workers_to_session(&self) {
        let (Some(session), Some(place)) = (&self.host.session, self.place.get()) else { return };
        self.end_rehearsals();
        let Some(crew) = self.release_crew() else { return };
        lock(&session.kept)[place.side] = Some(Kept { crew, place: place.clone() });
    }
}

//! What one service has captured: its open handles, and the latest capture of each comp.
//!
//! All of it is in this process's memory, where a builder can't reach it.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::StatusCode;
use tokio::sync::Semaphore;

use super::{
    audit::{self, Audit},
    ledger::{Ledger, Snapshot},
    protocol::{self, Captured, Released, Verified},
};
use crate::{
    comp::evidence::{self, Transport},
    pipeline::comp::{Browsers, Gate},
};

const HANDLE_LIFE: Duration = Duration::from_mins(10);
const MOST_HANDLES: usize = 64;
/// One runs, and the others wait for it.
const MOST_ACTIVE_CAPTURES: usize = 4;
const MOST_CAPTURES: usize = 10_000;
/// As Base64, it still fits the largest response.
const LARGEST_EVIDENCE: usize = 64 << 20;

pub struct Refusal(pub StatusCode, pub String);

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    }
}

pub struct Session {
    gate: Gate,
    /// Its lock makes captures take turns, so that the latest is the one of the newest sources.
    browsers: Mutex<Browsers>,
    active: Semaphore,
    ledger: Mutex<Ledger>,
}

impl Session {
    pub fn new(gate: Gate, browsers: Browsers) -> Self {
        let active = Semaphore::new(MOST_ACTIVE_CAPTURES);
        Self { gate, browsers: Mutex::new(browsers), active, ledger: Mutex::default() }
    }

    pub(super) fn capture(&self, name: &str) -> Result<Captured, Refusal> {
        let comp = self.gate.comp(name).map_err(|error| Refusal(StatusCode::NOT_FOUND, error.to_string()))?;
        let too_many = |what: String| Refusal(StatusCode::TOO_MANY_REQUESTS, what);
        let _place = self.active.try_acquire().map_err(|_| {
            too_many(format!("{MOST_ACTIVE_CAPTURES} captures are active: wait for one to end"))
        })?;
        let browsers = self.browsers.lock().unwrap_or_else(PoisonError::into_inner);
        if self.ledger().handles.len() >= MOST_HANDLES {
            return Err(too_many(format!("{MOST_HANDLES} handles are open: release one")));
        }
        if self.ledger().issued.len() >= MOST_CAPTURES {
            return Err(too_many(format!("a service makes at most {MOST_CAPTURES} captures")));
        }

        let handle = protocol::random_hex()?;
        let transport = Transport::Service { handle: handle.clone() };
        let evidence = self.gate.check_files(vec![self.gate.spec(comp)?], &browsers, &transport)?.remove(0);
        if evidence.files.values().map(Vec::len).sum::<usize>() > LARGEST_EVIDENCE {
            let cause = format!("the evidence is over {} MiB: split the comp", LARGEST_EVIDENCE >> 20);
            return Err(Refusal(StatusCode::INSUFFICIENT_STORAGE, cause));
        }
        let status = evidence.receipt.verdict;
        let receipt_hash = evidence::sha256(&evidence.files[evidence::RECEIPT]);
        let mut ledger = self.ledger();
        ledger.issued.insert((name.to_owned(), receipt_hash.clone()));
        let snapshot =
            Arc::new(Snapshot { receipt: evidence.receipt, receipt_hash, checks: evidence.checks });
        ledger.handles.insert(handle.clone(), (Instant::now(), snapshot.clone()));
        ledger.latest.insert(name.to_owned(), snapshot);
        let files = evidence.files.into_iter().map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes)));
        Ok(Captured { handle, status, files: files.collect() })
    }

    pub(super) fn verify(&self, handle: &str) -> Result<Verified, Refusal> {
        let (_, snapshot) = self.ledger().handles.get(handle).cloned().ok_or_else(unknown_handle)?;
        let changed = self.gate.changed_since(&snapshot.receipt)?;
        Ok(Verified { current: changed.is_empty(), changed })
    }

    pub(super) fn release(&self, handle: &str) -> Result<Released, Refusal> {
        self.ledger().handles.remove(handle).map(|_| Released { released: true }).ok_or_else(unknown_handle)
    }

    pub(super) fn audit(&self) -> Result<Audit, Refusal> {
        let ledger = self.ledger().clone();
        Ok(audit::audit(&self.gate, &ledger)?)
    }

    /// Without the handles that have expired.
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.handles.retain(|_, (opened, _)| opened.elapsed() < HANDLE_LIFE);
        ledger
    }
}

fn unknown_handle() -> Refusal {
    Refusal(StatusCode::NOT_FOUND, "this handle is unknown, released or expired".into())
}

//! Works on the two sides at once.

use std::{panic::resume_unwind, thread};

use anyhow::Result;

use crate::model::side::Side;

pub fn both<R: Send>(work: impl Fn(Side) -> Result<R> + Sync) -> Result<[R; 2]> {
    thread::scope(|scope| {
        let reference = scope.spawn(|| work(Side::Reference));
        let candidate = work(Side::Candidate);
        Ok([reference.join().unwrap_or_else(|panic| resume_unwind(panic))?, candidate?])
    })
}

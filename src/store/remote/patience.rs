//! How long a run waits for a remote: a few seconds, and beyond that only while the wait pays.

use std::{sync::Mutex, time::Duration};

use anyhow::{Result, bail};
use tokio::time::{Instant, timeout_at};

use crate::store::locked;

/// What a remote starts with, and the most that it can have in hand.
const MOST: Duration = Duration::from_secs(4);

/// Earned by any answer. With requests in parallel, this covers a round trip of 160 ms.
pub const FOR_AN_ANSWER: Duration = Duration::from_millis(5);

/// Earned by a trusted record or its image: about what the capture would have cost.
pub const FOR_A_RESULT: Duration = Duration::from_millis(250);

/// Earned by each byte, which is a rate of 1 MB/s.
pub const FOR_A_BYTE: Duration = Duration::from_micros(1);

/// The waiting time in hand, which passes only during a wait.
pub struct Patience(Mutex<Duration>);

pub struct Deadline(Mutex<Instant>);

impl Patience {
    pub fn new() -> Self {
        Self(MOST.into())
    }

    /// Of two waits at once the later sets what is left, since the same seconds passed for both.
    pub async fn wait<T>(&self, work: impl AsyncFnOnce(&Deadline) -> Result<T>) -> Result<T> {
        let deadline = Deadline((Instant::now() + *locked(&self.0)).into());
        let mut work = std::pin::pin!(work(&deadline));
        loop {
            let until = deadline.at();
            if let Ok(done) = timeout_at(until, &mut work).await {
                *locked(&self.0) = deadline.at().saturating_duration_since(Instant::now());
                return done;
            }
            if deadline.at() == until {
                bail!("it is too slow");
            }
        }
    }
}

impl Deadline {
    pub fn earn(&self, time: Duration) {
        let mut at = locked(&self.0);
        *at = (*at + time).min(Instant::now() + MOST);
    }

    fn at(&self) -> Instant {
        *locked(&self.0)
    }
}

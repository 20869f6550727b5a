//! The limit on each call into the browser, which a page that never yields would keep for ever.

use std::{fmt, sync::Arc, time::Duration};

use crate::browser::{Fault, Result, witness::Witness};

#[derive(Clone)]
pub struct Deadline {
    limit: Duration,
    witness: Arc<Witness>,
}

impl Deadline {
    pub fn new(limit: Duration, witness: Arc<Witness>) -> Self {
        Self { limit, witness }
    }

    pub async fn meet<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(self.limit, call).await.unwrap_or_else(|_| Err(self.missed()))
    }

    pub fn missed(&self) -> Fault {
        let cause = if self.witness.is_flooded_with_dialogs() { "it opens dialogs" } else { "a script runs" };
        Fault::Broken(format!("the page didn't answer within {self}: {cause} without end"))
    }
}

impl fmt::Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.limit).fmt(f)
    }
}

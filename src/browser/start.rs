//! Waits for a program that has just been started.

use std::time::Duration;

use anyhow::{Result, ensure};
use camino::Utf8Path;

use crate::sandbox::Process;

pub const POLL: Duration = Duration::from_millis(2);

/// Asks until `ready` gives something, and fails with the program's output if it ends first.
pub async fn until<T>(process: &Process, program: &Utf8Path, ready: impl Fn() -> Option<T>) -> Result<T> {
    loop {
        if let Some(found) = ready() {
            return Ok(found);
        }
        ensure!(
            process.wait(Duration::ZERO)?.is_none(),
            "{program} ended as it started:\n{}",
            process.output()
        );
        tokio::time::sleep(POLL).await;
    }
}

/// The rest of the line in which the process has printed `words`.
pub fn announced(process: &Process, words: &str) -> Option<String> {
    Some(process.output().split_once(words)?.1.split_once('\n')?.0.into())
}

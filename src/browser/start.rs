//! What an engine needs in order to start, and the wait for its program.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, ensure};
use camino::Utf8Path;

use crate::{
    model::{profile::Profile, protocol::Tools},
    sandbox::Process,
};

pub const POLL: Duration = Duration::from_millis(2);

pub struct Launch<'a> {
    pub tools: &'a Tools,
    pub profile: &'a Profile,
    /// The gateway, through which every request must go. It answers HTTPS with a certificate
    /// that nobody signed.
    pub proxy: SocketAddr,
    /// An empty folder for the browser's own files.
    pub folder: &'a Utf8Path,
    /// Whether the browser's own sandbox has to start.
    pub sandboxed: bool,
}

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

//! The worker's end of the pipes to the process that started it.

use std::io::{self, Write};

use anyhow::Result;

use crate::model::{
    Digest,
    protocol::{Reply, Request},
};

pub fn send(reply: &Reply) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(reply)?)
}

/// Returns once this file of a static build is in `Setup::files`. It blocks the worker's one thread, so
/// nothing else uses the pipes meanwhile.
pub fn ask_for(file: Digest) -> Result<()> {
    send(&Reply::Wants(file))?;
    io::stdin().read_line(&mut String::new())?;
    Ok(())
}

/// It blocks the thread too, so a page that asks for a file meanwhile can't use the pipes.
pub fn next_request() -> Result<Request> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

/// Takes whole lines of the log, for the parent to print.
pub struct LogLines;

impl Write for LogLines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        send(&Reply::Log(String::from_utf8_lossy(line).trim_end().into()))?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

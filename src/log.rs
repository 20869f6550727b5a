//! The log that `-v` and `PARITY_LOG` turn on. Each line has the real time, and in a worker the page's.

use std::{
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result};
use tracing_subscriber::{
    filter::Targets,
    fmt::{MakeWriter, format::Writer},
    prelude::*,
};

/// What `-v` stands for.
pub const VERBOSE: &str = "parity=debug";

const NO_PAGE: u64 = u64::MAX;

static FILTER: OnceLock<String> = OnceLock::new();
static PAGE_TIME: AtomicU64 = AtomicU64::new(NO_PAGE);

pub fn start(filter: &str, output: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) -> Result<()> {
    let targets: Targets = filter.parse().with_context(|| {
        format!(
            "PARITY_LOG={filter:?} is no filter: write it like `debug` or `parity::worker::gateway=debug`"
        )
    })?;
    FILTER.get_or_init(|| filter.into());
    let timer: fn(&mut Writer) -> fmt::Result = write_times;
    let lines = tracing_subscriber::fmt::layer().with_writer(output).with_timer(timer).with_level(false);
    Ok(tracing_subscriber::registry().with(targets).with(lines).try_init()?)
}

/// The filter that the log was started with, for workers to use too.
pub fn filter() -> Option<&'static str> {
    FILTER.get().map(String::as_str)
}

pub fn set_page_time(milliseconds: u64) {
    PAGE_TIME.store(milliseconds, Relaxed);
}

fn write_times(line: &mut Writer) -> fmt::Result {
    write!(line, "{}", jiff::Timestamp::now().strftime("%T%.3f"))?;
    match PAGE_TIME.load(Relaxed) {
        NO_PAGE => Ok(()),
        milliseconds => write!(line, " page={milliseconds}ms"),
    }
}

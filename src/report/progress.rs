//! What a run says on standard error while it works: a live bar in a terminal, and a few lines in a log.

use std::{
    io::Write,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal::{WARNING, style};
use crate::{compare::visible, model::report::Status};

/// A log gets a line at each of this many steps, once a run has taken a while.
const LOG_STEPS: u64 = 10;
const QUIET_AT_FIRST: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    done: AtomicU64,
}

impl Default for Progress {
    fn default() -> Self {
        Self::new()
    }
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_style(template("{spinner} {wide_msg} {elapsed}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, done: AtomicU64::new(0) }
    }

    /// Names the work that starts now, such as `building the reference`.
    pub fn stage(&self, name: &str) {
        if self.bar.is_hidden() {
            self.note(name);
        }
        self.bar.set_message(visible(name));
    }

    /// Starts to count this many jobs.
    pub fn expect(&self, jobs: usize) {
        self.done.store(0, Relaxed);
        self.bar.set_position(0);
        self.bar.set_length(jobs as u64);
        self.bar.set_style(template("{spinner} {bar:28} {pos}/{len} {wide_msg} {elapsed}"));
    }

    /// One job has ended, with this as its worst result.
    pub fn advance(&self, name: &str, worst: Status) {
        let (done, all) = (self.done.fetch_add(1, Relaxed) + 1, self.bar.length().unwrap_or(0).max(1));
        self.bar.inc(1);
        self.bar.set_message(visible(name));
        if !self.bar.is_hidden() {
            if worst < Status::NotRun {
                let colour = style(worst);
                self.print(&format!("{colour}{worst}{colour:#} {}", visible(name)));
            }
        } else if done * LOG_STEPS / all > (done - 1) * LOG_STEPS / all && self.bar.elapsed() > QUIET_AT_FIRST
        {
            self.print(&format!("{done} of {all} done"));
        }
    }

    pub fn note(&self, text: &str) {
        self.print(&visible_lines(text));
    }

    pub fn warn(&self, text: &str) {
        self.print(&format!("{WARNING}warning:{WARNING:#} {}", visible_lines(text)));
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn print(&self, line: &str) {
        // A closed pipe must not end the run.
        let _ = self.bar.suspend(|| writeln!(anstream::stderr(), "{line}"));
    }
}

fn template(text: &str) -> ProgressStyle {
    ProgressStyle::with_template(text).expect("the template is valid").progress_chars("━╸ ")
}

/// Keeps a message's lines, and indents the later ones.
fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n  ")
}

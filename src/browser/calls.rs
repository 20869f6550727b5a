//! Pairs a protocol's numbered commands with their answers.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::oneshot;

use super::{Fault, Result};

/// Each call has a `Tag`, which says whose end would leave it unanswered.
pub struct Calls<Tag> {
    last: u64,
    waiting: HashMap<u64, (Tag, oneshot::Sender<Result<Value>>)>,
    ended: bool,
}

impl<Tag> Calls<Tag> {
    pub fn new() -> Self {
        Self { last: 0, waiting: HashMap::new(), ended: false }
    }

    /// The next command's number, and its answer.
    pub fn begin(&mut self, tag: Tag) -> (u64, impl Future<Output = Result<Value>> + use<Tag>) {
        let (answer, answered) = oneshot::channel();
        self.last += 1;
        if !self.ended {
            self.waiting.insert(self.last, (tag, answer));
        }
        (self.last, async {
            answered.await.unwrap_or_else(|_| Err(Fault::Broken("the browser crashed".into())))
        })
    }

    pub fn answer(&mut self, number: u64, result: Result<Value>) {
        if let Some((_, answer)) = self.waiting.remove(&number) {
            // Some answers are not awaited.
            let _ = answer.send(result);
        }
    }

    pub fn fail(&mut self, lost: impl Fn(&Tag) -> bool, fault: impl Fn() -> Fault) {
        for (_, (_, answer)) in self.waiting.extract_if(|_, (tag, _)| lost(tag)) {
            let _ = answer.send(Err(fault()));
        }
    }

    /// Fails every call, now and from now on.
    pub fn end(&mut self) {
        self.ended = true;
        self.waiting.clear();
    }

    pub fn is_open(&self) -> bool {
        !self.ended
    }
}

/// A page's strings can hold half a surrogate pair, which JSON may carry and Rust may not.
pub fn parse_leniently<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.").expect("a valid pattern")
    });
    let whole = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(text, whole)))
}

/// A string of a message, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list of a message, or nothing.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

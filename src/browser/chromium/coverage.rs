//! Has V8 count which functions run in a context's first window, and knows what that count misses.
//!
//! The count belongs to a renderer process. It covers all of the window's frames, outlasts their
//! documents and garbage collection, and is lost when the window moves to another process. Other
//! windows and workers aren't counted: a second count in one process would clear the first, and
//! theirs would end with them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::connection::Session;
use crate::{
    browser::{
        json::{items, text},
        usage::{Coverage, CoveredScript},
    },
    model::job::address_of,
};

/// A script that runs in the first page. If the count still has it at the end, it has lost nothing.
const MARKER: &str = "parity:coverage";

#[derive(Default)]
pub struct Counter {
    /// That of the window which is counted.
    session: Option<Session>,
    stage: Stage,
    used_elsewhere: BTreeSet<String>,
}

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Off,
    BeforeFirstPage,
    AwaitingRealm,
    Marked,
}

impl Counter {
    pub fn start(&mut self) {
        self.stage = Stage::BeforeFirstPage;
    }

    /// Takes in a target before its code runs.
    pub fn attach(&mut self, session: &Session, info: &Value) {
        match text(&info["type"]) {
            _ if self.stage == Stage::Off => {}
            "page" if self.session.is_none() => {
                session.set_up("Profiler.enable", json!({}));
                session.set_up(
                    "Profiler.startPreciseCoverage",
                    json!({ "callCount": false, "detailed": false }),
                );
                self.session = Some(session.clone());
            }
            "page" | "worker" | "shared_worker" => self.note_use_elsewhere(&info["url"]),
            // A service worker can read or replace any script, and nobody sees what a worklet imports.
            _ => self.stage = Stage::Off,
        }
    }

    /// Takes in an event of a page or a worker.
    pub fn observe(&mut self, from: &str, method: &str, params: &Value) {
        let counted = self.session.as_ref().filter(|session| session.id.as_deref() == Some(from));
        // A worker's own script belongs to no document.
        let is_counted_script =
            counted.is_some() && params["type"] == "Script" && !text(&params["loaderId"]).is_empty();
        match (method, counted) {
            ("Network.requestWillBeSent", _) if !is_counted_script => {
                self.note_use_elsewhere(&params["request"]["url"]);
            }
            ("Network.responseReceived", _) if !is_counted_script => {
                self.note_use_elsewhere(&params["response"]["url"]);
            }
            ("Page.frameNavigated", Some(_))
                if self.stage == Stage::BeforeFirstPage && params["frame"]["url"] != "about:blank" =>
            {
                self.stage = Stage::AwaitingRealm;
            }
            ("Runtime.executionContextCreated", Some(session)) if self.stage == Stage::AwaitingRealm => {
                let (marker, realm) = (format!("0\n//# sourceURL={MARKER}"), &params["context"]["uniqueId"]);
                session.tell("Runtime.evaluate", json!({ "expression": marker, "uniqueContextId": realm }));
                self.stage = Stage::Marked;
            }
            _ => {}
        }
    }

    fn note_use_elsewhere(&mut self, url: &Value) {
        if text(url).starts_with("http") {
            self.used_elsewhere.insert(address_of(text(url)));
        }
    }

    /// The session to take the count from, if it can be of use.
    pub fn session(&self) -> Option<Session> {
        self.session.clone().filter(|_| self.stage == Stage::Marked)
    }

    /// Reads the answer to `Profiler.takePreciseCoverage`.
    pub fn read(&self, taken: &Value) -> Option<Coverage> {
        let scripts: Vec<_> = items(&taken["result"]).iter().map(read_script).collect::<Option<_>>()?;
        let is_whole = scripts.iter().any(|script| script.address == MARKER && !script.ran.is_empty());
        is_whole.then(|| Coverage { scripts, used_elsewhere: self.used_elsewhere.clone() })
    }
}

fn read_script(script: &Value) -> Option<CoveredScript> {
    let offset = |offset: &Value| u32::try_from(offset.as_u64()?).ok();
    let bounds = |range: &Value| Some([offset(&range["startOffset"])?, offset(&range["endOffset"])?]);
    let ranges = items(&script["functions"]).iter().map(|function| &function["ranges"][0]);
    Some(CoveredScript {
        address: address_of(text(&script["url"])),
        // The script's top level comes first.
        length: bounds(ranges.clone().next()?)?[1],
        ran: ranges.filter(|range| range["count"] != 0).map(bounds).collect::<Option<_>>()?,
    })
}

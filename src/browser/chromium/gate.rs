//! Holds a window's subresources back, and lets them go one at a time in an order that repeats.
//!
//! The renderer announces each request as it makes it, and the browser pauses it a little later.
//! Those two events come from different processes, so either can be first.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

/// A navigation that was asked for and didn't begin, or a request that the renderer keeps behind
/// held ones, stops counting after this long.
const STALLED: Duration = Duration::from_secs(3);

/// The kinds of request that are held. The page scripts order `fetch` and `XMLHttpRequest`.
const HELD_KINDS: [&str; 5] = ["Stylesheet", "Script", "Font", "Document", "Image"];

#[derive(Default)]
pub struct Gate {
    requests: HashMap<String, Request>,
    /// The interception's id of each paused request.
    paused: HashMap<String, String>,
    /// The requests of workers, which go on at once.
    free: HashSet<String>,
    /// Frames whose next document has not been requested yet.
    navigating: HashMap<String, Instant>,
    announced: usize,
}

struct Request {
    url: String,
    frame: String,
    loader: String,
    /// The least goes first.
    rank: (usize, bool, String, usize),
    state: State,
}

#[derive(PartialEq)]
enum State {
    Held,
    /// Its turn has come, and the browser has yet to pause it.
    Due(Instant),
    Going,
}

impl Gate {
    pub fn patterns() -> Value {
        json!({ "patterns": HELD_KINDS.map(|kind| json!({ "resourceType": kind })) })
    }

    /// Takes in an event of the window or of one of its workers. Gives the interception, if any,
    /// that may now go on.
    pub fn observe(&mut self, method: &str, params: &Value, top_frame: Option<&str>) -> Option<String> {
        let text = |key: &str| params[key].as_str().unwrap_or_default().to_owned();
        match method {
            "Network.requestWillBeSent" => {
                self.announce(params, top_frame);
                return self.pass(&text("requestId"));
            }
            "Fetch.requestPaused" if params["networkId"].is_null() => return Some(text("requestId")),
            "Fetch.requestPaused" => {
                self.paused.insert(text("networkId"), text("requestId"));
                return self.pass(&text("networkId"));
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.requests.remove(&text("requestId"));
                self.paused.remove(&text("requestId"));
            }
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                self.expect_navigation(&text("frameId"));
            }
            "Page.frameNavigated" => {
                let (id, loader) = (params["frame"]["id"].as_str()?, &params["frame"]["loaderId"]);
                let replaced = |request: &Request| request.frame == id || Some(id) == top_frame;
                self.requests.retain(|_, request| !replaced(request) || request.loader == *loader);
                self.navigating.retain(|frame, _| frame != id && Some(id) != top_frame);
            }
            "Page.frameDetached" => {
                self.requests.retain(|_, request| request.frame != params["frameId"]);
                self.navigating.remove(&text("frameId"));
            }
            "Page.navigatedWithinDocument" | "Page.frameStoppedLoading" => {
                self.navigating.remove(&text("frameId"));
            }
            _ => {}
        }
        None
    }

    pub fn expect_navigation(&mut self, frame: &str) {
        self.navigating.insert(frame.into(), Instant::now());
    }

    fn announce(&mut self, params: &Value, top_frame: Option<&str>) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (id, url) = (text(&params["requestId"]), text(&params["request"]["url"]));
        let (frame, loader) = (text(&params["frameId"]), text(&params["loaderId"]));
        if top_frame.is_none() || loader.is_empty() {
            self.free.insert(id);
            return;
        }
        let kind = HELD_KINDS.iter().position(|kind| params["type"] == *kind);
        if self.requests.contains_key(&id) || (kind.is_none() && params["type"] != "Ping") {
            return;
        }
        let is_document = params["type"] == "Document";
        if is_document {
            self.navigating.remove(&frame);
        }
        // The parser waits for these, so the page can't tell in which order they came.
        let blocks =
            ["Blocking", "InBodyParserBlocking"].iter().any(|b| params["renderBlockingBehavior"] == *b);
        let goes = blocks
            || kind.is_none()
            || !url.starts_with("http")
            || (is_document && Some(&*frame) == top_frame);
        // Layout asks for fonts in no fixed order, and the parser looks ahead of scripts as it can.
        let by_name = if params["type"] == "Font" { url.clone() } else { String::new() };
        self.announced += 1;
        let rank =
            (kind.unwrap_or_default(), params["initiator"]["type"] == "script", by_name, self.announced);
        let state = if goes { State::Going } else { State::Held };
        self.requests.insert(id, Request { url, frame, loader, rank, state });
    }

    fn pass(&mut self, id: &str) -> Option<String> {
        match self.requests.get_mut(id) {
            Some(request) if request.state != State::Held => {
                let interception = self.paused.remove(id)?;
                request.state = State::Going;
                Some(interception)
            }
            None if self.free.contains(id) => self.paused.remove(id),
            _ => None,
        }
    }

    pub fn loading(&self) -> Vec<String> {
        let under_way = self.requests.values().filter(|request| match request.state {
            State::Held => false,
            State::Due(since) => since.elapsed() < STALLED,
            State::Going => true,
        });
        let navigations = self.navigating.values().filter(|since| since.elapsed() < STALLED);
        under_way
            .map(|request| request.url.clone())
            .chain(navigations.map(|_| "a navigation".into()))
            .collect()
    }

    /// The interceptions that may go on, or `None` if nothing is held.
    pub fn release_next(&mut self) -> Option<Vec<String>> {
        let unannounced = self.paused.extract_if(|id, _| !self.requests.contains_key(id));
        let unannounced: Vec<_> = unannounced.map(|(_, interception)| interception).collect();
        if !unannounced.is_empty() {
            return Some(unannounced);
        }
        let held = self.requests.iter_mut().filter(|(_, request)| request.state == State::Held);
        let (id, request) = held.min_by(|(_, one), (_, other)| one.rank.cmp(&other.rank))?;
        request.state = State::Due(Instant::now());
        let id = id.clone();
        Some(self.pass(&id).into_iter().collect())
    }
}

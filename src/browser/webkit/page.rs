//! Follows one page's frames, requests, workers and errors through the inspector's events.

use std::{collections::HashMap, time::Instant};

use serde_json::{Value, json};

use super::{
    channels::{Channels, PageId},
    embedder::messages::ISOLATED_WORLD,
    values::{answer_in, problem_in},
};
use crate::{
    browser::{
        Fault, World,
        json::{items, parse_leniently, text},
        limits,
        queue::{Kind, Queue, Request},
    },
    model::{
        gap::{Gap, GapKind},
        outcome::Problem,
    },
};

#[derive(Default)]
pub struct Page {
    pub id: PageId,
    pub taken: bool,
    /// The top one first.
    pub frames: Vec<String>,
    pub realms: HashMap<(String, World), u64>,
    /// Frames with a document in which no script has run, as when scripts are off.
    pub silent: Vec<String>,
    pub queue: Queue,
    /// The nodes that the inspector has described, while somebody gathers them.
    pub nodes: Vec<Value>,
    /// The last message of the page and of each worker, if it was an error. A repeat only counts it.
    last_problems: HashMap<String, Problem>,
}

impl Page {
    pub fn new(number: u64) -> Self {
        Self { id: PageId { number, target: String::new() }, ..Self::default() }
    }

    pub fn set_up(&mut self, channels: &mut Channels, target: &str) {
        self.id.target = target.into();
        let domains = ["Page.enable", "Runtime.enable", "Console.enable", "Network.enable", "Worker.enable"];
        let contrast = if channels.profile.more_contrast { "More" } else { "NoPreference" };
        let others = [
            ("Page.setEmulatedMedia", json!({ "media": if channels.profile.print { "print" } else { "" } })),
            ("Page.overrideUserPreference", json!({ "name": "PrefersContrast", "value": contrast })),
            ("Page.setBootstrapScript", json!({ "source": channels.realm_script })),
            ("Network.setInterceptionEnabled", json!({ "enabled": true })),
            ("Network.addInterception", json!({ "url": "", "stage": "request" })),
        ];
        for (method, params) in domains.map(|method| (method, json!({}))).into_iter().chain(others) {
            channels.set_up(&self.id, &[], method, params);
        }
    }

    /// Takes in a message of the page, or of the worker that `workers` leads to from there.
    pub fn receive(&mut self, channels: &mut Channels, workers: &[&str], message: &str) {
        let message: Value = parse_leniently(message).unwrap_or_default();
        let (method, params) = (text(&message["method"]), &message["params"]);
        match message["id"].as_u64() {
            Some(id) => channels.calls.answer(id, answer_in(message)),
            None if workers.is_empty() => self.observe(channels, method, params),
            None => self.hear(channels, workers, method, params),
        }
    }

    fn observe(&mut self, channels: &mut Channels, method: &str, params: &Value) {
        let (frame, request) = (text(&params["frameId"]), text(&params["requestId"]));
        match method {
            "Runtime.executionContextCreated" => self.add_realm(&params["context"]),
            "Page.frameStartedLoading" => {
                channels.leaving.clear();
                self.queue.begin_navigation(frame);
            }
            "Page.frameStoppedLoading" => self.queue.end_navigation(frame),
            "Page.frameNavigated" => self.commit(channels, text(&params["frame"]["id"])),
            "Page.frameDetached" => {
                self.end_calls(channels, frame);
                self.queue.forget_frame(frame);
                self.frames.retain(|known| known != frame);
                self.silent.retain(|known| known != frame);
            }
            "Network.requestWillBeSent" => {
                if let Some(kind) = kind_of(params, self.frames.first().is_none_or(|top| top == frame)) {
                    // The inspector announces a request before it pauses it.
                    let _ = self.queue.announce(Request::new(
                        request,
                        text(&params["request"]["url"]),
                        frame,
                        kind,
                    ));
                }
            }
            "Network.requestIntercepted" => {
                if !self.queue.knows(request) || self.queue.pause(request, request).is_some() {
                    self.let_go(channels, request);
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => self.queue.finish(request),
            "DOM.setChildNodes" => self.nodes.extend_from_slice(items(&params["nodes"])),
            _ => self.hear(channels, &[], method, params),
        }
    }

    pub fn release_next(&mut self, channels: &mut Channels) -> bool {
        let released = self.queue.release_next(Instant::now());
        released.iter().flatten().for_each(|request| self.let_go(channels, request));
        released.is_some()
    }

    fn let_go(&self, channels: &mut Channels, request: &str) {
        channels.tell(
            &self.id,
            "Network.interceptContinue",
            json!({ "requestId": request, "stage": "request" }),
        );
    }

    fn add_frame(&mut self, frame: &str) {
        if !self.frames.iter().any(|known| known == frame) {
            self.frames.push(frame.into());
        }
    }

    fn add_realm(&mut self, realm: &Value) {
        let world = match (text(&realm["type"]), text(&realm["name"])) {
            ("normal", _) => World::Main,
            (_, ISOLATED_WORLD) => World::Isolated,
            _ => return,
        };
        let frame = text(&realm["frameId"]);
        self.add_frame(frame);
        self.silent.retain(|known| known != frame);
        self.realms.insert((frame.into(), world), realm["id"].as_u64().unwrap_or_default());
    }

    fn commit(&mut self, channels: &mut Channels, frame: &str) {
        self.end_calls(channels, frame);
        self.queue.end_navigation(frame);
        self.add_frame(frame);
        if self.frames[0] == frame {
            self.frames.truncate(1);
            self.silent.clear();
        } else if !self.silent.iter().any(|known| known == frame) {
            self.silent.push(frame.into());
        }
    }

    /// A promise of a document that has gone never settles.
    fn end_calls(&self, channels: &mut Channels, frame: &str) {
        let is_top = self.frames.first().is_some_and(|top| top == frame);
        let lost = |asked: &String| is_top || asked == frame;
        channels
            .calls
            .fail(|(page, asked)| *page == self.id.number && asked.as_ref().is_some_and(lost), Fault::Gone);
    }

    /// Takes in an event of the page, or of the worker that `path` leads to from there.
    fn hear(&mut self, channels: &mut Channels, path: &[&str], method: &str, params: &Value) {
        let inner = [path, &[text(&params["workerId"])]].concat();
        match method {
            // A worker waits for `Worker.initialized` before it runs its own code.
            "Worker.workerCreated" => {
                let script = json!({ "expression": channels.realm_script.clone() + limits::WATCHER });
                channels.set_up(&self.id, &inner, "Console.enable", json!({}));
                channels.set_up(&self.id, &inner, "Worker.enable", json!({}));
                channels.set_up(&self.id, &inner, "Runtime.evaluate", script);
                channels.set_up(
                    &self.id,
                    path,
                    "Worker.initialized",
                    json!({ "workerId": params["workerId"] }),
                );
            }
            "Worker.dispatchMessageFromWorker" => self.receive(channels, &inner, text(&params["message"])),
            "Console.messageAdded" if let Some(need) = need_in(&params["message"]) => {
                let event = format!("new CompositionEvent('parity-need', {})", json!({ "data": need }));
                channels.tell(
                    &self.id,
                    "Runtime.evaluate",
                    json!({ "expression": format!("dispatchEvent({event})") }),
                );
            }
            "Console.messageAdded" if params["message"]["text"] == "parity-beforeunload" => {
                if !channels.witness.dialog("beforeunload", "").accept {
                    let detail = "WebKit leaves a page even if its beforeunload dialog is dismissed";
                    channels.witness.gap(Gap::new(GapKind::UnsupportedStep, detail));
                }
            }
            _ => self.witness(channels, path.last().unwrap_or(&""), method, params),
        }
    }

    fn witness(&mut self, channels: &Channels, speaker: &str, method: &str, params: &Value) {
        match method {
            "Console.messageAdded" => {
                channels.witness.usage().hear(&params["message"]["parameters"]);
                self.last_problems.remove(speaker);
                self.last_problems
                    .extend(problem_in(&params["message"]).map(|problem| (speaker.into(), problem)));
            }
            "Console.messageRepeatCountUpdated" => {}
            _ => return,
        }
        if let Some(problem) = self.last_problems.get(speaker) {
            channels.witness.problem(problem.clone());
        }
    }
}

/// `None` for what the page scripts order, and for streams and media.
fn kind_of(sent: &Value, in_top_frame: bool) -> Option<Kind> {
    let for_worker = sent["request"]["headers"]["Sec-Fetch-Dest"] == "worker" || sent["targetId"].is_string();
    Some(match text(&sent["type"]) {
        _ if !text(&sent["request"]["url"]).starts_with("http") => return None,
        "Ping" | "Beacon" => Kind::Urgent,
        "Script" if for_worker => Kind::Urgent,
        "Document" if in_top_frame => Kind::Page,
        "Document" => Kind::Frame,
        "StyleSheet" => Kind::Style,
        "Script" => Kind::Script,
        "Font" => Kind::Font,
        "Image" => Kind::Image,
        _ => return None,
    })
}

/// What `needs.js` says that a worker uses.
fn need_in(message: &Value) -> Option<&str> {
    text(&message["text"]).strip_prefix("parity-need ").filter(|_| message["level"] == "debug")
}

//! Follows one page's frames, requests, workers and errors through the inspector's events.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{embedder::messages::ISOLATED_WORLD, session::Lines};
use crate::{
    browser::{
        Fault, World,
        calls::{items, parse_leniently, text},
        limits,
        queue::{Kind, Queue, Request},
        witness::without_stack,
    },
    model::outcome::Problem,
};

#[derive(Default)]
pub struct Page {
    /// The inspector's number for it.
    pub number: u64,
    /// Its name inside the inspector's messages.
    pub target: String,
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
        Self { number, ..Self::default() }
    }

    /// The embedder's number for it.
    pub fn view(&self) -> u64 {
        self.target.trim_start_matches("page-").parse().unwrap_or_default()
    }

    pub fn set_up(&mut self, lines: &mut Lines, target: &str) {
        self.target = target.into();
        for domain in ["Page", "Runtime", "Console", "Network", "Worker"] {
            lines.tell(self, &format!("{domain}.enable"), json!({}));
        }
        lines.tell(self, "Page.setBootstrapScript", json!({ "source": lines.realm_script }));
        lines.tell(self, "Network.setInterceptionEnabled", json!({ "enabled": true }));
        lines.tell(self, "Network.addInterception", json!({ "url": "", "stage": "request" }));
    }

    pub fn observe(&mut self, lines: &mut Lines, method: &str, params: &Value) {
        let (frame, request) = (text(&params["frameId"]), text(&params["requestId"]));
        match method {
            "Runtime.executionContextCreated" => self.add_realm(&params["context"]),
            "Page.frameStartedLoading" => {
                lines.leaving = None;
                self.queue.begin_navigation(frame);
            }
            "Page.frameStoppedLoading" => self.queue.end_navigation(frame),
            "Page.frameNavigated" => self.commit(lines, text(&params["frame"]["id"])),
            "Page.frameDetached" => {
                self.end_calls(lines, frame);
                self.queue.forget_frame(frame);
                self.frames.retain(|known| known != frame);
                self.silent.retain(|known| known != frame);
            }
            "Network.requestWillBeSent" => {
                if let Some(kind) = kind_of(params, self.frames.first().is_none_or(|top| top == frame)) {
                    let url = text(&params["request"]["url"]).into();
                    self.queue.add(Request {
                        id: request.into(),
                        url,
                        frame: frame.into(),
                        kind,
                        held: false,
                    });
                }
            }
            "Network.requestIntercepted" => match self.queue.get(request) {
                Some(request) if request.kind != Kind::Urgent => request.held = true,
                _ => self.let_go(lines, request),
            },
            "Network.loadingFinished" | "Network.loadingFailed" => self.queue.finish(request),
            "DOM.setChildNodes" => self.nodes.extend_from_slice(items(&params["nodes"])),
            _ => self.hear(lines, &[], method, params),
        }
    }

    pub fn let_go(&self, lines: &mut Lines, request: &str) {
        lines.tell(self, "Network.interceptContinue", json!({ "requestId": request, "stage": "request" }));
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

    fn commit(&mut self, lines: &mut Lines, frame: &str) {
        self.end_calls(lines, frame);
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
    fn end_calls(&self, lines: &mut Lines, frame: &str) {
        let is_top = self.frames.first().is_some_and(|top| top == frame);
        let lost = |asked: &String| is_top || asked == frame;
        lines
            .calls
            .fail(|(page, asked)| *page == self.number && asked.as_ref().is_some_and(lost), || Fault::Gone);
    }

    /// Takes in an event of the page, or of the worker that `path` leads to from there.
    fn hear(&mut self, lines: &mut Lines, path: &[&str], method: &str, params: &Value) {
        let inner = [path, &[text(&params["workerId"])]].concat();
        match method {
            // A worker waits for `Worker.initialized` before it runs its own code.
            "Worker.workerCreated" => {
                let script = json!({ "expression": lines.realm_script.clone() + limits::WATCHER });
                self.tell_worker(lines, &inner, "Console.enable", json!({}));
                self.tell_worker(lines, &inner, "Worker.enable", json!({}));
                self.tell_worker(lines, &inner, "Runtime.evaluate", script);
                self.tell_worker(
                    lines,
                    path,
                    "Worker.initialized",
                    json!({ "workerId": params["workerId"] }),
                );
            }
            "Worker.dispatchMessageFromWorker" => {
                let event: Value = parse_leniently(text(&params["message"])).unwrap_or_default();
                self.hear(lines, &inner, text(&event["method"]), &event["params"]);
            }
            "Console.messageAdded" if let Some(need) = need_in(&params["message"]) => {
                let event = format!("new CompositionEvent('parity-need', {})", json!({ "data": need }));
                lines.tell(
                    self,
                    "Runtime.evaluate",
                    json!({ "expression": format!("dispatchEvent({event})") }),
                );
            }
            _ => self.witness(lines, path.last().unwrap_or(&""), method, params),
        }
    }

    fn tell_worker(&self, lines: &mut Lines, path: &[&str], method: &str, params: Value) {
        let Some((worker, outer)) = path.split_last() else { return lines.tell(self, method, params) };
        let message = json!({ "id": 1, "method": method, "params": params }).to_string();
        let wrapped = json!({ "workerId": worker, "message": message });
        self.tell_worker(lines, outer, "Worker.sendMessageToWorker", wrapped);
    }

    fn witness(&mut self, lines: &Lines, speaker: &str, method: &str, params: &Value) {
        match method {
            "Console.messageAdded" => {
                self.last_problems.remove(speaker);
                self.last_problems
                    .extend(problem_in(&params["message"]).map(|problem| (speaker.into(), problem)));
            }
            "Console.messageRepeatCountUpdated" => {}
            _ => return,
        }
        if let Some(problem) = self.last_problems.get(speaker) {
            lines.witness.problem(problem.clone());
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
        "Document" if in_top_frame => Kind::Urgent,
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

fn problem_in(message: &Value) -> Option<Problem> {
    let said = text(&message["text"]);
    // The gateway reports requests, in the same words for every engine.
    let about_a_request = message["source"] == "network"
        || ["due to access control checks", "by Access-Control-Allow-Origin"]
            .iter()
            .any(|sign| said.contains(sign));
    // Our own scripts cause this in each frame whose scripts are off.
    let about_us = said.starts_with("Blocked script execution in");
    if message["level"] != "error" || about_a_request || about_us {
        return None;
    }
    if message["source"] == "javascript" {
        return Some(Problem::Page { message: without_stack(said) });
    }
    let parts: Vec<_> = items(&message["parameters"]).iter().map(describe).collect();
    Some(Problem::Console {
        message: without_stack(&if parts.is_empty() { said.into() } else { parts.join(" ") }),
    })
}

pub fn describe(object: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match object["preview"]["properties"].as_array() {
        Some(properties) if object["subtype"] != "error" => {
            let pair =
                |property: &Value| format!("{}: {}", plain(&property["name"]), plain(&property["value"]));
            format!("{{{}}}", properties.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        _ => plain(object.get("description").or(object.get("value")).unwrap_or(&object["type"])),
    }
}

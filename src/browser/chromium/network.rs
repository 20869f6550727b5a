//! Reads a page's requests and navigations from DevTools events, for its queue and its downloads.

use std::{collections::HashMap, sync::Arc, time::Instant};

use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::browser::{
    downloads::Downloads,
    json::text,
    queue::{Kind, Queue, Request},
};

const HELD_TYPES: [(&str, Kind); 5] = [
    ("Stylesheet", Kind::Style),
    ("Script", Kind::Script),
    ("Font", Kind::Font),
    ("Document", Kind::Frame),
    ("Image", Kind::Image),
];

/// The type of a request for a tab's icon, among others.
const OTHER_TYPE: &str = "Other";

/// The parameters of `Fetch.enable`.
pub fn patterns() -> Value {
    let types = HELD_TYPES.iter().map(|(name, _)| name).chain([&OTHER_TYPE]);
    json!({ "patterns": Vec::from_iter(types.map(|name| json!({ "resourceType": name }))) })
}

/// The command for a paused request that never waits. The whole browser asks for its tab's icon at a real time,
/// which must not reach the app.
pub fn answer_at_once(paused: &Value) -> Option<(&'static str, Value)> {
    let id = &paused["requestId"];
    (paused["resourceType"] == OTHER_TYPE).then(|| {
        if text(&paused["request"]["headers"]["Accept"]).starts_with("image/") {
            ("Fetch.fulfillRequest", json!({ "requestId": id, "responseCode": 204 }))
        } else {
            ("Fetch.continueRequest", json!({ "requestId": id }))
        }
    })
}

#[derive(Default)]
pub struct Network {
    pub queue: Queue,
    pub load_ended: Arc<Notify>,
    /// The address of each answered navigation that has shown no document yet and may be a download.
    undisplayed: HashMap<String, String>,
}

impl Network {
    /// Takes in an event of one of the page's workers, whose requests never wait. Gives the
    /// interception, if any, that may now go on.
    pub fn observe_worker(&mut self, method: &str, params: &Value) -> Option<String> {
        let id = text(&params["requestId"]);
        match method {
            "Network.requestWillBeSent" => return self.queue.exempt(id),
            "Network.loadingFinished" | "Network.loadingFailed" => self.queue.finish(id),
            _ => {}
        }
        None
    }

    /// The same for an event of the page, whose top frame is `top`.
    pub fn observe(
        &mut self,
        method: &str,
        params: &Value,
        top: &str,
        downloads: &mut Downloads,
    ) -> Option<String> {
        let (id, frame) = (text(&params["requestId"]), text(&params["frameId"]));
        match method {
            "Network.requestWillBeSent" => return self.announce(params, top),
            "Fetch.requestPaused" => {
                return params["networkId"]
                    .as_str()
                    .map_or(Some(id.into()), |request| self.queue.pause(request, id));
            }
            "Network.responseReceived"
                if params["type"] == "Document" && may_be_download(&params["response"]) =>
            {
                self.undisplayed.insert(id.into(), text(&params["response"]["url"]).into());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                // A navigation that turns into a download is aborted first.
                if let Some(url) = self.undisplayed.remove(id).filter(|_| params["canceled"] == true) {
                    downloads.expect(&url);
                }
                self.queue.finish(id);
                self.load_ended.notify_waiters();
            }
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                let url = text(&params["url"]);
                if !url.starts_with("javascript:") {
                    self.queue.expect_navigation(frame, url, Instant::now());
                }
            }
            "Page.frameNavigated" => {
                // A navigation's request has its document's id.
                let (frame, document) = (text(&params["frame"]["id"]), text(&params["frame"]["loaderId"]));
                self.undisplayed.remove(document);
                self.queue.replace_document(frame, document, frame == top);
            }
            "Page.frameDetached" => self.queue.forget_frame(frame),
            "Page.navigatedWithinDocument" | "Page.frameStoppedLoading" => self.queue.end_navigation(frame),
            _ => {}
        }
        None
    }

    fn announce(&mut self, sent: &Value, top: &str) -> Option<String> {
        let (id, url, frame) =
            (text(&sent["requestId"]), text(&sent["request"]["url"]), text(&sent["frameId"]));
        let document = text(&sent["loaderId"]);
        // A worker's own script belongs to no document.
        if document.is_empty() {
            return self.queue.exempt(id);
        }
        let held_as = HELD_TYPES.iter().find(|(name, _)| sent["type"] == *name).map(|(_, kind)| *kind);
        if held_as == Some(Kind::Frame) && !self.queue.knows(id) {
            self.queue.end_navigation(frame);
        }
        // The parser waits for these, so the page can't tell in which order they came.
        let blocks = matches!(text(&sent["renderBlockingBehavior"]), "Blocking" | "InBodyParserBlocking");
        let kind = match held_as {
            Some(Kind::Frame) if frame == top => Kind::Page,
            Some(_) if blocks || !url.starts_with("http") => Kind::Urgent,
            Some(kind) => kind,
            None if sent["type"] == "Ping" => Kind::Urgent,
            None => return None,
        };
        let by_script = sent["initiator"]["type"] == "script";
        // The renderer keeps some requests to itself while earlier ones are open.
        self.queue.announce_held(Request {
            document: document.into(),
            by_script,
            importer: sent["initiator"]["url"].as_str().filter(|_| kind == Kind::Script).map(Into::into),
            ..Request::new(id, url, frame, kind)
        })
    }
}

/// A page of HTML can also be aborted before it shows, by the next navigation.
fn may_be_download(response: &Value) -> bool {
    let mut headers = response["headers"].as_object().into_iter().flatten();
    let is_attachment = headers.any(|(name, value)| {
        name.eq_ignore_ascii_case("content-disposition") && !text(value).to_lowercase().starts_with("inline")
    });
    matches!(response["status"].as_u64(), Some(200..=203 | 206))
        && (is_attachment || response["mimeType"] != "text/html")
}

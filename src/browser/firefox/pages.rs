//! Follows a user context's windows, frames and requests through BiDi's events.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Instant,
};

use serde_json::{Value, json};

use super::{connection::Connection, values};
use crate::browser::{
    clipboard::Clipboard,
    downloads::Downloads,
    json::{items, text},
    queue::{A_NAVIGATION, Kind, Queue, Request},
    witness::Witness,
};

pub const ISOLATED_WORLD: &str = "parity";

pub struct Pages {
    pub bidi: Connection,
    pub user_context: String,
    pub witness: Arc<Witness>,
    /// In the order in which they opened.
    pub open: Vec<Page>,
    /// Set while we open a window ourselves.
    pub opening: bool,
    pub has_shared_workers: bool,
    pub downloads: Downloads,
    pub clipboard: Clipboard,
}

#[derive(Default)]
pub struct Page {
    /// The top one first.
    pub frames: Vec<String>,
    /// The frames in which the page scripts have run. A lazy one has none until it loads.
    pub started: HashSet<String>,
    pub queue: Queue,
    pub taken: bool,
    /// The page opened it, and its address is yet to be noted.
    pub unannounced: bool,
    /// The frames that have shown more than their first, empty document.
    committed: HashSet<String>,
    /// The frames of the document that the top one is leaving. Firefox tells of their end only
    /// some time after the next document is there.
    outgoing: Vec<String>,
    /// The id of each frame's latest navigation.
    navigations: HashMap<String, Value>,
}

impl Page {
    /// Notes a window that the page opened, once its address is known.
    pub fn announce(&mut self, url: &str, witness: &Witness) {
        if std::mem::take(&mut self.unannounced) {
            witness.popup(url);
        }
    }
}

impl Pages {
    pub fn holding(&mut self, frame: &str) -> Option<&mut Page> {
        self.open.iter_mut().find(|page| page.frames.iter().any(|known| known == frame))
    }

    pub fn observe(&mut self, method: &str, params: &Value) {
        let frame = text(params.get("context").unwrap_or(&params["source"]["context"]));
        tracing::trace!(
            method,
            frame,
            url = text(params.get("url").unwrap_or(&params["request"]["url"])),
            "event"
        );
        match method {
            "browsingContext.contextCreated" => return self.add_frame(frame, params),
            "browsingContext.contextDestroyed" => return self.remove_frame(params),
            "network.beforeRequestSent" => return self.request(frame, params),
            "script.message" => return self.downloads.note_link(text(&params["data"]["value"])),
            "browsingContext.downloadWillBegin" => self.downloads.count_begun(),
            "log.entryAdded" => self.witness.usage().hear(&params["args"]),
            "script.realmCreated" => {
                self.has_shared_workers |=
                    matches!(text(&params["type"]), "shared-worker" | "service-worker");
            }
            _ => {}
        }
        let is_failed_download =
            method == "network.fetchError" && self.downloads.fail_expected(text(&params["request"]["url"]));
        let (bidi, witness) = (self.bidi.clone(), self.witness.clone());
        let Some(page) = self.holding(frame) else { return };
        match method {
            "script.realmCreated" if params["sandbox"] == ISOLATED_WORLD => {
                page.started.insert(frame.into());
            }
            "network.responseCompleted" | "network.fetchError" if !is_redirect(&params["response"]) => {
                page.queue.finish(text(&params["request"]["request"]));
                // Nothing else ends a navigation that shows no document, not even an error page.
                let is_latest = page.navigations.get(frame) == Some(&params["navigation"]);
                if is_latest && (is_failed_download || params["errorText"] == "NS_BINDING_ABORTED") {
                    page.queue.end_navigation(frame);
                }
            }
            "browsingContext.navigationStarted" => {
                let url = text(&params["url"]);
                page.navigations.insert(frame.into(), params["navigation"].clone());
                if url.starts_with("http") {
                    page.queue.begin_navigation(frame);
                } else if url.starts_with("blob:") {
                    page.queue.expect_navigation(frame, A_NAVIGATION, Instant::now());
                }
                if url != "about:blank" && page.frames[0] == frame {
                    page.announce(url, &witness);
                    page.outgoing = page.frames[1..].to_vec();
                }
            }
            // A new frame's empty document can be announced after the frame has been sent on.
            "browsingContext.navigationCommitted" if params["url"] == "about:blank" => {}
            "browsingContext.navigationCommitted" => {
                page.queue.end_navigation(frame);
                page.committed.insert(frame.into());
                if page.frames[0] == frame {
                    page.started.retain(|started| !page.outgoing.contains(started));
                }
            }
            "browsingContext.navigationFailed" | "browsingContext.fragmentNavigated" => {
                page.queue.end_navigation(frame)
            }
            "browsingContext.downloadWillBegin" => {
                page.queue.end_navigation(frame);
                // A frame that had no document yet gets an empty one, without the page scripts.
                if !page.committed.contains(frame) {
                    page.started.remove(frame);
                }
            }
            "browsingContext.userPromptOpened" => {
                let answer = witness.dialog(text(&params["type"]), text(&params["message"]));
                let typed = answer.text.as_deref().unwrap_or(text(&params["defaultValue"]));
                let reply = json!({ "context": frame, "accept": answer.accept, "userText": typed });
                bidi.tell("browsingContext.handleUserPrompt", reply);
            }
            "log.entryAdded" => {
                values::problem_in(params).into_iter().for_each(|problem| witness.problem(problem))
            }
            _ => {}
        }
    }

    fn add_frame(&mut self, frame: &str, info: &Value) {
        if let Some(page) = self.holding(text(&info["parent"])) {
            page.frames.push(frame.into());
        } else if info["parent"].is_null() && info["userContext"] == self.user_context {
            self.open.push(Page {
                frames: vec![frame.into()],
                unannounced: !self.opening,
                ..Page::default()
            });
        }
    }

    fn remove_frame(&mut self, info: &Value) {
        let frame = text(&info["context"]);
        for mut closed in self.open.extract_if(.., |page| page.frames[0] == frame).filter(|page| !page.taken)
        {
            closed.announce("about:blank", &self.witness);
            self.witness.forget_popup();
        }
        if let Some(page) = self.holding(frame) {
            page.frames.retain(|known| known != frame);
            page.queue.forget_frame(frame);
        }
        for child in items(&info["children"]) {
            self.remove_frame(child);
        }
    }

    fn request(&mut self, frame: &str, params: &Value) {
        let (request, blocked) = (&params["request"], params["isBlocked"] == true);
        let id = text(&request["request"]);
        let mut may_go = blocked;
        if let Some((page, kind)) = self.holding(frame).zip(kind_of(request)) {
            let kind = if blocked && params["redirectCount"] == 0 { kind } else { Kind::Urgent };
            // One event both announces a request and pauses it.
            let _ = page.queue.announce(Request::new(id, text(&request["url"]), frame, kind));
            may_go = blocked && page.queue.pause(id, id).is_some();
        }
        if may_go {
            self.bidi.tell("network.continueRequest", json!({ "request": id }));
        }
    }
}

/// `None` for what the page scripts order, and for streams and media.
fn kind_of(request: &Value) -> Option<Kind> {
    Some(match (text(&request["destination"]), text(&request["initiatorType"])) {
        _ if !text(&request["url"]).starts_with("http") => return None,
        ("document" | "worker" | "sharedworker", _) | (_, "beacon" | "ping") => Kind::Urgent,
        ("style", _) => Kind::Style,
        // A worker stands still while it imports a script.
        ("script", "other") => Kind::Urgent,
        ("script" | "json", _) => Kind::Script,
        ("font", _) => Kind::Font,
        ("iframe" | "frame" | "object" | "embed", _) => Kind::Frame,
        ("image", _) => Kind::Image,
        _ => return None,
    })
}

fn is_redirect(response: &Value) -> bool {
    let leads_on = |header: &Value| text(&header["name"]).eq_ignore_ascii_case("location");
    matches!(response["status"].as_u64(), Some(301..=303 | 307 | 308))
        && items(&response["headers"]).iter().any(leads_on)
}

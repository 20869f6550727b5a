//! Follows a user context's windows, frames and requests through BiDi's events.

use std::{collections::HashSet, sync::Arc};

use serde_json::{Value, json};

use super::{connection::Connection, values};
use crate::browser::{
    calls::{items, text},
    queue::{Kind, Queue, Request},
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
    unannounced: bool,
}

impl Pages {
    pub fn holding(&mut self, frame: &str) -> Option<&mut Page> {
        self.open.iter_mut().find(|page| page.frames.iter().any(|known| known == frame))
    }

    pub fn observe(&mut self, method: &str, params: &Value) {
        let frame = text(params.get("context").unwrap_or(&params["source"]["context"]));
        match method {
            "browsingContext.contextCreated" => return self.add_frame(frame, params),
            "browsingContext.contextDestroyed" => return self.remove_frame(params),
            "network.beforeRequestSent" => return self.request(frame, params),
            "script.realmCreated" => {
                self.has_shared_workers |=
                    matches!(text(&params["type"]), "shared-worker" | "service-worker");
            }
            _ => {}
        }
        let (bidi, witness) = (self.bidi.clone(), self.witness.clone());
        let Some(page) = self.holding(frame) else { return };
        match method {
            "script.realmCreated" if params["sandbox"] == ISOLATED_WORLD => {
                page.started.insert(frame.into());
            }
            "network.responseCompleted" | "network.fetchError" if !is_redirect(&params["response"]) => {
                page.queue.finish(text(&params["request"]["request"]));
            }
            "browsingContext.navigationStarted" if text(&params["url"]).starts_with("http") => {
                page.queue.begin_navigation(frame);
                if std::mem::take(&mut page.unannounced) {
                    witness.popup(text(&params["url"]));
                }
            }
            // A new frame's empty document can be announced after the frame has been sent on.
            "browsingContext.navigationCommitted" if params["url"] == "about:blank" => {}
            "browsingContext.navigationCommitted"
            | "browsingContext.navigationFailed"
            | "browsingContext.fragmentNavigated" => page.queue.end_navigation(frame),
            "browsingContext.downloadWillBegin" => {
                page.queue.end_navigation(frame);
                witness.download(text(&params["suggestedFilename"]), &[]);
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
        self.open.retain(|page| page.frames[0] != frame);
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
        let mut held = false;
        if let Some((page, kind)) = self.holding(frame).zip(kind_of(request)) {
            held = blocked && kind != Kind::Urgent && params["redirectCount"] == 0;
            let url = text(&request["url"]).into();
            page.queue.add(Request { id: id.into(), url, frame: frame.into(), kind, held });
        }
        if blocked && !held {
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

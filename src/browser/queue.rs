//! A window's subresources in Firefox and WebKit, which wait their turn so that they arrive in an
//! order that repeats. Neither engine says which ones block the parser, so all of them wait.

use std::collections::BTreeSet;

/// In the order in which they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Counts as loading, and never waits.
    Urgent,
    Style,
    Script,
    Font,
    Frame,
    Image,
}

pub struct Request {
    pub id: String,
    pub url: String,
    pub frame: String,
    pub kind: Kind,
    pub held: bool,
}

#[derive(Default)]
pub struct Queue {
    /// In the order in which they were made.
    requests: Vec<Request>,
    /// Frames that have yet to show the document that they asked for.
    navigating: BTreeSet<String>,
}

impl Queue {
    /// A redirect is the same request, and doesn't wait again.
    pub fn add(&mut self, request: Request) {
        if self.requests.iter().all(|known| known.id != request.id) {
            self.requests.push(request);
        }
    }

    pub fn get(&mut self, id: &str) -> Option<&mut Request> {
        self.requests.iter_mut().find(|request| request.id == id)
    }

    pub fn finish(&mut self, id: &str) {
        self.requests.retain(|request| request.id != id);
    }

    pub fn begin_navigation(&mut self, frame: &str) {
        self.navigating.insert(frame.into());
    }

    pub fn end_navigation(&mut self, frame: &str) {
        self.navigating.remove(frame);
    }

    pub fn forget_frame(&mut self, frame: &str) {
        self.end_navigation(frame);
        self.requests.retain(|request| request.frame != frame);
    }

    pub fn loading(&self) -> Vec<String> {
        let has_asked = |frame: &str| {
            self.requests.iter().any(|request| request.frame == frame && request.kind == Kind::Frame)
        };
        let navigations = self.navigating.iter().filter(|frame| !has_asked(frame));
        let under_way = self.requests.iter().filter(|request| !request.held);
        under_way
            .map(|request| request.url.clone())
            .chain(navigations.map(|_| "a navigation".into()))
            .collect()
    }

    /// The id of the request whose turn has come.
    pub fn release_next(&mut self) -> Option<String> {
        // Layout asks for fonts in no fixed order.
        let rank = |request: &&mut Request| {
            (request.kind, (request.kind == Kind::Font).then(|| request.url.clone()))
        };
        let request = self.requests.iter_mut().filter(|request| request.held).min_by_key(rank)?;
        request.held = false;
        Some(request.id.clone())
    }
}

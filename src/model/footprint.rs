//! The footprint: all that one job asked for, was given and did beside drawing its pages.
//!
//! Whether an outcome holds for another build, and what it left unchecked, follow from this record alone.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Digest,
    effect::{Content, Effect},
    gap::Gap,
    problem::Problem,
    usage::{ScriptUse, StyleUse},
};

/// A part's `capture` is the index of the capture that it led up to. What came after the last capture
/// has the number of captures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// In the order in which they began.
    pub exchanges: Vec<Exchange>,
    pub effects: Vec<Noted<Effect>>,
    /// What the browser or the worker could not look at.
    pub gaps: Vec<Noted<Gap>>,
    pub script: ScriptUse,
    /// `None` if some document went unwatched.
    pub style: Option<StyleUse>,
    /// A blob with the `Offers` of the last state, as JSON. A job that stopped early has none.
    pub offers: Option<Digest>,
    /// The job was told to leave `offers` out.
    #[serde(default)]
    pub is_unsurveyed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noted<T> {
    pub capture: usize,
    pub what: T,
}

/// A request, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    pub capture: usize,
    pub method: String,
    /// A path with its query for the app's origin, and a whole URL for any other.
    pub address: String,
    pub kind: RequestKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<RequestBody>,
    pub answerer: Answerer,
    /// It came after a step that exploring wrote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub explored: bool,
    /// Each path of a static build that was looked up for it, and what was there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lookups: BTreeMap<String, Option<Digest>>,
    /// `None` if it was blocked, failed, or was still open at the end.
    pub answer: Option<Answer>,
    /// Why the answer never came, or broke off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// A request to the app has this, unless it can't be repeated or the job met a password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent: Option<Sent>,
}

/// A request as the browser sent it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    /// Each name with its value.
    pub headers: Vec<[String; 2]>,
    /// A blob of the outcome.
    pub body: Option<Digest>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    /// A window's own page.
    Document,
    Frame,
    Style,
    Script,
    Font,
    Image,
    Media,
    /// `fetch` or `XMLHttpRequest`.
    #[default]
    Fetch,
    /// A script or a `fetch`, to an outside host for which the browser doesn't say.
    Unknown,
    /// An EventSource or a WebSocket.
    Channel,
    /// A write whose answer the page can't read.
    Beacon,
    /// The browser's own: a favicon, a manifest, a prefetch or a preflight.
    Browser,
    /// parity's own, for a `readback` or for the whole of a video.
    Check,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answerer {
    /// The files of a static build.
    File,
    App,
    Mock,
    Pin,
    /// It was for another origin, and was blocked.
    #[default]
    Nobody,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestBody {
    pub media_type: String,
    /// In a form for people to read. Only its digest is kept if the app took it.
    pub content: Content,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub status: u16,
    pub media_type: String,
    /// `None` while its body has not ended. Of a video or a sound, it is the whole file's.
    pub digest: Option<Digest>,
    /// The body is a blob of the outcome.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
    /// It is an animated image, a video or a sound, of which a shot shows one moment at most.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub moves: bool,
    /// It is HTML that may have shadow roots which no script attached.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub declares_shadow_roots: bool,
    /// Covers the script elements and handler attributes of HTML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inline_script: Option<Digest>,
    /// The app's headers, if the request has `sent`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<[String; 2]>,
    /// The app's body is a blob of the outcome, to compare with that of a later build.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stored: bool,
}

impl Answer {
    /// Whether it is a page, a script or a style sheet.
    pub fn is_code(&self) -> bool {
        ["html", "javascript", "css"].iter().any(|language| self.media_type.contains(language))
    }

    /// Whether it is a raster image, a font, a video or a sound, which names no other file.
    pub fn is_opaque(&self) -> bool {
        let is_media =
            ["image/", "font/", "video/", "audio/"].iter().any(|kind| self.media_type.starts_with(kind));
        is_media && !self.media_type.contains("svg") && !self.media_type.contains("mpegurl")
    }
}

impl Exchange {
    pub fn is_write(&self) -> bool {
        !matches!(&*self.method, "GET" | "HEAD" | "OPTIONS")
    }

    /// The line that it adds to the page's errors.
    pub fn problem(&self) -> Option<Problem> {
        let (method, address) = (self.method.clone(), self.address.clone());
        match (&self.failure, &self.answer) {
            _ if self.answerer == Answerer::Nobody => Some(Problem::Blocked { method, address }),
            (Some(cause), _) => Some(Problem::Failed { method, address, cause: cause.clone() }),
            (None, Some(Answer { status: status @ 400.., .. })) => {
                Some(Problem::Http { method, address, status: *status })
            }
            _ => None,
        }
    }
}

impl Footprint {
    /// Each path of a static build that was looked up, and what was there.
    pub fn reads(&self) -> BTreeMap<&str, Option<Digest>> {
        let lookups = self.exchanges.iter().flat_map(|exchange| &exchange.lookups);
        lookups.map(|(path, found)| (path.as_str(), *found)).collect()
    }

    /// The first path at which a static build is not what this job found. With none, the job would go
    /// the same way on that build.
    pub fn first_change(&self, files: &BTreeMap<String, Digest>) -> Option<&str> {
        self.reads()
            .into_iter()
            .find(|(path, found)| files.get(*path) != found.as_ref())
            .map(|(path, _)| path)
    }

    pub fn answers(&self) -> impl DoubleEndedIterator<Item = (&Exchange, &Answer)> {
        self.exchanges.iter().filter_map(|exchange| Some((exchange, exchange.answer.as_ref()?)))
    }

    /// Each address with each body that was kept for it.
    pub fn kept_bodies(&self) -> BTreeSet<(&str, Digest)> {
        let kept = self.answers().filter(|(_, answer)| answer.kept);
        kept.filter_map(|(exchange, answer)| Some((exchange.address.as_str(), answer.digest?))).collect()
    }

    /// The bodies that went to the app and came from it, where they are blobs.
    pub fn stored_bodies(&self) -> impl Iterator<Item = Digest> {
        let requests = self.exchanges.iter().filter_map(|exchange| exchange.sent.as_ref()?.body);
        requests.chain(self.answers().filter_map(|(_, answer)| answer.digest.filter(|_| answer.stored)))
    }

    pub fn gaps_of(&self, capture: usize) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(move |gap| gap.capture == capture).map(|gap| &gap.what)
    }

    pub fn moving_media(&self) -> BTreeSet<Digest> {
        self.answers().filter(|(_, answer)| answer.moves).filter_map(|(_, answer)| answer.digest).collect()
    }

    /// The status with which a window's page last came from this address.
    pub fn document_status(&self, address: &str) -> Option<u16> {
        const BAD_GATEWAY: u16 = 502;
        let is_it =
            |exchange: &&Exchange| exchange.kind == RequestKind::Document && exchange.address == address;
        let exchange = self.exchanges.iter().rfind(is_it)?;
        exchange
            .answer
            .as_ref()
            .map(|answer| answer.status)
            .or(exchange.failure.as_ref().map(|_| BAD_GATEWAY))
    }
}

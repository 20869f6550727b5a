//! Holds each answer of the old build against the new one's.

use std::collections::BTreeMap;

use super::{Carry, Obstacle, Versions};
use crate::{
    change::{Files, renames::Renames},
    model::{
        Digest,
        footprint::{Answer, Answerer, Exchange, RequestKind},
    },
};

/// Headers that differ from one answer to the next, so that no steady page can show them.
const PASSING_HEADERS: [&str; 10] = [
    "age",
    "connection",
    "date",
    "expires",
    "keep-alive",
    "server-timing",
    "transfer-encoding",
    "x-request-id",
    "x-response-time",
    "x-runtime",
];
/// Headers that follow from the body or from its file.
const BODY_HEADERS: [&str; 3] = ["content-length", "etag", "last-modified"];

/// An answer's body on each build.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Body {
    /// Its file on the new build, or else its address.
    pub name: String,
    pub address: [String; 2],
    pub digests: [Digest; 2],
    pub role: Role,
    /// It differs by more than renames.
    pub is_edited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Page,
    Script,
    Sheet,
    /// Any byte of it may matter.
    Data,
}

impl Body {
    pub fn obstacle(&self) -> Obstacle {
        Obstacle { body: Some(self.digests[1]), ..Obstacle::new(format!("{} changed", self.name)) }
    }
}

/// What a static build with these files would answer to the same requests, under their new names.
pub fn answers_of_files(
    old: &[Exchange],
    files: &Files,
    renames: &Renames,
) -> Result<Vec<Exchange>, Obstacle> {
    let answer = |old: &Exchange| {
        let mut new = Exchange { lookups: BTreeMap::new(), ..old.clone() };
        if old.answerer == Answerer::File {
            new.address = renames.apply(&old.address).into();
        }
        for (path, found) in &old.lookups {
            let path = renames.apply(path);
            let now = files.get(&*path).copied();
            match (*found, now, &mut new.answer) {
                _ if *found == now => {}
                (None, ..) => return Err(Obstacle::new(format!("{path} was added"))),
                (_, None, _) => return Err(Obstacle::new(format!("{path} was removed"))),
                (.., Some(answer)) if is_redirect(answer) => {}
                (.., Some(answer)) if is_whole(answer) && answer.digest == *found => answer.digest = now,
                _ => return Err(Obstacle::new(format!("{path} changed"))),
            }
            new.lookups.insert(path.into(), now);
        }
        Ok(new)
    };
    old.iter().map(answer).collect()
}

fn is_redirect(answer: &Answer) -> bool {
    (300..400).contains(&answer.status)
}

fn is_whole(answer: &Answer) -> bool {
    answer.status != 206
}

/// The name and the digest of all that an exchange could have given to the page.
pub(super) fn body_of(exchange: &Exchange) -> Option<(&str, Digest)> {
    let answer = exchange.answer.as_ref()?;
    match exchange.answerer {
        Answerer::File if is_redirect(answer) => None,
        Answerer::File => exchange.lookups.iter().find_map(|(path, found)| Some((&**path, (*found)?))),
        _ => Some((&exchange.address, answer.digest?)),
    }
}

pub(super) fn role_of(kind: RequestKind, answer: &Answer) -> Role {
    match (kind, &*answer.media_type) {
        (RequestKind::Document | RequestKind::Frame, "text/html") => Role::Page,
        _ if answer.status != 200 => Role::Data,
        (RequestKind::Script, media_type) if media_type.contains("javascript") => Role::Script,
        (RequestKind::Style, "text/css") => Role::Sheet,
        _ => Role::Data,
    }
}

impl Carry<'_> {
    /// Each body that could name a file or hold code, once. Only scripts and sheets may have been edited.
    pub(super) fn bodies(&self, exchanges: &[Exchange], versions: &Versions) -> Result<Vec<Body>, Obstacle> {
        let old_exchanges = &self.outcome.footprint.exchanges;
        assert_eq!(old_exchanges.len(), exchanges.len(), "each request has its counterpart");
        let mut bodies = Vec::new();
        for (old, new) in old_exchanges.iter().zip(exchanges) {
            let differs =
                |what| Obstacle::new(format!("the {what} of {} {} changed", new.method, new.address));
            let (old_answer, new_answer) = match (&old.answer, &new.answer) {
                (Some(old), Some(new)) if (old.status, &old.media_type) == (new.status, &new.media_type) => {
                    (old, new)
                }
                (None, None) => continue,
                _ => return Err(differs("status or type")),
            };
            if !self.have_same_headers(old.kind, old_answer, new_answer) {
                return Err(differs("headers"));
            }
            let (name, digests) = match (body_of(old), body_of(new)) {
                (Some((_, old)), Some((name, new))) => (name, [old, new]),
                (None, None) => continue,
                _ => return Err(differs("answer")),
            };
            if digests[0] == digests[1] && old_answer.is_opaque() {
                continue;
            }
            let role = role_of(old.kind, old_answer);
            let is_edited = !self.pairing.is_only_renamed(digests, self.contents);
            let address = [old.address.clone(), new.address.clone()];
            let body = Body { name: name.into(), address, digests, role, is_edited };
            let may_stand = match role {
                // A snapshot names these by their digests.
                _ if matches!(old.kind, RequestKind::Image | RequestKind::Check)
                    && digests[0] != digests[1] =>
                {
                    false
                }
                Role::Page if !versions.is_empty() => self.differs_only_by(versions, digests),
                _ if versions.are_named_in(digests, self.contents) => false,
                Role::Page | Role::Data => !is_edited,
                // The encoding that a file is sent with depends on whether it is UTF-8.
                Role::Script | Role::Sheet => {
                    !is_edited || digests.iter().all(|body| self.contents.is_text(*body))
                }
            };
            if !may_stand {
                return Err(body.obstacle());
            }
            bodies.push(body);
        }
        bodies.sort();
        bodies.dedup();
        Ok(bodies)
    }

    fn differs_only_by(&self, versions: &Versions, [old, new]: [Digest; 2]) -> bool {
        let renamed = |text: String| Digest::of(&*versions.apply(&self.pairing.renames.apply(&text)));
        self.contents.text(old).is_some_and(|text| renamed(text) == new)
    }

    fn have_same_headers(&self, kind: RequestKind, old: &Answer, new: &Answer) -> bool {
        let may_be_read = kind == RequestKind::Fetch && old.digest == new.digest;
        let matters = |[name, _]: &&[String; 2]| {
            !PASSING_HEADERS.contains(&&**name) && (may_be_read || !BODY_HEADERS.contains(&&**name))
        };
        let renamed =
            old.headers.iter().filter(matters).map(|[name, value]| (name, self.pairing.renames.apply(value)));
        renamed.eq(new.headers.iter().filter(matters).map(|[name, value]| (name, value.into())))
    }
}

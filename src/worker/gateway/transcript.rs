//! Keeps what it takes to put a request to another build's server, and to compare the answers.

use std::sync::LazyLock;

use anyhow::Result;
use hyper::HeaderMap;
use regex::bytes::Regex;

use super::{
    body::describe,
    http::{Request, header, whole},
    recorder::Entry,
};
use crate::{
    model::footprint::{Exchange, RequestKind, Sent},
    worker::blobs::Blobs,
};

/// A longer body is known only by its digest.
pub const LONGEST_STORED: usize = 32 << 20;

/// `None` if the request can't be repeated, or may hold a password that was in no password field.
pub fn sent(request: &Request, kind: RequestKind, body: &[u8], blobs: &Blobs) -> Result<Option<Sent>> {
    let names_password = body.windows(5).any(|word| word.eq_ignore_ascii_case(b"passw"))
        || header(request.headers(), "authorization").to_ascii_lowercase().starts_with("basic");
    let is_text = request.headers().values().all(|value| value.to_str().is_ok());
    let is_stream = matches!(kind, RequestKind::Channel | RequestKind::Media);
    if names_password || is_stream || !is_text || body.len() > LONGEST_STORED {
        return Ok(None);
    }
    let body = (!body.is_empty()).then(|| blobs.put(body)).transpose()?;
    Ok(Some(Sent { headers: listed(request.headers()), body }))
}

/// Whether an answer's body is worth keeping for a later comparison.
pub fn wants_answer(entry: &Entry) -> bool {
    entry.update(|exchange| {
        exchange.sent.is_some() && exchange.answer.as_ref().is_some_and(|answer| !answer.is_opaque())
    })
}

/// A body that isn't stored costs only a saving.
pub fn store(entry: &Entry, body: &[u8], blobs: &Blobs) {
    static PASSWORD_FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<input[^>]*type=["']?password|"passw\w*"\s*:\s*""#).expect("a valid pattern")
    });
    let is_script = entry.update(|exchange| exchange.kind == RequestKind::Script);
    let may_hold_password = || !is_script && PASSWORD_FIELD.is_match(body);
    if wants_answer(entry) && body.len() <= LONGEST_STORED && !may_hold_password() && blobs.put(body).is_ok()
    {
        describe(entry, |answer| answer.stored = true);
    }
}

/// Sorted by name. Those of one name keep their order.
pub fn listed(headers: &HeaderMap) -> Vec<[String; 2]> {
    let as_text = |bytes: &[u8]| bytes.iter().map(|byte| char::from(*byte)).collect();
    let mut list =
        Vec::from_iter(headers.iter().map(|(name, value)| [name.to_string(), as_text(value.as_bytes())]));
    list.sort_by(|[one, _], [other, _]| one.cmp(other));
    list
}

pub fn request(exchange: &Exchange, body: Vec<u8>) -> Result<Request> {
    let headers = exchange.sent.iter().flat_map(|sent| &sent.headers);
    let request = hyper::Request::builder().method(&*exchange.method).uri(&exchange.address);
    Ok(headers.fold(request, |request, [name, value]| request.header(name, value)).body(whole(body))?)
}

//! Passes an answer's body on to the browser, and records what it was.

use anyhow::Result;
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::{StatusCode, header::HeaderValue, http::response::Parts};

use super::{
    html,
    http::{Body, Response, gather, media_type, whole},
    moving,
    open::OpenRequest,
    recorder::Entry,
    transcript,
};
use crate::{
    model::{
        Digest,
        footprint::{Answer, RequestKind},
        job::Job,
        profile::Engine,
    },
    worker::blobs::Blobs,
};

const STREAM_TYPES: [&str; 6] =
    ["event-stream", "ndjson", "jsonl", "json-seq", "stream+json", "mixed-replace"];

/// Keeps a request open until its body has passed, and then records the body's digest.
struct Passing {
    entry: Entry,
    open: OpenRequest,
    is_stream: bool,
    hasher: blake3::Hasher,
    text_length: usize,
    /// All that has passed, while that is to be stored.
    copy: Option<(Vec<u8>, Blobs)>,
}

impl Passing {
    fn pass(&mut self, piece: &[u8]) {
        self.hasher.update(piece);
        self.text_length += utf16_length(piece);
        self.copy.iter_mut().for_each(|(copy, _)| copy.extend(piece));
        self.copy.take_if(|(copy, _)| copy.len() > transcript::LONGEST_STORED);
        if self.is_stream {
            self.open.stream();
        }
    }
}

impl Drop for Passing {
    fn drop(&mut self) {
        self.copy.iter().for_each(|(copy, blobs)| transcript::store(&self.entry, copy, blobs));
        let digest = self.hasher.finalize().into();
        self.entry.note_text_length(digest, self.text_length);
        describe(&self.entry, |answer| answer.digest = Some(digest));
    }
}

/// The length that UTF-8 has as JavaScript counts. A piece may end within a character.
fn utf16_length(piece: &[u8]) -> usize {
    let units = |byte: &u8| match byte {
        0x80..0xc0 => 0,
        0xf0.. => 2,
        _ => 1,
    };
    piece.iter().map(units).sum()
}

pub fn describe(entry: &Entry, add: impl FnOnce(&mut Answer)) {
    entry.update(|exchange| exchange.answer.as_mut().map(add));
}

/// Most bodies pass piece by piece. Images and HTML are looked into, so they are read whole first.
pub async fn relay(
    response: Response,
    entry: Entry,
    open: OpenRequest,
    job: &Job,
    blobs: &Blobs,
) -> Result<Response> {
    let (mut head, body) = response.into_parts();
    let media_type = media_type(&head.headers);
    let is_stream = STREAM_TYPES.iter().any(|stream| media_type.contains(stream));
    let is_html = media_type.contains("html");
    let is_read = job.keeps_answers || is_html || media_type.starts_with("image/");
    // A player that fetches its own data shows no more of it than a `<video>` does.
    let is_media = media_type.starts_with("video/") || media_type.starts_with("audio/");
    describe(&entry, |answer| answer.moves = is_media);
    if is_stream {
        // Its pieces came at their own times, which a replay would not check.
        entry.update(|exchange| exchange.sent = None);
    }
    if is_stream || !is_read || head.status != StatusCode::OK {
        let copy = transcript::wants_answer(&entry).then(|| (Vec::new(), blobs.clone()));
        let passing = Passing { entry, open, is_stream, copy, hasher: blake3::Hasher::new(), text_length: 0 };
        return Ok(Response::from_parts(head, piece_by_piece(body, passing)));
    }

    let bytes = gather(body).await?;
    let digest = if job.keeps_answers { blobs.put(&bytes)? } else { Digest::of(&bytes) };
    entry.note_text_length(digest, utf16_length(&bytes));
    transcript::store(&entry, &bytes, blobs);
    let is_animated = moving::is_animated_image(&media_type, &bytes);
    describe(&entry, |answer| {
        answer.digest = Some(digest);
        answer.kept = job.keeps_answers;
        answer.moves |= is_animated;
        answer.declares_shadow_roots = is_html && html::declares_shadow_roots(&bytes);
        answer.inline_script = is_html.then(|| html::inline_script(&bytes)).flatten();
    });
    let is_shown = entry.update(|exchange| exchange.kind == RequestKind::Image);
    let still = (is_shown && is_animated).then(|| held_still(&mut head, &bytes, job.profile.engine));
    Ok(Response::from_parts(head, whole(still.flatten().unwrap_or(bytes))))
}

fn piece_by_piece(body: Body, mut passing: Passing) -> Body {
    passing.pass(&[]);
    let body = body.map_frame(move |frame| {
        passing.pass(frame.data_ref().map_or(&[], |piece| piece));
        frame
    });
    body.boxed_unsync()
}

fn held_still(head: &mut Parts, image: &[u8], engine: Engine) -> Option<Bytes> {
    let still = if media_type(&head.headers).contains("svg") {
        moving::with_animations_held(image)?
    } else if engine == Engine::Webkit {
        // WebKit has no setting that holds an animated image still.
        let first = moving::first_frame(image)?;
        head.headers.insert("content-type", HeaderValue::from_static("image/png"));
        first
    } else {
        return None;
    };
    head.headers.remove("content-length");
    Some(still.into())
}

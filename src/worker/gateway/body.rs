//! Keeps a request open until its body has passed, and learns from the body what settling and the
//! snapshot need to know.

use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use hyper::{StatusCode, header::HeaderValue};

use super::{
    Body, Response, header, moving,
    traffic::{Exchange, State, Traffic},
    whole,
};
use crate::model::{Digest, outcome::Problem, profile::Engine, step::Action};

/// The most that is read of a body that has to be seen whole.
const LARGEST_BODY: usize = 256 << 20;
const STREAM_TYPES: [&str; 6] =
    ["event-stream", "ndjson", "jsonl", "json-seq", "stream+json", "mixed-replace"];

pub struct Asked {
    pub method: String,
    pub address: String,
    /// The `Sec-Fetch-Dest` header.
    pub destination: String,
    pub cookies: String,
}

pub async fn gather(body: Body) -> Result<Bytes> {
    Ok(Limited::new(body, LARGEST_BODY).collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes())
}

impl Traffic {
    pub(super) async fn watch_body(
        self: Arc<Self>,
        response: Response,
        asked: Asked,
        exchange: Exchange,
    ) -> Result<Response> {
        let kind = header(response.headers(), "content-type").to_ascii_lowercase();
        if matches!(&*asked.destination, "video" | "audio") {
            // The browser reads media only as far as it plays, so nobody waits for their end.
            let has_end = hyper::body::Body::size_hint(response.body()).exact().is_some();
            if has_end && response.status().is_success() {
                self.note_media(&asked).await;
            }
            return Ok(response);
        }
        let is_stream = STREAM_TYPES.iter().any(|stream| kind.contains(stream));
        let measures_assets = self.job.steps.iter().any(|step| matches!(step.action, Action::Asset(_)));
        let is_read = measures_assets || kind.starts_with("image/") || kind.contains("html");
        let (mut head, body) = response.into_parts();
        let (witness, method, address) = (self.witness.clone(), asked.method, asked.address.clone());
        let body = body.map_err(move |error| {
            let (method, address) = (method.clone(), address.clone());
            witness.problem_once(Problem::Failed { method, address, cause: "the answer broke off".into() });
            error
        });

        if is_stream || !is_read || head.status != StatusCode::OK {
            let stir = move || is_stream.then(|| exchange.set(State::Streaming));
            stir();
            let body = body.map_frame(move |frame| {
                stir();
                frame
            });
            return Ok(Response::from_parts(head, body.boxed_unsync()));
        }
        let mut bytes = gather(body.boxed_unsync()).await?;
        if measures_assets {
            let blob = self.blobs.put(&bytes)?;
            self.log().served.entry(asked.address).or_default().insert(blob);
        }
        if moving::is_animated_image(&kind, &bytes) {
            self.log().moving.insert(Digest::of(&bytes));
        }
        self.log().parsed_roots |= kind.contains("html") && moving::mentions_parsed_roots(&bytes);
        if asked.destination == "image"
            && kind.contains("svg")
            && let Some(held) = moving::with_animations_held(&bytes)
        {
            head.headers.remove("content-length");
            bytes = held.into();
        }
        // WebKit has no setting that holds an animated image still.
        if asked.destination == "image"
            && self.job.profile.engine == Engine::Webkit
            && moving::is_animated_image(&kind, &bytes)
            && let Some(first) = moving::first_frame(&bytes)
        {
            head.headers.remove("content-length");
            head.headers.insert("content-type", HeaderValue::from_static("image/png"));
            bytes = first.into();
        }
        Ok(Response::from_parts(head, whole(bytes)))
    }

    /// The browser asks for pieces, so the whole file is read apart.
    async fn note_media(self: &Arc<Self>, asked: &Asked) {
        let is_new = self.log().media.insert(asked.address.clone());
        if is_new && let Ok((_, bytes)) = self.read(&asked.address, &asked.cookies).await {
            self.log().moving.insert(Digest::of(bytes));
        }
    }
}

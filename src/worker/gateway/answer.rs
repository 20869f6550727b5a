//! Chooses who answers a request (a mock, a pin, the build or the app) and notes how it went.

use std::{fs, sync::Arc};

use anyhow::{Context, Result};
use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use hyper::{HeaderMap, Method, StatusCode, header::HeaderValue};

use super::{
    Request, Response, files, forward, header, moving, plain,
    traffic::{Exchange, State, Traffic},
    whole,
};
use crate::model::{job::Mock, outcome::Problem, protocol::Site, step::Action};

/// The most that is read of a body that has to be seen whole.
const LARGEST_BODY: usize = 256 << 20;
const STREAM_TYPES: [&str; 6] =
    ["event-stream", "ndjson", "jsonl", "json-seq", "stream+json", "mixed-replace"];

impl Traffic {
    pub(super) async fn answer(self: Arc<Self>, request: Request, address: String) -> Result<Response> {
        let method = request.method().to_string();
        let destination = header(request.headers(), "sec-fetch-dest").to_owned();
        let exchange = self.begin(&method, &address);
        exchange.pass_holds(&method, &address).await;
        let is_long_poll = self.job.long_polls.iter().any(|poll| poll.matches(&method, &address));
        let is_event_source = header(request.headers(), "accept") == "text/event-stream";
        if is_long_poll || is_event_source {
            exchange.set(State::Parked);
        }
        // Only what the page asks for in so many words is asked for a known number of times.
        let counted = matches!(&*destination, "empty" | "document") && !is_event_source;
        let note = |problem| {
            if counted { self.witness.problem(problem) } else { self.witness.problem_once(problem) }
        };

        let (response, exchange) = match self.route(request, &address).await {
            Ok(Some(response)) => (response, exchange),
            Ok(None) => {
                self.witness.problem_once(Problem::Blocked { method, address });
                return Ok(plain(StatusCode::BAD_GATEWAY, "parity blocks requests to other origins"));
            }
            Err(error) => {
                self.log().refused = true;
                note(Problem::Failed { method, address: address.clone(), cause: error.to_string() });
                self.log().documents.insert(address, StatusCode::BAD_GATEWAY.as_u16());
                return Ok(plain(StatusCode::BAD_GATEWAY, "the app gave no answer"));
            }
        };
        let status = response.status().as_u16();
        if status >= 400 {
            note(Problem::Http { method, address: address.clone(), status });
        }
        if destination == "document" {
            self.log().documents.insert(address.clone(), status);
        }
        self.watch_body(response, address, destination == "image", exchange).await
    }

    /// Asks as the browser would, but leaves no problem behind.
    pub async fn read(self: &Arc<Self>, address: &str, cookies: &str) -> Result<(u16, String)> {
        let request =
            hyper::Request::get(address).header("cookie", cookies).header("accept", "*/*").body(whole(""))?;
        let response = self.route(request, address).await?.context("it is not an address of the app")?;
        let status = response.status().as_u16();
        Ok((status, String::from_utf8_lossy(&gather(response.into_body()).await?).into()))
    }

    /// `None` is an outside request that nothing answers.
    async fn route(self: &Arc<Self>, request: Request, address: &str) -> Result<Option<Response>> {
        let asked = request.headers().clone();
        let preflight = header(&asked, "access-control-request-method");
        let is_preflight = request.method() == Method::OPTIONS && !preflight.is_empty();
        let method = if is_preflight { preflight } else { request.method().as_str() };
        let mock = self.job.mocks.iter().find(|mock| mock.request.matches(method, address));
        let pin = self.job.pins.get(address).filter(|_| matches!(method, "GET" | "HEAD"));
        let mut response = match (mock, pin, &self.setup.site) {
            (Some(_), ..) | (_, Some(_), _) if is_preflight => plain(StatusCode::NO_CONTENT, ""),
            (Some(mock), ..) => self.mocked(mock)?,
            (_, Some(pin), _) => {
                let response = hyper::Response::builder().header("content-type", &pin.content_type);
                response.body(whole(self.job_file(&pin.file)?))?
            }
            _ if !address.starts_with('/') => return Ok(None),
            (.., Site::Static { files, routing }) => {
                return files::serve(self, files, routing, &request, address).map(Some);
            }
            (.., Site::Server { .. }) => return forward::to_app(self, request, address).await.map(Some),
        };
        allow_any_origin(&asked, response.headers_mut());
        Ok(Some(response))
    }

    fn job_file(&self, name: &str) -> Result<Vec<u8>> {
        let digest = self.job.files.get(name).with_context(|| format!("the job lacks {name}"))?;
        Ok(fs::read(self.setup.files.join(digest.to_string()))?)
    }

    fn mocked(&self, mock: &Mock) -> Result<Response> {
        let body = mock.file.as_deref().map(|file| self.job_file(file)).transpose()?.unwrap_or_default();
        let kind = files::content_type(mock.file.as_deref().unwrap_or("empty.txt"), &body);
        let mut response =
            hyper::Response::builder().status(mock.status).header("content-type", kind).body(whole(body))?;
        for (name, value) in &mock.headers {
            response.headers_mut().insert(hyper::header::HeaderName::try_from(name)?, value.parse()?);
        }
        Ok(response)
    }

    /// Keeps the exchange open until the body has passed, and learns what settling and the
    /// snapshot need to know of it.
    async fn watch_body(
        self: Arc<Self>,
        response: Response,
        address: String,
        as_image: bool,
        exchange: Exchange,
    ) -> Result<Response> {
        let kind = header(response.headers(), "content-type").to_ascii_lowercase();
        let (mut head, body) = response.into_parts();
        if STREAM_TYPES.iter().any(|stream| kind.contains(stream)) {
            exchange.set(State::Streaming);
            let body = body.map_frame(move |frame| {
                exchange.set(State::Streaming);
                frame
            });
            return Ok(Response::from_parts(head, body.boxed_unsync()));
        }
        let measures_assets = self.job.steps.iter().any(|step| matches!(step.action, Action::Asset(_)));
        let is_media = kind.starts_with("video/") || kind.starts_with("audio/");
        if head.status != StatusCode::OK
            || is_media
            || !(measures_assets || kind.starts_with("image/") || kind.contains("html"))
        {
            // The browser reads media only as far as it plays, so nobody waits for their end.
            let open = (!is_media).then_some(exchange);
            let body = body.map_frame(move |frame| {
                let _ = &open;
                frame
            });
            return Ok(Response::from_parts(head, body.boxed_unsync()));
        }
        let bytes = gather(body).await.inspect_err(|_| {
            let cause = "the answer broke off".into();
            self.witness.problem_once(Problem::Failed {
                method: "GET".into(),
                address: address.clone(),
                cause,
            });
        })?;
        if measures_assets {
            let blob = self.blobs.put(&bytes)?;
            self.log().served.entry(address).or_default().insert(blob);
        }
        if moving::is_animated_image(&kind, &bytes) {
            self.log().moving.insert(crate::model::Digest::of(&bytes));
        }
        self.log().parsed_roots |= kind.contains("html") && moving::mentions_parsed_roots(&bytes);
        let held = (as_image && kind.contains("svg")).then(|| moving::with_animations_held(&bytes)).flatten();
        if held.is_some() {
            head.headers.remove("content-length");
        }
        Ok(Response::from_parts(head, whole(held.map_or(bytes, Bytes::from))))
    }
}

async fn gather(body: super::Body) -> Result<Bytes> {
    Ok(Limited::new(body, LARGEST_BODY).collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes())
}

/// A mock or a pin stands for a server that lets the page read it.
fn allow_any_origin(asked: &HeaderMap, answer: &mut HeaderMap) {
    let echoes = [
        ("origin", "access-control-allow-origin"),
        ("access-control-request-method", "access-control-allow-methods"),
        ("access-control-request-headers", "access-control-allow-headers"),
    ];
    for (question, permission) in echoes {
        if let Some(value) = asked.get(question) {
            answer.entry(permission).or_insert(value.clone());
        }
    }
    answer.entry("access-control-allow-credentials").or_insert(HeaderValue::from_static("true"));
}

//! Chooses who answers a request (a mock, a pin, the build or the app) and notes how it went.

use std::{fs, sync::Arc};

use anyhow::{Context, Result};
use hyper::{HeaderMap, Method, StatusCode, header::HeaderValue};

use super::{
    Request, Response,
    body::{Asked, gather},
    files, forward, header, plain,
    traffic::{State, Traffic},
    whole,
};
use crate::model::{job::Mock, outcome::Problem, protocol::Site};

impl Traffic {
    pub(super) async fn answer(self: Arc<Self>, request: Request, address: String) -> Result<Response> {
        let method = request.method().to_string();
        let destination = header(request.headers(), "sec-fetch-dest").to_owned();
        let cookies = header(request.headers(), "cookie").to_owned();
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

        let response = match self.route(request, &address).await {
            Ok(Some(response)) => response,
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
            note(Problem::Http { method: method.clone(), address: address.clone(), status });
        }
        if destination == "document" {
            self.log().documents.insert(address.clone(), status);
        }
        self.watch_body(response, Asked { method, address, destination, cookies }, exchange).await
    }

    /// Asks as the browser would, but leaves no problem behind.
    pub async fn read(self: &Arc<Self>, address: &str, cookies: &str) -> Result<(u16, bytes::Bytes)> {
        let request =
            hyper::Request::get(address).header("cookie", cookies).header("accept", "*/*").body(whole(""))?;
        let response = self.route(request, address).await?.context("it is not an address of the app")?;
        let status = response.status().as_u16();
        Ok((status, gather(response.into_body()).await?))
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
        let kind = super::content_type::content_type(mock.file.as_deref().unwrap_or("empty.txt"), &body);
        let mut response =
            hyper::Response::builder().status(mock.status).header("content-type", kind).body(whole(body))?;
        for (name, value) in &mock.headers {
            response.headers_mut().insert(hyper::header::HeaderName::try_from(name)?, value.parse()?);
        }
        Ok(response)
    }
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

//! Takes each request of one job from the browser to its answerer and back, and records it.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::{FutureExt, TryStreamExt};
use http_body_util::BodyExt;
use hyper::{StatusCode, header::HeaderValue, upgrade};
use tokio::task::JoinSet;
use tracing::debug;

use super::{
    body, forward,
    http::{Request, Response, gather, header, media_type, plain, whole},
    open::OpenRequests,
    payload,
    recorder::{Entry, Recorder},
    request_kind::request_kind,
    router::Router,
    secure_cookies, transcript,
};
use crate::{
    browser::witness::Witness,
    model::{
        Digest,
        effect::Content,
        footprint::{Answer, Answerer, Exchange, RequestBody, RequestKind},
        gap::{Gap, GapKind},
        job::{Explored, Job},
        protocol::Setup,
    },
    worker::blobs::Blobs,
};

pub struct Traffic {
    job: Arc<Job>,
    router: Router,
    open: OpenRequests,
    recorder: Recorder,
    witness: Arc<Witness>,
    blobs: Blobs,
    /// The addresses of the videos and sounds that have been read whole.
    media: Mutex<BTreeSet<String>>,
    tasks: Mutex<JoinSet<()>>,
}

impl Traffic {
    pub fn new(setup: Arc<Setup>, job: Arc<Job>, app_port: u16, witness: Arc<Witness>, blobs: Blobs) -> Self {
        Self {
            router: Router::new(setup, job.clone(), app_port),
            job,
            open: OpenRequests::default(),
            recorder: Recorder::default(),
            witness,
            blobs,
            media: Mutex::default(),
            tasks: Mutex::default(),
        }
    }

    pub fn open(&self) -> &OpenRequests {
        &self.open
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub fn begin_exploring(&self, explored: Explored) {
        self.router.begin_exploring(explored);
        if explored.blocks_server {
            // An open WebSocket would still get there.
            self.end_tasks();
        }
    }

    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.lock().expect("no holder panics").spawn(task);
    }

    pub(super) fn end_tasks(&self) {
        self.tasks.lock().expect("no holder panics").abort_all();
    }

    pub(super) async fn answer(&self, mut request: Request, address: String) -> Result<Response> {
        let method = request.method().to_string();
        let kind = request_kind(request.method(), &address, request.headers());
        let open = self.open.begin(&method, &address);
        let entry = self.record_request(&mut request, &address, kind).await?;
        open.pass_holds(&method, &address).await;
        let is_long_poll = self.job.long_polls.iter().any(|poll| poll.matches(&method, &address));
        if is_long_poll || header(request.headers(), "accept") == "text/event-stream" {
            open.park();
        }

        let cookies = header(request.headers(), "cookie").to_owned();
        let browser_socket = upgrade::on(&mut request);
        let answered = self.ask(request, &address, &entry).await;
        report_problem(&self.witness, &entry);
        let mut response = match answered {
            Ok(Some(response)) => response,
            Ok(None) => return Ok(plain(StatusCode::BAD_GATEWAY, "parity blocks requests to other origins")),
            Err(_) => return Ok(plain(StatusCode::BAD_GATEWAY, "the app gave no answer")),
        };
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            open.stream();
            self.spawn(forward::join(browser_socket, upgrade::on(&mut response), open).map(drop));
            return Ok(response);
        }
        if kind == RequestKind::Media {
            if response.status().is_success() {
                self.record_media(&address, &cookies).await;
            }
            // The browser reads media only as far as it plays, so nobody waits for their end.
            return Ok(response);
        }
        if matches!(kind, RequestKind::Script | RequestKind::Style) {
            // From the browser's cache, a `fetch` of its text would leave no trace in the footprint.
            response.headers_mut().append("vary", HeaderValue::from_static("accept, sec-fetch-dest"));
        }
        body::relay(self.reporting_breaks(response, entry.clone()), entry, open, &self.job, &self.blobs).await
    }

    /// Who would answer a GET.
    pub fn answerer_of(&self, address: &str) -> Answerer {
        self.router.answerer(&Request::new(whole("")), address)
    }

    /// Asks as the browser would, but adds nothing to the page's errors.
    pub async fn read(&self, address: &str, cookies: &str) -> Result<(u16, Bytes)> {
        let (response, entry) = self.ask_for_check(address, cookies).await?;
        let status = response.status().as_u16();
        let bytes = gather(response.into_body()).await?;
        body::describe(&entry, |answer| answer.digest = Some(Digest::of(&bytes)));
        transcript::store(&entry, &bytes, &self.blobs);
        Ok((status, bytes))
    }

    /// Asks as an earlier job did, and gives what came of it now.
    pub async fn repeat(&self, earlier: &Exchange, body: Vec<u8>) -> Result<Exchange> {
        let (mut request, address) = (transcript::request(earlier, body)?, &earlier.address);
        if earlier.kind == RequestKind::Check {
            self.read(address, header(request.headers(), "cookie")).await?;
        } else {
            let open = self.open.begin(&earlier.method, address);
            let entry = self.record_request(&mut request, address, earlier.kind).await?;
            let response =
                self.ask(request, address, &entry).await?.context("it is not an address of the app")?;
            gather(body::relay(response, entry, open, &self.job, &self.blobs).await?.into_body()).await?;
        }
        self.recorder.read(|footprint| footprint.exchanges.last().cloned()).context("it was not recorded")
    }

    async fn ask_for_check(&self, address: &str, cookies: &str) -> Result<(Response, Entry)> {
        let mut request =
            hyper::Request::get(address).header("cookie", cookies).header("accept", "*/*").body(whole(""))?;
        let entry = self.record_request(&mut request, address, RequestKind::Check).await?;
        let response =
            self.ask(request, address, &entry).await?.context("it is not an address of the app")?;
        Ok((response, entry))
    }

    async fn record_request(&self, request: &mut Request, address: &str, kind: RequestKind) -> Result<Entry> {
        let sent = gather(std::mem::take(request.body_mut())).await?;
        *request.body_mut() = whole(sent.clone());
        let decoded = payload::decoded(header(request.headers(), "content-type"), sent.clone()).await;
        let answerer = self.router.answerer(request, address);
        let explored = self.router.is_exploring();
        let sent = if answerer == Answerer::App {
            transcript::sent(request, kind, &sent, &self.blobs)?
        } else {
            None
        };
        let body = (!decoded.is_empty()).then(|| RequestBody {
            media_type: media_type(request.headers()),
            content: match answerer {
                Answerer::App if !explored => {
                    Content::Bytes { size: decoded.len() as u64, digest: Digest::of(&decoded) }
                }
                _ => payload::readable(&decoded),
            },
        });
        let (method, address) = (request.method().to_string(), address.to_owned());
        let exchange =
            Exchange { method, address, kind, body, answerer, explored, sent, ..Exchange::default() };
        Ok(self.recorder.begin(exchange, String::from_utf8_lossy(&decoded).into_owned()))
    }

    /// Gets the answer's head, and records that or its absence.
    async fn ask(&self, request: Request, address: &str, entry: &Entry) -> Result<Option<Response>> {
        // A query may hold a secret.
        let (method, path) = (request.method().clone(), address.split('?').next().unwrap_or_default());
        debug!("request {method} {path}");
        let answer = |request| self.router.answer(request, address, entry);
        let answered = secure_cookies::around(&self.job, address, request, answer).await;
        entry.update(|exchange| {
            exchange.failure = answered.as_ref().err().map(ToString::to_string);
            exchange.answer = answered.as_ref().ok().and_then(Option::as_ref).map(|response| Answer {
                status: response.status().as_u16(),
                media_type: media_type(response.headers()),
                headers: exchange
                    .sent
                    .as_ref()
                    .map(|_| transcript::listed(response.headers()))
                    .unwrap_or_default(),
                ..Answer::default()
            });
            let status = exchange.answer.as_ref().map(|answer| answer.status);
            debug!(status, by = ?exchange.answerer, kind = ?exchange.kind, "answer to {method} {path}");
        });
        answered
    }

    fn reporting_breaks(&self, response: Response, entry: Entry) -> Response {
        let witness = self.witness.clone();
        let report = move |error| {
            entry.update(|exchange| exchange.failure = Some("the answer broke off".into()));
            report_problem(&witness, &entry);
            error
        };
        response.map(|body| body.map_err(report).boxed_unsync())
    }

    /// The browser asks for pieces, so the whole file is read apart.
    async fn record_media(&self, address: &str, cookies: &str) {
        if !self.media.lock().expect("no holder panics").insert(address.into()) {
            return;
        }
        let read = async {
            let (response, entry) = self.ask_for_check(address, cookies).await?;
            anyhow::ensure!(response.status().is_success(), "it answers {}", response.status());
            let (mut pieces, mut hasher) = (response.into_body().into_data_stream(), blake3::Hasher::new());
            while let Some(piece) = pieces.try_next().await? {
                hasher.update(&piece);
            }
            body::describe(&entry, |answer| {
                (answer.digest, answer.moves) = (Some(hasher.finalize().into()), true)
            });
            Ok(())
        };
        // The page's own request waits meanwhile, and must still end within the step's time.
        let limit = self.job.timing.timeout / 3;
        let cause = match tokio::time::timeout(limit, read).await {
            Ok(Ok(())) => return,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it doesn't end within a third of `timing.timeout`".into(),
        };
        let detail = format!("only the start of {address} is compared, as it can't be read whole: {cause}");
        self.witness.gap(Gap::new(GapKind::EndlessMedia, detail));
    }
}

fn report_problem(witness: &Witness, entry: &Entry) {
    let (problem, is_counted) = entry.update(|exchange| {
        // Browsers repeat requests for images, fonts and channels at will, so only the others are counted.
        let is_repeatable =
            !matches!(exchange.kind, RequestKind::Document | RequestKind::Fetch | RequestKind::Beacon);
        (exchange.problem(), !is_repeatable && exchange.answerer != Answerer::Nobody)
    });
    match problem {
        Some(problem) if is_counted => witness.problem(problem),
        Some(problem) => witness.problem_once(problem),
        None => {}
    }
}

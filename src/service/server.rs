//! The service's HTTP: who may ask, what may be asked, and how long a client may take.
//!
//! Each connection has one request, and each wait for a client has a limit. Captures run on threads
//! of their own.

use std::{
    collections::VecDeque,
    convert::Infallible,
    io::Write,
    net::Ipv4Addr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use camino::Utf8Path;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{
    Method, Request, Response, StatusCode,
    body::Incoming,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN, WWW_AUTHENTICATE},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Notify,
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::{
    protocol::{
        AuditRequest, Capability, CaptureRequest, HandleRequest, LARGEST_REQUEST, LARGEST_RESPONSE, Ready,
        Refused,
    },
    session::{Refusal, Session},
};

/// For a request's head, and again for its body.
const TIME_TO_SEND: Duration = Duration::from_secs(5);
const TIME_TO_RECEIVE: Duration = Duration::from_secs(30);
const LARGEST_HEAD: usize = 16 << 10;
const MOST_CONNECTIONS: usize = 64;
const MOST_THREADS: usize = 8;

struct Server {
    session: Session,
    capability: Capability,
}

/// Set once a connection's whole request has come, with the capability.
type Admitted = Arc<OnceLock<()>>;

/// Answers until its life is over, which is an error: what it held is gone.
pub fn serve(
    session: Session,
    capability: Capability,
    ready_file: &Utf8Path,
    life: Duration,
) -> Result<Infallible> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MOST_THREADS)
        .enable_all()
        .build()?;
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
    announce(ready_file, listener.local_addr()?.port())
        .with_context(|| format!("can't write {ready_file}"))?;
    let server = Arc::new(Server { session, capability });
    if let Ok(failure) = runtime.block_on(async { timeout(life, accept(listener, server)).await }) {
        return failure;
    }
    bail!("the service's life of {} is over: give it a longer `--life`", humantime::format_duration(life))
}

/// The file appears whole, so a host that sees it can read it.
fn announce(ready_file: &Utf8Path, port: u16) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(std::path::absolute(ready_file)?.with_file_name(""))?;
    writeln!(file, "{}", serde_json::to_string(&Ready { port })?)?;
    file.persist(ready_file)?;
    Ok(())
}

async fn accept(listener: TcpListener, server: Arc<Server>) -> Result<Infallible> {
    let mut open: VecDeque<(Admitted, JoinHandle<()>)> = VecDeque::new();
    loop {
        let (stream, _) = listener.accept().await.context("can't accept a connection")?;
        open.retain(|(_, task)| !task.is_finished());
        // Slow clients give way to new ones, so they can't fill every place.
        if open.len() == MOST_CONNECTIONS {
            let slowest = open.iter().position(|(admitted, _)| admitted.get().is_none());
            let Some((_, task)) = slowest.and_then(|place| open.remove(place)) else { continue };
            task.abort();
        }
        let admitted = Admitted::default();
        open.push_back((admitted.clone(), tokio::spawn(converse(stream, server.clone(), admitted))));
        tokio::task::yield_now().await;
    }
}

async fn converse(stream: TcpStream, server: Arc<Server>, admitted: Admitted) {
    let answered = Notify::new();
    let service = service_fn(async |request| {
        let response = respond(answer(&server, request, &admitted).await);
        answered.notify_one();
        Ok::<_, Infallible>(response)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_SEND)
        .max_buf_size(LARGEST_HEAD)
        .keep_alive(false)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service);
    let overdue = async {
        answered.notified().await;
        sleep(TIME_TO_RECEIVE).await;
    };
    // A connection that breaks is its client's loss alone.
    tokio::select! {
        _ = connection => {}
        () = overdue => {}
    }
}

async fn answer(
    server: &Arc<Server>,
    request: Request<Incoming>,
    admitted: &Admitted,
) -> Result<Vec<u8>, Refusal> {
    let refuse = |status, cause: &str| Err(Refusal(status, cause.into()));
    let (head, body) = request.into_parts();
    if !head.headers.get(AUTHORIZATION).is_some_and(|shown| server.capability.admits(shown.as_bytes())) {
        return refuse(StatusCode::UNAUTHORIZED, "the capability must come as a bearer token");
    }
    if head.headers.contains_key(ORIGIN) {
        return refuse(
            StatusCode::FORBIDDEN,
            "a request with an Origin header comes from a page, and is refused",
        );
    }
    let Some(route) = route(&head.uri.to_string()) else {
        return refuse(StatusCode::NOT_FOUND, "the routes are /capture, /verify, /release and /audit");
    };
    if head.method != Method::POST {
        return refuse(StatusCode::METHOD_NOT_ALLOWED, "every route takes POST");
    }
    let body = match timeout(TIME_TO_SEND, Limited::new(body, LARGEST_REQUEST).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            return refuse(
                StatusCode::PAYLOAD_TOO_LARGE,
                &format!("a request is at most {LARGEST_REQUEST} bytes"),
            );
        }
        Ok(Err(error)) => return refuse(StatusCode::BAD_REQUEST, &error.to_string()),
        Err(_) => return refuse(StatusCode::REQUEST_TIMEOUT, "the request's body came too slowly"),
    };
    admitted.get_or_init(|| ());
    let server = server.clone();
    tokio::task::spawn_blocking(move || route(&server.session, &body))
        .await
        .context("the request's work failed")?
}

type Route = fn(&Session, &[u8]) -> Result<Vec<u8>, Refusal>;

fn route(address: &str) -> Option<Route> {
    Some(match address {
        "/capture" => |session, body| json(session.capture(&parse::<CaptureRequest>(body)?.comp)?),
        "/verify" => |session, body| json(session.verify(&parse::<HandleRequest>(body)?.handle)?),
        "/release" => |session, body| json(session.release(&parse::<HandleRequest>(body)?.handle)?),
        "/audit" => |session, body| parse(body).and_then(|AuditRequest {}| json(session.audit()?)),
        _ => return None,
    })
}

/// No body is an object with no fields. Serde alone would also take a list for an object.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    let body = if body.is_empty() { b"{}" } else { body };
    serde_json::from_slice::<serde_json::Map<_, _>>(body)
        .and_then(|_| serde_json::from_slice(body))
        .map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.to_string()))
}

fn json(answer: impl Serialize) -> Result<Vec<u8>, Refusal> {
    let body = serde_json::to_vec(&answer).context("can't write the answer")?;
    if body.len() > LARGEST_RESPONSE {
        let cause = format!("the answer is over {} MiB", LARGEST_RESPONSE >> 20);
        return Err(Refusal(StatusCode::INSUFFICIENT_STORAGE, cause));
    }
    Ok(body)
}

fn respond(answer: Result<Vec<u8>, Refusal>) -> Response<Full<Bytes>> {
    let (status, body) = match answer {
        Ok(body) => (StatusCode::OK, body),
        Err(Refusal(status, error)) => {
            (status, serde_json::to_vec(&Refused { error }).expect("text serialises"))
        }
    };
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

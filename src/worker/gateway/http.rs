//! The HTTP types that the gateway's parts exchange.

use anyhow::Result;
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited, combinators::UnsyncBoxBody};
use hyper::{HeaderMap, StatusCode};

pub type Body = UnsyncBoxBody<Bytes, hyper::Error>;
pub type Request = hyper::Request<Body>;
pub type Response = hyper::Response<Body>;

/// The most that is read of a body that has to be seen whole.
const LARGEST_BODY: usize = 256 << 20;

pub fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub async fn gather(body: Body) -> Result<Bytes> {
    Ok(Limited::new(body, LARGEST_BODY).collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes())
}

pub fn plain(status: StatusCode, text: &'static str) -> Response {
    let response = hyper::Response::builder().status(status).header("content-type", "text/plain");
    response.body(whole(text)).expect("a valid response")
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The `Content-Type`, without its parameters.
pub fn media_type(headers: &HeaderMap) -> String {
    header(headers, "content-type").split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

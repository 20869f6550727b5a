//! Passes requests on to the app's server, each on a connection of its own.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use http_body_util::BodyExt;
use hyper::{client::conn::http1, upgrade::OnUpgrade};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
};

use super::{
    http::{Request, Response, whole},
    open::OpenRequest,
};
use crate::model::job::ORIGIN;

async fn connect(port: u16) -> Result<TcpStream> {
    let loopback =
        [SocketAddr::from((Ipv4Addr::LOCALHOST, port)), SocketAddr::from((Ipv6Addr::LOCALHOST, port))];
    let stream = TcpStream::connect(&loopback[..]).await.ok().context("the app takes no connection")?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

async fn send(port: u16, mut request: Request) -> Result<Response> {
    let stream = TokioIo::new(connect(port).await?);
    let (mut sender, connection) = http1::Builder::new().title_case_headers(true).handshake(stream).await?;
    tokio::spawn(connection.with_upgrades());
    request.headers_mut().insert("host", ORIGIN.trim_start_matches("http://").parse()?);
    let response = sender.send_request(request).await.context("the app closed the connection")?;
    Ok(response.map(BodyExt::boxed_unsync))
}

/// Succeeds if the port is open, and the path, if there is one, answers without an error.
pub async fn probe(port: u16, path: Option<&str>) -> Result<()> {
    let Some(path) = path else { return connect(port).await.map(drop) };
    let status = send(port, hyper::Request::get(path).body(whole(""))?).await?.status();
    ensure!(status.as_u16() < 400, "{path} answers {status}");
    Ok(())
}

pub async fn to_app(port: u16, mut request: Request, address: &str) -> Result<Response> {
    *request.uri_mut() = address.parse()?;
    // The gateway reads bodies, and nothing is gained by packing them on loopback.
    for name in ["accept-encoding", "proxy-connection"] {
        request.headers_mut().remove(name);
    }
    send(port, request).await
}

/// Carries a WebSocket's bytes both ways, until either end closes.
pub async fn join(browser: OnUpgrade, app: OnUpgrade, open: OpenRequest) -> Result<()> {
    let (from_browser, to_browser) = tokio::io::split(TokioIo::new(browser.await?));
    let (from_app, to_app) = tokio::io::split(TokioIo::new(app.await?));
    tokio::select! {
        ended = relay(from_browser, to_app, &open) => ended,
        ended = relay(from_app, to_browser, &open) => ended,
    }
}

async fn relay(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    open: &OpenRequest,
) -> Result<()> {
    let mut chunk = vec![0; 16 << 10];
    while let length @ 1.. = from.read(&mut chunk).await? {
        open.stream();
        to.write_all(&chunk[..length]).await?;
    }
    Ok(())
}

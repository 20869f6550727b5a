//! The proxy that every request of the browser passes through.
//!
//! It keeps one port for the worker's life. Each connection belongs to the job that was running
//! when it was made, and ends with that job.

mod body;
mod content_type;
mod files;
mod forward;
mod html;
mod http;
mod moving;
mod open;
mod payload;
mod recorder;
mod request_kind;
mod router;
mod secure_cookies;
mod traffic;
mod transcript;
mod visitors;

use std::{
    net::SocketAddr,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use futures::{FutureExt, future::BoxFuture};
use http_body_util::BodyExt;
use hyper::{Method, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader},
    net::TcpListener,
    task::JoinHandle,
};
use tokio_rustls::TlsAcceptor;

use self::http::{Request, whole};
pub use self::{
    forward::probe, html::inline_script, open::OpenRequests, traffic::Traffic, visitors::Visitors,
};
use crate::model::job::address_of;

const TLS_HANDSHAKE: u8 = 0x16;

pub struct Gateway {
    listener: Arc<TcpListener>,
    address: SocketAddr,
}

/// Dropping it ends a job's connections.
pub struct Serving {
    accepting: JoinHandle<()>,
    traffic: Arc<Traffic>,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.accepting.abort();
        self.traffic.end_tasks();
    }
}

impl Gateway {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        Ok(Self { address: listener.local_addr()?, listener: Arc::new(listener) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn serve(&self, traffic: Arc<Traffic>) -> Serving {
        // What still waits here was sent by the job before.
        while self.listener.accept().now_or_never().is_some_and(|accepted| accepted.is_ok()) {}
        let (listener, served) = (self.listener.clone(), traffic.clone());
        let accepting = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let _ = stream.set_nodelay(true);
                served.spawn(converse(served.clone(), stream, None));
            }
        });
        Serving { accepting, traffic }
    }
}

/// Answers the requests of one connection. Inside a tunnel, `origin` is where it leads.
fn converse(
    traffic: Arc<Traffic>,
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    origin: Option<String>,
) -> BoxFuture<'static, ()> {
    let service = service_fn(move |request: hyper::Request<Incoming>| {
        let (traffic, origin) = (traffic.clone(), origin.clone());
        async move {
            let request = request.map(BodyExt::boxed_unsync);
            if request.method() == Method::CONNECT {
                traffic.spawn(tunnel(traffic.clone(), request).map(drop));
                return Ok(hyper::Response::new(whole("")));
            }
            let address = address_of(&format!("{}{}", origin.unwrap_or_default(), request.uri()));
            traffic.answer(request, address).await
        }
    });
    // A `Date` header would tell the page the real time.
    let connection =
        http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(stream), service);
    connection.with_upgrades().map(drop).boxed()
}

/// WebSockets and HTTPS come this way.
async fn tunnel(traffic: Arc<Traffic>, request: Request) -> Result<()> {
    let host = request.uri().to_string();
    let mut stream = BufReader::new(TokioIo::new(hyper::upgrade::on(request).await?));
    if stream.fill_buf().await?.first() == Some(&TLS_HANDSHAKE) {
        let origin = format!("https://{}", host.trim_end_matches(":443"));
        converse(traffic, tls().accept(stream).await?, Some(origin)).await;
    } else {
        converse(traffic, stream, Some(format!("http://{}", host.trim_end_matches(":80")))).await;
    }
    Ok(())
}

fn tls() -> &'static TlsAcceptor {
    static ACCEPTOR: OnceLock<TlsAcceptor> = OnceLock::new();
    let make = || -> Result<TlsAcceptor> {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        let key = rustls::pki_types::PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "it lacks post-quantum ciphers, which loopback does without")]
        let mut provider = rustls::crypto::ring::default_provider();
        // A browser may prefer P-384, which takes ten times as long.
        provider.kx_groups.retain(|group| group.name() != rustls::NamedGroup::secp384r1);
        let config = rustls::ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?;
        Ok(Arc::new(config.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key)?)
            .into())
    };
    ACCEPTOR.get_or_init(|| make().expect("a key of our own makes a valid certificate"))
}

//! A loopback server that plays a CDN, over HTTP or HTTPS.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use base64::prelude::*;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Default)]
struct State {
    /// Each path's status line and headers, and its body.
    answers: BTreeMap<String, (String, String)>,
    asked: Vec<String>,
}

pub struct Origin {
    pub url: String,
    /// What a client must trust, as PEM.
    pub certificate: String,
    state: Arc<Mutex<State>>,
}

impl Origin {
    pub fn start(scheme: &'static str) -> Self {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        #[expect(deprecated, reason = "ring has no post-quantum exchange, but is the provider that we build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.into())
            .unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let encoded = BASE64_STANDARD.encode(identity.cert.der());
        let origin = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            certificate: format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n"),
            state: Arc::default(),
        };
        let (state, tls) = (origin.state.clone(), Arc::new(tls));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                // A client that doesn't trust the certificate hangs up.
                let _ = match scheme {
                    "https" => {
                        answer(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket), &state)
                    }
                    _ => answer(socket, &state),
                };
            }
        });
        origin
    }

    pub fn answer(&self, path: &str, head: &str, body: &str) -> &Self {
        self.state.lock().unwrap().answers.insert(path.into(), (head.into(), body.into()));
        self
    }

    pub fn serve(&self, path: &str, content_type: &str, body: &str) -> &Self {
        self.answer(path, &format!("200 OK\r\ncontent-type: {content_type}"), body)
    }

    /// The paths that were asked for since the last call, sorted.
    pub fn asked(&self) -> Vec<String> {
        let mut paths = std::mem::take(&mut self.state.lock().unwrap().asked);
        paths.sort();
        paths
    }
}

fn answer(mut stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = request.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let mut state = state.lock().unwrap();
    state.asked.push(path.into());
    let (head, body) = state.answers.get(path).cloned().unwrap_or(("404 Not Found".into(), String::new()));
    write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())?;
    stream.flush()
}

//! WebKitWebDriver and its one session, which gives trusted input, screenshots and new windows.

use std::{
    env,
    net::{Ipv4Addr, SocketAddr, TcpListener},
};

use anyhow::Result;
use camino::Utf8Path;
use http_body_util::BodyExt;
use hyper::Method;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::installation::Installation;
use crate::{
    browser::{self, Fault, json::text, start},
    sandbox::Process,
};

/// These decide the pixels.
pub const RASTER_VARIABLES: [(&str, &str); 5] = [
    ("WEBKIT_SKIA_ENABLE_CPU_RENDERING", "1"),
    ("LIBGL_ALWAYS_SOFTWARE", "1"),
    ("GTK_OVERLAY_SCROLLING", "0"),
    // Through GL, a paused video's frame is not drawn.
    ("WEBKIT_GST_DISABLE_GL_SINK", "1"),
    ("WEBKIT_GST_DMABUF_SINK_DISABLED", "1"),
];

const OTHER_VARIABLES: [(&str, &str); 5] = [
    ("GDK_BACKEND", "x11"),
    ("GSETTINGS_BACKEND", "memory"),
    ("NO_AT_BRIDGE", "1"),
    ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
    // It would drop caches and tiles as the machine's other programs take memory.
    ("WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR", "1"),
];

pub struct Driver {
    address: SocketAddr,
    /// The session's path, once there is one.
    session: String,
    /// The window that commands go to.
    current: String,
    pub process: Process,
}

impl Driver {
    pub async fn start(installation: &Installation) -> Result<Self> {
        // The driver can't choose a port and name it.
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let program = &installation.tools.driver;
        let command =
            [program.to_string(), format!("--host={}", address.ip()), format!("--port={}", address.port())];
        let command = installation.wrapper.iter().cloned().chain(command);
        let scale = installation.profile.scale.to_string();
        let own = [
            ("DISPLAY", &*installation.display),
            ("GDK_SCALE", &scale),
            ("XDG_RUNTIME_DIR", installation.folder.as_str()),
        ];
        let variables = RASTER_VARIABLES.into_iter().chain(OTHER_VARIABLES).chain(own);
        let process = Process::start(command, |command| {
            variables.fold(command, |command, (name, value)| command.env(name, value))
        })?;
        start::until(&process, program, || std::net::TcpStream::connect(address).ok()).await?;
        Ok(Self { address, session: String::new(), current: String::new(), process })
    }

    /// Starts the embedder, which connects to `socket`, and its first window.
    pub async fn begin_session(&mut self, installation: &Installation, socket: &Utf8Path) -> Result<()> {
        let arguments = ["embed-webkit", installation.tools.library.as_str(), socket.as_str()];
        let proxy = installation.proxy;
        let wanted = json!({
            "pageLoadStrategy": "none",
            "acceptInsecureCerts": true,
            "unhandledPromptBehavior": "ignore",
            "proxy": { "proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy },
            "webkitgtk:browserOptions": { "binary": env::current_exe()?, "args": arguments, "useOverlayScrollbars": false },
        });
        let session = self.post("/session", json!({ "capabilities": { "alwaysMatch": wanted } })).await?;
        self.session = format!("/session/{}", text(&session["sessionId"]));
        Ok(())
    }

    pub async fn switch_to(&mut self, window: &str) -> browser::Result<()> {
        if self.current != window {
            self.post("/window", json!({ "handle": window })).await?;
            self.current = window.into();
        }
        Ok(())
    }

    pub async fn get(&self, path: &str) -> browser::Result<Value> {
        self.call(Method::GET, path, String::new()).await
    }

    pub async fn post(&self, path: &str, body: Value) -> browser::Result<Value> {
        self.call(Method::POST, path, body.to_string()).await
    }

    async fn call(&self, method: Method, path: &str, body: String) -> browser::Result<Value> {
        let answer = self.exchange(method, path, body).await;
        let value = answer
            .map_err(|error| Fault::Broken(format!("WebKit's driver gave no answer: {error}")))?["value"]
            .take();
        match value["error"].as_str() {
            None => Ok(value),
            Some("no such window") => Err(Fault::Closed),
            Some("no such frame" | "stale element reference") => Err(Fault::Gone),
            Some(error) => Err(Fault::Broken(format!("WebKit said: {error} {}", text(&value["message"])))),
        }
    }

    /// On a new connection each time: on an old one, each answer would wait 40 ms for an acknowledgement.
    async fn exchange(&self, method: Method, path: &str, body: String) -> Result<Value> {
        let stream = TokioIo::new(TcpStream::connect(self.address).await?);
        let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
        tokio::spawn(connection);
        let request = hyper::Request::builder().method(method).uri(format!("{}{path}", self.session));
        let response =
            sender.send_request(request.header("host", self.address.to_string()).body(body)?).await?;
        Ok(serde_json::from_slice(&response.into_body().collect().await?.to_bytes())?)
    }
}

//! One DevTools connection: commands out, and their answers and the browser's events in.

use std::{
    collections::HashMap,
    fs,
    mem::ManuallyDrop,
    net::TcpStream,
    os::fd::FromRawFd,
    sync::{Arc, LazyLock, Mutex},
};

use chromiumoxide::{
    Connection,
    error::CdpError,
    types::{CallId, EventMessage, Message, Method, MethodId},
};
use futures::StreamExt;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::browser::{Fault, Result, calls::parse_leniently};

/// An event with its parameters as they came: the typed ones lag behind the browser.
#[derive(Debug, Deserialize)]
pub struct Event {
    pub method: String,
    #[serde(rename = "sessionId")]
    pub session: Option<String>,
    #[serde(default)]
    pub params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session.as_deref()
    }
}

type Listener = Box<dyn FnMut(&Event) + Send>;
type Answer = oneshot::Sender<Result<Value>>;

struct Command {
    session: Option<String>,
    method: &'static str,
    params: Value,
    answer: Answer,
}

/// The browser, or one target that is attached to it.
#[derive(Clone)]
pub struct Session {
    commands: mpsc::UnboundedSender<Command>,
    listener: Arc<Mutex<Listener>>,
    pub id: Option<String>,
}

impl Session {
    pub async fn connect(port: u16, path: &str) -> anyhow::Result<Self> {
        let connection = Connection::connect(format!("ws://127.0.0.1:{port}{path}")).await?;
        send_without_delay(port)?;
        let (commands, queue) = mpsc::unbounded_channel();
        let listener = Arc::new(Mutex::new(Box::new(|_: &Event| {}) as Listener));
        tokio::spawn(exchange(connection, queue, listener.clone()));
        Ok(Self { commands, listener, id: None })
    }

    pub fn attached(&self, id: &str) -> Self {
        Self { id: Some(id.into()), ..self.clone() }
    }

    pub fn is_open(&self) -> bool {
        !self.commands.is_closed()
    }

    /// Replaces the listener. It sees each event before any later answer is handed on.
    pub fn listen(&self, listener: impl FnMut(&Event) + Send + 'static) {
        *self.listener.lock().expect("no holder panics") = Box::new(listener);
    }

    /// Sends at once, whether or not the answer is awaited.
    pub fn call(&self, method: &'static str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (answer, answered) = oneshot::channel();
        // If the connection has ended, the answer's sender is dropped with the command.
        let _ = self.commands.send(Command { session: self.id.clone(), method, params, answer });
        async { answered.await.unwrap_or_else(|_| Err(Fault::Broken("the browser crashed".into()))) }
    }

    /// For a command whose target may be gone, or may not answer until it runs.
    pub fn tell(&self, method: &'static str, params: Value) {
        drop(self.call(method, params));
    }
}

async fn exchange(
    mut connection: Connection<Event>,
    mut queue: mpsc::UnboundedReceiver<Command>,
    listener: Arc<Mutex<Listener>>,
) {
    let mut waiting: HashMap<CallId, (Option<String>, Answer)> = HashMap::new();
    loop {
        let message = tokio::select! {
            command = queue.recv() => {
                let Some(Command { session, method, params, answer }) = command else { return };
                let target = session.clone().map(Into::into);
                let Ok(id) = connection.submit_command(method.into(), target, params) else { return };
                waiting.insert(id, (session, answer));
                continue;
            }
            message = connection.next() => match message {
                Some(Ok(message)) => message,
                Some(Err(CdpError::InvalidMessage(text, _))) => match parse_leniently(&text) {
                    Ok(message) => message,
                    Err(_) => return,
                },
                _ => return,
            },
        };
        match message {
            Message::Response(response) => {
                let Some((_, answer)) = waiting.remove(&response.id) else { continue };
                let _ = answer.send(match response.error {
                    Some(error) => Err(fault(error.message)),
                    None => Ok(response.result.unwrap_or_default()),
                });
            }
            Message::Event(event) => {
                (listener.lock().expect("no holder panics"))(&event);
                let (ended, crashed) = match event.method.as_str() {
                    "Target.detachedFromTarget" => (event.params["sessionId"].as_str(), false),
                    "Inspector.targetCrashed" => (event.session.as_deref(), true),
                    _ => continue,
                };
                for (_, (_, answer)) in waiting.extract_if(|_, (session, _)| session.as_deref() == ended) {
                    let _ = answer.send(Err(if crashed { crash() } else { Fault::Gone }));
                }
            }
        }
    }
}

pub fn crash() -> Fault {
    Fault::Broken("the page crashed, as one does that runs out of memory".into())
}

fn fault(message: String) -> Fault {
    static GONE: LazyLock<Regex> = LazyLock::new(|| {
        let signs = "(?i)context|navigated or closed|Promise was collected|Session with given id|active page";
        Regex::new(signs).expect("a valid pattern")
    });
    if GONE.is_match(&message) { Fault::Gone } else { Fault::Broken(format!("Chromium said: {message}")) }
}

/// A command that follows an unanswered one would wait 40 ms for the first one's acknowledgement.
/// The connection doesn't give out its socket, so it is found by its peer.
fn send_without_delay(port: u16) -> std::io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        let Ok(descriptor) = entry?.file_name().to_string_lossy().parse() else { continue };
        // SAFETY: the descriptor is only asked for its peer, and is never closed here.
        let socket = ManuallyDrop::new(unsafe { TcpStream::from_raw_fd(descriptor) });
        if socket.peer_addr().is_ok_and(|peer| peer.port() == port) {
            socket.set_nodelay(true)?;
        }
    }
    Ok(())
}

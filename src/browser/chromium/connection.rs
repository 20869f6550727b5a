//! One DevTools connection: commands out, and their answers and the browser's events in.

use std::{
    fs,
    mem::ManuallyDrop,
    net::TcpStream,
    os::fd::FromRawFd,
    sync::{Arc, Mutex, OnceLock},
};

use chromiumoxide::{
    Connection,
    error::CdpError,
    types::{CallId, EventMessage, Message, Method, MethodId},
};
use futures::{FutureExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use super::{error::Error, values::value_of};
use crate::browser::{
    Fault, Result,
    calls::{Caller, Calls},
    json::parse_leniently,
    lock::lock,
};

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
/// Each is tagged with its session.
type SharedCalls = Arc<Mutex<Calls<Option<String>, CallId>>>;
type VitalSession = Arc<OnceLock<String>>;

struct Command {
    session: Option<String>,
    method: &'static str,
    params: Value,
    caller: Caller,
}

/// The browser, or one target that is attached to it.
#[derive(Clone)]
pub struct Session {
    commands: mpsc::UnboundedSender<Command>,
    calls: SharedCalls,
    listener: Arc<Mutex<Listener>>,
    vital: VitalSession,
    pub id: Option<String>,
}

impl Session {
    pub async fn connect(port: u16, path: &str) -> anyhow::Result<Self> {
        let connection = Connection::connect(format!("ws://127.0.0.1:{port}{path}")).await?;
        send_without_delay(port)?;
        let (commands, queue) = mpsc::unbounded_channel();
        let listener = Arc::new(Mutex::new(Box::new(|_: &Event| {}) as Listener));
        let calls = Arc::new(Mutex::new(Calls::new()));
        let vital = VitalSession::default();
        let exchanging = exchange(connection, queue, calls.clone(), listener.clone(), vital.clone());
        let ending = calls.clone();
        tokio::spawn(exchanging.map(move |()| lock(&ending).end(Fault::browser_crashed())));
        Ok(Self { commands, calls, listener, vital, id: None })
    }

    pub fn attached(&self, id: &str) -> Self {
        Self { id: Some(id.into()), ..self.clone() }
    }

    /// For the one target that every job needs: its end counts as the browser's crash.
    pub fn attached_for_good(&self, id: &str) -> Self {
        self.vital.get_or_init(|| id.into());
        self.attached(id)
    }

    pub fn check_open(&self) -> Result<()> {
        lock(&self.calls).check_open()
    }

    /// Replaces the listener. It sees each event before any later answer is handed on.
    pub fn listen(&self, listener: impl FnMut(&Event) + Send + 'static) {
        *lock(&self.listener) = Box::new(listener);
    }

    /// Sends at once, whether or not the answer is awaited.
    pub fn call(&self, method: &'static str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, answer) = Caller::waiting();
        self.send(method, params, caller);
        answer
    }

    /// For a command that no capture can do without. If it fails, so does every call.
    pub fn set_up(&self, method: &'static str, params: Value) {
        self.send(method, params, Caller::SetUp { method, check: value_of });
    }

    fn send(&self, method: &'static str, params: Value, caller: Caller) {
        // If the connection has ended, the caller is dropped with the command, and learns of a crash.
        let _ = self.commands.send(Command { session: self.id.clone(), method, params, caller });
    }

    /// For a command whose subject may be gone.
    pub fn tell(&self, method: &'static str, params: Value) {
        drop(self.call(method, params));
    }
}

async fn exchange(
    mut connection: Connection<Event>,
    mut queue: mpsc::UnboundedReceiver<Command>,
    calls: SharedCalls,
    listener: Arc<Mutex<Listener>>,
    vital: VitalSession,
) {
    loop {
        let message = tokio::select! {
            command = queue.recv() => {
                let Some(Command { session, method, params, caller }) = command else { return };
                let target = session.clone().map(Into::into);
                let Ok(id) = connection.submit_command(method.into(), target, params) else { return };
                lock(&calls).insert(id, session, caller);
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
                let answer = match response.error {
                    Some(error) => Error::from_message(error.message).into_answer(),
                    None => Ok(response.result.unwrap_or_default()),
                };
                lock(&calls).answer(response.id, answer);
            }
            Message::Event(event) => {
                lock(&listener)(&event);
                let (ended, fault) = match event.method.as_str() {
                    "Target.detachedFromTarget" => (event.params["sessionId"].as_str(), Fault::Gone),
                    "Inspector.targetCrashed" => (event.session.as_deref(), Fault::page_crashed()),
                    _ => continue,
                };
                if vital.get().is_some_and(|vital| Some(vital.as_str()) == ended) {
                    return;
                }
                lock(&calls).fail(|session| session.as_deref() == ended, fault);
            }
        }
    }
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

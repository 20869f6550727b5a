//! One WebDriver BiDi connection: commands out, and their answers and the browser's events in.

use std::sync::{Arc, Mutex};

use async_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::{net::TcpStream, sync::mpsc};

use super::values;
use crate::browser::{
    Fault, Result,
    calls::{Caller, Calls},
    json::{parse_leniently, text},
    lock::lock,
};

type Listener = Box<dyn FnMut(&str, &Value) + Send>;

#[derive(Clone)]
pub struct Connection {
    outbox: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls<()>>>,
    listener: Arc<Mutex<Listener>>,
}

impl Connection {
    /// `address` is a host and a port.
    pub async fn open(address: &str) -> anyhow::Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let url = format!("ws://{address}/session");
        let (mut socket, _) =
            async_tungstenite::tokio::client_async_with_config(url, stream, Some(unlimited)).await?;
        let (outbox, mut commands) = mpsc::unbounded_channel::<String>();
        let listener = Arc::new(Mutex::new(Box::new(|_: &str, _: &Value| {}) as Listener));
        let connection = Self { outbox, calls: Arc::new(Mutex::new(Calls::new())), listener };
        let receiver = connection.clone();
        tokio::spawn(async move {
            loop {
                let goes_on = tokio::select! {
                    Some(command) = commands.recv() => socket.send(Message::text(command)).await.is_ok(),
                    message = socket.next() => match message {
                        Some(Ok(Message::Text(message))) => receiver.receive(&message).is_ok(),
                        other => matches!(other, Some(Ok(_))),
                    },
                };
                if !goes_on {
                    return lock(&receiver.calls).end(Fault::browser_crashed());
                }
            }
        });
        Ok(connection)
    }

    fn receive(&self, message: &str) -> serde_json::Result<()> {
        let mut message: Value = parse_leniently(message)?;
        match message["id"].as_u64() {
            Some(id) if message["type"] == "error" => lock(&self.calls).answer(id, Err(fault(&message))),
            Some(id) => lock(&self.calls).answer(id, Ok(message["result"].take())),
            None => lock(&self.listener)(text(&message["method"]), &message["params"]),
        }
        Ok(())
    }

    pub fn check_open(&self) -> Result<()> {
        lock(&self.calls).check_open()
    }

    /// Replaces the listener. It sees each event before any later answer is handed on.
    pub fn listen(&self, listener: impl FnMut(&str, &Value) + Send + 'static) {
        *lock(&self.listener) = Box::new(listener);
    }

    /// Sends at once, whether or not the answer is awaited.
    pub fn call(&self, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, answer) = Caller::waiting();
        let id = lock(&self.calls).begin((), caller);
        // If the connection has ended, the answer says so.
        let _ = self.outbox.send(json!({ "id": id, "method": method, "params": params }).to_string());
        answer
    }

    /// For a command whose subject may be gone.
    pub fn tell(&self, method: &str, params: Value) {
        drop(self.call(method, params));
    }

    /// The expression's value as BiDi describes it.
    pub async fn evaluate_remote(&self, target: Value, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "target": target, "awaitPromise": true });
        let mut answer = self.call("script.evaluate", params).await?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(Fault::Threw(text(&details["text"]).into())),
            None => Ok(answer["result"].take()),
        }
    }

    pub async fn evaluate(&self, target: Value, expression: &str) -> Result<Value> {
        Ok(values::plain(&self.evaluate_remote(target, expression).await?))
    }
}

fn fault(answer: &Value) -> Fault {
    let message = text(&answer["message"]);
    let lost = ["destroyed", "discarded", "AbortError", "does no longer exist", "InactiveActor"];
    match text(&answer["error"]) {
        "no such frame" | "no such node" => Fault::Gone,
        "no such history entry" => Fault::Threw("there is no page to go back to".into()),
        _ if lost.iter().any(|sign| message.contains(sign)) => Fault::Gone,
        _ => Fault::Broken(format!("Firefox said: {message}")),
    }
}

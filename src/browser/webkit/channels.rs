//! The two ways out to a running embedder, beside WebDriver: WebKit's inspector, and its own socket.

use std::{sync::Arc, time::Instant};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    sync::mpsc,
};

use super::{
    embedder::messages::{Message, Order},
    values::result_of,
    wire,
};
use crate::{
    browser::{
        Result,
        calls::{Caller, Calls},
        witness::Witness,
    },
    model::profile::Profile,
};

#[derive(Default)]
pub struct PageId {
    /// The inspector's number for the page.
    pub number: u64,
    /// Its name inside the inspector's messages.
    pub target: String,
}

impl PageId {
    /// The embedder's number for it.
    pub fn view(&self) -> u64 {
        self.target.trim_start_matches("page-").parse().unwrap_or_default()
    }
}

pub struct Outbox(mpsc::UnboundedSender<Vec<u8>>);

impl Outbox {
    pub fn new(mut writer: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (outbox, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        tokio::spawn(async move {
            while let Some(bytes) = queue.recv().await {
                writer.write_all(&bytes).await?;
            }
            std::io::Result::Ok(())
        });
        Self(outbox)
    }

    /// If the other end has gone, its reader ends every call.
    pub fn send(&self, bytes: Vec<u8>) {
        let _ = self.0.send(bytes);
    }

    pub fn send_line(&self, message: &impl Serialize) {
        self.send((serde_json::to_string(message).expect("it is plain data") + "\n").into());
    }
}

/// What a page needs to act on its events.
pub struct Channels {
    /// Tagged with a page, and with the frame whose document has to last.
    pub calls: Calls<(u64, Option<String>)>,
    pub witness: Arc<Witness>,
    pub realm_script: String,
    pub profile: Profile,
    /// The addresses that frames are about to leave for, until one of them begins to.
    pub leaving: Vec<Departure>,
    pub inspector: Outbox,
    pub embedder: Outbox,
}

pub struct Departure {
    pub url: String,
    pub since: Instant,
    /// The inspector's word that it has begun comes on another socket, and may be read before it is listed.
    pub is_answered: bool,
}

impl Channels {
    /// An inspector command, sent at once. It fails if `frame` gets another document first.
    pub fn call(
        &mut self,
        page: &PageId,
        frame: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, answer) = Caller::waiting();
        let id = self.calls.begin((page.number, frame.map(Into::into)), caller);
        self.send(page, &[], id, method, params);
        answer
    }

    /// For a command whose subject may be gone.
    pub fn tell(&mut self, page: &PageId, method: &str, params: Value) {
        drop(self.call(page, None, method, params));
    }

    /// For a command that no capture can do without. If it fails, so does every call. `workers`
    /// leads from the page to the worker that it is for.
    pub fn set_up(&mut self, page: &PageId, workers: &[&str], method: &'static str, params: Value) {
        let id = self.calls.begin((page.number, None), Caller::SetUp { method, check: result_of });
        self.send(page, workers, id, method, params);
    }

    /// Each envelope has the number 0, so that its own answer goes to no call.
    fn send(&self, page: &PageId, workers: &[&str], id: u64, method: &str, params: Value) {
        let mut message = json!({ "id": id, "method": method, "params": params }).to_string();
        for worker in workers.iter().rev() {
            let params = json!({ "workerId": worker, "message": message });
            message =
                json!({ "id": 0, "method": "Worker.sendMessageToWorker", "params": params }).to_string();
        }
        let params = json!({ "targetId": page.target, "message": message });
        let envelope = json!({ "id": 0, "method": "Target.sendMessageToTarget", "params": params });
        self.inspector.send(wire::message(page.number, &envelope.to_string()));
    }

    pub fn order(&mut self, page: &PageId, order: Order) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, answer) = Caller::waiting();
        let number = self.calls.begin((page.number, None), caller);
        self.embedder.send_line(&Message::Order { number, page: page.view(), order });
        answer
    }
}

//! The lines to one running embedder, beside WebDriver: its own socket, and WebKit's inspector.
//! Classic WebDriver has no events, no isolated world and no way into workers. The inspector has.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpStream, UnixStream},
    sync::mpsc,
};

use super::{
    embedder::messages::{Message, News, Order, Settings},
    page::Page,
    wire::{self, Received},
};
use crate::browser::{
    Fault, Result,
    calls::{Calls, parse_leniently, text},
    witness::Witness,
};

/// A navigation that was announced and didn't begin stops counting after this long.
const STALLED: Duration = Duration::from_secs(3);

type Outbox = mpsc::UnboundedSender<Vec<u8>>;

#[derive(Clone)]
pub struct Session(Arc<Mutex<State>>);

pub struct State {
    /// In the order in which they opened.
    pub pages: Vec<Page>,
    pub lines: Lines,
    /// The views that pages have opened. The inspector learns of each a little later.
    popups: Vec<u64>,
    last_page: u64,
}

/// What a page needs to act on its events.
pub struct Lines {
    /// Tagged with a page, and with the frame whose document has to last.
    pub calls: Calls<(u64, Option<String>)>,
    pub witness: Arc<Witness>,
    pub realm_script: String,
    /// When a frame was last about to leave, unless it has since begun to.
    pub leaving: Option<Instant>,
    inspector: Outbox,
    embedder: Outbox,
}

fn outbox(mut writer: impl AsyncWrite + Unpin + Send + 'static) -> Outbox {
    let (outbox, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    tokio::spawn(async move {
        while let Some(bytes) = queue.recv().await {
            writer.write_all(&bytes).await?;
        }
        std::io::Result::Ok(())
    });
    outbox
}

/// If the other end has gone, its reader ends every call.
fn send(outbox: &Outbox, bytes: Vec<u8>) {
    let _ = outbox.send(bytes);
}

fn line(message: &impl Serialize) -> Vec<u8> {
    (serde_json::to_string(message).expect("it is plain data") + "\n").into()
}

impl Session {
    /// Also gives WebKit's version.
    pub async fn open(
        socket: UnixStream,
        settings: &Settings,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> anyhow::Result<(Self, String)> {
        let (news, orders) = socket.into_split();
        let (mut news, embedder) = (BufReader::new(news).lines(), outbox(orders));
        send(&embedder, line(settings));
        let first = news.next_line().await?.context("the embedder ended as it started")?;
        let News::Started { inspector, version } = serde_json::from_str(&first)? else {
            bail!("the embedder said {first}")
        };

        let stream = TcpStream::connect(inspector).await?;
        stream.set_nodelay(true)?;
        let (events, commands) = stream.into_split();
        let (mut events, inspector) = (BufReader::new(events), outbox(commands));
        let lines = Lines {
            calls: Calls::new(),
            witness,
            realm_script: realm_script.into(),
            leaving: None,
            inspector,
            embedder,
        };
        let session =
            Self(Arc::new(Mutex::new(State { pages: Vec::new(), lines, popups: Vec::new(), last_page: 0 })));

        // The readers must not keep the session alive, because its end is what ends the embedder.
        let (hearer, watcher) = (Arc::downgrade(&session.0), Arc::downgrade(&session.0));
        tokio::spawn(async move {
            loop {
                let heard =
                    news.next_line().await.ok().flatten().and_then(|line| serde_json::from_str(&line).ok());
                let Some(session) = hearer.upgrade().map(Self) else { return };
                let Some(heard) = heard else { return session.lock().lines.calls.end() };
                session.lock().hear(heard);
            }
        });
        tokio::spawn(async move {
            while let (Ok(received), Some(state)) = (wire::read(&mut events).await, watcher.upgrade()) {
                Self(state).lock().receive(received);
            }
        });
        Ok((session, version))
    }

    /// Asks for the list of pages, once WebDriver's session has begun.
    pub fn watch_pages(&self) {
        send(&self.lock().lines.inspector, wire::greeting());
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}

impl State {
    pub fn check_alive(&self) -> Result<()> {
        if self.lines.calls.is_open() {
            return Ok(());
        }
        Err(Fault::Broken("the page crashed, as one does that runs out of memory".into()))
    }

    pub fn is_leaving(&self) -> bool {
        let is_known =
            |popup: &u64| self.pages.iter().any(|page| page.view() == *popup && !page.frames.is_empty());
        !self.popups.iter().all(is_known) || self.lines.leaving.is_some_and(|since| since.elapsed() < STALLED)
    }

    fn hear(&mut self, news: News) {
        let lines = &mut self.lines;
        match news {
            News::Started { .. } => {}
            News::Done { number, error } => {
                lines.calls.answer(number, error.map_or(Ok(Value::Null), |error| Err(Fault::Threw(error))))
            }
            News::Dialog { kind, message, default } => {
                let answer = lines.witness.dialog(&kind, &message);
                let reply =
                    Message::DialogAnswer { accept: answer.accept, text: answer.text.unwrap_or(default) };
                send(&lines.embedder, line(&reply));
            }
            News::Leaving => lines.leaving = Some(Instant::now()),
            News::Closed { page } => self.popups.retain(|popup| *popup != page),
            News::Opened { page, url } => {
                self.popups.push(page);
                lines.witness.popup(&url);
            }
            News::Download { name } => {
                lines.leaving = None;
                lines.witness.download(&name, &[]);
            }
            News::Crashed => lines.calls.end(),
        }
    }

    fn receive(&mut self, received: Received) {
        match received {
            Received::Pages(mut numbers) => {
                numbers.sort_unstable();
                self.lines.calls.fail(|(page, _)| !numbers.contains(page), || Fault::Closed);
                self.pages.retain(|page| numbers.contains(&page.number));
                for number in numbers {
                    if number > self.last_page {
                        self.last_page = number;
                        self.pages.push(Page::new(number));
                        send(&self.lines.inspector, wire::attach(number));
                    }
                }
            }
            Received::Message { page, json } => {
                let Some(page) = self.pages.iter_mut().find(|open| open.number == page) else { return };
                let outer: Value = parse_leniently(&json).unwrap_or_default();
                let (method, params) = (text(&outer["method"]), &outer["params"]);
                if method == "Target.targetCreated" && params["targetInfo"]["type"] == "page" {
                    page.set_up(&mut self.lines, text(&params["targetInfo"]["targetId"]));
                } else if method == "Target.dispatchMessageFromTarget" {
                    let mut inner: Value = parse_leniently(text(&params["message"])).unwrap_or_default();
                    match inner["id"].as_u64() {
                        Some(id) if inner["error"].is_null() => {
                            self.lines.calls.answer(id, Ok(inner["result"].take()))
                        }
                        Some(id) => self.lines.calls.answer(id, Err(fault(text(&inner["error"]["message"])))),
                        None => page.observe(&mut self.lines, text(&inner["method"]), &inner["params"]),
                    }
                }
            }
            Received::Other => {}
        }
    }
}

impl Lines {
    /// An inspector command, sent at once. It fails if `frame` gets another document first.
    pub fn call(
        &mut self,
        page: &Page,
        frame: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (id, answer) = self.calls.begin((page.number, frame.map(Into::into)));
        let message = json!({ "id": id, "method": method, "params": params }).to_string();
        let outer = json!({ "id": id, "method": "Target.sendMessageToTarget",
                            "params": { "targetId": page.target, "message": message } });
        send(&self.inspector, wire::message(page.number, &outer.to_string()));
        answer
    }

    pub fn tell(&mut self, page: &Page, method: &str, params: Value) {
        drop(self.call(page, None, method, params));
    }

    pub fn order(&mut self, page: &Page, order: Order) -> impl Future<Output = Result<Value>> + use<> {
        let (number, answer) = self.calls.begin((page.number, None));
        send(&self.embedder, line(&Message::Order { number, page: page.view(), order }));
        answer
    }
}

fn fault(message: &str) -> Fault {
    let lost = ["Missing injected script", "Could not find object", "Missing node", "Missing frame"];
    if lost.iter().any(|sign| message.contains(sign)) {
        Fault::Gone
    } else {
        Fault::Broken(format!("WebKit said: {message}"))
    }
}

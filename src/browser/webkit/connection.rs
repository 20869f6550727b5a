//! Reads what one running embedder says, on its own socket and through WebKit's inspector.
//! Classic WebDriver has no events, no isolated world and no way into workers. The inspector has.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use anyhow::{Context, bail};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::{TcpStream, UnixStream},
};

use super::{
    channels::{Channels, Departure, Outbox},
    embedder::messages::{Message, News, Settings},
    page::Page,
    wire::{self, Received},
};
use crate::browser::{
    Fault, Result,
    calls::Calls,
    clipboard::Clipboard,
    downloads::Downloads,
    json::{parse_leniently, text},
    lock::lock,
    queue::{A_NAVIGATION, PATIENCE},
    witness::Witness,
};

#[derive(Clone)]
pub struct Connection(Arc<Mutex<State>>);

pub struct State {
    /// In the order in which they opened.
    pub pages: Vec<Page>,
    pub channels: Channels,
    pub downloads: Downloads,
    pub clipboard: Clipboard,
    /// The views that pages have opened. The inspector learns of each a little later.
    popups: Vec<u64>,
    last_page: u64,
}

impl Connection {
    /// Also gives WebKit's version.
    pub async fn open(
        socket: UnixStream,
        settings: &Settings,
        realm_script: &str,
        witness: Arc<Witness>,
        downloads: Downloads,
    ) -> anyhow::Result<(Self, String)> {
        let (news, orders) = socket.into_split();
        let (mut news, embedder) = (BufReader::new(news).lines(), Outbox::new(orders));
        embedder.send_line(settings);
        let first = news.next_line().await?.context("the embedder ended as it started")?;
        let News::Started { inspector, version } = serde_json::from_str(&first)? else {
            bail!("the embedder said {first}")
        };

        let stream = TcpStream::connect(inspector).await?;
        stream.set_nodelay(true)?;
        let (events, commands) = stream.into_split();
        let (mut events, inspector) = (BufReader::new(events), Outbox::new(commands));
        let channels = Channels {
            calls: Calls::new(),
            witness,
            realm_script: realm_script.into(),
            profile: settings.profile.clone(),
            leaving: Vec::new(),
            inspector,
            embedder,
        };
        let (pages, clipboard) = (Vec::new(), Clipboard::default());
        let state = State { pages, channels, downloads, clipboard, popups: Vec::new(), last_page: 0 };
        let state = Arc::new(Mutex::new(state));

        // The readers must not keep the state alive, because its end is what ends the embedder.
        let (for_news, for_events) = (Arc::downgrade(&state), Arc::downgrade(&state));
        tokio::spawn(async move {
            loop {
                let heard =
                    news.next_line().await.ok().flatten().and_then(|line| serde_json::from_str(&line).ok());
                let Some(state) = for_news.upgrade() else { return };
                let Some(heard) = heard else {
                    return lock(&state).channels.calls.end(Fault::browser_crashed());
                };
                lock(&state).hear(heard);
            }
        });
        tokio::spawn(async move {
            while let (Ok(received), Some(state)) = (wire::read(&mut events).await, for_events.upgrade()) {
                lock(&state).receive(received);
            }
        });
        Ok((Self(state), version))
    }

    /// Asks for the list of pages, once WebDriver's session has begun.
    pub fn watch_pages(&self) {
        self.lock().channels.inspector.send(wire::greeting());
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl State {
    pub fn check_open(&self) -> Result<()> {
        self.channels.calls.check_open()
    }

    /// Whether a frame is about to leave, or a window has opened that the inspector has yet to learn of.
    pub fn is_leaving(&self) -> bool {
        let is_known =
            |popup: &u64| self.pages.iter().any(|page| page.id.view() == *popup && !page.frames.is_empty());
        !self.popups.iter().all(is_known)
            || self.channels.leaving.iter().any(|departure| departure.since.elapsed() < PATIENCE)
    }

    /// What is under way for the whole context, and not for one page.
    pub fn loading(&self) -> impl Iterator<Item = String> {
        self.downloads.loading().chain(self.is_leaving().then(|| A_NAVIGATION.into()))
    }

    fn hear(&mut self, news: News) {
        let channels = &mut self.channels;
        match news {
            News::Started { .. } => {}
            News::Done { number, result } => channels.calls.answer(number, result.map_err(Fault::Threw)),
            News::Dialog { kind, message, default } => {
                let answer = channels.witness.dialog(&kind, &message);
                let reply =
                    Message::DialogAnswer { accept: answer.accept, text: answer.text.unwrap_or(default) };
                channels.embedder.send_line(&reply);
            }
            News::Leaving { url } => {
                channels.leaving.push(Departure { url, since: Instant::now(), is_answered: false })
            }
            News::Answered => channels.leaving.iter_mut().for_each(|departure| departure.is_answered = true),
            News::Closed { page } => {
                self.popups.retain(|popup| *popup != page);
                if !self.pages.iter().any(|known| known.id.view() == page && known.taken) {
                    channels.witness.forget_popup();
                }
            }
            News::Opened { page, url } => {
                self.popups.push(page);
                channels.witness.popup(if url.is_empty() { "about:blank" } else { &url });
            }
            News::DownloadExpected { url } => self.downloads.expect(&url),
            News::DownloadStarted { id, url } => {
                if let Some(index) = channels.leaving.iter().position(|departure| departure.url == url) {
                    channels.leaving.remove(index);
                }
                self.downloads.begin(&id.to_string(), &url, &url);
            }
            News::DownloadNamed { id, url, name } => self.downloads.rename(&id.to_string(), &url, &name),
            News::DownloadEnded { id, saved } => {
                let file = saved.then(|| self.downloads.folder().join(id.to_string()));
                self.downloads.end(&id.to_string(), file);
            }
            News::Crashed => channels.calls.end(Fault::page_crashed()),
        }
    }

    fn receive(&mut self, received: Received) {
        match received {
            Received::Pages(mut numbers) => {
                numbers.sort_unstable();
                self.channels.calls.fail(|(page, _)| !numbers.contains(page), Fault::Closed);
                self.pages.retain(|page| numbers.contains(&page.id.number));
                for number in numbers {
                    if number > self.last_page {
                        self.last_page = number;
                        self.pages.push(Page::new(number));
                        self.channels.inspector.send(wire::attach(number));
                    }
                }
            }
            Received::Message { page, json } => {
                let Some(page) = self.pages.iter_mut().find(|open| open.id.number == page) else { return };
                let outer: Value = parse_leniently(&json).unwrap_or_default();
                let (method, params) = (text(&outer["method"]), &outer["params"]);
                if method == "Target.targetCreated" && params["targetInfo"]["type"] == "page" {
                    page.set_up(&mut self.channels, text(&params["targetInfo"]["targetId"]));
                } else if method == "Target.dispatchMessageFromTarget" {
                    page.receive(&mut self.channels, &[], text(&params["message"]));
                }
            }
            Received::Other => {}
        }
    }
}

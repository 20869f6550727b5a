//! Settling, against a window whose page is a few lines of Rust.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use camino::Utf8PathBuf;
use serde_json::{Value, json};

use super::*;
use crate::{
    browser::{self, Context, FrameId, Navigation, Window, input::Input},
    model::outcome::StopKind,
};

#[derive(Default)]
struct FakePage {
    /// The page times at which its timers are due.
    timers: Vec<u64>,
    /// A timer that has run is set again this much later.
    interval: Option<u64>,
    /// Each timer opens a new document.
    reloads: bool,
    fresh: bool,
    changed: bool,
    held: Vec<&'static str>,
    loading: Vec<String>,
    hangs: bool,
    /// What happened, with its page time.
    log: Vec<String>,
}

#[derive(Clone)]
struct Fake(Arc<Mutex<FakePage>>);

impl Fake {
    fn page(&self) -> std::sync::MutexGuard<'_, FakePage> {
        self.0.lock().unwrap()
    }

    fn take_turn(&self, turn: &Value) -> Value {
        let (mut page, time) = (self.page(), turn["time"].as_u64().unwrap());
        page.timers.sort_unstable();
        if turn["act"] == "draw" {
            page.log.push(format!("draw {time}"));
        }
        while turn["act"] == "step" && page.timers.first().is_some_and(|due| *due <= time) {
            let due = page.timers.remove(0);
            let again = page.interval.map(|interval| due + interval);
            page.timers.extend(again);
            page.log.push(format!("timer {time}"));
            (page.changed, page.fresh) = (true, page.reloads);
        }
        let next = page.timers.first().copied();
        json!({ "fresh": std::mem::take(&mut page.fresh), "changed": std::mem::take(&mut page.changed),
                "ready": next.is_some_and(|due| due <= time), "next": next,
                "sentMessage": false, "busy": null, "open": [], "draw": false, "timed": true })
    }
}

#[rustfmt::skip]
#[async_trait]
impl Context for Fake {
    async fn window(&self) -> browser::Result<Box<dyn Window>> { Ok(Box::new(self.clone())) }
    async fn evaluate_in_workers(&self, _: &str) -> browser::Result<Vec<Value>> { Ok(Vec::new()) }
    async fn set_cookies(&self, _: &BTreeMap<String, String>) -> browser::Result<()> { unreachable!() }
    async fn cookies(&self, _: &str) -> browser::Result<Vec<(String, String)>> { unreachable!() }
    async fn collect_effects(&self) -> browser::Result<()> { unreachable!() }
    async fn close(&self) -> browser::Result<()> { unreachable!() }
}

#[rustfmt::skip]
#[async_trait]
impl Window for Fake {
    async fn evaluate(&self, _: &FrameId, _: World, call: &str) -> browser::Result<Value> {
        if self.page().hangs {
            std::future::pending::<()>().await;
        }
        let Some((_, turn)) = call.split_once("takeTurn(") else { return Ok(Value::Null) };
        Ok(self.take_turn(&serde_json::from_str(turn.trim_end_matches(')')).unwrap()))
    }

    async fn release_next(&self) -> browser::Result<bool> {
        let mut page = self.page();
        let released = page.held.pop();
        page.log.extend(released.map(String::from));
        Ok(released.is_some())
    }

    fn loading(&self) -> Vec<String> { self.page().loading.clone() }
    async fn frames(&self) -> browser::Result<Vec<FrameId>> { Ok(vec![FrameId("top".into())]) }
    async fn preload(&self, _: &str) -> browser::Result<()> { Ok(()) }
    async fn activate(&self) -> browser::Result<()> { Ok(()) }
    async fn navigate(&self, _: Navigation<'_>) -> browser::Result<()> { unreachable!() }
    async fn frame_in(&self, _: &FrameId, _: &str) -> browser::Result<Option<FrameId>> { unreachable!() }
    async fn reveal_closed_roots(&self) -> browser::Result<()> { unreachable!() }
    async fn screenshot(&self) -> browser::Result<Vec<u8>> { unreachable!() }
    async fn resize(&self, _: [u32; 2]) -> browser::Result<()> { unreachable!() }
    async fn input(&self, _: Input) -> browser::Result<()> { unreachable!() }
    async fn paste(&self, _: &str) -> browser::Result<()> { unreachable!() }
    async fn set_files(&self, _: &FrameId, _: &str, _: &[Utf8PathBuf]) -> browser::Result<()> { unreachable!() }
}

struct Fixture {
    fake: Fake,
    windows: Windows,
    requests: OpenRequests,
    scheduler: Scheduler,
    purpose: Purpose,
}

impl Fixture {
    async fn new(page: FakePage) -> Self {
        Self::with_limit(page, Timing::default().timeout).await
    }

    async fn with_limit(page: FakePage, timeout: Duration) -> Self {
        let (fake, requests) = (Fake(Arc::new(Mutex::new(page))), OpenRequests::default());
        let mut windows = Windows::open(Arc::new(fake.clone()), Arc::default(), timeout).await.unwrap();
        windows.note_navigation();
        let job = Job { timing: Timing { timeout, ..Timing::default() }, ..Job::default() };
        Self {
            fake,
            windows,
            scheduler: Scheduler::new(&job, requests.clone()),
            requests,
            purpose: Purpose::Resting,
        }
    }

    /// What happened meanwhile.
    async fn settle(&mut self, milliseconds: u64) -> Result<Vec<String>> {
        let mut stretch = self.scheduler.begin(Duration::from_millis(milliseconds), self.purpose);
        while self.scheduler.run(&mut self.windows, &mut stretch).await? != Progress::Done {
            self.fake.page().log.push(format!("pause {}", self.scheduler.time));
        }
        Ok(std::mem::take(&mut self.fake.page().log))
    }

    fn gaps(&self) -> Vec<GapKind> {
        self.scheduler.gaps().map(|gap| gap.kind).collect()
    }
}

const SHORT: Duration = Duration::from_millis(50);

#[tokio::test]
async fn the_clock_jumps_to_each_timer_and_stops_at_the_end_of_its_stretch() {
    let mut fixture = Fixture::new(FakePage { timers: vec![10, 500, 1500], ..FakePage::default() }).await;
    assert_eq!(fixture.settle(1000).await.unwrap(), ["timer 16", "timer 512", "draw 1000"]);
    assert_eq!(fixture.settle(0).await.unwrap(), [""; 0]);
    assert_eq!(fixture.settle(1000).await.unwrap(), ["timer 1504", "draw 2000"]);
}

#[tokio::test]
async fn subresources_arrive_and_are_drawn_before_a_due_timer_runs() {
    let page = FakePage { timers: vec![0], held: vec!["image", "script"], ..FakePage::default() };
    let happened = Fixture::new(page).await.settle(0).await.unwrap();
    assert_eq!(happened, ["script", "image", "draw 0", "timer 0", "draw 0"]);
}

#[tokio::test]
async fn a_frame_loop_loses_no_frame_and_ends_at_the_same_time() {
    let page = FakePage { timers: vec![16], interval: Some(16), ..FakePage::default() };
    let happened = Fixture::new(page).await.settle(1000).await.unwrap();
    assert_eq!(happened.iter().filter(|line| line.starts_with("timer")).count(), 1000 / 16);
    assert_eq!(happened.last().unwrap(), "draw 1000");
}

#[tokio::test]
async fn the_clock_stands_still_until_the_server_has_answered() {
    let mut fixture = Fixture::new(FakePage { timers: vec![100], ..FakePage::default() }).await;
    let (request, fake) = (fixture.requests.begin("GET", "/slow"), fixture.fake.clone());
    let server = async {
        tokio::time::sleep(SHORT).await;
        fake.page().log.push("answer".into());
        drop(request);
    };
    let (happened, ()) = tokio::join!(fixture.settle(200), server);
    assert_eq!(happened.unwrap(), ["answer", "timer 112", "draw 200"]);
}

#[tokio::test]
async fn only_an_unanswered_request_is_blamed_on_a_long_poll() {
    let mut waiting = Fixture::with_limit(FakePage::default(), SHORT).await;
    let _request = waiting.requests.begin("GET", "/never");
    let halt = waiting.settle(0).await.unwrap_err();
    assert!(halt.kind == StopKind::NotRun && halt.reason.contains("GET /never. If a request"), "{halt:?}");

    let hung = FakePage { hangs: true, loading: vec!["/chart.js".into()], ..FakePage::default() };
    let halt = Fixture::with_limit(hung, SHORT).await.settle(0).await.unwrap_err();
    assert!(halt.reason.ends_with("a script runs without end"), "{halt:?}");
}

#[tokio::test]
async fn a_silent_channel_settles_and_one_that_keeps_pushing_is_a_gap() {
    let mut fixture = Fixture::new(FakePage::default()).await;
    let channel = fixture.requests.begin("GET", "/events");
    let pushing = async {
        loop {
            channel.stream();
            tokio::task::yield_now().await;
        }
    };
    tokio::select! { biased; () = pushing => {}, settled = fixture.settle(0) => drop(settled.unwrap()) }
    assert_eq!(fixture.gaps(), [GapKind::EndlessStream]);
    fixture.settle(0).await.unwrap();
    assert_eq!(fixture.gaps(), []);
}

#[tokio::test]
async fn a_new_document_gets_the_time_of_a_load_but_not_without_end() {
    let mut once = Fixture::new(FakePage { timers: vec![800], reloads: true, ..FakePage::default() }).await;
    once.settle(1000).await.unwrap();
    assert_eq!((once.scheduler.time, once.gaps()), (5800, vec![]));

    let page = FakePage { timers: vec![800], interval: Some(800), reloads: true, ..FakePage::default() };
    let mut endless = Fixture::new(page).await;
    endless.settle(1000).await.unwrap();
    assert_eq!((endless.scheduler.time, endless.gaps()), (13_000, vec![GapKind::EndlessRedirect]));
}

#[tokio::test]
async fn a_long_stretch_pauses_each_second_while_more_is_due() {
    let page = FakePage { timers: vec![500, 2500, 5500, 60_000], ..FakePage::default() };
    let mut fixture = Fixture { purpose: Purpose::Sampling, ..Fixture::new(page).await };
    let expected = ["timer 512", "draw 992", "pause 992", "pause 1984", "timer 2512", "draw 5000"];
    assert_eq!(fixture.settle(5000).await.unwrap(), expected);
    assert_eq!(fixture.settle(1000).await.unwrap(), ["timer 5504", "draw 6000"]);
}

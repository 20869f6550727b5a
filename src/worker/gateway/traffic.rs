//! What the gateway knows of one job's requests: which are open, which are held, what was read.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use tokio::{sync::oneshot, task::JoinSet};

use crate::{
    browser::witness::Witness,
    model::{
        Digest,
        job::{Job, ORIGIN},
        protocol::Setup,
        step::RequestPattern,
    },
    worker::blobs::Blobs,
};

/// A path with its query for the app's origin, and a whole URL for any other.
pub fn address_of(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    url.strip_prefix(ORIGIN).filter(|path| path.starts_with('/')).unwrap_or(url).into()
}

pub struct Traffic {
    pub(super) setup: Arc<Setup>,
    pub(super) job: Arc<Job>,
    pub(super) app_port: u16,
    pub(super) witness: Arc<Witness>,
    pub(super) blobs: Blobs,
    log: Mutex<Log>,
    tasks: Mutex<JoinSet<()>>,
}

#[derive(Default)]
pub struct Log {
    /// Each path of a static build that was looked up, and what was there.
    pub reads: BTreeMap<String, Option<Digest>>,
    /// Each body, by address, for jobs that measure assets.
    pub served: BTreeMap<String, BTreeSet<Digest>>,
    /// The animated images, videos and sounds, of which a shot shows one moment at most.
    pub moving: BTreeSet<Digest>,
    /// The addresses of the videos and sounds among them.
    pub(super) media: BTreeSet<String>,
    /// The status of the last answer for each document's address.
    pub documents: BTreeMap<String, u16>,
    /// A document may have shadow roots that no script attached.
    pub parsed_roots: bool,
    /// The app broke off a request, or took none.
    pub refused: bool,
    pub requests: usize,
    /// When something last happened that a stream may answer.
    pub stirred: Option<Instant>,
    open: BTreeMap<usize, Open>,
    holds: Vec<Hold>,
}

struct Open {
    method: String,
    address: String,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// Settling waits for it.
    Awaited,
    Held,
    /// A long poll or a stream that has no answer yet, and needs none.
    Parked,
    Streaming,
}

struct Hold {
    name: String,
    pattern: RequestPattern,
    /// The request that it caught, and what lets that go on.
    caught: Option<(usize, oneshot::Sender<()>)>,
}

/// A request counts as open while this lives.
pub(super) struct Exchange {
    traffic: Arc<Traffic>,
    number: usize,
}

impl Exchange {
    pub fn set(&self, state: State) {
        let mut log = self.traffic.log();
        if let Some(open) = log.open.get_mut(&self.number) {
            open.state = state;
        }
        if matches!(state, State::Parked | State::Streaming) {
            log.stirred = Some(Instant::now());
        }
    }

    /// Waits for its release, if a hold catches it.
    pub async fn pass_holds(&self, method: &str, address: &str) {
        let (release, released) = oneshot::channel();
        {
            let mut log = self.traffic.log();
            let catches = |hold: &&mut Hold| hold.caught.is_none() && hold.pattern.matches(method, address);
            let Some(hold) = log.holds.iter_mut().find(catches) else { return };
            hold.caught = Some((self.number, release));
        }
        self.set(State::Held);
        let _ = released.await;
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let mut log = self.traffic.log();
        if log.open.remove(&self.number).is_some_and(|open| open.method != "GET") {
            log.stirred = Some(Instant::now());
        }
    }
}

impl Traffic {
    pub fn new(
        setup: Arc<Setup>,
        job: Arc<Job>,
        app_port: u16,
        witness: Arc<Witness>,
        blobs: Blobs,
    ) -> Arc<Self> {
        Arc::new(Self {
            setup,
            job,
            app_port,
            witness,
            blobs,
            log: Mutex::default(),
            tasks: Mutex::default(),
        })
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder panics")
    }

    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.lock().expect("no holder panics").spawn(task);
    }

    pub(super) fn end_tasks(&self) {
        self.tasks.lock().expect("no holder panics").abort_all();
    }

    pub(super) fn begin(self: &Arc<Self>, method: &str, address: &str) -> Exchange {
        let mut log = self.log();
        log.requests += 1;
        let number = log.requests;
        log.open
            .insert(number, Open { method: method.into(), address: address.into(), state: State::Awaited });
        Exchange { traffic: self.clone(), number }
    }

    /// The requests that settling has to wait for, as `METHOD address`.
    pub fn awaited(&self) -> Vec<String> {
        self.named(|state| state == State::Awaited)
    }

    /// The requests that may stay unanswered.
    pub fn excused(&self) -> Vec<String> {
        self.named(|state| matches!(state, State::Held | State::Parked))
    }

    /// Whether the server has a way to tell the page something unasked.
    pub fn has_channel(&self) -> bool {
        !self.named(|state| matches!(state, State::Parked | State::Streaming)).is_empty()
    }

    fn named(&self, wanted: fn(State) -> bool) -> Vec<String> {
        let name = |open: &Open| format!("{} {}", open.method, open.address);
        self.log().open.values().filter(|open| wanted(open.state)).map(name).collect()
    }

    pub fn hold(&self, name: &str, pattern: &RequestPattern) {
        self.log().holds.push(Hold { name: name.into(), pattern: pattern.clone(), caught: None });
    }

    /// False if the hold has caught nothing yet.
    pub fn release(&self, name: &str) -> bool {
        let mut log = self.log();
        let Some(index) = log.holds.iter().position(|hold| hold.name == name && hold.caught.is_some()) else {
            return false;
        };
        if let Some((number, release)) = log.holds.remove(index).caught {
            log.open.entry(number).and_modify(|open| open.state = State::Awaited);
            let _ = release.send(());
        }
        true
    }
}

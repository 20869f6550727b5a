//! Workers, and the jobs that they run. Nothing is unpacked or started until the first job.
//!
//! ```text
//! let host = Host::new(Store::open()?, Sandbox::new(Runtime::load()?, options)?, None);
//! let pool = Pool::new(&host, App::of_static(tree));
//! let outcome = pool.capture(&job)??;   // its blobs are now in host.store
//! ```

mod ahead;
mod app_files;
mod cores;
mod handover;
mod host;
mod hosting;
mod session;
mod unfrozen;
mod worker;

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use anyhow::{Result, bail};
use jiff::Timestamp;

use self::{app_files::AppFiles, session::Place, worker::Worker};
pub use self::{
    host::Host,
    session::{Session, Superseded},
};
use crate::model::{
    footprint::Exchange,
    job::Job,
    outcome::{Outcome, Stop, StopKind},
    plan::{SeedRecipe, Serve},
    protocol::{Exports, Reply, Request},
    tree::Tree,
};

/// What a worker gets on top of its own time limits, before it counts as hung.
const GRACE: Duration = Duration::from_secs(120);

/// A step can wait more than once: for its target, for answers, and at each stop of a scroll.
const WAITS_IN_A_STEP: u32 = 8;

/// All that one side's workers can see.
#[derive(Clone, Default, PartialEq)]
pub struct App {
    pub build: Tree,
    pub serve: Serve,
    /// The folder that a server starts in.
    pub root: Tree,
    /// The seeded data folder.
    pub data: Option<Tree>,
    /// The files that the seed and helper commands run in.
    pub checks: Option<Tree>,
}

impl App {
    pub fn of_static(build: Tree) -> Self {
        Self { build, ..Self::default() }
    }

    fn runs_commands(&self) -> bool {
        self.checks.is_some() || matches!(self.serve, Serve::Server(_))
    }
}

/// Why a job's engine is missing or would not start.
#[derive(Clone, Debug)]
pub struct NoEngine(pub String);

impl fmt::Display for NoEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoEngine {}

type Idle = Arc<Mutex<Vec<Worker>>>;

/// The workers of one app. Threads can share it, and dropping it ends them.
pub struct Pool<'a> {
    pub host: &'a Host,
    app: App,
    idle: Idle,
    /// The other side's, if a worker may go from one side to the other.
    partners: Option<Idle>,
    files: Mutex<Option<Arc<AppFiles>>>,
    /// Held while a browser starts ahead of its job, which then waits for that one.
    warming_up: Mutex<()>,
    /// Set if the workers outlast the pool.
    place: OnceLock<Place>,
}

impl<'a> Pool<'a> {
    pub fn new(host: &'a Host, app: App) -> Self {
        unfrozen::recall(host, &app);
        Self {
            host,
            app,
            idle: Idle::default(),
            partners: None,
            files: Mutex::default(),
            warming_up: Mutex::default(),
            place: OnceLock::new(),
        }
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// Runs a job afresh, once the host has a free turn. The job's files must be in the store.
    ///
    /// A worker that dies or hangs gives an outcome that was not run. An app that fails is an error,
    /// and so is a full disk.
    pub fn capture(&self, job: &Job) -> Result<Result<Outcome, NoEngine>> {
        if let Err(missing) = self.host.require(job.profile.engine) {
            return Ok(Err(missing));
        }
        let _turn = self.host.turn()?;
        let captured = self.host.sandbox.watching_space(|| self.capture_now(job));
        if captured.is_err() {
            // A browser that met a full disk may stay broken.
            lock(&self.idle).clear();
        }
        captured
    }

    fn capture_now(&self, job: &Job) -> Result<Result<Outcome, NoEngine>> {
        let (files, store) = (self.files()?, &self.host.store);
        job.files.values().try_for_each(|file| files.provide(store, *file))?;
        let mut worker = self.worker(Some(job))?;
        // A command could count its cores, and the count would vary.
        let _seat = (!self.app.runs_commands()).then(|| self.host.cores.seat(&worker.placement));
        let answer = match self.ask(&mut worker, &Request::Capture(Box::new(job.clone())), time_limit(job))? {
            Ok(Reply::Captured(outcome)) => {
                worker.take_blobs(store, job, &outcome)?;
                unfrozen::record(self.host, &self.app, worker.unfrozen_programs())?;
                Ok(*outcome)
            }
            Ok(Reply::NoEngine { reason }) => Err(NoEngine(reason)),
            Ok(other) => return Err(self.failure(other)),
            Err(lost) => {
                return Ok(Ok(not_run(format!("{lost} (at this step or a later one)"), worker.last_words())));
            }
        };
        lock(&self.idle).push(worker);
        Ok(answer)
    }

    /// Puts recorded requests to the app, on a fresh seed and with no browser. A worker that is lost answers none.
    pub fn replay(&self, job: &Job, requests: &[Exchange]) -> Result<Vec<Exchange>> {
        let _turn = self.host.turn()?;
        self.host.sandbox.watching_space(|| self.replay_now(job, requests))
    }

    fn replay_now(&self, job: &Job, requests: &[Exchange]) -> Result<Vec<Exchange>> {
        let (files, store) = (self.files()?, &self.host.store);
        let mut bodies = requests.iter().filter_map(|request| request.sent.as_ref()?.body);
        bodies.try_for_each(|body| files.provide(store, body))?;
        let mut worker = self.worker(None)?;
        let limit = job.timing.timeout.saturating_mul(requests.len() as u32);
        let request = Request::Replay { job: Box::new(job.clone()), requests: requests.into() };
        let outcome = match self.ask(&mut worker, &request, limit)? {
            Ok(Reply::Captured(outcome)) => outcome,
            Ok(other) => return Err(self.failure(other)),
            Err(_) => return Ok(Vec::new()),
        };
        worker.take_blobs(store, job, &outcome)?;
        unfrozen::record(self.host, &self.app, worker.unfrozen_programs())?;
        lock(&self.idle).push(worker);
        Ok(outcome.footprint.exchanges)
    }

    /// Runs jobs side by side, and gives their answers in order.
    pub fn capture_all(&self, jobs: &[Job]) -> Result<Vec<Result<Outcome, NoEngine>>> {
        self.host.map(jobs, |job| self.capture(job))
    }

    /// Starts the app on its unseeded data folder and seeds it. The folder goes into the store.
    pub fn seed(&self, recipe: &SeedRecipe, now: Timestamp) -> Result<(Tree, Exports)> {
        let request = Request::Seed { command: recipe.command.clone(), now, timeout: recipe.timeout };
        let _turn = self.host.turn()?;
        self.host.sandbox.watching_space(|| self.make_data(&request, recipe.timeout))
    }

    /// Starts the services on the app's data and runs its migration. The result goes into the store.
    pub fn migrate(&self, now: Timestamp) -> Result<Tree> {
        let migration = self.app.serve.server().and_then(|server| server.migration.as_ref());
        let limit = migration.map_or(Duration::ZERO, |migration| migration.timeout);
        let _turn = self.host.turn()?;
        let made = self.host.sandbox.watching_space(|| self.make_data(&Request::Migrate { now }, limit));
        made.map(|(data, _)| data)
    }

    fn make_data(&self, request: &Request, limit: Duration) -> Result<(Tree, Exports)> {
        let mut worker = self.worker(None)?;
        match self.ask(&mut worker, request, limit)? {
            Ok(Reply::Seeded { exports }) => Ok((worker.take_data(&self.host.store)?, exports)),
            Ok(other) => Err(self.failure(other)),
            Err(lost) => bail!("{lost}\n{}", worker.last_words()),
        }
    }

    /// The inner error is the worker's. The outer one is the store's.
    fn ask(&self, worker: &mut Worker, request: &Request, limit: Duration) -> Result<Result<Reply>> {
        let (files, mut provided) = (self.files()?, Ok(()));
        let reply = worker.ask(request, self.with_grace(limit), |file| {
            provided = files.provide_from_build(&self.host.store, file);
            provided.is_ok()
        });
        provided.map(|()| reply)
    }

    fn files(&self) -> Result<Arc<AppFiles>> {
        let mut files = lock(&self.files);
        Ok(match &*files {
            Some(files) => files.clone(),
            None => files.insert(Arc::new(AppFiles::new(self.host, &self.app)?)).clone(),
        })
    }

    /// Prefers one that has rehearsed the job, and then one whose browser can show it without a new launch.
    fn worker(&self, job: Option<&Job>) -> Result<Worker> {
        let likeness = |worker: &Worker| {
            let (last, wanted) = worker.last_profile().zip(job.map(|job| &job.profile))?;
            Some((last.engine == wanted.engine, last.touch == wanted.touch, last == wanted))
        };
        let has_browser = |worker: &Worker| matches!(likeness(worker), Some((true, true, _)));
        drop(lock(&self.warming_up));
        if !lock(&self.idle).iter().any(has_browser)
            && let Some(worker) = self.borrow_worker(has_browser)?
        {
            return Ok(worker);
        }
        let mut all = lock(&self.idle);
        let has_room = all.len() < self.host.workers_worth_keeping();
        let is_kept_as_it_is =
            |worker: &Worker| has_room && likeness(worker).is_some() && !has_browser(worker);
        let rank = |worker: &Worker| {
            let has_rehearsed =
                worker.rehearsed().zip(job).is_some_and(|(done, job)| *done == job.without_directions());
            (has_rehearsed, likeness(worker), worker.rehearsed().is_none())
        };
        let likest = (0..all.len()).max_by_key(|index| rank(&all[*index]));
        let idle = likest.filter(|index| !is_kept_as_it_is(&all[*index])).map(|index| all.remove(index));
        drop(all);
        idle.map_or_else(|| Worker::start(&self.host.sandbox, &*self.files()?), Ok)
    }

    fn with_grace(&self, limit: Duration) -> Duration {
        let server = self.app.serve.server().map_or(Duration::ZERO, |server| server.ready_timeout);
        // A service has its time once to set up its data, and once to start.
        let services: Duration =
            self.app.serve.services().iter().map(|service| 2 * service.ready_timeout).sum();
        limit.saturating_add(server + services).saturating_add(GRACE)
    }

    fn failure(&self, reply: Reply) -> anyhow::Error {
        match reply {
            Reply::Failed { reason } => {
                // A program that is in no package may be missing too, so both cures are given.
                let cure = super::advice::for_server(&self.app.root, &reason);
                let reason = format!("{}\n{}", reason.trim_end(), cure.unwrap_or_default());
                anyhow::Error::msg(self.host.sandbox.runtime().with_tool_cure(&reason))
            }
            _ => anyhow::anyhow!("a worker answered another question than the one it was asked"),
        }
    }
}

impl Drop for Pool<'_> {
    fn drop(&mut self) {
        self.leave_workers_to_session();
        let files = lock(&self.files).take();
        lock(&self.idle).drain(..).for_each(|worker| self.host.dismiss((worker, files.clone())));
    }
}

fn time_limit(job: &Job) -> Duration {
    job.timing.timeout.saturating_mul(WAITS_IN_A_STEP * job.steps.len() as u32)
}

/// The outcome of a job about which nothing is known.
pub(super) fn not_run(reason: String, log: String) -> Outcome {
    let stop = Stop { step: 0, kind: StopKind::NotRun, reason, screenshot: None, log };
    Outcome { stop: Some(stop), ..Outcome::default() }
}

/// No lock here guards a value that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

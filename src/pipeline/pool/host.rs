//! What all pools of a run share: the store, the sandbox, and the limit on jobs at once.

use std::{
    collections::BTreeSet,
    fs,
    num::NonZeroUsize,
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::{NoEngine, Session, Superseded, app_files::AppFolder, cores::Cores, lock};
use crate::{
    model::{profile::Engine, tree::Tree},
    sandbox::{Folder, Sandbox},
    store::Store,
};

/// Each job at once may keep a worker on either side, with its browser and its app.
const BYTES_FOR_A_JOB: u64 = 1 << 30;

pub struct Host {
    pub store: Store,
    pub sandbox: Sandbox,
    /// Under `--watch`.
    pub session: Option<Arc<Session>>,
    jobs: usize,
    pub(super) cores: Cores,
    running: Mutex<usize>,
    finished: Condvar,
    warnings: Mutex<BTreeSet<String>>,
    /// Holds each file that has been unpacked for a worker.
    unpacked: Mutex<Option<Folder>>,
    static_builds: Mutex<Option<Arc<AppFolder>>>,
    dismissals: Mutex<Vec<JoinHandle<()>>>,
}

/// The right to run one job.
pub(super) struct Turn<'a>(&'a Host);

impl Host {
    /// `jobs` defaults to what the cores and the memory allow.
    pub fn new(store: Store, sandbox: Sandbox, jobs: Option<NonZeroUsize>) -> Self {
        let jobs = jobs.map_or_else(default_jobs, NonZeroUsize::get);
        Self {
            store,
            sandbox,
            session: None,
            jobs,
            cores: Cores::of_this_process(),
            running: Mutex::new(0),
            finished: Condvar::new(),
            warnings: Mutex::default(),
            unpacked: Mutex::default(),
            static_builds: Mutex::default(),
            dismissals: Mutex::default(),
        }
    }

    /// What the user should hear about the store and the apps.
    pub fn warnings(&self) -> Vec<String> {
        self.store.warnings().into_iter().chain(lock(&self.warnings).clone()).collect()
    }

    pub(super) fn warn(&self, warning: String) {
        lock(&self.warnings).insert(warning);
    }

    /// Unpacks a tree for workers to read. The two sides have most of their packages in common, and share those.
    pub(super) fn unpack(&self, tree: &Tree, folder: &Utf8Path) -> Result<()> {
        // With no sandbox, nothing keeps an app from writing to a file that the other side shares.
        if !self.sandbox.isolated() {
            return self.store.unpack(tree, folder);
        }
        let mut unpacked = lock(&self.unpacked);
        let shared = match &*unpacked {
            Some(shared) => shared,
            None => unpacked.insert(self.sandbox.folder("shared")?),
        };
        self.store.unpack_shared(tree, folder.as_ref(), shared.as_std_path())
    }

    pub(super) fn folder_of_static_builds(&self) -> Result<Arc<AppFolder>> {
        let mut folder = lock(&self.static_builds);
        Ok(match &*folder {
            Some(folder) => folder.clone(),
            None => folder.insert(Arc::new(AppFolder::new(self, &Tree::default())?)).clone(),
        })
    }

    /// Says how to get an engine that the runtime lacks.
    pub fn require(&self, engine: Engine) -> Result<(), NoEngine> {
        let runtime = self.sandbox.runtime();
        let missing = || NoEngine(format!("it is missing; {}", runtime.engine_cure(engine)));
        runtime.browser(engine).map(drop).ok_or_else(missing)
    }

    /// Works on as many items at once as there are jobs, and gives the results in order.
    /// After an error no further item is begun.
    pub fn map<'t, T: Sync, R: Send>(
        &self,
        items: &'t [T],
        work: impl Fn(&'t T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let done = Mutex::new(Vec::new());
        thread::scope(|scope| {
            for lane in Vec::from_iter((0..self.jobs.min(items.len())).map(|_| self.cores.lane())) {
                scope.spawn(|| {
                    let _lane = lane;
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(item) = items.get(index) else { break };
                        let result = work(item);
                        if result.is_err() {
                            next.store(items.len(), Ordering::Relaxed);
                        }
                        lock(&done).push((index, result));
                    }
                });
            }
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// A run that has been superseded gets none.
    pub(super) fn turn(&self) -> Result<Turn<'_>> {
        let free = self.finished.wait_while(lock(&self.running), |running| *running >= self.jobs);
        *free.unwrap_or_else(PoisonError::into_inner) += 1;
        let turn = Turn(self);
        ensure!(!self.session.as_ref().is_some_and(|session| session.is_superseded()), Superseded);
        Ok(turn)
    }

    /// Ends a worker and removes its files while the run goes on to its report.
    pub(super) fn dismiss(&self, worker: impl Send + 'static) {
        lock(&self.dismissals).push(thread::spawn(|| drop(worker)));
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Whether more than one more job could start now.
    pub fn has_turn_to_spare(&self) -> bool {
        *lock(&self.running) + 1 < self.jobs
    }

    /// How many idle workers a pool may keep for the sake of their browsers.
    pub(super) fn workers_worth_keeping(&self) -> usize {
        if self.session.is_some() { 2 * self.jobs } else { 0 }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        lock(&self.dismissals).drain(..).for_each(|dismissal| _ = dismissal.join());
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.running) -= 1;
        self.0.finished.notify_one();
    }
}

fn default_jobs() -> usize {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let machine = rustix::system::sysinfo();
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let allowed = container.and_then(|limit| limit.trim().parse().ok()).unwrap_or(u64::MAX);
    let memory = (machine.totalram * u64::from(machine.mem_unit)).min(allowed);
    cores.min((memory / BYTES_FOR_A_JOB) as usize).max(1)
}

//! Gives each job a core of its own, for as long as there is a job for every core.
//!
//! A browser's threads then wake each other without a signal from core to core, and find their data in its cache.
//! Once a core is left without work, the jobs that still run get all cores back.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, Weak},
};

use rustix::thread::{CpuSet, sched_getaffinity};

use super::lock;
use crate::sandbox::Process;

pub struct Cores {
    all: Vec<usize>,
    load: Mutex<Load>,
}

#[derive(Default)]
struct Load {
    /// The threads that go from one job to the next.
    lanes: usize,
    /// By core.
    seated: BTreeMap<usize, Arc<Placement>>,
}

/// Where a worker and its browser may run.
pub struct Placement {
    process: Weak<Process>,
    /// With none, anywhere.
    core: Mutex<Option<usize>>,
}

/// Lasts as long as a thread has jobs to run.
pub struct Lane<'a>(&'a Cores);

/// Lasts as long as a job.
pub struct Seat<'a>(&'a Cores, Arc<Placement>);

impl Cores {
    /// A run that gives way to other programs has none to hand out, since its job would starve on a core that they use.
    pub fn of_this_process() -> Self {
        let gives_way = rustix::process::getpriority_process(None).is_ok_and(|niceness| niceness > 0);
        let allowed = sched_getaffinity(None).ok().filter(|_| !gives_way).unwrap_or_default();
        let all = (0..CpuSet::MAX_CPU).filter(|core| allowed.is_set(*core)).collect();
        Self { all, load: Mutex::default() }
    }

    pub fn lane(&self) -> Lane<'_> {
        lock(&self.load).lanes += 1;
        Lane(self)
    }

    /// A worker stays on its last core if that is free.
    pub fn seat(&self, placement: &Arc<Placement>) -> Seat<'_> {
        let mut load = lock(&self.load);
        let last = *lock(&placement.core);
        let mut free = last.iter().chain(&self.all).copied().filter(|core| !load.seated.contains_key(core));
        let core = free.next().filter(|_| load.lanes == self.all.len());
        self.place(placement, core);
        load.seated.extend(core.map(|core| (core, placement.clone())));
        Seat(self, placement.clone())
    }

    fn place(&self, placement: &Placement, core: Option<usize>) {
        if std::mem::replace(&mut *lock(&placement.core), core) != core
            && let Some(process) = placement.process.upgrade()
        {
            process.run_on(if core.is_some() { core.as_slice() } else { &self.all });
        }
    }
}

impl Placement {
    pub fn new(process: &Arc<Process>) -> Arc<Self> {
        Arc::new(Self { process: Arc::downgrade(process), core: Mutex::default() })
    }
}

impl Drop for Lane<'_> {
    fn drop(&mut self) {
        let mut load = lock(&self.0.load);
        load.lanes -= 1;
        std::mem::take(&mut load.seated).values().for_each(|placement| self.0.place(placement, None));
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        lock(&self.0.load).seated.retain(|_, placement| !Arc::ptr_eq(placement, &self.1));
    }
}

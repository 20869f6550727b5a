//! Lends the jobs that no task is left for.

use std::{
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
};

pub struct SpareJobs {
    jobs: usize,
    load: Mutex<Load>,
    changed: Condvar,
}

#[derive(Default)]
struct Load {
    /// The tasks that have yet to end.
    tasks: usize,
    lent: usize,
    captures: usize,
}

/// An idle job, until it is dropped.
pub struct Lent<'a>(&'a SpareJobs);

impl Lent<'_> {
    pub fn has_tasks_beside_it(&self) -> bool {
        self.0.load().tasks > 0
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.0.load().lent -= 1;
        self.0.changed.notify_all();
    }
}

/// Runs when it is dropped, so that a panic leaves nobody waiting.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl SpareJobs {
    pub fn new(jobs: usize) -> Self {
        Self { jobs, load: Mutex::default(), changed: Condvar::new() }
    }

    pub fn set_tasks(&self, count: usize) {
        self.load().tasks = count;
    }

    pub fn end_task(&self) {
        self.load().tasks -= 1;
        self.changed.notify_all();
    }

    /// A job that is idle now.
    pub fn lend(&self) -> Option<Lent<'_>> {
        self.lend_from(&mut self.load())
    }

    fn lend_from(&self, load: &mut Load) -> Option<Lent<'_>> {
        self.has_idle_job(load).then(|| {
            load.lent += 1;
            Lent(self)
        })
    }

    fn has_idle_job(&self, load: &Load) -> bool {
        load.tasks + load.lent < self.jobs
    }

    /// Takes a capture. Until that ends, each job that falls idle goes to `help` with the next of `items`.
    pub fn beside<T: Sync, R>(
        &self,
        items: &[T],
        help: impl Fn(&T) + Sync,
        capture: impl FnOnce() -> R,
    ) -> R {
        self.load().captures += 1;
        let (has_ended, help) = (AtomicBool::new(false), &help);
        thread::scope(|scope| {
            scope.spawn(|| {
                for (item, lent) in items.iter().map_while(|item| Some((item, self.await_job(&has_ended)?))) {
                    scope.spawn(move || {
                        let _lent = lent;
                        help(item);
                    });
                }
            });
            let _under_way = Finally(|| {
                let _load = self.load();
                has_ended.store(true, SeqCst);
                self.changed.notify_all();
            });
            capture()
        })
    }

    /// With more captures, a job falls idle only as the last ones end, and they would wait for their help.
    fn await_job(&self, has_ended: &AtomicBool) -> Option<Lent<'_>> {
        let is_wanted = |load: &Load| load.captures < self.jobs && !has_ended.load(SeqCst);
        let waited = self.changed.wait_while(self.load(), |load| is_wanted(load) && !self.has_idle_job(load));
        let mut load = waited.unwrap_or_else(PoisonError::into_inner);
        is_wanted(&load).then(|| self.lend_from(&mut load)).flatten()
    }

    fn load(&self) -> MutexGuard<'_, Load> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_job_is_lent_to_one_helper_after_another_once_no_task_is_left_for_it() {
        let (spare, (helped, heard)) = (SpareJobs::new(2), mpsc::channel());
        spare.set_tasks(2);
        let help = |item: &char| helped.send((*item, spare.load().lent)).unwrap();
        let all = spare.beside(&['a', 'b'], help, || {
            spare.end_task();
            Vec::from_iter(heard.iter().take(2))
        });
        assert_eq!(all, [('a', 1), ('b', 1)]);
    }

    #[test]
    fn none_is_lent_while_tasks_fill_them_or_after_as_many_captures_as_there_are_jobs() {
        let (spare, under_way) = (SpareJobs::new(2), AtomicBool::new(false));
        spare.set_tasks(2);
        spare.beside(&[()], |()| panic!("no job was idle"), || {});
        spare.end_task();
        assert!(spare.await_job(&under_way).is_some());
        spare.beside(&[], |()| {}, || {});
        assert!(spare.await_job(&under_way).is_none());
    }

    #[test]
    fn an_idle_job_is_lent_once_at_a_time_and_learns_when_the_last_task_ends() {
        let spare = SpareJobs::new(2);
        spare.set_tasks(2);
        assert!(spare.lend().is_none());
        spare.end_task();
        let lent = spare.lend().unwrap();
        assert!(lent.has_tasks_beside_it() && spare.lend().is_none());
        spare.end_task();
        assert!(!lent.has_tasks_beside_it());
    }
}

//! Lends the jobs that no task is left for, in a run with too few captures to fill them.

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
    /// The tasks that have yet to end, and the jobs that are lent.
    open: usize,
    captures: usize,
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

    pub fn begin_tasks(&self, count: usize) {
        self.load().open = count;
    }

    pub fn end_task(&self) {
        self.load().open -= 1;
        self.changed.notify_all();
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
                for item in items.iter().take_while(|_| self.borrow_job(&has_ended)) {
                    scope.spawn(move || {
                        let _lent = Finally(|| self.end_task());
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
    fn borrow_job(&self, has_ended: &AtomicBool) -> bool {
        let is_wanted = |load: &Load| load.captures < self.jobs && !has_ended.load(SeqCst);
        let waited = self.changed.wait_while(self.load(), |load| is_wanted(load) && load.open >= self.jobs);
        let mut load = waited.unwrap_or_else(PoisonError::into_inner);
        let is_lent = is_wanted(&load);
        load.open += usize::from(is_lent);
        is_lent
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
        spare.begin_tasks(2);
        let help = |item: &char| helped.send((*item, spare.load().open)).unwrap();
        let all = spare.beside(&['a', 'b'], help, || {
            spare.end_task();
            Vec::from_iter(heard.iter().take(2))
        });
        assert_eq!(all, [('a', 2), ('b', 2)]);
    }

    #[test]
    fn none_is_lent_while_tasks_fill_them_or_after_as_many_captures_as_there_are_jobs() {
        let (spare, under_way) = (SpareJobs::new(2), AtomicBool::new(false));
        spare.begin_tasks(2);
        spare.beside(&[()], |()| panic!("no job was idle"), || {});
        spare.end_task();
        assert!(spare.borrow_job(&under_way));
        spare.end_task();
        spare.beside(&[], |()| {}, || {});
        assert!(!spare.borrow_job(&under_way));
    }
}

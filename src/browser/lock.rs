//! Locks the state that an engine shares with the task that reads its events.

use std::sync::{Mutex, MutexGuard};

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no holder panics")
}

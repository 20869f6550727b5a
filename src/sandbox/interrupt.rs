//! On Ctrl-C or SIGTERM: ends our processes, removes the scratch folders, and dies by that signal.

use std::{
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError},
    thread,
};

use camino::Utf8PathBuf;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
    low_level::emulate_default_handler,
};

use super::{process, scratch};

/// Other threads may still be writing in a folder while it is removed. They soon fail.
const REMOVALS: usize = 100;

pub struct Live {
    pub processes: Vec<Arc<duct::Handle>>,
    pub folders: Vec<Utf8PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { processes: Vec::new(), folders: Vec::new() });

/// Never returns once a signal has come, so no thread starts more or reports what the signal did.
pub fn live() -> MutexGuard<'static, Live> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        let mut signals = Signals::new([SIGINT, SIGTERM]).expect("these signals can be caught");
        thread::spawn(move || signals.forever().for_each(clean_up));
    });
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clean_up(signal: i32) {
    let live = live();
    live.processes.iter().for_each(|reaper| process::end(reaper));
    for folder in &live.folders {
        (0..REMOVALS).take_while(|_| folder.exists()).for_each(|_| scratch::remove(folder));
    }
    let _ = emulate_default_handler(signal);
}

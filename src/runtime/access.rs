//! What a sandbox can read. It has none of root's privileges, also when root starts it.

use std::{fs::File, thread};

use camino::Utf8Path;
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

/// Those of the files and folders that a sandbox can't open.
pub fn closed_to_sandbox<'a>(paths: impl IntoIterator<Item = &'a Utf8Path> + Send) -> Vec<&'a Utf8Path> {
    let try_each = || {
        // Capabilities belong to a thread, so the rest of the process keeps its own.
        if let Ok(mut sets) = capabilities(None) {
            sets.effective = CapabilitySet::empty();
            let _ = set_capabilities(None, sets);
        }
        paths.into_iter().filter(|path| File::open(path).is_err()).collect()
    };
    thread::scope(|scope| scope.spawn(try_each).join().expect("opening a file doesn't panic"))
}

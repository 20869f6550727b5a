//! `freeze_clock`: waits keep their length, and a program that ignores it is named.

use super::{build, site};
use crate::support::{Project, succeed};

const SERVER: &str = "python3 -m http.server --bind 127.0.0.1 --directory site $PORT";

/// Each wait is checked only for ending too soon, or never.
const WAITS: &str = r#"
import ctypes, multiprocessing, os, time
libc = ctypes.CDLL(None)
MONOTONIC, ABSOLUTE = 1, 1

def deadline():
    return divmod(time.monotonic_ns() + 50_000_000, 10**9)

def timer():
    fd = libc.timerfd_create(MONOTONIC, 0)
    assert libc.timerfd_settime(fd, ABSOLUTE, (ctypes.c_long * 4)(0, 0, *deadline()), None) == 0
    os.read(fd, 8)

def condition():
    "What Java's Object.wait does."
    settings, condition, mutex = (ctypes.create_string_buffer(64) for _ in range(3))
    libc.pthread_condattr_setclock(settings, MONOTONIC)
    libc.pthread_cond_init(condition, settings)
    libc.pthread_mutex_lock(mutex)
    libc.pthread_cond_timedwait(condition, mutex, (ctypes.c_long * 2)(*deadline()))

def sleep():
    time.sleep(0.05)

def semaphore():
    multiprocessing.Semaphore(0).acquire(timeout=0.05)

for wait in sleep, semaphore, condition, timer:
    start = time.monotonic()
    wait()
    assert time.monotonic() - start > 0.049, wait.__name__
assert time.time() == 1750075200
"#;

fn frozen(before_serving: &str, rest: &str) -> Project {
    site(&format!(
        "pages = ['/']\n[serve]\nfreeze_clock = true\ncommand = '''\n{before_serving}\n{SERVER}'''\n{rest}"
    ))
}

#[test]
fn waits_keep_their_length_while_the_clock_stands_still() {
    let project = frozen("python3 waits.py || exit", "[seed]\ncommand = 'true'");
    build(project.write("waits.py", WAITS).commit(), |run| run).exits(0);
}

#[test]
fn go_and_static_programs_are_named_also_when_captures_are_cached() {
    let started = "read < <(./alone); read < <(./gopher)";
    let project = frozen(started, "[profiles.small]\nviewport = [200, 100]");
    let program = r#"#include <unistd.h>
        int main() { write(1, "\n", 1); pause(); }"#;
    // Go's linker marks its programs with this section.
    let mark = r#"__attribute__((section(".go.buildinfo"))) char mark[] = "Go";"#;
    project.write("alone.c", program).write("gopher.c", format!("{program}\n{mark}"));
    succeed(project.command("cc").args(["-static", "alone.c", "-o", "alone"]));
    succeed(project.command("cc").args(["gopher.c", "-o", "gopher"]));
    project.commit();
    for captures in [1, 0] {
        let run = project.parity(&[]).exits(0);
        assert_eq!(run.report["work"]["captures_run"], captures);
        let run =
            run.says("no effect on alone (statically linked)").says("no effect on gopher (a Go program)");
        assert_eq!(run.output.matches("no effect on").count(), 2, "{}", run.output);
    }
}

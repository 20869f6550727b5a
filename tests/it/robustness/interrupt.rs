//! Ctrl-C and its like, while a build or a capture is under way.

use std::{
    os::unix::process::CommandExt,
    process::{ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{
    site,
    watch::{Watch, comes_true},
};

const STUCK_BUILD: &str = "[build]\ncommand = 'setsid sleep 600 & sleep 601'";

const STUCK_CAPTURE: &str = "
    [serve]
    command = 'setsid sleep 600 & python3 -m http.server --bind 127.0.0.1 $PORT'
    [[scenario]]
    name = 'stuck'
    timing = { timeout = '10m' }
    steps = [{ goto = '/healthy.html' }, { run = 'sleep 601' }, { capture = 'page' }]";

/// Starts parity, and once it is stuck signals its process group, as a terminal does.
fn interrupt(watch: &Watch, options: &[&str], signal: Signal) -> ExitStatus {
    let mut command = watch.command(options);
    let mut parity = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let stuck = comes_true(120, || watch.processes().iter().any(|(_, command)| command == "sleep 601 "));
    let scratch = watch.scratch_folders();
    kill_process_group(Pid::from_child(&parity), signal).unwrap();
    let ended = comes_true(30, || parity.try_wait().unwrap().is_some());
    parity.kill().unwrap();
    let status = parity.wait().unwrap();
    assert!(stuck && ended, "it reached the step: {stuck}; it ended on the signal: {ended}");
    assert!(!scratch.is_empty(), "its scratch folder is not where this test looks");
    status
}

#[test]
fn ctrl_c_leaves_no_process_or_scratch_folder() {
    for config in [STUCK_BUILD, STUCK_CAPTURE] {
        let project = site(config);
        project.commit();
        for options in [&[][..], &["--no-sandbox"]] {
            let watch = Watch::new(&project);
            assert!(!interrupt(&watch, options, Signal::INT).success());
            watch.assert_nothing_is_left();
        }
    }
}

#[test]
fn a_cancelled_ci_job_leaves_no_process_or_scratch_folder() {
    let project = site(STUCK_CAPTURE);
    let watch = Watch::new(project.commit());
    assert!(!interrupt(&watch, &[], Signal::TERM).success());
    watch.assert_nothing_is_left();
}

#[test]
fn keep_keeps_the_scratch_folder_but_no_process() {
    let project = site(STUCK_BUILD);
    let watch = Watch::new(project.commit());
    interrupt(&watch, &["--keep"], Signal::INT);
    assert!(comes_true(10, || watch.processes().is_empty()), "{:#?}", watch.processes());
    assert!(!watch.scratch_folders().is_empty());
}

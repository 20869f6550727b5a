//! Browsers, apps and builds that crash or hang.

use std::{fs, os::unix::fs::PermissionsExt, thread, time::Duration};

use rustix::process::{Pid, Signal, kill_process};

use super::{
    assert_healthy_page_passed, assert_not_run, site,
    watch::{Watch, run_cleanly},
};
use crate::support::Run;

/// Runs with a shell script in place of Chromium.
fn run_with_browser(script: &str) -> Run {
    let project = site("");
    project.commit();
    let (folder, browser) = (project.beside("bin"), project.beside("bin/chromium-headless-shell"));
    fs::create_dir(&folder).unwrap();
    fs::write(&browser, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    let watch = Watch::new(&project);
    let run = project.finish(watch.command(&[]).env("PATH", format!("{}:/usr/bin:/bin", folder.display())));
    watch.assert_nothing_is_left();
    run
}

#[test]
fn a_browser_that_crashes_as_it_starts_is_an_error_with_its_last_words() {
    run_with_browser("echo 'out of pixels' >&2; exit 1").exits(2).says("Chromium").says("out of pixels");
}

#[test]
fn a_browser_that_never_becomes_ready_is_an_error() {
    run_with_browser("sleep 600 & sleep 600").exits(2).says("Chromium").says("within");
}

#[test]
fn a_browser_that_dies_in_a_scenario_is_started_again_for_the_next() {
    assert_recovers_from_losing(|processes| {
        let is_browser = |command: &str| {
            command.split(' ').next().unwrap().contains("chrom") && !command.contains("--type=")
        };
        processes.iter().filter(|(_, command)| is_browser(command)).map(|(id, _)| *id).collect()
    });
}

#[test]
fn a_browser_that_loses_its_clipboard_page_is_started_again() {
    assert_recovers_from_losing(|processes| {
        let renderers = processes.iter().filter(|(_, command)| command.contains("--type=renderer"));
        let mut renderers: Vec<_> = renderers.map(|(id, _)| *id).collect();
        renderers.sort_by_cached_key(|id| start_time(*id));
        // The newest draws the scenario's page.
        renderers.pop();
        renderers
    });
}

fn start_time(id: Pid) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", id.as_raw_nonzero())).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
}

fn assert_recovers_from_losing(doomed: impl Fn(&[(Pid, String)]) -> Vec<Pid>) {
    let project = site(
        "[[scenario]]
        name = 'doomed'
        steps = [
          { goto = '/healthy.html' },
          { run = 'sleep 601 || true' },
          { capture = 'page' },
        ]",
    );
    let watch = Watch::new(project.commit());
    let run = thread::scope(|scope| {
        let parity = scope.spawn(|| project.finish(&mut watch.command(&["--jobs", "1"])));
        // Each side reaches the pause, and loses its browser there.
        let mut pauses = Vec::new();
        while !parity.is_finished() {
            let processes = watch.processes();
            let pause =
                processes.iter().find(|(id, command)| command == "sleep 601 " && !pauses.contains(id));
            if let Some((pause, _)) = pause {
                for id in doomed(&processes).into_iter().chain([*pause]) {
                    // A renderer of an earlier page may have ended by itself.
                    let _ = kill_process(id, Signal::KILL);
                }
                pauses.push(*pause);
            }
            thread::sleep(Duration::from_millis(50));
        }
        parity.join().unwrap().exits(3)
    });
    watch.assert_nothing_is_left();
    assert_not_run(&run, "doomed", "browser");
    assert_healthy_page_passed(&run);
}

#[test]
fn an_app_that_crashes_as_it_starts_is_an_error_with_its_last_words() {
    let project = site("[serve]\ncommand = 'sleep 600 & echo no database >&2; exit 7'");
    run_cleanly(project.commit(), &[]).exits(2).says("no database").says("7");
}

#[test]
fn an_app_that_never_becomes_ready_is_an_error() {
    let project =
        site("[serve]\ncommand = 'setsid sleep 600 & echo warming up; sleep 600'\nready_timeout = '1s'");
    project.commit();
    for options in [&[][..], &["--no-sandbox"]] {
        run_cleanly(&project, options).exits(2).says("ready").says("1s").says("warming up");
    }
}

#[test]
fn an_app_that_crashes_in_a_scenario_does_not_stop_the_others() {
    let project = site(
        "[serve]
        command = 'python3 app.py'
        [[scenario]]
        name = 'fatal'
        steps = [{ goto = '/fatal' }, { capture = 'page' }]",
    );
    let app = "
import http.server, os, socketserver
class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == '/fatal':
            print('heap corrupted', flush=True)
            os._exit(9)
        super().do_GET()
socketserver.ThreadingTCPServer.allow_reuse_address = True
socketserver.ThreadingTCPServer(('127.0.0.1', int(os.environ['PORT'])), Handler).serve_forever()
";
    project.write("app.py", app).commit();
    let run = run_cleanly(&project, &["--jobs", "1"]);
    assert_ne!(run.code, Some(0), "{}", run.output);
    assert_not_run(&run, "fatal", "app");
    assert!(run.report.to_string().contains("heap corrupted"), "{}", run.output);
    assert_healthy_page_passed(&run);
}

#[test]
fn a_build_that_hangs_is_ended_at_its_limit() {
    let hang = "trap \"\" TERM; setsid sleep 600 & echo linking; sleep 600";
    let project = site(&format!("[build]\ncommand = '{hang}'\ntimeout = '1s'"));
    project.commit();
    for options in [&[][..], &["--no-sandbox"]] {
        run_cleanly(&project, options).exits(2).says("build").says("1s").says("linking");
    }
}

#[test]
fn a_seed_that_hangs_is_ended_at_its_limit() {
    let project = site(
        "[serve]
        command = 'python3 -m http.server --bind 127.0.0.1 $PORT'
        [seed]
        command = 'echo sowing; sleep 600'
        timeout = '1s'",
    );
    run_cleanly(project.commit(), &[]).exits(2).says("seed").says("1s").says("sowing");
}

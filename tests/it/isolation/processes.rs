//! How processes end, and what they may do to the machine meanwhile.

use std::{
    fs::{self, File},
    process::Stdio,
    thread,
    time::Duration,
};

use super::{build, site};
use crate::support::{BINARY, Project};

/// A build that starts a daemon, which holds a lock while it lives. It needs `--no-sandbox`.
fn daemon_then(rest: &str) -> Project {
    let project = site("");
    let (lock, started) = (project.beside("lock"), project.beside("started"));
    let script = format!(
        "(setsid flock -s {lock:?} sh -c 'trap \"\" TERM HUP; touch {started:?}; sleep 600' &)
        until [ -e {started:?} ]; do sleep 0.01; done; {rest}"
    );
    project
        .write("parity.toml", "[build]\ncommand = 'sh build.sh'\noutput = 'site'")
        .write("build.sh", script);
    project.commit();
    project
}

#[test]
fn a_daemon_ends_with_the_build_that_started_it() {
    let project = daemon_then("true");
    build(&project, |run| run.arg("--no-sandbox")).exits(0);
    File::open(project.beside("lock")).unwrap().try_lock().unwrap();
}

#[test]
fn sigkill_leaves_no_process_and_the_next_run_sweeps_the_scratch_folder() {
    let project = daemon_then("sleep 600");
    let temp = project.beside("temp");
    fs::create_dir_all(temp.join("parity-notes")).unwrap();
    let mut parity = project
        .command(BINARY)
        .arg("--no-sandbox")
        .env("TMPDIR", &temp)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !project.beside("started").exists() {
        assert_eq!(parity.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(10));
    }
    parity.kill().unwrap();
    parity.wait().unwrap();
    let lock = project.beside("lock");
    assert!(
        project.command("flock").args(["--wait", "60"]).arg(lock).arg("true").status().unwrap().success()
    );

    assert_eq!(fs::read_dir(&temp).unwrap().count(), 2);
    project.write("build.sh", "").commit();
    build(&project, |run| run.env("TMPDIR", &temp)).exits(0);
    let left: Vec<_> = fs::read_dir(&temp).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["parity-notes"]);
}

#[test]
fn a_seeded_app_has_time_to_save_as_it_stops() {
    let project = site(
        r#"
        pages = ["/"]
        [serve]
        command = "sh serve.sh; true"
        [seed]
        command = "true"
        "#,
    );
    project.write(
        "serve.sh",
        r#"trap 'sleep 0.2; cp site/index.html "$PARITY_DATA"/saved.html; exit' TERM
        python3 -m http.server -b 127.0.0.1 -d "$PARITY_DATA" "$PORT" & wait"#,
    );
    project.replace("parity.toml", r#"["/"]"#, r#"["/saved.html"]"#).commit().parity(&[]).exits(0);
}

#[test]
fn a_build_may_not_change_the_kernels_settings_even_for_root() {
    let writable =
        "find /proc/sys/kernel/core_pattern /proc/sys/kernel/modprobe /proc/sysrq-trigger -writable";
    let outside = std::process::Command::new("sh").args(["-c", writable]).output().unwrap();
    assert!(!outside.stdout.is_empty(), "this test must run as root, with a writable /proc/sys");
    build(&site(&format!("[build]\ncommand = '! ({writable} || true) | grep .'\noutput = 'site'")), |run| {
        run
    })
    .exits(0);
}

//! The host's side, with real builders.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::*;
use crate::comps::{button, check, receipt};

const SUPERVISE: [&str; 4] = ["supervise", ".", "--audit", "../audit.json"];

fn supervise(project: &Project, builder: &[&str]) -> Run {
    project.parity(&[&SUPERVISE[..], &["--"], builder].concat())
}

fn audit(project: &Project) -> Value {
    read_json(&project.beside("audit.json"))
}

#[test]
fn a_builder_that_can_not_start_chromium_gets_the_digests_of_a_local_capture() {
    let project = button();
    let local = check(&project).exits(0);
    let captures = receipt(&project, "button")["captures"].take();
    fs::remove_dir_all(project.path(".parity")).unwrap();

    // Only the workspace is writable, and there are no user namespaces for a browser's sandbox.
    let root = project.path("");
    let root = root.to_str().unwrap();
    let confined = "bwrap --unshare-user --disable-userns --uid 1000 --unshare-pid --ro-bind / / --dev /dev --proc /proc";
    let sandbox =
        [confined.split(' ').collect(), vec!["--bind", root, root, "--setenv", "TMPDIR", root]].concat();
    let alone =
        project.finish(project.command(sandbox[0]).args(&sandbox[1..]).args([BINARY, "comp", "check"]));
    alone.exits(2).says("--no-sandbox");

    let run = supervise(&project, &[&sandbox[..], &[BINARY, "comp", "finish"]].concat());
    assert_eq!(run.exits(0).says("The audit passed").digests(), local.digests());
    let receipt = receipt(&project, "button");
    assert_eq!((&receipt["transport"], &receipt["browser"]["sandboxed"]), (&"service".into(), &true.into()));
    assert_eq!(audit(&project)["status"], "pass");
    assert_eq!(audit(&project)["comps"]["button"]["captures"], captures);
    assert_eq!(audit(&project)["comps"]["button"]["inputs"], receipt["inputs"]);
}

#[test]
fn a_builder_that_goes_its_own_way_fails_the_audit_and_leaves_no_process() {
    let project = button();
    let script = r#"
        "$0" serve . own.json & echo $! > ../pid
        until [ -e own.json ]; do sleep 0.05; done
        PARITY_CAPTURE_PORT=$(tr -dc 0-9 < own.json) "$0" comp finish"#;
    let mut command = project.command(BINARY);
    command.env("TMPDIR", project.beside("")).args(SUPERVISE).args(["--", "sh", "-c", script, BINARY]);
    let run = project.finish(&mut command).exits(1).says("this service never captured it");
    assert_eq!(run.report["verdict"], "pass");
    assert_eq!(audit(&project)["status"], "fail");
    assert!(!fs::exists(format!("/proc/{}", project.read("../pid").trim())).unwrap());
}

#[test]
fn a_service_that_died_voids_the_result() {
    let project = button();
    let builder = ["--", "sh", "-c", r#""$0" comp finish && echo done && read -r go"#, BINARY];
    let mut command = project.command(BINARY);
    command.args(SUPERVISE).args(builder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut host = command.spawn().unwrap();
    assert!(BufReader::new(host.stdout.take().unwrap()).lines().any(|line| line.unwrap() == "done"));

    let is_service =
        |id: &i32| fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap().contains("\0serve\0");
    let keeper = children(host.id() as i32).into_iter().find(is_service).unwrap();
    kill_process(Pid::from_raw(children(keeper)[0]).unwrap(), Signal::TERM).unwrap();
    while !children(keeper).is_empty() {
        thread::sleep(Duration::from_millis(10));
    }
    writeln!(host.stdin.take().unwrap()).unwrap();

    assert_eq!(host.wait().unwrap().code(), Some(1));
    assert_eq!(audit(&project)["status"], "fail");
    assert!(audit(&project)["problems"][0].as_str().unwrap().starts_with("the capture service "));
}

fn children(parent: i32) -> Vec<i32> {
    let ids =
        fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let line = format!("\nPPid:\t{parent}\n");
    ids.filter(|id| {
        fs::read_to_string(format!("/proc/{id}/status")).is_ok_and(|status| status.contains(&line))
    })
    .collect()
}

#[test]
fn a_builder_that_fails_or_never_ends_fails_and_an_audit_is_never_in_its_reach() {
    let project = button();
    supervise(&project, &["sh", "-c", r#""$0" comp check; exit 7"#, BINARY]).exits(1);
    assert_eq!(audit(&project)["problems"], serde_json::json!(["the builder exited with code 7"]));
    let endless = [&SUPERVISE[..], &["--timeout", "10ms", "--", "sleep", "600"]].concat();
    project.parity(&endless).exits(1).says("the builder was stopped after 10ms");

    project
        .parity(&["supervise", ".", "--audit", "audit.json", "--", "true"])
        .exits(2)
        .says("inside the project");
    supervise(project.write("parity.toml", ""), &["true"]).exits(2).says("has no [[comp]]");
    assert!(!project.beside("audit.json").exists(), "the earlier audit must not outlive this run");
}

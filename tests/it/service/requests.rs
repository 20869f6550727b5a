//! What the service admits, and what it refuses.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::comps::{BUTTON_SPEC, button};

const BUTTON: &str = r#"{"comp": "button"}"#;

#[test]
fn only_a_well_formed_request_with_the_capability_is_admitted() {
    let project = button();
    let service = Service::start(&project);
    let near_miss = CAPABILITY.replace('f', "e");
    let basic = format!("Authorization: Basic {CAPABILITY}\r\n");
    for headers in [String::new(), bearer(&near_miss), bearer(&CAPABILITY[1..]), bearer(""), basic] {
        for start in ["POST /capture", "POST /audit", "GET /"] {
            assert_eq!(service.request(start, &headers, BUTTON).0, 401, "{start} with {headers}");
        }
    }
    let admitted = bearer(CAPABILITY);
    assert_eq!(service.request("POST /capture", &format!("{admitted}Origin: null\r\n"), BUTTON).0, 403);
    assert_eq!(service.request("GET /capture", &admitted, "").0, 405);
    for field in ["root", "url", "command", "executable"] {
        assert_eq!(service.post("/capture", &json!({ "comp": "button", field: "x" }).to_string()).0, 400);
        assert_eq!(service.post("/audit", &json!({ field: "x" }).to_string()).0, 400);
    }
    let refusals = [
        ("/capture?root=x", BUTTON, 404),
        ("/files", "{}", 404),
        ("/capture", r#"["button"]"#, 400),
        ("/capture", "{", 400),
        ("/capture", r#"{"comp": "other"}"#, 404),
        ("/capture", &format!("{BUTTON}{}", " ".repeat(4096)), 413),
        ("/verify", r#"{"handle": "made up"}"#, 404),
    ];
    for (route, body, status) in refusals {
        assert_eq!(service.post(route, body).0, status, "{route} {body}");
    }
    assert_eq!(service.post("/audit", "{}").1["problems"], json!(["button: this service never captured it"]));
}

#[test]
fn a_handle_says_whether_its_inputs_are_current_until_it_is_released() {
    let project = button();
    let service = Service::start(&project);
    let (code, captured) = service.post("/capture", BUTTON);
    assert_eq!((code, &captured["status"]), (200, &json!("pass")));
    let handle = json!({ "handle": captured["handle"] }).to_string();
    assert_eq!(service.post("/verify", &handle).1, json!({ "current": true, "changed": [] }));

    project.replace("button.css", "left: 20px", "left: 22px");
    assert_eq!(service.post("/verify", &handle).1, json!({ "current": false, "changed": ["button.css"] }));
    assert_eq!(service.post("/release", &handle).0, 200);
    assert_eq!(service.post("/verify", &handle).0, 404);
    assert_eq!(service.post("/audit", "").1["comps"]["button"]["status"], "pass");
    assert_eq!(service.post("/capture", BUTTON).1["status"], "fail");
}

#[test]
fn clients_that_stall_give_way_to_one_that_does_not() {
    let project = button();
    let service = Service::start(&project);
    let half_a_body = format!("POST /capture HTTP/1.1\r\n{}Content-Length: 99\r\n\r\n{{", bearer(CAPABILITY));
    let mut stalled: Vec<_> = (0..100).map(|_| service.connect()).collect();
    for (stream, start) in stalled.iter_mut().rev().zip([half_a_body.as_str(), "POST /cap"]) {
        stream.write_all(start.as_bytes()).unwrap();
    }
    assert_eq!(service.post("/audit", "{}").0, 200);

    let mut answer = String::new();
    stalled.pop().unwrap().read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 408"), "{answer}");
    stalled.pop().unwrap().read_to_string(&mut answer).expect("the service hangs up");
}

#[test]
fn the_service_runs_no_command_and_serves_no_file_from_outside() {
    let project = button();
    let touch = format!("touch {}", project.beside("ran").display());
    let commands =
        format!("[build]\nprepare = '{touch}'\ncommand = '{touch}'\n[serve]\ncommand = '{touch}'\n");
    project.write("parity.toml", commands + BUTTON_SPEC);
    project.commit().git(&["config", "core.fsmonitor", &touch]);
    let service = Service::start(&project);
    service.parity(&["comp", "check"]).exits(0);
    service.parity(&["audit"]).exits(0);
    assert!(!project.beside("ran").exists());

    fs::rename(project.path("button.css"), project.beside("button.css")).unwrap();
    symlink("../button.css", project.path("button.css")).unwrap();
    service.parity(&["comp", "check"]).exits(1);
    assert_eq!(crate::comps::receipt(&project, "button")["inputs"].get("button.css"), Some(&Value::Null));
}

#[test]
fn a_check_fails_with_its_service_and_never_captures_by_itself() {
    let project = button();
    let mut service = Service::start(&project);
    service.parity(&["comp", "finish"]).exits(0);
    service.parity(&["comp", "tighten"]).exits(2).says("has frozen the budgets");
    service.stop();
    let run = service.parity(&["comp", "finish"]).exits(2).says("the capture service on port");
    assert_eq!(run.report["verdict"], "error");
    service.parity(&["audit"]).exits(2);
    project.parity(&["comp", "status"]).exits(1).says("missing");

    let with =
        |name, value, args: &[&str]| project.finish(project.command(BINARY).env(name, value).args(args));
    with("PARITY_CAPTURE_CAPABILITY", CAPABILITY, &["comp", "check"])
        .exits(2)
        .says("PARITY_CAPTURE_PORT must");
    with("PARITY_CAPTURE_CAPABILITY", "abc", &["serve", ".", "ready"]).exits(2).says("64 hex digits");
    with("PARITY_CAPTURE_CAPABILITY", CAPABILITY, &["serve", "--life=1ms", ".", "ready"])
        .exits(2)
        .says("is over");
    project.parity(&["audit"]).exits(2).says("no service to ask");
}

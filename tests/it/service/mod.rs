//! The capture service, its audit, and the host that supervises a builder.

mod audit;
mod requests;
mod supervise;

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    process::Child,
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{BINARY, Project, Run, read_json};

const CAPABILITY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

struct Service<'a> {
    project: &'a Project,
    process: Child,
    port: u16,
}

impl<'a> Service<'a> {
    fn start(project: &'a Project) -> Self {
        let ready = project.beside("ready.json");
        let mut command = project.command(BINARY);
        command.args(["serve", "."]).arg(&ready).env("PARITY_CAPTURE_CAPABILITY", CAPABILITY);
        let mut service = Self { project, process: command.spawn().unwrap(), port: 0 };
        while !ready.exists() {
            assert_eq!(service.process.try_wait().unwrap(), None, "the service didn't start");
            thread::sleep(Duration::from_millis(10));
        }
        service.port = serde_json::from_value(read_json(&ready)["port"].take()).unwrap();
        fs::remove_file(ready).unwrap();
        service
    }

    /// Runs parity as a client of this service.
    fn parity(&self, args: &[&str]) -> Run {
        let mut command = self.project.command(BINARY);
        command
            .env("PARITY_CAPTURE_PORT", self.port.to_string())
            .env("PARITY_CAPTURE_CAPABILITY", CAPABILITY);
        self.project.finish(command.args(args))
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.port)).unwrap()
    }

    /// `start` is a method and a path. Each of `headers` ends its line.
    fn request(&self, start: &str, headers: &str, body: &str) -> (u16, Value) {
        let request = format!(
            "{start} HTTP/1.1\r\nHost: service\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let (mut stream, mut response) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap())
    }

    fn post(&self, route: &str, body: &str) -> (u16, Value) {
        self.request(&format!("POST {route}"), &bearer(CAPABILITY), body)
    }

    fn stop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
            self.process.wait().unwrap();
        }
    }
}

impl Drop for Service<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

//! `parity run`, `verify` and `merge`: how the stages join, what is reused, and what the verdict is.

mod broken;
mod effects;
mod noise;
mod passwords;
mod rehearsals;
mod reuse;
mod shards;
mod sides;
mod verdicts;
mod workers;

use crate::support::{Project, Run};

const FOLDERS: [&str; 4] = ["--base-build", "old", "--candidate-build", "new"];

/// Keeps shots small, since these tests are about what happens around them.
const SMALL: &str = "[profiles.small]\nviewport = [320, 200]\n";

/// Serves `page.html` from its build, with `{random}` new for each request and `{data}` from the seed.
const SERVER: &str = r#"
import http.server, os, pathlib, secrets
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        data = pathlib.Path(os.environ["PARITY_DATA"], "data")
        page = pathlib.Path(os.environ["PARITY_BUILD"], "page.html").read_text()
        page = page.replace("{random}", secrets.token_hex(8))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.replace("{data}", data.read_text() if data.exists() else "").encode())
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"#;
const SERVE: &str = "pages = ['/']\n[serve]\ncommand = 'python3 server.py'\n";

fn page(body: &str) -> String {
    format!("<!doctype html><meta charset=utf-8>{body}")
}

/// A project with these files in both `old` and `new`.
fn twins(config: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("parity.toml", format!("{config}\n{SMALL}"));
    for (path, content) in files {
        project.write(&format!("old/{path}"), content).write(&format!("new/{path}"), content);
    }
    project
}

fn compare(project: &Project, more: &[&str]) -> Run {
    project.parity(&[&FOLDERS, more].concat())
}

/// Captures that were run, cached, and run again to confirm.
fn captures(run: &Run) -> [u64; 3] {
    ["captures_run", "captures_cached", "confirmations"].map(|key| run.report["work"][key].as_u64().unwrap())
}

fn reason<'a>(run: &'a Run, scenario: &str, layer: &str) -> &'a str {
    run.result(scenario, layer)["reason"].as_str().unwrap()
}

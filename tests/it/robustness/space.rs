//! A scratch folder whose disk fills up, under commands that catch the error and clean up after it.

use std::fs;

use super::site;
use crate::support::{BINARY, Project, Run};

/// Prints whether it found room. Either way it leaves no file, and succeeds.
const HOG: &str = r#"
import os, sys, tempfile

def fill(files, megabytes):
    try:
        with tempfile.TemporaryDirectory() as folder:
            for name in range(files):
                with open(f"{folder}/{name}", "wb", buffering=0) as file:
                    for _ in range(megabytes):
                        file.write(bytes(1 << 20))
        return "room"
    except OSError:
        return "sorry"

if __name__ == "__main__":
    print(fill(*map(int, sys.argv[1:])))
"#;

const SERVER: &str = r#"
import hog, http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        has_room = self.path == "/healthy.html" and hog.fill(1, 300) == "room"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(open("healthy.html", "rb").read() if has_room else b"Sorry, try again later")
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"#;

const FULL: &str = "scratch space ran out";

fn hogging(config: &str) -> Project {
    let project = site(config);
    project.write("hog.py", HOG).write("server.py", SERVER).commit();
    project
}

/// Runs with TMPDIR on a tmpfs with these options.
fn on_disk(project: &Project, options: &str, args: &[&str]) -> Run {
    fs::create_dir_all(project.beside("tmp")).unwrap();
    let script = format!(r#"mount -t tmpfs -o {options} small "$TMPDIR" && exec "$@""#);
    let mut command = project.command("unshare");
    command.args(["-Urm", "sh", "-c", &script, "sh", BINARY]).args(args);
    project.finish(command.env("TMPDIR", project.beside("tmp")))
}

#[test]
fn an_apology_on_both_sides_neither_passes_nor_is_cached() {
    let project = hogging("[serve]\ncommand = 'python3 server.py'");
    project.write("healthy.html", "<h1>Changed</h1>");
    on_disk(&project, "size=256m", &[]).exits(2).says(FULL).says("TMPDIR");
    let run = project.parity(&[]).exits(1);
    assert_eq!(run.report["work"]["captures_cached"], 0);
}

#[test]
fn a_build_or_seed_that_ran_out_of_bytes_or_files_is_not_cached() {
    let seed = "[serve]\ncommand = 'python3 server.py'\n[seed]\ncommand = 'python3 hog.py 1 300 > $PARITY_DATA/made'";
    for (config, disk) in [
        ("[build]\ncommand = 'python3 hog.py 1 300 > made'", "size=256m"),
        ("[build]\ncommand = 'python3 hog.py 9000 0 > made'", "nr_inodes=8000"),
        (seed, "size=256m"),
    ] {
        let project = hogging(config);
        // The second run would succeed if the first had stored anything.
        for _ in 0..2 {
            on_disk(&project, disk, &["run", "--save-seed", "../seed"]).exits(2).says(FULL);
        }
    }
}

#[test]
fn a_small_disk_with_enough_room_serves() {
    on_disk(site("").commit(), "size=64m", &[]).exits(0);
}

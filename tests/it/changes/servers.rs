//! A server is asked a job's requests again, with no browser.

use super::*;

/// Answers with the file that a path names, under the headers in `FILE.headers`. It keeps what is posted.
const SERVER: &str = r#"
import http.server, os, pathlib
class Files(http.server.BaseHTTPRequestHandler):
    def answer(self, file, body):
        self.send_response(200 if file.exists() else 404)
        self.send_header("Content-Type", "text/css" if file.suffix == ".css" else "text/html")
        headers = file.with_suffix(".headers")
        for line in headers.read_text().splitlines() if headers.exists() else []:
            self.send_header(*line.split(": "))
        self.end_headers()
        self.wfile.write(body.encode())
    def do_GET(self):
        file, note = pathlib.Path(self.path[1:].split("?")[0]), pathlib.Path(os.environ["PARITY_DATA"], "note")
        text = file.read_text() if file.exists() else ""
        self.answer(file, text.replace("{note}", note.read_text() if note.exists() else ""))
    def do_POST(self):
        posted = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with pathlib.Path(os.environ["PARITY_DATA"], "note").open("a") as note:
            note.write(posted + str(self.headers["Cookie"]))
        self.answer(pathlib.Path("server.py"), "<h1>Saved</h1>")
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Files).serve_forever()
"#;
const SERVE: &str = "serve.command = 'python3 server.py'\n";

#[test]
fn only_the_scenarios_whose_answers_differ_are_captured() {
    let config = format!(
        "{SERVE}pages = ['/cart', '/strict']\n[[scenario]]\nname = 'post'\ncookies = {{ user = 'ann' }}\n\
         steps = [{{ goto = '/form' }}, {{ click = 'button' }}, {{ goto = '/note' }}, {{ capture = 'note' }}]"
    );
    let project = twins(
        &config,
        &[
            ("server.py", SERVER),
            ("README.md", "Shop"),
            ("cart", "<h1>Cart</h1>"),
            ("strict", "<h1 style=color:red>Strict</h1>"),
            ("form", "<form method=post><input name=text value=hello><button>Save</button></form>"),
            ("note", "<h1>{note}</h1>"),
        ],
    );
    let run = compare(project.write("new/README.md", "Store"), &[]).exits(0);
    assert_eq!((run.report["work"]["captures_run"].as_u64(), captured(&run, "candidate")), (Some(3), vec![]));

    project
        .write("new/cart", "<h1>Basket</h1>")
        .write("new/strict.headers", "Content-Security-Policy: style-src 'none'");
    let run = compare(&project, &[]).exits(1).says("the headers of GET /strict changed");
    assert_eq!(
        (captured(&run, "candidate"), failed(&run)),
        (failed(&run), vec!["/cart".into(), "/strict".into()])
    );

    // Only the page after the post shows this.
    let run = compare(project.replace("new/server.py", "posted + ", ""), &["--only", "post"]).exits(1);
    assert_eq!(captured(&run, "candidate"), ["post"]);
}

#[test]
fn a_served_sheet_is_compared_by_its_rules_unless_a_page_fetches_its_text() {
    let link = "<link rel=stylesheet href='site.css?v=1'><h1>Page</h1>";
    let read = "<script>onload = () => fetch('site.css?v=1').then(r => r.text()).then(t => document.body.append(t))</script>";
    let project = twins(
        &format!("{SERVE}pages = ['/plain', '/reads']"),
        &[
            ("server.py", SERVER),
            ("site.css", ".gone { top: 1px }"),
            ("site.headers", "Cache-Control: max-age=3600"),
            ("plain", link),
            ("reads", &format!("{link}{read}")),
        ],
    );
    project.replace("new/site.css", "1px", "2px").replace("new/plain", "v=1", "v=2");
    let run = compare(&project, &[]).exits(1);
    assert_eq!((captured(&run, "candidate"), failed(&run)), (failed(&run), vec!["/reads".into()]));
    assert_eq!(run.report["unseen"][0]["label"], ".gone");
}

#[test]
fn a_scenario_with_a_password_is_captured_and_leaves_no_request_in_the_store() {
    let config = format!(
        "{SERVE}[[scenario]]\nname = 'login'\n\
         steps = [{{ goto = '/login' }}, {{ fill = 'input', with = 'hunter2' }}, {{ click = 'h1' }}, {{ capture = 'in' }}]"
    );
    let page = "<h1>Log in</h1><input type=password onchange=\"fetch('/in', { method: 'POST', \
                body: btoa(value), headers: { key: value } })\">";
    let project = twins(&config, &[("server.py", SERVER), ("login", page)]);
    let run = compare(project.write("new/README.md", "Shop"), &[]).exits(0).says("password");
    assert_eq!(captured(&run, "candidate"), ["login"]);
    for file in walkdir::WalkDir::new(project.beside("cache")).into_iter().flatten() {
        let text = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).into_owned();
        assert!(!text.contains("hunter2") && !text.contains("aHVudGVyMg"), "{file:?}");
    }
}

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde_json::Value;

use super::{
    alter, files_in,
    servers::{ACCESS_KEY, Http, S3, SECRET_KEY, reply},
    site, work,
};
use crate::support::{BINARY, Project, Run};

/// The environment of the machines that share one remote.
#[derive(Clone)]
struct Team(Vec<(&'static str, String)>);

impl Team {
    fn new(remote: &str) -> Self {
        let keys: Value = serde_json::from_str(&Project::new().parity(&["cache", "keygen"]).output).unwrap();
        let key = |name: &str| keys[name].as_str().unwrap();
        let team = Self(Vec::new()).with("PARITY_REMOTE", remote);
        team.with("PARITY_TRUSTED_KEYS", key("public")).with("PARITY_SIGNING_KEY", key("secret"))
    }

    fn with(&self, name: &'static str, value: &str) -> Self {
        Self([&self.0[..], &[(name, value.into())]].concat())
    }

    fn run(&self, project: &Project, args: &[&str]) -> Run {
        project.finish(project.command(BINARY).envs(self.0.clone()).args(args))
    }

    fn publish(&self, project: &Project) {
        self.with("PARITY_REMOTE", "").run(project, &[]).exits(0);
        self.run(project, &["cache", "push"]).exits(0);
    }
}

fn shared_folder(project: &Project) -> (PathBuf, Team) {
    let folder = project.beside("shared cache");
    let team = Team::new(url::Url::from_file_path(&folder).unwrap().as_str());
    (folder, team)
}

/// The same commit at another path, with an empty store.
fn elsewhere(project: &Project) -> Project {
    let other = Project::new();
    other.copy(&project.path(".git"), ".git").git(&["checkout", "-q", "."]);
    other
}

fn unpacked(object: &Path) -> Vec<u8> {
    zstd::decode_all(&fs::read(object).unwrap()[..]).unwrap()
}

fn is_png(object: &Path) -> bool {
    unpacked(object).starts_with(b"\x89PNG")
}

#[track_caller]
fn assert_one_warning(run: &Run, cause: &str) {
    let warnings = run.report["warnings"].as_array().unwrap().iter().filter_map(Value::as_str);
    let about_cache: Vec<_> = warnings.filter(|warning| warning.contains("cache")).collect();
    assert!(matches!(about_cache[..], [warning] if warning.contains(cause)), "{cause}: {about_cache:?}");
}

#[test]
fn a_second_machine_builds_and_captures_nothing_of_the_reference_from_s3() {
    let first = site();
    let s3 = S3::start();
    let team = Team::new("s3://bucket/team/cache").with("AWS_ENDPOINT_URL", &s3.endpoint);
    let team = team.with("AWS_ACCESS_KEY_ID", ACCESS_KEY).with("AWS_SECRET_ACCESS_KEY", SECRET_KEY);
    team.publish(&first);
    team.run(&first, &["cache", "push"]).exits(0).says("uploaded 0 blobs");

    let second = elsewhere(&first);
    let run = team.run(&second, &[]).exits(0);
    assert_eq!((work(&run, "builds_run"), work(&run, "captures_run")), (0, 0), "{}", run.output);
    second.write("src/b.html", "<h1>Changed</h1>");
    let run = team.run(&second, &[]).exits(1);
    assert_eq!((work(&run, "builds_run"), work(&run, "captures_run")), (1, 1));

    second.write("src/b.html", "<h1>Changed again</h1>");
    let refused = team.with("AWS_SECRET_ACCESS_KEY", "not-the-secret");
    let run = refused.run(&second, &[]).exits(1);
    assert_one_warning(&run, "403");
    assert!(!format!("{}{}", run.output, run.report).contains(ACCESS_KEY));
    refused.run(&second, &["cache", "push"]).exits(2).says("can't publish to s3://bucket/team/cache");
}

#[test]
fn a_seed_and_the_captures_of_a_server_are_shared() {
    let first = Project::new();
    let config = r#"pages = ["/"]
        serve.command = "exec python3 -m http.server -b 127.0.0.1 -d $PARITY_DATA $PORT"
        seed.command = "date +%N > $PARITY_DATA/index.html"
        profiles.small.viewport = [200, 100]"#;
    first.write("parity.toml", config).commit();
    let (_, team) = shared_folder(&first);
    team.publish(&first);
    let run = team.run(&elsewhere(&first), &[]).exits(0);
    assert_eq!((work(&run, "seeds_run"), work(&run, "captures_run")), (0, 0), "{}", run.output);
}

#[test]
fn over_http_a_run_downloads_only_the_images_that_it_shows() {
    let first = site();
    let (folder, team) = shared_folder(&first);
    team.publish(&first);
    let http = Http::serving(&folder);
    let team = team.with("PARITY_REMOTE", &format!("http://ci:p%40ss@{}", http.address));
    let images: Vec<_> = files_in(&folder.join("v1/blobs")).into_iter().filter(|blob| is_png(blob)).collect();
    let downloaded = || {
        let requests = http.requests.lock().unwrap().join("\n");
        images.iter().filter(|image| requests.contains(image.file_name().unwrap().to_str().unwrap())).count()
    };

    let second = elsewhere(&first);
    assert_eq!(work(&team.run(&second, &[]).exits(0), "captures_run"), 0);
    assert_eq!((images.len(), downloaded()), (2, 0));
    second.write("src/b.html", "<h1>Changed</h1>");
    team.run(&second, &[]).exits(1);
    assert!(downloaded() <= 1);
    let is_read_with_login = |head: &String| head.starts_with("GET ") && head.contains("Basic Y2k6cEBzcw==");
    assert!(http.requests.lock().unwrap().iter().all(is_read_with_login));

    let refusal = team.run(&second, &["cache", "push"]).exits(2).says("read-only");
    assert!(!refusal.output.contains("p%40ss"));
}

#[test]
fn over_https_only_a_server_with_a_trusted_certificate_is_read() {
    let first = site();
    let (folder, team) = shared_folder(&first);
    team.publish(&first);
    let (https, certificate) = Http::serving_over_tls(&folder);
    let team = team.with("PARITY_REMOTE", &format!("https://ci:secret@{}", https.address));

    assert_one_warning(&team.run(&elsewhere(&first), &[]).exits(0), "certificate");
    assert!(https.requests.lock().unwrap().iter().all(String::is_empty));

    let authority = first.beside("authority.pem");
    fs::write(&authority, certificate).unwrap();
    let run = team.with("SSL_CERT_FILE", authority.to_str().unwrap()).run(&elsewhere(&first), &[]).exits(0);
    assert_eq!((work(&run, "builds_run"), work(&run, "captures_run")), (0, 0), "{}", run.output);
}

#[test]
fn nothing_uncommitted_is_published_and_nothing_without_the_key() {
    let project = site();
    let (folder, team) = shared_folder(&project);
    team.run(&project, &["cache", "push"]).exits(2).says("nothing to publish");
    project.write("src/b.html", "<h1>Unannounced</h1>");
    team.run(&project, &[]).exits(1);
    team.with("PARITY_SIGNING_KEY", "").run(&project, &["cache", "push"]).exits(2).says("PARITY_SIGNING_KEY");
    assert!(!folder.exists());

    team.run(&project, &["cache", "push"]).exits(0).says("published 3 records");
    let published: Vec<_> = files_in(&folder).iter().flat_map(|object| unpacked(object)).collect();
    let published = String::from_utf8_lossy(&published);
    assert!(published.contains("<h1>B</h1>") && !published.contains("Unannounced"));
}

#[test]
fn a_capture_is_carried_from_an_earlier_commit_but_not_published_if_a_working_tree_made_it() {
    let project = Project::new();
    let (_, team) = shared_folder(&project);
    let set_sheet = |project: &Project, old: &str, new: &str| {
        let _ = fs::remove_file(project.path(&format!("site-{old}.css")));
        project.write(&format!("site-{new}.css"), format!("#{new} {{ top: 0 }}"));
        project.write("a.html", format!("<link rel=stylesheet href=site-{new}.css><h1>A</h1>"));
    };
    set_sheet(project.write("parity.toml", "profiles.small.viewport = [200, 100]"), "", "a1B2c3D4");
    team.publish(project.commit());

    set_sheet(&project, "a1B2c3D4", "Z9y8X7w6");
    let other = elsewhere(project.commit());
    let run = team.run(&other, &[]).exits(0);
    assert_eq!((work(&run, "captures_run"), &run.report["warnings"]), (0, &Value::Array(Vec::new())));
    team.run(&other, &["cache", "push"]).exits(0).says("published 1 records");

    set_sheet(&other, "Z9y8X7w6", "m5N6o7P8");
    team.run(&other, &["--no-explore"]).exits(0);
    set_sheet(&other, "m5N6o7P8", "Q4r3S2t1");
    assert_eq!(work(&team.run(other.commit(), &[]).exits(0), "captures_run"), 0);
    team.run(&other, &["cache", "push"]).says("published 0 records");
}

#[test]
fn a_wrong_remote_costs_one_warning_and_changes_no_result() {
    let first = site();
    let (folder, team) = shared_folder(&first);
    team.publish(&first);
    let expected = first.write("src/b.html", "<h1>Changed</h1>").parity(&[]).exits(1).digests();
    let check = |team: &Team, cause: &str| {
        let second = elsewhere(&first);
        let run = team.run(second.write("src/b.html", "<h1>Changed</h1>"), &[]).exits(1);
        assert_one_warning(&run, cause);
        assert_eq!(run.digests(), expected, "{cause}");
        work(&run, "builds_run")
    };
    let pack = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();

    let (_, strangers) = shared_folder(&first);
    assert_eq!(check(&strangers, "no key in PARITY_TRUSTED_KEYS signed"), 2);

    let blobs = files_in(&folder.join("v1/blobs"));
    blobs.iter().for_each(|blob| alter(blob, |_| pack(b"other")));
    assert_eq!(check(&team, "is damaged"), 2);
    team.run(&first, &["cache", "push", "--force"]).exits(0);
    assert!(blobs.iter().all(|blob| unpacked(blob) != b"other"));

    for record in files_in(&folder.join("v1/records")) {
        let forged = String::from_utf8(unpacked(&record)).unwrap().replace(r#""output":{"#, r#""output": {"#);
        alter(&record, |_| pack(forged.as_bytes()));
    }
    assert_eq!(check(&team, "damaged or forged"), 2);
}

#[test]
fn a_remote_that_is_down_or_slow_costs_one_warning() {
    let silent = Http::start(|_, _| thread::park());
    let trickling = Http::start(|_, connection| {
        let _ = connection.write_all(b"HTTP/1.1 200 OK\r\nx-padding: ");
        while connection.write_all(b".").is_ok() {
            thread::sleep(Duration::from_millis(200));
        }
    });
    let failing = Http::start(|_, connection| reply(connection, "503 Unavailable", b"later"));
    let portal = Http::start(|_, connection| reply(connection, "200 OK", b"<h1>Log in</h1>"));
    let hanging_up = Http::start(|_, _| {});
    let check = |(remote, cause): (String, &str)| {
        let project = Project::new();
        project.write("parity.toml", "build.command = 'exit 1'").commit();
        let run = Team::new(&remote).run(&project, &[]).exits(2).says("exited with code 1");
        assert_one_warning(&run, cause);
        assert!(!format!("{}{}", run.output, run.report).contains("hunter2"));
    };
    let http = |server: &Http| format!("http://ci:hunter2@{}/cache", server.address);
    let remotes = [
        (http(&silent), "too slow"),
        (http(&trickling), "too slow"),
        (http(&failing), "503"),
        (http(&portal), "can't unpack"),
        (http(&hanging_up), "left out"),
        ("file:///no/such/folder".into(), "no such folder"),
        ("hunter2".into(), "must be a file://"),
    ];
    thread::scope(|scope| remotes.into_iter().for_each(|remote| _ = scope.spawn(move || check(remote))));
}

use super::*;
use crate::support::BINARY;

#[test]
fn merged_shards_equal_one_run_and_an_incomplete_set_is_refused() {
    let project = twins("", &[("a.html", &page("a")), ("b.html", &page("b")), ("c.html", &page("c"))]);
    project.write("new/b.html", page("changed"));
    let shard = |part: &str, out: &str| compare(&project, &["--shard", part, "--out", out]);
    shard("1/2", "one").exits(0);
    shard("2/2", "two").exits(1);
    let merged = project.parity(&["merge", "two", "one/report.json"]).exits(1);
    let diff = merged.result("b.html", "pixels")["evidence"]["views"][0]["diff"]["path"].as_str().unwrap();
    assert!(project.path(".parity/report").join(diff).is_file());
    assert_eq!(merged.results(), compare(&project, &[]).exits(1).results());

    let refused = |shards: &[&str], cause: &str| {
        let run = project.parity(&[&["merge"], shards].concat()).exits(2).says(cause);
        assert_eq!(run.report["verdict"], "error");
    };
    refused(&["one"], "missing: 2/2");
    refused(&["one", "two", "one"], "repeated");
    refused(&["one", "nowhere"], "nowhere");
    shard("4/4", "empty").exits(0);
    refused(&["one", "empty"], "different numbers");
    compare(&project, &["--shard", "2/2", "--out", "fewer", "--only", "[ac].html"]).exits(0);
    refused(&["one", "fewer"], "select different");
    project.write("new/b.html", page("b"));
    shard("2/2", "later").exits(0);
    refused(&["one", "later"], "different sources");
    project.parity(&["merge", "one", "two", "--out", "one"]).exits(2).says("another folder");
}

#[test]
fn shards_on_machines_of_their_own_share_one_seed() {
    let seed = "[seed]\ninputs = ['parity.toml']\ncommand = 'od -An -N8 /dev/urandom > $PARITY_DATA/data'";
    let config = format!("{SERVE}{seed}").replace("['/']", "['/a', '/b']");
    let project = twins(&config, &[("server.py", SERVER), ("page.html", &page("<p>{data}"))]);
    let on = |machine: &str, flags: &[&str]| {
        let mut command = project.command(BINARY);
        project.finish(command.env("XDG_CACHE_HOME", project.beside(machine)).args(FOLDERS).args(flags))
    };
    on("first", &["--save-seed", "seed"]).exits(0);
    on("first", &["--shard", "1/2", "--out", "one"]).exits(0);
    on("second", &["--shard", "2/2", "--out", "two"]).exits(0);
    project.parity(&["merge", "one", "two"]).exits(2).says("different seeds");

    on("second", &["--shard", "2/2", "--out", "two", "--seed", "seed"]).exits(0);
    assert_eq!(project.parity(&["merge", "one", "two"]).exits(0).with_status("pass").len(), 6);

    project.write("seed/data/data", "edited");
    on("second", &["--seed", "seed"]).exits(2).says("has changed");
    project.write("old/page.html", page("other"));
    on("second", &["--seed", "seed"]).exits(2).says("other sources");
}

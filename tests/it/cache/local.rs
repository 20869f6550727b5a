use std::{
    fs,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use super::{alter, files_in, site, work};
use crate::support::{BINARY, Project, noise};

fn flip_a_bit(mut bytes: Vec<u8>) -> Vec<u8> {
    let middle = bytes.len() / 2;
    bytes.get_mut(middle).into_iter().for_each(|byte| *byte ^= 1);
    bytes
}

fn start(project: &Project, args: &[&str]) -> Child {
    project.command(BINARY).args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn damage_is_noticed_and_changes_no_result() {
    let project = site();
    project.write("src/b.html", "<h1>Changed</h1>");
    let expected = project.parity(&[]).exits(1).digests();
    project.parity(&["cache", "verify"]).exits(0).says(" 0 damaged");

    for area in ["blobs", "records"] {
        files_in(&project.beside("cache/parity/v1").join(area))
            .iter()
            .for_each(|file| alter(file, flip_a_bit));
        let run = project.parity(&[]).exits(1);
        assert_eq!(run.digests(), expected, "damaged {area}");
        assert!(work(&run, "captures_run") > 0, "damaged {area}");
    }

    let blob = files_in(&project.beside("cache/parity/v1/blobs")).remove(0);
    alter(&blob, |_| "rot".into());
    project.parity(&["cache", "verify"]).exits(1).says(blob.file_name().unwrap().to_str().unwrap());
    project.parity(&["cache", "verify"]).exits(0);
}

#[test]
fn runs_at_once_and_collections_beside_them_change_no_result() {
    let project = site();
    project.write("src/b.html", "<h1>Changed</h1>");
    let mut runs = ["../one", "../two"].map(|out| start(&project, &["--out", out]));
    while runs.iter_mut().any(|run| run.try_wait().unwrap().is_none()) {
        project.parity(&["cache", "collect", "--limit", "0"]).exits(0);
        thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(1); 2]);
    let results = |out| crate::support::read_json(&project.beside(out).join("report.json"))["results"].take();
    assert_eq!(results("one"), results("two"));

    project.parity(&["cache", "collect", "--limit", "0"]).exits(0).says("0 B left");
    project.parity(&["cache"]).exits(0).says("0 B of 5.0 GiB");
    project
        .finish(project.command(BINARY).arg("cache").env("PARITY_CACHE_LIMIT", "lots"))
        .exits(2)
        .says("10GiB");
}

#[test]
fn a_killed_run_leaves_no_wrong_entry() {
    let project = site();
    project.write("src/b.html", "<h1>Changed</h1>");
    let blobs = project.beside("cache/parity/v1/blobs");
    // Each run is killed as soon as it has stored something more, so the kills land in every stage.
    for _ in 0..6 {
        let before = files_in(&blobs).len();
        let mut run = start(&project, &[]);
        while files_in(&blobs).len() == before && run.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(2));
        }
        run.kill().unwrap();
        run.wait().unwrap();
        project.parity(&["cache", "verify"]).exits(0);
    }
    let run = project.parity(&[]).exits(1);
    assert_eq!(run.with_status("fail"), ["b.html/small/page/dom", "b.html/small/page/pixels"]);
    assert_eq!(fs::read_dir(project.beside("cache/parity/v1/runs")).unwrap().count(), 0);
}

#[test]
fn a_full_disk_is_an_error_and_leaves_no_wrong_entry() {
    let project = site();
    project.write("src/video", noise(3 << 20, 0));
    let script = r#"mkdir -p "$XDG_CACHE_HOME" && mount -t tmpfs -o size=2m small "$XDG_CACHE_HOME" || exit 9
        "$0"; test $? = 2 && "$0" cache verify"#;
    let run = project.finish(project.command("unshare").args(["-Urm", "sh", "-c", script, BINARY]));
    run.exits(0).says("No space left").says("parity cache collect").says(" 0 damaged");
}

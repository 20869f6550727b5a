use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{MetadataExt, symlink},
    path::PathBuf,
    sync::Mutex,
};

use anyhow::Result;
use parity::{
    model::{
        Digest,
        report::{Layer, Status},
    },
    report::{self, Blobs, Folders},
};

use super::fixture::{Fixture, square_at};
use crate::support::Project;

fn evidence(project: &Project, out: &str) -> Vec<fs::DirEntry> {
    fs::read_dir(project.path(out).join("evidence")).unwrap().map(Result::unwrap).collect()
}

#[test]
fn files_that_parity_did_not_write_stay_as_they_are() {
    let project = Project::new();
    project.write("a.png", square_at(10).encode()).write("b.png", square_at(11).encode());
    let mine = ["out/notes.txt", "out/.gitignore", "out/evidence/parity-mine.png"];
    for path in mine {
        project.write(path, "mine");
    }
    project.parity(&["diff", "a.png", "b.png", "--out", "out"]).exits(1);
    assert_eq!(evidence(&project, "out").len(), 4);
    project.parity(&["diff", "a.png", "a.png", "--out", "out"]).exits(0);
    assert_eq!(evidence(&project, "out").len(), 2, "the first run's images are gone");
    assert_eq!(mine.map(|path| project.read(path)), ["mine"; 3]);

    for name in ["index.html", "report.json", "report.md", "junit.xml"] {
        let path = format!("out/{name}");
        project.write(&path, "mine");
        project
            .parity(&["diff", "a.png", "a.png", "--out", "out"])
            .exits(2)
            .says(name)
            .says("not written by parity");
        assert_eq!(project.read(&path), "mine");
        fs::remove_file(project.path(&path)).unwrap();
    }
    symlink("../a.png", project.path("out/index.html")).unwrap();
    project.parity(&["diff", "a.png", "a.png", "--out", "out"]).exits(2);
    assert!(project.path("out/index.html").is_symlink());
}

#[test]
fn git_does_not_see_a_report() {
    let project = Project::new();
    project.write("a.png", square_at(10).encode()).commit();
    project.parity(&["diff", "a.png", "a.png"]).exits(0);
    project.parity(&["diff", "a.png", "a.png", "--out", "reports/today"]).exits(0);
    project.write("reports/today/notes.txt", "");
    assert_eq!(project.git(&["status", "--porcelain", "-uall"]), "?? reports/today/notes.txt\n");
}

/// Blobs on a remote, but for those that have a file in `local`.
struct Shared {
    remote: BTreeMap<Digest, Vec<u8>>,
    local: PathBuf,
    downloads: Mutex<usize>,
}

impl Blobs for Shared {
    fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        *self.downloads.lock().unwrap() += usize::from(!self.is_local(blob));
        self.remote.read(blob)
    }

    fn local_file(&self, blob: Digest) -> Option<PathBuf> {
        Some(self.local.join(blob.to_string())).filter(|file| file.exists())
    }
}

#[test]
fn only_what_must_be_shown_is_downloaded_and_only_once() {
    let project = Project::new();
    let mut fixture = Fixture::new();
    fixture.capture("differs", 10, 11);
    fixture.capture("passes far away", 20, 20);
    fixture.capture("passes here", 30, 30);
    project.write(&format!("store/{}", Digest::of(square_at(30).encode())), square_at(30).encode());
    let blobs = Shared { remote: fixture.blobs, local: project.path("store"), downloads: Mutex::new(0) };

    for _ in 0..2 {
        report::write(&mut fixture.report, &blobs, &project.path("out")).unwrap();
        assert_eq!(*blobs.downloads.lock().unwrap(), 3);
        let results = fixture.report.results.iter();
        let written =
            results.map(|check| !check.evidence.views[0].candidate.as_ref().unwrap().path.is_empty());
        assert_eq!(written.collect::<Vec<_>>(), [true, false, true]);
    }
}

#[test]
fn a_large_passing_run_links_what_it_would_take_long_to_copy() {
    let project = Project::new();
    let mut fixture = Fixture::new();
    for number in 0..600 {
        let snapshot = number.to_string();
        let blob = Digest::of(&snapshot);
        fixture.check(&snapshot, "page", Layer::Dom, Status::Pass, "").evidence.candidate_dom =
            Some(blob.into());
        project.write(&format!("store/{blob}"), &snapshot);
        fixture.blobs.insert(blob, snapshot.into());
    }
    let blobs = Shared { remote: fixture.blobs, local: project.path("store"), downloads: Mutex::new(0) };
    report::write(&mut fixture.report, &blobs, &project.path("out")).unwrap();
    let files = evidence(&project, "out");
    let linked = files.iter().filter(|file| file.metadata().unwrap().nlink() == 2).count();
    assert_eq!((files.len(), linked), (600, 88));
}

#[test]
fn a_report_reads_back_and_a_damaged_image_is_not_passed_on() {
    let project = Project::new();
    let written = Fixture::rich().write(&project.path("first"));
    let mut read = report::read(&project.path("first")).unwrap();
    assert_eq!(read, written);

    let image = &written.results[1].evidence.views[0].diff.as_ref().unwrap().path;
    project.write(&format!("first/{image}"), "damaged");
    report::write(&mut read, &Folders(vec![project.path("first")]), &project.path("second")).unwrap();
    assert_eq!(evidence(&project, "second").len(), evidence(&project, "first").len() - 1);
    assert!(read.warnings[0].contains("lacks 1 file"), "{:?}", read.warnings);
    assert_eq!(read.verdict, written.verdict);
}

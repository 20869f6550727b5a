//! A large file of the working tree, and a picture of a built folder, is read where it is.

use std::{cell::Cell, fs, io::Write};

use parity::{pipeline::source::Sources, store::Store};

use crate::support::{Project, noise};

const LARGE: usize = 5 << 20;

fn with_dump(config: &str) -> Project {
    let project = Project::new();
    project.write("parity.toml", config).write("index.html", "<h1>One</h1>").commit();
    project.write("dump.sql", noise(LARGE, 1));
    project
}

#[test]
fn it_is_not_copied_into_the_store_even_if_a_build_sees_it() {
    for config in ["", "[build]\ncommand = 'if test -e dump.sql; then wc -c dump.sql > size; fi'"] {
        let project = with_dump(config);
        for edit in [2, 3] {
            project.write("dump.sql", noise(LARGE, edit)).parity(&["run", "--save-seed", "../seed"]).exits(0);
        }
        let stored = Store::at(project.beside("cache/parity")).unwrap().usage().bytes;
        assert!(stored < LARGE as u64, "{stored} bytes with {config:?}");
    }
}

#[test]
fn an_edit_during_a_run_never_passes_for_what_was_hashed() {
    let project = with_dump("");
    let (store, attempts) = (Store::at(project.beside("store")).unwrap(), Cell::new(0));
    let sources = Sources::open(&store, "git", project.path(""), &[project.path("out")]).unwrap();
    let read = store.healing(|| {
        attempts.set(attempts.get() + 1);
        let digest = sources.working_tree()?.tree.file("dump.sql").unwrap();
        fs::File::options().append(true).open(project.path("dump.sql"))?.write_all(b"appended")?;
        assert_eq!(store.get(digest)?.len(), LARGE);
        project.write("dump.sql", vec![attempts.get() + 1; LARGE]);
        store.get(digest)
    });
    assert_eq!(attempts.get(), 2);
    assert!(read.unwrap() == vec![2; LARGE]);
    assert_eq!(store.warnings(), [""; 0]);
}

#[test]
fn a_built_folders_pictures_are_read_where_they_are_and_its_code_is_copied() {
    let project = Project::new();
    project.write("dist/logo.svg", "<svg/>").write("dist/app.js", "start()");
    let store = Store::at(project.beside("store")).unwrap();
    let sources = Sources::open(&store, "git", project.path(""), &[project.path("out")]).unwrap();
    let tree = sources.folder(project.path("dist")).unwrap().tree;
    let [picture, code] = ["logo.svg", "app.js"].map(|name| tree.file(name).unwrap());
    assert_eq!([picture, code].map(|file| store.is_local(file)), [false, true]);
    assert_eq!(store.get(picture).unwrap(), b"<svg/>");
    project.write("dist/logo.svg", "<gvs/>");
    assert!(store.get(picture).unwrap_err().to_string().contains("changed while parity was reading it"));
}

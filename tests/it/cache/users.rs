//! Root, with another user's cache and in their project. These tests must themselves run as root.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    process::Command,
};

use super::{files_in, site, work};
use crate::support::{BINARY, Project, Run, succeed};

const OWNER: u32 = 4242;

/// A project that belongs to `OWNER`, with a copy of the binary that they can reach.
fn owners_site() -> Project {
    let project = site();
    project.replace("parity.toml", "[build]", "[build]\nprepare = 'touch $XDG_CACHE_HOME'").commit();
    project.write("src/b.html", "<h1>Changed</h1>");
    fs::copy(BINARY, project.beside("parity")).unwrap();
    fs::set_permissions(project.beside(""), Permissions::from_mode(0o755)).unwrap();
    succeed(Command::new("chown").args(["-R", &format!("{OWNER}:{OWNER}")]).arg(project.beside("")));
    project
}

fn as_owner(project: &Project, args: &[&str]) -> Run {
    let mut command = project.command("setpriv");
    command.args([format!("--reuid={OWNER}"), format!("--regid={OWNER}")]).arg("--clear-groups");
    project.finish(command.arg(project.beside("parity")).args(args))
}

/// As `sudo -E` would.
fn as_root(project: &Project, args: &[&str]) -> Run {
    project.finish(project.command(BINARY).args(args).env("SUDO_UID", OWNER.to_string()))
}

#[test]
fn root_draws_as_the_owner_does_and_leaves_their_store_alone() {
    let project = owners_site();
    let expected = as_owner(&project, &[]).exits(1).digests();
    fs::set_permissions(project.beside("cache"), Permissions::from_mode(0o700)).unwrap();

    assert_eq!(as_root(&project, &["--no-cache"]).exits(1).digests(), expected);

    let files = files_in(&project.beside("cache/parity"));
    assert!(files.iter().all(|file| file.metadata().unwrap().uid() == OWNER));
    assert_eq!(work(&as_owner(&project, &[]).exits(1), "captures_run"), 0);
}

#[test]
fn the_owner_can_run_where_root_ran_first() {
    let project = owners_site();
    as_root(&project, &["--only", "a.html"]).exits(0);
    as_owner(&project, &["--only", "b.html"]).exits(1);
}

#[test]
fn a_store_with_folders_of_roots_gets_the_right_advice() {
    let project = owners_site();
    as_owner(&project, &["cache"]).exits(0);
    fs::create_dir(project.beside("cache/parity/v1/blobs")).unwrap();
    let run = as_owner(&project, &[]).exits(2).says("chown");
    assert!(!run.output.contains("makes room"), "{}", run.output);
}

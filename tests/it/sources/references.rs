use anyhow::Result;
use parity::pipeline::source::Source;

use super::{assert_holds, clone, follow_advice, read};
use crate::support::Project;

fn reference(project: &Project, base: Option<&str>) -> Result<Source> {
    read(project, "", |sources| sources.reference(base, None))
}

/// `default` and `topic` part after the commit tagged `v1`, and `topic` is checked out.
fn forked(default: &str) -> Project {
    let project = Project::new();
    project.write("page", "fork").commit();
    project.git(&["branch", "-m", default]);
    project.git(&["tag", "-am", "release", "v1"]);
    project.write("page", "later").commit();
    project.git(&["checkout", "-qb", "topic", "v1"]);
    project.write("page", "topic").commit();
    project
}

#[test]
fn the_default_is_the_merge_base_also_with_no_remote() {
    for default in ["main", "master"] {
        let project = forked(default);
        let base = reference(&project, None).unwrap();
        assert_holds(&base, "page", "fork");
        assert!(base.label.starts_with(&format!("merge base with {default} (")), "{}", base.label);
        assert_holds(&reference(&project, Some(default)).unwrap(), "page", "later");
        assert_holds(&reference(&project, Some("v1")).unwrap(), "page", "fork");
        let of_default = read(&project, "", |sources| sources.reference(None, Some(default))).unwrap();
        assert_holds(&of_default, "page", "later");
    }
}

#[test]
fn the_remote_says_which_branch_is_the_default() {
    let origin = forked("stable");
    origin.git(&["branch", "main"]);
    origin.git(&["checkout", "-q", "stable"]);
    origin.git(&["clone", "-q", "--bare", ".", "../bare"]);
    let project = Project::new();
    project.git(&["clone", "-q", "--branch", "topic", origin.beside("bare").to_str().unwrap(), "."]);
    assert_holds(&reference(&project, None).unwrap(), "page", "fork");
    assert_holds(&reference(&project, Some("stable")).unwrap(), "page", "later");
}

#[test]
fn the_branch_that_a_cloned_checkout_was_on_is_not_the_default() {
    assert_holds(&reference(&clone(&forked("main"), &[]), None).unwrap(), "page", "fork");
}

#[test]
fn a_lone_branch_is_the_default_and_of_several_none_is_guessed() {
    let project = forked("stable");
    let error = reference(&project, None).unwrap_err().to_string();
    assert!(error.contains("no default branch") && error.contains("--base"), "{error}");
    project.git(&["branch", "-D", "stable"]);
    assert_holds(&reference(&project, None).unwrap(), "page", "topic");
}

#[test]
fn a_shallow_clone_gets_a_command_that_fetches_its_base() {
    let origin = forked("main");
    for (branches, base, page) in [
        ("--single-branch", None, "fork"),
        ("--no-single-branch", None, "fork"),
        ("--single-branch", Some("HEAD~1"), "fork"),
        ("--single-branch", Some("main"), "later"),
        ("--single-branch", Some("v1"), "fork"),
    ] {
        let project = clone(&origin, &["--depth=1", "--branch", "topic", branches]);
        let error = reference(&project, base).unwrap_err();
        assert!(error.to_string().contains("shallow clone"), "{error}");
        follow_advice(&project, &error);
        assert_holds(&reference(&project, base).unwrap(), "page", page);
    }
}

#[test]
fn what_is_no_commit_is_refused_by_name() {
    let project = Project::new();
    let error = |base| reference(&project, base).unwrap_err().to_string();
    assert!(error(None).contains("--base-build"));
    project.git(&["init", "-q"]);
    assert!(error(None).contains("no commit to compare with yet"));
    project.write("page", "").commit();
    for name in ["nope", "--all", "HEAD:page", "HEAD..HEAD", "^HEAD", ""] {
        assert!(error(Some(name)).starts_with(&format!("{name:?} is not a commit")), "{name}");
    }
}

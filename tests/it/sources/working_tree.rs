use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

use parity::model::tree::Entry;

use super::{assert_clean, assert_holds, clone, head, paths, read, working_tree};
use crate::support::{Project, succeed};

fn make_executable(project: &Project, path: &str) {
    fs::set_permissions(project.path(path), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn it_holds_uncommitted_and_untracked_files_but_nothing_ignored_or_ours() {
    let project = Project::new();
    project.write(".gitignore", "*.log").write("edited", "old").write("deleted", "").write("was/folder", "");
    project.write("was-file", "").write("run", "").commit();
    assert_clean(&project);

    project.write("edited", "new").write("new \"é\"\n#", "").write("debug.log", "").write("staged.log", "");
    project.write(".parity/report/index.html", "").write("out/index.html", "");
    project.git(&["add", "-f", "staged.log"]);
    fs::remove_file(project.path("deleted")).unwrap();
    fs::remove_file(project.path("was-file")).unwrap();
    project.write("was-file/inner", "");
    fs::rename(project.path("was"), project.beside("moved")).unwrap();
    symlink(project.beside("moved"), project.path("was")).unwrap();
    make_executable(&project, "run");

    let source = working_tree(&project);
    let expected = [".gitignore", "edited", "new \"é\"\n#", "run", "staged.log", "was", "was-file/inner"];
    assert_eq!(paths(&source), expected);
    assert_holds(&source, "edited", "new");
    assert!(matches!(source.tree.get("run"), Some(Entry::Executable(_))));
    assert!(matches!(source.tree.get("was"), Some(Entry::Link(_))));
    assert!(!source.committed);

    project.git(&["add", "-A", ":!.parity", ":!out"]);
    project.git(&["commit", "-qm", "all"]);
    assert_eq!(head(&project).tree, source.tree);
}

#[test]
fn an_earlier_report_is_left_out_and_the_files_beside_it_are_not() {
    let project = Project::new();
    project.write("docs/mine.html", "<h1>Mine</h1>").commit().write("docs/new.html", "<h1>New</h1>");
    project.parity(&["--out", "docs"]).exits(1).says("docs/new.html");
    let expected = ["docs/mine.html", "docs/new.html"];
    assert_eq!(paths(&working_tree(&project)), expected);
    assert_eq!(paths(&read(&project, "", |sources| sources.folder(project.path(""))).unwrap()), expected);
}

#[test]
fn an_edit_is_seen_when_git_would_overlook_it() {
    let project = Project::new();
    let files = ["same-size-and-time", "assumed", "skipped"];
    files.iter().for_each(|file| _ = project.write(file, "old"));
    project.commit();
    project.git(&["config", "core.trustCtime", "false"]);
    project.git(&["update-index", "--assume-unchanged", "assumed"]);
    project.git(&["update-index", "--skip-worktree", "skipped"]);
    let folder = || read(&project, "", |sources| sources.folder(project.path(""))).unwrap();
    assert_clean(&project);
    assert_eq!(folder().tree, head(&project).tree);

    for file in files {
        let before = fs::metadata(project.path(file)).unwrap().modified().unwrap();
        project.write(file, "new");
        File::open(project.path(file)).unwrap().set_modified(before).unwrap();
        assert_holds(&working_tree(&project), file, "new");
        assert_holds(&folder(), file, "new");
    }
}

#[test]
fn no_setting_or_attribute_changes_a_digest() {
    let origin = Project::new();
    origin.write("plain", "a\n").write("windows", "a\r\n").write("crlf", "a\n").write("id", "$Id$\n");
    origin.write("upper", "a\n").write("hidden", "a\n").write("subst", "$Format:%H$\n").write("run", "a\n");
    make_executable(&origin, "run");
    symlink("plain", origin.path("link")).unwrap();
    let attributes = "crlf eol=crlf\nid ident\nupper filter=case\nhidden export-ignore\nsubst export-subst\n";
    origin.write(".gitattributes", attributes).commit();

    let settings = [
        "core.autocrlf=true",
        "core.symlinks=false",
        "core.splitIndex=true",
        "filter.case.smudge=tr a A",
        "filter.case.clean=tr A a",
    ];
    let project = clone(&origin, &settings.map(|setting| ["-c", setting]).concat());
    project.git(&["config", "core.fileMode", "false"]);
    make_executable(&project, "plain");
    assert_eq!(
        [project.read("plain"), project.read("upper"), project.read("link")],
        ["a\r\n", "A\r\n", "plain"]
    );
    assert_clean(&project);

    let source = working_tree(&project);
    assert_eq!(source.tree, working_tree(&origin).tree);
    assert_holds(&source, "hidden", "a\n");
    assert_holds(&source, "subst", "$Format:%H$\n");
    assert_holds(&source, "windows", "a\r\n");
    project.write("upper", "B\r\n");
    assert_holds(&working_tree(&project), "upper", "B\r\n");
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    let project = Project::new();
    project.write("here/a", "a").write("away/b", "b").commit();
    project.git(&["sparse-checkout", "set", "--sparse-index", "here"]);
    assert!(!project.path("away").exists());
    assert_clean(&project);
    project.write("here/a", "edited");
    assert_eq!(paths(&working_tree(&project)), ["away/b", "here/a"]);
}

#[test]
fn the_repository_is_left_as_it_was() {
    let project = Project::new();
    project.write("a", "one").write("b", "one").commit();
    project.git(&["config", "core.splitIndex", "true"]);
    project.write("a", "staged").git(&["add", "a"]);
    project.write("a", "edited").write("b", "one").write("new", "");
    // Git itself renews the time of a shared index whenever it reads one.
    let listing = [".", "-name", "sharedindex.*", "-print", "-o", "-printf", "%p %s %T@ %m\n"];
    let everything = || succeed(project.command("find").args(listing));
    let before = everything();
    assert_holds(&working_tree(&project), "a", "edited");
    assert_holds(&read(&project, "", |sources| sources.reference(None, None)).unwrap(), "a", "one");
    assert_eq!(everything(), before);
}

#[test]
fn a_linked_worktree_is_a_checkout_like_any_other() {
    let project = Project::new();
    project.write("a", "one").commit();
    project.git(&["worktree", "add", "-q", "-b", "topic", "../topic"]);
    project.write("../topic/a", "two");
    assert_holds(&read(&project, "../topic", |sources| sources.working_tree()).unwrap(), "a", "two");
    assert_holds(&read(&project, "../topic", |sources| sources.reference(None, None)).unwrap(), "a", "one");
}

#[test]
fn a_project_in_a_subfolder_is_its_own_root() {
    let project = Project::new();
    project.write("README", "").commit();
    project.write("apps/[web]/index.html", "page").write("apps/w/other", "").write("shared/a.css", "old");
    symlink("../../shared", project.path("apps/[web]/shared")).unwrap();
    project.commit();
    let working = || read(&project, "apps/[web]", |sources| sources.working_tree()).unwrap();
    project.write("apps/w/other", "edited");
    assert_eq!(paths(&working()), ["index.html", "shared/a.css"]);
    assert!(working().committed);

    project.write("shared/a.css", "new");
    assert_holds(&working(), "shared/a.css", "new");
    let error = read(&project, "apps/[web]", |sources| sources.commit("HEAD~")).unwrap_err();
    assert!(error.to_string().contains("has no folder apps/[web]"), "{error}");
}

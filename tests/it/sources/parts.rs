//! Submodules and Git LFS.

use super::{assert_clean, assert_holds, clone, follow_advice, head, paths, read, working_tree};
use crate::support::Project;

fn with_submodule(theme: &Project) -> Project {
    let project = Project::new();
    project.commit();
    let url = theme.path("").display().to_string();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "themes/one"]);
    project.commit();
    project
}

#[test]
fn each_side_has_its_own_state_of_a_submodule() {
    let theme = Project::new();
    theme.write("a.css", "old").commit();
    let project = with_submodule(&theme);
    assert_eq!(paths(&head(&project)), [".gitmodules", "themes/one/a.css"]);
    assert_clean(&project);

    project.write("themes/one/a.css", "new").write("themes/one/b.css", "");
    assert_holds(&working_tree(&project), "themes/one/a.css", "new");
    assert_holds(&working_tree(&project), "themes/one/b.css", "");
    assert_holds(&head(&project), "themes/one/a.css", "old");

    project.git(&["rm", "-qf", "themes/one"]);
    assert_eq!(paths(&working_tree(&project)), [".gitmodules"]);
    assert_holds(&head(&project), "themes/one/a.css", "old");
}

#[test]
fn a_submodule_that_was_not_fetched_is_refused_with_the_cure() {
    let theme = Project::new();
    theme.write("a.css", "old").commit();
    let origin = with_submodule(&theme);
    let project = clone(&origin, &[]);
    assert!(read(&project, "", |sources| sources.commit("HEAD")).is_err());
    let error = read(&project, "", |sources| sources.working_tree()).unwrap_err();
    assert!(error.to_string().contains("submodule themes/one"), "{error}");
    follow_advice(&project, &error);
    assert_clean(&project);
}

fn with_lfs() -> Project {
    let project = Project::new();
    project.commit().git(&["lfs", "install", "--local"]);
    project.git(&["lfs", "track", "*.png"]);
    project.write("logo.png", "first").commit().write("logo.png", "second").commit();
    project
}

#[test]
fn lfs_files_have_their_content() {
    let project = with_lfs();
    assert!(project.git(&["show", "HEAD:logo.png"]).starts_with("version "));
    assert_holds(&read(&project, "", |sources| sources.commit("HEAD~")).unwrap(), "logo.png", "first");
    assert_holds(&head(&project), "logo.png", "second");
    assert_clean(&project);
    project.write("logo.png", "third");
    assert_holds(&working_tree(&project), "logo.png", "third");
}

#[test]
fn an_lfs_file_that_was_not_fetched_is_refused_with_the_cure() {
    let origin = with_lfs();
    let project = clone(&origin, &["-c", "lfs.fetchExclude=*"]);
    project.git(&["config", "--unset", "lfs.fetchExclude"]);
    assert!(read(&project, "", |sources| sources.working_tree()).is_err());
    let error = read(&project, "", |sources| sources.commit("HEAD~")).unwrap_err();
    assert!(error.to_string().contains("logo.png is in Git LFS"), "{error}");
    follow_advice(&project, &error);
    assert_holds(&read(&project, "", |sources| sources.commit("HEAD~")).unwrap(), "logo.png", "first");
}

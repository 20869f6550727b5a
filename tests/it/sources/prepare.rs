//! `prepare` runs again for what it depends on and for nothing else, and parity's own files rerun no stage.

use std::fs;

use crate::support::{BINARY, Project, Run};

const RAN: &str = "running the candidate's `prepare`";

fn config(prepare: &str, command: &str) -> String {
    format!(
        "[build]\nprepare = '''{prepare}'''\ncommand = '''{command}'''\noutput = 'site'\n\
         [profiles.small]\nviewport = [200, 100]\n"
    )
}

fn project(config: &str) -> Project {
    let project = Project::new();
    project.write("parity.toml", config).write("site/index.html", "<h1>One</h1>").write("src/app.js", "1");
    project.write("deps/list.txt", "left-pad").write("deps/deep/patch", "+").commit();
    project
}

fn explain(project: &Project) -> Run {
    project.parity(&["--explain"]).exits(0)
}

#[track_caller]
fn assert_only_builds(run: &Run) {
    assert!(!run.output.contains("`prepare`"), "{}", run.output);
    assert_eq!(run.report["work"]["builds_run"], 1, "{}", run.output);
}

#[test]
fn prepare_runs_again_for_whatever_it_could_have_noticed() {
    let project = project("");
    std::os::unix::fs::symlink("deps/list.txt", project.path("link")).unwrap();
    project.write("deps/shell", "#!/bin/sh\n");
    crate::support::succeed(project.command("chmod").args(["+x", "deps/shell"]));
    let interpreted = "echo '#!deps/shell' > /tmp/tool; chmod +x /tmp/tool; /tmp/tool";
    let in_a_thread =
        "python3 -Ic 'import os, threading as t; t.Thread(target=os.stat, args=[\"deps/list.txt\"]).start()'";
    for (prepare, path, why) in [
        ("cat deps/list.txt", "deps/list.txt", "deps/list.txt changed"),
        ("stat -c %s deps/list.txt", "deps/list.txt", "deps/list.txt changed"),
        ("[ ! -e .npmrc ] || true", ".npmrc", ".npmrc was added"),
        ("cat new/deep/file || true", "new/deep/file", "new was added"),
        ("echo deps/*", "deps/more.txt", "deps/more.txt was added"),
        ("find deps -name none", "deps/deep/other", "deps/deep/other was added"),
        ("cat link", "deps/list.txt", "deps/list.txt changed"),
        ("ln -s $PWD/deps ~/far; cd /; cat ~/far/deep/../list.txt", "deps/list.txt", "deps/list.txt changed"),
        ("cd deps; cat /proc/self/cwd/list.txt", "deps/list.txt", "deps/list.txt changed"),
        ("mv deps moved", "deps/deep/patch", "deps/deep/patch changed"),
        ("ln deps/list.txt hard", "deps/list.txt", "deps/list.txt changed"),
        (interpreted, "deps/shell", "deps/shell changed"),
        (in_a_thread, "deps/list.txt", "deps/list.txt changed"),
    ] {
        project.write("parity.toml", config(prepare, "true")).commit();
        project.write("src/app.js", prepare).write("src/new.js", prepare);
        let run = explain(&project).says("running the reference's `prepare`");
        assert!(!run.output.contains(RAN), "{prepare}: {}", run.output);

        project.write(path, fs::read_to_string(project.path(path)).unwrap_or_default() + "#");
        explain(&project).says(&format!("{RAN}: {why}"));
    }
    fs::remove_file(project.path("deps/list.txt")).unwrap();
    explain(&project).says(&format!("{RAN}: deps/list.txt was removed"));
}

#[test]
fn a_restored_result_is_what_prepare_left_whatever_the_build_did_to_it() {
    let prepare = "mkdir -p made/empty made/locked ~/.tool; echo a > made/file; chmod 640 made/file
        ln made/file made/hard; ln -s ../src made/link; touch -d '2020-02-03 04:05:06.789' made/file
        chmod 555 made/locked; echo home > ~/.tool/state; echo tmp > /tmp/state
        echo patched >> deps/list.txt; rm -r deps/deep";
    let command = "set -x
        [ \"$(stat -c '%a %h %y' made/file)\" = '640 2 2020-02-03 04:05:06.789000000 +0000' ]
        [ made/file -ef made/hard ]; [ -d made/empty ]; [ $(stat -c %a made/locked) = 555 ]
        [ $(readlink made/link) = ../src ]; cmp made/link/app.js src/app.js; [ ! -e deps/deep ]
        [ \"$(cat made/file ~/.tool/state /tmp/state deps/list.txt | xargs)\" = 'a home tmp left-padpatched' ]
        cp src/app.js site/index.html; echo spoiled | tee made/file ~/.tool/state; rmdir made/empty";
    let project = project(&config(prepare, command));
    explain(&project).says("running the reference's `prepare`");
    for edit in ["2", "3"] {
        project.write("src/app.js", edit);
        assert_only_builds(&project.parity(&["--explain"]).exits(1));
    }
}

#[test]
fn what_cannot_be_reused_safely_runs_each_time() {
    let project = project(&config("echo $TOKEN > .npmrc", "true"));
    project.write("src/app.js", "2");
    let mut command = project.command(BINARY);
    command.arg("--explain").env("PARITY_CREDENTIALS", "TOKEN").env("TOKEN", "not-for-the-store");
    project.finish(&mut command).exits(0).says("it left a credential in a file").says(RAN);

    let remapping = "python3 -Ic 'import os; os.chroot(\"deps\")' || true";
    project.write("parity.toml", config(remapping, "true")).commit().write("src/app.js", "3");
    explain(&project).says("could not all be followed").says(RAN);
}

#[test]
fn parity_s_own_files_rerun_nothing_and_reach_no_command() {
    let hidden = "[ -z \"$(ls | grep -e parity -e more.toml)\" ]";
    let server = format!(
        "pages = ['/']\ninclude = ['more.toml']\n{}[seed]\ncommand = '''{hidden}'''\n\
         [serve]\ncommand = '''{hidden}; exec python3 -m http.server $PORT -b 127.0.0.1 -d site'''\n",
        config(hidden, hidden)
    );
    let project = Project::new();
    project.write("parity.toml", &server).write("more.toml", "").write("site/index.html", "One").commit();
    explain(&project);

    project.write("parity.toml", format!("{server}# A comment")).write("more.toml", "# Another");
    project.write("parity.accepted", "version 1\n").write("parity-pins.lock", "version = 1\n");
    let run = explain(&project);
    for count in ["builds_run", "seeds_run", "captures_run"] {
        assert_eq!(run.report["work"][count], 0, "{}", run.output);
    }

    let asking =
        config("true", "test -e parity.toml").replace("[build]", "[build]\ninputs = ['.', 'parity.toml']");
    project.write("parity.toml", format!("pages = ['/']\n{asking}"));
    explain(&project);
}

//! Toolchains in the user's home work, read-only, and are part of a build's key.

use std::{env, fs, os::unix::fs::symlink};

use super::{build, path_with, plant, site};
use crate::support::{Project, succeed};

fn building_with(command: &str) -> Project {
    site(&format!("[build]\ncommand = '''{command}'''\noutput = 'site'"))
}

#[test]
fn the_rust_and_python_that_run_these_tests_work_in_a_build() {
    let project = building_with("cargo --version && rustc --print sysroot && python3 -c 'import json'");
    let own =
        env::vars().filter(|(name, _)| ["PATH", "HOME"].contains(&&**name) || name.starts_with("RUSTUP_"));
    build(&project, |run| run.envs(own)).exits(0);
}

#[test]
fn a_virtual_environment_works_and_cannot_be_changed() {
    let project =
        building_with(r#"python -c 'import greeting' && ! touch "$(dirname "$(command -v python)")/x""#);
    let environment = project.beside("home/venv");
    succeed(project.command("python3").args(["-m", "venv", "--without-pip"]).arg(&environment));
    let library = fs::read_dir(environment.join("lib")).unwrap().next().unwrap().unwrap().path();
    let run = || build(&project, |run| run.env("PATH", path_with(&[&environment.join("bin")])));
    run().exits(2).says("No module named 'greeting'");
    fs::write(library.join("site-packages/greeting.py"), "").unwrap();
    run().exits(0);
}

#[test]
fn a_linked_program_brings_its_own_prefix_and_a_change_there_builds_again() {
    let project = building_with("greet");
    let script = "#!/bin/sh\n. \"$(dirname \"$(readlink -f \"$0\")\")/../lib/greet/main.sh\"\n";
    plant(&project, ".local/share/tools/greet/bin/greet", script);
    plant(&project, ".local/share/tools/greet/lib/greet/main.sh", "true");
    let bin = project.beside("home/.local/bin");
    fs::create_dir(&bin).unwrap();
    symlink("../share/tools/greet/bin/greet", bin.join("greet")).unwrap();
    let run = || build(&project, |run| run.env("PATH", path_with(&[&bin])));
    run().exits(0);
    plant(&project, ".local/share/tools/greet/lib/greet/main.sh", "echo upgraded; false");
    run().exits(2).says("upgraded");
}

#[test]
fn a_missing_tool_is_named_with_its_cure() {
    build(&building_with("no-such-bundler"), |run| run).exits(2).says("no-such-bundler").says("PATH");
}

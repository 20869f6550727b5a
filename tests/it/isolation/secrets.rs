//! Secrets planted in the user's home, checkout and environment.

use std::process::Command;

use super::{build, path_with, plant, site};
use crate::support::{BINARY, Project};

const PLANTED: [&str; 10] = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".cargo/credentials.toml",
    ".local/share/keyrings/login.keyring",
    ".nvm/versions/node/v22/etc/npmrc",
    ".pyenv/token",
    "work/.env",
    "work/.venv/pip.conf",
    "bin/.env",
    "lib/notes.txt",
];

const ON_PATH: [&str; 6] =
    [".cargo/bin", ".local/bin", ".nvm/versions/node/v22/bin", ".pyenv/shims", "work/.venv/bin", "bin"];

/// Fails, and says what it read, if it finds a secret. The brackets keep it from finding itself.
const SEARCH: &str = r#"
found=$({ env; grep -rs '' "$HOME" "$(cat where)"; } | grep 'PLANTE[D]')
[ -z "$found" ] || { echo "$found"; exit 1; }
"#;

fn project_among_secrets(config: &str) -> Project {
    let project = site(config);
    project.write("search.sh", SEARCH).write("where", project.beside("").to_str().unwrap());
    project.write(".gitignore", ".env").write(".env", "PLANTED in the checkout").commit();
    for file in PLANTED {
        plant(&project, file, "PLANTED");
    }
    plant(
        &project,
        ".npmrc",
        "registry=http://me:PLANTED@localhost/\n//localhost/:_authToken=PLANTED-token\n",
    );
    for folder in ON_PATH {
        plant(&project, &format!("{folder}/tool"), "#!/bin/sh\n");
    }
    project
}

fn as_the_user<'a>(project: &Project, command: &'a mut Command) -> &'a mut Command {
    let home = project.beside("home");
    let folders = ON_PATH.map(|folder| home.join(folder));
    let folders: Vec<_> = folders.iter().chain([&home]).map(|folder| folder.as_path()).collect();
    command
        .env("PATH", path_with(&folders))
        .env("NPM_TOKEN", "PLANTED-variable")
        .env("AWS_SECRET_ACCESS_KEY", "PLANTED")
        .env("https_proxy", "http://me:PLANTED@localhost:1")
}

#[test]
fn no_command_finds_the_users_secrets() {
    let project = project_among_secrets(
        r#"
        pages = ["/"]
        [build]
        prepare = "tool && sh search.sh"
        command = "tool && sh search.sh"
        output = "site"
        [serve]
        command = 'tool && sh search.sh && exec python3 -m http.server -b 127.0.0.1 -d "$PARITY_BUILD" "$PORT"'
        [seed]
        command = "tool && sh search.sh"
        "#,
    );
    project.finish(as_the_user(&project, &mut project.command(BINARY))).exits(0);

    let unconfined = build(&project, |run| as_the_user(&project, run).arg("--no-sandbox")).exits(2);
    for file in PLANTED.iter().chain(&["project/.env"]) {
        assert!(unconfined.output.contains(file), "the search misses {file}:\n{}", unconfined.output);
    }
}

#[test]
fn named_credentials_reach_prepare_and_nothing_after_it() {
    let project = project_among_secrets(
        r#"
        [build]
        prepare = 'echo "$NPM_TOKEN" | grep -q -e -variable && grep -q _authToken ~/.npmrc'
        command = "sh search.sh"
        output = "site"
        "#,
    );
    build(&project, |run| as_the_user(&project, run)).exits(2);
    build(&project, |run| as_the_user(&project, run).env("PARITY_CREDENTIALS", "NPM_TOKEN, ~/.npmrc"))
        .exits(0);
}

#[test]
fn a_failed_prepare_shows_no_credential() {
    let project =
        project_among_secrets("[build]\nprepare = 'env; tail -n 1 ~/.npmrc; false'\noutput = 'site'");
    let run =
        build(&project, |run| as_the_user(&project, run).env("PARITY_CREDENTIALS", "NPM_TOKEN,~/.npmrc"));
    let run = run.exits(2).says("NPM_TOKEN=[credential]").says("_authToken=[credential]");
    assert!(!format!("{}{}", run.output, run.report).contains("PLANTED"), "{}", run.output);
}

#[test]
fn a_credential_that_is_not_there_is_named() {
    let project = site("[build]\nprepare = 'true'\noutput = 'site'");
    for (name, cause) in
        [("NO_TOKEN", "is not set"), ("~/.none", "No such file"), ("/etc/hosts", "in your home")]
    {
        build(&project, |run| run.env("PARITY_CREDENTIALS", name)).exits(2).says(name).says(cause);
    }
}

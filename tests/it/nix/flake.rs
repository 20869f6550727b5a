//! The flake's library, used from another flake, and the scripts' answers to a stale lock.

use std::{fs, sync::LazyLock};

use super::{BOTH_SITES, PINNED, images, nix, pinned, two_sites};
use crate::support::{Project, Run, read_json, repository, succeed};

const FLAKE_FILES: [&str; 8] =
    ["flake.nix", "flake.lock", "nix", "Cargo.toml", "Cargo.lock", "build.rs", "src", "templates"];

/// Makes the project a flake with these outputs, in which `lib` is parity's and `offline` its package.
fn write_flake(project: &Project, outputs: &str) {
    LazyLock::force(&PINNED);
    for file in FLAKE_FILES {
        project.copy(&repository(file), &format!("../parity/{file}"));
    }
    let flake = format!(
        r#"{{
          inputs.parity.url = "path:{}";
          outputs = {{ parity, ... }}:
            let inherit (parity) lib; offline = parity.packages.x86_64-linux.parity-offline;
            in {{ packages.x86_64-linux = {{ {outputs} }}; }};
        }}"#,
        project.beside("parity").display()
    );
    project.write("flake.nix", flake);
}

/// Leaves the output at `result`, beside the project.
fn build(project: &Project, output: &str) -> Run {
    let mut command = nix(project, "nix");
    command.args(["build", "--print-build-logs", &format!("path:.#{output}"), "--out-link"]);
    project.finish(command.arg(project.beside("result")))
}

#[test]
fn a_flake_adds_a_toolchain_and_a_font_and_shares_nothing_with_the_plain_runtime() {
    let project = Project::new();
    project.copy(&repository("seeds/gauntlet/before/assets/late.ttf"), "fonts/added.ttf");
    write_flake(
        &project,
        r#"parity = lib.mkParityOffline {
          fonts = [ ./fonts ];
          toolchains = [ (offline.runCommand "greet" { } ''
            mkdir -p $out/bin && printf '#!/bin/sh\necho Hello\n' > $out/bin/greet && chmod +x $out/bin/greet
          '') ];
        };"#,
    );
    build(&project, "parity").exits(0);
    let command = "fc-list | grep added.ttf && greet > site/index.html";
    project
        .write("parity.toml", format!("[build]\ncommand = 'mkdir site && {command}'\noutput = 'site'"))
        .commit();
    let run = project.finish(&mut project.command(project.beside("result/bin/parity"))).exits(0);
    assert_eq!(run.report["runtime"]["pinned"], true);
    pinned(&project, &[]).exits(2).says("exited with code 1");
}

#[test]
fn shards_and_their_merge_are_derivations_that_draw_as_a_local_run_does() {
    let project = two_sites();
    project.write("before/same.html", "<h1>Same</h1>").write("after/same.html", "<h1>Same</h1>");
    write_flake(
        &project,
        "changed = lib.mkComparison { parity = offline; reference = ./before; candidate = ./after; shards = 2; };
         same = lib.mkComparison { parity = offline; reference = ./before; candidate = ./before; };",
    );
    build(&project, "changed.report").exits(0);
    let merged =
        Run { code: None, output: String::new(), report: read_json(&project.beside("result/report.json")) };
    let local = pinned(&project, &BOTH_SITES).exits(1);
    assert_eq!(merged.report["verdict"], "fail");
    assert_eq!(merged.digests(), local.digests());
    assert!(images(&project.beside("result")) == images(&project.path(".parity/report")));

    assert_ne!(build(&project, "changed").says("The report is /nix/store/").code, Some(0));
    build(&project, "same").exits(0);
}

#[test]
fn the_template_is_written_and_every_nix_file_parses() {
    let project = Project::new();
    write_flake(&project, "");
    fs::remove_file(project.path("flake.nix")).unwrap();
    let template = format!("path:{}", project.beside("parity").display());
    succeed(nix(&project, "nix").args(["flake", "init", "--template", &template]));
    assert!(project.read("flake.nix").contains("parity.lib.mkParity"));

    let files =
        walkdir::WalkDir::new(project.beside("parity")).into_iter().map(|file| file.unwrap().into_path());
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "nix"));
    succeed(nix(&project, "nix-instantiate").arg("--parse").args(files));
}

#[test]
fn a_pin_that_the_mirror_lacks_names_the_command_that_refreshes_the_lock() {
    let project = Project::new();
    for file in FLAKE_FILES.iter().chain(&["scripts"]) {
        project.copy(&repository(file), file);
    }
    let lock = project.read("nix/offline/lock.toml");
    let gone = format!(r#""gone" = {{ version = "0", groups = ["core"], sha256 = "{}" }}"#, "1".repeat(64));
    project.write("nix/offline/lock.toml", lock + &gone);
    LazyLock::force(&PINNED);
    let mut script = project.command(project.path("scripts/nix-offline"));
    project.finish(script.envs(std::env::vars())).exits(2).says("scripts/nix-offline-lock");
}

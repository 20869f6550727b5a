use std::fs;

use crate::support::{BINARY, Project, Run, repository};

fn builds(run: &Run) -> (u64, u64) {
    let count = |name: &str| run.report["work"][name].as_u64().unwrap();
    (count("builds_run"), count("builds_cached"))
}

fn project(build: &str) -> Project {
    let project = Project::new();
    project.write("parity.toml", format!("[build]\n{build}")).write("src/index.html", "<h1>One</h1>");
    project.write("notes.md", "").commit();
    project
}

#[test]
fn a_build_sees_only_its_inputs_and_runs_again_only_for_them() {
    let project = project(
        r#"prepare = "echo ready > prepared"
           command = "test -e prepared && test ! -e notes.md && test ! -e .git && cp -r src dist && pwd >> dist/index.html"
           output = "dist"
           inputs = ["src", "stiles"]"#,
    );
    let first = project.parity(&[]).exits(0).says(r#""stiles" in [build] inputs names no file"#);
    assert_eq!(builds(&first).0, 1);
    project.write("notes.md", "edited");
    assert_eq!(builds(&project.parity(&[]).exits(0)).0, 0);

    project.write("src/unused.txt", "");
    let run = project.parity(&["--explain"]).exits(0).says("source changed");
    assert_eq!(builds(&run), (1, 1), "the page shows the build's path, which must be the same on both sides");
    project.write("src/index.html", "<h1>Two</h1>");
    assert_eq!(builds(&project.parity(&[]).exits(1)), (1, 1));
    assert_eq!(
        project.git(&["status", "--porcelain"]),
        " M notes.md\n M src/index.html\n?? src/unused.txt\n"
    );
}

#[test]
fn a_link_from_the_output_into_the_source_is_served() {
    let project = project("command = 'mkdir dist && ln -s ../src/index.html dist/'\noutput = 'dist'");
    project.write("src/index.html", "<h1>Two</h1>");
    let run = project.parity(&[]).exits(1);
    assert_eq!(run.result("index.html", "pixels")["status"], "fail");
}

#[test]
fn a_build_that_goes_wrong_is_an_error_that_says_how() {
    for (build, cause) in [
        ("command = 'echo no such module; exit 7'", "no such module"),
        ("command = 'sleep 600 & sleep 600'\ntimeout = '1s'", "timed out after 1s"),
        ("command = 'true'\noutput = 'dist'", "it left no dist"),
        ("command = 'mkdir dist'\noutput = 'dist'", "it left dist empty"),
        ("command = 'ln -s /usr dist'\noutput = 'dist'", "it left no dist"),
        ("output = 'dist'", "its source has no dist"),
        ("nix = '.#app'", "names no flake.nix"),
    ] {
        project(build).parity(&[]).exits(2).says("the build of the").says(cause);
    }
}

#[test]
fn each_side_is_built_from_its_own_flake() {
    let project = project("nix = '.#app'");
    let flake = r#"{
      outputs = { self }: let
        system = "ARCH-linux";
        run = name: script: derivation {
          inherit name system;
          builder = "/bin/sh";
          PATH = "/usr/bin:/bin";
          args = [ "-ec" script ];
        };
        page = run "page" "cp ${self}/src/index.html $out";
      in { packages.${system}.app = run "app" "mkdir $out; ln -s ${page} $out/index.html"; };
    }"#;
    project.write("flake.nix", flake.replace("ARCH", std::env::consts::ARCH)).commit();
    let settings = fs::read_to_string(repository("nix/offline/nix.conf")).unwrap();
    let registry = repository("nix/offline/registry.json");
    let settings = format!("{settings}\nflake-registry = {}\nsandbox = false", registry.display());
    let run = || project.finish(project.command(BINARY).env("NIX_CONFIG", &settings));

    project.write("src/index.html", "<h1>Two</h1>");
    let first = run().exits(1);
    assert_eq!(first.result("index.html", "pixels")["status"], "fail");
    assert_eq!((builds(&first), builds(&run().exits(1))), ((2, 0), (0, 2)));
    project.replace("flake.nix", "mkdir $out", "echo broken; exit 1");
    run().exits(2).says("broken");
}

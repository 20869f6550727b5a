//! The runtime that Nix pins, from the offline source. The first use builds it, which takes minutes.

mod any_host;
mod flake;

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use serde_json::{Value, json};

use crate::{
    demo, gauntlet, isolation,
    support::{Project, Run, read_json, repository, succeed},
};

/// The `parity` command of `.#parity-offline`.
static PINNED: LazyLock<String> = LazyLock::new(|| build_offline(&[]));

fn build_offline(options: &[&str]) -> String {
    let package = succeed(Command::new(repository("scripts/nix-offline-build")).args(options));
    format!("{}/bin/parity", package.trim())
}

/// One of Nix's own commands, set up as the scripts set it up.
fn nix(project: &Project, program: &str) -> Command {
    let settings = fs::read_to_string(repository("nix/offline/nix.conf")).unwrap();
    let registry = repository("nix/offline/registry.json");
    let mut command = project.command(program);
    command.env("NIX_CONFIG", format!("{settings}flake-registry = {}", registry.display()));
    command
}

/// Adds a path beside the project to the Nix store.
fn add_to_store(project: &Project, path: &str) -> String {
    succeed(nix(project, "nix-store").arg("--add").arg(project.beside(path))).trim().to_owned()
}

/// The word that follows this text in the pinned `parity`, which is a script.
fn in_wrapper(text: &str) -> String {
    let wrapper = fs::read_to_string(&*PINNED).unwrap();
    wrapper.split_once(text).unwrap().1.split_whitespace().next().unwrap().to_owned()
}

fn pinned_manifest() -> Value {
    read_json(Path::new(&in_wrapper("PARITY_RUNTIME=")))
}

/// Sites `before` and `after`, whose page of blurs, blends and text differs by one pixel of margin.
fn two_sites() -> Project {
    let project = Project::new();
    let page = include_str!("effects.html");
    project
        .write("before/index.html", page)
        .write("after/index.html", page.replace("margin: 8px", "margin: 9px"));
    project
}

const BOTH_SITES: [&str; 4] = ["--base-build", "before", "--candidate-build", "after"];

/// The bytes of every PNG under a folder.
fn images(folder: &Path) -> BTreeSet<Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let is_png = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "png");
    files.filter(is_png).map(|file| fs::read(file).unwrap()).collect()
}

fn pinned(project: &Project, args: &[&str]) -> Run {
    project.finish(project.command(&*PINNED).args(args))
}

#[test]
fn the_script_runs_the_demo_in_the_callers_folder_and_says_pinned() {
    LazyLock::force(&PINNED);
    let project = demo::project();
    project.replace("seeds/inbox/web/styles/thread.css", "gap: 10px", "gap: 11px");
    let mut script = project.command(repository("scripts/nix-offline"));
    let run =
        project.finish(script.env("PATH", std::env::var("PATH").unwrap()).args(["--profile", "desktop"]));
    let run = run.exits(1);
    assert_eq!(run.report["runtime"]["pinned"], true);
    assert_eq!(run.with_status("fail"), ["thread/desktop/landing/pixels", "thread/desktop/unfolded/pixels"]);
    assert_eq!(run.with_status("pass").len(), run.results().len() - 2);
}

#[test]
fn the_gauntlets_pages_that_need_fonts_codecs_or_graphics_are_right() {
    let needs = [
        "backdrop-blur",
        "emoji-and-scripts",
        "font-fallback",
        "gif-loop",
        "late-font",
        "video-autoplay",
        "webgl",
    ];
    let mut cases = gauntlet::cases();
    cases.retain(|(page, _)| needs.contains(&page.trim_end_matches(".html")));
    assert_eq!(cases.len(), needs.len());
    gauntlet::assert_right(&*PINNED, &cases);
}

#[test]
fn a_build_has_nothing_of_the_hosts() {
    let project = Project::new();
    project
        .write("parity.toml", "[build]\ncommand = 'sh look.sh | cat; true'\noutput = 'site'")
        .write("site/index.html", "Hi");
    project.write(
        "look.sh",
        r#"echo "seen: $PATH $HOME $LANG $(date +%Z) $(umask) $(id -un) $(ls /usr/local /opt 2>/dev/null | wc -l)."
        node --version"#,
    );
    let mut command = project.commit().command(&*PINNED);
    command.env("PATH", std::env::var("PATH").unwrap()).env("TZ", "Asia/Tokyo").env("LANG", "tr_TR.UTF-8");
    let run =
        project.finish(&mut command).exits(2).says("seen: /usr/bin /parity/home C.UTF-8 UTC 0022 parity 0.");
    run.says("node: not found").says("`toolchains`");
}

#[test]
fn the_pinned_python_sleeps_under_a_frozen_clock() {
    let project = Project::new();
    let script = "import time; time.sleep(0.01); print('woke at', time.time())";
    project.write("app.py", script);
    project.write("parity.toml", "pages = ['/']\n[serve]\nfreeze_clock = true\ncommand = 'python3 app.py'");
    pinned(project.commit(), &[]).exits(2).says("woke at 1750075200.0");
}

/// A runtime from nixpkgs has this shape: every program is in the store, and there is no `/usr`.
#[test]
fn a_runtime_with_no_system_tree_runs_scripts_and_a_manifest_outside_the_store_is_refused() {
    let project = Project::new();
    let shell = PathBuf::from(in_wrapper("#!"));
    fs::create_dir(project.beside("bin")).unwrap();
    for program in ["chmod", "env", "ls", "sh"] {
        symlink(&shell, project.beside("bin").join(program)).unwrap();
    }
    let mut manifest = pinned_manifest();
    // Debian's bash starts from the store only through its own loader.
    let root = manifest["root"].take().as_str().unwrap().to_owned();
    let libraries = format!("{root}/usr/lib/x86_64-linux-gnu");
    let bash = format!("{libraries}/ld-linux-x86-64.so.2 --library-path {libraries} {root}/bin/bash");
    fs::write(project.beside("bash"), format!("#!{}\nexec {bash} \"$@\"", shell.display())).unwrap();
    fs::set_permissions(project.beside("bash"), fs::Permissions::from_mode(0o755)).unwrap();
    manifest["tools"]["shell"] = json!(add_to_store(&project, "bash"));
    manifest["path"] = json!([add_to_store(&project, "bin")]);
    manifest["links"] = json!({ "/lib64/ld-linux-x86-64.so.2": format!("{libraries}/ld-linux-x86-64.so.2") });
    fs::write(project.beside("runtime.json"), manifest.to_string()).unwrap();
    project.write("parity.toml", "[build]\ncommand = 'chmod +x look && ./look'");
    // Debian's `echo` stands for a prebuilt program, which names the usual loader.
    let prebuilt = format!("LD_LIBRARY_PATH={libraries} {root}/bin/echo");
    project.write(
        "look",
        format!("#!/usr/bin/env sh\n/bin/sh -c '{prebuilt} seen: $(ls /bin /usr /usr/bin)'; false"),
    );
    project.commit();

    let run = |manifest: &OsStr| {
        project.finish(project.command(in_wrapper("exec ")).env("PARITY_RUNTIME", manifest)).exits(2)
    };
    run(add_to_store(&project, "runtime.json").as_ref()).says("seen: /bin: bash sh /usr: bin /usr/bin: env");
    run(project.beside("runtime.json").as_ref()).says("nothing pins");
}

#[test]
fn firefox_and_webkit_are_there_only_when_asked_for() {
    let project = two_sites();
    let profile = |engine| format!("[profiles.{engine}]\nengine = '{engine}'\nviewport = [480, 320]\n");
    project.write("parity.toml", ["firefox", "webkit"].map(profile).concat());
    pinned(&project, &BOTH_SITES).exits(2).says("`engines`");

    let run = project.finish(project.command(build_offline(&["--all-engines"])).args(BOTH_SITES)).exits(1);
    let pixels: Vec<_> =
        run.with_status("fail").into_iter().filter(|name| name.ends_with("pixels")).collect();
    assert_eq!(pixels, ["index.html/firefox/page/pixels", "index.html/webkit/page/pixels"]);
}

#[test]
fn exec_gives_playwright_the_pinned_browser() {
    let lock: toml::Table = fs::read_to_string(repository("nix/offline/lock.toml")).unwrap().parse().unwrap();
    let version = lock["debian"]["chromium-headless-shell"]["version"].as_str().unwrap();
    let upstream = version.split('-').next().unwrap();
    isolation::exec::run_playwright(&Project::new(), &PINNED).exits(0).says(&format!("drawn by {upstream}"));
}

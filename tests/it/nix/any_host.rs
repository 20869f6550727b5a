//! The same digests and PNG bytes whatever the host, and no sharing between hosts that differ.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::Path,
    process::Command,
    sync::LazyLock,
};

use serde_json::Value;

use super::{BOTH_SITES, PINNED, images, nix, two_sites};
use crate::{
    isolation::without_user_namespaces,
    support::{BINARY, Project, read_json, succeed},
};

const NOBODY: u32 = 65534;

struct Drawn {
    fingerprint: Value,
    digests: Vec<String>,
    images: BTreeSet<Vec<u8>>,
}

impl Drawn {
    fn by(project: &Project, command: &mut Command) -> Self {
        let run = project.finish(command.args(BOTH_SITES)).exits(1);
        let images = images(&project.path(".parity/report"));
        assert_eq!(images.len(), 3, "both sides and their difference");
        Self { fingerprint: run.report["runtime"]["fingerprint"].clone(), digests: run.digests(), images }
    }

    #[track_caller]
    fn assert_same_as(&self, other: &Self) {
        assert_eq!(self.digests, other.digests);
        assert!(self.images == other.images, "the PNG files differ");
    }
}

static PLAIN: LazyLock<Drawn> = LazyLock::new(|| {
    let project = two_sites();
    Drawn::by(&project, project.command(&*PINNED).args(["--jobs", "2"]))
});

#[test]
fn other_fonts_locale_zone_umask_user_and_path_change_nothing() {
    let project = two_sites();
    let config = project.beside("fonts.conf");
    fs::write(&config, "<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir></fontconfig>").unwrap();
    let mut host = project.command("bwrap");
    host.args([
        "--dev-bind",
        "/",
        "/",
        "--tmpfs",
        "/usr/share/fonts",
        "--tmpfs",
        "/etc/fonts",
        "--tmpfs",
        "/home",
    ]);
    host.arg("--bind").arg(project.path("")).args(["/home/ünï code", "--chdir", "/home/ünï code"]);
    host.args(["--unshare-user", "--uid", "4242", "sh", "-c", "umask 077; exec \"$0\" \"$@\"", &PINNED]);
    host.env("LC_ALL", "tr_TR.UTF-8").env("LANGUAGE", "ja").env("TZ", "Pacific/Chatham");
    host.env("FONTCONFIG_FILE", config).env("FREETYPE_PROPERTIES", "truetype:interpreter-version=35");
    if rustix::process::geteuid().is_root() {
        succeed(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(project.beside("")));
        host.uid(NOBODY).gid(NOBODY);
    }
    let elsewhere = Drawn::by(&project, &mut host);
    elsewhere.assert_same_as(&PLAIN);
    assert_eq!(elsewhere.fingerprint, PLAIN.fingerprint);
}

#[test]
fn one_worker_draws_as_two_do() {
    let project = two_sites();
    Drawn::by(&project, project.command(&*PINNED).args(["--jobs", "1"])).assert_same_as(&PLAIN);
}

/// The offline source needs user namespaces itself, so this uses the host's runtime.
#[test]
fn no_sandbox_draws_as_the_sandbox_does_where_user_namespaces_are_denied() {
    let (confined, unconfined) = (two_sites(), two_sites());
    let expected = Drawn::by(&confined, &mut confined.command(BINARY));
    Drawn::by(&unconfined, without_user_namespaces(&unconfined).arg("--no-sandbox"))
        .assert_same_as(&expected);
    assert_eq!(read_json(&unconfined.path(".parity/report/report.json"))["runtime"]["sandboxed"], false);
}

/// The pinned runtime, but with a script for Chromium. It finds the real one in `$real`, and
/// whatever was put in the folder `browser` beside the project in `$here`.
fn with_browser_script(project: &Project, script: &str) -> impl Fn(&Project) -> Command + use<> {
    let add = |path: &Path| succeed(nix(project, "nix-store").arg("--add").arg(path)).trim().to_owned();
    let wrapper = fs::read_to_string(&*PINNED).unwrap();
    let after =
        |start: &str| wrapper.split_once(start).unwrap().1.split_whitespace().next().unwrap().to_owned();
    let mut manifest = read_json(Path::new(&after("PARITY_RUNTIME=")));

    let start = project.beside("browser/start");
    fs::create_dir_all(project.beside("browser")).unwrap();
    fs::write(&start, format!("#!/bin/sh\nreal={} here=${{0%/*}}\n{script}", manifest["tools"]["chromium"]))
        .unwrap();
    fs::set_permissions(&start, fs::Permissions::from_mode(0o755)).unwrap();
    manifest["tools"]["chromium"] = format!("{}/start", add(&project.beside("browser"))).into();
    fs::write(project.beside("runtime.json"), manifest.to_string()).unwrap();

    let (program, manifest) = (after("exec "), add(&project.beside("runtime.json")));
    move |project| {
        let mut command = project.command(&program);
        command.env("PARITY_RUNTIME", &manifest);
        command
    }
}

#[test]
fn an_emulated_processor_without_avx_draws_the_same() {
    let project = two_sites();
    project.copy(&which::which("qemu-x86_64-static").unwrap(), "../browser/qemu");
    let parity = with_browser_script(
        &project,
        r#"case $* in
        *--type=renderer* | *--type=gpu-process*) exec "$here/qemu" -cpu Nehalem "$real" "$@" ;;
        *--type=*) exec "$real" "$@" ;;
        *) exec "$real" --no-sandbox --no-zygote --browser-subprocess-path="$0" "$@" ;;
        esac"#,
    );
    project.write("parity.toml", "[timing]\ntimeout = '5m'");
    Drawn::by(&project, &mut parity(&project)).assert_same_as(&PLAIN);
}

#[test]
fn hosts_that_draw_the_probe_differently_share_no_captures() {
    let publisher = two_sites();
    publisher.write("parity.toml", "[build]\noutput = 'before'").commit();
    // One runtime, which draws in other colours on a host that differs only in a limit that no key holds.
    let parity = with_browser_script(
        &publisher,
        r#"[ "$(ulimit -t)" = 86400 ] && set -- "$@" --force-color-profile=generic-rgb; exec "$real" "$@""#,
    );
    let keys: Value = serde_json::from_str(&succeed(parity(&publisher).args(["cache", "keygen"]))).unwrap();
    let remote = format!("file://{}", publisher.beside("remote").display());
    let host = |cache: &str| {
        let mut command = parity(&publisher);
        command.env("XDG_CACHE_HOME", publisher.beside(cache)).env("PARITY_REMOTE", &remote);
        command.env("PARITY_TRUSTED_KEYS", keys["public"].as_str().unwrap());
        command
    };
    let first = publisher.finish(&mut host("first")).exits(0).report;
    succeed(
        host("first").args(["cache", "push"]).env("PARITY_SIGNING_KEY", keys["secret"].as_str().unwrap()),
    );

    let alike = publisher.finish(&mut host("alike")).exits(0).report;
    assert_eq!(alike["runtime"]["fingerprint"], first["runtime"]["fingerprint"]);
    assert_eq!(alike["work"]["captures_run"], 0);

    let other = host("other");
    let mut limited = publisher.command("prlimit");
    limited.arg("--cpu=86400").arg(other.get_program());
    limited.envs(other.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let unlike = publisher.finish(&mut limited).exits(0).report;
    assert_ne!(unlike["runtime"]["fingerprint"], first["runtime"]["fingerprint"]);
    assert_eq!(unlike["work"]["captures_run"], first["work"]["captures_run"]);
}

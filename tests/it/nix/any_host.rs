//! The same digests and PNG bytes whatever the host, and no sharing between hosts that differ.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
    sync::LazyLock,
};

use serde_json::Value;

use super::{BOTH_SITES, PINNED, add_to_store, images, in_wrapper, pinned_manifest, two_sites};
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

/// The pinned runtime, with a script that starts its Chromium in another way on "another host".
/// That host differs only in a resource limit, which no key holds.
struct TwoHosts {
    program: String,
    manifest: String,
}

impl TwoHosts {
    /// The script finds Chromium in `$real`, and the files of `browser/`, beside the project, in `$here`.
    fn new(project: &Project, script: &str) -> Self {
        let start = project.beside("browser/start");
        let mut manifest = pinned_manifest();
        let real = &manifest["tools"]["chromium"];
        let usual = format!(r#"real={real} here=${{0%/*}}; [ "$(ulimit -t)" = 86400 ] || exec "$real" "$@""#);
        fs::create_dir_all(project.beside("browser")).unwrap();
        fs::write(&start, format!("#!/bin/sh\n{usual}\n{script}")).unwrap();
        fs::set_permissions(&start, fs::Permissions::from_mode(0o755)).unwrap();
        manifest["tools"]["chromium"] = format!("{}/start", add_to_store(project, "browser")).into();
        fs::write(project.beside("runtime.json"), manifest.to_string()).unwrap();
        Self { program: in_wrapper("exec "), manifest: add_to_store(project, "runtime.json") }
    }

    fn usual(&self, project: &Project) -> Command {
        let mut command = project.command(&self.program);
        command.env("PARITY_RUNTIME", &self.manifest);
        command
    }

    fn other(&self, project: &Project) -> Command {
        let mut command = project.command("prlimit");
        command.args(["--cpu=86400", &self.program]).env("PARITY_RUNTIME", &self.manifest);
        command
    }
}

#[test]
fn an_emulated_processor_without_avx_draws_the_same() {
    let project = two_sites();
    project.copy(&which::which("qemu-x86_64-static").unwrap(), "../browser/qemu");
    // An emulated renderer takes 9 GB. A browser's first only holds the clipboard, so it runs as it is.
    let hosts = TwoHosts::new(
        &project,
        r#"case $* in
        *--type=renderer*) [ -e "/tmp/first.$PPID" ] || { : >"/tmp/first.$PPID"; exec "$real" "$@"; } ;;
        esac
        case $* in
        *--type=renderer* | *--type=gpu-process*) exec "$here/qemu" -cpu Nehalem "$real" "$@" ;;
        *--type=*) exec "$real" "$@" ;;
        *) exec "$real" --no-sandbox --no-zygote --browser-subprocess-path="$0" "$@" ;;
        esac"#,
    );
    // Emulation is too slow for the probe's time limit, so this run probes first.
    project.write("parity.toml", "[timing]\ntimeout = '10m'");
    let draw = |mut host: Command, site| {
        project.finish(host.args(["--base-build", site, "--candidate-build", site])).exits(0)
    };
    draw(hosts.usual(&project), "after");
    let emulated = draw(hosts.other(&project), "before");
    assert_eq!(emulated.report["work"]["captures_run"], 1);
    let emulated_images = images(&project.path(".parity/report"));
    assert!(!emulated_images.is_empty() && emulated_images.is_subset(&PLAIN.images), "the PNG files differ");
}

#[test]
fn hosts_that_draw_the_probe_differently_share_no_captures() {
    let project = two_sites();
    project.write("parity.toml", "[build]\noutput = 'before'").commit();
    let hosts = TwoHosts::new(&project, r#"exec "$real" "$@" --force-color-profile=generic-rgb"#);
    let keys: Value =
        serde_json::from_str(&succeed(hosts.usual(&project).args(["cache", "keygen"]))).unwrap();
    let run = |command: &mut Command, cache: &str| {
        command.env("XDG_CACHE_HOME", project.beside(cache));
        command.env("PARITY_REMOTE", format!("file://{}", project.beside("remote").display()));
        project.finish(command.env("PARITY_TRUSTED_KEYS", keys["public"].as_str().unwrap())).exits(0).report
    };
    let first = run(&mut hosts.usual(&project), "first");
    let secret = keys["secret"].as_str().unwrap();
    run(hosts.usual(&project).args(["cache", "push"]).env("PARITY_SIGNING_KEY", secret), "first");

    let alike = run(&mut hosts.usual(&project), "alike");
    assert_eq!(alike["runtime"]["fingerprint"], first["runtime"]["fingerprint"]);
    assert_eq!(alike["work"]["captures_run"], 0);

    let unlike = run(&mut hosts.other(&project), "unlike");
    assert_ne!(unlike["runtime"]["fingerprint"], first["runtime"]["fingerprint"]);
    assert_eq!(unlike["work"]["captures_run"], first["work"]["captures_run"]);
}

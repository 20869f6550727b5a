//! Which browser and which core a capture gets. Neither changes a result.

use std::{collections::BTreeMap, fs, process::Stdio, thread, time::Duration};

use rustix::thread::{CpuSet, sched_getaffinity};

use super::{FOLDERS, compare, page, twins};
use crate::support::BINARY;

const OLD_COLOUR: &str = "#123456";

#[test]
fn two_static_builds_share_a_browser_and_nothing_that_it_loaded() {
    let picture = format!(
        "<svg xmlns='http://www.w3.org/2000/svg'><rect width='50' height='50' fill='{OLD_COLOUR}'/></svg>"
    );
    let changed = [
        ("a.css", &*format!("p {{ color: {OLD_COLOUR} }}")),
        ("b.svg", &picture),
        ("c.js", &format!("document.body.style.color = '{OLD_COLOUR}'")),
    ];
    let pages = [
        ("a.html", &*page("<link rel=stylesheet href=a.css><p>Sheet")),
        ("b.html", &page("<img src=b.svg>")),
        ("c.html", &page("<p>Script<script src=c.js></script>")),
    ];
    for engine in ["chromium", "firefox", "webkit"] {
        let config = format!("[profiles.chosen]\nengine = '{engine}'\nviewport = [500, 300]");
        let project = twins(&config, &[changed, pages].concat());
        for (file, _) in changed {
            project.replace(&format!("new/{file}"), OLD_COLOUR, "#d00000");
        }
        let run = compare(&project, &["--profile", "chosen", "--jobs", "1", "-v"]).exits(1);
        for (scenario, _) in pages {
            assert_eq!(run.result(scenario, "pixels")["status"], "fail", "{scenario} in {engine}");
        }
        // Firefox's settings, and WebKit's window, are made for one profile, and the probe has another.
        let launches = run.output.matches("parity::worker: starting").count();
        assert!(launches <= 1 + usize::from(engine != "chromium"), "{launches} in {engine}");
    }
}

/// The cores that each browser process below this one may use, as the kernel lists them.
fn cores_of_browsers(ancestor: &str) -> BTreeMap<String, String> {
    let read = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let field =
            |name: &str| Some(status.lines().find_map(|line| line.strip_prefix(name))?.trim().to_owned());
        Some((field("Pid:")?, (field("PPid:")?, field("Name:")?, field("Cpus_allowed_list:")?)))
    };
    let all = BTreeMap::from_iter(fs::read_dir("/proc").unwrap().flatten().filter_map(read));
    let is_below = |id: &String| {
        std::iter::successors(Some(id), |id| Some(&all.get(*id)?.0)).any(|above| above == ancestor)
    };
    let browsers = all.iter().filter(|(id, (_, name, _))| name.starts_with("chromium") && is_below(id));
    browsers.map(|(id, (_, _, cores))| (id.clone(), cores.clone())).collect()
}

#[test]
fn jobs_that_fill_the_cores_have_one_each_and_the_last_gets_them_all() {
    let allowed = sched_getaffinity(None).unwrap();
    let two = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|core| allowed.is_set(*core)).take(2));
    let [one, other] = [two[0], two[1]].map(|core| core.to_string());
    let long = page(&"<p style='height: 900px'>A screen".repeat(60));
    let project = twins("", &[("a.html", &page("Short")), ("b.html", &long)]);
    let mut command = project.command("taskset");
    command.args(["-c", &format!("{one},{other}"), BINARY]).args(FOLDERS).args([
        "--no-explore",
        "--jobs",
        "2",
    ]);
    let mut parity = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (mut seated, mut was_released) = (BTreeMap::new(), false);
    while parity.try_wait().unwrap().is_none() {
        for (browser, cores) in cores_of_browsers(&parity.id().to_string()) {
            if cores == one || cores == other {
                seated.insert(browser, cores);
            } else {
                was_released |= seated.contains_key(&browser);
            }
        }
        thread::sleep(Duration::from_millis(20));
    }
    assert!(parity.wait().unwrap().success());
    assert!([one, other].iter().all(|core| seated.values().any(|seat| seat == core)), "{seated:?}");
    assert!(was_released);
}

//! Apps that others wrote, which `scripts/install tests` fetches: SB Admin 2 and Django's admin.

use std::path::PathBuf;

use crate::support::{Project, Run, repository};

fn fetched(name: &str) -> PathBuf {
    let folder = repository(".tools/apps").join(name);
    assert!(folder.is_dir(), "{} is missing: run scripts/install tests", folder.display());
    folder
}

fn compare_sb_admin(project: &Project, versions: [&str; 2], options: &[&str]) -> Run {
    let [base, candidate] = versions.map(|version| fetched(&format!("sb-admin-{version}")));
    let [base, candidate] = [&base, &candidate].map(|folder| folder.to_str().unwrap());
    project.parity(&[&["--base-build", base, "--candidate-build", candidate], options].concat())
}

#[test]
fn sb_admin_passes_against_itself_with_its_animated_charts() {
    let options = ["--no-cache", "--only", "charts.html", "--only", "index.html", "--only", "tables.html"];
    let run = compare_sb_admin(&Project::new(), ["4.1.4", "4.1.4"], &options).exits(0);
    assert_eq!((run.with_status("pass").len(), run.results().len()), (3 * 3, 3 * 3));
}

#[test]
fn a_release_of_sb_admin_gives_a_report_of_what_changed() {
    let project = Project::new();
    let run = compare_sb_admin(&project, ["4.1.3", "4.1.4"], &[]).exits(1);
    assert_eq!(run.with_status("pass").len() + run.with_status("fail").len(), 14 * 3);

    let failed = run.with_status("fail");
    assert_eq!(failed.iter().filter(|name| name.ends_with("/dom")).count(), 11);
    let failures_of = |page| failed.iter().filter(|name| name.starts_with(page)).collect::<Vec<_>>();
    assert!(failures_of("forgot-password.html").is_empty(), "{failed:?}");
    // Its markup is the same. The release's icon font draws one glyph a few pixels differently.
    assert_eq!(failures_of("login.html"), ["login.html/desktop/page/pixels"]);

    let changes = run.report["changes"].as_array().unwrap();
    let told =
        |words| changes.iter().filter(|change| change["summary"].as_str().unwrap().contains(words)).count();
    assert_eq!(
        [told("Website 2021"), told("fa-solid-900.woff2"), told("is now named")],
        [1, 1, 1],
        "{}",
        run.output
    );
    assert!(changes.len() <= 8, "{}", run.output);

    let diff = run.result("blank.html", "dom")["evidence"]["diff"].as_str().unwrap();
    assert!(diff.contains(r#"decorative image is now named "...""#), "{diff}");
    let views = run.result("index.html", "pixels")["evidence"]["views"].as_array().unwrap();
    let changed = views.iter().find(|view| view["differing_pixels"] != 0).expect("the footer's year changed");
    for side in ["reference", "candidate", "diff"] {
        image::open(project.path(".parity/report").join(changed[side]["path"].as_str().unwrap())).unwrap();
    }
}

#[test]
fn the_django_example_passes_against_itself_and_catches_one_word() {
    let project = Project::new();
    project.copy(&repository("docs/examples/django"), "").copy(&fetched("django-wheels"), "wheels");
    let offline = format!("--no-index\n--find-links wheels\n{}", project.read("requirements.txt"));
    project.write("requirements.txt", offline).commit();

    let same = project.parity(&["--no-cache"]).exits(0);
    assert_eq!(same.with_status("pass").len(), same.results().len());
    assert_eq!(same.result("add a group", "readback")["status"], "pass");
    assert!(same.report["rules"][0]["matches"].as_u64() > Some(0), "{}", same.report["rules"]);

    project.replace("templates/admin/index.html", "Staff accounts", "Crew accounts");
    let changed = project.parity(&["--only", "accounts"]).exits(1).says("Crew accounts");
    assert_eq!(changed.with_status("fail"), ["accounts/desktop/home/dom", "accounts/desktop/home/pixels"]);
}

//! Each way in which a workspace can differ from what the service captured.

use std::{os::unix::fs::symlink, path::Path};

use super::*;
use crate::comps::{BUTTON_SPEC, button, saved, write_image};

/// The audit fails for this change to a file, and passes again once it is undone.
#[track_caller]
fn assert_caught(service: &Service, file: &Path, change: impl FnOnce(), problem: &str) {
    let before = fs::read(file).unwrap();
    change();
    service.parity(&["audit"]).exits(1).says(problem);
    let _ = fs::remove_file(file);
    fs::write(file, before).unwrap();
    service.parity(&["audit"]).exits(0);
}

#[test]
fn edited_or_swapped_evidence_fails_the_audit() {
    let project = button();
    let service = Service::start(&project);
    service.parity(&["comp", "finish"]).exits(0);
    let append = |file: &Path| fs::File::options().append(true).open(file).unwrap().write_all(b" ").unwrap();
    for start in ["page-", "diff-", "receipt.json", "observations.json"] {
        let file = saved(&project, "button", start);
        assert_caught(&service, &file, || append(&file), "is not what the service made");
        assert_caught(&service, &file, || fs::remove_file(&file).unwrap(), "can't be read");
    }
    let finish = saved(&project, "button", "finished.json");
    assert_caught(&service, &finish, || append(&finish), "is no receipt of this service");

    let swap_for_link = |path: &Path| {
        fs::rename(path, project.path("same")).unwrap();
        symlink(project.path("same"), path).unwrap();
    };
    let receipt = saved(&project, "button", "receipt.json");
    assert_caught(&service, &receipt, || swap_for_link(&receipt), "symlink");

    let report = project.path(".parity/report/report.json");
    let reword = || fs::write(&report, fs::read_to_string(&report).unwrap().replace("1.1%", "100%")).unwrap();
    assert_caught(&service, &report, reword, "doesn't say what the service found");
    let shown = &read_json(&report)["results"][0]["evidence"]["views"][0]["candidate"]["path"];
    let shown = report.with_file_name(shown.as_str().unwrap());
    assert_caught(&service, &shown, || append(&shown), "is not what the service made");

    project.write(".parity/comps/button/better.png", "");
    service.parity(&["audit"]).exits(1).says("better.png was not made by the service");
    fs::remove_file(project.path("same")).unwrap();
    swap_for_link(&project.path(".parity/comps"));
    service.parity(&["audit"]).exits(1).says("symlink");
}

#[test]
fn a_changed_source_picture_or_spec_fails_the_audit() {
    let project = button();
    let service = Service::start(&project);
    service.parity(&["comp", "check"]).exits(0);
    let restyle = || _ = project.replace("button.css", "3.5px", "9px");
    assert_caught(
        &service,
        &project.path("button.css"),
        restyle,
        "button.css has changed since the last capture",
    );
    let repaint = || write_image(&project, "design/button.png", &image::RgbaImage::new(640, 400));
    assert_caught(
        &service,
        &project.path("design/button.png"),
        repaint,
        "design/button.png has changed since the service",
    );

    // Deleting the region that a page fails helps neither the check nor the audit.
    project.replace("button.css", "left: 20px", "left: 22px");
    project.write("parity.toml", BUTTON_SPEC.replace("regions", "# regions"));
    let run = service.parity(&["comp", "check"]).exits(1);
    assert_eq!(run.with_status("fail"), ["button/main/page (inputs)/comp", "button/main/save/comp"]);
    service.parity(&["audit"]).exits(1).says("parity.toml has changed since the service started");

    project.write("parity.toml", BUTTON_SPEC);
    service.parity(&["comp", "check"]).exits(1);
    service.parity(&["audit"]).exits(1).says("its last capture ended as `fail`");
}

#[test]
fn the_work_of_another_service_fails_the_audit() {
    let project = button();
    let (hosts, builders) = (Service::start(&project), Service::start(&project));
    builders.parity(&["comp", "check"]).exits(0);
    hosts.parity(&["audit"]).exits(1).says("this service never captured it");

    hosts.parity(&["comp", "check"]).exits(0);
    builders.parity(&["comp", "check"]).exits(0);
    hosts.parity(&["audit"]).exits(1).says("receipt.json is not what the service made");
}

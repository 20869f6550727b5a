//! The store keeps a long page's views packed, and reports still hold them as PNG files.

use std::fs;

use parity::compare::{Image, packed::MAGIC};

use super::{files_in, site, work};
use crate::support::{Project, read_json};

/// The candidate's views of `a.html` in a report.
fn views(project: &Project, out: &str) -> Vec<Image> {
    let report = read_json(&project.path(&format!("{out}/report.json")));
    assert!(!report["warnings"].to_string().contains("lacks"), "{}", report["warnings"]);
    let mut results = report["results"].as_array().unwrap().iter();
    let pixels =
        results.find(|result| result["scenario"] == "a.html" && result["layer"] == "pixels").unwrap();
    let image = |view: &serde_json::Value| {
        let file = fs::read(project.path(out).join(view["candidate"]["path"].as_str().unwrap())).unwrap();
        assert!(file.starts_with(b"\x89PNG"));
        Image::decode(&file).unwrap()
    };
    pixels["evidence"]["views"].as_array().unwrap().iter().map(image).collect()
}

#[test]
fn packed_views_reach_a_report_from_the_browser_the_store_and_a_shard() {
    let project = site();
    project.write("src/a.html", "<h1>One</h1><h1>Two</h1><h1>Three</h1><h1>Four</h1><h1>Five</h1>").commit();
    project.parity(&[]).exits(0);
    let fresh = views(&project, ".parity/report");
    let blobs = files_in(&project.beside("cache/parity/v1/blobs"));
    let packed = blobs.iter().filter(|blob| fs::read(blob).unwrap().starts_with(MAGIC)).count();
    assert!(packed > 0 && packed == fresh.len() - 1, "{packed} of {} views", fresh.len());
    project.parity(&["cache", "verify"]).exits(0).says(" 0 damaged");

    fs::remove_dir_all(project.path(".parity")).unwrap();
    assert_eq!(work(&project.parity(&["--shard", "1/1"]).exits(0), "captures_run"), 0);
    assert_eq!(views(&project, ".parity/report"), fresh);
    project.parity(&["merge", ".parity/report", "--out", ".parity/merged"]).exits(0);
    assert_eq!(views(&project, ".parity/merged"), fresh);

    project.replace("src/a.html", "Five", "Six");
    project.parity(&[]).exits(1).says("px differ");
    assert_ne!(views(&project, ".parity/report").last(), fresh.last());
}

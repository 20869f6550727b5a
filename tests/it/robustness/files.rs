//! Awkward names, links out of a build, and images made to do harm.

use std::{fs, os::unix::fs::symlink};

use super::watch::run_cleanly;
use crate::support::{BINARY, Project};

const BUILDS: [&str; 4] = ["--base-build", "before", "--candidate-build", "after"];

#[test]
fn pages_with_awkward_file_names_are_each_compared_as_themselves() {
    let names = ["a b.html", "a%20b.html", "100%.html", "C#?.html", "größe/页.html", "..a/b..html"];
    let project = Project::new();
    for (index, name) in names.iter().enumerate() {
        for side in ["before", "after"] {
            project.write(&format!("{side}/{name}"), format!("<p>Page {index} {side}"));
        }
    }
    let run = run_cleanly(&project, &BUILDS).exits(1);
    assert_eq!(run.results().len(), names.len() * 3);
    for (index, name) in names.iter().enumerate() {
        let diff = run.result(name, "dom")["evidence"]["diff"].to_string();
        assert!(diff.contains(&format!("Page {index} after")), "{name}: {diff}");
    }
}

#[test]
fn awkward_scenario_names_keep_their_own_images_inside_the_report() {
    let long = "é".repeat(300);
    let names = ["..", "../../escaped", "/tmp/a#b %2F", "日本語", "中国語", &long];
    let scenarios = names.iter().enumerate().map(|(index, name)| {
        format!(
            "[[scenario]]\nname = '{name}'\nsteps = [{{ goto = '/?{index}' }}, {{ capture = '{name}' }}]\n"
        )
    });
    let project = Project::new();
    project.write("parity.toml", scenarios.collect::<String>());
    project.write("index.html", "<p>Old <script>document.write(location.search)</script>").commit();
    project.replace("index.html", "Old", "New");

    let run = run_cleanly(&project, &[]).exits(1);

    let out = project.path(".parity/report").canonicalize().unwrap();
    let mut images = std::collections::BTreeSet::new();
    for name in names {
        let path = run.result(name, "pixels")["evidence"]["views"][0]["candidate"]["path"].as_str().unwrap();
        let file = out.join(path).canonicalize().unwrap();
        assert!(file.starts_with(&out), "{path}");
        images.insert(fs::read(file).unwrap());
    }
    assert_eq!(images.len(), names.len());
    assert_eq!(project.git(&["status", "--porcelain"]), " M index.html\n");
}

#[test]
fn a_link_in_a_build_cannot_serve_a_host_file() {
    let project = Project::new();
    fs::create_dir(project.beside("private")).unwrap();
    fs::write(project.beside("private/key.txt"), "planted secret").unwrap();
    let page = "<script>
        const paths = ['inside', 'absolute', 'relative', 'folder/key.txt', '..%2f..%2fprivate/key.txt'];
        Promise.all(paths.map((path) => fetch(path).then(async (answer) => answer.ok ? answer.text() : 'refused')))
          .then((texts) => document.body.append(texts.join(', ')));
        </script><body>";
    project
        .write("before/index.html", "Nothing")
        .write("after/index.html", page)
        .write("after/own.txt", "own");
    symlink("own.txt", project.path("after/inside")).unwrap();
    symlink(project.beside("private/key.txt"), project.path("after/absolute")).unwrap();
    symlink("../../private/key.txt", project.path("after/relative")).unwrap();
    symlink(project.beside("private"), project.path("after/folder")).unwrap();

    // With no sandbox, the file is there to be read, and only the gateway stands in the way.
    for options in [&[][..], &["--no-sandbox"]] {
        let run = run_cleanly(&project, &[&BUILDS, options].concat()).exits(1);
        let diff = run.result("index.html", "dom")["evidence"]["diff"].to_string();
        assert!(diff.contains("own, refused, refused, refused, refused"), "{diff}");
    }
}

/// A PNG whose header claims this size, over the data of a much smaller image.
fn png_claiming(side: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c, 0x63, 0, 0, 0, 1, 0, 1]).unwrap();
    drop(writer);
    bytes
}

#[test]
fn a_huge_or_broken_png_is_refused_by_name_under_a_memory_cap() {
    let project = Project::new();
    image::RgbImage::from_fn(64, 64, |x, y| [x as u8, y as u8, (x * y) as u8].into())
        .save(project.path("good.png"))
        .unwrap();
    let good = fs::read(project.path("good.png")).unwrap();
    let capped_diff = |other: &str| {
        let cap = format!("--data={}", 256 << 20);
        project.finish(project.command("prlimit").args([&cap, BINARY, "diff", "good.png", other]))
    };
    capped_diff("good.png").exits(0);

    let bad = [
        ("huge.png", png_claiming(60_000)),
        ("short.png", png_claiming(100)),
        ("cut.png", good[..good.len() / 2].to_vec()),
        ("text.png", b"version 1 of a pointer file".to_vec()),
        ("empty.png", Vec::new()),
    ];
    for (name, bytes) in bad {
        project.write(name, bytes);
        capped_diff(name).exits(2).says(name);
    }
}

#[test]
fn an_xhtml_page_is_compared_and_a_cjs_module_runs() {
    let project = Project::new();
    for side in ["before", "after"] {
        let xhtml = format!("<html xmlns='http://www.w3.org/1999/xhtml'><body><p>{side}</p></body></html>");
        project
            .write(&format!("{side}/a.xhtml"), xhtml)
            .write(&format!("{side}/b.html"), "<p>Hello</p><script type=module src=b.cjs></script>")
            .write(&format!("{side}/b.cjs"), format!("document.body.append('{side}')"));
    }
    let run = project.parity(&BUILDS).exits(1);
    for page in ["a.xhtml", "b.html"] {
        assert_eq!(run.result(page, "pixels")["status"], "fail");
        assert!(run.result(page, "dom")["evidence"]["diff"].to_string().contains("after"));
    }
}

#[test]
fn a_screen_that_the_config_allows_can_be_decoded() {
    let project = Project::new();
    project.write("largest.png", png_claiming(8000)).write("larger.png", png_claiming(8001));
    project.parity(&["diff", "largest.png", "larger.png"]).exits(2).says("broken PNG");
    project.parity(&["diff", "larger.png", "largest.png"]).exits(2).says("64 million");

    let steps = "[{ goto = '/' }, { resize = [4000, 4001] }, { capture = 'page' }]";
    project
        .write("parity.toml", format!("[profiles.a]\nscale = 2\n[[scenario]]\nname = 's'\nsteps = {steps}"));
    project.commit().parity(&[]).exits(2).says("64 million");
}

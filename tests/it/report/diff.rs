use std::{io::Cursor, os::unix::fs::PermissionsExt, process::Stdio};

use image::{DynamicImage, ImageFormat, RgbaImage};
use parity::compare::Image;

use super::fixture::square_at;
use crate::support::{BINARY, Project, repository};

fn with_two_images() -> Project {
    let project = Project::new();
    project.write("a.png", square_at(10).encode()).write("b.png", square_at(11).encode());
    project
}

fn encoded(image: Image, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = DynamicImage::from(RgbaImage::from_raw(image.width, image.height, image.rgba).unwrap());
    image.to_rgb8().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn one_level_of_one_channel_fails_and_another_encoding_passes() {
    let project = with_two_images();
    let mut faint = square_at(10);
    faint.rgba[2] -= 1;
    project.write("faint.png", faint.encode()).write("a.webp", encoded(square_at(10), ImageFormat::WebP));
    project.parity(&["diff", "a.png", "a.webp"]).exits(0).says("PASS");
    project.write("a.gif", encoded(square_at(10), ImageFormat::Gif));
    project.parity(&["diff", "a.png", "a.gif"]).exits(0);
    project.write("a.jpg", encoded(square_at(10), ImageFormat::Jpeg));
    project.parity(&["diff", "a.png", "a.jpg"]).exits(1);

    let run = project.parity(&["diff", "a.png", "faint.png"]).exits(1).says("1 px differ");
    let view = &run.results()[0]["evidence"]["views"][0];
    let shown = |side: &str| {
        Image::read(&project.path(".parity/report").join(view[side]["path"].as_str().unwrap())).unwrap()
    };
    assert_eq!((shown("reference"), shown("candidate")), (square_at(10), faint));
    assert_eq!(shown("diff").rgba[..8], [230, 0, 90, 255, 255, 255, 255, 255]);
}

#[test]
fn folders_pair_by_name_and_an_image_on_one_side_fails() {
    let project = Project::new();
    let (plain, moved) = (square_at(10).encode(), square_at(11).encode());
    project.write("old/same.PNG", &plain).write("new/same.PNG", &plain).write("new/notes.txt", "");
    project.write("old/é #1/100%..png", &plain).write("new/é #1/100%..png", &moved);
    project.write("old/removed.png", &plain).write("new/added.png", &plain);
    project.write("old/size.png", &plain).write("new/size.png", Image::new(1, 1, vec![255; 4]).encode());

    // The second run must not take the first one's report for images.
    for _ in 0..2 {
        project
            .parity(&["diff", "old", "new", "--out", "new/report"])
            .exits(1)
            .says("5 results: 4 failed, 1 passed");
    }
    std::fs::remove_dir_all(project.path("new/report")).unwrap();
    let run = project.parity(&["diff", "old", "new"]).exits(1).says("120×80 → 1×1").says("GIF: 1 file");
    assert_eq!(run.result("é #1/100%..png", "pixels")["reason"], "8 px differ");
    assert!(run.result("added.png", "pixels")["reference"].is_null());
    assert!(run.result("removed.png", "pixels")["candidate"].is_null());
}

#[test]
fn nothing_to_compare_is_an_error() {
    let project = with_two_images();
    project.write("old/notes.txt", "").write("new/notes.txt", "");
    project.parity(&["diff", "old", "new"]).exits(2).says("neither folder holds an image");
    project.parity(&["diff", "old", "a.png"]).exits(2).says("two images, or two folders");
    project.parity(&["diff", "a.png", "typo.png"]).exits(2).says("typo.png");
}

/// A PNG that claims a size or frames, and has next to no data.
fn claiming(side: u32, frames: Option<u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    frames.inspect(|&frames| encoder.set_animated(frames, 0).unwrap());
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    bytes
}

#[test]
fn huge_broken_and_animated_images_are_refused_in_little_memory() {
    let project = with_two_images();
    let whole = square_at(10).encode();
    let looping = |name| std::fs::read(repository("seeds/gauntlet/after/assets").join(name)).unwrap();
    for (bytes, cause) in [
        (looping("loop.gif"), "animated"),
        (looping("loop.webp"), "animated"),
        (claiming(60_000, None), "60000×60000 is too large"),
        (claiming(4, Some(2)), "animated"),
        (claiming(4, None), "broken PNG"),
        (whole[..whole.len() / 2].to_vec(), "broken PNG"),
        (Vec::new(), "not a PNG"),
    ] {
        project.write("bad.png", bytes);
        let limited = ["-c", "ulimit -d 200000 && exec \"$0\" diff bad.png bad.png", BINARY];
        let run = project.finish(project.command("sh").args(limited)).exits(2).says("bad.png").says(cause);
        assert_eq!(run.report["verdict"], "error");
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let project = with_two_images();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(BINARY);
    command.args(["diff", "a.png", "b.png"]).stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
    assert_eq!(command.status().unwrap().code(), Some(1));
}

#[test]
fn colour_is_for_terminals_and_a_name_never_brings_its_own() {
    let project = with_two_images();
    project.copy(&project.path("b.png"), "\u{1b}[2J.png");
    let output = |variables: &[&str]| {
        let mut command = project.command(BINARY);
        command.args(["diff", "a.png", "\u{1b}[2J.png"]).envs(variables.iter().map(|name| (name, "1")));
        project.finish(&mut command).exits(1).says("\\u{1b}[2J.png").output
    };
    let coloured = output(&["CLICOLOR_FORCE"]);
    assert!(coloured.contains("\u{1b}[31m") && !coloured.contains("\u{1b}[2J"));
    assert!(!output(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\u{1b}'));
    assert!(!output(&[]).contains('\u{1b}'));
}

#[test]
fn open_gives_the_browser_the_last_report_wherever_it_went() {
    let project = with_two_images();
    project.parity(&["open"]).exits(2).says("no report yet");
    project.parity(&["diff", "a.png", "b.png", "--out", "my #1 $report"]).exits(1);
    let open =
        |browser: &str| project.finish(project.command(BINARY).arg("open").env("BROWSER", browser)).exits(0);

    project.write("browser", "#!/bin/sh\nprintf '%s|' \"$@\" > opened");
    std::fs::set_permissions(project.path("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    open("./browser --new-tab").says("/my%20%231%20$report/index.html");
    assert_eq!(
        project.read("opened"),
        format!("--new-tab|{}|", project.path("my #1 $report/index.html").display())
    );
    open("./no-such-browser").says("No browser could be started");
}

//! Specs that are refused before anything is run.

use super::*;

#[test]
fn a_spec_that_could_not_fail_or_makes_no_sense_is_refused() {
    let project = Project::new();
    write_image(&project, "grey.png", &RgbaImage::from_pixel(101, 60, Rgba([128, 128, 128, 255])));
    let region = |keys: &str| format!("regions = [{{ name = 'a', {keys} }}]");
    let state = |keys: &str| format!("states = [{{ name = 'a', {keys} }}]");
    let probe = "probes = [{ at = [1, 1], color = '#000000' }]";
    let cases = [
        ("masks = [[0, 0, 60, 60], [50, 0, 51, 60]]".into(), "all of \"page\" is masked"),
        ("mismatch = 1".into(), "admits any page"),
        ("mean = 128".into(), "admits any page"),
        ("tight = { mismatch = 2.0 }".into(), "admits any page"),
        ("mean = inf".into(), "a budget is a number from 0 up"),
        ("mismatch = nan".into(), "a budget is a number from 0 up"),
        ("missmatch = 0.1".into(), "did you mean `mismatch`?"),
        ("scale = 2".into(), "scale 2 doesn't divide"),
        ("crop = [50, 0, 60, 10]".into(), "the crop leaves the 101×60 picture"),
        ("viewport = [800, 600]".into(), "name the `element`"),
        ("steps = [{ eval = 'document.body.remove()' }]".into(), "its steps are real input"),
        (region("kind = 'text', box = [5, 5, 0, 9]"), "this box is empty"),
        (region("kind = 'text', box = [100, 5, 9, 9]"), "region \"a\" is empty or leaves the picture"),
        (region("kind = 'text', box = [5, 5, 9, 9], tight = {}"), "all of \"a (tight)\" is masked"),
        (region("kind = 'text', box = [5, 5, 9, 9], mean = 255"), "admits any page"),
        (
            region("kind = 'text', box = [5, 5, 9, 9]") + "\nmasks = [[0, 0, 20, 20]]",
            "all of \"a\" is masked",
        ),
        (region("kind = 'image', box = [5, 5, 9, 9]"), "an image region needs `asset`"),
        (region("kind = 'image', box = [5, 5, 9, 9], asset = 'a.png', paints = 0"), "could not fail"),
        (region("kind = 'image', box = [5, 5, 9, 9], asset = '../a.png'"), "leaves the project"),
        (region("kind = 'control', box = [5, 5, 9, 9], texture = true"), "only an image region"),
        (state("probes = []"), "a state with no probes"),
        (state("probes = [{ at = [101, 0], color = '#000000' }]"), "lies outside"),
        (state("probes = [{ at = [1, 1], color = '#000000', within = 255 }]"), "at most 32"),
        (state(&format!("steps = [{{ run = 'true' }}], {probe}")), "its steps are real input"),
    ];
    for (keys, refusal) in cases {
        project.write("parity.toml", format!("[[comp]]\nname = 'c'\npage = '/'\nimage = 'grey.png'\n{keys}"));
        let run = check(&project).exits(2).says(refusal);
        assert_eq!(run.report["verdict"], "error");
        assert!(!project.path(".parity/comps").exists(), "{keys} was run");
    }
}

#[test]
fn a_picture_or_a_comp_that_is_not_there_is_an_error() {
    let project = Project::new();
    check(&project).exits(2).says("there is no parity.toml");
    check(project.write("parity.toml", "")).exits(2).says("has no [[comp]]");
    check(project.write("parity.toml", BUTTON_SPEC)).exits(2).says("design/button.png doesn't exist");
    check(project.write("design/button.png", "words")).exits(2).says("can't read design/button.png");
    project.parity(&["comp", "check", "buton"]).exits(2).says(r#"there are ["button"]"#);
}

//! Scores, budgets, regions, views and probes.

use super::*;

#[test]
fn a_page_that_matches_passes_and_the_report_says_what_the_regions_cover() {
    let run = check(&button()).exits(0);
    assert_eq!(run.with_status("pass").len(), 3);
    assert_reason(
        &run,
        "button",
        "page",
        "mismatch 0 (0 of 256000 px), mean 0; regions cover 1.1% of the picture",
    );
    let result = run.result("button", "comp");
    assert_eq!(result["reference"], result["candidate"]);
    assert_eq!(result["evidence"]["comp"]["outlines"][0]["name"], "save");
}

#[test]
fn a_hue_shift_of_8_degrees_fails_the_mean_and_not_the_mismatch() {
    let project = button();
    project.replace("button.css", "hsl(220 ", "hsl(228 ");
    let run = check(&project).exits(1);
    assert_eq!(failures(&run), ["button/main/page"]);
    assert_reason(&run, "button", "page", "mean 1.4 is over its budget of 0.5");
    assert_eq!(run.result("button", "comp")["evidence"]["comp"]["scored"]["mismatched_pixels"], 0);
}

#[test]
fn a_radius_of_4_px_for_3_5_fails_only_the_tight_tier_which_leaves_text_out() {
    let project = button();
    let label =
        r#"tight = { mismatch = 0.002 } }, { name = "label", kind = "text", box = [35, 26, 60, 20] }]"#;
    project.replace("parity.toml", "mismatch = 0.002, mean = 0.5 }]", label);
    project.replace("button.html", "Save", "Sane");
    assert_eq!(failures(&check(&project).exits(1)), ["button/main/label", "button/main/save"]);

    project.replace("button.html", "Sane", "Save").replace("button.css", "3.5px", "4px");
    assert_eq!(failures(&check(&project).exits(1)), ["button/main/save (tight)"]);
}

#[test]
fn a_moved_control_fails_under_a_passing_page() {
    let project = button();
    project.replace("button.css", "left: 20px", "left: 22px");
    let run = check(&project).exits(1);
    assert_eq!(failures(&run), ["button/main/save"]);
    assert_eq!(run.result("button", "comp")["evidence"]["comp"]["outlines"][0]["passed"], false);
}

#[test]
fn a_slack_budget_fails_until_it_is_tightened_and_nothing_else_in_the_file_changes() {
    let project = button();
    let as_saved = |text: &str| format!("\u{feff}# Café\n{text}").replace('\n', "\r\n");
    let slack =
        BUTTON_SPEC.replace("mismatch = 0.002  ", "mismatch = 0.25  ").replace("mean = 0.5 }", "mean = 9 }");
    project.write("parity.toml", as_saved(&slack));
    let run = check(&project).exits(1);
    assert_reason(&run, "button", "page", "the mismatch budget of 0.25 is slack");
    assert_reason(&run, "button", "save", "the mean budget of 9 is slack");

    project.parity(&["comp", "tighten"]).exits(0).says("button / main / save: mean 9 → 0.5");
    assert_eq!(project.read("parity.toml"), as_saved(BUTTON_SPEC));

    project.replace("button.css", "left: 20px", "left: 40px");
    project.parity(&["comp", "tighten"]).exits(1).says("No budget can be lowered");
    assert_eq!(project.read("parity.toml"), as_saved(BUTTON_SPEC));
}

#[test]
fn each_view_renders_at_its_own_ratio_and_viewport_against_a_picture_or_a_crop() {
    let project = button();
    approve(&project, "/button.html", "design/button@2x.png", [1280, 800], "scale = 2");
    approve(&project, "/button.html", "design/narrow.png", [320, 400], "");
    let views = r##"views = [
      { name = "2x", image = "design/button@2x.png", scale = 2 },
      { name = "2x picture at 1x", image = "design/button@2x.png", scale = 2, ratio = 1 },
      { name = "1x picture at 2x", ratio = 2 },
      { name = "narrow", image = "design/narrow.png" },
      { name = "element", element = "#save", crop = [20, 20, 90, 32] },
    ]"##;
    project.write("parity.toml", format!("{BUTTON_SPEC}{views}"));
    check(&project).exits(0);

    let spoil =
        |rule: &str| failures(&check(project.write("button.css", format!("{BUTTON_STYLE}{rule}"))).exits(1));
    assert_eq!(
        spoil(
            "@media (resolution: 2dppx) { header { top: 90px } } @media (width: 320px) { #save { top: 0 } }"
        ),
        ["button/1x picture at 2x/page", "button/2x/page", "button/narrow/page"]
    );
    assert_eq!(spoil("@media (width: 1440px) { #save { width: 91px } }"), ["button/element/page"]);
}

#[test]
fn a_mask_hides_a_difference_and_is_named() {
    let project = button();
    project.replace("button.css", "hsl(220 ", "hsl(0 ");
    project.write("parity.toml", format!("{BUTTON_SPEC}masks = [[0, 80, 640, 120]]"));
    assert_reason(&check(&project).exits(0), "button", "page", "masks hide 30.0%");
}

#[test]
fn probes_check_a_state_that_real_input_reaches() {
    let project = button();
    let states = r##"
        [[comp.states]]
        name   = "pressed"
        steps  = [{ mouse_down = "#save" }]
        probes = [{ at = [25, 36], color = "#172554" }]
        [[comp.states]]
        name   = "at rest"
        probes = [{ at = [25, 36], color = "#1d4ed8" }]"##;
    project.write("parity.toml", format!("{BUTTON_SPEC}{states}"));
    check(&project).exits(0);

    project.replace("button.css", "#172554", "#172560");
    let run = check(&project).exits(1);
    assert_eq!(failures(&run), ["button/main/pressed (probes)"]);
    assert_reason(&run, "button", "pressed (probes)", "[25, 36] is #172560, not #172554");
}

#[test]
fn a_missing_page_fails_and_a_missing_engine_is_never_replaced_by_another() {
    let project = button();
    project.replace("parity.toml", "/button.html", "/gone.html");
    assert_reason(&check(&project).exits(1), "button", "page", "404");

    project.write("parity.toml", format!("{BUTTON_SPEC}engine = 'firefox'"));
    let mut command = project.command(crate::support::BINARY);
    let run = project.finish(command.env("PARITY_FIREFOX", "/none").args(["comp", "check"])).exits(3);
    assert_reason(&run, "button", "page", "Firefox was not run");
}

#[test]
fn comps_run_in_the_main_job_on_the_candidate() {
    let project = button();
    project.replace("button.css", "left: 20px", "left: 22px").commit();
    let run = project.parity(&["--base", "main"]).exits(1);
    assert_eq!(failures(&run), ["button/main/save"]);

    project.replace("button.css", "left: 22px", "left: 20px").commit();
    project.parity(&["--base", "main", "--only", "button"]).exits(0);
}

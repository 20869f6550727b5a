//! The pages that make screenshot tools lie. A run captures each side of a difference twice, so a
//! page that fails, and is not `unstable`, has also matched itself on both sides.

use std::{collections::BTreeSet, ffi::OsStr, fs};

use crate::support::{BINARY, Project, Run, repository};

/// Each page, with the layer that must report its change.
pub fn cases() -> Vec<(String, String)> {
    let table = fs::read_to_string(repository("seeds/gauntlet/cases.tsv")).unwrap();
    let case = |row: &str| {
        let cells: Vec<_> = row.split('\t').collect();
        (cells[0].to_owned(), cells[1].to_owned())
    };
    table.lines().skip(1).map(case).collect()
}

/// Why a page is not right, if it isn't.
pub fn fault(run: &Run, page: &str, layer: &str) -> Option<String> {
    let allowed = |other: &str| match other {
        _ if other == layer => vec!["fail"],
        // What changes the pixels may show in the DOM too.
        "dom" if layer == "pixels" => vec!["pass", "fail"],
        _ => vec!["pass"],
    };
    ["pixels", "dom", "errors"].into_iter().find_map(|other| {
        let result = run.result(page, other);
        let fits = allowed(other).iter().any(|status| result["status"] == *status);
        (!fits).then(|| format!("{page}: {other} is {}: {}", result["status"], result["reason"]))
    })
}

/// The gauntlet's first pages: one of each kind.
pub const CORE_PAGES: usize = 30;

/// Runs these pages, from before to after.
pub fn run(project: &Project, program: impl AsRef<OsStr>, cases: &[(String, String)]) -> Run {
    let [before, after] = ["before", "after"].map(|side| repository(&format!("seeds/gauntlet/{side}")));
    let mut command = project.command(program);
    command.arg("--base-build").arg(before).arg("--candidate-build").arg(after).arg("--no-explore");
    project.finish(command.args(cases.iter().flat_map(|(page, _)| ["--only", page]))).exits(1)
}

pub fn assert_right(program: impl AsRef<OsStr>, cases: &[(String, String)]) {
    let run = run(&Project::new(), program, cases);
    let faults: Vec<_> = cases.iter().filter_map(|(page, layer)| fault(&run, page, layer)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(run.report["gaps"], serde_json::json!([]));
}

/// A test for each page, under its file's name.
macro_rules! pages {
    ($($page:ident)*) => {
        const TESTED: &[&str] = &[$(stringify!($page)),*];
        $(
            #[test]
            fn $page() {
                let file = file_of(stringify!($page));
                let case = cases().into_iter().find(|(page, _)| *page == file);
                assert_right(BINARY, &[case.expect("each page needs a row in cases.tsv")]);
            }
        )*
    };
}

fn file_of(test: &str) -> String {
    test.replace('_', "-") + ".html"
}

#[test]
fn each_page_has_a_test() {
    let files =
        fs::read_dir(repository("seeds/gauntlet/before")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages: BTreeSet<_> =
        files.map(|name| name.into_string().unwrap()).filter(|name| name != "assets").collect();
    assert_eq!(pages, TESTED.iter().map(|test| file_of(test)).collect());
}

pages! {
    apng_loop attribute_only backdrop_blur background_work blank_frame_globals both_axes busy_wait
    cache_storage caret_in_shadow_root clocks closed_shadow_attribute closed_shadow_declarative
    closed_shadow_motion closed_shadow_scroller console_error_only content_after_delay content_visibility
    css_fade_in css_spinner custom_validity emoji_and_scripts font_fallback form_checked form_selected
    form_value frame_attribute frame_loop gif_loop half_pixel_radius horizontal_scroller hover_at_origin
    idle_callback indeterminate_progress indexed_db inner_scroller late_font late_scroller late_stylesheet
    lazy_image list_box_overflow marquee missing_asset nested_scrollers nested_worker one_colour_level
    other_clocks outside_request patched_builtins popover_scroller racing_async_scripts racing_fetches
    racing_images racing_imports racing_xhrs random_chart resource_timing reveal_on_scroll reversed_scroller
    rtl_scroller sandboxed_frame sandboxed_frame_timer scheduled_tasks script_redirect
    scriptless_frame_motion scroll_snap scrollbar_appears scroller_in_frame service_worker shadow_attribute
    shared_worker smil_fade_in smooth_scroll sticky_header svg_image_loop svg_smil tall_page
    tall_wide_scroller textarea_overflow timer_progress transition_chain unhandled_rejection unique_ids
    uuid_and_blob_url video_autoplay video_controls view_transition viewport_units virtual_list
    web_animation_finished web_animation_loop webgl webp_background_loop worker_clock worker_delayed_fetch
    worker_error worker_timer
}

//! All that is painted while a person waits and scrolls is in some shot, and in as few as it takes.
//! Each page of `site/` has one thing that is easy to miss, in the colour `#123456`.

use crate::support::{Project, Run, repository};

fn with_another_colour(pages: &[&str], more_config: &str) -> Run {
    let (project, site) = (Project::new(), repository("tests/it/tour/site"));
    project.copy(&site, "old").copy(&site, "new");
    let mut args = vec!["--base-build", "old", "--candidate-build", "new"];
    for page in pages {
        project.replace(&format!("new/{page}"), "#123456", "#d00000");
        args.extend(["--only", page]);
    }
    project.write("parity.toml", format!("{more_config}\n[profiles.small]\nviewport = [480, 400]"));
    project.parity(&args)
}

/// Gives the number of views of each page. They have to be in alphabetical order.
fn assert_all_seen<const N: usize>(pages: [&str; N]) -> [usize; N] {
    views_of_failed(&with_another_colour(&pages, "").exits(1).says("rgb(18, 52, 86) → rgb(208, 0, 0)"), pages)
}

/// The same where the colour is on a canvas, so that no style names it.
fn assert_all_drawn<const N: usize>(pages: [&str; N]) -> [usize; N] {
    views_of_failed(&with_another_colour(&pages, "").exits(1), pages)
}

fn views_of_failed<const N: usize>(run: &Run, pages: [&str; N]) -> [usize; N] {
    assert_eq!(run.with_status("fail"), pages.map(|page| format!("{page}/small/page/pixels")));
    assert_eq!(run.report["gaps"], serde_json::json!([]));
    pages.map(|page| run.result(page, "pixels")["evidence"]["views"].as_array().unwrap().len())
}

fn assert_seen(page: &str) -> usize {
    assert_all_seen([page])[0]
}

#[test]
fn what_shows_only_between_two_views() {
    assert_seen("reveal.html");
}

#[test]
fn what_floats_and_is_covered_or_hidden_at_each_stop() {
    let [of_cards, ..] = assert_all_seen(["cards.html", "sibling.html", "window.html"]);
    assert_eq!(of_cards, 6);
}

#[test]
fn fixed_text_behind_the_page() {
    assert_seen("behind.html");
}

#[test]
fn a_strip_that_outruns_the_scroll() {
    assert_seen("strip.html");
}

#[test]
fn what_a_scroll_timeline_shows() {
    assert_seen("timeline.html");
}

#[test]
fn what_shows_only_on_the_way_up_costs_one_view() {
    assert_eq!(assert_all_seen(["back.html", "header.html", "query.html"]), [5; 3]);
}

#[test]
fn what_scrolling_back_does_not_restore_is_shot_once() {
    assert_eq!(assert_seen("down.html"), 5);
}

#[test]
fn the_page_behind_a_dialog_that_locks_it() {
    assert_seen("locked.html");
}

#[test]
fn a_pane_that_scrolls_on_the_wheel() {
    assert_seen("pane.html");
}

#[test]
fn panes_with_a_bar_over_them_a_scroller_in_them_or_content_that_takes_the_wheel() {
    assert_all_seen(["pane-bar.html", "pane-code.html", "smooth.html"]);
}

#[test]
fn rows_that_only_the_wheel_brings_into_the_dom() {
    assert_seen("editor.html");
}

#[test]
fn what_only_the_wheel_has_a_canvas_draw() {
    let pages = ["canvas-corner.html", "canvas-covered.html", "canvas-zoom.html"];
    assert_eq!(assert_all_drawn(pages), [12, 7, 3]);
}

#[test]
fn canvases_that_no_script_can_read_and_one_that_is_the_whole_page() {
    let pages = ["canvas-spinning.html", "canvas-webgl.html", "canvas-whole-page.html", "canvas-worker.html"];
    assert_eq!(assert_all_drawn(pages), [3, 4, 5, 4]);
}

#[test]
fn a_canvas_that_the_wheel_scrolls_on_and_on_is_a_gap() {
    let run = with_another_colour(&["canvas-endless.html"], "[explore]\nenabled = false").exits(3);
    assert_eq!(run.report["gaps"][0]["kind"], "endless-scroll");
}

#[test]
fn what_the_wheel_shows_without_scrolling() {
    let pages =
        ["wheel-deck.html", "wheel-fade.html", "wheel-header.html", "wheel-hint.html", "wheel-loop.html"];
    assert_eq!(assert_all_seen(pages), [4, 3, 5, 2, 3]);
}

#[test]
fn a_slider_that_passes_over_wheel_events_in_a_row_is_seen_to_its_end() {
    assert_eq!(assert_seen("wheel-steps.html"), 5);
}

#[test]
fn slides_that_fade_in_only_after_several_notches() {
    assert_eq!(assert_seen("wheel-fade-slowly.html"), 3);
}

#[test]
fn a_slider_that_snaps_back_after_one_notch() {
    assert_eq!(assert_all_seen(["wheel-snap-end.html", "wheel-snap.html"]), [3; 2]);
}

#[test]
fn a_wheel_that_only_zooms_or_scrolls_the_page_or_does_nothing_costs_no_view() {
    assert_eq!(assert_all_seen(["wheel-map.html", "wheel-marquee.html", "wheel-smooth.html"]), [1, 1, 3]);
}

#[test]
fn what_waits_for_the_first_input() {
    let pages = ["woken-once.html", "woken-removed.html", "woken-scroll.html", "woken-shown.html"];
    assert_eq!(assert_all_seen(pages), [2, 2, 3, 2]);
}

#[test]
fn markup_that_an_input_changes_out_of_sight_fails_nothing() {
    let project = Project::new();
    let listen = "onwheel = (event) => (document.body.className = event.deltaY > 0 ? 'down' : 'up');\
        addEventListener('scroll', () => document.body.append(document.createElement('div')), { once: true })";
    for (side, script) in [("old", ""), ("new", listen)] {
        project.write(
            &format!("{side}/index.html"),
            format!("<body style='height: 900px'>Top<script>{script}</script>"),
        );
    }
    project.write("parity.toml", "[profiles.small]\nviewport = [480, 400]");
    project.parity(&["--base-build", "old", "--candidate-build", "new"]).exits(0);
}

#[test]
fn a_strip_that_the_wheel_moves_across() {
    assert_eq!(assert_seen("wheel-strip.html"), 5);
}

#[test]
fn a_page_that_leaves_while_it_is_scrolled_is_a_gap() {
    let run = with_another_colour(&["leaving.html"], "").exits(3);
    assert_eq!(
        run.says("left for another address while it was scrolled").report["gaps"][0]["kind"],
        "held-scroll"
    );
}

#[test]
fn a_toast_that_is_gone_by_the_capture() {
    assert_eq!(assert_seen("toast.html"), 2);
}

#[test]
fn a_loader_that_a_frame_loop_ends() {
    assert_eq!(assert_seen("loader.html"), 2);
}

#[test]
fn a_frame_loop_that_ends_nothing_costs_no_shot_and_a_timer_no_second_play() {
    for (page, end, earlier_shots) in [("loader.html", "loader.remove()", 0), ("toast.html", "never", 2)] {
        let (project, site) = (Project::new(), repository("tests/it/tour/site"));
        project.write("site/index.html", std::fs::read_to_string(site.join(page)).unwrap().replace(end, "0"));
        let run = project.parity(&["--base-build", "site", "--candidate-build", "site", "-v"]).exits(0);
        let count = |words: &str| run.output.matches(words).count();
        assert_eq!((count("shot earlier"), count("step 1: goto /")), (earlier_shots, 1), "{page}");
    }
}

#[test]
fn an_element_that_a_script_only_measures_costs_no_view() {
    assert_eq!(assert_seen("measured.html"), 2);
}

#[test]
fn a_first_slide_below_the_first_view() {
    assert_eq!(assert_seen("slides.html"), 4);
}

#[test]
fn a_button_in_the_margin_costs_a_view_only_where_it_hides_something() {
    assert_eq!(assert_seen("button.html"), 6);
}

#[test]
fn a_state_that_ends_with_the_scrolling_costs_one_view_at_most() {
    let [of_moving, _] = assert_all_seen(["moving.html", "twice.html"]);
    assert_eq!(of_moving, 6);
}

#[test]
fn blocks_of_code_scroll_together() {
    assert_eq!(assert_seen("code.html"), 2);
}

#[test]
fn panes_and_dialogs_are_left_as_they_were() {
    for page in [
        "canvas-corner.html",
        "canvas-covered.html",
        "canvas-in-pane.html",
        "canvas-webgl.html",
        "canvas-whole-page.html",
        "canvas-zoom.html",
        "pane.html",
        "editor.html",
        "locked.html",
        "wheel-deck.html",
        "wheel-fade.html",
        "wheel-map.html",
        "wheel-snap.html",
        "wheel-strip.html",
    ] {
        let config = format!(
            "[[scenario]]\nname = '{page}'\nsteps = [{{ goto = '/{page}' }}, {{ capture = 'before', area = 'viewport' }}, \
             {{ capture = 'page' }}, {{ capture = 'after', area = 'viewport' }}]"
        );
        let run = with_another_colour(&[page], &config).exits(1);
        let pixels = run.results().iter().filter(|result| result["layer"] == "pixels");
        let [before, _, after] = Vec::from_iter(pixels.map(|result| &result["candidate"]))[..] else {
            panic!()
        };
        assert_eq!(before, after, "{page}");
    }
}

#[test]
fn an_address_that_follows_the_scroll_is_compared_though_the_markup_stays() {
    let project = Project::new();
    for side in ["old", "new"] {
        let follow = format!("history.replaceState(0, '', scrollY > 900 ? '?{side}' : '?')");
        project.write(
            &format!("{side}/index.html"),
            format!(r#"<body style="height: 1500px" onscroll="{follow}">Top"#),
        );
    }
    project.write("parity.toml", "[profiles.small]\nviewport = [480, 400]");
    let run = project.parity(&["--base-build", "old", "--candidate-build", "new"]).exits(1);
    assert_eq!(run.with_status("fail"), ["index.html/small/page/dom"]);
}

use super::*;

#[test]
fn a_transition_starts_between_two_tasks_with_or_without_a_frame() {
    assert_result("transitions.html", "", "6 ended");
}

fn verify(page: &str) -> Run {
    twins(&format!("pages = ['/{page}']")).parity(&["verify", "--candidate-build", "new"])
}

#[test]
fn verify_finds_a_page_that_depends_on_a_frame_between_two_tasks() {
    let run = verify("observer.html").exits(3).says("between the page's tasks");
    assert_eq!(run.result("/observer.html", "dom")["status"], "unstable");
}

#[test]
fn rows_that_change_in_the_first_frame_after_a_shot_are_drawn() {
    verify("virtual-list.html").exits(0);
}

#[test]
fn scrollbars_do_not_depend_on_a_frame_between_two_tasks() {
    verify("code-block.html").exits(0);
}

#[test]
fn scrollbars_do_not_depend_on_which_states_were_laid_out_but_a_new_one_fails() {
    let project = twins("pages = ['/code-block.html']");
    let scrolls = "code.style.overflowX = 'auto';";
    project.replace("old/code-block.html", "// after rendering", scrolls);
    project.replace("new/code-block.html", "// after rendering", &format!("main.scrollHeight; {scrolls}"));
    compare(&project).exits(0);

    // Now the reference's block is narrow enough to need none.
    project.replace("old/code-block.html", "295px", "280px");
    assert_eq!(compare(&project).exits(1).result("/code-block.html", "pixels")["status"], "fail");
}

#[test]
fn laying_out_the_scrollers_leaves_no_trace_in_the_page() {
    let steps = "{ capture = 'first', area = 'viewport' }, { press = 'Shift' },";
    // An observer is always called once, when it begins.
    assert_result("undisturbed.html", steps, "[resize] at 50 in field");
}

#[test]
fn a_page_whose_scripts_are_off_is_drawn_for_each_shot() {
    let project = twins(
        "pages = ['/sandboxed']\n[[mock]]\nurl = '/sandboxed'\n\
         headers = { content-type = 'text/html', content-security-policy = 'sandbox' }\n\
         body = '<p style=\"height: 900px\"></p><img src=\"/far.svg\">'",
    );
    let square =
        |fill| format!("<svg xmlns='http://www.w3.org/2000/svg'><path d='M0 0h9v9H0z' fill='{fill}'/></svg>");
    project.write("old/far.svg", square("red")).write("new/far.svg", square("blue"));
    let run = compare(&project).exits(1);
    let views = run.result("/sandboxed", "pixels")["evidence"]["views"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(views.iter().map(|view| &view["differing_pixels"])), [0, 0, 81]);
}

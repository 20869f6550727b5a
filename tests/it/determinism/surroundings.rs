//! What the browser and the machine would add to a page by themselves.

use super::*;

fn in_each_engine(steps: &str) -> Project {
    twins(&format!(
        "profiles.firefox.engine = 'firefox'\nprofiles.webkit.engine = 'webkit'\n\
         [[scenario]]\nname = 'it'\nsteps = [{steps}]"
    ))
}

#[test]
fn a_page_is_online_in_the_sandbox_and_sees_the_same_machine_everywhere() {
    let project = in_each_engine(
        "{ goto = '/device.html' }, { expect = '#result', text = 'online with 4 cores, online with 4 cores' }",
    );
    let passes = compare(&project).exits(0).with_status("pass");
    assert_eq!(passes.iter().filter(|name| name.ends_with("/behaviour")).count(), 3);
}

#[test]
fn a_refused_form_gives_its_first_invalid_field_the_focus_and_shows_no_bubble() {
    let project = in_each_engine(
        "{ goto = '/invalid.html' }, { click = '#check' }, { click = '#send' }, { click = '#send' }, \
         { expect = '#result', text = 'check send mail send mail' }, { capture = 'refused' }",
    );
    let page = project.read("old/invalid.html");
    let refuses_by_hand = "<button id=\"send\" type=\"button\" onclick=\"form.mail.focus()\"";
    project.write("new/invalid.html", page.replace("<button id=\"send\"", refuses_by_hand));
    let passes = compare(&project).exits(1).with_status("pass");
    for layer in ["/behaviour", "/pixels"] {
        assert_eq!(passes.iter().filter(|name| name.ends_with(layer)).count(), 3, "{passes:?}");
    }
}

#[test]
fn chromiums_window_is_as_large_as_its_page() {
    let has = |size| format!("{{ eval = 'result.textContent = [outerWidth, outerHeight]' }}, {size}");
    let steps = has("{ expect = '#result', text = '480,420' }, { resize = [600, 300] },") + &has("");
    assert_result("device.html", &steps, "600,300");
}

#[test]
fn the_elements_of_a_frame_are_instances_of_its_own_classes() {
    let project =
        in_each_engine("{ goto = '/framed-elements.html' }, { expect = '#result', text = '0 foreign' }");
    let passes = compare(&project).exits(0).with_status("pass");
    assert_eq!(passes.iter().filter(|name| name.ends_with("/behaviour")).count(), 3);
}

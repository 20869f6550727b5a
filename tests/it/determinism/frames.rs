use super::*;

#[test]
fn a_transition_starts_between_two_tasks_with_or_without_a_frame() {
    assert_result("transitions.html", "", "6 ended");
}

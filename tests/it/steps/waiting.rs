//! Steps wait for their target, move the clock, and say why they gave up.

use super::{against_itself, assert_result, site};

#[test]
fn a_step_waits_and_each_check_can_fail() {
    let page = r#"<button id=late hidden onclick="this.textContent = new Date().toISOString()">Late</button>
        <button id=off disabled>Off</button> <input id=field value=a title=t> <i>1</i><i>2</i>
        <div style="position:relative"><button id=under>Under</button>
        <div class=veil style="position:absolute;inset:0">Cookies?</div></div>
        <script>setTimeout(() => (late.hidden = false), 12000)</script>"#;
    let failing = [
        (r##"click = "#under""##, r#"div.veil ("Cookies?") is in the way"#),
        (r##"click = "#off""##, "it is disabled"),
        (r##"click = "#nowhere""##, "nothing matches #nowhere"),
        (r##"expect = "#field", value = "b""##, r#"should have the value "b", and has "a""#),
        (r##"expect = "#field", attributes = { title = false }"##, "should have none for title"),
        (r##"expect = "#field", visible = false"##, "should not be visible"),
        (r#"expect = "i", count = 3"#, "should have 3 visible matches, and has 2"),
        (r#"expect_url = "/other*""#, "the address should be /other*, and is /"),
        (r#"eval = "Promise.reject(new Error('no luck'))""#, "no luck"),
        (r#"run = "exit 7""#, "exit code 7"),
    ];
    let mut config = String::from(
        r##"
        [[scenario]]
        name = "waits"
        steps = [
          { goto = "/" }, { click = "#late" }, { expect = "#late", contains = "2025-06-16T12:00:1" },
          { clock = "+400d" }, { click = "#late" }, { expect = "#late", contains = "2026-07-21" },
          { clock = { from = "/now.json", pointer = "/now" } }, { click = "#late" }, { expect = "#late", contains = "2030-01-02" },
          { eval = "await new Promise((done) => setTimeout(done, 4000)); field.value = 'set'" },
          { expect = "#field", value = "set", attributes = { title = "t", lang = false } },
          { click = "#off", unavailable = "Cookies?" },
        ]
        "##,
    );
    for (index, (step, _)) in failing.iter().enumerate() {
        let steps = format!(r#"{{ goto = "/" }}, {{ {step} }}, {{ expect = "i" }}"#);
        config += &format!("[[scenario]]\nname = '{index}'\nsteps = [{steps}]\n");
    }
    let project = site(&[("index.html", page), ("now.json", r#"{"now": "2030-01-02T03:04:05Z"}"#)], &config);
    let run = against_itself(&project).exits(1);

    assert_result(&run, "waits", "behaviour", "not-run", "Cookies?");
    assert!(!run.with_status("fail").iter().any(|name| name.starts_with("waits/")), "{}", run.output);
    for (index, (_, reason)) in failing.iter().enumerate() {
        assert_result(&run, &index.to_string(), "behaviour", "fail", reason);
    }
}

//! What a capture reaches, and what it says when it can't.

use super::{against_edits, against_itself, assert_result, site};

#[test]
fn what_was_not_seen_is_no_pass() {
    let endless = r#"<div id=feed style="height:200px;overflow:auto"><p style="height:400px">Row</div>
        <script>feed.onscroll = () => feed.append(feed.firstChild.cloneNode(true))</script>"#;
    let held = r#"<p style="height:3000px">Top<script>onscroll = () => scrollTo(0, 0)</script>"#;
    let config = r#"
        pages = ["/endless.html", "/held.html", "/empty.html", "/dark.html", "/gone.html"]
        [profiles.small]
        viewport = [400, 300]
        [[scenario]]
        name = "expected"
        steps = [{ goto = "/gone.html", status = 404 }, { capture = "missing" },
                 { goto = "/empty.html" }, { capture = "empty", blank = true }]"#;
    let dark = "<body style=background:#111><div id=app></div>";
    let pages = [("endless.html", endless), ("held.html", held), ("empty.html", ""), ("dark.html", dark)];
    let run = against_itself(&site(&pages, config)).exits(3);

    let gaps: Vec<_> = run.report["gaps"].as_array().unwrap().iter().map(|gap| &gap["kind"]).collect();
    assert_eq!(gaps, ["endless-scroll", "held-scroll"]);
    assert_result(&run, "/empty.html", "pixels", "not-run", "blank");
    assert_result(&run, "/dark.html", "pixels", "not-run", "blank");
    assert_result(&run, "/gone.html", "pixels", "not-run", "404");
    assert_result(&run, "expected", "pixels", "pass", "");
}

#[test]
fn a_phone_is_panned_across_a_page_that_is_too_wide() {
    let page = r#"<meta name=viewport content="width=device-width, initial-scale=1"><style>b{color:#111}</style>
        <div style="width:1000px;height:2600px;display:flex;align-items:end;justify-content:end"><b>Corner</b></div>"#;
    let config = "pages = ['/']\n[profiles.phone]\ndevice = 'Pixel 7'\nscale = 1";
    let run =
        against_edits(&site(&[("index.html", page)], config), &[("index.html", "#111", "#c11")]).exits(1);
    assert_result(&run, "/", "pixels", "fail", "px differ");
    assert_eq!(run.report["gaps"], serde_json::json!([]));
}

#[test]
fn a_capture_covers_its_area_and_leaves_the_page_as_it_was() {
    let page = r#"<style>#tall p{color:#111} h1:hover{color:red}</style><h1>Head</h1>
        <div id=small>Small</div><div id=tall style="padding-top:1500px"><p>End</div>"#;
    let config = r##"
        [[scenario]]
        name = "areas"
        steps = [
          { goto = "/" }, { hover = "h1" }, { capture = "before", area = "viewport" }, { capture = "page" },
          { capture = "after", area = "viewport" },
          { capture = "small", element = "#small" }, { capture = "tall", element = "#tall" },
        ]"##;
    let run =
        against_edits(&site(&[("index.html", page)], config), &[("index.html", "#111", "#c11")]).exits(1);
    assert_eq!(run.with_status("fail"), ["areas/desktop/page/pixels", "areas/desktop/tall/pixels"]);
    let pixels = |name: &str| {
        let found = run.results().iter().find(|result| result["name"] == name && result["layer"] == "pixels");
        &found.unwrap()["candidate"]
    };
    assert_eq!(pixels("before"), pixels("after"));
}

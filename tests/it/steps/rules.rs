//! Rules take out the noise that they name, and no more.

use super::{against_edits, site};

const PAGE: &str = r#"<p>Took 12 ms</p><input name=token type=hidden value=abc><a href="/x?v=111">Link</a>
    <div class=advert style="width:200px;height:50px">Buy one</div><h1>Title</h1>
    <script>console.error("request 4711 failed")</script>"#;

const RULES: &str = r#"
    pages = ["/"]
    rule = [
      { rewrite = '\d+ ms', with = "N ms" },
      { ignore_attribute = "value", on = "[name=token]" },
      { rewrite = 'v=\d+', with = "v=N", within = "attributes" },
      { rewrite = 'request \d+', with = "request N", within = "errors" },
      { mask = ".advert" },
      { mask = ".absent" },
    ]"#;

const NOISE: [(&str, &str, &str); 5] = [
    ("index.html", "12 ms", "3456 ms"),
    ("index.html", "abc", "xyz"),
    ("index.html", "111", "222"),
    ("index.html", "4711", "13"),
    ("index.html", "Buy one", "Get two"),
];

#[test]
fn rules_remove_their_noise_and_are_counted() {
    let run = against_edits(&site(&[("index.html", PAGE)], RULES), &NOISE).exits(0);
    let rules = run.report["rules"].as_array().unwrap();
    let unmatched: Vec<_> =
        rules.iter().filter(|rule| rule["matches"] == 0).map(|rule| &rule["rule"]).collect();
    assert_eq!((rules.len(), unmatched), (6, vec![&"mask .absent".into()]));
}

#[test]
fn a_change_beside_the_noise_still_fails() {
    let edits =
        [&NOISE[..], &[("index.html", "Title", "Tittle"), ("index.html", "failed", "broke")]].concat();
    let run = against_edits(&site(&[("index.html", PAGE)], RULES), &edits).exits(1);
    assert_eq!(run.with_status("fail").len(), 3, "{}", run.output);
}

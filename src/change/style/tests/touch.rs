//! Which edits touch a page, hazard by hazard.

use super::{
    super::{Touch, read::MAX_BYTES, text::MAX_DEPTH},
    *,
};
use crate::model::profile::Engine;

const PAGE: &str = "html body p lineargradient #main .here .Mixed .sm:flex .col-6 [class] [id] [viewbox]";

fn touches_in(used: Option<&StyleUse>, screens: &Screens, old: &str, new: &str) -> bool {
    change(old, new).touch(used, screens, &|_| false).is_some()
}

fn touches(old: &str, new: &str) -> bool {
    touches_in(Some(&page(PAGE)), &desktop(), old, new)
}

/// In each sheet, `$` is a value that changes.
#[track_caller]
fn assert_values(expected: bool, sheets: &[&str]) {
    for sheet in sheets {
        assert_eq!(touches(&sheet.replace('$', "1"), &sheet.replace('$', "2")), expected, "{sheet}");
    }
}

#[track_caller]
fn assert_selectors(expected: bool, selectors: &[&str]) {
    for selector in selectors {
        assert_eq!(touches("", &format!("{selector} {{ order: 1 }}")), expected, "{selector}");
    }
}

#[track_caller]
fn assert_edits(expected: bool, edits: &[[&str; 2]]) {
    for [old, new] in edits {
        assert_eq!([touches(old, new), touches(new, old)], [expected; 2], "{old} to {new}");
    }
}

#[test]
#[rustfmt::skip]
fn a_selector_that_needs_an_absent_name_touches_nothing() {
    assert_selectors(false, &[
        ".gone", "#gone", "table", "[hidden]", "p.gone", ".gone p", ".here > .gone:hover", ".gone, table",
        ".gone + .here", ":is(.gone, table) p", "p:where(.gone)", "p:has(> .gone)", ".gone:not(.here)",
        ":nth-child(2n + 1 of .gone)", ":host(.gone)", "::slotted(.gone)", ".gone::part(a)", ".gone::before",
        "svg|table", "[class*=gone]", "[class^='col-7']", "[id=gone]", r".sm\:grid", ".main", "#here",
    ]);
}

#[test]
#[rustfmt::skip]
fn a_selector_that_may_match_touches() {
    assert_selectors(true, &[
        "*", ":root", "P", ".here", ".gone, p", ":not(.gone)", "p:not(:is(.gone))", ":is(.gone, .here)",
        ":not(:has(.gone))", ":is(.gone, :not(.gone))", ":nth-child(2)", ":nth-child(1 of p, .gone)",
        "::cue(b)", "::part(gone)", "::view-transition-old(.gone)", ":lang(gone)", ":state(gone)", ":host",
        "linearGradient", "[viewBox]", ".mixed", ".HERE", "#MAIN", r".sm\:flex", r".\68 ere", "gone|p", "*|p",
        "[xlink|href]", "[*|href]", "[class*='ol-']", "[class*=' col-']", "[class='here col-6' i]",
        "[class='']", "[id$=ain]", ".é", ":is(.gone, 1)", ".gone.1", "p::-webkit-inner .gone",
    ]);
}

#[test]
#[rustfmt::skip]
fn nested_rules_need_their_parents_unless_they_say_otherwise() {
    assert_values(false, &[
        ".gone { p { order: $ } }", ".gone { & p { order: $ } }", ".gone { p & { order: $ } }",
        "p { order: 0; .gone { order: $ } order: 3 }", ".gone { @media (width > 0) { order: $ } }",
        "p { @media print { order: $ } }", ".gone { p { order: 0 } order: $ }", ".gone { p:hover { order: $ } }",
        ".gone { *zoom: $; filter: progid:DX.a(b=$) }", "@scope (.gone) { p { order: $ } }",
        "@scope (p) { .gone { order: $ } }", "@supports (color: red) { .gone { order: $ } }",
    ]);
    assert_values(true, &[
        ".gone { :not(&) { order: $ } }", ".gone { :is(&, p) { order: $ } }", "p { .gone {} order: $ }",
        ".gone { :not(&) { p { order: $ } } }", "p { @media (width > 0) { order: $ } }",
        "p { --a: { .gone { order: $ } } }", "@scope (p) to (.gone) { p { order: $ } }",
        "@scope { p { order: $ } }", "@scope (p) { order: $; .gone {} }", "& p { order: $ }",
        "@supports (gone: 1) { p { order: $ } }", "@container (width < 0) { p { order: $ } }",
        "@starting-style { p { order: $ } }",
    ]);
}

#[test]
fn all_of_a_list_that_may_apply_counts() {
    assert_edits(
        true,
        &[
            ["p, .gone { order: 1 }", "p, .gone:invalid-pseudo { order: 1 }"],
            [":is(p, .gone) { order: 1 }", ":is(p, #gone) { order: 1 }"],
            ["p, .gone { & { order: 1 } }", "p, #gone { & { order: 1 } }"],
        ],
    );
}

#[test]
fn order_counts_only_among_rules_that_may_apply() {
    assert_edits(
        true,
        &[
            ["p { order: 1 } .here { order: 2 }", ".here { order: 2 } p { order: 1 }"],
            ["p { order: 1 } p { order: 2 }", "p { order: 1 } p { order: 2 } p { order: 1 }"],
            ["p { order: 1; order: 2 }", "p { order: 2; order: 1 }"],
        ],
    );
    assert_edits(
        false,
        &[
            [
                "p { order: 1 } .a { order: 2 } .b { order: 3 }",
                ".a { order: 2 } .b { order: 3 } p { order: 1 }",
            ],
            [
                "@media all { p { order: 1 } p { top: 0 } }",
                "@media all { p { order: 1 } } @media all { p { top: 0 } }",
            ],
        ],
    );
}

#[test]
fn a_layer_takes_its_place_even_with_nothing_that_applies() {
    let rules = "@layer a { p { order: 1 } } @layer b { p { order: 2 } }";
    for first in ["@layer b { .gone { top: 0 } }", "@layer b {}", "@layer b, a;", ".gone { @layer b {} }"] {
        assert_edits(true, &[[rules, &format!("{first} {rules}")]]);
    }
    for invalid in ["@layer b, a, 1;", "@layer a, b {}", "@media print { @layer a, b; }"] {
        assert_edits(
            true,
            &[[
                &format!("{invalid} @layer a {{}} @layer b {{}}"),
                &format!("{invalid} @layer b {{}} @layer a {{}}"),
            ]],
        );
    }
    assert_edits(
        true,
        &[
            [
                "@layer { p { order: 1 } * { order: 2 } }",
                "@layer { p { order: 1 } } @layer { * { order: 2 } }",
            ],
            [
                "@layer a, b; @layer c { @layer a {} @layer b {} }",
                "@layer a, b; @layer c { @layer b {} @layer a {} }",
            ],
        ],
    );
    assert_edits(false, &[[rules, &format!("{rules} @layer b, a; @layer a {{ .gone {{ top: 0 }} }}")]]);
}

#[test]
fn a_rule_that_matches_nothing_still_disables_what_must_come_first() {
    assert_edits(
        true,
        &[
            ["@import 'a.css';", ".gone {} @import 'a.css';"],
            [".gone {} @import 'a.css';", ".gone:invalid-pseudo {} @import 'a.css';"],
            ["@namespace url(a);", "@media print {} @namespace url(a);"],
            ["@layer a; @import 'a'; @import 'b';", "@layer a; @import 'a'; @layer a; @import 'b';"],
            ["@charset \"utf-8\";", "/**/@charset \"utf-8\";"],
            ["p { content: 'é' }", "\u{feff}p { content: 'é' }"],
        ],
    );
    assert_values(false, &["@import 'a.css'; .gone { order: $ }", ".gone { order: $ } @import 'a.css';"]);
}

#[test]
#[rustfmt::skip]
fn what_may_act_on_anything_touches() {
    assert_values(true, &[
        "@font-face { font-weight: $ }", "@property --a { initial-value: $ }", "@counter-style a { pad: $ '' }",
        "@keyframes spin { to { order: $ } }", "@unknown { .gone { order: $ } }", "@import 'a$.css';",
        ".gone { @apply --a$; }", "@media all { ; @keyframes a { to { order: $ } } }",
        "@media all { top: 0; p { order: $ } }", "p { color: {} .gone { order: $ } }",
        "@scope (p) { --a:hover { order: $ } }", r"@scope (p) { \2d-a: {} .gone { order: $ } }",
    ]);
}

#[test]
fn broken_syntax_reaches_as_far_as_in_a_browser() {
    assert_edits(
        true,
        &[
            [".gone { top: 0 } p { order: 1 }", ".gone { top: 0 p { order: 1 }"],
            [".gone { top: 0 } p { order: 1 }", ".gone { top: calc(0 } p { order: 1 }"],
            [".gone { top: 0 } p { order: 1 }", ".gone { top: 0 }; p { order: 1 }"],
            [".gone { top: 0 } p { order: 1 }", ".gone { top: 0 }} p { order: 1 }"],
            [".gone { top: 0 } p { order: 1 }", ".gone { top: '0 } p { order: 1 }"],
            ["p { content: 'a\n; order: 1 }", "p { content: 'a ; order: 1 }"],
        ],
    );
}

#[test]
fn spelling_is_no_change_where_it_means_nothing() {
    assert_edits(
        false,
        &[
            ["p{order:1}", "/* a */ p {\n  order : 1 ;;\n}\n/*# sourceMappingURL=a.map */"],
            [
                "p>p,:is(p+p){font:1px/2 a,b!important}",
                "p > p , :is( p + p ) { font: 1px / 2 a , b ! important }",
            ],
            ["@media(min-width:1px){p{--a:b}}", "@media  ( min-width : 1px ) { p { --a: b ; } }"],
            ["@keyframes a{0%,to{top:0}}", "@keyframes a { 0% , to { top: 0; } }"],
            ["p{top:0}", "<!-- p{top:0} .here{} -->"],
        ],
    );
    assert_edits(
        true,
        &[
            ["p .here{top:0}", "p.here{top:0}"],
            ["p :hover{top:0}", "p:hover{top:0}"],
            ["body p{top:0}", "body/**/p{top:0}"],
            ["p{top:calc(1px + 1px)}", "p{top:calc(1px+1px)}"],
            ["p{top:1px}", "p{top:1/**/px}"],
            ["p{z-index:16777216}", "p{z-index:16777217}"],
            ["p{content:'a  b'}", "p{content:'a b'}"],
            ["p{--a:1,2}", "p{--a:1, 2}"],
            ["p{--a:f(1)}", "p{--a:f(1 )}"],
            ["p{--a:1 2}", "p{--a:1 /**/2}"],
            ["p{--a:;}", "p{--a: ;}"],
            ["@container style(--a:1,2){p{top:0}}", "@container style(--a:1, 2){p{top:0}}"],
            ["@media all and (color){p{top:0}}", "@media all and(color){p{top:0}}"],
            ["@supports selector(a:hover){p{top:0}}", "@supports selector(a: hover){p{top:0}}"],
        ],
    );
    assert!(touches_in(Some(&page(".h p")), &desktop(), r".\68/**/ p{top:0}", r".\68 p{top:0}"));
}

#[test]
fn hashes_are_set_aside_only_in_addresses() {
    let renamed = |sheet: &str| touches(&sheet.replace('$', "0ldHash1"), &sheet.replace('$', "n3wHash2"));
    for sheet in [
        "p { background: url(a-$.png), url('b-$.png'), image-set('c-$.png' 1x) }",
        "p { --a: url(a-$.png) }",
        "@font-face { src: url(a-$.woff2) }",
        "@import 'a-$.css';",
        "@import url(a-$.css);",
    ] {
        assert!(!renamed(sheet), "{sheet}");
    }
    for sheet in ["p { content: '$' }", "p { content: url(data:,$) }", ":not(.a$) { top: 0 }"] {
        assert!(renamed(sheet), "{sheet}");
    }
}

#[test]
fn a_rehashed_animation_touches_only_where_it_may_run() {
    let sheets = |user: &str| {
        let sheet = format!("@keyframes $ {{ to {{ top: 0 }} }} {user}");
        ["_spin_1a2b3_1", "_spin_zyxwv_1"].map(|name| sheet.replace('$', name))
    };
    let [old, new] = sheets(".gone { animation: $ 1s }");
    assert!(!touches(&old, &new));
    let is_in_script = |word: &str| word == "_spin_1a2b3_1";
    assert!(change(&old, &new).touch(Some(&page(PAGE)), &desktop(), &is_in_script).is_some());
    for user in [
        "p { animation: _spin_1a2b3_1 1s }",
        "p { --a: '_spin_zyxwv_1' }",
        r"p { animation: \5f spin_1a2b3_1 }",
    ] {
        let [old, new] = sheets(user);
        assert!(touches(&old, &new), "{user}");
    }
    assert!(touches("@keyframes slide-left {}", "@keyframes enter-left {}"));
}

#[test]
fn a_media_condition_rules_out_only_what_surely_never_held() {
    let may_hold = |conditions: &str, profile: &Profile, resized: &[[u32; 2]], has_other_viewports| {
        let used = StyleUse { has_other_viewports, ..page(PAGE) };
        let screens = Screens::new(profile, resized.iter().copied());
        touches_in(Some(&used), &screens, "", &format!("@media {conditions} {{ p {{ top: 0"))
    };
    let (plain, narrow) = (Profile::default(), "(max-width: 600px)");
    for never in [narrow, "print", "(prefers-color-scheme: dark)", "(hover: none)", "print and (unknown)"] {
        assert!(!may_hold(never, &plain, &[], false), "{never}");
    }
    for perhaps in
        ["(unknown)", "print, (unknown)", "(max-width: 60ch)", "(max-width: 1439.99px)", "(scripting: none)"]
    {
        assert!(may_hold(perhaps, &plain, &[], false), "{perhaps}");
    }
    assert!(may_hold(narrow, &plain, &[[600, 900]], false));
    assert!(!may_hold("(max-width: 600px) { @media (min-width: 900px)", &plain, &[[600, 900]], false));
    assert!(may_hold(narrow, &plain, &[], true));
    assert!(may_hold("(prefers-color-scheme: dark)", &plain, &[], true));
    assert!(!may_hold("print", &plain, &[], true));
    assert!(may_hold(narrow, &Profile { mobile: true, ..plain.clone() }, &[], false));
    let webkit = Profile { engine: Engine::Webkit, viewport: [610, 900], ..plain };
    assert!(may_hold(narrow, &webkit, &[], false));
    assert!(!may_hold("(max-width: 500px)", &webkit, &[], false));
}

#[test]
fn svg_animation_may_set_any_class() {
    assert!(touches_in(Some(&page("svg set")), &desktop(), "", ".gone { top: 0 }"));
    assert!(!touches_in(Some(&page("svg set")), &desktop(), "", "#gone { top: 0 }"));
}

#[test]
fn any_change_touches_a_page_that_may_have_read_the_rules() {
    let reader = StyleUse { reads_rules: true, ..page(PAGE) };
    for used in [Some(&reader), None] {
        let touches = |old, new| touches_in(used, &desktop(), old, new);
        assert!(touches(".gone{top:0}", ".gone{top:1px}"));
        assert!(touches("", ".gone{}"));
        assert!(touches("p{top:var(--a,0)}", "p{top:var(--a, 0)}"));
        assert!(touches("@media all{p{top:0}p{top:0}}", "@media all{p{top:0}}@media all{p{top:0}}"));
        assert!(!touches("p{cursor:url(0ldHash1)}", "p{cursor:url(n3wHash2)}/*# sourceMappingURL=a */"));
    }
}

#[test]
fn what_cannot_be_read_is_compared_by_its_bytes() {
    let too_deep = |opening: &str| format!(".gone{{{}", opening.repeat(100_000)).into_bytes();
    let mut too_large = b".gone{}".to_vec();
    too_large.resize(MAX_BYTES + 1, b' ');
    let legacy = "@charset \"shift_jis\"; .gone{content:'é'}".into();
    let unreadable = [b".gone{content:'\xe9'}".into(), b".\0a\0{\0}\0".into(), legacy, too_large];
    for bytes in unreadable.into_iter().chain(["(", "a{", "@media{", ":is(", "--a:{"].map(too_deep)) {
        let (old, new) = (Sheet::read(&bytes), Sheet::read(&[&bytes[..], b" "].concat()));
        let touch = |new| {
            SheetChange::between(&old, new, &Renames::default())
                .touch(Some(&page("")), &desktop(), &|_| false)
        };
        assert_eq!(touch(&old), None);
        assert_eq!(touch(&new).unwrap().label, "the whole sheet");
    }
    assert_values(false, &[&format!("{}order: $", ".gone{".repeat(MAX_DEPTH as usize))]);
}

#[test]
fn a_touch_names_the_rule_and_its_places() {
    let old = ".gone{top:0}@media (min-width:600px){p>.here{top:0}}";
    let new = ".gone{top:1px}\n/*é😀*/@media (min-width:600px){p>.here{top:1px}}";
    let touch = change(old, new).touch(Some(&page(PAGE)), &desktop(), &|_| true);
    let label = "@media (min-width: 600px) p > .here".into();
    assert_eq!(touch, Some(Touch { label, positions: [Some([0, 37]), Some([1, 32])] }));
}

//! What counts as one piece, and how near a job came to it.

use super::*;
use crate::{
    change::piece::{PieceKind, Reach},
    model::side::Side,
};

/// Each label after `+` if the rule is new, `-` if it is gone, and `~` if both sides have it.
fn pieces(old: &str, new: &str) -> Vec<String> {
    let signed = change(old, new).pieces("a.css").into_iter().map(|piece| match piece.positions {
        [None, _] => format!("+{}", piece.label),
        [_, None] => format!("-{}", piece.label),
        _ => format!("~{}", piece.label),
    });
    signed.collect()
}

#[test]
fn each_differing_rule_is_one_piece() {
    let table: &[(&str, &str, &[&str])] = &[
        ("a{top:0}", "a { top: 0 }", &[]),
        ("a{top:0}b{top:0}", "a{top:1px}b{top:0}i{left:0}", &["~a", "+i"]),
        ("a{top:0}b{top:0}", "", &["-a", "-b"]),
        ("a{top:0}b{top:0}i{top:0}", "b{top:0}i{top:0}a{top:0}", &["~a"]),
        ("a{top:0}", "a:hover{top:0}", &["~a:hover"]),
        ("a{top:0}p{left:0}", "p{left:0}b{top:0}", &["+b", "-a"]),
        ("a{top:0;b{top:0}}", "a{top:0;b{top:1px}}", &["~a b"]),
        ("", "@media (max-width:600px){.nav a{top:0}}", &["+@media (max-width: 600px) .nav a"]),
        (
            "",
            "@import 'a.css';@font-face{src:url(a)}@layer a{}",
            &["+@import 'a.css'", "+@font-face", "+@layer a"],
        ),
        (
            "._a_1k9xq_1{top:0}._b_1k9xq_5{top:0}@keyframes _c_1k9xq_1{}",
            "._new_zzyyx_1{top:0}._a_zzyyx_5{top:0}._b_zzyyx_9{top:1px}@keyframes _c_zzyyx_1{}",
            &["+._new_zzyyx_1", "~._a_zzyyx_5", "~._b_zzyyx_9", "~@keyframes _c_zzyyx_1"],
        ),
        (".a[data-v-7a7a37b1]{top:0}", ".a[data-v-0c11d2e9]{top:1px}", &["~.a[data-v-0c11d2e9]"]),
        (".a.svelte-xkqzpa{top:0}", ".a.svelte-1mnopq{top:1px}", &["~.a.svelte-1mnopq"]),
    ];
    for (old, new, expected) in table {
        assert_eq!(pieces(old, new), *expected, "{old} to {new}");
    }
}

#[test]
fn an_unreadable_sheet_is_one_piece() {
    let change =
        SheetChange::between(&Sheet::read(b"a{top:0}b{top:0}"), &Sheet::read(b"\xff"), &Renames::default());
    assert_eq!(Vec::from_iter(change.pieces("a.css").iter().map(|piece| piece.kind)), [PieceKind::File]);
    assert_eq!(change.reach(Side::Candidate, Some(&page("")), &desktop()), [Reach::Used]);
}

#[test]
fn reach_tells_what_kept_a_rule_from_applying() {
    let new = "p{top:0} .gone{top:0} @media print{.gone{top:0} @media (width<5px){p{top:0}}}
               @media (min-resolution:2x),(unknown){p{top:0}}";
    let (change, loaded) = (change("b{left:0}", new), Reach::Loaded { distance: 1 });
    let unmet = |lists: &[&str]| Reach::Unmet(lists.iter().map(|&list| list.into()).collect());
    assert_eq!(
        change.reach(Side::Candidate, Some(&page("p")), &desktop()),
        [
            Reach::Used,
            loaded.clone(),
            loaded,
            unmet(&["print", "(width<5px)"]),
            unmet(&["(min-resolution: 2x), (unknown)"]),
            Reach::Absent
        ]
    );
    assert_eq!(change.reach(Side::Candidate, None, &desktop())[1..3], [Reach::Used, unmet(&["print"])]);
}

#[test]
fn a_moved_breakpoint_has_a_condition_on_each_side() {
    let change = change("@media (max-width:600px){p{top:0}}", "@media (max-width:700px){p{top:0}}");
    let lists = ["(max-width: 600px)", "(max-width: 700px)"].map(|list| vec![list.to_string()]);
    assert_eq!(Side::BOTH.map(|side| change.media_lists(side)), lists.clone().map(|lists| vec![Some(lists)]));
    let between = Screens::new(&Profile::default(), [[650, 900]]);
    let reach = Side::BOTH.map(|side| change.reach(side, Some(&page("p")), &between).remove(0));
    assert_eq!(reach, [Reach::Unmet(lists[0].clone()), Reach::Used]);
}

#[test]
fn an_animation_is_as_near_as_the_rules_that_start_it() {
    let users = "@media (prefers-reduced-motion:no-preference){.a{animation:in 1s}} .b{animation:in 1s}";
    let change = change(users, &format!("{users} @keyframes in{{to{{top:0}}}}"));
    let reach = |names| change.reach(Side::Candidate, Some(&page(names)), &desktop()).remove(0);
    assert_eq!(reach("p"), Reach::Loaded { distance: 1 });
    assert_eq!(reach(".a"), Reach::Unmet(vec!["(prefers-reduced-motion: no-preference)".into()]));
    assert_eq!(reach(".a .b"), Reach::Used);
}

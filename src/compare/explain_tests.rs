//! Explanations of made-up layouts. `tests/it/report` has those of real pages.

use super::explain;
use crate::model::{
    Digest,
    outcome::{Element, Rect, Shot},
    report::{ChangedArea, View},
    styles::Styles,
};

/// A row 20 px high. `styles` is written like a style attribute.
fn row(path: &str, label: &str, y: i32, styles: &str) -> Element {
    let declarations = styles.split("; ").filter_map(|declaration| declaration.split_once(": "));
    Element {
        path: format!("html[0]/{path}"),
        label: label.into(),
        rect: Rect { x: 0, y, width: 300, height: 20 },
        styles: Styles::new(&declarations.map(|(property, value)| (property.into(), value.into())).collect()),
        ..Element::default()
    }
}

fn item(index: usize, text: &str, y: i32) -> Element {
    Element { text: text.into(), ..row(&format!("li[{index}]"), "li", y, "") }
}

/// The causes of a change in the rows from `top` down to 100.
fn causes(top: i32, reference: &[Element], candidate: &[Element]) -> Vec<String> {
    let shot = |elements: &[Element]| {
        let rect = Rect { x: 0, y: 0, width: 300, height: 100 };
        let root = Element { path: "html[0]".into(), label: "html".into(), rect, ..Element::default() };
        let (png, pixels) = (Digest::of(""), Digest::of(""));
        [Shot {
            label: "viewport".into(),
            png,
            pixels,
            width: 300,
            height: 100,
            elements: [&[root], elements].concat(),
        }]
    };
    let rect = Rect { x: 0, y: top, width: 300, height: 100 - top as u32 };
    let areas = vec![ChangedArea { rect, ..ChangedArea::default() }];
    let mut views = [View { label: "viewport".into(), areas, ..View::default() }];
    explain(&mut views, &shot(reference), &shot(candidate));
    views[0].areas[0].causes.iter().map(ToString::to_string).collect()
}

#[test]
fn names_the_edit_and_not_what_it_displaced() {
    let side = |gap: i32| {
        let styles = format!("row-gap: {gap}px; column-gap: {gap}px");
        let width = format!("width: {0}px; inline-size: {0}px", 200 - gap);
        [row("div[0]", ".divider", 0, &styles), row("div[0]/hr[0]", "hr", gap, &width)]
    };
    assert_eq!(causes(0, &side(10), &side(11)), [".divider  gap: 10px → 11px"]);
}

#[test]
fn leaves_out_what_is_inherited_or_follows_colour_and_font_size() {
    let side = |colour: &str, size: i32| {
        let own =
            format!("color: {colour}; border-top-color: {colour}; font-size: {size}px; margin-top: {size}px");
        let child = format!("color: {colour}; font-size: {}px; line-height: {}px", size * 2, size * 3);
        [row("p[0]", "p", 0, &own), row("p[0]/b[0]", "b", 0, &child)]
    };
    assert_eq!(
        causes(0, &side("red", 10), &side("blue", 12)),
        ["p  color: red → blue; font-size: 10px → 12px"]
    );
}

#[test]
fn a_child_with_the_same_edit_as_its_parent_is_named_too() {
    let side = |styles| [row("p[0]", "p", 0, styles), row("p[0]/b[0]", "b", 0, styles)];
    let expected = ["p  padding-top: 1px → 2px", "b  padding-top: 1px → 2px"];
    assert_eq!(causes(0, &side("padding-top: 1px"), &side("padding-top: 2px")), expected);
}

#[test]
fn a_size_is_the_cause_when_nothing_else_is() {
    let side = |height| {
        let styles = format!("height: {height}px");
        [row("div[0]", ".card", 0, &styles), row("div[0]/img[0]", "img", 0, &styles)]
    };
    assert_eq!(causes(0, &side(20), &side(24)), [".card img  height: 20px → 24px"]);
}

#[test]
fn finds_a_margin_just_outside_the_area() {
    let side = |margin: i32| {
        [row("h1[0]", "h1", 0, &format!("margin-bottom: {margin}px")), item(0, "a", 20 + margin)]
    };
    assert_eq!(causes(28, &side(8), &side(9)), ["h1  margin-bottom: 8px → 9px"]);
}

#[test]
fn a_new_sibling_does_not_make_the_later_ones_look_edited() {
    let reference = [item(0, "a", 0), item(1, "c", 20), item(2, "d", 40), item(3, "pushed out", 60)];
    let candidate = [item(0, "a", 0), item(1, "b", 20), item(2, "c", 40), item(3, "d", 60)];
    assert_eq!(causes(20, &reference, &candidate), ["li  added"]);
    assert_eq!(causes(20, &candidate, &reference), ["li  removed"]);
}

#[test]
fn quotes_changed_text() {
    assert_eq!(causes(0, &[item(0, "Save", 0)], &[item(0, "Send", 0)]), ["li  text: \"Save\" → \"Send\""]);
}

#[test]
fn with_no_edit_names_what_moved_or_is_restless() {
    assert_eq!(causes(0, &[item(0, "a", 10)], &[item(0, "a", 13)]), ["li  moved 3 px down"]);
    let chart = [Element { restless: Some("it is a canvas".into()), ..row("canvas[0]", "#chart", 0, "") }];
    assert_eq!(causes(0, &chart, &chart), ["#chart  drawn differently: it is a canvas"]);
}

#[test]
fn what_was_only_pushed_into_or_out_of_sight_is_not_added_or_removed() {
    let reference = [item(4, "e", 0), item(5, "f", 60), row("li[5]/b[0]", "b", 80, "")];
    let candidate = [item(3, "d", 0), item(4, "e", 20), item(5, "f", 80)];
    assert_eq!(causes(0, &reference, &candidate), ["li  moved 20 px down"]);
}

#[test]
fn a_huge_unseen_box_is_not_taken_for_what_lies_under_the_area() {
    let mut sensor = row("div[1]", ".sensor", 0, "");
    (sensor.rect.width, sensor.rect.height) = (1_000_000, 1_000_000);
    let side = [row("i[0]", ".icon", 80, ""), sensor];
    assert_eq!(causes(80, &side, &side), [".icon  drawn differently, with the same styles"]);
}

//! The profiles that meet conditions.

use super::super::conditions::{container_widths, edges, holds, meet};
use crate::model::profile::{Engine, Profile, Scheme};

/// Lists that must hold together are written with `&` between them.
fn lists(text: &str) -> Vec<String> {
    text.split('&').map(String::from).collect()
}

fn sized(viewport: [u32; 2]) -> Profile {
    Profile { viewport, ..Profile::default() }
}

#[test]
fn a_size_lands_on_the_boundary() {
    for (text, viewport) in [
        ("", [1440, 900]),
        ("screen and (min-width: 576px)", [1440, 900]),
        ("(max-width: 600px)", [600, 900]),
        ("ONLY SCREEN AND (MAX-WIDTH:600PX)", [600, 900]),
        ("(width < 48em)", [767, 900]),
        ("(48rem >= width)", [768, 900]),
        ("(min-width: 1600px)", [1600, 900]),
        ("(width > 1600px)", [1601, 900]),
        ("(max-width: 767.98px)", [767, 900]),
        ("(400px <= width < 700px)", [699, 900]),
        ("(width: 500px)", [500, 900]),
        ("(max-width: calc(2 * (20em + 5px) - 1px))", [649, 900]),
        ("(max-width: min(50em, 700px))", [700, 900]),
        ("not all and (min-width: 640px)", [639, 900]),
        ("not ((width >= 640px) or (height < 300px))", [639, 900]),
        ("(max-width: 400px), (min-width: 1500px)", [1500, 900]),
        ("print, (max-width: 400px)", [400, 900]),
        ("(unknown), (max-width: 400px)", [400, 900]),
        ("(max-width: 900px) & (max-height: 500px)", [900, 500]),
        ("(max-device-width: 480px)", [480, 900]),
        ("(orientation: portrait)", [900, 1440]),
        ("(orientation: portrait) and (max-width: 600px)", [600, 900]),
        ("(orientation: landscape) and (max-width: 600px)", [600, 599]),
        ("(min-aspect-ratio: 2/1)", [1440, 720]),
        ("(max-aspect-ratio: 1)", [900, 900]),
        ("(min-aspect-ratio: 10)", [2000, 200]),
    ] {
        assert_eq!(meet(&lists(text), &Profile::default()), Some(sized(viewport)), "{text}");
    }
}

#[test]
fn only_the_settings_that_must_change_do() {
    let from = Profile::default;
    for (text, expected) in [
        ("print", Profile { print: true, ..from() }),
        ("not screen", Profile { print: true, ..from() }),
        ("print, (prefers-color-scheme: dark)", Profile { scheme: Scheme::Dark, ..from() }),
        ("(prefers-reduced-motion: no-preference)", Profile { reduced_motion: false, ..from() }),
        ("(prefers-contrast: more)", Profile { more_contrast: true, ..from() }),
        ("(forced-colors)", Profile { forced_colors: true, ..from() }),
        ("(hover: none) and (pointer: coarse)", Profile { touch: true, ..from() }),
        ("(min-resolution: 192dpi)", Profile { scale: 2.0, ..from() }),
        ("(resolution > 1x)", Profile { scale: 1.5, ..from() }),
        ("(-webkit-min-device-pixel-ratio: 1.3)", Profile { scale: 1.3, ..from() }),
        ("print & (max-width: 600px)", Profile { print: true, ..sized([600, 900]) }),
    ] {
        assert_eq!(meet(&lists(text), &from()), Some(expected), "{text}");
    }
}

#[test]
fn some_conditions_cannot_be_met() {
    let (too_deep, too_long) = ("(".repeat(100_000), "print,".repeat(100_000));
    for text in [
        "(max-width: 100px)",
        "(min-width: 4000px)",
        "(min-width: 900px) & (max-width: 600px)",
        "print & screen",
        "speech",
        "(unknown)",
        "not (unknown)",
        "(max-width: 60ch)",
        "(max-width: 600)",
        "(min-resolution: 5x)",
        "(hover) and (color) or (color)",
        &too_deep,
        &too_long,
    ] {
        assert_eq!(meet(&lists(text), &Profile::default()), None, "{text:.40}");
    }
}

#[test]
fn webkit_has_a_scrollbar_and_fewer_settings() {
    let webkit = |width| Profile { engine: Engine::Webkit, ..sized([width, 900]) };
    let wide = lists("(min-width: 1600px)");
    assert_eq!([1599, 1600, 1624].map(|width| holds(&wide, &webkit(width))), [Some(false), None, Some(true)]);
    assert_eq!(meet(&wide, &webkit(1440)), Some(webkit(1624)));
    assert_eq!(meet(&lists("(max-width: 600px)"), &webkit(1440)), Some(webkit(600)));
    for beyond_webkit in ["(forced-colors: active)", "(hover: none)"] {
        assert_eq!(meet(&lists(beyond_webkit), &webkit(1440)), None, "{beyond_webkit}");
    }
}

#[test]
fn edges_are_where_a_condition_only_just_holds() {
    let table: &[(&str, &[[u32; 2]])] = &[
        ("(min-width: 576px)", &[[576, 900]]),
        ("(576px < width < 100em) & (min-height: 500px)", &[[577, 900], [1599, 900], [1440, 500]]),
        ("(min-width: 576px) & (min-width: 768px)", &[[768, 900]]),
        ("(min-aspect-ratio: 4/3)", &[[1200, 900]]),
        ("(min-width: 1440px)", &[]),
        ("(min-width: 100px)", &[]),
        ("(max-width: 600px)", &[]),
        ("screen", &[]),
    ];
    for (text, viewports) in table {
        let expected: Vec<_> = viewports.iter().copied().map(sized).collect();
        assert_eq!(edges(&lists(text), &Profile::default()), expected, "{text}");
    }
}

#[test]
fn a_container_query_gives_its_boundaries() {
    let table: &[(&str, &[f64])] = &[
        ("(min-width: 400px)", &[400.0]),
        ("@container card (inline-size > 30em)", &[481.0]),
        ("card (200px <= width < 400.5px) and style(--a: b)", &[200.0, 400.0]),
        ("not (width >= 28rem)", &[447.0]),
        ("(min-height: 400px)", &[]),
        ("style(--a: b)", &[]),
    ];
    for (query, widths) in table {
        assert_eq!(container_widths(query), *widths, "{query}");
    }
}

//! The elements under some areas of a shot, with their styles, so that a report can say why pixels changed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::pixels;
use crate::{
    model::{
        outcome::{Element, Rect, WrittenRule},
        styles::Styles,
    },
    worker::{
        geometry::{Bounds, Placement},
        halt::Result,
        inspector::{Frame, Inspector},
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    path: String,
    label: String,
    #[serde(rename = "box")]
    bounds: Bounds,
    text: String,
    /// What turns the styles of the last element that has its own into this one's.
    style_edits: BTreeMap<String, Option<String>>,
    rules: Vec<WrittenRule>,
    styled_like: Option<usize>,
    restless: Option<String>,
}

/// `[x, y]` is where the shot starts in the viewport.
pub async fn describe(
    inspector: Inspector<'_>,
    areas: &[Rect],
    [x, y]: [i32; 2],
    frames: &[Frame],
) -> Result<Vec<Element>> {
    let mut elements = Vec::new();
    for (index, frame) in frames.iter().enumerate().filter(|(_, frame)| frame.visible && !areas.is_empty()) {
        let screen = inspector.placement_on_screen(frame).await?;
        let placement = Placement { x: screen.x - f64::from(x), y: screen.y - f64::from(y), ..screen };
        let in_frame = |area: &Rect| {
            let (left, top) = (f64::from(area.x), f64::from(area.y));
            let (right, bottom) = (left + f64::from(area.width), top + f64::from(area.height));
            placement.inverse().bounds(Bounds { left, top, right, bottom })
        };
        let areas: Vec<_> = areas.iter().map(in_frame).collect();
        let described: Vec<Described> = inspector.call(&frame.id, "describe", json!([areas])).await?;
        let prefix = if index == 0 { String::new() } else { format!("html[0]/frame[{index}]/") };
        let (first, mut styles) = (elements.len(), BTreeMap::new());
        for Described { path, label, bounds, text, style_edits, rules, styled_like, restless } in described {
            for (name, value) in style_edits {
                match value {
                    Some(value) => styles.insert(name, value),
                    None => styles.remove(&name),
                };
            }
            elements.push(Element {
                path: prefix.clone() + &path,
                label,
                rect: pixels::touched_by(placement.bounds(bounds)),
                text,
                styles: if styled_like.is_some() { Styles::default() } else { Styles::new(&styles) },
                rules,
                styled_like: styled_like.map(|index| first + index),
                restless,
            });
        }
    }
    Ok(elements)
}

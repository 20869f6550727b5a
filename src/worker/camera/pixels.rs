//! Masks and crops a screenshot.

use std::ops::Range;

use crate::{compare::Image, model::outcome::Rect, worker::geometry::Bounds};

const MASK: [u8; 4] = [255, 0, 255, 255];

/// The whole pixels that the bounds touch.
pub fn touched_by(bounds: Bounds) -> Rect {
    // A box that ends on a pixel's edge can come back a hair past it.
    const HAIR: f64 = 0.02;
    let (left, top) = ((bounds.left + HAIR).floor(), (bounds.top + HAIR).floor());
    let (width, height) = ((bounds.right - HAIR).ceil() - left, (bounds.bottom - HAIR).ceil() - top);
    Rect { x: left as i32, y: top as i32, width: width as u32, height: height as u32 }
}

pub fn mask(image: &mut Image, rect: Rect) {
    let width = image.width;
    for row in clip(rect, image).into_iter().flat_map(|part| rows(part, width)) {
        image.rgba[row].as_chunks_mut().0.fill(MASK);
    }
}

/// The part of the image under a box, and where it starts.
pub fn crop(image: &Image, rect: Rect) -> Option<(Image, [i32; 2])> {
    let part @ [x, y, width, height] = clip(rect, image)?;
    let rgba = rows(part, image.width).map(|row| &image.rgba[row]).collect::<Vec<_>>().concat();
    Some((Image::new(width, height, rgba), [x as i32, y as i32]))
}

/// The image's colour, if it has only one.
pub fn only_colour(image: &Image) -> Option<[u8; 4]> {
    let bytes = &image.rgba;
    (bytes[4..] == bytes[..bytes.len() - 4]).then(|| [bytes[0], bytes[1], bytes[2], bytes[3]])
}

/// The part of a box that lies in the image, as x, y, width and height.
fn clip(rect: Rect, image: &Image) -> Option<[u32; 4]> {
    let span = |start: i32, length: u32, limit: u32| {
        let (from, to) = (i64::from(start).max(0), (i64::from(start) + i64::from(length)).min(limit.into()));
        (from < to).then(|| (from as u32, (to - from) as u32))
    };
    let ((x, width), (y, height)) =
        (span(rect.x, rect.width, image.width)?, span(rect.y, rect.height, image.height)?);
    Some([x, y, width, height])
}

/// Where each row of a clipped box lies in the image's bytes.
fn rows([x, y, width, height]: [u32; 4], image_width: u32) -> impl Iterator<Item = Range<usize>> {
    (y..y + height)
        .map(move |row| (row * image_width + x) as usize * 4)
        .map(move |start| start..start + width as usize * 4)
}

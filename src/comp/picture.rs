//! Plain operations on pictures, and the sets of pixels that are scored.

use anyhow::Result;
use image::{Rgba, RgbaImage};

use crate::{
    compare::Image,
    model::{comp::Colour, outcome::Rect},
};

pub fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let Image { width, height, rgba, .. } = Image::decode(bytes)?;
    Ok(RgbaImage::from_raw(width, height, rgba).expect("four bytes a pixel"))
}

pub fn encode(image: &RgbaImage) -> Vec<u8> {
    Image::new(image.width(), image.height(), image.to_vec()).encode()
}

/// `None` if the box is empty or leaves the image.
pub fn crop(image: &RgbaImage, rect: Rect) -> Option<RgbaImage> {
    fits(rect, image.dimensions()).then(|| {
        image::imageops::crop_imm(image, rect.x as u32, rect.y as u32, rect.width, rect.height).to_image()
    })
}

pub fn fits(rect: Rect, (width, height): (u32, u32)) -> bool {
    let within = |start: i32, length: u32, size: u32| {
        start >= 0 && length > 0 && i64::from(start) + i64::from(length) <= i64::from(size)
    };
    within(rect.x, rect.width, width) && within(rect.y, rect.height, height)
}

pub fn magnified(rect: Rect, factor: u32) -> Rect {
    Rect {
        x: rect.x.saturating_mul(factor as i32),
        y: rect.y.saturating_mul(factor as i32),
        width: rect.width.saturating_mul(factor),
        height: rect.height.saturating_mul(factor),
    }
}

/// Averages each square of `factor` pixels a side into one.
pub fn reduced(image: RgbaImage, factor: u32) -> RgbaImage {
    if factor == 1 {
        return image;
    }
    let count = factor * factor;
    RgbaImage::from_fn(image.width() / factor, image.height() / factor, |x, y| {
        let mut sums = [count / 2; 4];
        for part in 0..count {
            let pixel = image.get_pixel(x * factor + part % factor, y * factor + part / factor);
            sums.iter_mut().zip(pixel.0).for_each(|(sum, value)| *sum += u32::from(value));
        }
        Rgba(sums.map(|sum| (sum / count) as u8))
    })
}

/// The colour that a pixel shows in front of a background.
pub fn over(pixel: [u8; 4], background: Colour) -> Colour {
    let [red, green, blue, alpha] = pixel;
    if alpha == u8::MAX {
        return [red, green, blue];
    }
    let alpha = u32::from(alpha);
    std::array::from_fn(|channel| {
        let mixed = u32::from(pixel[channel]) * alpha + u32::from(background[channel]) * (255 - alpha);
        ((mixed + 127) / 255) as u8
    })
}

pub fn flatten(image: &mut RgbaImage, background: Colour) {
    for pixel in image.pixels_mut() {
        let [red, green, blue] = over(pixel.0, background);
        *pixel = Rgba([red, green, blue, u8::MAX]);
    }
}

pub const WHITE: Colour = [u8::MAX; 3];

pub fn pixels(image: &RgbaImage) -> &[[u8; 4]] {
    image.as_raw().as_chunks().0
}

/// How far apart two pixels are in the channel in which they differ most.
pub fn separation(a: [u8; 4], b: [u8; 4]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// Some of an image's pixels.
#[derive(Clone, Debug)]
pub struct Selection {
    rows: Vec<std::ops::Range<usize>>,
}

impl Selection {
    /// The pixels of a box that fits the image, but for those in any hole.
    pub fn of(rect: Rect, holes: &[Rect], image_width: u32) -> Self {
        let span = |start: i32, length: u32| start as usize..start as usize + length as usize;
        let mut holes: Vec<_> =
            holes.iter().map(|hole| (span(hole.x, hole.width), span(hole.y, hole.height))).collect();
        holes.sort_by_key(|(columns, _)| columns.start);
        let columns = span(rect.x, rect.width);
        let mut rows = Vec::new();
        for y in span(rect.y, rect.height) {
            let row = y * image_width as usize;
            let mut x = columns.start;
            for (hole, _) in holes.iter().filter(|(_, rows)| rows.contains(&y)) {
                rows.push(row + x..row + hole.start.min(columns.end));
                x = x.max(hole.end);
            }
            rows.push(row + x..row + columns.end);
        }
        rows.retain(|row| !row.is_empty());
        Self { rows }
    }

    pub fn count(&self) -> u64 {
        self.rows.iter().map(|row| row.len() as u64).sum()
    }

    /// Each pixel's index, counting row by row.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().cloned().flatten()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn any_box() -> impl Strategy<Value = Rect> {
        (0..8, 0..8, 1..8u32, 1..8u32).prop_map(|(x, y, width, height)| Rect { x, y, width, height })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_selection_is_its_box_less_its_holes(rect in any_box(), holes in prop::collection::vec(any_box(), 0..4)) {
            let holds = |rect: &Rect, at: usize| {
                (rect.x..rect.x + rect.width as i32).contains(&(at as i32 % 16))
                    && (rect.y..rect.y + rect.height as i32).contains(&(at as i32 / 16))
            };
            let expected: Vec<_> =
                (0..256).filter(|&at| holds(&rect, at) && !holes.iter().any(|hole| holds(hole, at))).collect();
            let selection = Selection::of(rect, &holes, 16);
            prop_assert_eq!(selection.count(), expected.len() as u64);
            prop_assert_eq!(selection.indices().collect::<Vec<_>>(), expected);
        }
    }
}

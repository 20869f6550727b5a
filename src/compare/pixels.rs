//! The exact comparison of two images, and the picture of their difference.

use anyhow::{Context, Result};

use super::{
    areas::Grid,
    image::{Image, MAX_PIXELS, check_size, encode_png},
};
use crate::model::{Digest, outcome::Rect};

/// The diff's palette is this many pale greys, and then the two marks.
const GREYS: u8 = 32;
const CHANGED: u8 = GREYS;
const ONE_SIDE_ONLY: u8 = GREYS + 1;
/// Stretches of this many pixels are compared at once, since most are equal.
const STRETCH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PixelDiff {
    /// A pixel that only one image has differs.
    pub differing: u64,
    /// Boxes around all differing pixels, from top to bottom.
    pub areas: Vec<Rect>,
    /// A PNG of the candidate, faded, with those pixels marked. `None` if there are none.
    pub png: Option<Vec<u8>>,
}

/// Compares two images, laid on each other at their top left corners.
pub fn pixels(reference: &Image, candidate: &Image) -> Result<PixelDiff> {
    if reference == candidate {
        return Ok(PixelDiff::default());
    }
    let (width, height) = (reference.width.max(candidate.width), reference.height.max(candidate.height));
    check_size(width, height, MAX_PIXELS).context("the two images can't be laid on each other")?;
    let planes = if reference.is_deep() || candidate.is_deep() { 2 } else { 1 };
    let mut marks = vec![GREYS - 1; width as usize * height as usize];
    let mut grid = Grid::new(width, height);
    let mut differing = 0;

    for (y, marks) in (0..).zip(marks.chunks_exact_mut(width as usize)) {
        let [old, new] =
            [reference, candidate].map(|image| if y < image.height { image.row(y) } else { [&[][..]; 2] });
        fade(new[0], marks);
        let (shared, reach) = (old[0].len().min(new[0].len()), old[0].len().max(new[0].len()));
        let mut mark = |x: usize, kind: u8| {
            if marks[x] != kind {
                marks[x] = kind;
                differing += 1;
                grid.add(x as u32, y);
            }
        };
        for plane in 0..planes {
            each_difference(&old[plane][..shared], &new[plane][..shared], |x| mark(x, CHANGED));
        }
        (shared / 4..reach / 4).for_each(|x| mark(x, ONE_SIDE_ONLY));
    }

    let png = encode_png(width, height, &marks, |encoder| {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette());
        encoder.set_filter(png::Filter::Up);
    });
    Ok(PixelDiff { differing, areas: grid.areas(), png: Some(png) })
}

/// Covers each differing pixel in a box: its place there, and its two values.
pub(super) fn change_in(rect: Rect, reference: &Image, candidate: &Image) -> Digest {
    // A few pixels at a glyph's edge take their values from what is behind it, which differs from page to page.
    const EDGE_PIXELS: u32 = 8;
    if rect.width * rect.height <= EDGE_PIXELS {
        return Digest::of_value(&(rect.x, rect.width, rect.height));
    }
    let mut hasher = blake3::Hasher::new();
    for y in 0..rect.height {
        let [old, new] = [reference, candidate].map(|image| {
            let row = Some(rect.y as u32 + y)
                .filter(|row| *row < image.height)
                .map_or(&[][..], |row| image.row(row)[0]);
            let rest = row.get(rect.x as usize * 4..).unwrap_or_default();
            &rest[..rest.len().min(rect.width as usize * 4)]
        });
        let shared = old.len().min(new.len());
        let mut differences = Vec::new();
        each_difference(&old[..shared], &new[..shared], |x| {
            differences
                .extend((x as u32).to_le_bytes().iter().chain(&old[x * 4..][..4]).chain(&new[x * 4..][..4]));
        });
        for part in [&differences, &old[shared..], &new[shared..]] {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
    }
    hasher.finalize().into()
}

fn each_difference(old: &[u8], new: &[u8], mut found: impl FnMut(usize)) {
    if old == new {
        return;
    }
    for (stretch, (old, new)) in old.chunks(STRETCH * 4).zip(new.chunks(STRETCH * 4)).enumerate() {
        if old != new {
            let pairs = old.as_chunks::<4>().0.iter().zip(new.as_chunks::<4>().0);
            pairs
                .enumerate()
                .filter(|(_, (old, new))| old != new)
                .for_each(|(x, _)| found(stretch * STRETCH + x));
        }
    }
}

/// Green stands in for brightness, and what is transparent counts as white.
fn fade(rgba: &[u8], marks: &mut [u8]) {
    for (&[_, green, _, alpha], mark) in rgba.as_chunks::<4>().0.iter().zip(marks) {
        *mark = (green | !alpha) >> 3;
    }
}

fn palette() -> Vec<u8> {
    let greys = (0..GREYS).map(|level| [193 + level * 2; 3]);
    greys.chain([[230, 0, 90], [255, 170, 0]]).flatten().collect()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::compare::areas::{MAX_AREAS, overlap};

    fn speckled() -> impl Strategy<Value = Image> {
        let size = prop_oneof![3 => Just((190, 170)), 1 => (1..200u32, 1..200u32)];
        (size, vec(any::<prop::sample::Index>(), 0..40)).prop_map(|((width, height), specks)| {
            let mut rgba = vec![255; (width * height * 4) as usize];
            for speck in specks {
                *speck.get_mut(&mut rgba) = 254;
            }
            Image::new(width, height, rgba)
        })
    }

    fn at(image: &Image, x: u32, y: u32) -> Option<&[u8]> {
        (x < image.width && y < image.height).then(|| &image.row(y)[0][x as usize * 4..][..4])
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn counts_boxes_and_marks_exactly_the_pixels_that_differ(old in speckled(), new in speckled()) {
            let diff = pixels(&old, &new).unwrap();
            let places = (0..200).flat_map(|y| (0..200).map(move |x| (x, y)));
            let differing: Vec<_> = places.filter(|&(x, y)| at(&old, x, y) != at(&new, x, y)).collect();
            prop_assert_eq!(diff.differing, differing.len() as u64);
            prop_assert!(diff.areas.len() <= MAX_AREAS);

            let picture = diff.png.map(|png| Image::decode(&png).unwrap());
            let is_marked = |pixel: &[u8]| pixel[0] != pixel[2];
            let marked = picture.iter().flat_map(|image| image.rgba.chunks(4)).filter(|pixel| is_marked(pixel));
            prop_assert_eq!(marked.count(), differing.len());
            for (x, y) in differing {
                let pixel = Rect { x: x as i32, y: y as i32, width: 1, height: 1 };
                prop_assert_eq!(diff.areas.iter().filter(|area| overlap(area, &pixel)).count(), 1);
                prop_assert!(is_marked(at(picture.as_ref().unwrap(), x, y).unwrap()));
            }
        }
    }

    #[test]
    fn changes_far_apart_get_a_tight_box_each() {
        let old = Image::new(200, 100, vec![255; 80_000]);
        let mut new = old.clone();
        for (x, y) in [(150, 90), (15, 3), (17, 5)] {
            new.rgba[(y * 200 + x) * 4] = 254;
        }
        let expected =
            [Rect { x: 15, y: 3, width: 3, height: 3 }, Rect { x: 150, y: 90, width: 1, height: 1 }];
        assert_eq!(pixels(&old, &new).unwrap().areas, expected);
    }

    #[test]
    fn a_change_is_the_same_wherever_it_shows_and_whatever_is_around_it() {
        let change = |x: usize, around: u8, after: u8| {
            let [old, new] = [7, after].map(|level| {
                let mut image = Image::new(30, 1, vec![around; 120]);
                image.rgba[x * 4..][..4].fill(level);
                image.rgba[x * 4 + 40..][..4].fill(level);
                image
            });
            change_in(pixels(&old, &new).unwrap().areas[0], &old, &new)
        };
        assert_eq!(change(1, 255, 8), change(12, 0, 8));
        assert_ne!(change(1, 255, 8), change(1, 255, 9));
    }

    #[test]
    fn a_wide_and_a_tall_image_are_refused_before_their_union_is_made() {
        let line = |width, height| Image::new(width, height, vec![0; 400_000]);
        let error = pixels(&line(100_000, 1), &line(1, 100_000)).unwrap_err();
        assert!(format!("{error:#}").contains("too large"));
    }
}

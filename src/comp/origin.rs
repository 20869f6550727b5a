//! Whether an image was taken from the approved picture: by the mark that a crop carries, or by its looks.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{RgbaImage, imageops};
use regex::bytes::Regex;

use super::picture::{self, WHITE};
use crate::model::Digest;

const OUR_MARK: &str = "parity:crop-of";
const MARKS: [&str; 2] = [OUR_MARK, "impeccable:crop-of"];

/// The side of the grid on which two images are compared, whatever their sizes.
const GRID: u32 = 32;

/// A PNG that says, in a text chunk, where it was cut from.
pub fn marked_png(image: &RgbaImage, origin: &str) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_itxt_chunk(OUR_MARK.into(), origin.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image)?;
    writer.finish()?;
    Ok(png)
}

/// The looks of the approved pictures.
pub struct Originals(Vec<Likeness>);

impl Originals {
    pub fn new<'a>(pictures: impl IntoIterator<Item = &'a RgbaImage>) -> Self {
        Self(pictures.into_iter().filter_map(Likeness::of).collect())
    }

    /// Why a file may not be shown: for what it is, or for an image that it holds as a `data:` URL.
    pub fn objection(&self, file: &[u8]) -> Option<String> {
        self.objection_unless(file, &BTreeSet::new())
    }

    /// The same, but for the files that are declared as textures.
    pub fn objection_unless(&self, file: &[u8], textures: &BTreeSet<Digest>) -> Option<String> {
        if textures.contains(&Digest::of(file)) {
            return None;
        }
        if image::guess_format(file).is_err() {
            let objection =
                embedded_images(file).find_map(|image| self.objection_unless(&image, textures))?;
            return Some(format!("holds an image that {objection}"));
        }
        // A chunk's keyword is never compressed, so this finds it wherever the chunk stands.
        if let Some(mark) = MARKS.iter().find(|mark| memchr::memmem::find(file, mark.as_bytes()).is_some()) {
            return Some(format!("is a crop of a comp (it carries the mark {mark})"));
        }
        let likeness = Likeness::of(&picture::decode(file).ok()?)?;
        self.0.iter().any(|original| original.matches(&likeness)).then(|| "is a copy of the comp".to_owned())
    }
}

fn embedded_images(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    static DATA_URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)data:[\w/+.;=-]*;base64,([A-Za-z0-9+/]+=*)").expect("the pattern is valid")
    });
    DATA_URL.captures_iter(text).filter_map(|found| BASE64_STANDARD.decode(&found[1]).ok())
}

/// The colour channels of each cell of the grid, less their averages.
struct Likeness(Vec<[f64; 3]>);

impl Likeness {
    /// `None` for an image that is too small or too plain to be recognised.
    fn of(image: &RgbaImage) -> Option<Self> {
        if image.width().min(image.height()) < GRID / 2 {
            return None;
        }
        let mut image = image.clone();
        picture::flatten(&mut image, WHITE);
        let grid = imageops::resize(&image, GRID, GRID, imageops::FilterType::Triangle);
        let cells = picture::pixels(&grid);
        let average: [f64; 3] = std::array::from_fn(|channel| {
            cells.iter().map(|cell| f64::from(cell[channel])).sum::<f64>() / cells.len() as f64
        });
        let centred =
            |cell: &[u8; 4]| std::array::from_fn(|channel| f64::from(cell[channel]) - average[channel]);
        let likeness = Self(cells.iter().map(centred).collect());
        likeness.0.as_flattened().iter().any(|value| value.abs() >= 2.0).then_some(likeness)
    }

    fn product(&self, other: &Self) -> f64 {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).map(|(a, b)| a * b).sum()
    }

    /// Alike overall, and nearly everywhere. A photograph that fills most of a comp is alike overall
    /// too, and differs where the comp has its text and controls.
    fn matches(&self, other: &Self) -> bool {
        let correlation = self.product(other) / (self.product(self) * other.product(other)).sqrt();
        let unlike = |(a, b): &(&[f64; 3], &[f64; 3])| a.iter().zip(*b).any(|(a, b)| (a - b).abs() > 16.0);
        correlation >= 0.95 && self.0.iter().zip(&other.0).filter(unlike).count() <= self.0.len() / 200
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::{DynamicImage, ImageFormat, Rgba, imageops::FilterType};

    use super::*;

    fn photograph() -> RgbaImage {
        RgbaImage::from_fn(320, 200, |x, y| Rgba([(x * 3 / 4) as u8, y as u8, ((x + y) / 3) as u8, 255]))
    }

    fn comp() -> RgbaImage {
        let mut comp = photograph();
        imageops::replace(&mut comp, &RgbaImage::from_pixel(50, 16, Rgba([255; 4])), 130, 90);
        comp
    }

    fn objection(image: RgbaImage, format: ImageFormat) -> Option<String> {
        let mut file = Cursor::new(Vec::new());
        DynamicImage::from(image).into_rgb8().write_to(&mut file, format).unwrap();
        Originals::new([&comp()]).objection(file.get_ref())
    }

    #[test]
    fn a_copy_is_known_resized_recompressed_or_brightened() {
        let copies = [
            objection(comp(), ImageFormat::Png),
            objection(comp(), ImageFormat::Jpeg),
            objection(imageops::resize(&comp(), 160, 100, FilterType::Nearest), ImageFormat::WebP),
            objection(imageops::resize(&comp(), 500, 200, FilterType::CatmullRom), ImageFormat::Png),
            objection(imageops::brighten(&comp(), 6), ImageFormat::Png),
        ];
        assert_eq!(copies, [(); 5].map(|()| Some("is a copy of the comp".to_owned())));
    }

    #[test]
    fn the_photograph_behind_a_comp_is_no_copy_of_it() {
        assert_eq!(objection(photograph(), ImageFormat::Png), None);
    }

    #[test]
    fn a_mark_is_found_in_a_file_and_in_a_data_url_within_a_data_url() {
        let originals = Originals::new([]);
        let crop = marked_png(&photograph(), "design/ünï.png").unwrap();
        assert_eq!(picture::decode(&crop).unwrap(), photograph());
        assert!(originals.objection(&crop).unwrap().contains("parity:crop-of"));
        let svg =
            format!("<svg><image href='data:image/png;base64,{}'/></svg>", BASE64_STANDARD.encode(crop));
        let css = format!("a{{background:url(data:image/svg+xml;base64,{})}}", BASE64_STANDARD.encode(svg));
        assert!(originals.objection(css.as_bytes()).unwrap().contains("parity:crop-of"));
        assert_eq!(originals.objection(b"<p>We write parity:crop-of into crops.</p>"), None);
    }
}

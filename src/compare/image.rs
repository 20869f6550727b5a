//! Decoded images. Sizes are checked from the header, before any memory is spent on pixels.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat,
    codecs::{gif::GifDecoder, jpeg::JpegDecoder, webp::WebPDecoder},
};

use super::packed::{self, Samples};
use crate::model::Digest;

/// 256 MB when decoded.
pub(super) const MAX_PIXELS: u64 = 64_000_000;
const MAX_FILE_BYTES: u64 = 128 << 20;
const ANIMATED: &str = "it is animated, and only still images can be compared";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
    /// The low byte of each 16-bit sample. Empty if 8 bits say everything.
    low_bytes: Vec<u8>,
}

impl Image {
    /// The most that is decoded, and so the most that a config may ask a browser to draw.
    pub const MAX_PIXELS: u64 = MAX_PIXELS;

    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        assert_eq!(rgba.len(), width as usize * height as usize * 4, "four bytes a pixel");
        Self { width, height, rgba, low_bytes: Vec::new() }
    }

    /// Decodes a still PNG, JPEG, WebP or GIF, or a packed screenshot.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let input = Cursor::new(bytes);
        match image::guess_format(bytes) {
            _ if bytes.starts_with(packed::MAGIC) => Ok(Samples::unpack(bytes)?.into_image()),
            // The decoder is slow to add an alpha channel.
            Ok(ImageFormat::Png) if let Some(samples) = Samples::of_png(bytes) => Ok(samples.into_image()),
            Ok(ImageFormat::Png) => decode_png(bytes),
            Ok(ImageFormat::Jpeg) => decode_with(JpegDecoder::new(input)?),
            Ok(ImageFormat::WebP) => {
                let decoder = WebPDecoder::new(input)?;
                ensure!(!decoder.has_animation(), ANIMATED);
                decode_with(decoder)
            }
            Ok(ImageFormat::Gif) => {
                let image = decode_with(GifDecoder::new(input.clone())?)?;
                let mut decoder = GifDecoder::new(input)?;
                decoder.set_limits(image::Limits::default())?;
                ensure!(decoder.into_frames().nth(1).is_none(), ANIMATED);
                Ok(image)
            }
            _ => bail!("it is not a PNG, JPEG, WebP or GIF image"),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&Self::read_bytes(path)?).with_context(|| unreadable(path))
    }

    /// An image's file, undecoded.
    pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
        let read = || {
            let about = path.metadata()?;
            ensure!(about.is_file(), "it is not a regular file");
            ensure!(about.len() <= MAX_FILE_BYTES, "it is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
            let mut bytes = Vec::with_capacity(about.len() as usize);
            File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        read().with_context(|| unreadable(path))
    }

    /// As an 8-bit PNG.
    pub fn encode(&self) -> Vec<u8> {
        encode_png(self.width, self.height, &self.rgba, |encoder| encoder.set_color(png::ColorType::Rgba))
    }

    pub fn digest(&self) -> Digest {
        let digest = Digest::of_pixels(self.width, self.height, &self.rgba);
        if self.low_bytes.is_empty() {
            digest
        } else {
            Digest::of_value(&[digest, Digest::of(&self.low_bytes)])
        }
    }

    /// A row's high and low bytes. An 8-bit sample `ab` stands for the 16-bit sample `abab`.
    pub(super) fn row(&self, y: u32) -> [&[u8]; 2] {
        let length = self.width as usize * 4;
        let low = if self.low_bytes.is_empty() { &self.rgba } else { &self.low_bytes };
        [&self.rgba, low].map(|plane| &plane[y as usize * length..][..length])
    }

    pub(super) fn is_deep(&self) -> bool {
        !self.low_bytes.is_empty()
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the image {path:?}")
}

pub(super) fn check_size(width: u32, height: u32, limit: u64) -> Result<()> {
    ensure!(width > 0 && height > 0, "it has no pixels");
    ensure!(
        u64::from(width) * u64::from(height) <= limit,
        "{width}×{height} is too large: the limit is {} million pixels",
        limit / 1_000_000
    );
    Ok(())
}

fn decode_with(mut decoder: impl ImageDecoder) -> Result<Image> {
    let (width, height) = decoder.dimensions();
    check_size(width, height, MAX_PIXELS)?;
    decoder.set_limits(image::Limits::default())?;
    Ok(Image::new(width, height, DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw()))
}

fn decode_png(bytes: &[u8]) -> Result<Image> {
    const BROKEN: &str = "it is a broken PNG";
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().context(BROKEN)?;
    let (width, height) = header.size();
    let sample = if header.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    check_size(width, height, MAX_PIXELS / sample as u64)?;

    let mut reader = decoder.read_info().context(BROKEN)?;
    ensure!(reader.info().animation_control.is_none(), ANIMATED);
    let mut samples = vec![0; reader.output_buffer_size().context(BROKEN)?];
    let frame = reader.next_frame(&mut samples).context(BROKEN)?;
    reader.finish().context(BROKEN)?;

    if frame.color_type == png::ColorType::GrayscaleAlpha {
        let spread = |pixel: &[u8]| [&pixel[..sample], &pixel[..sample], pixel].concat();
        samples = samples.chunks_exact(2 * sample).flat_map(spread).collect();
    }
    if sample == 1 {
        return Ok(Image::new(width, height, samples));
    }
    let (high, low): (Vec<u8>, Vec<u8>) = samples.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
    let low_bytes = if low == high { Vec::new() } else { low };
    Ok(Image { low_bytes, ..Image::new(width, height, high) })
}

pub(super) fn encode_png(
    width: u32,
    height: u32,
    samples: &[u8],
    describe: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_compression(png::Compression::Fast);
    describe(&mut encoder);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(samples).and_then(|()| writer.finish()))
        .expect("the samples fill the image");
    bytes
}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};

    use super::*;
    use crate::compare::pixels;

    fn one_pixel(color: ColorType, depth: BitDepth, samples: &[u8]) -> Image {
        let png = encode_png(1, 1, samples, |encoder| {
            encoder.set_color(color);
            encoder.set_depth(depth);
            if color == ColorType::Indexed {
                encoder.set_palette(vec![7, 7, 7]);
            }
        });
        Image::decode(&png).unwrap()
    }

    #[test]
    fn every_way_to_store_a_pixel_gives_one_image() {
        let expected = Image::new(1, 1, vec![7, 7, 7, 255]);
        for (color, depth, samples) in [
            (ColorType::Rgb, BitDepth::Eight, &[7, 7, 7][..]),
            (ColorType::Rgba, BitDepth::Eight, &[7, 7, 7, 255]),
            (ColorType::Grayscale, BitDepth::Eight, &[7]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[7, 255]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[7, 7]),
            (ColorType::Rgb, BitDepth::Sixteen, &[7; 6]),
            (ColorType::Indexed, BitDepth::One, &[0]),
        ] {
            assert_eq!(one_pixel(color, depth, samples), expected, "{color:?} {depth:?}");
        }
    }

    #[test]
    fn the_low_byte_of_a_deep_sample_counts() {
        let deep = |last| one_pixel(ColorType::Rgb, BitDepth::Sixteen, &[7, 7, 7, 7, 7, last]);
        assert_ne!(deep(7).digest(), deep(8).digest());
        assert_eq!(pixels(&deep(7), &deep(8)).unwrap().differing, 1);
        assert_eq!(pixels(&deep(8), &deep(8)).unwrap().differing, 0);
    }

    #[test]
    fn a_png_cut_short_anywhere_is_refused() {
        let png = Image::new(4, 4, (0..64).collect()).encode();
        for length in 0..png.len() {
            assert!(Image::decode(&png[..length]).is_err(), "{length} of {} bytes", png.len());
        }
    }
}

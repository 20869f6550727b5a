//! A screenshot in less than half the room of its PNG.
//!
//! A PNG can only repeat what lies in its last few rows. zstd finds a letter that is anywhere on the screen.
//! The format is `MAGIC`, the width, the height and the bytes of a pixel as little-endian `u32`, and then the
//! RGB or RGBA samples as one zstd frame.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::{BitDepth, ColorType};
use zstd::zstd_safe::CParameter;

use super::image::{Image, MAX_PIXELS, check_size, encode_png};

pub const MAGIC: &[u8] = b"parity pixels 1\n";
/// The next levels take several times as long, and save a twentieth.
const LEVEL: i32 = 3;
/// 8 MiB, which holds a whole desktop screen.
const WINDOW_LOG: u32 = 23;

/// An image's samples as its PNG has them, so that packing and unpacking give each other's input.
#[derive(Debug, PartialEq)]
pub struct Samples {
    width: u32,
    height: u32,
    has_alpha: bool,
    bytes: Vec<u8>,
}

impl Samples {
    /// `None` unless it is a whole, still PNG in 8-bit RGB or RGBA, as browsers make them.
    pub fn of_png(png: &[u8]) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let mut reader = decoder.read_info().ok()?;
        let info = reader.info();
        let (width, height, has_alpha) = (info.width, info.height, info.color_type == ColorType::Rgba);
        let is_plain = (has_alpha || info.color_type == ColorType::Rgb)
            && info.bit_depth == BitDepth::Eight
            && info.trns.is_none()
            && info.animation_control.is_none();
        check_size(width, height, MAX_PIXELS).ok().filter(|()| is_plain)?;
        let mut bytes = vec![0; reader.output_buffer_size()?];
        reader.next_frame(&mut bytes).and_then(|_| reader.finish()).ok()?;
        Some(Self { width, height, has_alpha, bytes })
    }

    pub fn pack(&self) -> Result<Vec<u8>> {
        let mut packer = zstd::bulk::Compressor::new(LEVEL)?;
        packer.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
        let header = [self.width, self.height, 3 + u32::from(self.has_alpha)].map(u32::to_le_bytes);
        Ok([MAGIC, header.as_flattened(), &packer.compress(&self.bytes)?].concat())
    }

    pub fn unpack(packed: &[u8]) -> Result<Self> {
        const BROKEN: &str = "it is a broken screenshot";
        let parts = packed.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<12>);
        let (header, frame) = parts.context(BROKEN)?;
        let [width, height, pixel] =
            std::array::from_fn(|index| u32::from_le_bytes(header.as_chunks().0[index]));
        check_size(width, height, MAX_PIXELS)?;
        ensure!(matches!(pixel, 3 | 4), BROKEN);
        let size = width as usize * height as usize * pixel as usize;
        let bytes = zstd::bulk::decompress(frame, size).ok().filter(|bytes| bytes.len() == size);
        Ok(Self { width, height, has_alpha: pixel == 4, bytes: bytes.context(BROKEN)? })
    }

    pub fn to_png(&self) -> Vec<u8> {
        let colours = if self.has_alpha { ColorType::Rgba } else { ColorType::Rgb };
        encode_png(self.width, self.height, &self.bytes, |encoder| encoder.set_color(colours))
    }

    pub fn into_image(self) -> Image {
        if self.has_alpha {
            return Image::new(self.width, self.height, self.bytes);
        }
        let opaque: Vec<_> = self.bytes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]).collect();
        Image::new(self.width, self.height, opaque.into_flattened())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn samples() -> impl Strategy<Value = Samples> {
        (1..9u32, 1..9u32, any::<bool>()).prop_flat_map(|(width, height, has_alpha)| {
            let size = (width * height * (3 + u32::from(has_alpha))) as usize;
            prop::collection::vec(any::<u8>(), size).prop_map(move |bytes| Samples {
                width,
                height,
                has_alpha,
                bytes,
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn packing_keeps_every_pixel_and_any_cut_is_refused(samples in samples()) {
            let (png, packed) = (samples.to_png(), samples.pack().unwrap());
            prop_assert_eq!(Image::decode(&packed).unwrap(), Image::decode(&png).unwrap());
            prop_assert_eq!(&Samples::unpack(&packed).unwrap(), &samples);
            prop_assert_eq!(Samples::of_png(&png), Some(samples));
            prop_assert!((0..packed.len()).all(|length| Image::decode(&packed[..length]).is_err()));
        }
    }

    #[test]
    fn a_header_that_disagrees_with_its_samples_is_refused() {
        let packed = Samples { width: 2, height: 2, has_alpha: false, bytes: vec![7; 12] }.pack().unwrap();
        for (offset, value) in [(0, 1), (0, 3), (3, 255), (8, 4), (8, 0)] {
            let mut wrong = packed.clone();
            wrong[MAGIC.len() + offset] = value;
            assert!(Samples::unpack(&wrong).is_err(), "byte {offset} as {value}");
        }
    }
}

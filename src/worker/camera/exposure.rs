//! Turns the browser's screenshot into the picture that is compared and stored. It needs no page, so the tour
//! goes on meanwhile.

use anyhow::Result;

use super::pixels;
use crate::{
    compare::{Image, packed::Samples},
    model::{Digest, outcome::Rect},
};

pub struct Exposure {
    pub png: Vec<u8>,
    pub masks: Vec<Rect>,
    pub crop: Option<Rect>,
}

pub struct Picture {
    pub png: Vec<u8>,
    pub image: Image,
    pub(super) digest: Digest,
    pub(super) packed: Option<Vec<u8>>,
    /// Where the image starts in the viewport's screenshot.
    pub(super) origin: [i32; 2],
}

impl Exposure {
    /// `None` if nothing of the crop is in view.
    pub fn develop(self, packs: bool) -> Result<Option<Picture>> {
        let Self { mut png, masks, crop } = self;
        let samples_to_pack = |png: &[u8]| packs.then(|| Samples::of_png(png)).flatten();
        let is_whole = crop.is_none() && masks.is_empty();
        if is_whole && let Some(samples) = samples_to_pack(&png) {
            let (packed, image) = (Some(samples.pack()?), samples.into_image());
            return Ok(Some(Picture { png, digest: image.digest(), image, packed, origin: [0, 0] }));
        }
        let (mut image, mut origin) = (Image::decode(&png)?, [0, 0]);
        masks.iter().for_each(|mask| pixels::mask(&mut image, *mask));
        if let Some(rect) = crop {
            let Some(cropped) = pixels::crop(&image, rect) else { return Ok(None) };
            (image, origin) = cropped;
        }
        if !is_whole {
            png = image.encode();
        }
        let packed = samples_to_pack(&png).map(|samples| samples.pack()).transpose()?;
        Ok(Some(Picture { png, digest: image.digest(), image, packed, origin }))
    }
}

//! One screenshot: posed, masked, cropped, and described where the job asks for that.

use std::{collections::BTreeMap, ops::Range};

use serde::Deserialize;
use serde_json::json;

use super::{
    capture::Take,
    frames::{Bounds, Frame, Placement},
    halt::Result,
    stage::Stage,
};
use crate::{
    compare::Image,
    model::outcome::{Element, Rect, Shot},
};

const MASK: [u8; 4] = [255, 0, 255, 255];

#[derive(Deserialize)]
struct Pose {
    masks: Vec<Bounds>,
    posed: bool,
}

#[derive(Deserialize)]
struct Described {
    path: String,
    label: String,
    #[serde(rename = "box")]
    bounds: Bounds,
    text: String,
    styles: BTreeMap<String, String>,
    restless: Option<String>,
}

pub struct Picture {
    pub png: Vec<u8>,
    pub image: Image,
    /// Where the image starts in the viewport's screenshot.
    origin: [i32; 2],
}

/// The whole pixels that the bounds touch.
fn pixels(bounds: Bounds) -> Rect {
    // A box that ends on a pixel's edge can come back a hair past it.
    const HAIR: f64 = 0.02;
    let (left, top) = ((bounds.left + HAIR).floor(), (bounds.top + HAIR).floor());
    let (width, height) = ((bounds.right - HAIR).ceil() - left, (bounds.bottom - HAIR).ceil() - top);
    Rect { x: left as i32, y: top as i32, width: width as u32, height: height as u32 }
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

impl Stage {
    pub async fn shoot(&self, take: &mut Take, label: String, frames: &[Frame]) -> Result<()> {
        let Some(Picture { png, image, origin }) = self.picture(take.crop.as_ref(), frames).await? else {
            return Ok(());
        };
        let bytes = &image.rgba;
        take.colours.insert(
            (bytes[4..] == bytes[..bytes.len() - 4]).then(|| [bytes[0], bytes[1], bytes[2], bytes[3]]),
        );
        let asked =
            self.job.inspect.iter().filter(|inspect| inspect.capture == take.name && inspect.shot == label);
        let areas: Vec<Rect> = asked.flat_map(|inspect| inspect.areas.clone()).collect();
        let (width, height) = (image.width, image.height);
        take.shots.push(Shot {
            label,
            png: self.blobs.put(&png)?,
            pixels: image.digest(),
            width,
            height,
            elements: self.describe(&areas, origin, frames).await?,
        });
        Ok(())
    }

    /// Shoots with no page time passing. `None` if nothing of the target in `crop` is in view.
    pub async fn picture(&self, crop: Option<&Frame>, frames: &[Frame]) -> Result<Option<Picture>> {
        let (mut masks, mut posed) = (Vec::new(), Vec::new());
        for frame in frames.iter().filter(|frame| frame.visible) {
            let pose: Pose = self.inspect(&frame.id, "pose", json!([self.window().runs_smil()])).await?;
            if !pose.masks.is_empty() {
                let placement = self.placement_on_screen(frame).await?;
                masks.extend(pose.masks.into_iter().map(|mask| pixels(placement.bounds(mask))));
            }
            posed.extend(pose.posed.then_some(frame));
        }
        let mut png = self.in_time(self.window().screenshot()).await?;
        for frame in posed {
            self.inspect::<()>(&frame.id, "unpose", json!([])).await?;
        }

        let mut image = Image::decode(&png)?;
        for &mask in &masks {
            let Some(part) = clip(mask, &image) else { continue };
            for row in rows(part, image.width) {
                image.rgba[row].as_chunks_mut().0.fill(MASK);
            }
        }
        let mut origin = [0, 0];
        if let Some(frame) = crop {
            let bounds = self.inspect(&frame.id, "targetBox", json!([])).await?;
            let rect = pixels(self.placement_on_screen(frame).await?.bounds(bounds));
            let Some(part @ [x, y, width, height]) = clip(rect, &image) else { return Ok(None) };
            image = Image::new(
                width,
                height,
                rows(part, image.width).map(|row| &image.rgba[row]).collect::<Vec<_>>().concat(),
            );
            origin = [x as i32, y as i32];
        }
        if crop.is_some() || !masks.is_empty() {
            png = image.encode();
        }
        Ok(Some(Picture { png, image, origin }))
    }

    async fn describe(&self, areas: &[Rect], [x, y]: [i32; 2], frames: &[Frame]) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        for (index, frame) in
            frames.iter().enumerate().filter(|(_, frame)| frame.visible && !areas.is_empty())
        {
            let screen = self.placement_on_screen(frame).await?;
            let placement = Placement { x: screen.x - f64::from(x), y: screen.y - f64::from(y), ..screen };
            let in_frame = |area: &Rect| {
                let (left, top) = (f64::from(area.x), f64::from(area.y));
                let (right, bottom) = (left + f64::from(area.width), top + f64::from(area.height));
                placement.inverse().bounds(Bounds { left, top, right, bottom })
            };
            let areas: Vec<_> = areas.iter().map(in_frame).collect();
            let described: Vec<Described> = self.inspect(&frame.id, "describe", json!([areas])).await?;
            let prefix = if index == 0 { String::new() } else { format!("html[0]/frame[{index}]/") };
            elements.extend(described.into_iter().map(
                |Described { path, label, bounds, text, styles, restless }| Element {
                    path: prefix.clone() + &path,
                    label,
                    rect: pixels(placement.bounds(bounds)),
                    text,
                    styles,
                    restless,
                },
            ));
        }
        Ok(elements)
    }
}

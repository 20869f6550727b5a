//! The camera takes the shots of one capture: posed, masked, cropped, and described where the job asks.

mod describe;
mod pixels;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::{
    blobs::Blobs,
    geometry::Bounds,
    halt::Result,
    inspector::Frame,
    locate::{await_target, scroll_into_view},
    page::Page,
};
use crate::{
    compare::{Image, packed::Samples},
    model::{
        job::{Inspect, Job},
        outcome::Shot,
        step::Area,
    },
};

pub struct Camera {
    blobs: Blobs,
    inspections: Vec<Inspect>,
    /// The shots that need not be taken again.
    known: Vec<Shot>,
    /// The frame whose target each shot is cropped to.
    crop: Option<Frame>,
    shots: Vec<Shot>,
    /// The colours of the shots that have only one, and `None` if any has more.
    colours: BTreeSet<Option<[u8; 4]>>,
}

pub struct Picture {
    pub png: Vec<u8>,
    pub image: Image,
    packed: Option<Vec<u8>>,
    /// Where the image starts in the viewport's screenshot.
    origin: [i32; 2],
}

#[derive(Deserialize)]
struct Pose {
    masks: Vec<Bounds>,
    posed: bool,
}

impl Camera {
    pub fn new(blobs: Blobs, job: &Job, capture: &str) -> Self {
        let inspections = job.inspect.iter().filter(|inspect| inspect.capture == capture).cloned().collect();
        let known = job.known_shots.get(capture).cloned().unwrap_or_default();
        Self { blobs, inspections, known, crop: None, shots: Vec::new(), colours: BTreeSet::new() }
    }

    /// Brings the area into view, and says whether it takes scrolling to see all of it.
    pub async fn aim(&mut self, page: &mut Page, area: &Area) -> Result<bool> {
        let Area::Element(locator) = area else { return Ok(*area == Area::Page) };
        let frame = await_target(page, locator, false).await?;
        if !frame.owners.is_empty()
            || !page.inspector().call::<bool>(&frame.id, "targetFits", json!([])).await?
        {
            scroll_into_view(page, &frame, "nearest").await?;
            page.settle(page.timing().action).await?;
        }
        let frame = await_target(page, locator, false).await?;
        let fits: bool = page.inspector().call(&frame.id, "targetFits", json!([])).await?;
        self.crop = Some(frame);
        Ok(!fits)
    }

    pub async fn shoot(&mut self, page: &Page, label: String, frames: &[Frame]) -> Result<()> {
        if let Some(known) = self.known.iter().find(|shot| shot.label == label) {
            self.colours.insert(None);
            self.shots.push(known.clone());
            return Ok(());
        }
        let Some(Picture { png, image, packed, origin }) = self.picture(page, frames).await? else {
            return Ok(());
        };
        tracing::debug!("shot {label}");
        self.colours.insert(pixels::only_colour(&image));
        let asked = self.inspections.iter().filter(|inspect| inspect.shot == label);
        let areas: Vec<_> = asked.flat_map(|inspect| inspect.areas.clone()).collect();
        self.shots.push(Shot {
            label,
            png: packed
                .map_or_else(|| self.blobs.put(&png), |packed| self.blobs.put_packed(&packed, &png))?,
            pixels: image.digest(),
            width: image.width,
            height: image.height,
            elements: describe::describe(page.inspector(), &areas, origin, frames).await?,
        });
        Ok(())
    }

    /// Shoots with no page time passing. `None` if nothing of the element to crop to is in view.
    pub async fn picture(&self, page: &Page, frames: &[Frame]) -> Result<Option<Picture>> {
        let (inspector, window) = (page.inspector(), page.windows().current());
        let (mut masks, mut posed) = (Vec::new(), Vec::new());
        for frame in frames.iter().filter(|frame| frame.visible) {
            let pose: Pose = inspector.call(&frame.id, "pose", json!([window.runs_smil()])).await?;
            if !pose.masks.is_empty() {
                let placement = inspector.placement_on_screen(frame).await?;
                masks.extend(pose.masks.into_iter().map(|mask| pixels::touched_by(placement.bounds(mask))));
            }
            posed.extend(pose.posed.then_some(frame));
        }
        let mut png = page.in_time(window.screenshot()).await?;
        for frame in posed {
            inspector.call::<()>(&frame.id, "unpose", json!([])).await?;
        }

        if self.crop.is_none()
            && masks.is_empty()
            && let Some(samples) = self.samples_to_pack(&png)
        {
            let packed = Some(samples.pack()?);
            return Ok(Some(Picture { png, image: samples.into_image(), packed, origin: [0, 0] }));
        }
        let (mut image, mut origin) = (Image::decode(&png)?, [0, 0]);
        masks.iter().for_each(|mask| pixels::mask(&mut image, *mask));
        if let Some(frame) = &self.crop {
            let bounds = inspector.call(&frame.id, "targetBox", json!([])).await?;
            let rect = pixels::touched_by(inspector.placement_on_screen(frame).await?.bounds(bounds));
            let Some(cropped) = pixels::crop(&image, rect) else { return Ok(None) };
            (image, origin) = cropped;
        }
        if self.crop.is_some() || !masks.is_empty() {
            png = image.encode();
        }
        let packed = self.samples_to_pack(&png).map(|samples| samples.pack()).transpose()?;
        Ok(Some(Picture { png, image, packed, origin }))
    }

    /// The first view stays a PNG, which every report can show at no cost.
    fn samples_to_pack(&self, png: &[u8]) -> Option<Samples> {
        if self.shots.is_empty() { None } else { Samples::of_png(png) }
    }

    /// Whether all its shots show an empty page. One that is filled with a colour on purpose is not empty.
    pub async fn saw_nothing(&self, page: &Page) -> Result<bool> {
        Ok(match Vec::from_iter(&self.colours)[..] {
            _ if self.crop.is_some() => false,
            [Some([255, 255, 255, _])] => true,
            [Some(_)] => !page.inspector().call_on_top::<bool>("paintsSomething").await?,
            _ => false,
        })
    }

    pub fn count(&self) -> usize {
        self.shots.len()
    }

    pub fn into_shots(self) -> Vec<Shot> {
        self.shots
    }
}

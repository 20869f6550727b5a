//! The camera takes the shots of one capture: posed, masked, cropped, and described where the job asks.

mod describe;
mod exposure;
mod pixels;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;
use tokio::task::{JoinHandle, spawn_blocking};

use self::exposure::Exposure;
pub use self::exposure::Picture;
use super::{
    blobs::Blobs,
    geometry::Bounds,
    halt::Result,
    inspector::Frame,
    locate::{await_target, scroll_into_view},
    page::Page,
};
use crate::{
    browser::scripts::CONTROL,
    compare::Image,
    model::{outcome::Shot, step::Area},
};

pub struct Camera {
    blobs: Blobs,
    capture: String,
    /// The frame whose target each shot is cropped to.
    crop: Option<Frame>,
    film: Film,
    /// It has taken a shot itself.
    has_shot: bool,
    /// The last shot and its label, until it is in `film`.
    developing: Option<(String, JoinHandle<anyhow::Result<Option<Picture>>>)>,
}

#[derive(Default)]
pub struct Film {
    pub shots: Vec<Shot>,
    /// The colours of the whole views that have only one, and `None` if there is any other shot.
    colours: BTreeSet<Option<[u8; 4]>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pose {
    masks: Vec<Bounds>,
    posed: bool,
    /// See `page/inspector/layers.js`.
    kept_layers: bool,
    shows_video: bool,
}

impl Camera {
    pub fn new(blobs: Blobs, capture: &str) -> Self {
        Self {
            blobs,
            capture: capture.into(),
            crop: None,
            film: Film::default(),
            has_shot: false,
            developing: None,
        }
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
        if let Some(known) = page.directions().known_shot(&self.capture, &label) {
            page.in_time(page.windows().current().skip_screenshot()).await?;
            self.keep_last().await?;
            self.film.colours.insert(None);
            self.film.shots.push(known);
            return Ok(());
        }
        let exposure = self.expose(page, frames).await?;
        self.has_shot = true;
        tracing::debug!("shot {label}");
        self.keep_last().await?;
        let areas = page.directions().areas_in(&self.capture, &label);
        // The first view stays a PNG, which every report can show at no cost.
        let packs = !self.film.shots.is_empty();
        self.developing = Some((label, spawn_blocking(move || exposure.develop(packs))));

        // A crop may leave no shot to count, and elements have to be described before the page moves.
        if (self.crop.is_some() || !areas.is_empty())
            && let Some((shot, origin)) = self.keep_last().await?
        {
            shot.elements = describe::describe(page.inspector(), &areas, origin, frames).await?;
        }
        Ok(())
    }

    /// Drops the shot with this label, if it is the last and an earlier one has the same pixels.
    pub async fn drop_repeat(&mut self, label: &str) -> Result<()> {
        self.keep_last().await?;
        if let Some((last, earlier)) = self.film.shots.split_last()
            && last.label == label
            && earlier.iter().any(|shot| shot.pixels == last.pixels)
        {
            self.film.shots.pop();
        }
        Ok(())
    }

    /// Waits for the shot that is being developed. Gives it, and where it starts in the viewport.
    async fn keep_last(&mut self) -> Result<Option<(&mut Shot, [i32; 2])>> {
        let Some((label, developing)) = self.developing.take() else { return Ok(None) };
        let picture = developing.await.map_err(anyhow::Error::from)??;
        let Some(Picture { png, image, digest, packed, origin }) = picture else { return Ok(None) };
        self.film.colours.insert(pixels::only_colour(&image).filter(|_| self.crop.is_none()));
        let shot = self.film.shots.push_mut(Shot {
            label,
            png: packed
                .map_or_else(|| self.blobs.put(&png), |packed| self.blobs.put_packed(&packed, &png))?,
            pixels: digest,
            width: image.width,
            height: image.height,
            elements: Vec::new(),
        });
        Ok(Some((shot, origin)))
    }

    /// One that is not kept. `None` if nothing of the element to crop to is in view.
    pub async fn picture(&self, page: &Page, frames: &[Frame]) -> Result<Option<Picture>> {
        Ok(self.expose(page, frames).await?.develop(false)?)
    }

    /// The pixels under a box, whatever the shots are cropped to. `None` if it is out of view.
    pub async fn read_screen(&self, page: &Page, frames: &[Frame], bounds: Bounds) -> Result<Option<Image>> {
        let exposure =
            Exposure { crop: Some(pixels::touched_by(bounds)), ..self.expose(page, frames).await? };
        Ok(exposure.develop(false)?.map(|picture| picture.image))
    }

    /// Shoots with no page time passing.
    async fn expose(&self, page: &Page, frames: &[Frame]) -> Result<Exposure> {
        let (inspector, window) = (page.inspector(), page.windows().current());
        let (mut masks, mut posed, mut with_video) = (Vec::new(), Vec::new(), Vec::new());
        let (arguments, mut kept_layers) = (json!([window.runs_smil(), self.has_shot]), true);
        for frame in frames.iter().filter(|frame| frame.visible) {
            let pose: Pose = inspector.call(&frame.id, "pose", arguments.clone()).await?;
            if !pose.masks.is_empty() {
                let placement = inspector.placement_on_screen(frame).await?;
                masks.extend(pose.masks.into_iter().map(|mask| pixels::touched_by(placement.bounds(mask))));
            }
            kept_layers &= pose.kept_layers;
            posed.extend(pose.posed.then_some(frame));
            with_video.extend(pose.shows_video.then_some(frame));
        }
        if !with_video.is_empty() && window.drops_video_frames() {
            refresh_videos(page, &with_video).await?;
        }
        let png =
            page.in_time(if kept_layers { window.screenshot_again() } else { window.screenshot() }).await?;
        for frame in posed {
            inspector.call::<()>(&frame.id, "unpose", json!([])).await?;
        }
        let Some(frame) = &self.crop else { return Ok(Exposure { png, masks, crop: None }) };
        let bounds = inspector.call(&frame.id, "targetBox", json!([])).await?;
        let crop = pixels::touched_by(inspector.placement_on_screen(frame).await?.bounds(bounds));
        Ok(Exposure { png, masks, crop: Some(crop) })
    }

    pub fn count(&self) -> usize {
        self.film.shots.len() + usize::from(self.developing.is_some())
    }

    pub async fn into_film(mut self) -> Result<Film> {
        self.keep_last().await?;
        Ok(self.film)
    }
}

/// See `page/inspector/videos.js`. A video is sent by a thread of its own, so these frames are not hurried.
async fn refresh_videos(page: &Page, frames: &[&Frame]) -> Result<()> {
    for function in ["hideVideos", "showVideos"] {
        for frame in frames {
            page.inspector().call::<()>(&frame.id, function, json!([])).await?;
        }
        page.evaluate(frames[0].top(), &format!("{CONTROL}?.drawnFrame()")).await?;
    }
    Ok(())
}

impl Film {
    /// Whether all its shots show an empty page. One that is filled with a colour on purpose is not empty.
    pub async fn shows_nothing(&self, page: &Page) -> Result<bool> {
        Ok(match Vec::from_iter(&self.colours)[..] {
            [Some([255, 255, 255, _])] => true,
            [Some(_)] => !page.inspector().call_on_top::<bool>("paintsSomething").await?,
            _ => false,
        })
    }
}

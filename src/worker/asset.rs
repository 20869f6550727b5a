//! Shoots a comp's page with an image suppressed, and proves that the page is then as it was before.

use std::{collections::BTreeSet, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    blobs::Blobs,
    camera::{Camera, Picture},
    dom::dom_lines,
    halt::{Halt, Result},
    inspector::Frame,
    page::Page,
};
use crate::model::{
    Digest,
    asset::{AssetCopy, AssetObservation, Obstacle},
    job::address_of,
    step::AssetQuery,
};

/// Each costs a shot.
const MOST_COPIES: usize = 16;

#[derive(Deserialize)]
struct Found {
    /// A service worker answers the page's requests.
    intercepted: bool,
    surfaces: Vec<Surface>,
}

/// A place that may draw an image.
#[derive(Deserialize)]
struct Surface {
    label: String,
    addresses: Vec<String>,
    suppressible: bool,
    obstacle: Option<String>,
}

impl Surface {
    /// The gateway can't tell what is drawn here.
    fn is_opaque(&self) -> bool {
        self.addresses.is_empty() || self.addresses.iter().any(|address| address.starts_with("blob:"))
    }
}

/// All that suppressing an image must leave as it was.
struct PageState {
    pixels: Digest,
    dom: Vec<String>,
    geometry: Value,
    requests: usize,
}

impl PageState {
    fn differences(&self, other: &Self) -> Vec<&'static str> {
        let parts = [
            ("pixels", self.pixels == other.pixels),
            ("DOM", self.dom == other.dom),
            ("geometry", self.geometry == other.geometry),
            ("network", self.requests == other.requests),
        ];
        parts.into_iter().filter(|(_, same)| !same).map(|(name, _)| name).collect()
    }
}

struct Measurement<'a> {
    page: &'a mut Page,
    blobs: &'a Blobs,
    camera: Camera,
    top: Frame,
    obstacles: BTreeSet<Obstacle>,
}

/// `captured` is the pixels of the shot that the measurement is held against.
pub async fn measure(
    page: &mut Page,
    blobs: &Blobs,
    query: &AssetQuery,
    captured: Option<Digest>,
) -> Result<AssetObservation> {
    let (top, camera) = (page.inspector().top_frame().await?, Camera::new(blobs.clone(), ""));
    Measurement { page, blobs, camera, top, obstacles: BTreeSet::new() }.run(query, captured).await
}

impl Measurement<'_> {
    async fn run(mut self, query: &AssetQuery, captured: Option<Digest>) -> Result<AssetObservation> {
        let found: Found = self.page.inspector().call(&self.top.id, "findImages", json!([])).await?;
        let chosen = match query.file {
            Some(file) => self.copies_of(file, &found)?,
            None => self.raster_images(&found)?,
        };
        let mut observation = AssetObservation::default();
        if !chosen.is_empty() && self.obstacles.is_empty() {
            self.camera.aim(self.page, &query.area).await?;
            let mut before = self.page_state().await?;
            before.pixels = captured.unwrap_or(before.pixels);
            observation.without_all = Some(self.shoot_without(&chosen, &before).await?);
            for &index in chosen.iter().filter(|_| query.file.is_some()) {
                let without = match chosen.len() {
                    1 => None,
                    _ => Some(self.shoot_without(&[index], &before).await?),
                };
                let Surface { label, addresses, .. } = &found.surfaces[index];
                let address = addresses.iter().map(|url| shown_address(url)).collect::<Vec<_>>().join(" or ");
                observation.copies.push(AssetCopy { label: label.clone(), address, without });
            }
        }
        Ok(AssetObservation { obstacles: self.obstacles, ..observation })
    }

    fn obstacle(&mut self, label: &str, detail: String) {
        self.obstacles.insert(Obstacle { label: label.into(), detail });
    }

    /// The bodies that the gateway has served, from one address or from any.
    fn served(&self, from: Option<&str>) -> Vec<Digest> {
        self.page.backend().traffic().recorder().read(|footprint| {
            let kept = footprint.kept_bodies().into_iter();
            kept.filter(|(address, _)| from.is_none_or(|from| from == *address))
                .map(|(_, body)| body)
                .collect()
        })
    }

    /// The surfaces that show just this file. Whatever else may show it is a gap.
    fn copies_of(&mut self, file: Digest, found: &Found) -> Result<Vec<usize>> {
        let mut copies = Vec::new();
        for (index, surface) in found.surfaces.iter().enumerate() {
            let files: BTreeSet<_> = self.bodies(surface)?.iter().map(Digest::of).collect();
            let label = &surface.label;
            match &surface.obstacle {
                _ if !files.contains(&file) => {}
                Some(kind) => {
                    self.obstacle(kind, format!("{label} draws the file where it can't be measured"))
                }
                None if files.len() > 1 => {
                    self.obstacle("ambiguous-bytes", format!("{label} also got other bytes"))
                }
                None => copies.push(index),
            }
        }
        let was_served = self.served(None).contains(&file);
        if copies.is_empty() && self.obstacles.is_empty() && was_served {
            for Surface { label, obstacle, .. } in found.surfaces.iter().filter(|surface| surface.is_opaque())
            {
                let detail =
                    format!("the file was loaded, and {label} may draw it where it can't be measured");
                self.obstacle(obstacle.as_deref().unwrap_or("ambiguous-bytes"), detail);
            }
        }
        if found.intercepted {
            self.obstacle("service-worker", "it may answer with other bytes than were served".into());
        }
        if copies.len() > MOST_COPIES {
            self.obstacle("too-many-copies", format!("the file is drawn in more than {MOST_COPIES} places"));
        }
        Ok(copies)
    }

    /// An SVG file is left in place: it is how icons are usually drawn.
    fn raster_images(&self, found: &Found) -> Result<Vec<usize>> {
        let mut images = Vec::new();
        for (index, surface) in found.surfaces.iter().enumerate().filter(|(_, surface)| surface.suppressible)
        {
            if surface.is_opaque()
                || self.bodies(surface)?.iter().any(|body| image::guess_format(body).is_ok())
            {
                images.push(index);
            }
        }
        Ok(images)
    }

    /// All that the surface's addresses have stood for.
    fn bodies(&self, surface: &Surface) -> Result<Vec<Vec<u8>>> {
        let mut bodies = Vec::new();
        for url in &surface.addresses {
            bodies.extend(data_in(url));
            for blob in self.served(Some(&address_of(url))) {
                bodies.push(self.blobs.get(blob)?);
            }
        }
        Ok(bodies)
    }

    async fn shoot_without(&mut self, surfaces: &[usize], before: &PageState) -> Result<Digest> {
        self.page.inspector().call::<()>(&self.top.id, "suppressImages", json!([surfaces])).await?;
        let png = self.picture().await?.png;
        for label in
            self.page.inspector().call::<Vec<String>>(&self.top.id, "overriddenImages", json!([])).await?
        {
            self.obstacle("suppression-overridden", format!("the page's own style for {label} wins"));
        }
        self.page.inspector().call::<()>(&self.top.id, "restoreImages", json!([])).await?;
        self.page.draw_and_settle(Duration::ZERO).await?;
        let differences = self.page_state().await?.differences(before);
        if !differences.is_empty() {
            self.obstacle("not-restored", format!("measuring changed the page's {}", differences.join(", ")));
        }
        Ok(self.blobs.put(&png)?)
    }

    async fn page_state(&self) -> Result<PageState> {
        let image = self.picture().await?.image;
        let dom = dom_lines(self.page.inspector(), &self.top, false).await?;
        let geometry = self.page.inspector().call(&self.top.id, "geometry", json!([])).await?;
        let pixels = image.digest();
        Ok(PageState { pixels, dom, geometry, requests: self.page.backend().traffic().open().begun() })
    }

    async fn picture(&self) -> Result<Picture> {
        let picture = self.camera.picture(self.page, &self.page.inspector().all_frames().await?).await?;
        picture.ok_or_else(|| Halt::behaviour("the element left the viewport while its images were measured"))
    }
}

/// The bytes of a `data:` URL.
fn data_in(url: &str) -> Option<Vec<u8>> {
    let (kind, data) = url.strip_prefix("data:")?.split_once(',')?;
    let data: Vec<_> = percent_encoding::percent_decode_str(data).collect();
    if kind.ends_with(";base64") { BASE64_STANDARD.decode(data).ok() } else { Some(data) }
}

fn shown_address(url: &str) -> String {
    if url.starts_with("data:") { "a data: URL".into() } else { address_of(url) }
}

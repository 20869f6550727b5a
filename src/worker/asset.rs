//! Shoots a comp's page with an image suppressed, and proves that the page is then as it was before.

use std::{collections::BTreeSet, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    capture::Take,
    frames::Frame,
    gateway::address_of,
    halt::{Halt, Result},
    shot::Picture,
    stage::Stage,
};
use crate::model::{
    Digest,
    asset::{AssetCopy, AssetObservation, AssetQuery},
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
struct Standing {
    pixels: Digest,
    dom: Vec<String>,
    geometry: Value,
    requests: usize,
}

impl Standing {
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

impl Stage {
    /// Follows the capture whose shot the measurement is held against.
    pub async fn measure_asset(&mut self, query: &AssetQuery) -> Result<()> {
        let mut take = Take::default();
        let top = self.top_frame().await?;
        let found: Found = self.inspect(&top.id, "findImages", json!([])).await?;
        let chosen = match query.file {
            Some(file) => self.copies_of(file, &found, &mut take)?,
            None => self.raster_images(&found)?,
        };
        let mut observation = AssetObservation::default();
        if !chosen.is_empty() && take.obstacles.is_empty() {
            self.frame_area(&query.area, &mut take).await?;
            let mut before = self.standing(&top, &take).await?;
            let captured = self.outcome.captures.last().and_then(|capture| capture.shots.first());
            before.pixels = captured.map_or(before.pixels, |shot| shot.pixels);
            observation.without_all = Some(self.shoot_without(&chosen, &top, &before, &mut take).await?);
            for &index in chosen.iter().filter(|_| query.file.is_some()) {
                let without = match chosen.len() {
                    1 => None,
                    _ => Some(self.shoot_without(&[index], &top, &before, &mut take).await?),
                };
                let Surface { label, addresses, .. } = &found.surfaces[index];
                let address = addresses.iter().map(|url| shown_address(url)).collect::<Vec<_>>().join(" or ");
                observation.copies.push(AssetCopy { label: label.clone(), address, without });
            }
        }
        observation.obstacles = take.obstacles;
        self.outcome.assets.push(observation);
        Ok(())
    }

    /// The surfaces that show just this file. Whatever else may show it is a gap.
    fn copies_of(&self, file: Digest, found: &Found, take: &mut Take) -> Result<Vec<usize>> {
        let mut copies = Vec::new();
        for (index, surface) in found.surfaces.iter().enumerate() {
            let files: BTreeSet<_> = self.bodies(surface)?.iter().map(Digest::of).collect();
            let label = &surface.label;
            match &surface.obstacle {
                _ if !files.contains(&file) => {}
                Some(kind) => {
                    take.obstacle(kind, format!("{label} draws the file where it can't be measured"))
                }
                None if files.len() > 1 => {
                    take.obstacle("ambiguous-bytes", format!("{label} also got other bytes"))
                }
                None => copies.push(index),
            }
        }
        let was_served = self.traffic.log().served.values().any(|bodies| bodies.contains(&file));
        if copies.is_empty() && take.obstacles.is_empty() && was_served {
            for Surface { label, obstacle, .. } in found.surfaces.iter().filter(|surface| surface.is_opaque())
            {
                let detail =
                    format!("the file was loaded, and {label} may draw it where it can't be measured");
                take.obstacle(obstacle.as_deref().unwrap_or("ambiguous-bytes"), detail);
            }
        }
        if found.intercepted {
            take.obstacle("service-worker", "it may answer with other bytes than were served".into());
        }
        if copies.len() > MOST_COPIES {
            take.obstacle("too-many-copies", format!("the file is drawn in more than {MOST_COPIES} places"));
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
            let served = self.traffic.log().served.get(&address_of(url)).cloned();
            for blob in served.into_iter().flatten() {
                bodies.push(self.blobs.get(blob)?);
            }
        }
        Ok(bodies)
    }

    async fn shoot_without(
        &mut self,
        surfaces: &[usize],
        top: &Frame,
        before: &Standing,
        take: &mut Take,
    ) -> Result<Digest> {
        self.inspect::<()>(&top.id, "suppressImages", json!([surfaces])).await?;
        let png = self.picture_of(take).await?.png;
        for label in self.inspect::<Vec<String>>(&top.id, "overriddenImages", json!([])).await? {
            take.obstacle("suppression-overridden", format!("the page's own style for {label} wins"));
        }
        self.inspect::<()>(&top.id, "restoreImages", json!([])).await?;
        self.pane().owes_frame = true;
        self.settle(Duration::ZERO).await?;
        let differences = self.standing(top, take).await?.differences(before);
        if !differences.is_empty() {
            take.obstacle("not-restored", format!("measuring changed the page's {}", differences.join(", ")));
        }
        Ok(self.blobs.put(&png)?)
    }

    async fn standing(&self, top: &Frame, take: &Take) -> Result<Standing> {
        let image = self.picture_of(take).await?.image;
        let dom = self.dom_lines(top, false).await?;
        let geometry = self.inspect(&top.id, "geometry", json!([])).await?;
        let pixels = image.digest();
        Ok(Standing { pixels, dom, geometry, requests: self.traffic.log().requests })
    }

    async fn picture_of(&self, take: &Take) -> Result<Picture> {
        let picture = self.picture(take.crop.as_ref(), &self.all_frames().await?).await?;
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

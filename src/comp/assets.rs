//! Judges the images of a page: that a declared file is really shown, and that no picture stands in
//! for the page itself.

use std::collections::BTreeSet;

use anyhow::Result;
use image::RgbaImage;

use super::{
    Blobs, Finding,
    origin::Originals,
    picture::{self, Selection},
    spec::{Spec, Target},
};
use crate::model::{
    Digest,
    asset::AssetObservation,
    comp::{Asset, Region, RegionKind, WHOLE_PAGE},
    outcome::Outcome,
};

/// A smaller step of a channel is too faint to count as paint, or as an edge.
const VISIBLE_STEP: u8 = 8;

/// One view's page, as it was shot and then measured.
pub struct Images<'a> {
    pub spec: &'a Spec,
    pub target: &'a Target,
    pub outcome: &'a Outcome,
    pub shot: &'a RgbaImage,
    pub originals: &'a Originals,
    pub blobs: Blobs<'a>,
}

impl Images<'_> {
    /// No image that the page loads comes from the comp, and images don't draw its text and controls.
    pub fn judge_page(&self) -> Result<Finding> {
        let textures = self.spec.targets.iter().flat_map(Target::assets).filter(|(_, asset)| asset.texture);
        let textures: BTreeSet<_> =
            textures.filter_map(|(_, asset)| self.spec.assets.get(&asset.file)).map(Digest::of).collect();
        let mut faults = Vec::new();
        for (address, body) in self.outcome.footprint.kept_bodies() {
            let objection = self.originals.objection_unless(&(self.blobs)(body)?, &textures);
            faults.extend(objection.map(|objection| format!("{address} {objection}")));
        }
        let Some(observation) = self.outcome.assets.first() else {
            return Ok(Err("the page's images were not measured".into()));
        };
        faults.extend(coverage_failures(observation));
        if let Some(bare) = self.suppressed(observation.without_all)? {
            faults.extend(self.drawn_by_images(&bare).map(|area| {
                format!(
                    "nothing is left of {area:?} without the page's images: build it from elements, \
                     or declare the image's region"
                )
            }));
        }
        Ok(if faults.is_empty() {
            Ok("no image stands in for the page".into())
        } else {
            Err(faults.join("; "))
        })
    }

    /// The areas that show shapes with the page's raster images, and next to none without them.
    fn drawn_by_images(&self, bare: &RgbaImage) -> impl Iterator<Item = &str> {
        const TRACE: usize = 64;
        let regions = self.target.view.regions.iter().map(|region| (region.name.as_str(), region.rect));
        [(WHOLE_PAGE, self.target.whole())].into_iter().chain(regions).filter_map(move |(name, rect)| {
            let selection = self.target.select(rect, &[RegionKind::Image]);
            let (with, without) = (edges(self.shot, &selection), edges(bare, &selection));
            (with >= TRACE && without < TRACE && without * 20 < with).then_some(name)
        })
    }

    pub fn judge_asset(&self, region: &Region, asset: &Asset) -> Result<Finding> {
        let file = &asset.file;
        let mut measured = self.spec.measured_assets(self.target).zip(self.outcome.assets.iter().skip(1));
        let Some(((_, bytes), observation)) = measured.find(|((other, _), _)| other.name == region.name)
        else {
            return Ok(Err(format!("{file} doesn't exist")));
        };
        if let Some(objection) = self.originals.objection(bytes).filter(|_| !asset.texture) {
            return Ok(Err(format!("{file} {objection}")));
        }
        if let Some(failures) = coverage_failures(observation) {
            return Ok(Err(failures));
        }
        let Some(without_all) = self.suppressed(observation.without_all)? else {
            return Ok(Err(format!("the page doesn't show {file}: no image on it has that file's bytes")));
        };
        let selection = self.target.select(region.rect, &[]);
        let (shot, least_step) = (picture::pixels(self.shot), if asset.texture { 1 } else { VISIBLE_STEP });
        let painted = |without: &RgbaImage| {
            let without = picture::pixels(without);
            selection.indices().filter(|&at| picture::separation(shot[at], without[at]) >= least_step).count()
        };
        let (together, pixels) = (painted(&without_all), selection.count());
        let mut copies = Vec::new();
        for copy in &observation.copies {
            let alone = self.suppressed(copy.without)?.map_or(together, |without| painted(&without));
            copies.push(format!("{} from {}: {alone} px", copy.label, copy.address));
        }
        let paints = format!("{file} paints {together} of {pixels} px ({})", copies.join(", "));
        Ok(if together as f64 >= asset.paints * pixels as f64 {
            Ok(paints)
        } else {
            Err(format!(
                "{paints}, and must paint {} of them: it is hidden, covered or elsewhere",
                asset.paints
            ))
        })
    }

    fn suppressed(&self, shot: Option<Digest>) -> Result<Option<RgbaImage>> {
        let Some(shot) = shot else { return Ok(None) };
        let image = picture::decode(&(self.blobs)(shot)?)?;
        self.target.align(image).map(Some).map_err(anyhow::Error::msg)
    }
}

fn coverage_failures(observation: &AssetObservation) -> Option<String> {
    let failures: Vec<_> = observation
        .obstacles
        .iter()
        .map(|found| format!("coverage failure {}: {}", found.label, found.detail))
        .collect();
    (!failures.is_empty()).then(|| failures.join("; "))
}

/// How many selected pixels differ visibly from a selected one to their left or above them.
fn edges(image: &RgbaImage, selection: &Selection) -> usize {
    let (pixels, width) = (picture::pixels(image), image.width() as usize);
    let mut selected = vec![false; pixels.len()];
    selection
        .indices()
        .filter(|&at| {
            selected[at] = true;
            let steps_from = |other: usize| {
                selected[other] && picture::separation(pixels[at], pixels[other]) >= VISIBLE_STEP
            };
            (at % width > 0 && steps_from(at - 1)) || (at >= width && steps_from(at - width))
        })
        .count()
}

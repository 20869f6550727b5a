//! A comp together with its pictures and assets, checked to be a spec that can fail.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use image::RgbaImage;

use super::{
    origin,
    picture::{self, Selection},
    score::{self, Tier},
};
use crate::{
    config::Files,
    model::{
        Digest,
        comp::{Asset, Comp, CompView, Region, RegionKind, Scores, WHOLE_PAGE},
        outcome::Rect,
        plan::{NamedProfile, Scenario},
        profile::Profile,
        step::{Action, Area, AssetQuery, Step},
    },
};

pub struct Spec {
    pub comp: Comp,
    /// One for each view.
    pub targets: Vec<Target>,
    /// The bytes of each asset that exists.
    pub assets: BTreeMap<Utf8PathBuf, Vec<u8>>,
}

/// What one view must look like.
pub struct Target {
    pub view: CompView,
    /// The picture as it is in its file.
    pub original: RgbaImage,
    /// Cropped, and reduced to the density.
    pub picture: RgbaImage,
    /// The pixels to a CSS pixel at which picture and page are compared.
    pub density: u32,
}

/// The whole view or a region, with one tier's budget.
pub struct Budgeted<'a> {
    pub area: &'a str,
    pub tier: Tier,
    pub budget: Scores,
    pub selection: Selection,
}

impl Spec {
    pub fn load(comp: &Comp, project: &dyn Files) -> Result<Self> {
        let mut spec = Self { comp: comp.clone(), targets: Vec::new(), assets: BTreeMap::new() };
        for view in &comp.views {
            let target = project
                .read(view.image.as_str())
                .and_then(|file| file.with_context(|| format!("its picture {} doesn't exist", view.image)))
                .and_then(|file| Target::new(view, &file))
                .with_context(|| format!("comp {:?} is refused, in its view {:?}", comp.name, view.name))?;
            // An asset is the builder's work: one that is missing fails its check, and refuses nothing.
            for (_, asset) in target.assets() {
                spec.assets
                    .extend(project.read(asset.file.as_str())?.map(|bytes| (asset.file.clone(), bytes)));
            }
            spec.targets.push(target);
        }
        spec.check_probes().with_context(|| format!("comp {:?} is refused", comp.name))?;
        Ok(spec)
    }

    fn check_probes(&self) -> Result<()> {
        let [width, height] = self.targets[0].size();
        for state in &self.comp.states {
            for probe in &state.probes {
                ensure!(
                    probe.at[0] < width && probe.at[1] < height,
                    "the probe at {:?} of state {:?} lies outside the {width}×{height} picture",
                    probe.at,
                    state.name
                );
            }
        }
        Ok(())
    }

    /// A region of the picture, at the picture's own scale, as a PNG that says where it comes from.
    pub fn marked_crop(&self, view: &str, region: &str) -> Result<Vec<u8>> {
        let target = self.targets.iter().find(|target| target.view.name == view);
        let Target { view, original, .. } =
            target.with_context(|| format!("the comp has no view {view:?}"))?;
        let found = view.regions.iter().find(|known| known.name == region);
        let rect = found.with_context(|| format!("the view {:?} has no region {region:?}", view.name))?.rect;
        let corner = view.crop.unwrap_or_default();
        let rect =
            picture::magnified(Rect { x: corner.x + rect.x, y: corner.y + rect.y, ..rect }, view.scale);
        let crop = picture::crop(original, rect).context("the region leaves the picture")?;
        origin::marked_png(
            &crop,
            &format!("{}#xywh={},{},{},{}", view.image, rect.x, rect.y, rect.width, rect.height),
        )
    }

    /// A scenario for each view, and then one for each state. A view's asks first about every raster
    /// image, and then about each of `measured_assets`. `shared` has the mocks, the timing and the like.
    pub fn scenarios(&self, shared: &Scenario) -> Vec<(Scenario, NamedProfile)> {
        let of_views = self.targets.iter().map(|target| {
            let (mut scenario, profile) = self.scenario(shared, target, &[]);
            let files = self.measured_assets(target).map(|(_, bytes)| Some(Digest::of(bytes)));
            scenario.steps.extend([None].into_iter().chain(files).map(|file| {
                Step::new("measure images", Action::Asset(AssetQuery { file, area: target.area() }))
            }));
            (scenario, profile)
        });
        let of_states =
            self.comp.states.iter().map(|state| self.scenario(shared, &self.targets[0], &state.steps));
        of_views.chain(of_states).collect()
    }

    /// The image regions whose file exists, with its bytes.
    pub fn measured_assets<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = (&'a Region, &'a [u8])> {
        target.assets().filter_map(|(region, asset)| Some((region, self.assets.get(&asset.file)?.as_slice())))
    }

    fn scenario(
        &self,
        shared: &Scenario,
        target: &Target,
        further_steps: &[Step],
    ) -> (Scenario, NamedProfile) {
        let comp = &self.comp;
        let open =
            Step::new(format!("goto {}", comp.page), Action::Goto { url: comp.page.clone(), status: None });
        // An empty page is left to the scores.
        let shoot = Step::new(
            "capture",
            Action::Capture { name: comp.name.clone(), area: target.area(), blank: true },
        );
        let scenario = Scenario {
            name: comp.name.clone(),
            steps: [&[open], &comp.steps[..], further_steps, &[shoot]].concat(),
            // A comp has masks of its own, which its spec was checked with.
            rules: Vec::new(),
            ..shared.clone()
        };
        let profile = Profile {
            engine: comp.engine,
            scheme: comp.scheme,
            viewport: target.viewport(),
            scale: f64::from(target.view.ratio),
            ..Profile::default()
        };
        (scenario, NamedProfile { profile, ..NamedProfile::default() })
    }
}

impl Target {
    fn new(view: &CompView, file: &[u8]) -> Result<Self> {
        let original = picture::decode(file).with_context(|| format!("can't read {}", view.image))?;
        let (width, height) = original.dimensions();
        let mut cropped = match view.crop {
            Some(crop) => picture::crop(&original, picture::magnified(crop, view.scale))
                .with_context(|| format!("the crop leaves the {width}×{height} picture"))?,
            None => original.clone(),
        };
        if let Some(background) = view.background {
            picture::flatten(&mut cropped, background);
        }
        ensure!(
            cropped.width() % view.scale == 0 && cropped.height() % view.scale == 0,
            "the picture is {width}×{height}, which scale {} doesn't divide: give it a crop",
            view.scale
        );
        let divides =
            |density: &u32| view.scale.is_multiple_of(*density) && view.ratio.is_multiple_of(*density);
        let density = (1..=view.scale).rev().find(divides).unwrap_or(1);
        let picture = picture::reduced(cropped, view.scale / density);
        let target = Self { view: view.clone(), original, picture, density };
        target.check_boxes()?;
        target.check_budgets()?;
        Ok(target)
    }

    fn check_boxes(&self) -> Result<()> {
        let [width, height] = self.size();
        ensure!(
            self.view.element.is_some() || self.viewport() == self.size(),
            "the picture shows {width}×{height} CSS pixels and the viewport is {:?}: \
             name the `element` that it shows, or leave `viewport` out",
            self.viewport()
        );
        let masks = self.view.masks.iter().map(|mask| ("a mask".to_owned(), *mask));
        let regions =
            self.view.regions.iter().map(|region| (format!("region {:?}", region.name), region.rect));
        for (name, rect) in masks.chain(regions) {
            ensure!(
                picture::fits(rect, (width, height)),
                "{name} is empty or leaves the picture, which shows {width}×{height} CSS pixels"
            );
        }
        Ok(())
    }

    fn check_budgets(&self) -> Result<()> {
        for Budgeted { area, tier, budget, selection } in self.budgeted() {
            let name = tier.result_name(area);
            ensure!(selection.count() > 0, "all of {name:?} is masked, so it could not fail");
            let worst = score::worst(&self.picture, &selection);
            ensure!(
                budget.mismatch < worst.mismatch && budget.mean < worst.mean,
                "a budget of {name:?} admits any page, so it could not fail: \
                 no mismatch is above 1, and here no mean is above {:.1}",
                worst.mean
            );
        }
        Ok(())
    }

    /// In CSS pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.picture.width() / self.density, self.picture.height() / self.density]
    }

    fn viewport(&self) -> [u32; 2] {
        let usual = if self.view.element.is_some() { Profile::default().viewport } else { self.size() };
        self.view.viewport.unwrap_or(usual)
    }

    fn area(&self) -> Area {
        self.view.element.clone().map_or(Area::Viewport, Area::Element)
    }

    pub fn whole(&self) -> Rect {
        let [width, height] = self.size();
        Rect { x: 0, y: 0, width, height }
    }

    pub fn assets(&self) -> impl Iterator<Item = (&Region, &Asset)> {
        self.view.regions.iter().filter_map(|region| Some((region, region.asset.as_ref()?)))
    }

    /// The unmasked pixels of a box, outside the regions of the kinds that are left out.
    pub fn select(&self, rect: Rect, left_out: &[RegionKind]) -> Selection {
        let regions = self.view.regions.iter().filter(|region| left_out.contains(&region.kind));
        let holes = self.view.masks.iter().copied().chain(regions.map(|region| region.rect));
        let holes: Vec<_> = holes.map(|hole| picture::magnified(hole, self.density)).collect();
        Selection::of(picture::magnified(rect, self.density), &holes, self.picture.width())
    }

    /// The pixels of a box that a tier scores.
    pub fn scored_in(&self, rect: Rect, tier: Tier) -> Selection {
        self.select(rect, if tier == Tier::Tight { &[RegionKind::Text] } else { &[] })
    }

    pub fn budgeted(&self) -> impl Iterator<Item = Budgeted<'_>> {
        let regions =
            self.view.regions.iter().map(|region| (region.name.as_str(), region.rect, region.budgets));
        [(WHOLE_PAGE, self.whole(), self.view.budgets)].into_iter().chain(regions).flat_map(
            move |(area, rect, budgets)| {
                let tiers = [(Tier::Standard, Some(budgets.standard)), (Tier::Tight, budgets.tight)];
                tiers.into_iter().filter_map(move |(tier, budget)| {
                    Some(Budgeted { area, tier, budget: budget?, selection: self.scored_in(rect, tier) })
                })
            },
        )
    }

    /// The fraction of the picture that some region scores.
    pub fn coverage(&self) -> f64 {
        let every_kind = [RegionKind::Text, RegionKind::Control, RegionKind::Image];
        let covered = self.select(self.whole(), &[]).count() - self.select(self.whole(), &every_kind).count();
        covered as f64 / picture::pixels(&self.picture).len() as f64
    }

    /// A shot of this view at the picture's density, or why it can't be compared with the picture.
    pub fn align(&self, shot: RgbaImage) -> Result<RgbaImage, String> {
        let ratio = self.view.ratio;
        let [width, height] = self.size();
        if shot.dimensions() == (width * ratio, height * ratio) {
            return Ok(picture::reduced(shot, ratio / self.density));
        }
        let in_css = |pixels| f64::from(pixels) / f64::from(ratio);
        Err(format!(
            "the page shows {}×{} CSS pixels, and the picture {width}×{height}",
            in_css(shot.width()),
            in_css(shot.height())
        ))
    }
}

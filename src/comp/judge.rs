//! Turns what the worker saw of a comp into results, with the images that show them.

use std::collections::BTreeMap;

use anyhow::Result;
use image::RgbaImage;

use super::{
    Blobs, Finding,
    assets::Images,
    origin::Originals,
    picture,
    score::{self, Comparison, Tier},
    spec::{Spec, Target},
};
use crate::model::{
    Digest,
    comp::{CompEvidence, Outline, Probe, State, WHOLE_PAGE},
    job::Job,
    outcome::{Outcome, Rect, StopKind},
    report::{Attachment, Check, Evidence, Layer, Status, View},
};

/// Follows a state's name, in the name of its result.
pub(super) const PROBES: &str = " (probes)";

/// A job's outcome, or why its engine didn't start.
pub type Seen = Result<Outcome, String>;

#[derive(Default)]
pub struct Judged {
    pub checks: Vec<Check>,
    /// Every PNG that the checks name, and every shot of a measurement.
    pub images: BTreeMap<Digest, Vec<u8>>,
}

/// `seen` answers `jobs`, which were made from `Spec::scenarios`.
pub fn judge(spec: &Spec, jobs: &[Job], seen: &[Seen], blobs: Blobs) -> Result<Judged> {
    let pictures = spec
        .targets
        .iter()
        .flat_map(|target| target.view.crop.map(|_| &target.original).into_iter().chain([&target.picture]));
    let mut judge = Judge { spec, blobs, originals: Originals::new(pictures), judged: Judged::default() };
    let mut answered = jobs.iter().zip(seen);
    for (target, (job, seen)) in spec.targets.iter().zip(&mut answered) {
        if let Some((outcome, shot)) = judge.shot(target, WHOLE_PAGE, job, seen)? {
            judge.view(target, outcome, &shot)?;
        }
    }
    for (state, (job, seen)) in spec.comp.states.iter().zip(answered) {
        let name = format!("{}{PROBES}", state.name);
        if let Some((_, shot)) = judge.shot(&spec.targets[0], &name, job, seen)? {
            judge.state(state, &name, &shot);
        }
    }
    Ok(judge.judged)
}

struct Judge<'a> {
    spec: &'a Spec,
    blobs: Blobs<'a>,
    originals: Originals,
    judged: Judged,
}

impl Judge<'_> {
    /// The job's shot, ready to compare. If there is none, a result says why.
    fn shot<'s>(
        &mut self,
        target: &Target,
        name: &str,
        job: &Job,
        seen: &'s Seen,
    ) -> Result<Option<(&'s Outcome, RgbaImage)>> {
        let mut check = Check { status: Status::NotRun, ..self.check(target, name, Err(String::new())) };
        let outcome = match seen {
            Ok(outcome) => outcome,
            Err(reason) => {
                check.reason = format!("{} was not run: {reason}", self.spec.comp.engine);
                self.judged.checks.push(check);
                return Ok(None);
            }
        };
        let capture = outcome.captures.first();
        let mut png = capture.and_then(|capture| capture.shots.first()).map(|shot| shot.png);
        (check.status, check.reason) = if let Some(stop) = &outcome.stop {
            png = png.or(stop.screenshot);
            let step = job.steps.get(stop.step).map_or("", |step| &step.label);
            let status = if stop.kind == StopKind::Behaviour { Status::Fail } else { Status::NotRun };
            (status, format!("{step}: {}", stop.reason))
        } else if let Some(status) = capture.and_then(|capture| capture.http_error) {
            (Status::Fail, format!("{} gave HTTP {status}", self.spec.comp.page))
        } else if let Some(gap) = outcome.footprint.gaps_of(0).next() {
            (Status::NotRun, format!("coverage gap {}: {}", gap.kind, gap.detail))
        } else if capture.is_some_and(|capture| capture.shots.len() > 1) {
            (Status::Fail, "the element doesn't fit the viewport: give the comp a larger `viewport`".into())
        } else if let Some(png) = png {
            match target.align(picture::decode(&(self.blobs)(png)?)?) {
                Ok(shot) => return Ok(Some((outcome, shot))),
                Err(reason) => (Status::Fail, reason),
            }
        } else {
            (Status::NotRun, "no shot was taken".into())
        };
        let candidate = png.map(|png| self.keep_blob(png)).transpose()?;
        let view = View { candidate, ..self.picture_view(target) };
        check.evidence = evidence(view, None);
        self.judged.checks.push(check);
        Ok(None)
    }

    fn view(&mut self, target: &Target, outcome: &Outcome, shot: &RgbaImage) -> Result<()> {
        let shown = View { candidate: Some(self.keep(shot)), ..self.picture_view(target) };
        let mut results = Vec::new();
        for tier in [Tier::Standard, Tier::Tight] {
            let areas: Vec<_> = target.budgeted().filter(|area| area.tier == tier).collect();
            if areas.is_empty() {
                continue;
            }
            let comparison = Comparison::new(&target.picture, shot, tier);
            let diff = self.keep(&comparison.highlighted(&target.scored_in(target.whole(), tier)));
            for area in areas {
                let scored = comparison.score(&area.selection, area.budget);
                let view = View {
                    diff: Some(diff.clone()),
                    differing_pixels: scored.mismatched_pixels,
                    ..shown.clone()
                };
                results.push((
                    area.area,
                    tier.result_name(area.area),
                    score::judge(&scored),
                    view,
                    Some(scored),
                ));
            }
        }
        let (Ok(of_page) | Err(of_page)) = &mut results[0].2;
        of_page.push_str(&extent(target));

        let images =
            Images { spec: self.spec, target, outcome, shot, originals: &self.originals, blobs: self.blobs };
        results.push((
            WHOLE_PAGE,
            format!("{WHOLE_PAGE} (images)"),
            images.judge_page()?,
            shown.clone(),
            None,
        ));
        for (region, asset) in target.assets() {
            let finding = images.judge_asset(region, asset)?;
            results.push((&region.name, format!("{} (asset)", region.name), finding, shown.clone(), None));
        }
        for blob in outcome.assets.iter().flat_map(|observation| observation.blobs()) {
            self.keep_blob(blob)?;
        }

        let outlines = target.view.regions.iter().map(|region| Outline {
            name: region.name.clone(),
            rect: picture::magnified(region.rect, target.density),
            passed: results.iter().all(|(area, _, finding, ..)| *area != region.name || finding.is_ok()),
        });
        let overlay = overlay(target, outlines.collect());
        let digests = [&target.picture, shot].map(pixels_digest);
        for (_, name, finding, view, scored) in results {
            self.judged.checks.push(Check {
                reference: Some(digests[0]),
                candidate: Some(digests[1]),
                evidence: evidence(view, Some(CompEvidence { scored, ..overlay.clone() })),
                ..self.check(target, &name, finding)
            });
        }
        Ok(())
    }

    fn state(&mut self, state: &State, name: &str, shot: &RgbaImage) {
        let target = &self.spec.targets[0];
        let in_css_pixels = picture::reduced(shot.clone(), target.density);
        let faults: Vec<_> = state.probes.iter().map(|probe| probe_fault(probe, &in_css_pixels)).collect();
        let outlines = state.probes.iter().zip(&faults).map(|(probe, fault)| {
            let point = Rect { x: probe.at[0] as i32, y: probe.at[1] as i32, width: 1, height: 1 };
            Outline {
                name: css_colour(&probe.colour),
                rect: picture::magnified(point, target.density),
                passed: fault.is_none(),
            }
        });
        let overlay = overlay(target, outlines.collect());
        let faults: Vec<_> = faults.into_iter().flatten().collect();
        let finding = if faults.is_empty() {
            Ok(format!("{0} of {0} probes have their colour", state.probes.len()))
        } else {
            Err(faults.join("; "))
        };
        let view = View { candidate: Some(self.keep(shot)), ..self.picture_view(target) };
        self.judged.checks.push(Check {
            candidate: Some(pixels_digest(shot)),
            evidence: evidence(view, Some(overlay)),
            ..self.check(target, name, finding)
        });
    }

    fn check(&self, target: &Target, name: &str, finding: Finding) -> Check {
        Check {
            scenario: self.spec.comp.name.clone(),
            profile: target.view.name.clone(),
            name: name.to_owned(),
            layer: Layer::Comp,
            status: if finding.is_ok() { Status::Pass } else { Status::Fail },
            reason: finding.unwrap_or_else(|reason| reason),
            ..Check::default()
        }
    }

    fn picture_view(&mut self, target: &Target) -> View {
        let reference = Some(self.keep(&target.picture));
        View { label: target.view.image.to_string(), reference, ..View::default() }
    }

    fn keep(&mut self, image: &RgbaImage) -> Attachment {
        let png = picture::encode(image);
        let digest = Digest::of(&png);
        self.judged.images.insert(digest, png);
        digest.into()
    }

    fn keep_blob(&mut self, digest: Digest) -> Result<Attachment> {
        self.judged.images.insert(digest, (self.blobs)(digest)?);
        Ok(digest.into())
    }
}

/// How much of the picture the regions and the masks take.
fn extent(target: &Target) -> String {
    let pixels = picture::pixels(&target.picture).len() as u64;
    let masked = pixels - target.select(target.whole(), &[]).count();
    let mut extent = format!("; regions cover {:.1}% of the picture", 100.0 * target.coverage());
    if masked > 0 {
        extent += &format!(", and masks hide {:.1}%", 100.0 * masked as f64 / pixels as f64);
    }
    extent
}

fn overlay(target: &Target, outlines: Vec<Outline>) -> CompEvidence {
    CompEvidence {
        size: target.picture.dimensions().into(),
        outlines,
        masks: target.view.masks.iter().map(|mask| picture::magnified(*mask, target.density)).collect(),
        coverage: target.coverage(),
        scored: None,
    }
}

fn evidence(view: View, comp: Option<CompEvidence>) -> Evidence {
    Evidence {
        views: vec![view],
        captions: Some(["picture".into(), "page".into()]),
        comp,
        ..Evidence::default()
    }
}

fn probe_fault(probe: &Probe, shot: &RgbaImage) -> Option<String> {
    let found = shot.get_pixel(probe.at[0], probe.at[1]).0;
    let is_off = found.iter().zip(probe.colour).any(|(found, wanted)| found.abs_diff(wanted) > probe.within);
    is_off
        .then(|| format!("{:?} is {}, not {}", probe.at, css_colour(&found[..3]), css_colour(&probe.colour)))
}

fn css_colour(channels: &[u8]) -> String {
    format!("#{}", hex::encode(channels))
}

fn pixels_digest(image: &RgbaImage) -> Digest {
    Digest::of_pixels(image.width(), image.height(), image)
}

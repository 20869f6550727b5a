//! `index.html`: one file with its style, script and data, which needs only the images beside it.
//!
//! The template draws the verdict and what ran. The script draws the results, from the JSON made here, and
//! puts all text into the page as text nodes.

use std::{
    collections::{BTreeMap, HashMap},
    io::Write,
};

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::{
    facts::{self, STATUSES, Section},
    groups::{Group, place},
};
use crate::{
    compare::visible,
    model::{
        comp::CompEvidence,
        profile::Engine,
        report::{Attachment, ChangedArea, Check, Layer, Report, RunKind, Status, View},
    },
};

const STYLE: &str =
    concat!(include_str!("../../templates/page.css"), include_str!("../../templates/results.css"));
const SCRIPT: &str = concat!(
    include_str!("../../templates/script/base.js"),
    include_str!("../../templates/script/list.js"),
    include_str!("../../templates/script/stage.js"),
    include_str!("../../templates/script/images.js"),
    include_str!("../../templates/script/detail.js"),
    include_str!("../../templates/script/journeys.js"),
    include_str!("../../templates/script/main.js"),
);

/// The page holds about this many lines of diffs in all. Each diff is also a file.
const DIFF_LINES: usize = 60_000;
const MAX_GROUP_LINES: usize = 12;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    report: &'a Report,
    groups: &'a [Group],
    subject: String,
    overall: String,
    notices: Vec<String>,
    circumstances: Vec<String>,
    layers: BTreeMap<Layer, [usize; 5]>,
    /// The results of each of `Report::profiles`, in words.
    profile_tallies: Vec<String>,
    unused_engines: Vec<String>,
    sections: Vec<Section>,
    /// JSON with no `<` in it.
    data: String,
}

impl Page<'_> {
    fn flagged(&self) -> usize {
        self.sections.iter().flat_map(|section| &section.entries).filter(|entry| entry.flagged).count()
    }

    fn first_members(&self, group: &Group) -> Vec<&Check> {
        group.members.iter().take(20).map(|&index| &self.report.results[index]).collect()
    }
}

pub(super) fn write(report: &Report, groups: &[Group], to: &mut impl Write) -> Result<()> {
    let tally = |profile: &str| {
        let count = |status| {
            report.results.iter().filter(|check| check.status == status && check.profile == profile).count()
        };
        facts::tally(STATUSES.map(count))
    };
    let engines = [Engine::Chromium, Engine::Firefox, Engine::Webkit].into_iter();
    let unused = engines.filter(|engine| report.profiles.iter().all(|profile| profile.engine != *engine));
    let page = Page {
        report,
        groups,
        subject: visible(&facts::subject(report)),
        overall: facts::overall(report),
        notices: facts::notices(report),
        circumstances: facts::circumstances(report),
        layers: facts::by_layer(report),
        profile_tallies: report.profiles.iter().map(|profile| tally(&profile.name)).collect(),
        unused_engines: unused.map(|engine| engine.to_string()).collect(),
        sections: facts::sections(report),
        data: serde_json::to_string(&Data::new(report, groups))?.replace('<', "\\u003c"),
    };
    Ok(page.write_into(to)?)
}

/// What the script needs. `templates/script/base.js` describes it to the type checker.
#[derive(Serialize)]
struct Data<'a> {
    places: Vec<Place<'a>>,
    groups: Vec<GroupData>,
}

/// A capture, a step or a comp's region, with its result in each layer.
#[derive(Serialize)]
struct Place<'a> {
    scenario: String,
    profile: String,
    name: String,
    /// The scenario that leads to an explored state.
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<&'a str>,
    checks: Vec<CheckData<'a>>,
}

#[derive(Serialize)]
struct GroupData {
    status: Status,
    declared: bool,
    layers: String,
    lines: Vec<String>,
    /// Indices of a place and of one of its checks.
    members: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct CheckData<'a> {
    layer: Layer,
    status: Status,
    reason: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    acceptable: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    views: Vec<ViewData<'a>>,
    /// A caption and a path each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<[&'a str; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    captions: Option<&'a [String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comp: Option<&'a CompEvidence>,
}

/// An unchanged view has only its candidate. A path is empty if the file wasn't written.
#[derive(Serialize)]
struct ViewData<'a> {
    label: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    candidate: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    areas: &'a [ChangedArea],
}

impl<'a> Data<'a> {
    fn new(report: &'a Report, groups: &[Group]) -> Self {
        let diffs = report.results.iter().filter(|check| check.evidence.diff.is_some()).count();
        let diff_lines = (DIFF_LINES / diffs.max(1)).max(12);
        let mut places = Vec::new();
        let mut known = HashMap::new();
        let mut positions = Vec::new();
        for check in &report.results {
            let position = *known.entry(place(check)).or_insert(places.len());
            if position == places.len() {
                let [scenario, profile, name] = place(check).map(visible);
                let found = report
                    .findings
                    .iter()
                    .find(|one| [&one.scenario, &one.profile, &one.name] == place(check));
                let config = found.map(|finding| finding.config.as_str());
                places.push(Place { scenario, profile, name, config, checks: Vec::new() });
            }
            positions.push([position, places[position].checks.len()]);
            places[position].checks.push(CheckData::new(check, report.kind, diff_lines));
        }
        let group = |group: &Group| {
            let more = group.lines.len().saturating_sub(MAX_GROUP_LINES);
            let lines = group.lines.iter().take(MAX_GROUP_LINES).map(|line| visible(line));
            GroupData {
                status: group.status,
                declared: group.declared,
                layers: group.layer_names(),
                lines: lines.chain((more > 0).then(|| format!("… and {more} more"))).collect(),
                members: group.members.iter().map(|&index| positions[index]).collect(),
            }
        };
        Self { places, groups: groups.iter().map(group).collect() }
    }
}

impl<'a> CheckData<'a> {
    fn new(check: &'a Check, kind: RunKind, diff_lines: usize) -> Self {
        let evidence = &check.evidence;
        let reference_dom =
            if evidence.reference_dom == evidence.candidate_dom { &None } else { &evidence.reference_dom };
        let files = [
            ("Reference DOM", reference_dom),
            ("Candidate DOM", &evidence.candidate_dom),
            ("Diff", &evidence.diff_file),
        ];
        let written = |(caption, file)| Some([caption, path(file).filter(|path| !path.is_empty())?]);
        let start = |diff: &String| match diff.match_indices('\n').nth(diff_lines) {
            Some((end, _)) => format!("{}\n\\ The diff's file has the rest.", &diff[..end]),
            None => diff.clone(),
        };
        Self {
            layer: check.layer,
            status: check.status,
            reason: &check.reason,
            acceptable: kind == RunKind::Compare && check.status == Status::Fail && check.acceptable,
            views: evidence.views.iter().map(ViewData::new).collect(),
            files: files.into_iter().filter_map(written).collect(),
            captions: evidence.captions.as_ref(),
            diff: evidence.diff.as_ref().map(start),
            log: evidence.log.as_deref(),
            comp: evidence.comp.as_ref(),
        }
    }
}

impl<'a> ViewData<'a> {
    fn new(view: &'a View) -> Self {
        let changed = !view.is_unchanged();
        Self {
            label: &view.label,
            changed,
            reference: path(&view.reference).filter(|_| changed),
            candidate: path(&view.candidate),
            diff: path(&view.diff),
            areas: &view.areas,
        }
    }
}

fn path(file: &Option<Attachment>) -> Option<&str> {
    file.as_ref().map(|file| file.path.as_str())
}

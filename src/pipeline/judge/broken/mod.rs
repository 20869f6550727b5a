//! Finds a page that is broken alike on both sides. Its captures match, and say nothing about the change.
//!
//! Everything here follows from the two footprints, the pages' errors, and the names of the files that changed.

mod cure;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::{Case, Round};
use crate::model::{
    Digest,
    effect::Effect,
    footprint::{Answerer, Exchange, Footprint, RequestKind},
    gap::{Gap, GapKind},
    job::address_of,
    outcome::{Outcome, Problem},
    plan::Serve,
    report::GapReport,
    tree::Tree,
};

/// What the gaps need to know of the two builds.
#[derive(Default)]
pub struct Builds {
    /// The last part of each path whose file changed, came or went.
    changed_names: BTreeSet<String>,
    /// The candidate's paths, if it is served as static files.
    served: BTreeSet<String>,
}

impl Builds {
    pub fn new([old, new]: [&Tree; 2], serve: &Serve) -> Result<Self> {
        let paths = old.entries().keys().chain(new.entries().keys());
        let changed = paths.filter(|path| old.get(path) != new.get(path));
        let served = match serve {
            Serve::Static(_) => new.servable()?.files.into_keys().collect(),
            Serve::Server(_) => BTreeSet::new(),
        };
        Ok(Self { changed_names: changed.map(|path| file_name(path).to_owned()).collect(), served })
    }
}

/// Something that a page needed and didn't get.
struct Fault<'a> {
    capture: usize,
    /// `None` is an uncaught error.
    exchange: Option<&'a Exchange>,
    problem: Problem,
}

impl Fault<'_> {
    fn kind(&self) -> Option<RequestKind> {
        self.exchange.map(|exchange| exchange.kind)
    }

    /// Whether the page's script met it, and not the browser as it drew the page.
    fn is_in_script(&self) -> bool {
        matches!(self.kind(), None | Some(RequestKind::Fetch | RequestKind::Channel))
    }
}

/// `same_inputs` says that the sides could not have been given anything different.
pub fn gaps(case: Case, round: Round, builds: &Builds, same_inputs: bool) -> Vec<GapReport> {
    let [reference, Some(candidate)] = round else { return Vec::new() };
    let (old, new) = (reference.map(|outcome| &outcome.footprint), &candidate.footprint);
    let inputs_differ = !same_inputs && old.and_then(inputs).is_none_or(|old| Some(old) != inputs(new));
    let script_changed = !same_inputs && old.map(scripts) != Some(scripts(new));
    let faults_before = reference.map(faults);

    let mut reports = Vec::new();
    for fault in faults(candidate) {
        // What only the candidate lacks fails its `errors` result, and its capture shows what people would see.
        let is_shared =
            faults_before.as_ref().is_none_or(|before| before.iter().any(|old| old.kind() == fault.kind()));
        let is_blocked =
            matches!(fault.problem, Problem::Blocked { .. }) && fault.kind() != Some(RequestKind::Unknown);
        let was_changed = fault.exchange.is_some_and(|exchange| {
            !exchange.is_write() && builds.changed_names.contains(file_name(&path_of(&exchange.address)))
        });
        let kind = match fault.is_in_script() {
            _ if is_shared && was_changed => GapKind::MissingResource,
            false if inputs_differ && (is_shared || is_blocked) => GapKind::MissingResource,
            true if script_changed && is_shared => GapKind::BrokenScript,
            _ => continue,
        };
        let is_excused = case.scenario.excuses.iter().any(|excuse| excuse.covers(&fault.problem));
        let declared = is_excused || case.does_without(&fault.problem);
        let detail = if declared { cure::finding(&fault) } else { cure::advice(&fault, kind, builds) };
        let report = case.gap_report(candidate, fault.capture, Gap { kind, detail }, declared);
        if !reports.contains(&report) {
            reports.push(report);
        }
    }
    // The order of requests doesn't repeat.
    reports.sort_by(|one, other| (&one.name, &one.gap).cmp(&(&other.name, &other.gap)));
    reports
}

/// Each address that the page asked for, with what it got. `None` if the app sent something unrecorded.
fn inputs(footprint: &Footprint) -> Option<BTreeSet<(&str, Digest)>> {
    let mut inputs = BTreeSet::new();
    for (exchange, answer) in footprint.answers() {
        match (exchange.kind, answer.digest) {
            // A check reads each of the media whole.
            (RequestKind::Browser | RequestKind::Media, _) => {}
            (_, digest) => _ = inputs.insert((exchange.address.as_str(), digest?)),
        }
    }
    Some(inputs)
}

/// The code that the page was given, under whatever name.
fn scripts(footprint: &Footprint) -> BTreeSet<Digest> {
    let code = footprint.answers().filter_map(|(exchange, answer)| match exchange.kind {
        RequestKind::Browser => None,
        RequestKind::Script => answer.digest,
        _ if answer.media_type.contains("javascript") || answer.media_type.contains("wasm") => answer.digest,
        _ => answer.inline_script,
    });
    code.collect()
}

fn faults(outcome: &Outcome) -> Vec<Fault<'_>> {
    let footprint = &outcome.footprint;
    let of_requests = footprint.exchanges.iter().filter(|exchange| is_needed(exchange, footprint));
    let of_requests = of_requests.filter_map(|exchange| {
        let problem = exchange.problem().or_else(|| html_in_place_of_resource(exchange))?;
        Some(Fault { capture: exchange.capture, exchange: Some(exchange), problem })
    });
    let problems = outcome.captures.iter().map(|capture| &capture.problems).chain([&outcome.later_problems]);
    let uncaught = problems.enumerate().flat_map(|(capture, problems)| {
        let uncaught = problems.iter().filter(|problem| matches!(problem, Problem::Page { .. }));
        uncaught.map(move |problem| Fault { capture, exchange: None, problem: problem.clone() })
    });
    of_requests.chain(uncaught).collect()
}

/// Whether what is captured could depend on the answer.
fn is_needed(exchange: &Exchange, footprint: &Footprint) -> bool {
    match exchange.kind {
        RequestKind::Beacon | RequestKind::Browser | RequestKind::Check => false,
        // An HTTP error of the page's own address has a result of its own.
        RequestKind::Document => {
            let is_popup = footprint.effects.iter().any(
                |effect| matches!(&effect.what, Effect::Window { url } if address_of(url) == exchange.address),
            );
            exchange.answerer == Answerer::Nobody && !is_popup
        }
        // A mock's error is what the scenario is about.
        _ => exchange.answerer != Answerer::Mock,
    }
}

/// The server of a single-page app answers any unknown path with its page.
fn html_in_place_of_resource(exchange: &Exchange) -> Option<Problem> {
    use RequestKind::{Font, Image, Media, Script, Style};
    let answer = exchange.answer.as_ref().filter(|answer| answer.status == 200)?;
    (answer.media_type == "text/html" && matches!(exchange.kind, Style | Script | Font | Image | Media)).then(
        || {
            let (method, address) = (exchange.method.clone(), exchange.address.clone());
            Problem::Failed { method, address, cause: "the answer is an HTML page".into() }
        },
    )
}

fn path_of(address: &str) -> String {
    percent_decode_str(address.split('?').next().unwrap_or(address)).decode_utf8_lossy().into_owned()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
